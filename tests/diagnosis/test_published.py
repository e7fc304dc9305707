"""Published EM results on real data. The data are not ours to ship, so these may be skipped."""

import json
from pathlib import Path

import numpy as np
import pytest

import emcheck as ec

REFERENCE = Path(__file__).parents[2].parent / "shared" / "reference"
pytestmark = pytest.mark.skipif(not REFERENCE.exists(), reason="no published data here")


def waiting(v):
    return {"weights": [v[0], 1 - v[0]], "means": [[v[1]], [v[2]]], "covariances": [[v[3] ** 2]]}


def eruptions(v):
    return {
        "weights": [v[0], v[1], 1 - v[0] - v[1]],
        "means": np.reshape(v[2:8], (3, 2)),
        "covariances": [v[8:10], v[9:]],
    }


def lines(v):
    return {
        "weights": [v[0], 1 - v[0]],
        "intercepts": [v[1], v[3]],
        "slopes": [[v[2]], [v[4]]],
        "variances": np.square(v[5:]),
    }


def trivariate(v):
    return {"mean": v[:3], "covariance": np.array(v)[[[3, 4, 5], [4, 6, 7], [5, 7, 8]]]}


ENTRIES = {
    "faithful_mixtools": (ec.GaussianMixture(2, 1, "tied"), waiting, ["waiting"], None),
    "faithful_mclust": (ec.GaussianMixture(3, 2, "tied"), eruptions, None, None),
    "co2_mixreg": (ec.RegressionMixture(2), lines, ["CO2", "GNP"], "CO2"),
    "cholesterol": (ec.IncompleteNormal(3), trivariate, None, None),
}


def load(name):
    entry = json.loads((REFERENCE / "published.json").read_text(encoding="utf-8"))[name]
    model, named, columns, response = ENTRIES[name]
    return entry, model, named, ec.read_table(REFERENCE / entry["data"], columns), response


@pytest.mark.parametrize("name", ["faithful_mixtools", "co2_mixreg", "cholesterol"])
def test_the_published_iterate(name):
    entry, model, named, table, _ = load(name)
    steps = entry["published"]["iterations"]
    final = ec.run_em(model, table.values, model.pack(named(entry["start"])), steps).final
    assert final == pytest.approx(model.pack(named(entry["published"]["par"])), rel=1e-6, abs=1e-6)
    exact = entry["recomputed"][f"par_after_{steps}_steps"]
    assert final == pytest.approx(model.pack(named(exact)), rel=1e-11)


@pytest.mark.parametrize("name", ENTRIES)
def test_the_fixed_point_and_rate(name):
    entry, model, named, table, response = load(name)
    found, expected = (
        ec.diagnose(named(entry["start"]), table, response=response),
        entry["recomputed"],
    )
    assert found.rate == pytest.approx(expected["rate"], abs=1e-6)
    theta = model.pack(found.parameters)
    assert theta == pytest.approx(model.pack(named(expected["fixed_point"])), rel=1e-9)
    if "loglik" in expected:
        assert found.loglik == pytest.approx(expected["loglik"], abs=1e-8)
    else:
        constant = np.isfinite(table.values).sum() * np.log(2 * np.pi)
        deviance = -2 * found.loglik - constant
        assert deviance == pytest.approx(expected["minus2loglik_without_2pi"], abs=1e-6)


@pytest.mark.parametrize("name", ENTRIES)
def test_random_starts_find_the_published_maximum(name):
    entry, model, _, table, response = load(name)
    options = {key: getattr(model, key, None) for key in ("components", "covariance_type")}
    found = ec.diagnose_data(table, model.name, response=response, **options)
    assert found.status == "converged"
    assert found.rate == pytest.approx(entry["recomputed"]["rate"], abs=1e-6)
