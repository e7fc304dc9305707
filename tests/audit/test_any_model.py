"""The laws that need no textbook, on models that emcheck does not know."""

import json
import runpy
import sys
from types import SimpleNamespace
from typing import ClassVar

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp, softmax

import emcheck as ec
from emcheck.audit import laws


class ZeroInflated:
    """A count is zero with some probability, and otherwise Poisson. Its parameters are scalars."""

    constraints: ClassVar = {"zero": "unit", "rate": "positive"}

    def example(self, rng, rows):
        counts = rng.poisson(2.0, rows) * (rng.random(rows) > 0.3)
        return counts, {"zero": 0.3, "rate": 2.0}

    def log_likelihood(self, data, parameters):
        zero, rate = parameters["zero"], parameters["rate"]
        return np.log(zero * (data == 0) + (1 - zero) * stats.poisson.pmf(data, rate)).sum()

    def step(self, data, start):
        hidden = (data == 0) / (1 + (1 / start["zero"] - 1) * np.exp(-start["rate"]))
        return {"zero": hidden.mean(), "rate": data.sum() / (1 - hidden).sum()}


class Censored:
    """Normal values of known spread, far from zero and cut off above. The data are a tuple."""

    constraints: ClassVar = {"spread": "fixed"}

    def example(self, rng, rows):
        values = rng.normal(5e4, 30, rows)
        return (values[values < 5e4], (values >= 5e4).sum()), {"mean": [5e4], "spread": 30.0}

    def log_likelihood(self, data, parameters):
        normal = stats.norm(parameters["mean"][0], parameters["spread"])
        return normal.logpdf(data[0]).sum() + data[1] * normal.logsf(5e4)

    def step(self, data, start):
        z = (5e4 - start["mean"]) / start["spread"]
        beyond = start["mean"] + start["spread"] * stats.norm.pdf(z) / stats.norm.sf(z)
        return start | {"mean": (data[0].sum() + data[1] * beyond) / (len(data[0]) + data[1])}


class TwoBells:
    """A Gaussian mixture with one covariance, which the audit is not told."""

    constraints: ClassVar = {"weights": "simplex", "shape": "positive-definite"}

    def example(self, rng, rows):
        weights, means = np.array([0.6, 0.4]), np.array([[0.0, 0], [3, 1]])
        shape = np.array([[1, 0.3], [0.3, 0.5]])
        data = means[rng.choice(2, rows, p=weights)] + rng.multivariate_normal([0, 0], shape, rows)
        return data, {"weights": weights, "means": means, "shape": shape}

    def joint(self, data, parameters):
        offsets, shape = data[:, None] - parameters["means"], parameters["shape"]
        squares = (offsets @ np.linalg.inv(shape) * offsets).sum(axis=2)
        return np.log(parameters["weights"]) - (squares + np.linalg.slogdet(shape)[1]) / 2

    def log_likelihood(self, data, parameters):
        return logsumexp(self.joint(data, parameters), axis=1).sum()

    def step(self, data, start):
        shares = softmax(self.joint(data, start), axis=1)
        means = shares.T @ data / shares.sum(axis=0)[:, None]
        offsets = data[:, None] - means
        shape = np.einsum("nk,nki,nkj->ij", shares, offsets, offsets) / len(data)
        return {"weights": shares.mean(axis=0), "means": means, "shape": shape}


class BloodGroups(ec.Model):
    """The frequencies of the alleles A and B, from a table of the four blood groups."""

    def groups(self, theta):
        a, b = theta[..., 0], theta[..., 1]
        o = 1 - a - b
        return np.stack([a * (a + 2 * o), b * (b + 2 * o), 2 * a * b, o * o], axis=-1)

    def sample(self, rng, theta, n, size):
        return rng.multinomial(n, self.groups(theta), size)

    def log_likelihood(self, theta, data):
        return (data * np.log(self.groups(theta))).sum(axis=1) / data.sum(axis=1)

    def e_step(self, theta, data):
        shares = data / data.sum(axis=1, keepdims=True)
        return shares[:, :2] * (1 + theta**2 / self.groups(theta)[:, :2]) + shares[:, 2:3]

    def m_step(self, expectations):
        return expectations / 2

    def q(self, theta, expectations):
        others = (2 - expectations.sum(axis=1)) * np.log(1 - theta.sum(axis=1))
        return (expectations * np.log(theta)).sum(axis=1) + others

    def admits(self, theta):
        return (theta > 0).all(axis=1) & (theta.sum(axis=1) < 1)


def altered(base, alter):
    """The adapter, with ``alter(end, start, data)`` applied to each step."""

    def step(self, data, start):
        end = base.step(self, data, start)
        return end | alter(end, start, data)

    return type(base.__name__, (base,), {"step": step})


def check(implementation, law, seed=1):
    return ec.check(next(claim for claim in laws(implementation) if claim.id == law), seed=seed)


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("implementation", "count"),
    [
        (ZeroInflated, 7),
        pytest.param(Censored, 6, marks=pytest.mark.slow),
        pytest.param(TwoBells, 7, marks=pytest.mark.slow),
        (BloodGroups, 7),
    ],
)
def test_sound_code_passes_every_law_that_applies(implementation, count, seed):
    results = [ec.check(claim, seed=seed) for claim in laws(implementation)]
    assert not [result for result in results if result.verdict != "supported"]
    assert len(results) == count


