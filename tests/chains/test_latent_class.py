"""Latent classes, against an EM written out here and a published fit."""

import numpy as np
import pandas as pd
import pytest

import emcheck as ec
from emcheck.families.mixture import Mixture

# Stouffer and Toby (1951): how many of 216 people gave each pattern of four answers.
PATTERNS = np.array([[int(bit) for bit in f"{15 - i:04b}"] for i in range(16)])
PEOPLE = np.array([42, 23, 6, 25, 6, 24, 7, 38, 1, 4, 1, 6, 2, 9, 2, 20])


def plain_step(answers, counts, weights, probabilities):
    """For any number of categories. A missing answer matches none, and so drops out."""
    matches = answers[:, :, None] == np.arange(probabilities.shape[2])
    joint = weights * np.where(matches[:, None], probabilities, 1).prod(axis=(2, 3))
    shares = joint / joint.sum(axis=1, keepdims=True) * counts[:, None]
    seen = np.einsum("nk,njc->kjc", shares, matches)
    loglik = counts @ np.log(joint.sum(axis=1))
    return shares.sum(axis=0) / counts.sum(), seen / seen.sum(axis=2, keepdims=True), loglik


def survey(n=600, classes=2, levels=(2, 3, 4, 2, 3), seed=0):
    rng, model = np.random.default_rng(seed), ec.LatentClass(classes, levels)
    odds = rng.gamma(1.0, size=(classes, *model.exists.shape)) * model.exists
    named = {
        "weights": np.full(classes, 1 / classes),
        "probabilities": odds / odds.sum(2)[..., None],
    }
    return named, model.sample(rng, model.pack(named), n, 1)[0]


@pytest.mark.parametrize("classes", [1, 3, 9, 17])
def test_a_step_with_missing_answers_is_the_textbooks(classes):
    named, answers = survey(classes=classes)
    answers[np.random.default_rng(1).random(answers.shape) < 0.2] = np.nan
    model = ec.LatentClass(classes, (2, 3, 4, 2, 3))
    image, loglik = model.sweeper(answers[None])(model.pack(named)[None])
    *expected, total = plain_step(answers, np.ones(600), *named.values())
    assert image[0] == pytest.approx(model.pack(dict(zip(named, expected, strict=True))))
    assert 600 * loglik[0] == pytest.approx(total)


def test_role_conflict_has_the_published_fit_and_plain_ems_rate():
    found = ec.diagnose_data(PATTERNS, "latent-class", counts=PEOPLE, starts=5)
    weights, probabilities = found.parameters.values()
    assert (found.status, found.rows) == ("converged", 216)
    assert found.loglik == pytest.approx(-504.467670, abs=1e-6)
    assert weights[1] == pytest.approx(0.279246, abs=1e-6)
    published = [0.993193, 0.939764, 0.926531, 0.769132]
    assert probabilities[1, :, 1] == pytest.approx(published, abs=1e-6)

    point, errors = (np.array([0.5, 0.5]), probabilities), []
    for _ in range(150):
        point = plain_step(PATTERNS, PEOPLE, *point)[:2]
        errors.append(point[0][0] - weights[0])
    assert errors[-1] / errors[-2] == pytest.approx(found.rate, abs=1e-4)


def test_answers_may_be_words_or_any_whole_numbers_and_a_fit_reads_back():
    _, answers = survey()
    words = pd.DataFrame(np.array(["a", "b", "c", "d"])[answers.astype(int)], columns=list("pqrst"))
    coded = ec.diagnose_data(answers, "latent-class", starts=3)
    for data in (words, answers + 1, answers * [2, 1, 5, 1, 1] - [1, 0, 0, -1, 0]):
        found = ec.diagnose_data(data, "latent-class", starts=3)
        assert found.loglik == pytest.approx(coded.loglik)
        assert len(found.estimates) == 2 + 2 * 14
        assert ec.diagnose(found.polished(), data).status == "converged"


def test_bic_counts_only_the_categories_that_exist():
    found = ec.diagnose_data(survey()[1], "latent-class", components=[1, 2], starts=3)
    assert [candidate.free_parameters for candidate in found.comparison] == [9, 19]


def test_one_probability_for_each_item_is_that_of_its_second_answer():
    fit = {"weights": [0.7, 0.3], "probabilities": [[0.7, 0.3, 0.4, 0.1], [0.99, 0.9, 0.9, 0.8]]}
    found = ec.diagnose(fit, PATTERNS, counts=PEOPLE)
    assert found.loglik == pytest.approx(-504.467670, abs=1e-6)
    assert found.loglik - found.given_loglik < 3


def test_an_answer_that_a_class_never_gives_is_a_normal_outcome():
    named, _ = survey()
    named["probabilities"][:, 0, :2] = [[1, 0], [0, 1]]
    model = ec.LatentClass(2, (2, 3, 4, 2, 3))
    answers = model.sample(np.random.default_rng(0), model.pack(named), 300, 1)[0]
    found = ec.diagnose_data(answers, "latent-class", starts=5)
    on_edge = [row for row in found.estimates if row.value in (0, 1)]
    assert found.status == "converged"
    assert on_edge
    assert all(row.standard_error is None for row in on_edge)


def test_more_classes_than_the_table_can_tell_apart_are_undetermined():
    found = ec.diagnose_data(survey(levels=(2, 2))[1], "latent-class", starts=3)
    assert found.status == "undetermined"


def test_a_column_of_names_is_not_taken_for_an_item():
    frame = pd.DataFrame(survey(100)[1], columns=list("pqrst"))
    frame["who"] = [f"person {i}" for i in range(100)]
    assert ec.diagnose_data(frame, "latent-class", starts=1).columns == tuple("pqrst")
    frame.loc[1, "who"] = "person 0"
    with pytest.raises(ec.InputError, match="'who' has 99 categories"):
        ec.diagnose_data(frame, "latent-class")


@pytest.mark.parametrize("name", ["latent-class", "poisson-mixture"])
def test_the_exact_information_is_what_differences_of_the_likelihood_show(name, monkeypatch):
    rng, (_, rows) = np.random.default_rng(2), survey()
    if name == "latent-class":
        rows[rng.random(rows.shape) < 0.1] = np.nan
    else:  # with a rate on its edge
        rows = rng.poisson(rng.choice([[0, 3], [4, 5]], 600))
    counts = rng.integers(1, 4, len(rows))
    exact = ec.diagnose_data(rows, name, counts=counts, starts=3)
    monkeypatch.setattr(Mixture, "information", lambda *_: None)
    other = ec.diagnose(exact.polished(), np.repeat(rows, counts, axis=0))
    assert exact.rate == pytest.approx(other.rate, abs=1e-6)
    for key, errors in exact.standard_errors.items():
        assert np.ma.filled(errors, 0) == pytest.approx(
            np.ma.filled(other.standard_errors[key], 0), abs=1e-5
        )


def test_a_column_of_counts_is_not_taken_for_an_item():
    table = np.column_stack([PATTERNS, PEOPLE])
    with pytest.raises(ec.InputError, match=r"'x4' may say how often.*--counts"):
        ec.diagnose_data(table, "latent-class")
    with pytest.raises(ec.InputError, match=r"'x4' has 12 categories in 17 rows.*--counts"):
        ec.diagnose_data(np.vstack([table, table[0]]), "latent-class")
