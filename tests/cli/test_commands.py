import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import setuptools

ROOT = Path(__file__).parents[2]
FALSE_CLAIM = (
    "import emcheck as ec\n@ec.always(x=ec.reals(0, 3))\ndef small(x):\n    return "
    "ec.at_most(x, 2)\n"
)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("verify theorem-3.9", "did you mean theorem-3"),
        ("verify --jobs 0", "--jobs"),
        ("verify --seed x", "--seed"),
        ("verify --profile quick", "--profile"),
        ("verify --colour", "--colour"),
        ("verify --out empty.py/report", "cannot write to the folder"),
        ("verify absent.py", "cannot read absent.py"),
        ("verify empty.py", "has no claims"),
        ("verify syntax.py", "syntax.py:2: syntax error"),
        ("verify crash.py", "crash.py:2: ZeroDivisionError"),
        ("verify axis.py", "axis.py:2: an axis cannot run from 3 down to 0"),
        ("verify twice.py", "two claims have the id 'small'"),
        ("replay reports theorem-3.1", "not a results file"),
        ("replay nowhere theorem-3.1", "cannot read"),
        ("frobnicate", "No such command"),
    ],
)
def test_bad_input_gives_one_line_and_leaves_the_last_report(arguments, cause, cli, tmp_path):
    files = {
        "empty.py": "x = 1\n",
        "syntax.py": "x = 1\ndef\n",
        "crash.py": "x = 1\n1 / 0\n",
        "axis.py": FALSE_CLAIM.replace("0, 3", "3, 0"),
        "twice.py": FALSE_CLAIM + "other = ec.about(id='small')(small)\n",
        "reports/results.json": "[]",
    }
    (tmp_path / "reports").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    status, output, errors = cli(*arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert (tmp_path / "reports" / "results.json").read_text() == "[]"


def test_a_witness_replays_until_the_claim_is_repaired(cli, tmp_path):
    (tmp_path / "mine.py").write_text(FALSE_CLAIM)
    status, output, _ = cli("verify", "mine.py", "--jobs=1")
    assert status == 1
    assert "emcheck replay reports small" in output
    status, output, _ = cli("replay", "reports", "small")
    assert (status, " > 2" in output) == (0, True)
    (tmp_path / "mine.py").write_text(FALSE_CLAIM.replace("x, 2", "x, 4"))
    status, output, _ = cli("replay", "reports", "small")
    assert (status, " ≤ 4" in output) == (1, True)


def test_results_are_strict_json_with_an_infinite_side(cli, tmp_path):
    (tmp_path / "mine.py").write_text(FALSE_CLAIM.replace("x, 2", "float('inf'), 2"))
    cli("verify", "mine.py", "--jobs=1")
    text = (tmp_path / "reports" / "results.json").read_text(encoding="utf-8")
    assert json.loads(text, parse_constant=pytest.fail)["results"][0]["witness"]["left"] == "inf"


def test_a_file_named_like_a_library_does_not_shadow_it(cli, tmp_path):
    (tmp_path / "json.py").write_text(FALSE_CLAIM)
    assert cli("list", "json.py")[1].splitlines()[1].startswith("small")
    assert sys.modules["json"] is json


def test_an_id_selects_its_parts_and_no_longer_ids(cli):
    listed = [line.split()[0] for line in cli("list", "theorem-3.2")[1].splitlines()[1:]]
    assert {"theorem-3.2/coverage", "theorem-3.2/pathwise"} <= set(listed)
    assert all(id.startswith("theorem-3.2/") for id in listed)


def test_help_loads_no_numerical_library():
    code = "import sys, emcheck.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_package_is_in_the_wheel(monkeypatch):
    listed = []
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(setuptools, "setup", lambda packages, **_: listed.extend(packages))
    runpy.run_path("setup.py")
    found = [
        ".".join(file.parent.relative_to(ROOT).parts).replace("theorems", "emcheck.theorems", 1)
        for folder in ("emcheck", "theorems")
        for file in (ROOT / folder).rglob("__init__.py")
    ]
    assert sorted(listed) == sorted(found)


def test_a_text_strategy_leaves_nothing_behind(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import emcheck as ec\nfrom hypothesis.strategies import text\n"
        "@ec.always(word=text())\ndef short(word):\n    return ec.at_most(len(word), 3)\n"
    )
    assert run("emcheck", "verify", "mine.py").returncode == 1
    assert {path.name for path in tmp_path.iterdir()} == {"mine.py", "reports"}
