"""A claim that is written wrongly gets the verdict ``error``, and a message at the user's line."""

import inspect

import numpy as np
import pytest

import emcheck as ec


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rng, size, n, delta: True, "returned bool"),
        (lambda rng, size, n, delta: None, "returned NoneType"),
        (lambda rng, size, n, delta: ec.at_most(0, 1), "one entry for each replicate"),
        (lambda rng, size, n, delta: ec.at_most(np.zeros(size + 1), 1), "compared shape"),
        (
            lambda rng, size, n, delta: ec.at_most(np.zeros((size, 1)), np.ones(size)),
            "which differ",
        ),
        (lambda rng, size, n, delta: ec.at_most([], 1), "empty"),
        (lambda rng, size, n, delta: ec.at_most("0", 1), "real numbers"),
        (lambda rng, size, n, delta: ec.at_most(0, 1) and ec.at_most(2, 1), "ec.all_of"),
        (lambda rng, size, n, delta: ec.at_most(np.full(size, np.nan), 1), "left side is NaN"),
        (
            lambda rng, size, n, delta: ec.require([True, False], "two"),
            "the premise 'two' has shape",
        ),
        (lambda rng, size, n, delta: ec.require(n, "n"), "true or false"),
        (lambda rng, size, nn, delta: None, "misspelling of n"),
        (lambda rng, size, delta: None, "the axis n is not a parameter"),
        (lambda rng, size, n, delta: {}[n], "KeyError"),
        (lambda rng, size, n, delta: exit(3), "SystemExit"),
    ],
)
def test_a_mistake_is_named(function, message):
    result = ec.check(ec.with_probability(n=ec.integers(1, 9), delta=ec.among(0.1))(function))
    assert result.verdict == "error"
    assert message in result.summary
    assert result.fault.location == f"test_mistakes.py:{function.__code__.co_firstlineno}"


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({}, "an axis called delta"),
        ({"delta": ec.among(0.995)}, "delta = 0.995 is refused"),
        ({"delta": ec.among(1e-13)}, "is refused"),
        ({"delta": 0.1}, "ec.among(0.1)"),
    ],
)
def test_a_bad_delta_is_refused(axes, message):
    result = ec.check(ec.with_probability(**axes)(lambda rng: ec.at_most(0, 1)))
    assert result.verdict == "error"
    assert message in result.summary


def test_an_exception_keeps_its_case_and_line():
    @ec.always(n=ec.integers(1, 9))
    def divides(n):
        quotient = 1 // (n - 4)
        return ec.at_most(quotient, 1)

    result = ec.check(divides)
    assert result.witness.parameters == {"n": 4}
    assert result.fault.location.endswith(f":{inspect.getsourcelines(divides.function)[1] + 2}")
    assert "1 // (n - 4)" in result.fault.traceback


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: ec.integers(5, 1),
        lambda: ec.integers(0.5, 3),
        lambda: ec.reals(0, 1, log=True),
        lambda: ec.reals(0, np.inf),
        lambda: ec.among(),
        lambda: ec.about(expect="true"),
        lambda: ec.about(id="below the kind")(lambda: None),
        lambda: ec.check(lambda: None),
        lambda: ec.check(ec.always()(lambda: None), profile="quick"),
        lambda: ec.check(ec.about(models=["a", "b"])(ec.always()(lambda: None))),
    ],
)
def test_bad_arguments_are_refused_at_once(mistake):
    with pytest.raises(ec.InputError):
        mistake()


def test_a_generator_of_the_claims_own_is_found_out():
    fixed = ec.with_probability(delta=ec.among(0.1))(
        lambda size, delta: ec.at_most(delta, np.random.default_rng(3).random(size))
    )
    calls = iter(range(10**6))
    unrepeatable = ec.always()(lambda: ec.at_most(1, next(calls)))
    for claim in (fixed, unrepeatable):
        result = ec.check(claim)
        assert (result.verdict, "`rng`" in result.summary) == ("error", True)


def test_a_claim_may_change_its_arguments():
    @ec.always(v=ec.among(np.ones(2)), w=ec.vectors(2, 0, 1))
    def doubles(rng, v, w):
        v *= 2
        w *= 2
        return ec.at_most(v + w, 4)

    assert ec.check(doubles).verdict == "supported"


def test_integers_that_floats_cannot_tell_apart_get_no_verdict():
    assert ec.check(ec.always()(lambda: ec.below(2**60, 2**60 + 1))).verdict == "error"


def test_a_failure_by_rounding_says_so():
    assert "atol" in ec.check(ec.always()(lambda: ec.close(0.1 + 0.2 - 0.3, 0))).summary
