"""Run each page's examples in an empty folder, as a reader would."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(python|console)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def blocks_of(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def script_for(page):
    """One program for the page, so that its Python blocks share their names."""
    lines = ["import pathlib, subprocess"]
    for language, file, text in blocks_of(page):
        if file:
            lines.append(f"pathlib.Path({file!r}).write_text({text!r}, encoding='utf-8')")
        elif language == "python":
            lines.append(text)
        else:
            for command, status in re.findall(
                r"^\$ (.*?)(?:\s+# exits (\d))?$", text, re.MULTILINE
            ):
                program, *arguments = shlex.split(command)
                call = [
                    sys.executable,
                    *(["-m", program] if program != "python" else []),
                    *arguments,
                ]
                lines.append(
                    f"assert subprocess.run({call}).returncode == {status or 0}, {command!r}"
                )
    return "\n".join(lines)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda p: p.name)
def test_examples_run_as_written(page, tmp_path):
    (tmp_path / "page.py").write_text(script_for(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_tutorials_stay_short():
    pages = [ROOT / "docs" / name for name in ("writing-claims.md", "adding-a-model.md")]
    lengths = {file: text.count("\n") for page in pages for _, file, text in blocks_of(page)}
    assert lengths["my_claims.py"] <= 10
    assert max(lengths["linkage.py"], lengths["poisson_mixture.py"]) <= 40
