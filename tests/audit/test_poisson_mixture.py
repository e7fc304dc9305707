"""The audit of a Poisson mixture, on code that is written here."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp, softmax

import emcheck as ec
from emcheck.audit import laws


class Counts:
    model = "poisson-mixture"

    def joint(self, data, parameters):
        each = stats.poisson.logpmf(data[:, None], parameters["rates"]).sum(axis=2)
        return each + np.log(parameters["weights"])

    def log_likelihood(self, data, parameters):
        return logsumexp(self.joint(data, parameters), axis=1).sum()

    def step(self, data, start):
        shares = softmax(self.joint(data, start), axis=1)
        if not (mass := shares.sum(axis=0)).all():
            raise ValueError("a component is empty")
        return {"weights": mass / len(data), "rates": shares.T @ data / mass[:, None]}


class Smoothed(Counts):
    def step(self, data, start):
        end = super().step(data, start)
        return end | {"rates": end["rates"] + 1e-4}


class WithoutFactorials(Counts):
    def log_likelihood(self, data, parameters):
        return super().log_likelihood(data, parameters) - (stats.poisson.logpmf(data, 1) + 1).sum()


def check(adapter, law):
    return ec.check(next(claim for claim in laws(adapter) if claim.id == law))


@pytest.mark.parametrize("law", ["m-step", "likelihood", "domain", "rate", "equivariance"])
def test_sound_code_passes(law):
    assert (result := check(Counts, law)).verdict == "supported", result


@pytest.mark.parametrize(
    ("adapter", "law"), [(Smoothed, "m-step"), (WithoutFactorials, "likelihood")]
)
def test_a_fault_is_refuted(adapter, law):
    assert check(adapter, law).verdict == "refuted"
