"""What the search reaches, what it says of slack, and how it gets on with Hypothesis."""

import math
import threading

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from scipy.special import ndtri

import emcheck as ec


def test_a_narrow_peak_inside_the_box_is_climbed():
    @ec.always(x=ec.reals(0, 10), y=ec.reals(0, 10))
    def peak(x, y):
        return ec.at_most(2 - math.hypot(x - 3.7, y - 6.1), 1.98)

    assert ec.check(peak).verdict == "refuted"


def test_a_part_that_holds_with_equality_does_not_stall_the_climb():
    @ec.always(x=ec.reals(0, 10))
    def peak(x):
        return ec.all_of(tight=ec.at_most(x + 1, x + 1), peak=ec.at_most(9 - abs(x - 3.7), 8.998))

    assert ec.check(peak).witness.part == "peak"


def test_small_integers_and_midpoints_are_tried():
    claim = ec.always(n=ec.integers(1, 10**6), q=ec.reals(0, 1))(
        lambda n, q: ec.at_most(float(n == 7 and q == 0.5), 0.5)
    )
    assert ec.check(claim).witness.parameters == {"n": 7, "q": 0.5}


def two_tails(rng, size, delta):
    z, limit = rng.standard_normal(size), -ndtri(delta)
    return ec.all_of(upper=ec.at_most(z, 2 * limit), lower=ec.at_most(-z, 5 * limit))


def test_coverage_is_measured_at_each_delta_with_the_slack_of_each_part():
    result = ec.check(ec.with_probability(delta=ec.among(0.2, 0.05, 0.01))(two_tails))
    assert [point.delta for point in result.coverage_curve] == [0.2, 0.05, 0.01]
    for point in result.coverage_curve:
        assert point.trials >= 2000
        assert 1 - 1.25 * point.delta <= point.low <= point.successes / point.trials
    factors = {slack.part: slack.factor for slack in result.slack}
    assert factors == pytest.approx({"upper": 2, "lower": 5}, rel=0.2)
    assert result.false_alarm == 1e-9


def test_a_refuted_claim_has_its_curve_too():
    claim = ec.with_probability(delta=ec.among(0.2, 0.05))(
        lambda rng, size, delta: ec.at_most(2 * delta, rng.random(size))
    )
    for point in ec.check(claim).coverage_curve:
        assert point.trials >= 2000
        assert point.low <= 1 - 2 * point.delta <= point.high


def test_a_pathwise_bound_has_slack_for_each_part():
    claim = ec.always(x=ec.reals(0, 3))(
        lambda x: ec.all_of(near=ec.at_most(x, 4), far=ec.at_most(x, 30), same=ec.close(x, x))
    )
    factors = {slack.part: slack.factor for slack in ec.check(claim).slack}
    assert factors == pytest.approx({"near": 4 / 3, "far": 10})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("limit", "verdict"), [(4, "supported"), (3, "refuted")])
def test_assume_is_a_premise(limit, verdict):
    @ec.always(n=ec.integers(1, 9))
    def assuming(n):
        assume(n < 5)
        return ec.at_most(n, limit)

    result = ec.check(assuming)
    assert result.verdict == verdict
    assert result.premises[0].name.startswith("assume() at test_search.py:")


def test_assume_on_a_mask_points_to_require():
    claim = ec.always()(lambda rng, size: assume(rng.random(size) < 2))
    assert "ec.require" in ec.check(claim).summary


@pytest.mark.parametrize("strategy", [st.data(), st.randoms(), st.tuples(st.functions())])
def test_a_strategy_that_cannot_be_an_axis_is_named(strategy):
    result = ec.check(ec.always(x=strategy)(lambda x: ec.at_most(0, 1)))
    assert (result.verdict, "the axis x uses the strategy" in result.summary) == ("error", True)


def test_a_strategy_may_give_what_cannot_be_copied():
    claim = ec.always(lock=st.just(threading.Lock()))(lambda lock: ec.at_most(lock.locked(), 0))
    assert ec.check(claim).verdict == "supported"


def test_the_search_works_without_hypothesiss_private_method(run, tmp_path):
    (tmp_path / "without.py").write_text(
        "from hypothesis.internal.conjecture import providers\n"
        "method = providers.HypothesisProvider._maybe_draw_constant\n"
        "del providers.HypothesisProvider._maybe_draw_constant\n"
        "import emcheck as ec, emcheck.judge.search\n"
        "providers.HypothesisProvider._maybe_draw_constant = method\n"
        "print(ec.check(ec.always(n=ec.integers(1, 9))(lambda n: ec.at_most(n, 8))).verdict)\n"
    )
    assert run("without").stdout == "refuted\n"


def test_a_failure_without_sides_shows_only_its_words():
    result = ec.check(ec.always()(lambda: ec.fails("the step raised KeyError")))
    assert (result.verdict, result.witness.left) == ("refuted", None)
    assert "the step raised KeyError" in repr(result)
    assert not ec.fails("no").holds
    assert ec.at_most(np.ones(2), 1).holds
