"""§4.3 and Appendix C.1: the printed formulas for missing covariates."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.numerics.arrays import Array, norm

from ..families import GRIDDED, MISSING
from ..formulas import Printed, match_definitions, match_population, q_matches_definition, sigma_of
from ..latent import all_patterns, covariate_posterior
from ..points import in_ball

_TAU = (
    "In (58), τ marks the observed coordinates, and everywhere after it the missing ones. It "
    "is read as missing."
)
_about = partial(ec.about, note=_TAU, cases=40, replicates=1)


def moments(theta: Array, sigma: float, rows: Array) -> tuple[Array, Array]:
    """y·μ_θ and Σ_θ, from (60) and (61)."""
    mean, covariance = covariate_posterior(theta, sigma, rows)
    return rows[:, :1] * mean, mean[:, :, None] * mean[:, None] + covariance


def printed(truth: Array, sigma: float, rows: Array, theta: Array, new: Array) -> Printed:
    (first, second), (true_first, true_second) = (moments(at, sigma, rows) for at in (theta, truth))
    return Printed(
        gamma=(first - true_first - (second - true_second) @ truth) / sigma**2,
        concavity=-(second @ (new - truth)) @ (new - truth) / (2 * sigma**2),
        error=(true_first - true_second @ truth) / sigma**2,
    )


def zeta(truth: Array, theta: Array, sigma: float, tau: Array) -> Array:
    """(78), for each pattern."""
    overlap, own = tau @ (theta * truth), tau @ theta**2
    return (sigma**2 + own - overlap) * (tau @ truth**2 - own) - overlap * (
        (1 - tau) @ (truth - theta) ** 2
    )


@_about(
    id="formulas-4.3/sample",
    title="Γ, V and ℰ with missing covariates",
    source="§4.3, (59) to (64)",
    models=MISSING,
    uses=["lemma-e.2"],
)
@ec.always(n=ec.integers(1, 500, log=True))
def printed_eq_definitions(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""With $\mu_\theta$ and $\Sigma_\theta$ the posterior means of $X$ and $XX^\top$,

    $$\sigma^2\Gamma = Y(\mu_\theta - \mu_{\theta^*}) - (\Sigma_\theta - \Sigma_{\theta^*})\theta^*,
    \quad \sigma^2\mathcal{E} = Y\mu_{\theta^*} - \Sigma_{\theta^*}\theta^*,$$

    and $V = -(\theta' - \theta^*)^\top\Sigma_\theta(\theta' - \theta^*)/(2\sigma^2)$.
    """
    return match_definitions(rng, setting, n, printed)


@_about(
    id="formulas-4.3/population",
    title="EΓ and EΣ with missing covariates",
    source="Equations (76) to (78)",
    models=GRIDDED[2],
)
@ec.always()
def population_eq_printed(rng: Generator, setting: ec.Setting, missing: float) -> ec.Comparison:
    r"""Given the pattern, with $d = \theta - \theta^*$ and $S = \sigma^2 + \|\theta_\tau\|^2$,

    $$\sigma^2\mathbb{E}\Gamma = d_\tau + \frac{\theta_\tau^\top\theta_\tau^*}{S}d_s
    + \frac{\zeta}{S^2}\theta_\tau,$$

    and $\mathbb{E}\Sigma_\theta$ is as in (76). The engine's integrals agree with both.
    """
    truth, sigma = setting.theta_star, sigma_of(setting)
    tau, chances = all_patterns(setting.p, missing)
    d, e = in_ball(rng, (2,), setting.p, setting.radius)
    theta = truth + d
    total = sigma**2 + tau @ theta**2
    gamma = tau * d + (tau @ (theta * truth) / total)[:, None] * (1 - tau) * d
    gamma += (zeta(truth, theta, sigma, tau) / total**2)[:, None] * tau * theta
    along, across = tau @ (theta * e), (1 - tau) @ (d * e)
    excess = tau @ (truth**2 - theta**2) + (1 - tau) @ d**2
    form = e @ e - 2 * along * across / total + excess * along**2 / total**2
    surrogate = setting.population.given(d[None, None])
    return ec.all_of(
        match_population(rng, setting, printed),
        **{
            "(76)": ec.close(
                -chances @ form / (2 * sigma**2), surrogate.concavity(e[None, None])[0, 0]
            ),
            "(77)": ec.close(
                chances @ gamma / sigma**2, surrogate.slope[0, 0], atol=1e-9 * norm(d) / sigma**2
            ),
        },
    )


def _q_matches(rng: Generator, setting: ec.Setting, missing: float, added: float) -> ec.Comparison:
    """The printed Q, with a constant ``added``, against its definition."""
    sigma = sigma_of(setting)

    def printed_q(rows: Array, theta: Array, new: Array) -> Array:
        first, second = moments(theta, sigma, rows)
        squares = (rows[:, 0] ** 2 - 2 * first @ new + second @ new @ new) / sigma**2
        pattern = np.log(np.where(np.isnan(rows[:, 1:]), missing, 1 - missing)).sum(axis=1)
        return np.asarray(
            added
            + pattern
            - (squares + np.trace(second, axis1=1, axis2=2) + setting.p * math.log(2 * math.pi)) / 2
        )

    return q_matches_definition(rng, setting, printed_q)


@_about(
    id="q-function-4.3",
    expect="refuted",
    certificate="../certificates/q_constants.py",
    title="Q with missing covariates",
    source="§4.3",
    models=MISSING.with_axes(missing=ec.reals(0.01, 0.6)),
    corrected_by="q-function-4.3-corrected",
    impact="none",
    consequence="The noise's normalising constant is left out. Q is off by "
    r"$\log(\sigma\sqrt{2\pi})$, which no step of EM sees.",
)
@ec.always()
def printed_q_eq_definition(rng: Generator, setting: ec.Setting, missing: float) -> ec.Comparison:
    r"""$$Q = -\frac{y^2 - 2y\theta'^\top\mu_\theta + \theta'^\top\Sigma_\theta\theta'}{2\sigma^2}
    - \frac{\mathrm{tr}\,\Sigma_\theta}{2} - p\log\sqrt{2\pi} + \log\psi(s)$$
    """
    return _q_matches(rng, setting, missing, 0.0)


@printed_q_eq_definition.repair("Q with missing covariates, and its constant")
def normalised_q_eq_definition(
    rng: Generator, setting: ec.Setting, missing: float
) -> ec.Comparison:
    r"""The printed $Q$ is right once $\log(\sigma\sqrt{2\pi})$ is subtracted."""
    return _q_matches(rng, setting, missing, -math.log(sigma_of(setting) * math.sqrt(2 * math.pi)))
