"""Bounds up to a constant. The false ones have a slightly wrong power, or lack a logarithm."""

import numpy as np
from numpy import log, sqrt
from pairs import at_least, pair
from scipy.special import digamma, gammaln, ndtr

import emcheck as ec
from emcheck import up_to_constant

TENTH, ANY_DELTA = ec.among(0.1), ec.reals(1e-9, 0.25, log=True)
N, SMALL_N = ec.integers(10, 10**6, log=True), ec.integers(4, 1024, log=True)


def largest_exponential(rng, size, case):
    return -log(-np.expm1(log(rng.random(size)) / case.n))


def kolmogorov(rng, size, case):
    ordered, steps = np.sort(rng.random((size, case.n))), np.arange(case.n + 1) / case.n
    return np.maximum(steps[1:] - ordered, ordered - steps[:-1]).max(axis=1)


def density_error(rng, size, case):
    """A box kernel of width n^(−1/5), at the mode of a normal."""
    width = case.n**-0.2
    inside = rng.binomial(case.n, 2 * ndtr(width) - 1, size)
    return np.abs(inside / (2 * case.n * width) - 1 / sqrt(2 * np.pi))


def threshold_error(rng, size, case):
    mean = case.theta + rng.standard_normal(size) / sqrt(case.n)
    return np.abs(mean * (np.abs(mean) > sqrt(2 * log(case.n) / case.n)) - case.theta)


def shrunk_small_signal(rng, size, case):
    """Firm thresholding, whose bias is confined to signals near the threshold."""
    mean = case.theta + rng.standard_normal(size) / sqrt(case.n)
    kept = np.clip(np.abs(mean) / sqrt(2 * log(case.n) / case.n) - 1, 0, 1)
    return np.abs(kept * mean - case.theta)


def fixed(value):
    return lambda rng, size, case: np.full(size, value(case))


def both_ways(statistic, bounds):
    return ec.all_of(lower=ec.at_most(bounds[0], statistic), upper=ec.at_most(statistic, bounds[1]))


