"""Faults planted in the models' own source, each of which a claim of the catalogue must catch."""

import inspect
import sys
import textwrap

import pytest
from emcheck.theorems import catalogue

import emcheck as ec
from emcheck.models.missing_covariates.patterns import Patterns
from emcheck.models.missing_covariates.population import MissingPopulation
from emcheck.models.missing_covariates.statistics import PatternStatistics
from emcheck.models.quadratic import QuadraticModel
from emcheck.models.surrogate import QuadraticSurrogate
from emcheck.models.symmetric.models import SymmetricModel
from emcheck.models.symmetric.population import MixturePopulation, RegressionPopulation
from emcheck.models.symmetric.sample import SymmetricSample
from emcheck.models.two_normals.surfaces import TwoNormalsSurrogate

CLAIMS = {claim.id: claim for claim in catalogue()}
MIXTURE, REGRESSION = "symmetric-mixture", "symmetric-regression"
MISSING, NORMALS = "missing-covariates", "two-normals"

# fmt: off
FAULTS = {
    "posterior loses its factor 2": (
        SymmetricModel._signed_mean, "(2 / self.sigma**2)", "(1 / self.sigma**2)",
        "equation-5/identity", MIXTURE),
    "posterior divides by σ": (
        SymmetricModel._signed_mean, "self.sigma**2", "self.sigma",
        "theorem-3.2-sharp", REGRESSION),
    "fast step is 1% long": (
        SymmetricModel.stepper, "apply(inverse,", "apply(1.01 * inverse,",
        "note-ascent", MIXTURE),
    "fast step ignores the Gram matrix": (
        SymmetricModel.stepper, "apply(inverse,", "apply(np.eye(len(theta[0])),",
        "theorem-3.2-sharp", REGRESSION),
    "M-step has a ridge": (
        QuadraticModel.m_step, "expectations.moment)", "expectations.moment) / 1.001",
        "note-ascent", MISSING),
    "Q loses its half": (
        QuadraticModel.q, "theta) / 2", "theta)",
        "formulas-4.2/sample", REGRESSION),
    "mixture's noise is σ²": (
        ec.SymmetricMixture.sample, "*= self.sigma", "*= self.sigma**2",
        "proposition-2.2/sample-mean", MIXTURE),
    "mixture's noise is 10% large": (
        ec.SymmetricMixture.sample, "*= self.sigma", "*= 1.1 * self.sigma",
        "proposition-2.1/sample-mean", MIXTURE),
    "regression's noise is 20% large": (
        ec.SymmetricRegression.sample, "self.sigma * columns", "1.2 * self.sigma * columns",
        "proposition-2.2/sample-mean", REGRESSION),
    "regression's constant loses log 2": (
        ec.SymmetricRegression.constant, "2 * self.sigma", "self.sigma",
        "equation-5/identity", REGRESSION),
    "Γₙ is 10% small": (
        SymmetricSample._gamma, "/ self.n", "/ (1.1 * self.n)",
        "theorem-3.2-sharp", MIXTURE),
    "ℰₙ divides by n − 1": (
        SymmetricSample.error.func, "/ self.n", "/ (self.n - 0.999)",
        "formulas-4.1/sample", MIXTURE),
    "mixture's integral loses a factor": (
        MixturePopulation._step_error, "4 * dot", "3.9 * dot",
        "formulas-4.1/population", MIXTURE),
    "regression's integral takes the wrong Bessel function": (
        RegressionPopulation._step_error, "k1e(argument)", "k0e(argument)",
        "formulas-4.2/population", REGRESSION),
    "confined step ignores the curvature": (
        QuadraticSurrogate.confined_maximiser, "self.matrix", "self.matrix / 3",
        "theorem-3.1-sharp/bound", MIXTURE),
    "conditional covariance is dropped": (
        PatternStatistics._residuals, "- groups.share", "- 0",
        "equation-5/identity", MISSING),
    "imputation forgets the noise": (
        PatternStatistics._residuals, "self.sigma**2 +", "self.sigma**2 / 2 +",
        "formulas-4.3/sample", MISSING),
    "cells go missing too often": (
        ec.MissingCovariates.sample, "< self.missing", "< 1.3 * self.missing",
        "proposition-2.1/sample-mean", MISSING),
    "likelihood ignores the hidden variance": (
        ec.MissingCovariates.log_likelihood, "np.log(variance)", "np.log(self.sigma**2)",
        "note-ascent", MISSING),
    "(77) loses its first term": (
        MissingPopulation.raw_gamma, "self.missing + ", "",
        "formulas-4.3/population", MISSING),
    "E log S has the wrong sign": (
        Patterns.mean_log, "return np", "return -np",
        "proposition-2.1/maximiser", MISSING),
    "weights are swapped in the sampler": (
        ec.TwoNormals.sample, ">= self.weight", "< self.weight",
        "proposition-2.1/sample-mean", NORMALS),
    "variance is used as a deviation": (
        ec.TwoNormals.sample, "np.sqrt(theta[2:])", "theta[2:]",
        "proposition-2.2/sample-mean", NORMALS),
    "Bessel's correction in the M-step": (
        ec.TwoNormals.e_step, "** 2) / total", "** 2) / (total - 1)",
        "equation-5/entropy", NORMALS),
    "V counts the shift of a mean twice": (
        TwoNormalsSurrogate.concavity, "self.mass * shift**2", "2 * self.mass * shift**2",
        "proposition-3.3/definitions", NORMALS),
}
# fmt: on


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, monkeypatch):
    function, right, wrong, id, model = FAULTS[fault]
    source, namespace = textwrap.dedent(inspect.getsource(function)), {}
    assert source.count(right) == 1
    source = source.replace(right, wrong).removeprefix("@cached_property\n")
    exec(source, vars(sys.modules[function.__module__]), namespace)
    monkeypatch.setattr(function, "__code__", namespace[function.__name__].__code__)
    assert ec.check(CLAIMS[id], model=model).verdict in ("refuted", "doubtful")


@pytest.mark.parametrize("model", [MIXTURE, REGRESSION, MISSING])
def test_the_sharp_theorem_has_no_slack_in_its_rate(model, monkeypatch):
    module = sys.modules[CLAIMS["theorem-3.2-sharp"].function.__module__]
    step_le, error_le = module.Descent.step_le, module.Descent.error_le
    monkeypatch.setattr(
        module.Descent, "step_le", lambda run, rate, drift: step_le(run, 0.9 * rate, drift)
    )
    monkeypatch.setattr(
        module.Descent, "error_le", lambda run, rate, floor: error_le(run, 0.9 * rate, floor)
    )
    assert ec.check(CLAIMS["theorem-3.2-sharp"], model=model).verdict == "refuted"
