"""Splitting reaches any δ with the claim's own code, and keeps the guarantee."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtri

import emcheck as ec
from emcheck.judge.betting import least_mean, log_wealth
from emcheck.judge.job import Job
from emcheck.judge.normals import NormalSource
from emcheck.judge.options import Options
from emcheck.judge.replay import replay
from emcheck.judge.splitting import Particles, Scorer, frozen_run, pilot


def normal_tail(excess, delta):
    @ec.about(cases=6)
    @ec.with_probability(p=ec.integers(1, 8), delta=ec.among(delta))
    def bound(rng, size, p, delta):
        total = rng.standard_normal((size, p)).sum(axis=1)
        return ec.at_most(total, -math.sqrt(p) * ndtri(excess * delta))

    return bound


def test_twice_delta_is_refuted_and_replays():
    claim = normal_tail(2, 1e-12)
    result = ec.check(claim)
    assert (result.verdict, result.false_alarm) == ("refuted", 1e-9)
    assert result.coverage.high < result.coverage.target
    assert result.coverage.failure_rate == pytest.approx(2e-12, rel=0.3)
    assert result.witness.left > result.witness.right
    assert replay(Job(claim), result, Options()).identical


def test_exact_coverage_is_supported_as_an_estimate_on_any_executor():
    result = ec.check(claim := normal_tail(1, 1e-6))
    assert (result.verdict, result.coverage.estimated) == ("supported", True)
    assert "estimate" in result.summary
    with ThreadPoolExecutor(1) as thread:
        assert ec.check(claim, executor=thread) == result


@pytest.mark.parametrize(("each", "verdict"), [(0.4, "supported"), (1, "refuted")])
def test_the_parts_of_a_joint_event_add_up_and_none_hides_another(each, verdict):
    @ec.with_probability(delta=ec.among(1e-5))
    def both_tails(rng, size, delta):
        z, limit = rng.standard_normal(size), -ndtri(each * delta)
        upper = ec.at_most(z, limit)
        return ec.all_of(
            tight=ec.at_most(1, 1), upper=upper, twin=upper, lower=ec.at_most(-limit, z)
        )

    assert ec.check(both_tails).verdict == verdict


def test_a_bounded_count_is_supported_and_a_lumpy_failure_is_found():
    def heads(limit):
        return ec.with_probability(delta=ec.among(1e-7))(
            lambda rng, size: ec.at_most((rng.random((20, size)) < 0.5).sum(axis=0), limit)
        )

    assert ec.check(heads(20)).verdict == "supported"
    assert ec.check(heads(19)).verdict == "refuted"  # 2⁻²⁰ is 9.5δ


def test_an_indicator_gives_splitting_nothing_to_follow():
    claim = ec.with_probability(delta=ec.among(1e-9))(
        lambda rng, size: ec.at_most(rng.standard_normal((size, 100)).sum(axis=1) > 50, 0)
    )
    result = ec.check(claim)
    assert (result.verdict, "indicator" in result.summary) == ("inconclusive", True)


UNSPLITTABLE = {
    "a method of `rng` other than": lambda rng, size: ec.at_most(rng.zipf(9, size), 1e9),
    "global generator": lambda size: ec.at_most(stats.uniform.rvs(size=size), 2),
    "more than its own draws": lambda rng, size: ec.at_most(np.sort(rng.random(size)), 2),
}


@pytest.mark.parametrize("reason", UNSPLITTABLE)
def test_a_claim_that_cannot_be_split_is_told_why(reason):
    result = ec.check(ec.with_probability(delta=ec.among(1e-9))(UNSPLITTABLE[reason]))
    assert (result.verdict, reason in result.summary) == ("error", True)


def test_such_a_claim_keeps_plain_sampling_down_to_its_limit():
    function = UNSPLITTABLE["a method of `rng` other than"]
    result = ec.check(ec.with_probability(delta=ec.among(5e-4))(function))
    assert (result.verdict, result.coverage.estimated) == ("supported", False)


@pytest.mark.parametrize(("shrinkage", "verdict"), [(1, "supported"), (0.8, "inconclusive")])
def test_a_quantile_from_splitting_can_support_but_not_refute(shrinkage, verdict):
    @ec.with_probability(delta=ec.among(1e-6))
    def calibrated(rng, size, calibrate, delta):
        limit = calibrate(lambda rng, size: rng.standard_normal(size), 1 - delta, name="z")
        return ec.at_most(rng.standard_normal(size), shrinkage * limit)

    result = ec.check(calibrated)
    assert (result.verdict, result.coverage.calibrated_names) == (verdict, ("z",))
    assert result.coverage.calibrated[0] == pytest.approx(-ndtri(5e-7), rel=0.02)


@pytest.mark.parametrize(("coverage", "verdict"), [(0.01, "supported"), (0.005, "refuted")])
def test_a_delta_near_one_still_has_teeth(coverage, verdict):
    claim = ec.with_probability(delta=ec.among(0.99))(
        lambda rng, size: ec.at_most(rng.random(size), coverage)
    )
    assert ec.check(claim).verdict == verdict


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        *((name, ()) for name in ["standard_normal", "random", "standard_cauchy"]),
        *((name, (2.5,)) for name in ["exponential", "chisquare", "standard_t", "pareto"]),
        *((name, (2.5,)) for name in ["weibull", "rayleigh", "poisson", "standard_gamma"]),
        *((name, (0.7, 2)) for name in ["normal", "uniform", "gamma", "beta", "laplace"]),
        *((name, (0.7, 2)) for name in ["lognormal", "logistic", "gumbel"]),
        ("standard_exponential", ()),
        ("binomial", (9, 0.3)),
        ("geometric", (0.3,)),
        ("integers", (-2, 5)),
        ("choice", ([3, 1, 8],)),
        ("dirichlet", ([1, 2, 3],)),
        ("multivariate_normal", ([1, 2], [[2, -1], [-1, 1]])),
    ],
)
def test_the_stand_in_draws_from_numpys_laws(method, arguments):
    rng = np.random.default_rng(0)
    source = NormalSource(rng.standard_normal)
    ours, theirs = (getattr(each, method)(*arguments, size=20_000) for each in (source, rng))
    source.require_own_draws()
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert (
        stats.ks_2samp(*(x.reshape(20_000, -1).prod(axis=1) for x in (ours, theirs))).pvalue > 1e-3
    )


def test_a_frozen_run_is_unbiased_even_with_one_move():
    rng = np.random.default_rng(0)
    scorer = Scorer(lambda rng, size: {"": rng.exponential(size=size)}, True, rng)
    levels = pilot(Particles(scorer, "", 200, rng), 1e-3, moves=3).levels
    masses = []
    for _ in range(600):
        frozen_run(particles := Particles(scorer, "", 40, rng), levels, moves=1)
        masses.append(particles.mass * math.exp(levels[-1].score))
    assert abs(np.mean(masses) - 1) < 4 * stats.sem(masses) < 0.2


def test_a_bet_wins_against_a_true_mean_no_more_often_than_it_says():
    draws = np.random.default_rng(0).pareto(1.5, (200, 4000)) / 2
    assert np.mean(log_wealth(draws) > math.log(20)) <= 0.05
    assert 1 < least_mean(2 * draws[:, :10].ravel(), 1e-9) < 2
