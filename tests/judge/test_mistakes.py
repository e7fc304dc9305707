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
        ({"delta": ec.among(0.6)}, "delta = 0.6 is refused"),
        ({"delta": ec.among(1e-12)}, "is refused"),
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
