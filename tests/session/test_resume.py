import os
import signal
import subprocess
import sys
import time

import pytest

WAITS = """

@ec.always(n=ec.integers(1, 9))
def waits(n):
    import os, time
    while os.path.exists("hold"):
        open("waiting", "w").close()
        time.sleep(0.05)
    return ec.at_most(n, 9)
"""


def heed_ctrl_c():
    """A job that a script starts in the background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_stopped_run_keeps_its_results_and_resumes(jobs, run, claims, saved, tmp_path):
    claims.write_text(claims.read_text() + WAITS)
    (tmp_path / "hold").touch()
    command = [sys.executable, "-m", "emcheck", "verify", claims, f"--jobs={jobs}"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        start_new_session=True,
        preexec_fn=heed_ctrl_c,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while not all((tmp_path / name).exists() for name in ("waiting", "reports/results.json")):
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        try:
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, errors.count("\n")) == (130, 1)
    assert "--resume" in errors
    assert (saved("reports")["complete"], (tmp_path / "reports" / "index.html").exists()) == (
        False,
        True,
    )
    kept = sum(result["verdict"] != "error" for result in saved("reports")["results"])

    (tmp_path / "hold").unlink()
    assert f"{kept} kept from the last run" in run("emcheck", "verify", claims, "--resume").stdout
    run("emcheck", "verify", claims, "--jobs=1", "--out=straight")
    assert saved("reports")["results"] == saved("straight")["results"]


FILES = {
    "mine.py": "import emcheck as ec, helper\n"
    "@ec.always(x=ec.integers(0, 3))\ndef small(x):\n    import lazy\n"
    "    return ec.at_most(x, min(helper.limit(), lazy.TOP, int(open('late.txt').read())))\n",
    "helper.py": "import deeper\ndef limit():\n    return deeper.limit()\n",
    "deeper.py": "import os\nTOP = int(os.environ['TOP'])\ntext = open('early.txt')\n"
    "def limit(early=int(text.read())):\n    return min(TOP, early, 30)\n",
    "lazy.py": "TOP = 30\n",
    "early.txt": "30",
    "late.txt": "30",
}


@pytest.fixture
def verify(cli, tmp_path, monkeypatch):
    """As in a new process, which has none of the files imported."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("TOP", "30")

    def resume(*options):
        status, output, _ = cli("verify", "mine.py", "--resume", *options)
        for name in ("helper", "deeper"):
            del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if entry != str(tmp_path)]
        return status, ", 1 kept" in output

    return resume


@pytest.mark.parametrize("file", ["deeper.py", "lazy.py", "early.txt", "late.txt"])
def test_resume_sees_a_change_in_any_file_that_was_read(file, verify, tmp_path):
    assert [verify("--jobs=2") for _ in range(2)] == [(0, False), (0, True)]
    (tmp_path / file).write_text(FILES[file].replace("30", "2"))
    assert verify("--jobs=1") == (1, False)


def test_resume_sees_the_environment_and_the_options(verify, monkeypatch):
    verify("--jobs=1")
    assert [verify(option)[1] for option in ("--seed=2", "--profile=thorough")] == [False, False]
    monkeypatch.setenv("TOP", "2")
    assert verify("--jobs=1") == (1, False)


def test_resume_ignores_another_claims_file(verify, write):
    verify(write("other.py", holds=3), "--jobs=1")
    assert verify(write("other.py", holds=4), "--jobs=1") == (0, True)


WRAPPED = {
    "composite": "@st.composite\ndef numbers(draw):\n    return draw(st.integers(0, TOP))\n"
    "AXIS = numbers()\nsize = abs",
    "mapped": "AXIS = st.integers(0, 1).map(lambda k: k * TOP)\nsize = abs",
    "dispatched": "AXIS = st.just(1)\nsize = functools.singledispatch(abs)\n"
    "size.register(int, lambda k: k * TOP)",
    "partial": "AXIS = st.just(1)\nsize = functools.partial(lambda a, k: a * k * TOP, 1)",
    "vectorised": "AXIS = st.just(1)\nsize = np.vectorize(lambda k: k * TOP)",
}


@pytest.mark.parametrize("wrapper", WRAPPED)
def test_a_change_inside_a_librarys_wrapper_is_seen(wrapper, cli, tmp_path):
    head = "import functools, numpy as np, emcheck as ec\nfrom hypothesis import strategies as st\n"
    claim = "\nsmall = ec.always(k=AXIS)(lambda k: ec.at_most(size(k), 2))\n"
    for top, status in [(1, 0), (40, 1)]:
        (tmp_path / "mine.py").write_text(f"{head}TOP = {top}\n{WRAPPED[wrapper]}{claim}")
        assert cli("verify", "mine.py", "--jobs=1", "--resume")[0] == status


def test_resume_does_not_depend_on_packages_that_were_never_imported(run, write, saved):
    run("emcheck", "verify", write("mine.py", holds=3), "--jobs=1")
    inputs = saved("reports")["inputs"]["holds"]
    assert "../mine.py" in inputs
    assert [name for name in inputs if "xdist" in name] == []


@pytest.mark.parametrize(
    ("top", "kept"),
    [
        ("os.getenv('TOP')", True),
        ("subprocess.check_output('echo 9', shell=True)", False),
    ],
)
def test_resume_keeps_nothing_that_a_call_may_get_anew(top, kept, cli, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "import functools, os, subprocess, emcheck as ec\n"
        f"top = functools.cache(lambda: int({top}))\n"
        "@ec.always(x=ec.integers(0, 3))\ndef small(x):\n    return ec.at_most(x, top())\n"
    )
    outputs = []
    for value in ("30", "30", "2"):
        monkeypatch.setenv("TOP", value)
        outputs.append(cli("verify", "mine.py", "--jobs=1", "--resume")[1])
    assert [", 1 kept" in output for output in outputs] == [False, kept, False]
