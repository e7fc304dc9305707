"""The diagnosis page shows what went wrong, and says what to do about it."""

import numpy as np
import pandas as pd
import pytest

import emcheck as ec
from emcheck.report.diagnosis_html import diagnosis_html
from emcheck.report.diagnosis_text import diagnosis_text

RNG = np.random.default_rng(0)
TIED = np.r_[RNG.normal(0, 1, 150), RNG.normal(4, 1, 150), np.full(40, 2.5)]
NOISE = RNG.standard_normal((340, 3))


def spike_at(means):
    """Three components, of which the last is narrow in the last column."""
    covariances = np.array([np.eye(len(means[0]))] * 3)
    covariances[2, -1, -1] = 1e-3
    return {"weights": [0.44, 0.44, 0.12], "means": means, "covariances": covariances}


def red(found):
    plot = found.picture.plot
    return [each for each in (*plot.series, *plot.rules) if each.colour == "red"]


def test_a_spike_is_marked_and_does_not_flatten_the_histogram(read):
    found = ec.diagnose(spike_at([[0], [4], [2.5]]), TIED, columns=["dose"])
    plot = found.picture.plot
    assert max(plot.series[0].y) > 0.7 * (plot.y.high or max(max(s.y) for s in plot.series))
    assert [(rule.x, rule.label) for rule in red(found)] == [
        (pytest.approx(2.5), "component 3, collapsing")
    ]
    advice = "Component 3 has shrunk onto the 40 rows where 'dose' is 2.5."
    assert f"What to do. {advice}" in read(diagnosis_html(found, "t.csv")).text
    assert advice in diagnosis_text(found)


def test_the_guilty_column_is_drawn_although_others_separate_better():
    frame = pd.DataFrame(NOISE + np.outer(TIED > 2.5, [9, 9, 0]), columns=list("abc"))
    means = [[0, 0, 0, 0], [9, 9, 0, 4], [0, 0, 0, 2.5]]
    found = ec.diagnose(spike_at(means), frame.assign(dose=TIED))
    assert found.picture.plot.y.label == "dose"
    dots = next(series for series in red(found) if series.mark == "points")
    assert dots.y == pytest.approx([2.5] * 40)


def test_a_collapse_onto_collinear_columns_names_them():
    rows = NOISE + np.outer(np.arange(340) < 30, [8, 0, 8])
    rows[:30, 2] = rows[:30, 0]
    fit = {"weights": [0.1, 0.9], "means": [[8, 0, 8], [0, 0, 0]], "covariances": [np.eye(3)] * 2}
    found = ec.diagnose(fit, rows)
    assert "Component 1 has shrunk onto about 30 rows in which 'x0' and 'x2'" in found.advice
    assert (found.picture.plot.x.label, found.picture.plot.y.label) == ("x0", "x2")


def test_a_component_that_only_empties_is_not_blamed_on_rows():
    fit = {"weights": [0.5, 0.5], "means": [[2], [900]], "covariances": [[[4]], [[1]]]}
    found = ec.diagnose(fit, TIED)
    assert "loses all its weight" in found.verdict
    assert found.advice == "Start EM from somewhere else, or fit fewer components."
    assert not red(found)


def test_a_line_through_capped_values_is_marked():
    fit = {"weights": [0.8, 0.2], "intercepts": [0, 1], "slopes": [[1], [0]]}
    y = np.minimum(NOISE[:, 0] + 0.1 * NOISE[:, 1], 1)
    found = ec.diagnose(fit | {"variances": [0.1, 1e-3]}, NOISE[:, :1], response=y)
    assert f"component 2 passes through {(y == 1).sum()} rows" in found.advice
    assert red(found)[-1].y == pytest.approx([1, 1])


