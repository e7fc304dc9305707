"""The judge has teeth, and raises no false alarms."""

import numpy as np
import pytest
from scipy.special import chdtri

import emcheck as ec
from emcheck.judge.calibration import quantile_bounds

SEEDS = [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 30))]


def chi_squared_bound(failure_rate):
    @ec.with_probability(
        p=ec.integers(1, 64), n=ec.integers(10, 10_000, log=True), delta=ec.among(0.1, 0.05)
    )
    def bound(rng, size, p, n, delta):
        return ec.at_most(rng.chisquare(p, size) / n, chdtri(p, failure_rate(p, delta)) / n)

    return bound


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_coverage_is_supported(seed):
    result = ec.check(chi_squared_bound(lambda p, delta: delta), seed=seed)
    assert result.verdict == "supported"
    assert result.coverage.low <= result.coverage.target <= result.coverage.high
    assert result.false_alarm == 1e-9


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fault_in_part_of_the_range_is_refuted_there(seed):
    result = ec.check(chi_squared_bound(lambda p, delta: delta * (1.5 if p > 30 else 1)), seed=seed)
    assert result.verdict == "refuted"
    assert result.witness.parameters["p"] > 30
    assert result.coverage.high < result.coverage.target


def test_excluded_replicates_stay_in_the_count():
    @ec.with_probability(delta=ec.among(0.1))
    def true_overall(rng, size, delta):
        draws = rng.random(size)
        ec.require(draws < 0.4, "the lower part")
        return ec.at_most(delta, np.where(draws < 0.4, draws, np.nan))

    result = ec.check(true_overall)
    assert result.verdict == "supported"
    assert result.coverage.rate == pytest.approx(0.9, abs=0.02)
    assert result.premises[0].excluded_replicates == pytest.approx(
        0.6 * result.searched_replicates, rel=0.2
    )


def test_a_premise_on_a_single_replicate():
    @ec.with_probability(delta=ec.among(0.2))
    def one_at_a_time(rng, delta):
        draw = rng.random()
        ec.require(draw < 0.4, "the lower part")
        return ec.at_most(delta, draw)

    assert ec.check(one_at_a_time).verdict == "supported"


def test_a_premise_rarer_than_delta_tests_nothing():
    @ec.with_probability(p=ec.integers(1, 9), delta=ec.among(0.2))
    def rare(rng, size, p, delta):
        draws = rng.random(size)
        ec.require(draws < 0.01, "rare")
        return ec.at_most(draws, 1)

    assert ec.check(rare).verdict == "vacuous"


@pytest.mark.parametrize(("shrinkage", "verdict"), [(1, "supported"), (0.6, "refuted")])
@pytest.mark.parametrize("as_tail", [False, True])
def test_calibration(shrinkage, verdict, as_tail):
    @ec.about(cases=20)
    @ec.with_probability(p=ec.integers(1, 9), delta=ec.among(0.1))
    def calibrated(rng, size, calibrate, p, delta):
        quantile = calibrate(
            lambda rng, size: rng.chisquare(p, size), delta if as_tail else 1 - delta
        )
        return ec.at_most(rng.chisquare(p, size), shrinkage * quantile)

    result = ec.check(calibrated)
    assert result.verdict == verdict
    assert result.false_alarm == 2e-9
    assert result.coverage.calibrated[0] > chdtri(result.coverage.parameters["p"], 0.1)


def test_quantile_bounds_err_as_rarely_as_they_say():
    _, low, high = quantile_bounds(np.random.default_rng(0).random((500, 4000)), 0.1, 0.05)
    assert 0.025 < np.mean(high < 0.9) < 0.06
    assert 0.025 < np.mean(low > 0.9) < 0.06


def test_global_generators_give_independent_repeatable_replicates():
    @ec.about(cases=4)
    @ec.with_probability(delta=ec.among(0.1))
    def careless(size, delta):
        return ec.at_most(delta, np.random.random(size))  # noqa: NPY002

    result = ec.check(careless)
    assert (result.verdict, result) == ("supported", ec.check(careless))


@pytest.mark.parametrize(
    "budget", [{"max_replicates": 20_000}, {"max_replicates": 10}, {"max_seconds": 1e-9}]
)
def test_a_budget_ends_in_inconclusive(budget):
    result = ec.check(chi_squared_bound(lambda p, delta: delta), **budget)
    assert result.verdict == "inconclusive"
    assert "budget" in result.summary
    assert result.replicates <= budget.get("max_replicates", 0)


def test_a_budget_still_refutes_a_gross_fault():
    assert (
        ec.check(chi_squared_bound(lambda p, delta: 0.6), max_replicates=10_000).verdict
        == "refuted"
    )
