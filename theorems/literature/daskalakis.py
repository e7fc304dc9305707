"""Daskalakis, Tzamos and Zampetakis (2017): population EM on two Gaussians, from any start."""

import math

import numpy as np

import emcheck as ec

from .settings import Array, length

_SOURCE = "Daskalakis, Tzamos and Zampetakis (2017), restated"
_MIXTURE = ec.SymmetricMixture(sigma=1)
#: Far from 0 the factor is smaller than the rounding of a step, which is about this.
_ROUNDING = 1e-12


@ec.about(id="dtz-line", title="Contraction from any positive start", source=_SOURCE)
@ec.always(theta_star=ec.reals(0.01, 10, log=True), theta=ec.reals(0.001, 1000, log=True))
def step_contracts_on_the_line(theta_star: float, theta: float) -> ec.Comparison:
    r"""For $\theta, \theta^* > 0$,

    $$|M(\theta) - \theta^*| \le \exp(-\min(\theta, \theta^*)^2/2)\,|\theta - \theta^*|.$$
    """
    (stepped,) = ec.population_em(_MIXTURE, [theta_star], [theta], steps=1).final
    factor = math.exp(-(min(theta, theta_star) ** 2) / 2)
    return ec.at_most(abs(stepped - theta_star), factor * abs(theta - theta_star), atol=_ROUNDING)


@ec.about(
    id="dtz-space",
    title="Contraction in a half-space",
    source=_SOURCE,
    note="Both vectors and the step lie in one plane, so two dimensions stand for any number. "
    "`angle` is the angle between θ and θ*.",
)
@ec.always(
    snr=ec.reals(0.01, 10, log=True),
    distance=ec.reals(0.001, 1000, log=True),
    angle=ec.reals(0, 1.57),
)
def step_contracts_in_space(snr: float, distance: float, angle: float) -> ec.Comparison:
    r"""For $\theta \cdot \theta^* > 0$,

    $$\|M(\theta) - \theta^*\| \le
    \exp\left(-\frac{\min(\|\theta\|^2, \theta \cdot \theta^*)^2}{2\|\theta\|^2}\right)
    \|\theta - \theta^*\|.$$
    """
    theta_star: Array = np.array([snr, 0])
    theta = distance * np.array([math.cos(angle), math.sin(angle)])
    stepped = ec.population_em(_MIXTURE, theta_star, theta, steps=1).final
    factor = math.exp(-(min(theta @ theta, theta @ theta_star) ** 2) / (2 * theta @ theta))
    before, after = length(theta - theta_star), length(stepped - theta_star)
    return ec.at_most(after, factor * before, atol=_ROUNDING)


@ec.about(id="dtz-ten-steps", title="From infinity to 0.01", source=_SOURCE, uses=["dtz-line"])
@ec.always(theta_star=ec.reals(1, 100, log=True))
def ten_steps_suffice(theta_star: float) -> ec.Comparison:
    r"""On the line with $\theta^* \ge 1$, EM from $\theta^0 = \infty$ has

    $$|\theta^{10} - \theta^*| \le 0.01.$$
    """
    (end,) = ec.population_em(_MIXTURE, [theta_star], [math.inf], steps=10).final
    return ec.at_most(abs(end - theta_star), 0.01)
