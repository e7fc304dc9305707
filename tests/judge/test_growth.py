"""The burden of proof is on levelling off."""

import math

import numpy as np
import pytest

import emcheck as ec

TENTH, ANY_DELTA = ec.among(0.1), ec.reals(1e-9, 0.25, log=True)


def mean_error(rng, size, n):
    """Of n exponentials. The draws differ from one n to the next, so their noise is real."""
    return np.abs(rng.gamma(n, 1 / n, size) - 1)


def rate(shape, largest):
    return ec.up_to_constant(n=ec.integers(16, largest, log=True), delta=TENTH)(
        lambda rng, size, n: ec.at_most(mean_error(rng, size, n), shape(n))
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("shape", "largest", "verdict"),
    [
        (lambda n: n**-0.5, 4096, "supported"),
        (lambda n: n**-0.55, 4096, "doubtful"),
        (lambda n: n**-0.5 / math.log(n), 10**6, "doubtful"),
        (lambda n: (n * math.log(n)) ** -0.5, 10**6, "doubtful"),
    ],
)
def test_slow_growth_is_seen(shape, largest, verdict, seed):
    assert ec.check(rate(shape, largest), seed=seed).verdict == verdict


def test_the_exponent_comes_with_its_interval():
    result = ec.check(rate(lambda n: n**-0.6, 4096))
    (ray,) = result.rays
    assert ray.slope_low <= 0.1 <= ray.slope_high < ray.slope_low + 0.1
    assert "exponent in [" in repr(result)
    assert "flat" not in repr(result)


@pytest.mark.parametrize(("power", "verdict"), [(0, "supported"), (0.05, "inconclusive")])
def test_growth_does_not_hide_behind_the_approach_to_a_plateau(power, verdict):
    claim = ec.up_to_constant(n=ec.integers(1, 10**4, log=True))(
        lambda n: ec.at_most(n / (n + 150), n**-power)
    )
    assert ec.check(claim).verdict == verdict


@pytest.mark.parametrize(("height", "verdict"), [(0, "supported"), (0.2, "doubtful")])
def test_the_worst_case_is_followed_along_a_ridge(height, verdict):
    @ec.up_to_constant(n=ec.integers(10, 10**8, log=True), theta=ec.reals(-1, 1))
    def ridge(n, theta):
        scaled = abs(theta) * n**0.5
        return ec.at_most(1 + n**height * scaled * math.exp(-scaled), 1)

    result = ec.check(ridge)
    assert (result.verdict, result.unfollowed) == (verdict, ("theta",))


@pytest.mark.parametrize("seed", range(4))
def test_a_ridge_beside_a_cliff_is_followed_from_the_far_end_of_its_axis(seed):
    @ec.up_to_constant(n=ec.integers(10, 10**14, log=True), theta=ec.reals(0, 1))
    def cliff(n, theta):
        return ec.at_most(theta * n**0.4 if theta < 1.5 * n**-0.25 else 1, 1)

    assert ec.check(cliff, seed=seed).verdict == "doubtful"


def test_a_tread_of_a_counts_staircase_is_no_plateau():
    claim = ec.up_to_constant(n=ec.integers(4, 1024, log=True), delta=TENTH)(
        lambda rng, size, n: ec.at_most(rng.poisson(1, (size, n)).max(axis=1), 1)
    )
    assert ec.check(claim).verdict in ("doubtful", "inconclusive")


def test_a_part_does_not_hide_behind_a_larger_one():
    @ec.up_to_constant(n=ec.integers(10, 10**4, log=True), delta=TENTH)
    def two_sided(rng, size, n):
        error = mean_error(rng, size, n)
        return ec.all_of(upper=ec.at_most(100 * error, n**-0.5), lower=ec.at_most(n**-0.4, error))

    result = ec.check(two_sided)
    assert result.verdict == "doubtful"
    assert {ray.part: ray.trend for ray in result.rays} == {"upper": "level", "lower": "grows"}


@pytest.mark.parametrize(
    ("shape", "verdict"),
    [(lambda x: math.sqrt(x) + x, "supported"), (math.sqrt, "doubtful")],
)
def test_delta_has_a_ray_that_looks_at_small_samples(shape, verdict):
    @ec.about(cases=30)
    @ec.up_to_constant(n=ec.integers(1, 1000, log=True), delta=ANY_DELTA)
    def bernstein(rng, size, n, delta):
        return ec.at_most(mean_error(rng, size, n), shape(math.log(1 / delta) / n))

    result = ec.check(bernstein)
    assert (result.verdict, result.rays[-1].axis) == (verdict, "delta")


def test_a_cauchy_mean_is_not_subgaussian():
    @ec.about(cases=20)
    @ec.up_to_constant(n=ec.integers(1, 100, log=True), delta=ANY_DELTA)
    def cauchy(rng, size, n, delta):
        mean = rng.standard_cauchy((size, n)).mean(axis=1)
        return ec.at_most(np.abs(mean), math.sqrt(math.log(1 / delta)))

    assert ec.check(cauchy).verdict == "refuted"


def test_an_axis_with_a_natural_limit_is_named_and_not_followed():
    claim = ec.up_to_constant(n=ec.integers(1, 100), k=ec.integers(1, 8, ray=False))(
        lambda n, k: ec.at_most(k, 1 + 1 / n)
    )
    result = ec.check(claim)
    assert (result.verdict, result.unfollowed) == ("supported", ("k",))
    assert "No ray runs along k" in result.summary


def test_a_range_that_moves_with_the_ray_keeps_its_end_and_may_be_short_elsewhere():
    sizes = ec.depending(lambda p: ec.integers(p, max(p, 1024 // p), log=True))
    claim = ec.up_to_constant(p=ec.integers(1, 256, log=True), n=sizes)(
        lambda p, n: ec.at_most(p, n)
    )
    result = ec.check(claim)
    assert (result.verdict, {ray.axis for ray in result.rays}) == ("supported", {"p", "n"})
