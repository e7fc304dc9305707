"""Lemmas C.3 to C.7: the tails of the imputed covariates, for a fixed pattern.

Given the pattern, each variable is linear or quadratic in the standard normal vector (X, W/σ), so
its norm is computed and not sampled.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import emcheck as ec
from emcheck.numerics.arrays import Array, Mask, norm

from .. import orlicz
from ..latent import covariate_posterior
from .fluctuations import UNEVEN, signal


@dataclass(frozen=True)
class Imputation:
    """θ*, θ and a pattern. Random variables are rows of coefficients on (X, W/σ)."""

    truth: Array
    theta: Array
    sigma: float
    hidden: Mask

    @property
    def response(self) -> Array:
        return np.append(self.truth, self.sigma)

    def posterior(self, at: Array) -> tuple[Array, Array]:
        """μ at ``at``, as ``(p, p + 1)``, and A."""
        covariates = np.where(self.hidden, np.nan, np.eye(len(at) + 1)[:, :-1])
        mean, covariance = covariate_posterior(
            at, self.sigma, np.column_stack([self.response, covariates])
        )
        return mean.T, covariance[0]

    @property
    def snr(self) -> float:
        return float(norm(self.truth)) / self.sigma

    @property
    def omega(self) -> float:
        """The least ω whose ball holds θ."""
        return float(norm(self.theta - self.truth) / norm(self.truth))

    @property
    def mean_bound(self) -> float:
        """The right side of Lemma C.6's first part, for a unit u."""
        eta, omega = self.snr, self.omega
        return (1 + omega) * eta * (eta * (1 + eta) * (2 + omega) + 1) * omega * eta


def _patterns(p: int) -> Any:
    return ec.among(*(f"{mask:0{p}b}" for mask in reversed(range(2**p))))


@ec.family(
    "missing-covariates",
    p=ec.among(1, 2, 3),
    direction=ec.directions("p"),
    snr=ec.reals(1e-4, 1e4, log=True),
    uneven=ec.among(True, False),
    sigma=ec.among(1.0, 0.01, 100.0),
    change=ec.vectors("p", -0.5, 0.5),
    hidden=ec.depending(_patterns, "any pattern, with 1 for missing"),
)
def imputation(
    direction: Array, snr: float, uneven: bool, sigma: float, change: Array, hidden: str
) -> Imputation:
    truth = sigma * signal(direction, snr, uneven)
    return Imputation(truth, truth * (1 + change), sigma, np.array([bit == "1" for bit in hidden]))


_NOTE = f"{orlicz.MOMENT_NORM} θⱼ = θ*ⱼ(1 + changeⱼ). {UNEVEN}"
_U, _UV = {"u": ec.directions("p")}, {"u": ec.directions("p"), "v": ec.directions("p")}
_RESIDUAL_AXES = {
    "p": ec.integers(1, 3),
    "sigma": ec.reals(0.1, 10, log=True),
    "truth": ec.vectors("p", -3, 3),
    "u": ec.vectors("p", -3, 3),
    "hidden": imputation.axes["hidden"],
}
_about = partial(ec.about, models=imputation, note=_NOTE)
# The failures need five axes at once, which about one corner in forty has.
#: The parts that hold are tried far outside the ranges in which the others fail.
_FAR = imputation.with_axes(change=ec.vectors("p", -5, 5))
_erratum = partial(_about, expect="refuted", impact="proof", cases=600)
# A difference of two posteriors keeps the rounding of each.
_ROUNDING = 1e-13


def _residual(truth: Array, u: Array, sigma: float, hidden: str) -> tuple[Array, Array]:
    """τ, and Y − u_s·X_s."""
    tau = np.array([float(bit) for bit in hidden])
    return tau, np.append(truth - (1 - tau) * u, sigma)


