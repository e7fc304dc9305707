"""Correct implementations, in several styles, must raise no alarm."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import emcheck as ec
from emcheck.audit import MixtureClass, laws


def verdicts(implementation, seed=1, only=None):
    return {
        (claim.id, model.name): ec.check(claim, model=model, seed=seed)
        for claim in laws(implementation)
        for model in claim.models
        if only is None or claim.id in only
    }


def alarms(results):
    assert results
    return [result for result in results.values() if result.verdict != "supported"]


class Plain:
    """Full covariances, with a guard against empty components, as people write it."""

    dtype = "float64"

    def joint(self, data, parameters):
        columns = []
        for weight, mean, covariance in zip(*parameters.values(), strict=True):
            root = np.linalg.cholesky(covariance.astype(self.dtype))
            white = np.linalg.solve(root, (data.astype(self.dtype) - mean.astype(self.dtype)).T)
            constant = np.log(weight) - np.log(np.diag(root) * np.sqrt(2 * np.pi)).sum()
            columns.append(constant - (white**2).sum(axis=0) / 2)
        return np.array(columns, dtype=self.dtype).T

    def responsibilities(self, data, parameters):
        return softmax(self.joint(data, parameters), axis=1)

    def log_likelihood(self, data, parameters):
        return logsumexp(self.joint(data, parameters), axis=1).sum()

    def update(self, data, posterior):
        mass = posterior.sum(axis=0) + 1e-15
        means = posterior.T @ data / mass[:, None]
        pairs = zip(means, (posterior / mass).T, strict=True)
        return mass / len(data), means, [((data - m).T * r) @ (data - m) for m, r in pairs]

    def step(self, data, start):
        posterior = self.responsibilities(data, start)
        if posterior.sum(axis=0).min() < 1e-6:
            raise ValueError("a component is empty")
        weights, means, covariances = self.update(data.astype(self.dtype), posterior)
        np.linalg.cholesky(covariances)
        return {"weights": weights, "means": means, "covariances": covariances, "note": "fine"}


class SinglePrecision(Plain):
    dtype = "float32"


class Bayesian(Plain):
    """A Dirichlet(3) prior, and a normal-inverse-Wishart one with d + 2 degrees of freedom."""

    def update(self, data, posterior):
        d, mass = data.shape[1], posterior.sum(axis=0)
        covariances, centres = [], posterior.T @ data / mass[:, None]
        for centre, shares, count in zip(centres, posterior.T, mass, strict=True):
            scatter = ((data - centre).T * shares) @ (data - centre)
            away = 0.5 * count / (0.5 + count) * np.outer(centre - 1, centre - 1)
            covariances.append((2 * np.eye(d) + scatter + away) / (count + (d + 2) + d + 2))
        means = (mass[:, None] * centres + 0.5) / (mass[:, None] + 0.5)
        return (mass + 2) / (mass + 2).sum(), means, covariances

    def objective(self, data, start):
        counts = {"weight_count": 2, "mean_count": 0.5, "covariance_count": 2 * data.shape[1] + 4}
        return {**counts, "mean": np.ones(data.shape[1]), "scatter": 2 * np.eye(data.shape[1])}


@pytest.mark.parametrize(
    ("adapter", "seed"),
    [
        (Bayesian, 1),
        *(
            pytest.param(a, s, marks=pytest.mark.slow)
            for a in (Plain, SinglePrecision)
            for s in (1, 2)
        ),
    ],
)
def test_correct_adapters_pass_every_law_that_applies(adapter, seed):
    results = verdicts(adapter, seed)
    assert not alarms(results)
    # The law of float32 does not apply under a prior.
    assert len(results) == (10 if adapter is Bayesian else 11)


def test_a_prior_that_is_not_declared_is_refuted():
    silent = SimpleNamespace(step=Bayesian().step)
    assert "wrong step" in verdicts(silent, only=["m-step"])["m-step", "full"].witness.part


@pytest.mark.slow
def test_a_slow_step_is_still_consistent():
    def step(data, start):
        end = Plain().step(data, start)
        return end | {"means": start["means"] + 0.15 * (end["means"] - start["means"])}

    assert not alarms(verdicts(SimpleNamespace(step=step), only=["consistency", "fixed-point"]))


def test_a_fit_that_fails_is_refuted_unless_a_collapse_is_near():
    def refusing(when):
        def fit(data, start, limit):
            if when(len(data), *start["means"].shape):
                raise ValueError("collapsed")
            return start | {"log_likelihood": Plain().log_likelihood(data, start)}

        adapter = SimpleNamespace(step=Plain().step, fit=fit)
        return verdicts(adapter, only=["likelihood"])["likelihood", "full"].verdict

    assert refusing(lambda n, k, d: k > 1 and n < 10 * k * (d + 2)) == "supported"
    assert refusing(lambda n, k, d: k == 1) == "refuted"


class Lookalike:
    """GaussianMixture's interface on other code, with no covariance types and no warm start."""

    def __init__(self, n_components, weights_init, means_init, precisions_init, max_iter, tol=1e-9):
        self.max_iter, self.tol = max_iter, tol
        self.weights_, self.means_ = weights_init, means_init
        self.covariances_ = np.linalg.inv(precisions_init)

    @property
    def state(self):
        return {"weights": self.weights_, "means": self.means_, "covariances": self.covariances_}

    def score(self, X):
        return Plain().log_likelihood(X, self.state) / len(X)

    def fit(self, X):
        for _ in range(self.max_iter):
            before = self.score(X)
            self.weights_, self.means_, covariances, _ = Plain().step(X, self.state).values()
            self.covariances_ = np.array(covariances)
            self.converged_ = abs(self.score(X) - before) < self.tol
            if self.converged_:
                break


@pytest.mark.parametrize("law", ["likelihood", "restart", "domain"])
def test_a_class_with_part_of_the_interface_passes(law):
    assert not alarms(verdicts(Lookalike, only=[law]))


@pytest.mark.slow
def test_a_strict_tolerance_passes_the_law_of_convergence():
    mixture = pytest.importorskip("sklearn.mixture")
    strict = MixtureClass(mixture.GaussianMixture, [{"tol": 1e-9, "reg_covar": 1e-6}])
    assert not alarms(verdicts(strict, only=["converged", "converged/rule"]))


@pytest.mark.parametrize("model", ["tied", "regression-mixture", "incomplete-normal"])
def test_our_own_models_pass_the_quick_laws(model):
    for claim in laws("emcheck"):
        if claim.id in ("rate", "equivariance", "domain"):
            assert (result := ec.check(claim, model=model)).verdict == "supported", result


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_our_own_models_pass_every_law(seed):
    assert not alarms(verdicts("emcheck", seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 11))
def test_scikit_learn_passes_both_halves_of_the_step(seed):
    pytest.importorskip("sklearn")
    assert not alarms(verdicts("sklearn", seed, only=["e-step", "m-step"]))
