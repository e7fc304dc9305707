"""Lemmas 4.2, 4.3 and A.1: how far a sample from the mixture strays. K = σ + ‖θ*‖."""

from dataclasses import replace

import emcheck as ec
from emcheck.numerics.arrays import Array, norm

from .. import orlicz
from ..canonical import ANY_OMEGA, ON_PROBES, SAMPLES, SCALED, root_rate
from ..families import mixture
from ..formulas import sigma_of
from ..statistics import CERTIFICATES, bound_on, error_size, gamma_fluctuation

_FAMILY = ec.Family(
    "symmetric-mixture",
    mixture,
    SCALED
    | {
        "snr": ec.reals(0.005, 20.48, log=True),
        "omega": ANY_OMEGA,
    },
)


def spread(setting: ec.Setting) -> float:
    """K."""
    return sigma_of(setting) + float(norm(setting.theta_star))


@ec.about(
    id="lemma-4.2",
    expect="refuted",
    certificate=CERTIFICATES / "mixture_units.py",
    title="The fluctuation of the mixture's Γₙ",
    models=_FAMILY,
    uses=["display-a.2", "lemma-a.1", "lemma-e.6", "lemma-e.8"],
    corrected_by="lemma-4.2-corrected",
    impact="result",
    consequence=r"$K^2/\sigma^2$ has no units, and the left side has those of $1/\sigma^2$. With "
    r"$K^2/\sigma^4$ the bound holds. At $\sigma = 1$ nothing changes.",
    note=ON_PROBES,
    cases=16,
)
@ec.up_to_constant(**SAMPLES)
@bound_on(gamma_fluctuation)
def gamma_deviation_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""With probability $1 - \delta$, for $\theta \in B_r$,

    $$\|\Gamma_n(\theta) - \mathbb{E}\Gamma(\theta)\|
    \le C\frac{K^2}{\sigma^2}\sqrt{\frac{\log(L/\delta)}{n}}\|\theta - \theta^*\|.$$
    """
    return spread(setting) ** 2 / sigma_of(setting) ** 2 * root_rate(setting, n, delta)


@gamma_deviation_le.repair(
    "The fluctuation of Γₙ, in the right units",
    uses=["display-a.2-corrected", "lemma-a.1", "lemma-e.6", "lemma-e.8"],
)
@bound_on(gamma_fluctuation)
def gamma_deviation_le_in_units(setting: ec.Setting, n: int, delta: float) -> float:
    r"""Lemma 4.2 holds with $K^2/\sigma^4$ in place of $K^2/\sigma^2$."""
    return spread(setting) ** 2 / sigma_of(setting) ** 4 * root_rate(setting, n, delta)


@ec.about(
    id="lemma-4.3",
    title="The mixture's statistical error",
    models=_FAMILY,
    uses=["formulas-4.1", "lemma-a.1", "lemma-e.7"],
    note="L = 5ᵖ. The factor 1 + η in K is slack: the constant falls as η grows.",
    cases=16,
)
@ec.up_to_constant(**SAMPLES)
@bound_on(error_size)
def error_le(setting: ec.Setting, n: int, delta: float) -> float:
    r"""$\|\mathcal{E}_n\| \le C\frac{K}{\sigma^2}\sqrt{\log(L/\delta)/n}$ with probability
    $1 - \delta$.
    """
    return spread(setting) / sigma_of(setting) ** 2 * root_rate(setting, n, delta)


ON_SMALL_SAMPLES = replace(
    error_le,
    id="lemma-4.3/small-samples",
    title="The mixture's statistical error, from one observation on",
    models=(_FAMILY.with_axes(p=ec.among(1, 3), sigma=ec.among(1.0), omega=ec.among(0.25)),),
    axes={"n": ec.integers(1, 64, log=True), "delta": ec.among(0.25, 1e-3, 1e-9)},
    note="The lemma has no premise on n. At n = 1 its constant nears √2 only far below δ = 1e-12, "
    "so δ has no ray here.",
    uses=(),
    cases=8,
)


@ec.about(
    id="lemma-a.1",
    title="The mixture is sub-gaussian",
    models="symmetric-mixture",
    note=orlicz.MOMENT_NORM,
)
@ec.always(
    p=ec.integers(1, 5),
    truth=ec.vectors("p", -30, 30),
    u=ec.vectors("p", -3, 3),
    sigma=ec.reals(0.05, 100, log=True),
)
def projection_is_subgaussian(truth: Array, u: Array, sigma: float) -> ec.Comparison:
    r"""$\|u^\top Y\|_{\psi_2} \le K\|u\|$ for every vector $u$."""
    # |uᵀY| has the same law under either sign.
    left = orlicz.of_normal(sigma * norm(u), mean=float(u @ truth))
    return ec.at_most(left, (sigma + norm(truth)) * norm(u))
