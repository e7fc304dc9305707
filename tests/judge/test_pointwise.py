from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import emcheck as ec
from emcheck.judge.job import Job
from emcheck.judge.options import Options
from emcheck.judge.replay import replay
from emcheck.results import Result, from_json, to_json


@dataclass
class Box:
    content: int


def test_a_counterexample_is_shrunk():
    claim = ec.always(n=ec.integers(1, 10**6), x=ec.reals(-5, 5))(lambda n, x: ec.at_most(n, 1000))
    assert ec.check(claim).witness.parameters == {"n": 1001, "x": 0}


def test_corners_find_what_chance_would_miss():
    axes = {name: ec.reals(0, 1) for name in "abcde"}
    claim = ec.always(**axes)(lambda a, b, c, d, e: ec.at_most(a * b * c * (1 - d) * e, 0.9999))
    assert ec.check(claim).witness.parameters == {"a": 1, "b": 1, "c": 1, "d": 0, "e": 1}


def test_a_witness_names_the_part_that_failed():
    claim = ec.always(x=ec.reals(0, 2))(
        lambda x: ec.all_of(low=ec.at_most(0, [x, x]), high=ec.at_most(x, 1.5))
    )
    witness = ec.check(claim).witness
    assert (witness.part, witness.left, witness.right, witness.holds) == ("high", 2, 1.5, False)


def test_a_supported_claim_says_how_tight_it_came():
    result = ec.check(ec.always(x=ec.reals(0, 3))(lambda x: ec.at_most(x, 4)))
    assert (result.verdict, result.tightness, result.witness) == ("supported", 0.75, None)


@pytest.mark.parametrize(
    ("comparison", "verdict"),
    [
        (lambda: ec.at_most(1 + 1e-12, 1), "supported"),
        (lambda: ec.at_most(1.01e-300, 1e-300), "refuted"),
        (lambda: ec.at_most(1, np.inf), "supported"),
        (lambda: ec.at_most(np.inf, 1), "refuted"),
        (lambda: ec.at_most(np.inf, np.inf), "error"),
        (lambda: ec.at_most(np.nan, 1), "error"),
        (lambda: ec.close(1, np.nan), "error"),
        (lambda: ec.close(1, np.inf), "refuted"),
        (lambda: ec.close(0, 0), "supported"),
        (lambda: ec.close(1, 1.1, atol=0.2), "supported"),
        (lambda: ec.below(0, 0), "refuted"),
    ],
)
def test_edges_of_comparisons(comparison, verdict):
    assert ec.check(ec.always()(comparison)).verdict == verdict


@pytest.mark.parametrize(("limit", "verdict"), [(0.99, "supported"), (2, "inconclusive")])
def test_sometimes(limit, verdict):
    result = ec.check(ec.sometimes(x=ec.reals(0, 1))(lambda x: ec.at_most(limit, x)))
    assert result.verdict == verdict
    assert (result.witness is not None) == (verdict == "supported")


@pytest.mark.parametrize("kind", [ec.always, ec.sometimes, ec.with_probability, ec.up_to_constant])
def test_a_premise_that_never_holds_is_vacuous(kind):
    @kind(n=ec.integers(1, 100), delta=ec.among(0.1))
    def never(rng, size, n, delta):
        ec.require(n < 0, "impossible")
        return ec.at_most(np.ones(size), 0)

    result = ec.check(never)
    assert result.verdict == "vacuous"
    assert (result.premises[0].name, result.premises[0].excluded_cases) == (
        "impossible",
        result.cases,
    )


def test_dependent_axes_stay_in_range():
    @ec.always(
        p=ec.integers(1, 9), n=ec.depending(lambda p: ec.integers(p, 2 * p)), u=ec.directions("p")
    )
    def in_range(p, n, u):
        assert p <= n <= 2 * p
        assert (u.shape, np.linalg.norm(u)) == ((p,), pytest.approx(1))
        return ec.at_most(n, 10)

    assert ec.check(in_range).witness.parameters == {"p": 6, "n": 11, "u": [1, 0, 0, 0, 0, 0]}


@pytest.mark.parametrize(
    ("axis", "size"),
    [
        (st.lists(st.integers(0, 99)), sum),
        (st.tuples(st.floats(0, 99), st.fractions(0, 1)), lambda pair: pair[0] + Fraction(pair[1])),
        (st.dictionaries(st.integers(), st.booleans()), lambda pairs: 3 * len(pairs)),
        (arrays(float, 3, elements=st.floats(0, 9)), np.sum),
        (st.builds(Box, st.integers(0, 99)), lambda box: box.content),
        (ec.among(lambda: 1, lambda: 9), lambda function: function()),
    ],
)
def test_any_axis_gives_a_witness_that_survives_json_and_replays(axis, size):
    claim = ec.always(value=axis)(lambda value: ec.at_most(size(value), 5))
    result = ec.check(claim)
    stored = from_json(Result, to_json(result))
    assert (stored.verdict, stored) == ("refuted", result)
    outcome = replay(Job(claim), stored, Options())
    assert (outcome.reproduces, outcome.identical) == (True, True)


def test_the_search_ignores_constants_in_loaded_modules(monkeypatch):
    from hypothesis.internal.conjecture import providers

    def harvest():
        raise AssertionError("Hypothesis looked at the loaded modules")

    monkeypatch.setattr(providers, "_get_local_constants", harvest)
    claim = ec.always(x=st.floats(0, 1e6), k=st.integers())(lambda x, k: ec.at_most(x, 1e6))
    assert ec.check(claim).verdict == "supported"


def test_an_executor_changes_nothing_and_the_expectation_is_not_seen():
    claim = ec.always(n=ec.integers(1, 50))(
        lambda rng, size, n: ec.at_most(rng.random(size) * n, 40)
    )
    with ThreadPoolExecutor(3) as threads:
        assert ec.check(claim, executor=threads) == ec.check(claim)
    assert ec.check(ec.about(expect="refuted")(claim)).witness == ec.check(claim).witness


def test_a_result_shows_users_text_as_text():
    result = ec.check(ec.about(id="<b>")(ec.always(x=ec.among("<i>"))(lambda x: ec.at_most(2, 1))))
    assert "<b>: refuted" in repr(result)
    assert "<b>" not in result._repr_html_()
    assert "x = &lt;i&gt;" in result._repr_html_()
