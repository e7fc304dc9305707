"""No claim vanishes, and under pytest each is a test like any other."""

import re

import pytest

PLACES = """
import functools, unittest, pytest

def false(function):
    return ec.always(x=ec.integers(0, 3))(function)

@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@false
def marked(x):
    return ec.at_most(x, 2)

class TestOne:
    limit = 2

    @false
    def method(self, x):
        return ec.at_most(x, self.limit)

class TestTwo(TestOne):
    limit = 1

class Lemmas:
    @staticmethod
    @false
    def static(x):
        return ec.at_most(x, 2)

    class Inner:
        @false
        def nested(x):
            return ec.at_most(x, 2)

class TestWithUnittest(unittest.TestCase):
    @false
    def in_a_case(x):
        return ec.at_most(x, 2)

@false
def test_replaced(x):
    return ec.at_most(x, 2)

def test_replaced():
    pass

class TestTwice:
    @false
    def in_the_first(x):
        return ec.at_most(x, 2)

class TestTwice:
    def test_plain(self):
        pass

for limit in (0, 1):
    @ec.about(id=f"loop-{limit}")
    @false
    def looped(x, limit=limit):
        return ec.at_most(x, limit)
"""
IDS = ["TestOne.method", "TestTwo.method", "in_a_case", "in_the_first", "loop-0", "loop-1"]
IDS += ["marked", "nested", "static", "test_replaced"]
MARKS = """
import pytest

pytestmark = pytest.mark.usefixtures("used")
state = {}

@pytest.fixture
def used():
    state["used"] = 1

@pytest.fixture(autouse=True, params=[2, 1])
def limit(request):
    state["limit"] = request.param

@pytest.mark.skipif(True, reason="no GPU")
@ec.always(x=ec.integers(0, 3))
def skipped(x):
    return ec.at_most(x, 0)

@ec.always(x=ec.integers(0, 3))
@pytest.mark.xfail(strict=True)
def known(x):
    return ec.at_most(x, 0)

@pytest.mark.skip
class Later:
    @ec.always(x=ec.integers(0, 3))
    def some_day(x):
        return ec.at_most(x, 0)

@pytest.mark.slow
@ec.always(x=ec.integers(0, 3))
def fixed(x):
    return ec.at_most(x, state["limit"] + state["used"])
"""


def test_both_doors_find_every_claim(cli, run, write, saved, verdicts):
    write("test_mine.py", PLACES)
    assert cli("verify", "test_mine.py", "--jobs=2")[0] == 1
    assert verdicts() == dict.fromkeys(IDS, "refuted")
    assert "10 failed, 2 passed" in run("pytest", "--emcheck-report=pytest").stdout
    assert saved("pytest")["results"] == saved("reports")["results"]
    assert cli("replay", "pytest", "TestTwo.method")[0] == 0


def test_a_second_claim_of_one_name_is_refused(cli, run, write):
    first = write("test_mine.py", bound=2).read_text()
    write("test_mine.py", first, bound=3)
    cause = "two claims have the id 'bound', at lines 4 and 8"
    status, _, errors = cli("verify", "test_mine.py")
    assert (status, cause in errors) == (2, True)
    done = run("pytest")
    assert (done.returncode, cause in done.stdout) == (pytest.ExitCode.INTERRUPTED, True)


def test_marks_fixtures_and_last_failed(run, write, saved, verdicts):
    write("test_mine.py", MARKS)
    output = run("pytest", "--emcheck-report=reports").stdout
    assert "1 failed, 1 passed, 4 skipped, 2 xfailed" in output
    assert "pytest 'test_mine.py::fixed[1]' --emcheck-seed=1" in output
    assert verdicts()["fixed (test_mine.py::1)"] == "refuted"
    assert verdicts()["fixed (test_mine.py::2)"] == "supported"
    assert saved("reports")["complete"]
    assert re.search(r"= 1 failed, (7 deselected, )?\d+ warn", run("pytest", "--lf").stdout)
    assert "2/8 tests collected" in run("pytest", "-m", "slow", "--co").stdout


def test_a_module_that_is_collected_twice(run, write, verdicts):
    write("test_a.py", one=3, two=2)
    write("test_b.py", "from test_a import one\n", two=1)
    done = run(
        "pytest", "test_a.py::one", "test_b.py", "test_a.py::two", "--emcheck-report=reports"
    )
    assert "2 failed, 2 passed" in done.stdout
    assert list(verdicts()) == ["one", "two (test_a.py)", "two (test_b.py)"]
    assert "test_a.py::two" in run("pytest", "--lf", "--co", "-q").stdout


def test_a_time_budget_stops_a_hang_under_pytest(run, write, verdicts):
    write("test_mine.py", "import time", hangs="time.sleep(999)")
    run("pytest", "--emcheck-max-seconds=0.1", "--emcheck-report=reports")
    assert verdicts() == {"hangs": "inconclusive"}
