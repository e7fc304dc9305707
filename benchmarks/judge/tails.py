"""Bounds with probability 1 − δ. The false ones fail at least 1.5δ of the time somewhere."""

import numpy as np
from numpy import log, sqrt
from pairs import at_least, pair
from rates import kolmogorov, largest_exponential
from scipy.special import betaincinv, ndtri, stdtrit

import emcheck as ec
from emcheck import with_probability

USUAL = ec.among(0.1, 0.05, 0.01)


def interval_misses(counts, ends):
    low, high, truth = ends
    return ec.all_of(low=ec.at_most(low(counts), truth), high=ec.at_most(truth, high(counts)))


def clopper_pearson(case):
    n, tail = case.n, case.delta / 2
    low = np.nan_to_num(betaincinv(np.arange(n + 1), n + 1 - np.arange(n + 1), tail))
    low[0] = 0
    return low.take, (1 - low[::-1]).take, case.q


def wald(case):
    share = np.arange(case.n + 1) / case.n
    half = -ndtri(case.delta / 2) * sqrt(share * (1 - share) / case.n)
    return (share - half).take, (share + half).take, case.q


def rank_of_a_new_value(rng, size, case):
    values = rng.standard_normal((size, case.n + 1))
    return (values[:, 1:] < values[:, :1]).sum(axis=1) + 1


def smallest_singular_value(rng, size, case):
    return np.linalg.svd(rng.standard_normal((size, case.n, case.p)), compute_uv=False)[:, -1]


PAIRS = [
    pair(
        "markov",
        with_probability(delta=USUAL),
        lambda rng, size, c: rng.exponential(size=size),
        true=lambda c: 1 / c.delta,
        false=lambda c: 0.9 * c.t,
    ),
    pair(
        "chebyshev",
        with_probability(df=ec.integers(3, 30), delta=USUAL),
        lambda rng, size, c: np.abs(rng.standard_t(c.df, size)) * sqrt(1 - 2 / c.df),
        true=lambda c: c.delta**-0.5,
        false=lambda c: -ndtri(c.delta / 2),
    ),
    pair(
        "gaussian-tail",
        with_probability(delta=ec.reals(1e-12, 0.5, log=True)),
        lambda rng, size, c: rng.standard_normal(size),
        true=lambda c: sqrt(2 * c.t),
        false=lambda c: sqrt(1.7 * c.t),
    ),
    pair(
        "hoeffding",
        with_probability(n=ec.integers(1, 1000, log=True), q=ec.reals(0, 1), delta=USUAL),
        lambda rng, size, c: rng.binomial(c.n, c.q, size) / c.n - c.q,
        true=lambda c: sqrt(c.t / (2 * c.n)),
        false=lambda c: sqrt(c.t / (4 * c.n)),
    ),
    pair(
        "laurent-massart-upper",
        with_probability(p=ec.integers(1, 1000, log=True), delta=ec.among(0.05, 1e-6)),
        lambda rng, size, c: rng.chisquare(c.p, size),
        true=lambda c: c.p + 2 * sqrt(c.p * c.t) + 2 * c.t,
        false=lambda c: c.p + 2 * sqrt(c.p * c.t) + c.t,
    ),
    pair(
        "laurent-massart-lower",
        with_probability(p=ec.integers(1, 1000, log=True), delta=USUAL),
        lambda rng, size, c: rng.chisquare(c.p, size),
        true=lambda c: c.p - 2 * sqrt(c.p * c.t),
        false=lambda c: c.p - 1.3 * sqrt(c.p * c.t),
        compare=at_least,
    ),
    pair(
        "dvoretzky-kiefer-wolfowitz",
        with_probability(n=ec.integers(1, 200, log=True), delta=ec.among(0.1, 0.05)),
        kolmogorov,
        true=lambda c: sqrt(log(2 / c.delta) / (2 * c.n)),
        false=lambda c: sqrt(c.t / (2 * c.n)),
    ),
    pair(
        "student-interval",
        with_probability(df=ec.integers(10, 100), delta=USUAL),
        lambda rng, size, c: np.abs(rng.standard_t(c.df, size)),
        true=lambda c: -stdtrit(c.df, c.delta / 2),
        false=lambda c: -ndtri(c.delta / 2),
    ),
    pair(
        "binomial-interval",
        with_probability(n=ec.integers(30, 200), q=ec.reals(0.1, 0.9), delta=ec.among(0.05)),
        lambda rng, size, c: rng.binomial(c.n, c.q, size),
        true=clopper_pearson,
        false=wald,
        compare=interval_misses,
    ),
    pair(
        "union-bound",
        with_probability(p=ec.integers(1, 100, log=True), delta=USUAL),
        lambda rng, size, c: np.abs(rng.standard_normal((size, c.p))).max(axis=1),
        true=lambda c: sqrt(2 * log(2 * c.p / c.delta)),
        false=lambda c: sqrt(2 * log(2 / c.delta)),
    ),
    pair(
        "bernstein-poisson",
        with_probability(rate=ec.reals(1, 1000, log=True), delta=ec.among(0.01, 1e-5)),
        lambda rng, size, c: rng.poisson(c.rate, size) - c.rate,
        true=lambda c: sqrt(2 * c.rate * c.t) + c.t / 3,
        false=lambda c: sqrt(2 * c.rate * c.t),
    ),
    pair(
        "gumbel-tail",
        with_probability(n=ec.integers(1, 1000, log=True), delta=ec.among(1e-9)),
        largest_exponential,
        true=lambda c: log(c.n / c.delta),
        false=lambda c: log(c.n / (2 * c.delta)),
    ),
    pair(
        "largest-uniform",
        with_probability(n=ec.integers(1, 100), delta=USUAL),
        lambda rng, size, c: rng.beta(c.n, 1, size),
        true=lambda c: c.delta ** (1 / c.n),
        false=lambda c: (1.5 * c.delta) ** (1 / c.n),
        compare=at_least,
    ),
    pair(
        "smallest-singular-value",
        with_probability(n=ec.integers(10, 40), p=ec.integers(1, 4), delta=ec.among(0.05)),
        smallest_singular_value,
        true=lambda c: sqrt(c.n) - sqrt(c.p) - sqrt(2 * c.t),
        false=lambda c: sqrt(c.n) - sqrt(c.p),
        compare=at_least,
    ),
    pair(
        "conformal-prediction",
        with_probability(n=ec.integers(20, 100), delta=ec.among(0.1)),
        rank_of_a_new_value,
        true=lambda c: np.ceil((c.n + 1) * (1 - c.delta) - 1e-9),
        false=lambda c: np.floor(c.n * (1 - c.delta)),
    ),
]
