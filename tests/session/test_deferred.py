"""Users' code whose imports are lazy, or whose annotations cannot be evaluated."""

import pickle

import cloudpickle
import pytest

import emcheck as ec
from emcheck.families.auditing import constructor_arguments
from emcheck.judge.packing import pack
from emcheck.session.loading import load_file

HELPER = """
lazy import math
lazy from operator import neg

def limit(x: Unknown) -> Unknown:
    return neg(-math.isqrt(9))
"""
ELSEWHERE = """
import emcheck as ec

@ec.always(x=ec.integers(0, 3))
def too_large(x):
    return ec.at_most(x, 1)
"""
CLAIMS = """
lazy import emcheck as ec
lazy from deferred_elsewhere import too_large
lazy from deferred_helper import limit
lazy from emcheck.figures import Figure, Plot, PlotAxis, series

def below(top: Unknown):
    return ec.integers(0, top)

@ec.always(top=ec.integers(1, 3), x=ec.depending(below))
def small(top: Unknown, x: Unknown) -> Unknown:
    return ec.at_most(x, limit(x))

def picture(rng: Unknown) -> Unknown:
    return Figure("A line", "", (Plot(PlotAxis("x"), PlotAxis("y"), (series([0, 1], [0, 1]),)),))

PAPER = ec.Paper(title="Deferred", authors="", main=["small"], figures={picture: ["small"]})
"""


@pytest.fixture
def claims_file(tmp_path):
    (tmp_path / "deferred_helper.py").write_text(HELPER)
    (tmp_path / "deferred_elsewhere.py").write_text(ELSEWHERE)
    (tmp_path / "test_claims.py").write_text(CLAIMS)
    return tmp_path / "test_claims.py"


def test_the_command_judges_every_claim(claims_file, run, verdicts, saved):
    assert run("emcheck", "verify", claims_file).returncode == 1
    assert verdicts() == {"small": "supported", "too_large": "refuted"}
    assert "A line" in str(saved("reports"))


def test_pytest_judges_every_claim(claims_file, run):
    assert "1 failed, 1 passed" in run("pytest", claims_file).stdout


def test_a_claim_travels_to_a_worker_that_was_not_forked(claims_file, monkeypatch):
    monkeypatch.syspath_prepend(claims_file.parent)
    monkeypatch.setattr(cloudpickle.cloudpickle, "_PICKLE_BY_VALUE_MODULES", set())
    (small,) = (claim for claim in load_file(claims_file).claims if claim.id == "small")
    sent = pickle.loads(pack(small, forked=False))
    assert ec.check(sent).verdict == "supported"


def test_a_lazy_import_that_fails_is_named(cli, tmp_path):
    (tmp_path / "mine.py").write_text("lazy from misspelt import claim\n" + ELSEWHERE)
    status, _, errors = cli("verify", "mine.py")
    assert (status, errors) == (
        2,
        "emcheck: mine.py:1: ModuleNotFoundError: No module named 'misspelt'\n",
    )


def test_the_audit_reads_a_constructor():
    class Annotated:
        def __init__(self, n_components: Unknown = 1): ...  # noqa: F821

    assert constructor_arguments(Annotated) == {"self", "n_components"}
