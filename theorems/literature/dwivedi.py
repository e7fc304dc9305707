"""Dwivedi, Ho, Khamaru and others (2020): EM is slow where the two components coincide."""

import math

import numpy as np
from numpy.random import Generator

import emcheck as ec

from .settings import Array

_SOURCE = "Dwivedi, Ho, Khamaru and others (2020), restated"
_MIXTURE = ec.SymmetricMixture(sigma=1)
_Q = (1 + math.erf(1 / math.sqrt(2))) / 2
_SIZES = ec.integers(16, 1024, log=True)
_FROM_ONE = "EM starts at θ = 1 and takes √n steps, rounded up."


def _factor(theta: float) -> float:
    """|M(θ)|/|θ| at θ* = 0."""
    return float(abs(ec.population_em(_MIXTURE, [0.0], [theta], steps=1).final[0] / theta))


def error_after_root_n_steps(rng: Generator, size: int, n: int) -> Array:
    # At θ* = 0 the data are plain normal draws.
    data = rng.standard_normal((size, n, 1))
    return np.abs(ec.run_em(_MIXTURE, data, [[1.0]], math.ceil(math.sqrt(n))).final[:, 0])


@ec.about(id="dwivedi-population/upper", title="The step contracts", source=_SOURCE)
@ec.always(theta=ec.reals(0.001, 1000, log=True), sign=ec.among(1, -1))
def factor_le_nearly_one(theta: float, sign: int) -> ec.Comparison:
    r"""With $q = (1 + P(|Z| \le 1))/2$ for a standard normal $Z$,

    $$\frac{|M(\theta)|}{|\theta|} \le 1 - q + \frac{q}{1 + \theta^2/2}.$$
    """
    return ec.at_most(_factor(sign * theta), 1 - _Q + _Q / (1 + theta**2 / 2))


@ec.about(id="dwivedi-population/lower", title="But ever more slowly", source=_SOURCE)
@ec.always(theta=ec.reals(0.001, math.sqrt(5 / 8), log=True), sign=ec.among(1, -1))
def factor_ge_nearly_one(theta: float, sign: int) -> ec.Comparison:
    r"""For $\theta^2 \le 5/8$, $$\frac{|M(\theta)|}{|\theta|} \ge \frac{1}{1 + 2\theta^2}.$$"""
    return ec.at_most(1 / (1 + 2 * theta**2), _factor(sign * theta))


@ec.about(
    id="dwivedi-sample/upper",
    title="The error is at most of order $n^{-1/4}$",
    source=_SOURCE,
    uses=["dwivedi-population"],
    note=f"{_FROM_ONE} The restatement names no probability, and 0.8 is ours.",
    cases=12,
)
@ec.up_to_constant(n=_SIZES, delta=ec.among(0.2))
def error_le_fourth_root(rng: Generator, size: int, n: int, delta: float) -> ec.Comparison:
    r"""After about $\sqrt n$ steps, $|\theta^t| \le C n^{-1/4}$."""
    return ec.at_most(error_after_root_n_steps(rng, size, n), n ** (-1 / 4))


@ec.about(
    id="dwivedi-sample/lower",
    title="And no smaller",
    source=_SOURCE,
    note=f"{_FROM_ONE} The constant that is measured is 1/c.",
    cases=12,
)
@ec.up_to_constant(n=_SIZES, delta=ec.among(0.8))
def error_ge_fourth_root(rng: Generator, size: int, n: int, delta: float) -> ec.Comparison:
    r"""After about $\sqrt n$ steps, $|\theta^t| \ge c n^{-1/4}$ with probability 0.2."""
    return ec.at_most(n ** (-1 / 4), error_after_root_n_steps(rng, size, n))


@ec.about(
    id="dwivedi-control",
    title="A rate that must not pass",
    expect="doubtful",
    note="This is false if the lower bound is true, and shows that the ranges can tell the two "
    "exponents apart. Its constant grows like the twelfth root of n, too slowly for a witness.",
    cases=12,
)
@ec.up_to_constant(n=_SIZES, delta=ec.among(0.2))
def error_le_cube_root(rng: Generator, size: int, n: int, delta: float) -> ec.Comparison:
    r"""After about $\sqrt n$ steps, $|\theta^t| \le C n^{-1/3}$."""
    return ec.at_most(error_after_root_n_steps(rng, size, n), n ** (-1 / 3))
