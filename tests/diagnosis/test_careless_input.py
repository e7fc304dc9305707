"""Ways of handing over a model or a table that must not end in a confident wrong answer."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import emcheck as ec

CLASSES = {"weights": [0.6, 0.4], "probabilities": [[[0.8, 0.2]] * 4, [[0.25, 0.75]] * 4]}
UNEVEN = {
    "weights": [0.6, 0.4],
    "probabilities": [
        [[0.8, 0.2, 0]] * 3 + [[0.6, 0.3, 0.1]],
        [[0.25, 0.75, 0]] * 3 + [[0.2, 0.3, 0.5]],
    ],
}
CHAIN = {"initial": [0.5, 0.5], "transitions": [[0.9, 0.1], [0.2, 0.8]], "rates": [[2], [6]]}


def subclass_of(kind):
    return type("Mine", (kind,), {})


def draw(model, truth):
    return model.sample(np.random.default_rng(1), model.pack(truth), 300, 1)[0]


@pytest.mark.parametrize(
    ("kind", "sizes", "truth"),
    [
        (ec.LatentClass, (2, (2, 2, 2, 2)), CLASSES),
        (ec.LatentClass, (2, (2, 2, 2, 3)), UNEVEN),
        (ec.PoissonHMM, (2,), CHAIN),
    ],
)
def test_a_subclass_keeps_its_familys_constraints(kind, sizes, truth):
    data = draw(kind(*sizes), truth)
    exact = ec.diagnose(truth, data, model=kind(*sizes))
    found = ec.diagnose(truth, data, model=subclass_of(kind)(*sizes))
    assert found.status == exact.status == "stopped-early"
    assert (found.rate, found.distance) == pytest.approx((exact.rate, exact.distance), rel=1e-4)
    assert found.bic is None or found.bic == pytest.approx(exact.bic)


@pytest.mark.parametrize(
    ("kind", "sizes", "truth", "shift", "message"),
    [
        (ec.LatentClass, (2, (2, 2, 2, 2)), CLASSES, 1, "codes"),
        (ec.LatentClass, (2, (2, 2, 2, 2)), CLASSES, -1, "codes"),
        (ec.PoissonHMM, (2,), CHAIN, 0.5, "whole numbers"),
    ],
)
def test_a_subclass_is_refused_data_that_its_family_cannot_emit(kind, sizes, truth, shift, message):
    with pytest.raises(ec.InputError, match=message):
        ec.diagnose(truth, draw(kind(*sizes), truth) + shift, model=subclass_of(kind)(*sizes))


def patterns(items):
    table = pd.DataFrame(list(product([0, 1], repeat=items))).add_prefix("item ")
    return table.assign(people=np.resize([9, 3, 3, 1, 5], len(table)))


@pytest.mark.parametrize(
    ("model", "table", "counts"),
    [
        ("poisson-mixture", {"claims": range(12), "policies": range(60, 0, -5)}, "policies"),
        ("poisson-mixture", {"kicks": range(5), "corps": [109, 65, 22, 3, 1]}, "corps"),
        ("poisson-mixture", {"men": [80, 41, 9, 7, 1, 1], "visits": [1, 0, 2, 3, 4, 11]}, "men"),
        ("gaussian-mixture", {"size": np.arange(7) / 10, "crabs": [1, 8, 4, 9, 20, 7, 2]}, "crabs"),
        ("latent-class", patterns(4), "people"),
        ("latent-class", patterns(7).sample(50, random_state=0), "people"),
    ],
)
def test_a_table_of_frequencies_must_name_its_counts(model, table, counts):
    table, quick = pd.DataFrame(table), {"components": 1, "starts": 1}
    with pytest.raises(ec.InputError, match=f"'{counts}' may say how often"):
        ec.diagnose_data(table, model, **quick)
    assert ec.diagnose_data(table, model, counts=counts, **quick).rows == table[counts].sum()
    assert ec.diagnose_data(table, model, columns=list(table), **quick).rows == len(table)


@pytest.mark.parametrize("name", ["year", "id", "other"])
def test_counts_with_a_row_for_each_year_or_subject_are_data(name):
    counts = np.random.default_rng(0).poisson(9, (2, 40))
    table = pd.DataFrame({name: counts[1] if name == "other" else range(40), "n": counts[0]})
    assert ec.diagnose_data(table, "poisson-mixture", components=1, starts=1).rows == 40


class Imputing:
    """The mean of a unit normal with missing values, which it fills in where they are."""

    def step(self, data, start):
        data[np.isnan(data)] = start["mean"]
        return {"mean": data.mean()}

    def log_likelihood(self, data, parameters):
        return -np.nansum((data - parameters["mean"]) ** 2 + 1.8379) / 2


def test_a_step_that_changes_the_data_is_refused_before_it_changes_the_users():
    data = np.array([0.3, np.nan, 1.2, np.nan, -0.4])
    with pytest.raises(ec.InputError, match="change the data"):
        ec.diagnose({"mean": 2.0}, data, model=Imputing())
    assert np.isnan(data).sum() == 2


def test_a_mean_log_likelihood_is_refused():
    class Averaging(Imputing):
        def log_likelihood(self, data, parameters):
            return super().log_likelihood(data, parameters) / len(data)

    with pytest.raises(ec.InputError, match="return the sum"):
        ec.diagnose({"mean": 0.5}, np.random.default_rng(0).normal(size=99), model=Averaging())


def test_a_pipeline_takes_a_column_of_counts():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"mass": rng.normal(np.repeat([0, 4], 40)), "n": rng.integers(1, 4, 80)})
    repeated = table.loc[table.index.repeat(table["n"]), ["mass"]]
    fit = make_pipeline(StandardScaler(), GaussianMixture(2, random_state=0)).fit(repeated)
    counted, plain = ec.diagnose(fit, table, counts="n"), ec.diagnose(fit, repeated)
    assert (counted.loglik, counted.rate) == pytest.approx((plain.loglik, plain.rate))
