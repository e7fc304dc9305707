"""The paper's own bounds on γ̄ and ν̄ for its three models, as printed.

η = ‖θ*‖/σ is the SNR, ω = r/‖θ*‖, and ε the missing probability. The bounds are in units of 1/σ².
"""

import math
from dataclasses import dataclass

import emcheck as ec
from emcheck.models.quadratic import QuadraticModel
from emcheck.numerics.arrays import norm

#: The paper leaves the c of Lemma 4.1 open. As η grows, the best c at ω = 1/4 tends to this one.
MIXTURE_EXPONENT = 15 / 32


@dataclass(frozen=True)
class PaperBounds:
    """γ̄ ≤ gamma and ν̄ ≥ nu, by ``source``."""

    source: str
    gamma: float
    nu: float
    #: Whether the premises of the paper's corollary on contraction hold.
    corollary_applies: bool

    @property
    def kappa(self) -> float:
        return self.gamma / self.nu if self.nu > 0 else math.inf


def snr_and_omega(setting: ec.Setting) -> tuple[float, float]:
    assert isinstance(setting.model, QuadraticModel)
    length = float(norm(setting.theta_star))
    return length / setting.model.sigma, setting.radius / length


def paper_bounds(setting: ec.Setting) -> PaperBounds | None:
    """The bounds for this setting, or None where the paper has none."""
    model = setting.model
    if not isinstance(model, QuadraticModel) or not setting.theta_star.any():
        return None
    (snr, omega), unit = snr_and_omega(setting), model.sigma**-2
    if isinstance(model, ec.MissingCovariates):
        missing = model.missing
        xi, spread = (1 + omega) * snr**2, math.sqrt(missing * (1 - missing))
        gamma = (omega * xi**2 + (3 * omega + 2) * xi + 1) * missing + xi * spread
        nu = (1 - 2 * omega * xi * spread - (1 + omega) * xi * missing) / 2
        applies = xi > 1 and 3 * (1 + omega) * snr * missing**0.25 < 1
        return PaperBounds("Lemmas 4.8 and 4.9", unit * gamma, unit * nu, applies)
    if omega > 0.25 * (1 + 1e-9):
        return None
    if isinstance(model, ec.SymmetricMixture):
        gamma = math.exp(-MIXTURE_EXPONENT * snr**2)
        return PaperBounds("Lemma 4.1 with c = 15/32", unit * gamma, unit / 2, gamma < 0.5)
    if isinstance(model, ec.SymmetricRegression):
        gamma = 7.3 * omega + 17 / snr
        return PaperBounds("Lemma 4.4", unit * gamma, unit / 2, gamma < 0.5)
    return None


def bounds_of(setting: ec.Setting) -> PaperBounds:
    bounds = paper_bounds(setting)
    assert bounds is not None, "the families keep ω within the paper's lemmas"
    return bounds
