"""Corollary 4.6: sample EM with missing covariates."""

from dataclasses import replace
from functools import partial

import emcheck as ec

from ..bounds import bounds_of, snr_and_omega
from ..canonical import IN_PARTS, SAMPLES, SCALED, SNR_EXCESS, floor_shape, root_rate
from ..conclusions import Measured, whole_corollary
from ..statistics import bound_on, floor_needed, margin_spent, rate_fluctuation
from .fluctuations import gamma_constant
from .oracle import contracting

_FAMILY = ec.Family(
    "missing-covariates",
    contracting,
    SCALED
    | {
        **SNR_EXCESS,
        "omega": ec.reals(1e-5, 1e5, log=True),
        "share": ec.reals(0.3, 0.99),
    },
)
_COMMONEST_GAPS = {
    "p": ec.among(1, 2),
    "sigma": ec.among(1.0),
    "snr_excess": ec.reals(0.01, 0.2),
    "omega": ec.reals(0.15, 0.5),
}
_about = partial(ec.about, models=_FAMILY, cases=12)


@_about(
    id="corollary-4.6/rate",
    title="The rate concentrates, with missing covariates",
    uses=["corollary-4.5", "lemma-4.10", "lemma-4.11", "lemma-4.12", "theorem-3.2", "theorem-3.4"],
    note=IN_PARTS + " `share` is ε's part of what (72) allows, which is under 1/81.",
)
@ec.up_to_constant(delta=ec.among(0.25), n=SAMPLES["n"])
@bound_on(rate_fluctuation)
def rate_gap_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""Under (72), $|\bar K_n - \bar\kappa| \le (C(\omega, \eta) + C\kappa)\sqrt{\log(L/\delta)/n}$
    with probability $1 - \delta$.
    """
    return (gamma_constant(setting) + bounds_of(setting).kappa) * root_rate(setting, n, delta)


IN_THE_TAIL = replace(
    rate_gap_le,
    id="corollary-4.6/rate-tail",
    title="The rate concentrates, as δ falls",
    models=(_FAMILY.with_axes(**_COMMONEST_GAPS),),
    axes=SAMPLES,
    note="As ω grows, (72) makes gaps so rare that a sample seldom has one, and the constant then "
    "nears its limit only far below δ = 1e-12. So δ's ray runs at ω ≤ 1/2.",
    uses=(),
)


@_about(
    id="corollary-4.6/floor",
    title="The statistical floor, with missing covariates",
    source="Corollary 4.6, (74)",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(floor_needed)
def floor_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""Under (72), with probability $1 - \delta$,

    $$\|\Theta_n^t - \theta^*\| \le \bar K_n^t\|\Theta_n^0 - \theta^*\| + \frac{CK}{\sigma^2(\nu
    - \gamma)}\sqrt{\frac{\log(L/\delta)}{n}}.$$
    """
    return floor_shape(setting, n, delta) * (1 + snr_and_omega(setting)[0])


@_about(
    id="corollary-4.6/sample-size",
    title="The sample size is enough, with missing covariates",
    source="Corollary 4.6, (73)",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(margin_spent)
def margin_spent_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""(73) gives (28), because with probability $1 - \delta$,
    $\sigma^2(\bar E_n/r + (\bar\Gamma_n - \bar\gamma)_+ + (\bar\nu - \bar V_n)_+)$ is at most

    $$C\left(1 + \frac{1 + \eta}{\omega\eta}
    + C(\omega, \eta)\right)\sqrt{\frac{\log(L/\delta)}{n}}.$$
    """
    snr, omega = snr_and_omega(setting)
    return (1 + (1 + snr) / (omega * snr) + gamma_constant(setting)) * root_rate(setting, n, delta)


AS_A_WHOLE = whole_corollary(
    "corollary-4.6/whole",
    "(73)",
    _FAMILY.with_axes(**_COMMONEST_GAPS),
    margin=Measured(margin_spent_le, 0.7),
    rate=Measured(rate_gap_le, 0.02),
    floor=Measured(floor_le, 0.6),
)
