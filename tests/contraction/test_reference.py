"""Values from an independent implementation, at their own tolerances and with no absolute one."""

import json
from pathlib import Path

import numpy as np
import pytest

import emcheck as ec
from emcheck.models.named import named_model

REFERENCE = Path(__file__).parents[1] / "reference"
ORACLE = json.loads((REFERENCE / "oracle.json").read_text())
SAMPLES = json.loads((REFERENCE / "samples.json").read_text())
MODEL_OPTIONS = ("sigma", "missing", "weight")


def options(entry, names=(*MODEL_OPTIONS, "outer_radius")):
    return {name: entry[name] for name in names if name in entry}


def through_api(entry, cli):
    data = {"data": REFERENCE / entry["file"]} if "file" in entry else {}
    return ec.rates(
        entry["model"], entry["theta_star"], entry["radius"], **options(entry), **data
    ).to_dict()


def through_cli(entry, cli):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options(entry).items()]
    flags += [f"--data={REFERENCE / entry['file']}"] if "file" in entry else []
    theta = ",".join(map(repr, entry["theta_star"]))
    status, output, _ = cli(
        "rates", entry["model"], f"--theta={theta}", f"--radius={entry['radius']}", *flags, "--json"
    )
    assert status == 0
    return json.loads(output)


def matches(found, entry, key):
    np.testing.assert_allclose(found, entry[key], rtol=entry["rtol"], atol=0, err_msg=key)


@pytest.mark.parametrize("door", [through_api, through_cli])
@pytest.mark.parametrize("entry", ORACLE, ids=lambda entry: entry["model"])
def test_oracle(entry, door, cli):
    found = door(entry, cli)["oracle"]
    for key in ("gamma", "nu", "kappa"):
        matches(found[key], entry, key)


@pytest.mark.parametrize(
    "entry", [entry for entry in ORACLE if "step" in entry], ids=lambda entry: entry["model"]
)
def test_population_step(entry):
    truth = np.array(entry["theta_star"])
    population = named_model(entry["model"], **options(entry, MODEL_OPTIONS)).population(truth)
    offset = population.given((entry["theta"] - truth)[None, None]).maximiser()[0, 0]
    matches(truth + offset, entry, "step")
    if "step_minus_theta_star" in entry:
        matches(offset, entry, "step_minus_theta_star")


@pytest.mark.parametrize("entry", SAMPLES, ids=lambda entry: entry["file"])
def test_sample(entry, cli):
    found = through_cli(entry, cli)["sample"]
    for key in ("gamma", "nu", "error", "fixed_point", "rate"):
        matches(found[key], entry, key)
    if entry["model"] == "missing-covariates":
        assert (found["gamma_upper"], found["supremum"]) == (None, "searched")
        return
    assert found["supremum"] == "enclosed"
    assert found["gamma_upper"] >= entry["gamma"]
    if entry["gamma_certified"] and len(entry["theta_star"]) <= 3:
        assert found["gamma_upper"] <= entry["gamma"] * (1 + 1e-6)


@pytest.mark.parametrize("entry", SAMPLES, ids=lambda entry: entry["file"])
def test_ten_steps(entry):
    data = np.genfromtxt(REFERENCE / entry["file"], delimiter=",", skip_header=1, ndmin=2)
    model = named_model(entry["model"], **options(entry, MODEL_OPTIONS))
    matches(ec.run_em(model, data, entry["theta0"], steps=10).final, entry, "theta_after_10_steps")
