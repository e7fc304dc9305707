"""Kernels compile once, say so once, and leave numba unimported until they are called."""

import os
import subprocess
import sys

import numpy as np
import pytest

from emcheck.kernels.compiler import kernel
from emcheck.kernels.elementary import exp

HELPER = """
from emcheck.kernels.compiler import inline

@inline
def scale(x):
    return {factor} * x
"""
PROGRAM = """
from emcheck.kernels.compiler import kernel
from helper import scale

@kernel
def scaled(x):
    return scale(x)

print(scaled(1.0), "compiled" if scaled.dispatcher.stats.cache_misses else "loaded")
"""
CLAIM = """
import emcheck as ec

@ec.always(x=ec.reals(0, 1))
def square(x):
    return ec.at_most(x * x, x)
"""


def start(folder, *arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-B", *arguments],
        cwd=folder,
        env=inherited | environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


@pytest.fixture
def package(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(factor=2))
    (tmp_path / "program.py").write_text(PROGRAM)
    return tmp_path


def test_one_of_two_workers_compiles_and_a_changed_callee_compiles_again(package):
    workers = [start(package, "program.py") for _ in range(2)]
    printed, notices = zip(*(worker.communicate() for worker in workers), strict=True)
    assert sorted(printed) == ["2.0 compiled\n", "2.0 loaded\n"]
    assert "".join(notices).count("compiling") == 1

    (package / "helper.py").write_text(HELPER.format(factor=3))
    assert start(package, "program.py").communicate()[0] == "3.0 compiled\n"


def test_a_constant_that_differs_between_runs_compiles_again(package):
    helper = "import os\nFACTOR = int(os.environ['FACTOR'])" + HELPER.format(factor="FACTOR")
    (package / "helper.py").write_text(helper)
    printed = [start(package, "program.py", FACTOR=factor).communicate()[0] for factor in "232"]
    assert printed == ["2.0 compiled\n", "3.0 compiled\n", "2.0 loaded\n"]


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is Linux's")
def test_a_folder_that_cannot_be_written_still_gets_a_cache(package):
    # A file in the cache folder's place stops root too, which permissions would not.
    (package / "__pycache__").touch()
    home = {"XDG_CACHE_HOME": str(package / "home")}
    assert start(package, "program.py", **home).communicate()[0] == "2.0 compiled\n"
    assert start(package, "program.py", **home).communicate() == ("2.0 loaded\n", "")

    nowhere = {"XDG_CACHE_HOME": str(package / "__pycache__")}
    printed, notice = start(package, "program.py", **nowhere).communicate()
    assert printed == "2.0 compiled\n"
    assert "NUMBA_CACHE_DIR" in notice


@pytest.mark.parametrize(
    "command",
    [
        "emcheck --help",
        "emcheck rates --help",
        "emcheck verify claims.py --jobs 1",
        "pytest -q -s test_claims.py",
    ],
)
def test_work_without_a_model_never_imports_numba(tmp_path, command):
    (tmp_path / "claims.py").write_text(CLAIM)
    (tmp_path / "test_claims.py").write_text(CLAIM)
    process = start(tmp_path, "-X", "importtime", "-m", *command.split())
    printed, log = process.communicate()
    assert process.returncode == 0, printed
    imported = {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}
    assert "emcheck" in imported
    assert "numba" not in imported


@kernel
def exponentiate(values):
    for i in range(len(values)):
        values[i] = exp(values[i])


def test_exp_agrees_with_numpy_over_its_whole_range():
    x = np.random.default_rng(0).uniform(-708, 709.78, 100_000)
    found = x.copy()
    exponentiate(found)
    np.testing.assert_allclose(found, np.exp(x), rtol=5e-16)

    edges = np.tile([np.nan, np.inf, -np.inf, 709.79, 1e300, -709, -1e300, 0], 8)
    exponentiate(edges)
    np.testing.assert_array_equal(edges, np.tile([np.nan, np.inf, 0, np.inf, np.inf, 0, 0, 1], 8))