PAIRS = [
    pair(
        "proportion",
        up_to_constant(n=N, q=ec.reals(0, 1), delta=TENTH),
        lambda rng, size, c: np.abs(rng.binomial(c.n, c.q, size) / c.n - c.q),
        true=lambda c: c.n**-0.5,
        false=lambda c: c.n**-0.55,
    ),
    pair(
        "smallest-uniform",
        up_to_constant(n=N, delta=TENTH),
        lambda rng, size, c: rng.beta(1, c.n, size),
        true=lambda c: 1 / c.n,
        false=lambda c: 1 / (c.n * log(c.n)),
    ),
    pair(
        "smallest-uniform-from-below",
        up_to_constant(n=N, delta=ec.among(0.5)),
        lambda rng, size, c: rng.beta(1, c.n, size),
        true=lambda c: 1 / c.n,
        false=lambda c: c.n**-0.93,
        compare=at_least,
    ),
    pair(
        "largest-exponential",
        up_to_constant(n=N, delta=TENTH),
        largest_exponential,
        true=lambda c: log(c.n),
        false=lambda c: sqrt(log(c.n)),
    ),
    pair(
        "median",
        up_to_constant(n=N, delta=TENTH),
        lambda rng, size, c: np.abs(rng.beta(c.n + 1, c.n + 1, size) - 0.5),
        true=lambda c: c.n**-0.5,
        false=lambda c: (c.n * log(c.n)) ** -0.5,
    ),
    pair(
        "euclidean-norm",
        up_to_constant(p=ec.integers(1, 4096, log=True), delta=TENTH),
        lambda rng, size, c: sqrt(rng.chisquare(c.p, size)),
        true=lambda c: sqrt(c.p),
        false=lambda c: c.p**0.42,
    ),
    pair(
        "norm-from-both-sides",
        up_to_constant(p=ec.integers(1, 4096, log=True), delta=TENTH),
        lambda rng, size, c: sqrt(rng.chisquare(c.p, size)),
        true=lambda c: (sqrt(c.p), sqrt(c.p)),
        false=lambda c: (c.p**0.6, sqrt(c.p)),
        compare=both_ways,
    ),
    pair(
        "random-walk-maximum",
        up_to_constant(n=SMALL_N, delta=TENTH),
        lambda rng, size, c: np.abs(rng.standard_normal((size, c.n)).cumsum(axis=1)).max(axis=1),
        true=lambda c: sqrt(c.n),
        false=lambda c: c.n**0.45,
    ),
    pair(
        "kolmogorov-statistic",
        up_to_constant(n=SMALL_N, delta=TENTH),
        kolmogorov,
        true=lambda c: c.n**-0.5,
        false=lambda c: c.n**-0.55,
    ),
    pair(
        "sample-variance",
        up_to_constant(n=N, sigma=ec.reals(0.1, 10, log=True), delta=TENTH),
        lambda rng, size, c: c.sigma**2 * np.abs(rng.chisquare(c.n - 1, size) / (c.n - 1) - 1),
        true=lambda c: c.sigma**2 / sqrt(c.n),
        false=lambda c: c.sigma / sqrt(c.n),
    ),
    pair(
        "least-squares",
        up_to_constant(
            p=ec.integers(1, 1000, log=True), ratio=ec.integers(4, 4000, log=True), delta=TENTH
        ),
        lambda rng, size, c: (
            rng.chisquare(c.p, size) / rng.chisquare(c.p * (c.ratio - 1) + 1, size)
        ),
        true=lambda c: 1 / c.ratio,
        false=lambda c: sqrt(c.p) / (c.p * c.ratio),
    ),
    pair(
        "fullest-bin",
        up_to_constant(n=SMALL_N, delta=TENTH),
        lambda rng, size, c: rng.poisson(1, (size, c.n)).max(axis=1),
        true=lambda c: log(c.n),
        false=lambda c: 1,
    ),
    pair(
        "kernel-density",
        up_to_constant(n=ec.integers(100, 10**9, log=True), delta=TENTH),
        density_error,
        true=lambda c: c.n**-0.4,
        false=lambda c: c.n**-0.5,
    ),
    pair(
        "cauchy-mean",
        up_to_constant(n=ec.integers(1, 256, log=True), delta=ec.among(0.25)),
        lambda rng, size, c: np.abs(rng.standard_cauchy((size, c.n)).mean(axis=1)),
        true=lambda c: 1,
        false=lambda c: c.n**-0.1,
    ),
    pair(
        "hard-threshold",
        up_to_constant(n=ec.integers(10, 10**8, log=True), theta=ec.reals(0, 1), delta=TENTH),
        threshold_error,
        true=lambda c: sqrt(log(c.n) / c.n),
        false=lambda c: c.n**-0.5,
    ),
    pair(
        "firm-threshold",
        up_to_constant(n=ec.integers(10, 10**7, log=True), theta=ec.reals(-2, 2), delta=TENTH),
        shrunk_small_signal,
        true=lambda c: sqrt(log(c.n) / c.n),
        false=lambda c: c.n**-0.5,
    ),
    pair(
        "longest-wait",
        up_to_constant(n=ec.integers(4, 4096, log=True), delta=TENTH),
        lambda rng, size, c: np.ceil(largest_exponential(rng, size, c) / log(4)),
        true=lambda c: log(c.n),
        false=lambda c: 1,
    ),
    pair(
        "records",
        up_to_constant(n=SMALL_N, delta=ec.among(0.25)),
        lambda rng, size, c: (rng.random((size, c.n)) * np.arange(1, c.n + 1) < 1).sum(axis=1),
        true=lambda c: log(c.n),
        false=lambda c: sqrt(log(c.n)),
    ),
    pair(
        "rademacher-mean",
        up_to_constant(n=ec.integers(1, 4096, log=True), delta=ANY_DELTA),
        lambda rng, size, c: np.abs(2 * rng.binomial(c.n, 0.5, size) / c.n - 1),
        true=lambda c: sqrt(c.t / c.n),
        false=lambda c: c.n**-0.5,
    ),
    pair(
        "poisson-deviation",
        up_to_constant(rate=ec.reals(0.01, 10**4, log=True), delta=ANY_DELTA),
        lambda rng, size, c: np.abs(rng.poisson(c.rate, size) - c.rate),
        true=lambda c: sqrt(c.rate * c.t) + c.t,
        false=lambda c: sqrt(c.rate * c.t),
    ),
    pair(
        "laplace-tail",
        up_to_constant(delta=ANY_DELTA),
        lambda rng, size, c: np.abs(rng.laplace(size=size)),
        true=lambda c: c.t,
        false=lambda c: sqrt(c.t),
    ),
    pair(
        "student-tail",
        up_to_constant(delta=ANY_DELTA),
        lambda rng, size, c: np.abs(rng.standard_t(3, size)),
        true=lambda c: c.delta ** (-1 / 3),
        false=lambda c: c.t**2,
    ),
    pair(
        "chi-squared-excess",
        up_to_constant(p=ec.integers(1, 4096, log=True), delta=ANY_DELTA),
        lambda rng, size, c: rng.chisquare(c.p, size) - c.p,
        true=lambda c: sqrt(c.p * c.t) + c.t,
        false=lambda c: sqrt(c.p * c.t),
    ),
    pair(
        "harmonic-number",
        up_to_constant(n=N),
        fixed(lambda c: digamma(c.n + 1) + np.euler_gamma),
        true=lambda c: log(c.n),
        false=lambda c: log(c.n) / log(log(c.n + 10)),
    ),
    pair(
        "central-binomial",
        up_to_constant(n=ec.integers(1, 256, log=True)),
        fixed(lambda c: np.exp(gammaln(2 * c.n + 1) - 2 * gammaln(c.n + 1) - c.n * log(4))),
        true=lambda c: c.n**-0.5,
        false=lambda c: c.n**-0.55,
    ),
    pair(
        "khintchine-rate",
        up_to_constant(n=N),
        lambda rng, size, c: ec.mean(np.abs(2 * rng.binomial(c.n, 0.5, size) - c.n)),
        true=lambda c: sqrt(c.n),
        false=lambda c: c.n**0.45,
    ),
    pair(
        "mean-of-largest-exponential",
        up_to_constant(n=N),
        lambda rng, size, c: ec.mean(largest_exponential(rng, size, c)),
        true=lambda c: log(c.n),
        false=lambda c: sqrt(log(c.n)),
    ),
]
