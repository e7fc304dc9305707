"""Balakrishnan, Wainwright and Yu (2017): from the population's step to the sample's."""

import numpy as np
from numpy.random import Generator

import emcheck as ec

from .settings import CANONICAL, Array, contraction, deviation, length

_SOURCE = "Balakrishnan, Wainwright and Yu (2017), restated"
#: θ lies this share of the radius from θ*, in this direction.
_START = {"towards": ec.directions("p"), "reach": ec.reals(0.01, 1)}
_LEAST_GAMMA = "γ is the least that meets the premise at this θ, which gives the smallest bound."
_STEPS, _POINTS = 8, 8
#: The population's integrals are good to this share of ‖θ*‖.
_QUADRATURE = 1e-10


def _curvatures(setting: ec.Setting) -> tuple[float, float]:
    """λ and μ. Q(·|θ*) is quadratic, so they are the extreme eigenvalues of one matrix."""
    eigenvalues = np.linalg.eigvalsh(setting.population_curvature(setting.theta_star))
    return eigenvalues[0], eigenvalues[-1]


def _gamma(setting: ec.Setting, at: Array, theta: Array) -> float:
    """‖∇Q(at|θ*) − ∇Q(at|θ)‖/‖θ − θ*‖."""
    ideal, actual = (setting.population_gradient(at, each) for each in (setting.theta_star, theta))
    return float(length(ideal - actual) / length(theta - setting.theta_star))


def _contracts(setting: ec.Setting, old: Array, new: Array, factor: float) -> ec.Comparison:
    before, after = length(old - setting.theta_star), length(new - setting.theta_star)
    return ec.at_most(after, factor * before, atol=_QUADRATURE * float(length(setting.theta_star)))


@ec.about(
    id="bwy-population",
    title="First-order stability gives contraction",
    source=_SOURCE,
    models=CANONICAL,
    note=_LEAST_GAMMA,
)
@ec.always(**_START)
def step_error_le_gamma_over_lambda(
    setting: ec.Setting, towards: Array, reach: float
) -> ec.Comparison:
    r"""Let $\theta \in B_r$. If
    $\|\nabla Q(M(\theta) \mid \theta^*) - \nabla Q(M(\theta) \mid \theta)\|
    \le \gamma\|\theta - \theta^*\|$, then

    $$\|M(\theta) - \theta^*\| \le \frac{\gamma}{\lambda}\|\theta - \theta^*\|.$$
    """
    theta = setting.theta_star + reach * setting.radius * towards
    stepped = setting.population_step(theta)
    concavity, _ = _curvatures(setting)
    return _contracts(setting, theta, stepped, _gamma(setting, stepped, theta) / concavity)


@ec.about(
    id="bwy-sample",
    title="The sample's EM follows the population's",
    source=_SOURCE,
    models=CANONICAL,
    uses=["bwy-population"],
    note="κ and ε are taken over some points on the ball’s surface, and over EM’s own iterates "
    "inside it. They are no larger than the suprema, so this is the harder test.",
    cases=60,
    replicates=8,
)
@ec.always(**_START, n=ec.integers(100, 4000, log=True))
def error_le_geometric_plus_deviation(
    rng: Generator, size: int, setting: ec.Setting, towards: Array, reach: float, n: int
) -> ec.Comparison:
    r"""Let $M$ contract by $\kappa < 1$ on $B_r$. On every data set with
    $\varepsilon = \sup_{B_r} \|M_n - M\| \le (1 - \kappa)r$, and from any $\theta^0 \in B_r$,

    $$\|\theta^t - \theta^*\| \le
    \kappa^t\|\theta^0 - \theta^*\| + \frac{\varepsilon}{1 - \kappa}.$$
    """
    theta_star, radius, data = setting.theta_star, setting.radius, setting.draw(rng, n, size)
    start = theta_star + reach * radius * towards
    path = ec.run_em(setting.model, data, start[None], _STEPS).iterates
    errors = length(path - theta_star)

    expected = setting.population_step(path[:, :-1].reshape(-1, setting.p))
    expected = expected.reshape(size, _STEPS, setting.p)
    inside = errors[:, :-1] <= radius * (1 + 1e-12)
    outwards = rng.standard_normal((_POINTS, setting.p))
    surface = theta_star + radius * outwards / length(outwards)[:, None]
    kappa = np.maximum(
        contraction(setting, surface).max(),
        (length(expected - theta_star) / errors[:, :-1]).max(axis=1, where=inside, initial=0),
    )[:, None]
    epsilon = np.maximum(
        deviation(setting, data, surface),
        length(path[:, 1:] - expected).max(axis=1, where=inside, initial=0),
    )[:, None]
    ec.require(kappa[:, 0] < 1, "κ < 1")
    ec.require((epsilon <= (1 - kappa) * radius)[:, 0], "ε ≤ (1 − κ)r")
    bounds = kappa ** np.arange(1, _STEPS + 1) * errors[:, :1] + epsilon / (1 - kappa)
    return ec.at_most(errors[:, 1:], bounds)


@ec.about(
    id="bwy-gradient",
    title="Gradient stability gives contraction",
    source=_SOURCE,
    models=CANONICAL,
    note=_LEAST_GAMMA,
)
@ec.always(**_START)
def gradient_step_contracts(setting: ec.Setting, towards: Array, reach: float) -> ec.Comparison:
    r"""Let $\theta \in B_r$. If
    $\|\nabla Q(\theta \mid \theta^*) - \nabla Q(\theta \mid \theta)\|
    \le \gamma\|\theta - \theta^*\|$ with $\gamma < \lambda$, the step
    $G(\theta) = \theta + 2\nabla Q(\theta \mid \theta)/(\mu + \lambda)$ has

    $$\|G(\theta) - \theta^*\| \le
    \left(1 - \frac{2(\lambda - \gamma)}{\mu + \lambda}\right)\|\theta - \theta^*\|.$$
    """
    theta = setting.theta_star + reach * setting.radius * towards
    (concavity, smoothness), gamma = _curvatures(setting), _gamma(setting, theta, theta)
    ec.require(gamma < concavity, "γ < λ")
    step_size = 2 / (smoothness + concavity)
    stepped = theta + step_size * setting.population_gradient(theta, theta)
    return _contracts(setting, theta, stepped, 1 - step_size * (concavity - gamma))