def test_a_regression_is_drawn_where_its_components_differ():
    sign = np.where(np.arange(340) % 2, 1, -1)
    y = 8 * NOISE[:, 0] + sign * NOISE[:, 1] + 0.1 * NOISE[:, 2]
    plot = ec.diagnose_data(NOISE[:, :2], "regression-mixture", response=y, starts=4).picture.plot
    assert plot.x.label == "x1"
    for dots in plot.series[:2]:  # the steep covariate does not blur them
        assert abs(np.corrcoef(dots.x, dots.y)[0, 1]) > 0.98


def test_a_poisson_mixture_is_drawn_over_the_frequencies_of_its_telling_column():
    rng = np.random.default_rng(1)
    rows = rng.poisson(np.c_[np.full(2000, 50), rng.choice([1, 9], 2000)])
    plot = ec.diagnose_data(rows, "poisson-mixture", starts=3).picture.plot
    drawn = {series.label: np.array(series.y) for series in plot.series}
    assert plot.x.label == "x1"
    assert drawn["data"][::2].tolist() == np.bincount(rows[:, 1]).tolist()
    assert (np.abs(drawn["expected"] - drawn["data"][::2]) < 4 * drawn["expected"] ** 0.5 + 2).all()


def test_a_chain_is_drawn_in_order_and_its_collapse_is_marked():
    chain = {"initial": [0.4, 0.3, 0.3], "transitions": 0.85 * np.eye(3) + 0.05}
    found = ec.diagnose(chain | dict(list(spike_at([[0], [4], [2.5]]).items())[1:]), TIED)
    assert "State 3 has shrunk onto the 40 rows" in found.advice
    assert red(found)[0].x == tuple(range(301, 341))


def test_latent_classes_are_drawn_by_their_answers():
    rng = np.random.default_rng(0)
    agrees = rng.random((600, 4)) < rng.choice([0.1, 0.8], (600, 1))
    frame = pd.DataFrame(np.where(agrees, "yes", "no"), columns=list("abcd"))
    found = ec.diagnose_data(frame, "latent-class", starts=3)
    overall, _, first, *_ = found.picture.plot.series
    assert list(found.picture.plot.y.ticks) == [f"{item} = yes" for item in "abcd"]
    assert overall.x == pytest.approx(agrees.mean(axis=0))
    assert first.x == pytest.approx(found.parameters["probabilities"][0, :, 1])


def test_a_fit_that_converges_in_one_step_crosses_the_line(read):
    found = ec.diagnose({"mean": [1, 1, 1], "covariance": np.eye(3)}, NOISE)
    assert found.steps_remaining == 1
    paths = [attrs for tag, attrs in read(diagnosis_html(found, "")).elements if tag == "path"]
    line = next(p["d"] for p in reversed(paths[:-2]) if p["class"] == "line blue" and "." in p["d"])
    rule = next(p["d"] for p in paths if "dotted" in p["class"])
    _, first, _, last = map(float, line[1:].split())
    assert first < float(rule.partition("H")[0].split()[1]) < last  # y grows downwards


@pytest.mark.parametrize("steps", [None, 3])
def test_an_incomplete_normal_is_not_told_about_components(steps):
    rows = NOISE[:60].copy()
    rows[:, 1] = 2 * rows[:, 0]
    rows[20:30, 0] = rows[30:, 1] = np.nan
    found = ec.diagnose_data(rows, "incomplete-normal", max_steps=steps)
    assert found.status == ("undetermined" if steps else "collapsed")
    assert "Leave" in found.advice
    assert "component" not in diagnosis_text(found)


def test_a_name_keeps_its_spelling_and_loses_its_control_characters(read):
    name = "نمره\u200cها `$a$`"
    found = ec.diagnose(spike_at([[0], [4], [2.5]]), TIED, columns=[f"{name}\x1b\u202e"])
    for text in (read(diagnosis_html(found, "")).text, diagnosis_text(found)):
        assert f"{name}\\x1b\\u202e" in text
        assert not any(shown in text for shown in ("u200c", "\x1b", "\u202e"))
