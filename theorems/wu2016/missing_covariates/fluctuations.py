"""Lemmas 4.10 to 4.12: how far a sample with missing covariates strays."""

import math
from functools import partial

import emcheck as ec
from emcheck.numerics.arrays import Array

from ..bounds import snr_and_omega
from ..canonical import ANY_OMEGA, ON_PROBES, SAMPLES, SCALED, root_rate
from ..families import canonical
from ..formulas import sigma_of
from ..statistics import CERTIFICATES, bound_on, error_size, gamma_fluctuation, nu_fluctuation

UNEVEN = "`uneven` holds θ*'s first coordinate at σ or below while the others grow."


def signal(direction: Array, snr: float, uneven: bool) -> Array:
    """θ*/σ. Beside large coefficients, a small one that goes missing is imputed worst."""
    scaled = snr * direction
    if uneven and scaled[1:].any():
        scaled[0] = min(snr, 1.0)
    return scaled


def _build(
    direction: Array, snr: float, uneven: bool, sigma: float, omega: float, missing: float
) -> ec.Setting:
    return canonical(ec.MissingCovariates(sigma, missing), signal(direction, snr, uneven), omega)


_FAMILY = ec.Family(
    "missing-covariates",
    _build,
    SCALED
    | {
        "snr": ec.reals(1e-4, 1e3, log=True),
        "uneven": ec.among(True, False),
        "omega": ANY_OMEGA,
        "missing": ec.reals(0, 0.95),
    },
)
#: For the bounds that name ω.
_NAMING_OMEGA = _FAMILY.with_axes(omega=ec.reals(0.002, 8, log=True))
_NOTE = f"{ON_PROBES} {UNEVEN}"
_about = partial(ec.about, models=_FAMILY, cases=16)


def gamma_constant(setting: ec.Setting) -> float:
    """C(ω, η) of Lemma 4.10, with C₁ = C₂ = C₃ = 1."""
    eta, omega = snr_and_omega(setting)
    common = (eta * (1 + eta) * (2 + omega) + 1) * (1 + omega) * eta
    return common * (1 + eta) + common * eta + ((1 + omega) * eta**2 + 1) * (2 + omega) * eta**2


@_about(
    id="lemma-4.10",
    expect="refuted",
    certificate=CERTIFICATES / "dropped_summand.py",
    title="The fluctuation of Γₙ with missing covariates",
    uses=["formulas-4.3", "lemma-c.6", "lemma-c.7", "lemma-e.8"],
    models=_NAMING_OMEGA,
    corrected_by="lemma-4.10-corrected",
    impact="result",
    consequence=r"$C(\omega, \eta)$ vanishes as $\eta \to 0$, and the fluctuation does not. "
    r"Adding $1 + \eta$ repairs it. Corollary 4.6 excludes small $\eta$, and stands.",
    note=_NOTE,
)
@ec.up_to_constant(**SAMPLES)
@bound_on(gamma_fluctuation)
def gamma_deviation_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$, for $\theta \in B_r$,

    $$\|\Gamma_n(\theta) - \mathbb{E}\Gamma(\theta)\|
    \le \frac{C(\omega, \eta)}{\sigma^2}\sqrt{\frac{\log(L/\delta)}{n}}\|\theta - \theta^*\|.$$

    Every term of the polynomial $C(\omega, \eta)$ has a factor $\eta$.
    """
    return gamma_constant(setting) / sigma_of(setting) ** 2 * root_rate(setting, n, delta)


@gamma_deviation_le.repair(
    "The fluctuation of Γₙ, down to η = 0", uses=["formulas-4.3", "lemma-e.8"]
)
@bound_on(gamma_fluctuation)
def gamma_deviation_le_at_any_snr(setting: ec.Setting, n: int, delta: float) -> float:
    r"""Lemma 4.10 holds with $C(\omega, \eta) + C(1 + \eta)$ in place of $C(\omega, \eta)$."""
    factor = gamma_constant(setting) + 1 + snr_and_omega(setting)[0]
    return factor / sigma_of(setting) ** 2 * root_rate(setting, n, delta)


@_about(
    id="lemma-4.11",
    expect="refuted",
    certificate=CERTIFICATES / "residual.py",
    title="The fluctuation of Vₙ with missing covariates",
    uses=["formulas-4.3", "lemma-c.5", "lemma-e.8"],
    models=_NAMING_OMEGA,
    corrected_by="lemma-4.11-corrected",
    impact="result",
    consequence="An error in a large coefficient is imputed to a small missing one, so the bound "
    r"needs a factor $1 + \omega^2\eta^2$. In Corollary 4.6, $C(\omega, \eta)$ "
    "absorbs that.",
    note=_NOTE,
)
@ec.up_to_constant(**SAMPLES)
@bound_on(nu_fluctuation)
def nu_deviation_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$, for all $\theta'$ and $\theta$ in $B_r$,

    $$|V_n(\theta' \mid \theta) - \mathbb{E}V(\theta' \mid \theta)|
    \le \frac{C}{\sigma^2}\sqrt{\frac{\log(L/\delta)}{n}}\|\theta' - \theta^*\|^2.$$
    """
    return root_rate(setting, n, delta) / sigma_of(setting) ** 2


@nu_deviation_le.repair(
    "The fluctuation of Vₙ, for an uneven θ*",
    uses=["formulas-4.3", "lemma-c.3-corrected", "lemma-e.8"],
)
@bound_on(nu_fluctuation)
def nu_deviation_le_for_any_truth(setting: ec.Setting, n: int, delta: float) -> float:
    r"""Lemma 4.11 holds with $C(1 + \omega^2\eta^2)$ in place of $C$."""
    factor = 1 + math.prod(snr_and_omega(setting)) ** 2
    return factor * root_rate(setting, n, delta) / sigma_of(setting) ** 2


@_about(
    id="lemma-4.12",
    title="The statistical error with missing covariates",
    uses=["formulas-4.3", "lemma-c.4", "lemma-c.5", "lemma-e.8"],
    note=f"L = 5ᵖ. {UNEVEN}",
)
@ec.up_to_constant(**SAMPLES)
@bound_on(error_size)
def error_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""$\|\mathcal{E}_n\| \le C\frac{1 + \eta}{\sigma}\sqrt{\log(L/\delta)/n}$ with probability
    $1 - \delta$.
    """
    return (1 + snr_and_omega(setting)[0]) / sigma_of(setting) * root_rate(setting, n, delta)
