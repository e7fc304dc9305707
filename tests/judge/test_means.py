import numpy as np
import pytest

import emcheck as ec
from emcheck.judge.job import Job
from emcheck.judge.options import Options
from emcheck.judge.replay import replay


def about_gamma(compare):
    """A claim about a gamma variable with mean k."""

    @ec.about(cases=20)
    @ec.always(k=ec.integers(1, 30))
    def claim(rng, size, k):
        return compare(ec.mean(rng.gamma(k, size=size)), k)

    return claim


@pytest.mark.parametrize(
    ("compare", "verdict", "exact"),
    [
        (lambda mean, k: ec.at_most(mean, k), "supported", True),
        (lambda mean, k: ec.at_most(mean, 0.98 * k), "refuted", True),
        (lambda mean, k: ec.at_most(mean / k, 0.98), "refuted", True),
        (lambda mean, k: ec.at_most(k, mean), "supported", False),
        (lambda mean, k: ec.at_most(1.02 * k, mean), "refuted", False),
        (lambda mean, k: ec.close(mean - k, 0), "supported", False),
        (lambda mean, k: ec.close(mean, k + 0.1), "refuted", False),
        (lambda mean, k: ec.at_most(2 * mean, mean + k / 2), "refuted", False),
    ],
)
def test_either_side_may_be_an_expectation(compare, verdict, exact):
    result = ec.check(claim := about_gamma(compare))
    assert (result.verdict, result.mean.exact) == (verdict, exact)
    assert ("normal approximation" in result.summary) != exact
    if verdict == "refuted":
        assert replay(Job(claim), result, Options()).identical


def test_a_slack_expectation_says_how_slack():
    (slack,) = ec.check(about_gamma(lambda mean, k: ec.at_most(mean, 3 * k))).slack
    assert slack.factor == pytest.approx(3, rel=0.06)


def test_an_infinite_mean_is_not_supported():
    claim = ec.always()(
        lambda rng, size: ec.at_most(ec.mean(np.abs(rng.standard_cauchy(size))), 1000)
    )
    assert ec.check(claim).verdict == "inconclusive"


def test_each_column_and_each_pathwise_part_counts():
    def claim(means, largest):
        def function(rng, size):
            draws = rng.random((size, 3))
            return ec.all_of(
                mean=ec.at_most(ec.mean(draws), means), each=ec.at_most(draws, largest)
            )

        return ec.check(ec.always()(function))

    assert claim([0.6, 0.6, 0.6], 1).verdict == "supported"
    assert claim([0.6, 0.48, 0.6], 1).witness.part == "mean"
    assert claim([0.6, 0.6, 0.6], 0.999).witness.part == "each"


@pytest.mark.parametrize(
    ("power", "verdict"), [(0.5, "supported"), (0.55, "doubtful"), (1.5, "refuted")]
)
def test_a_rate_in_expectation(power, verdict):
    @ec.up_to_constant(n=ec.integers(10, 10**5, log=True))
    def rate(rng, size, n):
        return ec.at_most(ec.mean(np.abs(rng.gamma(n, 1 / n, size) - 1)), n**-power)

    assert ec.check(rate).verdict == verdict


@pytest.mark.parametrize(
    ("kind", "function", "message"),
    [
        (ec.always(), lambda rng, size: np.sqrt(ec.mean(rng.random(size))), "other side"),
        (ec.always(), lambda rng: ec.at_most(ec.mean(rng.random(9)), 1), "`size`"),
        (ec.always(), lambda rng: ec.mean(rng.random()), "first axis"),
        (
            ec.always(),
            lambda rng, size: ec.at_most(ec.mean(rng.random(size)), rng.random(size)),
            "inside ec.mean too",
        ),
        (
            ec.with_probability(delta=ec.among(0.1)),
            lambda rng, size: ec.at_most(ec.mean(rng.random(size)), 1),
            "not random",
        ),
    ],
)
def test_a_misplaced_expectation_is_named(kind, function, message):
    result = ec.check(kind(function))
    assert (result.verdict, message in result.summary) == ("error", True)
