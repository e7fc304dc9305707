"""Fitting data first: hard data end in a named status or cause, in Python and at the prompt."""

import json
import sys

import numpy as np
import pytest

import emcheck as ec
from emcheck.cli import main
from emcheck.diagnosis import search
from emcheck.report.diagnosis_html import diagnosis_html
from emcheck.report.diagnosis_text import diagnosis_text

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X = RNG.standard_normal((150, 3)) + 5 * (RNG.random((150, 1)) < 0.4)
GAPS = np.where(RNG.random(X.shape) < 0.2, np.nan, X)
MODELS = {
    "gaussian-mixture": (X, {}),
    "regression-mixture": (X, {"response": 0}),
    "incomplete-normal": (GAPS, {"response": 0}),
}


def replaced(data, rows, column, value):
    data = data.copy()
    data[rows, column] = value
    return data


@pytest.mark.parametrize(
    ("data", "model", "options", "cause"),
    [
        (replaced(X, ..., 1, 0.1), "gaussian-mixture", {}, "only one value in 'x1'"),
        (replaced(X, ..., 2, X[:, 0] + 1), "gaussian-mixture", {}, "'x0' and 'x2' are collinear"),
        (replaced(X, ..., 2, X[:, 1]), "regression-mixture", {"response": 0}, "are collinear"),
        (replaced(X, 7, ..., 99_999_999), "regression-mixture", {"response": 0}, "see row 8"),
        (replaced(X, 4, 1, np.inf), "incomplete-normal", {}, "row 5 of column 'x1' is infinite"),
        (X * 1e200, "gaussian-mixture", {}, "beyond"),
        (X * 1e-200, "gaussian-mixture", {}, "varies by less"),
        ([1, 2, 1, 2], "gaussian-mixture", {"components": 3}, "than the 2 distinct rows"),
        (X[:3], "gaussian-mixture", {}, "3 rows are too few"),
        (GAPS, "gaussian-mixture", {}, "needs complete rows"),
        (X, "gaussian-mixture", {"components": 0}, "whole number from 1"),
        (X, "gaussian-mixture", {"components": 10**9}, "limit is 5,000"),
        (X, "gaussian-mixture", {"bootstrap": 5}, "from 40"),
        (X, "regression-mixture", {}, "needs a response"),
        (X, "kmeans", {}, "no model 'kmeans'"),
        ([[1, None], [2, None], [None, 3], [None, 5]], "incomplete-normal", {}, "never observed"),
    ],
)
def test_data_without_an_answer_are_refused_with_the_cause(data, model, options, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.diagnose_data(data, model, **options)


@pytest.mark.parametrize(
    ("data", "model", "options", "cause"),
    [
        ([0.26, 0.75, 0.23, 0.11], "gaussian-mixture", {}, "falls to zero"),
        (np.repeat([1, 2, 3], 30), "gaussian-mixture", {"components": 3}, "falls to zero"),
        (replaced(X, ..., 0, X[:, 1]), "regression-mixture", {"response": 0}, "fits its points"),
        (replaced(GAPS, ..., 0, 2 * GAPS[:, 1]), "incomplete-normal", {}, "collinear"),
        (replaced(X, slice(3, None), 0, np.nan), "incomplete-normal", {}, "collinear"),
    ],
)
def test_an_unbounded_likelihood_is_a_collapse(data, model, options, cause):
    found = ec.diagnose_data(data, model, starts=4, **options)
    assert (found.status, found.rate, found.modes) == ("collapsed", None, ())
    assert cause in found.verdict


@pytest.mark.parametrize("gap", [1e6, 1e9])
def test_groups_that_are_far_apart_are_not_taken_for_collinear_columns(gap):
    near, far = np.random.default_rng(0).standard_normal((2, 150, 2))
    found = ec.diagnose_data(np.vstack([near, far + gap]), "gaussian-mixture", starts=4)
    assert found.status == "converged"
    expected = [np.cov(group.T, bias=True) for group in (near, far)]
    np.testing.assert_allclose(found.parameters["covariances"], expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(36))
def test_tiny_tied_and_wild_data_never_give_nan_or_a_traceback(seed):
    rng = np.random.default_rng(seed)
    model = list(MODELS)[seed % 3]
    data = rng.standard_t(rng.choice([1, 30]), (rng.integers(3, 30), rng.integers(2, 4)))
    data = data.round(rng.integers(0, 3)) * 10.0 ** rng.integers(-6, 7) + rng.choice([0, 1e8])
    options = {"starts": 2, "max_steps": 200, **MODELS[model][1]}
    if model == "incomplete-normal":
        data[rng.random(data.shape) < 0.3] = np.nan
    try:
        found = ec.diagnose_data(data, model, **options)
    except ec.InputError:
        return
    assert all(np.isfinite(values).all() for values in found.parameters.values())
    assert (found.distance is not None) == (found.status == "converged")
    assert "nan" not in diagnosis_text(found).split()


@pytest.mark.parametrize("model", MODELS)
def test_shift_and_scale_leave_the_rate_alone(model):
    data, options = MODELS[model]
    plain = ec.diagnose_data(data, model, starts=4, **options)
    found = ec.diagnose_data(data * [1e6, 1e-6, 1] + [0, 0, 1e8], model, starts=4, **options)
    assert found.status == plain.status == "converged"
    assert found.rate == pytest.approx(plain.rate, abs=1e-6)


def test_whatever_is_left_out_is_said():
    data = np.column_stack([GAPS, np.full(len(GAPS), np.nan)])
    found = ec.diagnose_data(data, "gaussian-mixture", drop_incomplete=True, starts=2)
    lost = np.isnan(GAPS).any(axis=1).sum()
    assert found.rows == 150 - lost
    assert found.notes[:2] == (
        "Left out 'x3': no values.",
        f"Left out {lost} of 150 rows, with a missing cell.",
    )


def test_long_data_are_searched_on_a_sample_and_finished_on_all_rows(monkeypatch):
    long = np.random.default_rng(0).standard_normal(3000) + np.repeat([0, 4], 1500)
    whole = ec.diagnose_data(long, "gaussian-mixture", starts=3)
    monkeypatch.setattr(search, "_SEARCH_ROWS", 500)
    found = ec.diagnose_data(long, "gaussian-mixture", starts=3)
    assert (found.loglik, found.rate) == pytest.approx((whole.loglik, whole.rate))
    assert "ran on 500 rows" in found.notes[0]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.csv", X, delimiter=",", header="a,b,c", comments="")

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["emcheck", "diagnose", *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_the_command_prints_one_json_document_that_it_can_read_back(command, tmp_path):
    base = "data.csv --model regression-mixture --columns b --response a"
    code, out, _ = command(f"{base} --starts 3 --json --html out/page.html")
    document = json.loads(out, parse_constant=pytest.fail)
    assert (code, document["status"], document["columns"]) == (0, "converged", ["a", "b"])
    assert document["modes"][0]["loglik"] == document["loglik"]
    assert document["standard_errors"].keys() == document["parameters"].keys()
    assert (tmp_path / "out/page.html").read_text(encoding="utf-8").count("<svg") >= 2

    document["parameters"]["intercepts"][0] += 1
    (tmp_path / "fit.json").write_text(json.dumps(document))
    code, out, _ = command(f"{base} --fit fit.json")
    assert code == 1
    assert out.startswith("Stopped early: the intercept in component 1")


def test_a_saved_fit_needs_no_option_repeated(command, tmp_path):
    options = "--model gaussian-mixture --columns b,a --reg-covar 0.3 --starts 2 --json"
    (tmp_path / "fit.json").write_text(command(f"data.csv {options}")[1])
    code, out, _ = command("data.csv --fit fit.json")
    assert (code, out[:9]) == (0, "Converged")


def test_the_command_compares_components_and_takes_counts(command, tmp_path):
    rows = "\n".join(f"{x / 2},{n}" for x, n in enumerate([5, 40, 90, 40, 6, 4, 30, 70, 30, 4]))
    (tmp_path / "counted.csv").write_text(f"x,n\n{rows}\n")
    options = "--model gaussian-mixture --covariance tied --components 1-2 --counts n --starts 3"
    code, out, _ = command(f"counted.csv {options}")
    assert code == 0
    assert "319 rows of x" in out
    assert "2 (this fit)" in out
    (tmp_path / "fit.json").write_text(command(f"counted.csv {options} --json")[1])
    assert command("counted.csv --fit fit.json")[0] == 0
    assert "such as 3, or 1-6" in command("data.csv --model gaussian-mixture --components 3-1")[2]


def test_a_saved_chain_remembers_its_sequences(command, tmp_path):
    values = np.random.default_rng(0).poisson(np.tile(np.repeat([2, 9], 10), 3))
    rows = "\n".join(f"{'uvw'[i // 20]},{value}" for i, value in enumerate(values))
    (tmp_path / "chain.csv").write_text(f"site,events\n{rows}\n")
    for said in ("--sequence site", "--lengths 20,20,20"):
        saved = command(f"chain.csv --model poisson-hmm {said} --starts 2 --json")[1]
        (tmp_path / "fit.json").write_text(saved)
        again = json.loads(command("chain.csv --fit fit.json --json")[1])
        assert again["given_loglik"] == pytest.approx(json.loads(saved)["loglik"])


def test_the_page_never_replaces_a_file_that_emcheck_did_not_write(command, tmp_path):
    (tmp_path / "mine.csv").write_text("a\n1\n")
    assert command("data.csv --model gaussian-mixture --html mine.csv")[0] == 2
    assert (tmp_path / "mine.csv").read_text() == "a\n1\n"


def test_the_command_takes_a_model_of_ones_own(command, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_centre.py").write_text(
        "class Centre:\n"
        "    def step(self, x, start): return {'m': (start['m'] + x.mean(axis=0)) / 2}\n"
        "    def log_likelihood(self, x, p): return -((x - p['m']) ** 2).sum() / 2\n"
    )
    (tmp_path / "start.json").write_text('{"m": [50, 50]}')
    line = "data.csv --columns a,b --model own_centre:Centre --fit start.json"
    code, out, _ = command(f"{line} --json --html own.html")
    assert (code, json.loads(out)["rate"]) == (1, pytest.approx(0.5))
    (tmp_path / "start.json").write_text(out)
    assert command(line)[0] == 0
    assert "made on the columns ['a', 'b']" in command(line.replace("a,b", "b,a"))[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv", "No such file"),
        ("data.csv --columns a,z", "no column is named 'z'"),
        ("data.csv --fit data.csv", "not JSON"),
        ("data.csv --html data.csv", "would overwrite"),
        ("data.csv --seed -1", "seed must be"),
    ],
)
def test_bad_input_is_one_line_and_status_two(command, arguments, cause):
    code, out, err = command(f"{arguments} --model gaussian-mixture")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("width", [1, 2])
def test_column_names_stay_text(width):
    names = ["<b>$x^$\x1b[31m", "身長"][:width]
    found = ec.diagnose_data(X[:, :width], "gaussian-mixture", columns=names, starts=2)
    assert "\x1b" not in diagnosis_text(found)
    page = diagnosis_html(found, "<i>.csv")
    assert "&lt;b&gt;$x^$" in page
    assert "<b>$" not in page
    assert "<i>." not in page
