"""Lemma 4.6: the regression's Vₙ, which is the sample covariance of the covariates."""

import math

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.numerics.arrays import Array

from ..canonical import ANY_DELTA

_NOTE = (
    "By (47) and (49), the supremum over θ′ is ‖Σ̂ − I‖/(2σ²), and σ cancels. The spectrum of Σ̂ "
    "is drawn from its exact law."
)


def covariance_deviation(rng: Generator, size: int, n: int, p: int) -> Array:
    """‖Σ̂ − I‖ for n standard normal p-vectors, at a cost set by the smaller of n and p.

    The nonzero eigenvalues are those of BBᵀ/n for a bidiagonal B of χ variables (Silverstein,
    1985).
    """
    small, large = sorted([n, p])
    steps = np.arange(small)
    factor = np.zeros((size, small, small))
    factor[:, steps, steps] = np.sqrt(rng.chisquare(large - steps, (size, small)))
    factor[:, steps[1:], steps[:-1]] = np.sqrt(rng.chisquare(small - steps[1:], (size, small - 1)))
    eigenvalues = np.linalg.eigvalsh(factor @ factor.swapaxes(1, 2)) / n
    return np.asarray(np.maximum(np.abs(eigenvalues - 1).max(axis=1), float(p > n)))


@ec.about(
    id="lemma-4.6",
    expect="refuted",
    certificate="../certificates/one_direction.py",
    title="The fluctuation of the regression's Vₙ",
    models="symmetric-regression",
    uses=["formulas-4.2", "lemma-b.1", "lemma-e.8"],
    corrected_by="lemma-4.6-corrected",
    impact="result",
    consequence="The proof covers one direction at a time, but (A2) needs all at once, which "
    r"costs $\sqrt{p}$. Corollary 4.4 has a factor p to spare, and is still "
    "supported.",
    note=_NOTE,
    cases=16,
)
@ec.up_to_constant(
    p=ec.integers(1, 100_000, log=True), n=ec.integers(2, 128, log=True), delta=ec.among(0.25)
)
def nu_deviation_le(rng: Generator, size: int, p: int, n: int, delta: float) -> ec.Comparison:
    r"""With probability $1 - \delta$, for all $\theta'$ and $\theta$ in $B_r$,

    $$|V_n(\theta' \mid \theta) - \mathbb{E}V(\theta' \mid \theta)|
    \le \frac{C}{\sigma^2}\sqrt{\frac{\log(1/\delta)}{n}}\|\theta' - \theta^*\|^2.$$
    """
    ec.require(n > math.log(1 / delta), "n > c·log(1/δ), with c = 1")
    return ec.at_most(covariance_deviation(rng, size, n, p) / 2, math.sqrt(math.log(1 / delta) / n))


@nu_deviation_le.repair(
    "The fluctuation of Vₙ, with the dimension",
    uses=["formulas-4.2", "lemma-e.5", "lemma-e.8"],
    axes={
        "p": nu_deviation_le.axes["p"],
        "n": ec.depending(
            lambda p: ec.integers(1, 10**6 if p <= 16 else 128, log=True),
            "1 to 128, and to 1,000,000 for p ≤ 16, log scale",
        ),
        "delta": ANY_DELTA,
    },
)
def nu_deviation_le_with_dimension(
    rng: Generator, size: int, p: int, n: int, delta: float
) -> ec.Comparison:
    r"""With $x = (p + \log(1/\delta))/n$, Lemma 4.6 holds for every $n$ with $\max(\sqrt x, x)$ in
    place of $\sqrt{\log(1/\delta)/n}$.
    """
    share = (p + math.log(1 / delta)) / n
    return ec.at_most(covariance_deviation(rng, size, n, p) / 2, max(math.sqrt(share), share))
