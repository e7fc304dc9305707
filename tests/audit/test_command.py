"""``emcheck audit`` and its reproducers, as a user meets them."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import emcheck as ec
from emcheck.audit import laws
from emcheck.audit.reproducers import with_reproducers
from emcheck.audit.targets import Target
from emcheck.results import Run

pytest.importorskip("sklearn")

SUBCLASS = """
import os
from sklearn.mixture import GaussianMixture

class Mine(GaussianMixture):
    def _m_step(self, X, log_resp, xp=None):
        super()._m_step(X, log_resp)
        self.means_ = self.means_ * float(os.environ["FACTOR"])
"""
# Runs a script as if emcheck, and all that only it brings, were not installed.
WITHOUT_EMCHECK = (
    "import runpy, sys; sys.modules.update(emcheck=None, hypothesis=None); "
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)


def python(*words, cwd):
    command = [sys.executable, "-P", "-B", *map(str, words)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_from_a_fault_to_its_repair(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(SUBCLASS)
    monkeypatch.setenv("FACTOR", "1.001")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    command = ["-m", "emcheck", "audit", "mine:Mine", "--law", "fixed-point", "--out", "out"]
    assert python(*command, "--jobs", 2, cwd=tmp_path).returncode == 1
    run = json.loads((tmp_path / "out/results.json").read_text())
    assert [(r["id"], r["model"], r["verdict"]) for r in run["results"]] == [
        ("fixed-point", kind, "refuted") for kind in ("diag", "full", "spherical", "tied")
    ]
    assert "scikit-learn" in run["versions"]
    script = tmp_path / "out/reproducers/fixed-point-tied.py"
    assert "AssertionError: the mean" in python("-c", WITHOUT_EMCHECK, script, cwd=elsewhere).stderr
    replayed = python("-m", "emcheck", "replay", "../out", "fixed-point", cwd=elsewhere)
    assert replayed.stdout.count("the witness reproduces\n") == 4

    monkeypatch.setenv("FACTOR", "1")
    assert python("-c", WITHOUT_EMCHECK, script, cwd=elsewhere).returncode == 0
    assert python(*command, "--jobs", 1, cwd=tmp_path).returncode == 0
    assert not script.exists()


@pytest.mark.slow
def test_two_lines_give_a_test_for_each_law(tmp_path):
    (tmp_path / "test_em.py").write_text(
        "from emcheck.audit import laws\n"
        "from sklearn.mixture import GaussianMixture\n"
        "class Mine(GaussianMixture):\n"
        "    def _m_step(self, X, log_resp, xp=None):\n"
        "        super()._m_step(X, log_resp)\n"
        "        self.covariances_ *= 1 + (self.covariance_type == 'tied') / len(X)\n"
        "em = laws(Mine, known={'equivariance[tied]': 'depends on n', "
        "'equivariance[full]': 'repaired long ago'})\n"
    )
    chosen = ["-k", "equivariance and (tied or full)", "--emcheck-report", "out"]
    output = python("-m", "pytest", *chosen, cwd=tmp_path).stdout
    assert "1 failed, 1 passed, 66 deselected" in output
    assert "equivariance[full]: supported (expected refuted)" in output
    assert python("-m", "emcheck", "replay", "out", "equivariance", cwd=tmp_path).returncode == 0


# One adapter with a fault for every law, each of which FAULTY = False repairs.
EVERY_FAULT = """
import numpy as np
from emcheck.audit.own import OwnModels

FAULTY = {faulty}

class Mine(OwnModels):
    options = [{options}]

    def iterate(self, data, start, counts, **options):
        end = super().iterate(data, start, counts, **options)
        if FAULTY:
            last = list(end)[-1]
            end[last] = end[last] * 1.5
            end[list(end)[-2]] = end[list(end)[-2]] + 0.01
            if data.shape[1] >= 4:
                end[last] = -end[last]
        return end

    def fit(self, data, start, limit, **options):
        if not FAULTY:
            return super().fit(data, start, 1000, **options) | {{"steps": 1000, "tolerance": 1e-9}}
        extras = {{"converged": True, "steps": 1, "tolerance": 1e-9, "log_likelihood": 0}}
        if "weights" in start:
            extras["responsibilities"] = np.full((len(data), len(start["weights"])), np.nan)
        return OwnModels().iterate(data, start, [1], **options) | extras
