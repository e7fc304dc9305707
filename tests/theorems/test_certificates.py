import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from emcheck.theorems import catalogue, wu2016

from emcheck.judge.job import jobs_of

REFUTED = {
    job.claim.id: job.claim.certificate
    for job in jobs_of(catalogue(), "thorough")
    if job.claim.expected(job.model) == "refuted"
}
FOLDER = Path(wu2016.__file__).resolve().parent / "certificates"
each_script = pytest.mark.parametrize("script", sorted(FOLDER.glob("*.py")), ids=lambda p: p.stem)

# None in sys.modules makes an import fail.
WITHOUT_EMCHECK = """
import runpy, sys
sys.modules.update(emcheck=None, theorems=None)
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def run_without_emcheck(script):
    command = [sys.executable, "-I", "-O", "-c", WITHOUT_EMCHECK, script]
    return subprocess.run(command, cwd=script.parent, capture_output=True, text=True)


def conclusions(output):
    lines = (line.partition(": refutation ") for line in output.splitlines())
    return {claim: conclusion for claim, _, conclusion in lines if conclusion}


def served_by(script):
    return [claim for claim, certificate in REFUTED.items() if certificate == script]


def test_every_refuted_claim_has_a_certificate_and_every_certificate_a_claim():
    assert [claim for claim, certificate in REFUTED.items() if certificate is None] == []
    assert set(REFUTED.values()) == set(FOLDER.glob("*.py"))


def test_emcheck_cannot_be_imported_where_certificates_are_run(tmp_path):
    (tmp_path / "leaning.py").write_text("from emcheck import errors")
    assert "ModuleNotFoundError" in run_without_emcheck(tmp_path / "leaning.py").stderr


@each_script
def test_a_certificate_confirms_each_of_its_claims_alone(script, tmp_path):
    done = run_without_emcheck(Path(shutil.copy(script, tmp_path)))
    assert (done.returncode, done.stderr) == (0, "")
    assert conclusions(done.stdout) == dict.fromkeys(served_by(script), "confirmed")
    assert done.stdout.isascii()  # so that any console can print it


@each_script
def test_a_certificate_confirms_nothing_against_the_repair(script, capsys):
    assert runpy.run_path(script)["main"](repaired=True) == 1
    assert conclusions(capsys.readouterr().out) == dict.fromkeys(served_by(script), "NOT confirmed")


@pytest.mark.parametrize("interface", ["cli", "pytest"])
def test_a_run_ships_the_certificate_and_the_page_links_it(interface, cli, run, tmp_path):
    if interface == "cli":
        assert cli("verify", "lemma-c.1", "--jobs=1")[0] == 0
    else:
        (tmp_path / "test_masks.py").write_text(
            "from emcheck.theorems.wu2016.missing_covariates.patterns import "
            "masked_overlap_le_overlap"
        )
        assert run("pytest", "--emcheck-report=reports").returncode == 0
    folder = tmp_path / "reports"
    results = json.loads((folder / "results.json").read_bytes())["results"]
    (name,) = [result["certificate"] for result in results if result["verdict"] == "refuted"]
    assert (folder / name).read_bytes() == REFUTED["lemma-c.1/overlap"].read_bytes()
    page = BeautifulSoup((folder / "index.html").read_bytes(), "html.parser")
    assert page.find("a", href=f"./{name}")
