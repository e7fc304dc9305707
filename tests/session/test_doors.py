"""The command line, pytest and Dask give one result."""

import os
import socket
import subprocess
import sys

import pytest

CATALOGUE = ["theorem-3.2-sharp", "display-a.2", "proposition-3.4-corrected"]


def test_workers_and_pytest_change_nothing(run, claims, saved, tmp_path):
    assert run("emcheck", "verify", claims, "--jobs=1", "--out=serial").returncode == 0
    assert run("emcheck", "verify", claims, "--jobs=2", "--out=pool").returncode == 0
    assert "3 passed" in run("pytest", "-n2", "--emcheck-report=pytest").stdout
    serial = saved("serial")
    assert [result["verdict"] for result in serial["results"]] == ["refuted", "supported", "error"]
    assert serial["results"] == saved("pool")["results"] == saved("pytest")["results"]
    assert (serial["format"], serial["complete"], saved("pytest")["complete"]) == (2, True, True)
    assert run("emcheck", "replay", "pytest", "fails").returncode == 0
    assert not (tmp_path / ".hypothesis").exists()


def test_workers_change_nothing_in_the_catalogue(cli, run, saved):
    assert cli("verify", *CATALOGUE, "--jobs=1", "--out=serial")[0] == 0
    assert run("emcheck", "verify", *CATALOGUE, "--jobs=2", "--out=pool").returncode == 0
    assert saved("serial")["results"] == saved("pool")["results"]


def test_a_failing_test_shows_the_case_and_how_to_replay(run, claims):
    claims.write_text(claims.read_text().replace('expect="refuted"', ""))
    output = run("pytest").stdout
    assert "1 failed, 2 passed" in output
    assert "values = (51)" in output
    assert "51 > 50" in output
    assert "pytest test_mine.py::fails --emcheck-seed=1" in output


def test_an_unrelated_project_loads_only_the_plugin(run, tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_it():\n"
        "    assert sorted(m for m in sys.modules if m.startswith(('emcheck', 'numpy'))) == "
        "['emcheck', 'emcheck.pytest_plugin']\n"
    )
    assert "1 passed" in run("pytest", "-p", "no:cacheprovider").stdout
    assert {path.name for path in tmp_path.iterdir()} <= {"test_other.py", "__pycache__"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_an_unreachable_scheduler_is_bad_input(run, claims):
    pytest.importorskip("distributed")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        done = run(
            "emcheck", "verify", claims, f"--scheduler=tcp://127.0.0.1:{silent.getsockname()[1]}"
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot reach a Dask scheduler" in done.stderr


def test_dask_gives_the_serial_results_though_a_worker_dies(run, claims, saved, tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    # The doomed worker kills itself in the middle of its first task of this claim.
    doom = '    if os.environ.get("DOOMED"):\n        os._exit(9)\n    return ec.at_most(np.sqrt'
    claims.write_text(
        "import os\n" + claims.read_text().replace("    return ec.at_most(np.sqrt", doom)
    )
    address, elsewhere = f"tcp://127.0.0.1:{free_port()}", tmp_path_factory.mktemp("cluster")

    def start(*arguments, **variables):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        return subprocess.Popen(
            command, cwd=elsewhere, env=os.environ | variables, stderr=subprocess.DEVNULL
        )

    worker = ["worker", address, "--nthreads=1", "--no-nanny", "--host=127.0.0.1"]
    cluster = [start("scheduler", f"--host={address}"), start(*worker), start(*worker, DOOMED="1")]
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        done = run("emcheck", "verify", claims, f"--scheduler={address}", "--out=dask")
        assert done.returncode == 0, done.stderr
        assert cluster[2].poll() == 9
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    run("emcheck", "verify", claims, "--jobs=1", "--out=serial")
    assert saved("dask")["results"] == saved("serial")["results"]
