"""Lemmas 4.5, 4.7 and B.1: how far a sample from the mixture of regressions strays."""

import math

from scipy.optimize import brentq
from scipy.special import k0e, roots_laguerre

import emcheck as ec

from .. import orlicz
from ..bounds import snr_and_omega
from ..canonical import ANY_OMEGA, ANY_SAMPLE, ON_PROBES, SAMPLES, SCALED, log_cover, root_rate
from ..families import regression
from ..formulas import sigma_of
from ..statistics import bound_on, error_size, gamma_fluctuation

#: The "small constant" ϵ in the exponent of Lemma 4.5.
SMALL_EXPONENT = 0.05

_FAMILY = ec.Family(
    "symmetric-regression",
    regression,
    SCALED | {"snr": ec.reals(0.00625, 102.4, log=True), "omega": ANY_OMEGA},
)


def _product_quantile(log_tail: float) -> float:
    """The u with P(|xy| > u) = exp(−``log_tail``), for standard normals. The density is 2K₀/π."""
    nodes, weights = roots_laguerre(40)

    def excess(u: float) -> float:
        return math.log(2 / math.pi * (k0e(u + nodes) @ weights)) - u + log_tail

    return float(brentq(excess, 1.0, log_tail))


@ec.about(
    id="lemma-4.5",
    expect="refuted",
    certificate="../certificates/heavy_tail.py",
    title="The fluctuation of the regression's Γₙ",
    models="symmetric-regression",
    uses=["equation-75", "lemma-b.1", "lemma-e.5"],
    corrected_by="lemma-4.5-corrected",
    impact="result",
    consequence=r"A term $y^2x^2$ has tails like $e^{-\sqrt t}$, so at a fixed $n$ the bound needs "
    r"$\log^2$ as $\delta \to 0$. It holds for $n \ge \log^2(L/\delta)$, which (55) gives, so "
    "Corollary 4.4 stands.",
    note="At n = p = σ = 1 and θ* = 0, the ratio tends to |x²y² − 1| as θ → θ*. Its quantile is "
    "exact, and `log_odds` is log(1/δ), since the constant passes 1000 only below δ = 1e-400.",
    cases=16,
)
@ec.up_to_constant(log_odds=ec.reals(3, 3000, log=True))
def gamma_deviation_le(log_odds: float) -> ec.Comparison:
    r"""For every $\delta \in (0, 1)$, with probability $1 - \delta$, for $\theta \in B_r$,

    $$\|\Gamma_n(\theta) - \mathbb{E}\Gamma(\theta)\| \le C\frac{\log(L/\delta)}{\sigma^2 n^{1/2
    - \epsilon}}\|\theta - \theta^*\|.$$
    """
    return ec.at_most(_product_quantile(log_odds) ** 2 - 1, math.log(5) + log_odds)


def _repaired_shape(cover: float, n: int) -> float:
    return cover / math.pow(n, 0.5 - SMALL_EXPONENT) + cover**2 / n


@ec.about(
    id="lemma-4.5-corrected",
    title="The fluctuation of Γₙ, with its heavy tail",
    source="Ours, repairing Lemma 4.5",
    models=_FAMILY,
    uses=["lemma-b.1", "lemma-e.5"],
    note="ϵ is taken as 0.05. " + ON_PROBES,
    cases=16,
)
@ec.up_to_constant(**ANY_SAMPLE)
@bound_on(gamma_fluctuation)
def gamma_deviation_le_with_square(setting: ec.Setting, n: int, delta: float) -> float:
    r"""Lemma 4.5 holds with $\log^2(L/\delta)/n$ added to $\log(L/\delta)/n^{1/2 - \epsilon}$.
    So it holds as printed for $n \ge \log^2(L/\delta)$.
    """
    return _repaired_shape(log_cover(setting, delta), n) / sigma_of(setting) ** 2


@gamma_deviation_le.repair(
    "The same, where the original fails", id="lemma-4.5-corrected/one-observation"
)
def one_observation_le_with_square(log_odds: float) -> ec.Comparison:
    r"""At $n = p = 1$ and $\theta^* = 0$ the repaired bound holds for every $\delta$."""
    cover = math.log(5) + log_odds
    return ec.at_most(_product_quantile(log_odds) ** 2 - 1, _repaired_shape(cover, 1))


@ec.about(
    id="lemma-4.7",
    title="The regression's statistical error",
    models=_FAMILY,
    uses=["formulas-4.2", "lemma-b.1", "lemma-e.8"],
    note="L = 5ᵖ. The factor 1 + 2η is slack: the constant falls as η grows.",
    cases=16,
)
@ec.up_to_constant(**SAMPLES)
@bound_on(error_size)
def error_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""$\|\mathcal{E}_n\| \le \frac{C}{\sigma}(1 + 2\eta)\sqrt{\log(L/\delta)/n}$ with probability
    $1 - \delta$.
    """
    return (1 + 2 * snr_and_omega(setting)[0]) / sigma_of(setting) * root_rate(setting, n, delta)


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