class WrongMaximiser(BloodGroups):
    def m_step(self, expectations):
        return expectations / 2.002


class WrongData(TwoBells):
    def example(self, rng, rows):
        data, truth = super().example(rng, rows)
        return data, truth | {"shape": truth["shape"] ** 2}


FAULTS = {
    "a slight bias": (
        TwoBells,
        lambda e, s, x: {"shape": e["shape"] * 1.001},
        "fixed-point",
        "shape",
    ),
    "a frozen mean": (
        TwoBells,
        lambda e, s, x: {"means": s["means"]},
        "fixed-point",
        "never changes",
    ),
    "a step downhill": (
        ZeroInflated,
        lambda e, s, x: {"rate": e["rate"] * 1.05},
        "ascent",
        "before",
    ),
    "a stray coupling": (
        TwoBells,
        lambda e, s, x: {"means": e["means"] + 0.1 * (e["weights"][0] - s["weights"][0])},
        "rate",
        "symmetric",
    ),
    "an overshoot": (
        ZeroInflated,
        lambda e, s, x: {n: 1.5 * e[n] - s[n] / 2 for n in e},
        "rate",
        "overshoots",
    ),
    "a lost weight": (
        TwoBells,
        lambda e, s, x: {"weights": e["weights"] * 0.9999},
        "domain",
        "sum to one",
    ),
    "a moved constant": (Censored, lambda e, s, x: {"spread": 29.0}, "domain", "spread is fixed"),
    "a changed shape": (
        Censored,
        lambda e, s, x: {"mean": e["mean"][0]},
        "domain",
        "where (1,) is needed",
    ),
    "n - 1": (
        TwoBells,
        lambda e, s, x: {"shape": e["shape"] * len(x) / (len(x) - 1)},
        "equivariance",
        "doubled",
    ),
    "noise": (
        ZeroInflated,
        lambda e, s, x: {"rate": stats.norm.rvs(e["rate"], 1e-4)},
        "restart",
        "repeated",
    ),
    "a typo": (ZeroInflated, lambda e, s, x: s["rat"], "ascent", "raised KeyError"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_refuted(name):
    base, alter, law, words = FAULTS[name]
    result = check(altered(base, alter), law)
    assert result.verdict == "refuted", result
    assert words in result.witness.part


@pytest.mark.parametrize(
    ("faulty", "law"), [(WrongMaximiser, "m-step"), (WrongData, "consistency")]
)
def test_a_fault_outside_an_adapters_step_is_refuted(faulty, law):
    assert check(faulty, law).verdict == "refuted"


class Repairable(ZeroInflated):
    faulty = True

    def step(self, data, start):
        end = super().step(data, start)
        return end | {"rate": end["rate"] + self.faulty * (0.2 * start["zero"] + 1 / len(data))}


def test_each_script_fails_until_the_repair(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(Mine=Repairable, __name__="mine"))
    status, output, _ = cli("audit", "mine:Mine", "--jobs", 1, "--out", "out")
    assert status == 1
    assert "Not checked: e-step" in output
    run = json.loads((tmp_path / "out/results.json").read_text())
    assert {"e-step", "m-step", "sample"} <= {law["id"] for law in run["unchecked"]}
    scripts = {
        r["id"]: tmp_path / "out" / r["reproducer"] for r in run["results"] if r["reproducer"]
    }
    assert scripts.keys() == {"ascent", "fixed-point", "rate", "equivariance"}
    for script in scripts.values():
        with pytest.raises(AssertionError):
            runpy.run_path(script)
    monkeypatch.setattr(Repairable, "faulty", False)
    for script in scripts.values():
        runpy.run_path(script)


def changed(**members):
    return type("Mine", (TwoBells,), members)


@pytest.mark.parametrize(
    ("implementation", "cause"),
    [
        (changed(log_likelihood=None), "also needs a log_likelihood"),
        (
            changed(example=lambda self, rng, rows: rng.random(rows)),
            "and a dict of their parameters",
        ),
        (changed(example=lambda self, rng: None), "example raised TypeError"),
        (changed(constraints={"shape": "positive-definite"}), "weights sums to 1, so declare it"),
        (changed(constraints={"weights": "simplex"}), "shape is symmetric, so declare it"),
        (changed(constraints={"weight": "simplex"}), "constraints names 'weight'"),
        (changed(constraints={"means": "unit"}), "example's means must be"),
        (changed(log_likelihood=lambda self, data, p: data[:, 0]), "log_likelihood returned shape"),
        (changed(log_likelihood=lambda self, data, p: 0.0), "has no curvature"),
        (changed(step=lambda self, data, start: (1, 2)), "must return a dict with weights"),
        (
            SimpleNamespace(step=print, constraints={"a": "unit"}),
            "give its adapter a method example",
        ),
    ],
)
def test_bad_input_is_named(implementation, cause):
    with pytest.raises(ec.InputError, match=cause):
        laws(implementation)