@_about(
    id="lemma-c.3",
    expect="refuted",
    certificate="../certificates/residual.py",
    title="The residual is sub-gaussian",
    models="missing-covariates",
    corrected_by="lemma-c.3-corrected",
    impact="proof",
    consequence=r"The proof is for $u = \theta^*$ only. For other u the residual also holds "
    r"$(\theta^* - u)_s^\top X_s$. This is the root of the slips in Lemmas C.4, C.5 "
    "and 4.11.",
    note=orlicz.MOMENT_NORM + " The first part is printed as an equality, and is read as a bound.",
)
@ec.always(**_RESIDUAL_AXES)
def residual_norm_le(truth: Array, u: Array, sigma: float, hidden: str) -> ec.Comparison:
    r"""$\|u_s^\top X_s\|_{\psi_2} \le \|u_s\|$,
    $\|Y\|_{\psi_2} \le \sqrt{\|\theta^*\|^2 + \sigma^2}$ and
    $\|Y - u_s^\top X_s\|_{\psi_2} \le \|u_\tau\| + \sigma$.
    """
    tau, residual = _residual(truth, u, sigma, hidden)
    return ec.all_of(
        covariates=ec.at_most(orlicz.of_normal(norm((1 - tau) * u)), norm((1 - tau) * u)),
        response=ec.at_most(
            orlicz.of_normal(norm(np.append(truth, sigma))), math.hypot(*truth, sigma)
        ),
        residual=ec.at_most(orlicz.of_normal(norm(residual)), norm(tau * u) + sigma),
    )


@residual_norm_le.repair("The residual's norm, exactly")
def residual_norm_eq(truth: Array, u: Array, sigma: float, hidden: str) -> ec.Comparison:
    r"""$\|Y - u_s^\top X_s\|_{\psi_2}^2 = \frac{2}{\pi}(\sigma^2 + \|\theta_\tau^*\|^2 +
    \|(\theta^* - u)_s\|^2)$.
    """
    tau, residual = _residual(truth, u, sigma, hidden)
    variance = sigma**2 + tau @ truth**2 + (1 - tau) @ (truth - u) ** 2
    return ec.close(orlicz.of_normal(norm(residual)) ** 2, 2 / math.pi * variance)


@_erratum(
    id="lemma-c.4/mean",
    certificate="../certificates/residual.py",
    title="The imputed covariates are sub-gaussian",
    uses=["lemma-c.3", "lemma-e.6"],
    corrected_by="lemma-c.4-corrected",
    consequence=r"Away from $\theta^*$ the norm grows with $\|\theta - \theta^*\|/\sigma$, so "
    r"both parts need a factor $1 + \omega\eta$. Lemma 4.12 uses it only at "
    r"$\theta^*$, and stands.",
)
@ec.always(**_U)
def mean_norm_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""$\|u^\top\mu_\theta\|_{\psi_2} \le \sqrt{3}\|u\|$."""
    return ec.at_most(orlicz.of_normal(norm(u @ setting.posterior(setting.theta)[0])), math.sqrt(3))


@_erratum(
    id="lemma-c.4/product",
    certificate="../certificates/residual.py",
    title="Their product with Y is sub-exponential",
    source="Lemma C.4, (82)",
    corrected_by="lemma-c.4-corrected",
    consequence="It inherits the slip of the first part.",
)
@ec.up_to_constant(**_U)
def product_norm_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""$\|u^\top\mu_\theta Y\|_{\psi_1} \le C(\|\theta^*\| + \sigma)\|u\|$."""
    product = np.outer(u @ setting.posterior(setting.theta)[0], setting.response)
    return ec.at_most(orlicz.of_quadratic_form(product), setting.sigma * (1 + setting.snr))


@_about(
    id="lemma-c.5/covariance",
    models=_FAR,
    title="The posterior covariance is bounded",
    cases=100,
)
@ec.always(**_UV)
def covariance_le(setting: Imputation, u: Array, v: Array) -> ec.Comparison:
    r"""The posterior covariance $A_\theta$ of $X$ has $|u^\top A_\theta v| \le 2\|u\|\|v\|$."""
    return ec.at_most(abs(u @ setting.posterior(setting.theta)[1] @ v), 2.0)


@_erratum(
    id="lemma-c.5/second-moment",
    certificate="../certificates/residual.py",
    title="The imputed second moment is sub-exponential",
    uses=["lemma-c.4"],
    corrected_by="lemma-c.5-corrected",
    consequence=r"It needs the square of the factor that Lemma C.4 lacks, $1 + \omega^2\eta^2$. "
    "That is why Lemma 4.11 fails.",
)
@ec.up_to_constant(**_UV)
def second_moment_norm_le(setting: Imputation, u: Array, v: Array) -> ec.Comparison:
    r"""$\|u^\top\Sigma_\theta v\|_{\psi_1} \le C\|u\|\|v\|$."""
    mean, covariance = setting.posterior(setting.theta)
    return ec.at_most(
        orlicz.of_quadratic_form(np.outer(u @ mean, v @ mean), float(u @ covariance @ v)), 1.0
    )


