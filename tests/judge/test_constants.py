"""Bounds on the mean of n normal vectors, with the right shape and with wrong ones."""

import numpy as np
import pytest
from scipy.special import chdtri

import emcheck as ec


def mean_bound(shape, largest_n=10**6):
    @ec.up_to_constant(
        p=ec.integers(1, 256, log=True),
        n=ec.integers(10, largest_n, log=True),
        sigma=ec.reals(1e-4, 1e4, log=True),
        delta=ec.among(0.1),
    )
    def bound(rng, size, p, n, sigma, delta):
        return ec.at_most(sigma * np.sqrt(rng.chisquare(p, size) / n), shape(p, n, sigma))

    return bound


@pytest.mark.parametrize("seed", range(2))
def test_the_right_shape_has_its_constant_measured(seed):
    result = ec.check(mean_bound(lambda p, n, sigma: sigma * np.sqrt(p / n)), seed=seed)
    assert result.verdict == "supported"
    assert result.constant.low <= np.sqrt(chdtri(1, 0.1)) <= result.constant.high
    assert result.coverage.rate > 0.88
    assert {ray.axis: ray.statistic_slope for ray in result.rays}["n"] == pytest.approx(
        -0.5, abs=0.05
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("shape", "verdict", "axis", "slope"),
    [
        (lambda p, n, sigma: sigma * np.sqrt(p) / n, "refuted", "n", 0.5),
        (lambda p, n, sigma: sigma * np.sqrt(p) / n**0.75, "doubtful", "n", 0.25),
        (lambda p, n, sigma: sigma / np.sqrt(n), "doubtful", "p", 0.45),
        (lambda p, n, sigma: sigma**2 * np.sqrt(p / n), "refuted", "sigma", -1),
        (lambda p, n, sigma: np.sqrt(p / n), "refuted", "sigma", 1),
    ],
)
def test_a_wrong_shape_is_not_supported(shape, verdict, axis, slope, seed):
    result = ec.check(mean_bound(shape), seed=seed)
    (growing,) = [ray for ray in result.rays if ray.trend == "grows"]
    assert (result.verdict, growing.axis) == (verdict, axis)
    assert growing.slope == pytest.approx(slope, abs=0.08)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("knee", [100, 1000])
def test_a_constant_that_rises_and_levels_off_is_supported(knee, seed):
    claim = mean_bound(lambda p, n, sigma: sigma * np.sqrt(p / n) * (1 + knee / n), 10_240)
    assert ec.check(claim, seed=seed).verdict == "supported"


def test_a_plateau_beyond_the_range_is_not_seen():
    def shape(p, n, sigma):
        return sigma * np.sqrt(p / n) * (1 + 3000 / n)

    assert ec.check(mean_bound(shape, 10_240)).verdict == "doubtful"
    assert ec.check(mean_bound(shape, 10**6)).verdict == "supported"


def test_a_lower_order_term_does_not_hide_growth():
    claim = ec.up_to_constant(x=ec.reals(1, 1e4, log=True))(lambda x: ec.at_most(x - 0.9, 1))
    assert ec.check(claim).verdict == "refuted"


def test_a_short_axis_is_refused():
    result = ec.check(mean_bound(lambda p, n, sigma: 1.0, largest_n=100))
    assert (result.verdict, result.replicates) == ("error", 0)
    assert "factor of 64" in result.summary


def test_a_ray_moves_to_where_the_premises_let_it_run():
    @ec.up_to_constant(p=ec.integers(1, 256, log=True), n=ec.integers(1, 1024, log=True))
    def needs_p(p, n):
        ec.require(n >= p, "n >= p")
        return ec.at_most(p / n**0.1, 1)

    assert ec.check(needs_p).verdict == "doubtful"


def test_a_ray_that_premises_block_supports_nothing():
    @ec.up_to_constant(n=ec.integers(1, 1000, log=True))
    def blocked(n):
        ec.require(n < 10, "small n")
        return ec.at_most(n, 1)

    assert ec.check(blocked).verdict == "inconclusive"


@pytest.mark.parametrize("other", [{}, {"k": ec.integers(1, 100)}])
def test_growth_along_an_axis_without_a_ray_is_not_supported(other):
    claim = ec.up_to_constant(n=ec.among(1, 10**4, 10**8), **other)(lambda n, k=1: ec.at_most(n, 1))
    result = ec.check(claim)
    assert (result.verdict, "along n" in result.summary) == ("inconclusive", True)
