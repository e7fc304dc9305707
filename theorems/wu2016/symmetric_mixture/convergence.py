"""Corollary 4.2: sample EM on the mixture. K = σ + ‖θ*‖, and κ = 2·exp(−cη²)."""

import math
from functools import partial

import emcheck as ec
from emcheck.numerics.arrays import Array

from ..bounds import MIXTURE_EXPONENT, bounds_of, snr_and_omega
from ..canonical import IN_PARTS, SAMPLES, SCALED, SNR_EXCESS, root_rate
from ..conclusions import Measured, whole_corollary
from ..families import mixture
from ..statistics import CERTIFICATES, bound_on, floor_needed, margin_spent, rate_fluctuation
from .fluctuations import spread


def _contracting(direction: Array, snr_excess: float, sigma: float) -> ec.Setting:
    least_snr = math.sqrt(math.log(2) / MIXTURE_EXPONENT)
    return mixture(direction, least_snr * (1 + snr_excess), sigma, omega=0.25)


_FAMILY = ec.Family(
    "symmetric-mixture",
    _contracting,
    SCALED | SNR_EXCESS | {"sigma": ec.reals(1e-3, 100, log=True)},
)
_about = partial(ec.about, models=_FAMILY, cases=12)


@_about(
    id="corollary-4.2/rate",
    expect="refuted",
    certificate=CERTIFICATES / "mixture_units.py",
    title="The mixture's rate concentrates",
    uses=["lemma-4.1", "lemma-4.2", "lemma-4.3", "theorem-3.2", "theorem-3.4"],
    corrected_by="corollary-4.2-corrected",
    impact="result",
    consequence=r"The bounds on $\bar K_n$ inherit the units of Lemma 4.2. They hold with "
    r"$(1 + \eta)^2$ for $K^2$, which is the same at $\sigma = 1$.",
    note=IN_PARTS,
)
@ec.up_to_constant(**SAMPLES)
@bound_on(rate_fluctuation)
def rate_gap_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""$|\bar K_n - \bar\kappa| \le CK^2\sqrt{\log(L/\delta)/n}$ with probability $1 - \delta$."""
    return spread(setting) ** 2 * root_rate(setting, n, delta)


@_about(
    id="corollary-4.2/floor",
    title="The mixture's statistical floor",
    source="Corollary 4.2, (44)",
    note=r"The paper does not define the $\kappa_n$ of (44). It is read as $\kappa$ plus a term "
    "that "
    r"vanishes with $n$, and $\kappa$ stands for it here, which makes the bound smaller.",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(floor_needed)
def floor_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$,

    $$\|\Theta_n^t - \theta^*\| \le \bar K_n^t\|\Theta_n^0 - \theta^*\| + \frac{CK}{1
    - \kappa}\sqrt{\frac{\log(L/\delta)}{n}}.$$
    """
    return spread(setting) / (1 - bounds_of(setting).kappa) * root_rate(setting, n, delta)


@_about(
    id="corollary-4.2/sample-size",
    title="The mixture's sample size is enough",
    source="Corollary 4.2, (43)",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(margin_spent)
def margin_spent_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""(43) gives (28), because with probability $1 - \delta$,

    $$\sigma^2\left(\frac{\bar E_n}{r} + (\bar\Gamma_n - \bar\gamma)_+\right) \le C\left(K^2 + 1
    + \frac{1}{\eta}\right)\sqrt{\frac{\log(L/\delta)}{n}}.$$
    """
    return (spread(setting) ** 2 + 1 + 1 / snr_and_omega(setting)[0]) * root_rate(setting, n, delta)


@rate_gap_le.repair(
    "The mixture's rate concentrates, in the right units",
    uses=[
        "lemma-4.1",
        "lemma-4.2-corrected",
        "lemma-4.3",
        "theorem-3.2-corrected",
        "theorem-3.4-corrected",
    ],
)
@bound_on(rate_fluctuation)
def rate_gap_le_in_units(setting: ec.Setting, n: int, delta: float) -> float:
    r"""$|\bar K_n - \bar\kappa| \le C(1 + \eta)^2\sqrt{\log(L/\delta)/n}$ with probability
    $1 - \delta$.
    """
    return (1 + snr_and_omega(setting)[0]) ** 2 * root_rate(setting, n, delta)


_RATE, _MARGIN = Measured(rate_gap_le_in_units, 0.5), Measured(margin_spent_le, 2.4)


def _margin_in_units(setting: ec.Setting, n: int, delta: float) -> float:
    """(43) has a constant for each term. That of K², here (1 + η)², is the rate's."""
    statistical = (1 + 1 / snr_and_omega(setting)[0]) * root_rate(setting, n, delta)
    return _RATE(setting, n, delta) / 2 + _MARGIN.constant * statistical


AS_A_WHOLE = whole_corollary(
    "corollary-4.2-corrected/whole",
    "(43)",
    _FAMILY.with_axes(p=ec.among(1, 2, 4), snr_excess=ec.reals(0.3, 3)),
    margin=_margin_in_units,
    rate=_RATE,
    floor=Measured(floor_le, 0.4),
)
