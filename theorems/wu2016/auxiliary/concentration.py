"""Lemmas E.6 to E.8: Orlicz norms, and the concentration of random vectors."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.numerics.arrays import Array, norm

from .. import orlicz
from ..canonical import ANY_DELTA, LEAST_SAMPLE_SIZE, least_sample_size

_OUTCOMES = {
    "outcomes": ec.integers(1, 6),
    "odds": ec.vectors("outcomes", 1e-6, 1, log=True),
    "x": ec.vectors("outcomes", -10, 10),
}


@ec.about(
    id="lemma-e.6/centring",
    title="Centring at most doubles a norm",
    source="Lemma E.6(a)",
    note=orlicz.MOMENT_NORM,
    cases=100,
)
@ec.always(**_OUTCOMES, index=ec.among(1, 2))
def centred_norm_le_twice(odds: Array, x: Array, index: int) -> ec.Comparison:
    r"""$\|X - \mathbb{E}X\|_{\psi_i} \le 2\|X\|_{\psi_i}$ for $i = 1, 2$."""
    chances = odds / odds.sum()
    return ec.at_most(
        orlicz.of_values(x - chances @ x, chances, index), 2 * orlicz.of_values(x, chances, index)
    )


@ec.about(
    id="lemma-e.6/product",
    title="A product of sub-gaussians is sub-exponential",
    source="Lemma E.6(b)",
    note=orlicz.MOMENT_NORM + " The paper leaves C open; Cauchy–Schwarz gives 2.",
)
@ec.always(**_OUTCOMES, y=ec.vectors("outcomes", -10, 10))
def product_norm_le(odds: Array, x: Array, y: Array) -> ec.Comparison:
    r"""$\|XY\|_{\psi_1} \le 2\|X\|_{\psi_2}\|Y\|_{\psi_2}$."""
    chances = odds / odds.sum()
    bound = 2 * orlicz.of_values(x, chances, 2) * orlicz.of_values(y, chances, 2)
    return ec.at_most(orlicz.of_values(x * y, chances, 1), bound)


@dataclass(frozen=True)
class Law:
    """A centred variable: a discretisation of it, and the exact law of a sum of n copies."""

    values: Array
    chances: Array
    total: Callable[[Generator, int, tuple[int, int]], Any]


def _coin(chance: float) -> Law:
    return Law(
        np.array([1 - chance, -chance]),
        np.array([chance, 1 - chance]),
        lambda rng, n, shape: rng.binomial(n, chance, shape) - n * chance,
    )


_Z, _T = np.arange(-12, 12, 0.02), np.arange(0.01, 80, 0.02)
_NORMAL = np.exp(-(_Z**2) / 2) / np.exp(-(_Z**2) / 2).sum()
_EXPONENTIAL = np.exp(-_T) / np.exp(-_T).sum()
_LAWS = {
    "normal": Law(_Z, _NORMAL, lambda rng, n, shape: rng.normal(0, math.sqrt(n), shape)),
    "fair coin": _coin(0.5),
    "rare coin": _coin(0.02),
    "exponential": Law(_T - 1, _EXPONENTIAL, lambda rng, n, shape: rng.gamma(n, 1, shape) - n),
    "Laplace": Law(
        _T, _EXPONENTIAL, lambda rng, n, shape: rng.gamma(n, 1, shape) - rng.gamma(n, 1, shape)
    ),
    "chi-squared": Law(_Z**2 - 1, _NORMAL, lambda rng, n, shape: rng.chisquare(n, shape) - n),
}
_AXES = {"p": ec.integers(1, 256, log=True), "delta": ANY_DELTA}
_LARGEST_N = 1_000_000
_NOTE = (
    "The coordinates are independent copies of `law`, and L = 5ᵖ. K is taken as one coordinate's "
    "norm, which is at most the supremum over directions."
)


@cache
def _norm_of(law: str, index: int) -> float:
    return orlicz.of_values(_LAWS[law].values, _LAWS[law].chances, index)


def _cover(p: int, delta: float) -> float:
    return p * math.log(5) - math.log(delta)


def _mean_le(
    rng: Generator, size: int, law: str, index: int, p: int, n: int, cover: float
) -> ec.Comparison:
    return ec.at_most(
        norm(_LAWS[law].total(rng, n, (size, p))) / n, _norm_of(law, index) * math.sqrt(cover / n)
    )


@ec.about(
    id="lemma-e.7",
    title="The mean of sub-gaussian vectors",
    uses=["lemma-e.5"],
    note=_NOTE,
    cases=30,
)
@ec.up_to_constant(
    law=ec.among("normal", "fair coin", "rare coin"),
    **_AXES,
    n=ec.integers(1, _LARGEST_N, log=True),
)
def subgaussian_mean_le(
    rng: Generator, size: int, law: str, p: int, n: int, delta: float
) -> ec.Comparison:
    r"""If each $u^\top Y$ is centred with $\psi_2$ norm at most $K$, the mean of $n$ copies has
    length at most $CK\sqrt{\log(L/\delta)/n}$ with probability $1 - \delta$.
    """
    return _mean_le(rng, size, law, 2, p, n, _cover(p, delta))


@ec.about(
    id="lemma-e.8",
    title="The mean of sub-exponential vectors",
    uses=["lemma-e.5"],
    note=_NOTE,
    cases=30,
)
@ec.up_to_constant(
    law=ec.among("exponential", "Laplace", "chi-squared", "rare coin"),
    **_AXES,
    n=ec.depending(
        lambda p, delta: ec.integers(least_sample_size(p, delta), _LARGEST_N, log=True),
        f"from {LEAST_SAMPLE_SIZE} to 1,000,000, log scale",
    ),
)
def subexponential_mean_le(
    rng: Generator, size: int, law: str, p: int, n: int, delta: float
) -> ec.Comparison:
    r"""The bound of Lemma E.7 holds with the $\psi_1$ norm for $K$, if $n > c\log(L/\delta)$."""
    return _mean_le(rng, size, law, 1, p, n, _cover(p, delta))
