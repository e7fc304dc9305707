"""Lemma 4.4 and Corollary 4.3: the regression's population rate."""

import math

from numpy.random import Generator

import emcheck as ec
from emcheck.numerics.arrays import Array

from ..bounds import bounds_of
from ..canonical import SNR_EXCESS, oracle_corollary
from ..families import REGRESSION, regression


def contracting(direction: Array, snr_excess: float, sigma: float, share: float) -> ec.Setting:
    """η above 34, and ω as a ``share`` of the largest that 7.3ω + 17/η < 1/2 then allows."""
    snr = 34 * (1 + snr_excess)
    return regression(direction, snr, sigma, omega=share * (0.5 - 17 / snr) / 7.3)


@ec.about(
    id="lemma-4.4",
    title="The regression's γ̄",
    models=REGRESSION.with_axes(
        snr=ec.reals(0.1, 1000, log=True),
        omega=ec.reals(0.001, 0.25, log=True),
        outer=ec.among(math.inf),
    ),
    uses=["formulas-4.2"],
    cases=40,
)
@ec.always()
def gamma_le_linear(setting: ec.Setting) -> ec.Comparison:
    r"""For $\omega \le 1/4$, $\bar\gamma \le (7.3\omega + 17/\eta)/\sigma^2$."""
    return ec.at_most(setting.oracle.gamma, bounds_of(setting).gamma)


@ec.about(
    id="corollary-4.3",
    title="Oracle contraction for the regression",
    models=ec.Family(
        "symmetric-regression",
        contracting,
        {**REGRESSION.axes, **SNR_EXCESS, "share": ec.reals(0.01, 0.999)},
    ),
    uses=["lemma-4.4", "theorem-3.1"],
    note="The premise needs η > 34 and ω < 0.0685. η is 34·(1 + `snr_excess`), and `share` is ω's "
    "part of what the premise then allows.",
    cases=24,
    replicates=1,
)
@ec.always()
def oracle_contracts_of_high_snr(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""If $7.3\omega + 17/\eta < 1/2$, oracle EM contracts on $B_r$ at a rate
    $\bar\kappa \le 2(7.3\omega + 17/\eta)$.
    """
    ec.require(bounds_of(setting).corollary_applies, "7.3ω + 17/η < 1/2")
    return oracle_corollary(rng, setting)