"""


@pytest.mark.parametrize(
    "options",
    [
        {"model": "gaussian-mixture", "covariance_type": "tied"},
        pytest.param({"model": "regression-mixture"}, marks=pytest.mark.slow),
        pytest.param({"model": "incomplete-normal"}, marks=pytest.mark.slow),
    ],
)
def test_each_laws_script_fails_until_the_repair(tmp_path, monkeypatch, options):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "every_fault", None)
    del sys.modules["every_fault"]
    (tmp_path / "every_fault.py").write_text(EVERY_FAULT.format(faulty=True, options=options))
    target = Target.named("every_fault:Mine", tmp_path)
    claims = [claim for claim in laws(target.load()) if claim.id != "float32"]
    results = tuple(ec.check(claim) for claim in claims)
    run = with_reproducers(target, claims, Run(1, "default", True, results), tmp_path)
    scripts = [tmp_path / result.reproducer for result in run.results if result.reproducer]
    assert len(scripts) == len(claims), [r for r in results if r.verdict != "refuted"]

    def execute(script):
        exec(compile(script.read_text(), script, "exec"), {"__file__": str(script)})

    for script in scripts:
        with pytest.raises(AssertionError):
            execute(script)
    monkeypatch.setattr(sys.modules["every_fault"], "FAULTY", False)
    for script in scripts:
        try:
            execute(script)
        except SystemExit as stop:
            assert not stop.code  # noqa: PT017


def only_nan(data, start):
    return {name: values * np.nan for name, values in start.items()}


def wrong_shape(data, start):
    return start | {"means": start["means"].ravel()}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda data, start: start["typo"], "step raised KeyError at test_command.py"),
        (lambda data, start: sys.exit(3), "step raised SystemExit"),
        (only_nan, "step returned NaN or infinity in the weights"),
        (wrong_shape, "for the means, where"),
    ],
)
def test_a_breakdown_is_refuted_with_its_input(step, words):
    for claim in laws(SimpleNamespace(step=step)):
        if claim.id in ("m-step", "domain", "restart", "equivariance"):
            result = ec.check(claim)
            assert result.verdict == "refuted"
            assert words in result.witness.part
            assert result.witness.left is None
            assert result.witness.parameters["components"] == 1


def stays(data, start, **options):
    return start


@pytest.mark.parametrize(
    ("implementation", "known", "cause"),
    [
        ("nothing", None, "or MODULE:OBJECT"),
        (".json:loads", None, "or MODULE:OBJECT"),
        ("no_such_module:Mine", None, "cannot import no_such_module"),
        ("json:Mine", None, "the module json has no Mine"),
        ("json:loads", None, "it has no step method"),
        ("sklearn.mixture:BayesianGaussianMixture", None, "does not take weights_init"),
        ("sklearn", {"m_step": "a reason"}, "did you mean m-step"),
        ("sklearn", {"m-step": " "}, "needs a reason"),
        ("sklearn", ["m-step"], "known is a dict"),
        (SimpleNamespace(step=lambda data, start: (1, 2)), None, "must return a dict with"),
        (SimpleNamespace(step=stays, model="hmm"), None, "model is one of"),
        (SimpleNamespace(step=stays, options={"reg_covar": 1}), None, "a list of dicts"),
        (SimpleNamespace(step=stays, options=[{"covariance_type": "x"}]), None, "one of full"),
        (SimpleNamespace(step=stays, dtype="int"), None, "'float64' or 'float32'"),
        (SimpleNamespace(step=stays, objective=lambda d, s: {"ridge": 1}), None, "no 'ridge'"),
        (SimpleNamespace(step=stays, objective=lambda: {}), None, "objective is unusable"),
    ],
)
def test_bad_input_is_named(implementation, known, cause, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(ec.InputError, match=cause):
        laws(implementation, known=known)


@pytest.mark.parametrize(
    ("library", "name"), [("sklearn", "scikit-learn"), ("hmmlearn", "hmmlearn")]
)
def test_a_missing_library_gets_the_command_that_installs_it(library, name, tmp_path):
    hidden = f"import sys; sys.modules[{library!r}] = None; from emcheck.cli import main; main()"
    done = python("-c", hidden, "audit", library, cwd=tmp_path)
    assert done.returncode == 2
    assert (
        done.stderr == f"emcheck: {library} is not installed; install it with: pip install {name}\n"
    )
    assert not list(tmp_path.iterdir())
