"""Results that a release stored must open, whole, in every later one."""

import json
from pathlib import Path

import pytest

from emcheck.results import load_run, to_json

STORED = sorted((Path(__file__).parents[1] / "reference").glob("results-format-*.json"))


@pytest.mark.parametrize("file", STORED, ids=lambda file: file.name)
def test_a_stored_run_opens_whole_and_is_drawn(file, cli, tmp_path):
    assert to_json(load_run(file)) == json.loads(file.read_text(encoding="utf-8"))
    (tmp_path / "results.json").write_bytes(file.read_bytes())
    assert cli("report", ".")[0] == 0
    assert "Short text" in (tmp_path / "index.html").read_text(encoding="utf-8")