def _mean_change(setting: Imputation, u: Array) -> Array:
    ec.require(setting.omega > 0, "θ ≠ θ*")
    return np.asarray(
        u @ (setting.posterior(setting.theta)[0] - setting.posterior(setting.truth)[0])
    )


@_erratum(
    id="lemma-c.6/mean",
    certificate="../certificates/dropped_summand.py",
    title="The imputed covariates are Lipschitz in θ",
    uses=["lemma-c.3", "lemma-e.6"],
    corrected_by="lemma-c.6-corrected",
    consequence="The proof bounds one of two summands. The other adds "
    r"$\|\theta - \theta^*\|/\sigma$, which does not vanish with $\eta$. That is why "
    "Lemma 4.10 fails.",
)
@ec.always(**_U)
def mean_change_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""$$\|u^\top(\mu_\theta - \mu_{\theta^*})\|_{\psi_2} \le \frac{(1
    + \omega)\eta}{\sigma}(\eta(1 + \eta)(2 + \omega) + 1)\|\theta - \theta^*\|\|u\|$$
    """
    return ec.at_most(
        orlicz.of_normal(norm(_mean_change(setting, u))), setting.mean_bound, atol=_ROUNDING
    )


@_erratum(
    id="lemma-c.6/product",
    certificate="../certificates/dropped_summand.py",
    title="Their product with Y is Lipschitz in θ",
    corrected_by="lemma-c.6-corrected",
    consequence="It inherits the slip of the first part.",
)
@ec.up_to_constant(**_U)
def product_change_le(setting: Imputation, u: Array) -> ec.Comparison:
    r"""$$\|u^\top(\mu_\theta - \mu_{\theta^*})Y\|_{\psi_1} \le C(\eta(1 + \eta)(2 + \omega)
    + 1)\eta(1 + \eta)(1 + \omega)\|\theta - \theta^*\|\|u\|$$
    """
    left = orlicz.of_quadratic_form(np.outer(_mean_change(setting, u), setting.response))
    return ec.at_most(
        left, setting.sigma * (1 + setting.snr) * setting.mean_bound, atol=_ROUNDING * setting.sigma
    )


@_about(
    id="lemma-c.7/covariance",
    models=_FAR,
    title="The posterior covariance is Lipschitz in θ",
)
@ec.always(**_UV)
def covariance_change_le(setting: Imputation, u: Array, v: Array) -> ec.Comparison:
    r"""$$|u^\top(A_\theta - A_{\theta^*})v| \le \frac{((1 + \omega)\eta^2 + 1)(2
    + \omega)\eta}{\sigma}\|\theta - \theta^*\|\|u\|\|v\|$$
    """
    change = setting.posterior(setting.theta)[1] - setting.posterior(setting.truth)[1]
    eta, omega = setting.snr, setting.omega
    bound = ((1 + omega) * eta**2 + 1) * (2 + omega) * eta * omega * eta
    return ec.at_most(abs(u @ change @ v), bound, atol=_ROUNDING / 100)


@_erratum(
    id="lemma-c.7/outer-product",
    certificate="../certificates/dropped_summand.py",
    title="The imputed outer product is Lipschitz in θ",
    uses=["lemma-c.4", "lemma-c.6"],
    corrected_by="lemma-c.7-corrected",
    consequence=r"It inherits the summand that Lemma C.6 drops, and so fails as $\eta \to 0$.",
)
@ec.up_to_constant(**_UV)
def outer_product_change_le(setting: Imputation, u: Array, v: Array) -> ec.Comparison:
    r"""$\|u^\top(\mu_\theta\mu_\theta^\top - \mu_{\theta^*}\mu_{\theta^*}^\top)v\|_{\psi_1}$ is at
    most

    $$C\frac{(1 + \omega)\eta}{\sigma}(\eta(1 + \eta)(2 + \omega) + 1)\|\theta
    - \theta^*\|\|u\|\|v\|.$$
    """
    now, then = setting.posterior(setting.theta)[0], setting.posterior(setting.truth)[0]
    change = np.outer(_mean_change(setting, u), v @ now) + np.outer(
        u @ then, _mean_change(setting, v)
    )
    return ec.at_most(orlicz.of_quadratic_form(change), setting.mean_bound, atol=_ROUNDING)
