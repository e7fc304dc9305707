"""Corollary 4.4: sample EM on the mixture of regressions. κ = 2(7.3ω + 17/η)."""

import math
from functools import partial

import emcheck as ec

from ..bounds import bounds_of, snr_and_omega
from ..canonical import IN_PARTS, SAMPLES, SCALED, SNR_EXCESS, floor_shape
from ..conclusions import Measured, whole_corollary
from ..statistics import bound_on, floor_needed, margin_spent, rate_fluctuation
from .fluctuations import SMALL_EXPONENT
from .oracle import contracting

_FAMILY = ec.Family(
    "symmetric-regression",
    contracting,
    SCALED | SNR_EXCESS | {"share": ec.reals(0.1, 0.95)},
)
_about = partial(ec.about, models=_FAMILY, cases=12)


def _gamma_term(setting: ec.Setting, n: int, delta: float) -> float:
    return float(math.sqrt(math.log(1 / delta)) * setting.p * n**SMALL_EXPONENT)


@_about(
    id="corollary-4.4/rate",
    title="The regression's rate concentrates",
    uses=["lemma-4.4", "lemma-4.5", "lemma-4.6", "lemma-4.7", "theorem-3.2", "theorem-3.4"],
    note=IN_PARTS + " `share` is ω's part of what the premise allows, and ϵ = 0.05.",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(rate_fluctuation)
def rate_gap_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$,

    $$|\bar K_n - \bar\kappa| \le C\left(\sqrt{\log(1/\delta)}\,pn^\epsilon
    + \kappa\right)\sqrt{\frac{\log(1/\delta)}{n}}.$$
    """
    return (_gamma_term(setting, n, delta) + bounds_of(setting).kappa) * math.sqrt(
        math.log(1 / delta) / n
    )


@_about(
    id="corollary-4.4/floor",
    title="The regression's statistical floor",
    source="Corollary 4.4, (56)",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(floor_needed)
def floor_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$,

    $$\|\Theta_n^t - \theta^*\| \le \bar K_n^t\|\Theta_n^0 - \theta^*\| + \frac{C(1
    + 2\eta)}{\sigma(\nu - \gamma)}\sqrt{\frac{\log(L/\delta)}{n}}.$$
    """
    return floor_shape(setting, n, delta) * (1 + 2 * snr_and_omega(setting)[0])


@_about(
    id="corollary-4.4/sample-size",
    title="The regression's sample size is enough",
    source="Corollary 4.4, (55)",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(margin_spent)
def margin_spent_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""(55) gives (28), because with probability $1 - \delta$,
    $\sigma^2(\bar E_n/r + (\bar\Gamma_n - \bar\gamma)_+ + (\bar\nu - \bar V_n)_+)$ is at most

    $$C\left(\sqrt{\log(1/\delta)}\,pn^\epsilon + 1 + \frac{1
    + 2\eta}{\omega\eta}\sqrt{p}\right)\sqrt{\frac{\log(1/\delta)}{n}}.$$
    """
    snr, omega = snr_and_omega(setting)
    terms = (
        _gamma_term(setting, n, delta) + 1 + (1 + 2 * snr) / (omega * snr) * math.sqrt(setting.p)
    )
    return terms * math.sqrt(math.log(1 / delta) / n)


AS_A_WHOLE = whole_corollary(
    "corollary-4.4/whole",
    "(55)",
    _FAMILY.with_axes(p=ec.among(1, 2), snr_excess=ec.reals(8, 64), share=ec.reals(0.4, 0.6)),
    margin=Measured(margin_spent_le, 0.03),
    rate=Measured(rate_gap_le, 0.4),
    floor=Measured(floor_le, 0.003),
)
