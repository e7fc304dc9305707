"""A claim that counts one draw as many is an error, and no honest claim is taken for one."""

# ruff: noqa: NPY002
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import emcheck as ec

OWN = np.random.default_rng(5)


def seeds_numpy(n):
    np.random.seed(7)
    return ec.at_most(np.random.random(), 2)


def seeds_python(n):
    random.seed(7)
    return ec.at_most(random.randrange(2), 2)


BROKEN = {
    "global seed": seeds_numpy,
    "python's seed, discrete": seeds_python,
    "own generator": lambda n: ec.at_most(np.random.default_rng(10**6).random(), 2),
    "own legacy generator": lambda n: ec.at_most(np.random.RandomState(0).randint(2), 2),
    "own python generator": lambda n: ec.at_most(random.Random(10**6).random(), 2),
    "own batch, discrete": lambda size, n: ec.at_most(
        np.random.default_rng(0).integers(2, size=size), 2
    ),
    "generator of the module": lambda size, n: ec.at_most(OWN.random(size), 2),
    "one draw": lambda rng, size, n: ec.at_most(np.full(size, rng.random()), 2),
    "one coin": lambda rng, size, n: ec.at_most(np.full(size, rng.integers(2)), 2),
    "one rare coin": lambda rng, size, n: ec.at_most(np.full(size, rng.random() < 1e-4), 2),
    "one global draw": lambda size, n: ec.at_most(np.full(size, np.random.random()), 2),
    "first of many": lambda rng, size, n: ec.at_most(np.full(size, rng.random(size)[0]), 2),
}
CORRELATED = {
    "shared term": lambda rng, size, n: ec.at_most(rng.normal() + rng.normal(size=size), 99),
    "pairs": lambda rng, size, n: ec.at_most(np.repeat(rng.random(size), 2)[:size], 2),
    "seeded library": lambda n: ec.at_most(stats.uniform.rvs(random_state=3), 2),
}
HONEST = {
    "no draws": lambda n: ec.at_most(n, 1000),
    "scipy's global generator": lambda n: ec.at_most(stats.uniform.rvs(), 2),
    "rare events": lambda rng, size, n: ec.at_most(rng.random(size) < 0.003, 2),
    "a seed from rng": lambda rng, size, n: ec.at_most(
        np.random.default_rng(rng.integers(2**62)).random(size), 2
    ),
    "a fixed design": lambda rng, size, n: ec.at_most(
        np.random.default_rng(0).random() * rng.random(size), 2
    ),
}
N = {"n": ec.integers(1, 100, log=True)}
WITH_DELTA = {
    "with_probability": ec.with_probability(**N, delta=ec.among(0.25)),
    "up_to_constant": ec.up_to_constant(**N, delta=ec.among(0.25)),
}
KINDS = WITH_DELTA | {"always": ec.always(**N), "sometimes": ec.sometimes(**N)}


def check(kind, function):
    return ec.check(ec.about(cases=4)(kind(function)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fault", BROKEN)
def test_repeated_draws_are_an_error(kind, fault):
    result = check(KINDS[kind], BROKEN[fault])
    assert (result.verdict, "`rng`" in result.summary) == ("error", True)


@pytest.mark.parametrize("kind", WITH_DELTA)
@pytest.mark.parametrize("fault", CORRELATED)
def test_a_probability_needs_independent_replicates(kind, fault):
    assert check(KINDS[kind], CORRELATED[fault]).verdict == "error"


def test_an_expectation_needs_them_too():
    claim = ec.always()(lambda rng, size: ec.at_most(ec.mean(np.full(size, rng.random())), 0.6))
    assert "share a draw" in ec.check(claim).summary


@pytest.mark.parametrize("kind", ["with_probability", "always"])
@pytest.mark.parametrize("way", HONEST)
def test_honest_draws_pass(kind, way):
    assert check(KINDS[kind], HONEST[way]).verdict == "supported"


def test_threads_do_not_mix_the_global_generators_streams():
    claim = ec.about(cases=20)(
        KINDS["with_probability"](lambda n: ec.at_most(random.random(), 0.9))
    )
    with ThreadPoolExecutor(4) as threads:
        assert ec.check(claim, executor=threads) == ec.check(claim)


def test_a_seed_may_be_an_axis():
    claim = ec.always(seed=ec.integers(0, 999))(
        lambda seed: ec.at_most(np.random.default_rng(seed).random(), 1)
    )
    assert ec.check(claim).verdict == "supported"


def test_a_summary_of_the_batch_may_stand_in_an_always_claim():
    claim = ec.always()(lambda rng, size: ec.at_most(rng.random(size).max(), 1))
    assert ec.check(claim).verdict == "supported"
