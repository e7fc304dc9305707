"""A model with only the required methods: its population's error is carried into the verdict."""

import numpy as np
import pytest
from emcheck.theorems import general_claims

import emcheck as ec

EXACT = ec.Setting(ec.SymmetricMixture(), [1.5], 0.4).oracle


class BareMixture(ec.Model):
    simulation_size = 2**14

    def sample(self, rng, theta, n, size):
        return theta * rng.choice([-1, 1], (size, n)) + rng.standard_normal((size, n))

    def log_likelihood(self, theta, data):
        return np.logaddexp(-((data - theta) ** 2) / 2, -((data + theta) ** 2) / 2).mean(axis=1)

    def e_step(self, theta, data):
        return (np.tanh(theta * data) * data).mean(axis=1, keepdims=True)

    def m_step(self, expectations):
        return expectations

    def q(self, theta, expectations):
        return (theta * expectations - theta**2 / 2)[:, 0]


class Noisy(BareMixture):
    simulation_size = 2**5


class Damped(BareMixture):
    def m_step(self, expectations):
        return 0.95 * expectations


def family_of(model):
    return ec.family("bare", radius=ec.among(0.4))(lambda radius: ec.Setting(model, [1.5], radius))


def general(id, model):
    (claim,) = [claim for claim in general_claims(family_of(model)) if claim.id == id]
    return ec.check(claim)


@pytest.mark.parametrize(("factor", "verdict"), [(1, "supported"), (2, "refuted")])
def test_only_a_gap_beyond_the_error_refutes(factor, verdict):
    claim = ec.always()(lambda setting: ec.close(setting.oracle.gamma, factor * EXACT.gamma))
    result = ec.check(claim, model=family_of(BareMixture()))
    assert result.verdict == verdict
    assert 0 < result.simulation_error < 0.5


def test_theorem_3_1_is_inconclusive_when_the_error_swamps_it():
    assert general("theorem-3.1", BareMixture()).verdict == "supported"
    assert general("theorem-3.1", Noisy()).verdict == "inconclusive"


def test_a_wrong_m_step_is_refuted():
    assert general("note-ascent", Damped()).verdict == "refuted"


def test_rates_come_with_honest_standard_errors():
    found = ec.rates(BareMixture(), [1.5], 0.4).oracle
    error = found.standard_errors["gamma"]
    assert abs(found.gamma - EXACT.gamma) < 4 * error < 0.2 * EXACT.gamma


@pytest.mark.parametrize(
    ("shift", "verdict"), [(1, "supported"), (-1e-3, "inconclusive"), (-1, "refuted")]
)
def test_low_coverage_must_outlast_the_error(shift, verdict):
    estimate = ec.Setting(BareMixture(), [1.5], 0.4).oracle.gamma

    @ec.with_probability(delta=ec.among(0.2))
    def bound(size, setting, delta):
        return ec.at_most(np.full(size, setting.oracle.gamma), estimate + shift)

    assert ec.check(bound, model=family_of(BareMixture())).verdict == verdict


@pytest.mark.parametrize("method", ["m_step", "q", "log_likelihood"])
def test_a_wrong_shape_names_the_method(method):
    def pooled(self, *arguments):
        return getattr(BareMixture, method)(self, *arguments).sum(axis=-1)

    with pytest.raises(ec.InputError, match=f"Pooled.{method} gave shape"):
        ec.rates(
            type("Pooled", (BareMixture,), {method: pooled})(), [1.5], 0.4, data=[1.0, -2.0, 1.4]
        )
