"""Results that a release stored must open, whole, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from emcheck.results import FORMAT, load_run, to_json

REFERENCE = Path(__file__).parents[1] / "reference"
STORED = sorted(REFERENCE.glob("results-format-*.json"))
RENAMED = {"flat": "passed the old rule", "slowing": "passed the old rule"}


def assert_kept(stored, opened, key=""):
    if isinstance(stored, dict):
        for name in stored:
            assert_kept(stored[name], opened[name], name)
    elif isinstance(stored, list):
        for pair in zip(stored, opened, strict=True):
            assert_kept(*pair)
    else:
        assert opened == (RENAMED.get(stored, stored) if key == "trend" else stored)


@pytest.mark.parametrize("file", STORED, ids=lambda file: file.name)
def test_a_stored_run_opens_whole_and_is_drawn(file, cli, tmp_path):
    stored = json.loads(file.read_text(encoding="utf-8"))
    assert_kept(stored | {"format": FORMAT}, to_json(load_run(file)))
    shutil.copy(file, tmp_path / "results.json")
    assert cli("report", ".")[0] == 0
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert all(result["id"].partition("/")[0] in page for result in stored["results"])


def test_an_old_ray_is_not_called_level():
    run = load_run(REFERENCE / "results-format-1-catalogue.json")
    trends = {ray.trend for result in run.results for ray in result.rays}
    assert "passed the old rule" in trends
    assert not trends & {"level", "flat", "slowing"}


def test_a_released_folder_is_added_to(cli, write, saved, tmp_path):
    shutil.copy(REFERENCE / "results-format-1-catalogue.json", tmp_path / "results.json")
    before = [result["id"] for result in saved(".")["results"]]
    cli("verify", write("mine.py", holds=3), "--jobs=1", "--out=.")
    assert cli("replay", ".", "lemma-4.10")[0] == 0
    cli("verify", "display-a.2", "--jobs=1", "--out=.")
    after = [result["id"] for result in saved(".")["results"]]
    assert [id for id in after if id != "display-a.2"] == before
    assert saved(".")["format"] == FORMAT


def test_ids_that_pytest_told_apart_find_their_files():
    run = load_run(REFERENCE / "results-format-1-pytest.json")
    assert run.renamed == {"bound (test_a.py)": "bound", "bound (test_b.py)": "bound"}
    assert [run.origins[id] for id in run.renamed] == ["../test_a.py", "../test_b.py"]
