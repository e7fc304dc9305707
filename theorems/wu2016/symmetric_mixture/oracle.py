"""Lemma 4.1 and Corollary 4.1: the mixture's population rate."""

import math

from numpy.random import Generator

import emcheck as ec

from ..bounds import bounds_of
from ..canonical import oracle_corollary
from ..families import MIXTURE

# Past an SNR of 38 both sides are below the smallest floating-point number.
_QUARTER = MIXTURE.with_axes(
    omega=ec.among(0.25), outer=ec.among(math.inf), snr=ec.reals(0.1, 36, log=True)
)


@ec.about(
    id="lemma-4.1",
    title="The mixture's γ̄ falls exponentially",
    models=_QUARTER,
    uses=["formulas-4.1"],
    note="The paper leaves c open. 15/32 is the limit of the best constant as η grows, and no "
    "lower limit on η is imposed.",
    cases=60,
)
@ec.always()
def gamma_le_exponential(setting: ec.Setting) -> ec.Comparison:
    r"""For $r = \|\theta^*\|/4$, $\bar\gamma \le e^{-c\eta^2}/\sigma^2$, with $c = 15/32$."""
    return ec.at_most(setting.oracle.gamma, bounds_of(setting).gamma)


@ec.about(
    id="corollary-4.1",
    title="Oracle contraction for the mixture",
    models=_QUARTER.with_axes(snr=ec.reals(1.1, 36, log=True)),
    uses=["lemma-4.1", "theorem-3.1"],
    cases=40,
    replicates=1,
)
@ec.always()
def oracle_contracts_of_high_snr(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""If $\kappa = 2e^{-c\eta^2} < 1$ with $c = 15/32$, oracle EM contracts on the ball of radius
    $\|\theta^*\|/4$, at a rate $\bar\kappa \le \kappa$.
    """
    ec.require(bounds_of(setting).corollary_applies, "2·exp(−cη²) < 1")
    return oracle_corollary(rng, setting)
