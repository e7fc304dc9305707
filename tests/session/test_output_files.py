"""Only what emcheck wrote is overwritten, and links and pipes are written through."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from emcheck.errors import InputError
from emcheck.files import path_from, remove_output, write_atomically
from emcheck.results.commands import shell_command

PAGE = '<meta name="generator" content="emcheck">'
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


@pytest.fixture
def diagnose(tmp_path):
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(-3, 1, 40), rng.normal(3, 1, 40)]
    np.savetxt(tmp_path / "a.csv", values, header="x", comments="")
    return "diagnose", "a.csv", "--model=gaussian-mixture", "--starts=2"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("index.html", "<!DOCTYPE html><p>My site, which mentions emcheck."),
        ("results.json", '{"format": 1, "accuracy": 0.9}'),
        ("results.json", '{"format": 99}'),
        ("results.json", '{"format": 1, "seed": 1, "prof'),
    ],
)
def test_a_strangers_file_is_refused_before_any_work(name, text, cli, write, tmp_path):
    (tmp_path / name).write_text(text)
    status, output, errors = cli("verify", write("mine.py", holds=3), "--out=.")
    assert (status, output, "will not be overwritten" in errors) == (2, "", True)
    assert (tmp_path / name).read_text() == text


def test_html_does_not_destroy_a_data_file(cli, diagnose, tmp_path):
    (tmp_path / "b.csv").write_text("x\n1\n")
    status, _, errors = cli(*diagnose, "--html=b.csv")
    assert (status, "b.csv was not written by emcheck" in errors) == (2, True)
    assert (tmp_path / "b.csv").read_text() == "x\n1\n"
    assert [cli(*diagnose, "--html=page.html")[0] for _ in range(2)] == [0, 0]


@posix
def test_links_in_the_folder_stay(cli, write, tmp_path):
    (tmp_path / "reports").mkdir()
    for name in ("index.html", "results.json"):
        (tmp_path / "reports" / name).symlink_to(tmp_path / f"real-{name}")
    for seed in (1, 2):
        assert cli("verify", write("mine.py", holds=3), "--jobs=1", f"--seed={seed}")[0] == 0
    assert all((tmp_path / "reports" / n).is_symlink() for n in ("index.html", "results.json"))
    assert json.loads((tmp_path / "real-results.json").read_bytes())["seed"] == 2
    assert PAGE in (tmp_path / "real-index.html").read_text("utf-8")


@posix
def test_a_link_to_a_strangers_file_is_refused(tmp_path):
    (tmp_path / "data").write_text("1,2")
    (tmp_path / "link").symlink_to("data")
    with pytest.raises(InputError, match="not written by emcheck"):
        write_atomically(tmp_path / "link", PAGE)
    remove_output(tmp_path / "link")
    assert (tmp_path / "link").read_text() == "1,2"


@posix
def test_html_leaves_a_link_that_leads_to_itself(cli, diagnose, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    status, _, errors = cli(*diagnose, "--html=loop")
    assert (status, "leads back to itself" in errors) == (2, True)
    assert (tmp_path / "loop").is_symlink()


@posix
def test_hard_links_and_permissions_stay(tmp_path):
    page = tmp_path / "page"
    write_atomically(page, PAGE)
    page.chmod(0o600)
    write_atomically(page, PAGE + "1")
    os.link(page, tmp_path / "twin")
    write_atomically(page, PAGE + "2")
    assert ((tmp_path / "twin").read_text(), page.stat().st_mode & 0o777) == (PAGE + "2", 0o600)


@posix
def test_a_pipe_gets_the_finished_results_once(cli, write, tmp_path):
    os.mkfifo(pipe := tmp_path / "results.json")
    with subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader:
        status = cli("verify", write("mine.py", holds=3, fails=2), "--jobs=1", "--out=.")[0]
        document = json.loads(reader.communicate(timeout=30)[0])
    assert (status, len(document["results"]), pipe.is_fifo()) == (1, 2, True)


@posix
def test_html_goes_through_a_link_to_a_pipe(cli, diagnose, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (tmp_path / "link").symlink_to(pipe)
    with ThreadPoolExecutor(1) as pool:
        page = pool.submit(pipe.read_text, "utf-8")
        assert cli(*diagnose, "--html=link")[0] == 0
    assert (PAGE in page.result(), (tmp_path / "link").is_symlink()) == (True, True)


@posix
def test_a_link_to_redirected_output_keeps_what_is_printed(monkeypatch, tmp_path):
    (tmp_path / "link").symlink_to("log")
    with (tmp_path / "log").open("w") as log:
        monkeypatch.setattr(sys, "stdout", log)
        print("before")
        write_atomically(tmp_path / "link", "page\n")
        print("after")
    assert (tmp_path / "log").read_text() == "before\npage\nafter\n"


def test_a_folder_on_another_drive_gets_absolute_paths(cli, write, saved, monkeypatch):
    def refuse(path, start):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    file = write("mine.py", fails=2)
    with monkeypatch.context() as windows:
        windows.setattr(os.path, "relpath", refuse)
        assert path_from(Path("reports"), file) == file
        assert cli("verify", file, "--jobs=1")[0] == 1
    assert saved("reports")["origins"] == {"fails": str(file)}
    assert cli("replay", "reports", "fails")[0] == 0


def test_windows_commands_have_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    arguments = ["replay", r"D:\out", "C:\\My Files\\", "a&b", "x.py::m-step[diag]", 'say "a"']
    assert shell_command(arguments) == (
        r'replay D:\out "C:\My Files\\" "a&b" "x.py::m-step[diag]" "say ""a"""'
    )
