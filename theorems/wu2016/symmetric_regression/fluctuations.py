"""Lemmas 4.5, 4.7 and B.1: how far a sample from the mixture of regressions strays."""

import math

import emcheck as ec

from .. import orlicz
from ..bounds import snr_and_omega
from ..canonical import ON_PROBES, SAMPLES, SCALED, in_high_dimension, log_cover, root_rate
from ..families import regression
from ..formulas import sigma_of
from ..statistics import bound_on, error_size, gamma_fluctuation

#: The "small constant" ϵ in the exponent of Lemma 4.5.
SMALL_EXPONENT = 0.05

_FAMILY = ec.Family(
    "symmetric-regression",
    regression,
    SCALED | {"snr": ec.reals(0.00625, 102.4, log=True), "omega": ec.reals(0.05, 1)},
)


@ec.about(
    id="lemma-4.5",
    title="The fluctuation of the regression's Γₙ",
    models=_FAMILY,
    uses=["equation-75", "lemma-b.1", "lemma-e.5"],
    note="ϵ is taken as 0.05. A term y²x² has tails like exp(−√t), so at a fixed n the bound needs "
    "log² as δ → 0, far below the δ that can be sampled. " + ON_PROBES,
    cases=24,
)
@ec.up_to_constant(n=ec.integers(1, 256, log=True), delta=ec.among(0.25, 0.05))
@bound_on(gamma_fluctuation)
def gamma_deviation_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$, for $\theta \in B_r$,

    $$\|\Gamma_n(\theta) - \mathbb{E}\Gamma(\theta)\| \le C\frac{\log(L/\delta)}{\sigma^2 n^{1/2
    - \epsilon}}\|\theta - \theta^*\|.$$
    """
    ec.require(delta >= 0.01, "δ ≥ 0.01")
    return log_cover(setting, delta) / (sigma_of(setting) ** 2 * math.pow(n, 0.5 - SMALL_EXPONENT))


@ec.about(
    id="lemma-4.7",
    title="The regression's statistical error",
    models=_FAMILY,
    uses=["formulas-4.2", "lemma-b.1", "lemma-e.8"],
    note="L = 5ᵖ. The factor 1 + 2η is slack: the constant falls as η grows.",
    cases=24,
)
@ec.up_to_constant(n=SAMPLES["n"], delta=ec.among(0.25, 0.05))
@bound_on(error_size)
def error_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""$\|\mathcal{E}_n\| \le \frac{C}{\sigma}(1 + 2\eta)\sqrt{\log(L/\delta)/n}$ with probability
    $1 - \delta$.
    """
    return (1 + 2 * snr_and_omega(setting)[0]) / sigma_of(setting) * root_rate(setting, n, delta)


AS_P_GROWS = [in_high_dimension(claim) for claim in (gamma_deviation_le, error_le)]


@ec.about(
    id="lemma-b.1",
    title="The regression's variables are sub-gaussian",
    models="symmetric-regression",
    note=orlicz.MOMENT_NORM,
)
@ec.always(
    p=ec.integers(1, 10_000, log=True),
    u_length=ec.reals(0.01, 100, log=True),
    signal=ec.reals(0, 100),
    sigma=ec.reals(0.01, 100, log=True),
)
def variables_are_subgaussian(
    p: int, u_length: float, signal: float, sigma: float
) -> ec.Comparison:
    r"""(a) $\|u^\top X\|_{\psi_2} \le \|u\|$. (b) The length of $X$ has $\psi_2$ norm at most
    $\sqrt{2p}$. (c) $\|Y\|_{\psi_2} \le \|\theta^*\| + \sigma$.
    """
    return ec.all_of(
        a=ec.at_most(orlicz.of_normal(u_length), u_length),
        b=ec.at_most(orlicz.of_chi(p), math.sqrt(2 * p)),
        c=ec.at_most(orlicz.of_normal(math.hypot(signal, sigma)), signal + sigma),
    )
