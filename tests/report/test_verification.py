import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from emcheck.report.verification import render_report
from emcheck.results import Premise, Witness, load_run
from emcheck.results.run import OtherRun, Provenance, Unchecked
from emcheck.results.storage import run_text

HOSTILE = r'''
import emcheck as ec

@ec.about(
    id="<script>id</script>", title="<script>title</script>", source="<script>source</script>",
    note="<script>note</script>", consequence="<script>consequence</script>", expect="refuted",
    uses=["<script>uses"], models=["<script>model</script>"],
)
@ec.always(x=ec.among("<script>parameter</script>"))
def false(x):
    r"""<script>docstring</script>, $\frac{a$ and $\bar x$."""
    ec.require(True, "<script>premise</script>")
    return ec.all_of(**{"<script>part</script>": ec.at_most(float("inf"), 0)})

@ec.about(id="-raises")
@ec.always(x=ec.among(1))
def raises(x):
    raise ValueError("<script>exception</script>")

@ec.about(id="-x/y")
@ec.always(x=ec.reals(0, 1))
def true(x):
    return ec.at_most(x * x, x)
'''


def emcheck(*words, cwd):
    command = [sys.executable, "-Werror::DeprecationWarning", "-m", "emcheck", *words]
    return subprocess.run(
        command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace", check=False
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("own")
    (home / "my claims.py").write_text(HOSTILE)
    assert emcheck("verify", "my claims.py", "--jobs=1", "--seed=5", cwd=home).returncode == 1
    return home / "reports"


@pytest.fixture(scope="module")
def page(folder, read):
    return read((folder / "index.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "place",
    [
        "id",
        "title",
        "source",
        "note",
        "consequence",
        "uses",
        "model",
        "parameter",
        "docstring",
        "premise",
        "part",
        "exception",
    ],
)
def test_a_users_text_stays_text(page, place):
    assert f"<script>{place}" in page.text
    assert [tag for tag, _ in page.elements].count("script") == 1


def test_bad_maths_shows_as_its_source_beside_the_good(page):
    assert r"$\frac{a$" in page.text
    assert set(page.values("aria-label", "span")) == {r"\bar x"}


def test_a_users_report_has_nothing_of_the_paper_or_of_the_machine(folder):
    html = (folder / "index.html").read_text(encoding="utf-8")
    assert not re.search(r"arXiv|Wu\b|Theorem \d|Lemma|the paper|catalogue|Partial", html)
    assert str(folder.parent) not in html


def test_every_command_in_the_report_runs_in_its_folder(folder, read):
    html = (folder / "index.html").read_text(encoding="utf-8")
    commands = [read(found).text for found in re.findall(r'<pre class="command">.*?</pre>', html)]
    assert [shlex.split(command)[1] for command in commands].count("replay") == 2
    assert [emcheck(*shlex.split(command)[1:], cwd=folder).returncode for command in commands] == [
        0
    ] * 3
    assert load_run(folder / "rerun").results == load_run(folder).results[1:2]


def test_report_redraws_the_same_page_from_the_results_alone(folder, tmp_path):
    (tmp_path / "results.json").write_bytes((folder / "results.json").read_bytes())
    assert emcheck("report", ".", cwd=tmp_path).returncode == 0
    assert (tmp_path / "index.html").read_bytes() == (folder / "index.html").read_bytes()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: json.dumps(json.loads(text) | {"format": 99}), "newer"),
        (lambda text: json.dumps(json.loads(text) | {"exhibits": {"figures": [{}]}}), "damaged"),
    ],
)
def test_a_bad_results_file_gives_one_line_with_the_cause(folder, tmp_path, damage, cause):
    text = (folder / "results.json").read_text(encoding="utf-8")
    (tmp_path / "results.json").write_text(damage(text), encoding="utf-8")
    done = emcheck("report", ".", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert not (tmp_path / "index.html").exists()


def test_the_evidence_is_all_there(result, run_of, read):
    refuted = result(
        "a",
        "refuted",
        witness=Witness({"n": 12}, 2.5, 1.5),
        ranges={"n": "1 to 99"},
        premises=(Premise("n is even", 4, 40),),
        cases=10,
        searched_replicates=100,
        false_alarm=2e-9,
    )
    text = read(render_report(run_of(refuted, versions={"numpy": "2.1"}))).text
    for shown in [
        "2.5 > 1.5",
        "1 to 99",
        "n is even",
        "4 of 10 cases (40% of draws)",
        "emcheck replay . a",
        "at most 2 × 10⁻⁹",
        "7, with the default profile",
        "numpy 2.1",
    ]:
        assert shown in text


def test_a_partial_run_says_so(catalogue_run, run_of, read):
    few = catalogue_run.results[:2]
    stopped = replace(catalogue_run, results=few, complete=False, planned=9)
    assert "Partial run. It stopped after 2 of 9 checks" in read(render_report(stopped)).text
    selection = read(render_report(replace(catalogue_run, results=few, scope="selection"))).text
    assert "Partial run. It covers" in selection
    assert "main theorems are supported" not in selection
    assert "This run has no results" in render_report(run_of(complete=False))


@pytest.fixture(scope="module")
def catalogue_page(catalogue_run, read, tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    (folder / "results.json").write_text(run_text(catalogue_run), encoding="utf-8")
    return read(render_report(load_run(folder)))


def test_all_the_catalogues_maths_is_typeset(catalogue_page):
    # Each formula has two or four dollar signs, in the text that is copied for it.
    classes = catalogue_page.values("class")
    assert "unparsed" not in classes
    assert catalogue_page.text.count("$") == 2 * classes.count("inline") + 4 * classes.count(
        "display"
    )
    assert len(catalogue_page.values("data-text")) > 100


def test_every_link_has_one_target_in_the_page(catalogue_page, catalogue_run):
    ids = catalogue_page.values("id")
    assert len(ids) == len(set(ids))
    assert {result.id for result in catalogue_run.results} <= set(ids)
    assert set(catalogue_page.values("href")) - {f"#{id}" for id in ids} == {"data:,"}
    assert not catalogue_page.values("src")


def test_the_whole_catalogue_is_placed_and_not_partial(catalogue_page):
    assert (
        "Theorem 3.1 is supported. Theorems 3.2, 3.3 and 3.4 are refuted as printed, and supported "
        "after repair." in catalogue_page.text
    )
    assert "not checkable" in catalogue_page.text
    for absent in ("Partial run", "Other claims", "not run"):
        assert absent not in catalogue_page.text


def test_an_audit_names_its_subject_and_the_command_for_one_law(result, run_of, read):
    run = run_of(result("ascent"), scope="audit", origins={"ascent": "audit:../mine:Mixture"})
    text = read(render_report(run)).text
    assert "Audit of mine:Mixture" in text
    assert "emcheck audit ../mine:Mixture --law ascent --seed 7 --out rerun" in text
    assert "Partial" not in text


def test_a_partial_audit_says_which_laws_it_left_out_and_why(result, run_of, read):
    left_out = (Unchecked("e-step", "The posterior", "it needs responsibilities"),)
    run = run_of(result("converged"), result("converged/rule"), scope="audit", unchecked=left_out)
    text = read(render_report(run)).text
    assert "Both laws checked are supported. 1 more was not checked." in text
    assert "Partial run. It leaves out 1 law" in text
    assert "The posteriorIt needs responsibilities." in text


def test_a_folder_of_many_runs_links_them_and_says_which_witness_is_meant(result, run_of, read):
    run = run_of(
        result("a (x.py)", "refuted", witness=Witness({})),
        result("b", paper="literature"),
        origins={"a (x.py)": "../x.py"},
        renamed={"a (x.py)": "a"},
        others=(OtherRun("claims, seed 2", "index.claims.seed-2.html"),),
        versions={"numpy": "2.1", "scipy": "1.14"},
        carried={"b": Provenance("2026-05-01T09:00:00", {"numpy": "2.0", "scipy": "1.14"})},
    )
    page = read(render_report(run))
    assert "./index.claims.seed-2.html" in page.values("href")
    assert "emcheck replay . a --seed 7 --from=x.py" in page.text
    assert "emcheck verify b --paper literature --seed 7" in page.text
    assert "by an earlier command, at 2026-05-01 09:00:00, with numpy 2.0 Run" in page.text


def test_results_of_format_1_are_drawn_with_their_rays(read, tmp_path):
    stored = Path(__file__).parents[1] / "reference" / "results-format-1.json"
    (tmp_path / "results.json").write_bytes(stored.read_bytes())
    run = load_run(tmp_path)
    page = read(render_report(run))
    assert {result.id for result in run.results} <= set(page.values("id"))
    assert "passed the old rule" in page.text
    assert "flat" not in page.text
