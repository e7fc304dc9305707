"""Lemmas 4.8 and 4.9 and Corollary 4.5: the population rate with missing covariates."""

import math

from numpy.random import Generator

import emcheck as ec
from emcheck.engine import suprema
from emcheck.numerics.arrays import Array

from ..bounds import bounds_of
from ..canonical import SNR_EXCESS, oracle_corollary
from ..families import MISSING, missing_covariates
from ..formulas import sigma_of

_FAMILY = MISSING.with_axes(
    snr=ec.reals(0.01, 30, log=True),
    omega=ec.reals(0.01, 20, log=True),
    missing=ec.reals(1e-4, 0.99, log=True),
    outer=ec.among(math.inf),
)


def contracting(
    direction: Array, snr_excess: float, sigma: float, omega: float, share: float
) -> ec.Setting:
    """η above its least in (67), and ε as a ``share`` of the largest that (67) then allows."""
    snr = (1 + snr_excess) / math.sqrt(1 + omega)
    return missing_covariates(direction, snr, sigma, omega, share / (3 * (1 + omega) * snr) ** 4)


@ec.about(
    id="lemma-4.8",
    title="γ̄ with missing covariates",
    models=_FAMILY,
    uses=["formulas-4.3", "lemma-c.1", "lemma-c.2"],
    cases=30,
)
@ec.always()
def gamma_le(setting: ec.Setting) -> ec.Comparison:
    r"""With $\xi = (1 + \omega)\eta^2$,

    $$\bar\gamma \le \gamma(\omega, \eta) = \frac{(\omega\xi^2 + (3\omega + 2)\xi + 1)\epsilon
    + \xi\sqrt{\epsilon(1 - \epsilon)}}{\sigma^2}.$$
    """
    gamma = suprema.gamma_bar(setting.population, setting.radius, suprema.CAREFUL).value[0]
    return ec.at_most(gamma, bounds_of(setting).gamma)


@ec.about(
    id="lemma-4.9",
    title="ν̄ with missing covariates",
    models=_FAMILY,
    uses=["formulas-4.3", "lemma-c.1"],
    note="Both sides are shown as their shortfall from 1/(2σ²).",
    cases=30,
)
@ec.always()
def nu_ge(setting: ec.Setting) -> ec.Comparison:
    r"""With $\xi = (1 + \omega)\eta^2$,

    $$\bar\nu \ge \nu(\omega, \eta) = \frac{1 - 2\omega\xi\sqrt{\epsilon(1 - \epsilon)} - (1
    + \omega)\xi\epsilon}{2\sigma^2}.$$
    """
    nu = suprema.nu_bar(setting.population, setting.radius, math.inf, suprema.CAREFUL).value[0]
    complete = 0.5 / sigma_of(setting) ** 2
    return ec.at_most(complete - nu, complete - bounds_of(setting).nu, atol=1e-14 * complete)


@ec.about(
    id="remark-4.9",
    expect="refuted",
    certificate="../certificates/negative_nu.py",
    title="ν(ω, η) is always a valid constant",
    source="Remark after Lemma 4.9",
    models=_FAMILY,
    uses=["lemma-4.9"],
    corrected_by="remark-4.9-corrected",
    impact="none",
    consequence=r"The set $\mathcal{V}$ holds positive numbers, and $\nu(\omega, \eta)$ can be "
    "negative. Under (67), the only place where it is used, it is positive.",
    cases=60,
)
@ec.always()
def nu_is_positive(setting: ec.Setting) -> ec.Comparison:
    r"""$\nu(\omega, \eta) \in \mathcal{V}(r, \infty)$ for every $r > 0$, which needs
    $\nu(\omega, \eta) > 0$.
    """
    return ec.below(0.0, bounds_of(setting).nu)


_UNDER_67 = ec.Family(
    "missing-covariates",
    contracting,
    {**_FAMILY.axes, **SNR_EXCESS, "share": ec.reals(0.01, 0.999)},
)


@nu_is_positive.repair(
    "Under (67), ν(ω, η) is a valid constant", models=[_UNDER_67], uses=["lemma-4.9"]
)
def nu_is_positive_of_rare_gaps(setting: ec.Setting) -> ec.Comparison:
    r"""Under (67), $\nu(\omega, \eta) > 1/(3\sigma^2)$, as the proof of Corollary 4.6 says."""
    ec.require(bounds_of(setting).corollary_applies, "(67)")
    return ec.below(1 / (3 * sigma_of(setting) ** 2), bounds_of(setting).nu)


@ec.about(
    id="corollary-4.5",
    title="Oracle contraction with missing covariates",
    models=_UNDER_67,
    uses=["lemma-4.8", "lemma-4.9", "theorem-3.1"],
    note="The premise needs ε < 1/81; η is its least times 1 + `snr_excess`, and `share` is "
    "ε's part of what the premise then allows.",
    cases=20,
    replicates=1,
)
@ec.always()
def oracle_contracts_of_rare_gaps(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""If $(1 + \omega)^{-1/2} < \eta < 1/(3(1 + \omega)\epsilon^{1/4})$, oracle EM contracts on
    $B_r$ at a rate $\bar\kappa \le \gamma(\omega, \eta)/\nu(\omega, \eta) < 1$.
    """
    ec.require(bounds_of(setting).corollary_applies, "(67)")
    return ec.all_of(
        oracle_corollary(rng, setting), contraction=ec.below(bounds_of(setting).kappa, 1)
    )
