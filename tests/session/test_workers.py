"""A claim that crashes, hangs or cannot be pickled costs no other claim its result."""

import importlib.util
import pickle
import random
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import norm

import emcheck as ec
from emcheck.judge.packing import pack
from emcheck.session import processes, workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers inherit the patches")

TROUBLE = """
import ctypes, faulthandler, os, re, time

def segfault():
    faulthandler.disable()
    ctypes.string_at(0)

def hold_the_gil():
    re.match("(a*)*b", "a" * 99)
"""
UNPICKLABLE = """
import ctypes, multiprocessing, threading
from hypothesis import strategies as st

LOCKS = threading.Lock(), multiprocessing.Lock()
magnitude = ctypes.CDLL(None).abs

@ec.always(f=st.sampled_from([lambda x: magnitude(x)]), x=ec.integers(0, 3))
def drawn(f, x):
    return ec.at_most(f(-x), 3)
"""


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(processes, "_TICK", 0.05)
    monkeypatch.setattr(workers, "_GRACE_OF_A_CALL", 0.2)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_costs_its_own_result(jobs, cli, write, verdicts):
    write("mine.py", TROUBLE, before=3, crashes="segfault()", exits="os._exit(7)", later=2)
    for kept in (0, 2):
        status, output, _ = cli("verify", "mine.py", f"--jobs={jobs}", "--resume")
        assert (status, f", {kept} kept" in output) == (1, True)
        assert list(verdicts().values()) == ["supported", "error", "error", "refuted"]
        assert "mine.py:16: the process that ran it crashed (signal 11, Segmentation" in output
        assert "(exit status 7)" in output


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_hang_costs_its_own_budget(jobs, cli, write, verdicts):
    write("mine.py", TROUBLE, a_sleep="time.sleep(999)", b_spin="hold_the_gil()", holds=3)
    output = cli("verify", "mine.py", f"--jobs={jobs}", "--max-seconds=3")[1]
    assert list(verdicts().values()) == ["inconclusive", "inconclusive", "supported"]
    assert output.count("during a call that did not return") == 2


def test_without_a_budget_the_rest_go_past_a_hang(cli, write, monkeypatch):
    monkeypatch.setattr(workers, "STALLED_SECONDS", 0.2)
    monkeypatch.setattr("emcheck.cli.progress._NOTICE_SECONDS", 0.1)
    waits = "def waits():\n    while not os.path.exists('reports/results.json'):\n"
    write("mine.py", f"{TROUBLE}{waits}        time.sleep(0.05)\n    return 3", a="waits()", b=3)
    status, output, _ = cli("verify", "mine.py", "--jobs=1")
    assert status == 0
    assert "[0/2] still checking a" in output
    assert "[1/2] b: supported" in output


def test_a_call_that_never_returns_ends_as_an_error(cli, write, monkeypatch):
    monkeypatch.setattr(workers, "LONGEST_CALL_SECONDS", 0.3)
    output = cli("verify", write("mine.py", TROUBLE, hangs="time.sleep(999)"), "--jobs=2")[1]
    assert "hangs: error" in output
    assert "one call had not returned after 0.3 seconds" in output


def test_many_quick_calls_are_no_hang(cli, write, monkeypatch):
    monkeypatch.setattr(workers, "LONGEST_CALL_SECONDS", 1)
    claim = "@ec.always(x=ec.reals(0, 1))\ndef slow(x):\n    time.sleep(0.01)\n"
    write("mine.py", f"{TROUBLE}{claim}    return ec.at_most(x, 1)")
    assert cli("verify", "mine.py", "--jobs=1")[0] == 0


def test_one_claim_is_spread_over_the_workers(cli, write, tmp_path):
    claim = "@ec.always(x=ec.reals(0, 1))\ndef spread(x):\n    time.sleep(0.002)\n"
    claim += "    open(f'{os.getpid()}.pid', 'w').close()\n    return ec.at_most(x, 1)"
    assert cli("verify", write("mine.py", TROUBLE + claim), "--jobs=2")[0] == 0
    assert len(list(tmp_path.glob("*.pid"))) == 2


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_claims_that_cannot_be_pickled(method, cli, write, saved, verdicts, monkeypatch):
    write("mine.py", UNPICKLABLE, foreign="magnitude(-2)", locked="len(LOCKS) + 1", plain=2)
    cli("verify", "mine.py", "--jobs=1", "--out=one")
    monkeypatch.setattr(processes, "start_method", lambda: method)
    cli("verify", "mine.py", "--jobs=2")
    assert list(verdicts().values()) == ["supported", "refuted", "supported", "refuted"]
    assert saved("one")["results"] == saved("reports")["results"]


def test_more_workers_than_a_windows_pool_allows(monkeypatch):
    """Windows waits on at most 63 handles at once, so no wait may grow with the workers."""
    monkeypatch.setattr(ProcessPoolExecutor, "__init__", None)
    with workers.workers_for(62) as pool:
        found = pool.each([-1, -2], lambda number, lane: lane.call(abs, number))
        assert (pool.count, sorted(found)) == (62, [1, 2])


@pytest.mark.parametrize("forked", [False, True])
@pytest.mark.parametrize(
    "draw",
    [norm.rvs, norm(1, 2).rvs, np.random.normal, random.random, random.gauss],
    ids=["scipy", "frozen", "numpy", "builtin", "method"],
)
def test_a_pickled_draw_follows_the_global_generator(draw, forked):
    sent, values = pickle.loads(pack(draw, forked)), []
    for function in (draw, sent):
        np.random.seed(5)  # noqa: NPY002
        random.seed(5)
        values.append(function())
    assert values[0] == values[1]


def test_an_executor_does_not_change_draws_through_scipy():
    claim = ec.always(x=ec.integers(0, 3))(lambda x: ec.at_most(norm.rvs(), 9))
    with ThreadPoolExecutor(1) as executor:
        assert ec.check(claim, executor=executor) == ec.check(claim)


def test_a_pool_of_new_interpreters_runs_a_claim_from_a_module_that_it_cannot_import(
    write, monkeypatch
):
    text = "class Limit:\n    value = 3\ndef limit():\n    return Limit.value\n"
    spec = importlib.util.spec_from_file_location("by_path", write("a.py", text, holds="limit()"))
    monkeypatch.setitem(sys.modules, "by_path", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    with ProcessPoolExecutor(1) as pool:
        assert ec.check(module.holds, executor=pool) == ec.check(module.holds)
