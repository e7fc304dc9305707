"""Ids belong to their paper, and any paper gets a front page."""

import shlex
import subprocess
import sys

import pytest

PAPER = """
PAPER = ec.Paper(title="On Small Numbers", authors="Anonymous", main=["display-a.2"])

@ec.about(id="display-a.2", expect="refuted", certificate="confirm.py")
@ec.always(x=ec.integers(0, 3))
def small(x):
    return ec.at_most(x, 2)
"""


@pytest.fixture
def paper(write, tmp_path):
    (tmp_path / "confirm.py").write_text("assert 3 > 2\n")
    return write("test_paper.py", PAPER)


def test_a_users_id_does_not_replace_ours(cli, paper, saved, tmp_path):
    cli("verify", "display-a.2", "--paper=wu2016", "--jobs=1")
    assert {result["paper"] for result in saved("reports")["results"]} == {"wu2016"}
    assert cli("verify", paper, "--jobs=1")[0] == 0
    assert saved("reports")["exhibits"]["outline"]["title"] == "On Small Numbers"
    assert (tmp_path / "reports" / "results.wu2016.seed-1.json").exists()
    assert "3 > 2" in cli("replay", "reports", "display-a.2")[1]


@pytest.mark.parametrize("options", [[], ["-n1"]], ids=["plain", "xdist"])
def test_pytest_gives_a_paper_its_page_and_certificate(options, cli, run, paper, saved, tmp_path):
    assert run("pytest", "--emcheck-report=pytest", *options).returncode == 0
    cli("verify", paper, "--jobs=1")
    for key in ("results", "exhibits"):
        assert saved("pytest")[key] == saved("reports")[key]
    (tmp_path / "confirm.py").unlink()
    script = tmp_path / "pytest" / saved("pytest")["results"][0]["certificate"]
    assert subprocess.run([sys.executable, script]).returncode == 0


def test_only_a_refutation_has_a_certificate(cli, paper, saved):
    paper.write_text(paper.read_text().replace("x, 2", "x, 3"))
    cli("verify", paper, "--jobs=1")
    assert saved("reports")["results"][0]["certificate"] is None


def test_an_unknown_paper_is_bad_input(cli):
    status, _, errors = cli("list", "--paper=nobody")
    assert (status, "there is no paper 'nobody'" in errors) == (2, True)


def test_a_figure_that_fails_leaves_the_report(cli, write, verdicts, tmp_path):
    text = "def sketch():\n    1 / 0\nPAPER = ec.Paper('Mine', figures={sketch: ['holds']})\n"
    status, _, errors = cli("verify", write("mine.py", text, holds=3), "--jobs=1")
    assert (status, "figure sketch, which failed: ZeroDivisionError" in errors) == (2, True)
    assert verdicts() == {"holds": "supported"}
    assert (tmp_path / "reports" / "index.html").exists()


def test_the_printed_command_replays_an_id_with_a_dash_and_slashes(cli, write):
    write(
        "mine.py",
        PAPER.replace('id="display-a.2"', 'id="-1/2/3"')
        .replace(', main=["display-a.2"]', "")
        .replace(', certificate="confirm.py"', ""),
    )
    output = cli("verify", "mine.py", "--jobs=1")[1]
    command = output.partition("replay:")[2].splitlines()[0]
    assert cli(*shlex.split(command)[1:])[0] == 0
    assert cli("replay", "reports", "--", "-1/2")[0] == 0
