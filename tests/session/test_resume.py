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
        if os.path.exists("die"):
            os._exit(9)
        time.sleep(0.05)
    return ec.at_most(n, 9)
"""


def heed_ctrl_c():
    """A job that a script starts in the background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    ("jobs", "stop", "status"), [(1, "ctrl-c", 130), (2, "ctrl-c", 130), (2, "die", 1)]
)
def test_a_stopped_run_keeps_its_results_and_resumes(
    jobs, stop, status, run, claims, saved, tmp_path
):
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
        while not (tmp_path / "reports" / "results.json").exists():
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT) if stop == "ctrl-c" else (tmp_path / "die").touch()
        try:
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, errors.count("\n")) == (status, 1)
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


@pytest.mark.parametrize(
    ("file", "before", "after", "options", "kept"),
    [
        ("test_mine.py", "import functools", "# A comment.\nimport functools", [], 2),
        ("test_mine.py", "SCALE = 1.0", "SCALE = 1.5", [], 1),
        ("test_mine.py", "+ 3)", "+ 4)", [], 1),
        ("test_mine.py", "(1, 20)", "(1, 21)", [], 1),
        ("test_mine.py", "floats(0, 100)", "floats(0, 200)", [], 1),
        ("beside.py", "50", "600", [], 1),
        ("beside.py", "", "", ["--seed=2"], 0),
        ("beside.py", "", "", ["--profile=thorough"], 0),
    ],
)
def test_resume_never_reuses_what_changed(
    file, before, after, options, kept, run, claims, tmp_path
):
    run("emcheck", "verify", claims, "--jobs=1")
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(before, after, 1))
    assert (
        f", {kept} kept"
        in run("emcheck", "verify", claims, "--resume", "--jobs=1", *options).stdout
    )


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
