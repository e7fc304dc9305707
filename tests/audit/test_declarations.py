"""What an adapter may declare or do differently, and what it still may not."""

from typing import ClassVar

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import emcheck as ec
from emcheck.audit import laws


class Round:
    """Sound, with spherical covariances."""

    options: ClassVar = [{"covariance_type": "spherical"}]

    def joint(self, data, parameters):
        squares = ((data[:, None] - parameters["means"]) ** 2).sum(axis=2)
        variances = parameters["covariances"]
        volumes = data.shape[1] * np.log(2 * np.pi * variances)
        return np.log(parameters["weights"]) - (squares / variances + volumes) / 2

    def log_likelihood(self, data, parameters, **options):
        return logsumexp(self.joint(data, parameters), axis=1).sum()

    def bounded(self, variances):
        if not (variances > 0).all():
            raise ValueError("a component has collapsed")
        return variances

    def step(self, data, start, **options):
        shares = softmax(self.joint(data, start), axis=1)
        if not (mass := shares.sum(axis=0)).all():
            raise ValueError("a component is empty")
        means = shares.T @ data / mass[:, None]
        variances = (shares * ((data[:, None] - means) ** 2).mean(axis=2)).sum(axis=0) / mass
        return {"weights": mass / len(data), "means": means, "covariances": self.bounded(variances)}


class HidesItsFloor(Round):
    def bounded(self, variances):
        return np.maximum(variances, 0.01)


class Floored(HidesItsFloor):
    variance_floor = 0.01


class HasAnotherFloor(HidesItsFloor):
    variance_floor = 0.0099


class Sorts(Round):
    def step(self, data, start, **options):
        end = super().step(data, start)
        return {name: values[np.argsort(-end["weights"])] for name, values in end.items()}


class SortsAllButItsVariances(Round):
    def step(self, data, start, **options):
        return Sorts().step(data, start) | {"covariances": Round().step(data, start)["covariances"]}


class Picky(Round):
    def step(self, data, start, **options):
        if len(start["weights"]) < 2 or data.shape[1] > 2 or not 30 <= len(data) <= 500:
            raise KeyError("not for this size")
        return super().step(data, start)


class SaysItIsPicky(Picky):
    ranges: ClassVar = {"components": (2, None), "dimensions": (None, 2), "rows": (30, 500)}


class Underflows(Round):
    def log_likelihood(self, data, parameters, **options):
        return np.log(np.exp(self.joint(data, parameters)).sum(axis=1) + 1e-300).sum()


class TakesRandomShortSteps(Round):
    """It raises Q and keeps EM's fixed points, but no two of its steps are alike."""

    def step(self, data, start, **options):
        end, share = super().step(data, start), np.random.default_rng().uniform(0.5, 0.9)
        return end | {"weights": share * end["weights"] + (1 - share) * start["weights"]}


class RawMomentsInSinglePrecision(Round):
    def step(self, data, start, **options):
        end, shares = super().step(data, start), softmax(self.joint(data, start), axis=1)
        squares = shares.T @ data**2 / shares.sum(axis=0)[:, None]
        return end | {"covariances": (squares - end["means"] ** 2).mean(axis=1)}


class Lines:
    """Sound regressions, which share a variance if asked to."""

    model = "regression-mixture"
    options: ClassVar = [{"covariance_type": "tied"}]

    def pooled(self, variances, weights):
        return np.full_like(variances, variances @ weights)

    def step(self, data, start, covariance_type):
        y, x = data[:, 0], data[:, 1:]
        errors = y[:, None] - start["intercepts"] - x @ start["slopes"].T
        shares = softmax(np.log(start["weights"]) - errors**2 / start["variances"] / 2, axis=1)
        lines = []
        for share in (shares / shares.sum(axis=0)).T:
            rows = (data - share @ data) * np.sqrt(share)[:, None]
            slopes = np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0]
            residuals = rows[:, 0] - rows[:, 1:] @ slopes
            lines.append((share @ (y - x @ slopes), slopes, residuals @ residuals))
        intercepts, slopes, variances = map(np.array, zip(*lines, strict=True))
        end = {"weights": shares.mean(axis=0), "intercepts": intercepts, "slopes": slopes}
        return end | {"variances": self.pooled(variances, end["weights"])}


class ReturnsOneVariance(Lines):
    def pooled(self, variances, weights):
        return variances @ weights


class PoolsWithoutWeights(Lines):
    def pooled(self, variances, weights):
        return variances.mean()


def check(implementation, law, seed=1):
    return ec.check(next(claim for claim in laws(implementation) if claim.id == law), seed=seed)


@pytest.mark.parametrize(
    ("implementation", "law"),
    [
        *((Floored, law) for law in ("m-step", "ascent", "equivariance", "domain")),
        *((Sorts, law) for law in ("m-step", "rate", "equivariance")),
        *((SaysItIsPicky, law) for law in ("m-step", "domain", "equivariance")),
        *((Lines, law) for law in ("fixed-point", "rate")),
        (ReturnsOneVariance, "fixed-point"),
        (Round, "likelihood"),
        (Round, "float32"),
    ],
)
def test_sound_code_passes(implementation, law):
    assert (result := check(implementation, law)).verdict == "supported", result


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("implementation", [Round, Floored, Sorts, SaysItIsPicky])
def test_sound_code_passes_every_law(implementation, seed):
    results = [ec.check(claim, seed=seed) for claim in laws(implementation)]
    assert not [result for result in results if result.verdict != "supported"]


@pytest.mark.parametrize(
    ("implementation", "law", "words"),
    [
        (HidesItsFloor, "m-step", "variance"),
        (HasAnotherFloor, "m-step", "variance"),
        (SortsAllButItsVariances, "m-step", "variance"),
        (Picky, "m-step", "raised KeyError"),
        (Underflows, "likelihood", "underflows"),
        (TakesRandomShortSteps, "m-step", "a wrong step: it is random"),
        (RawMomentsInSinglePrecision, "float32", "lost to rounding"),
        (PoolsWithoutWeights, "m-step", "common residual variance"),
    ],
)
def test_the_nearest_fault_is_refuted(implementation, law, words):
    result = check(implementation, law)
    assert result.verdict == "refuted", result
    assert words in result.witness.part


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"ranges": [1, 2]}, "ranges are a dict"),
        ({"ranges": {"clusters": (1, 2)}}, "ranges has no 'clusters'"),
        ({"ranges": {"rows": (1, 2, 3)}}, "a number or"),
        ({"ranges": {"rows": (9, 2)}}, "has no value"),
        ({"variance_floor": "small"}, "objective is unusable"),
        ({"variance_floor": 1.0, "model": "poisson-mixture"}, "has no 'variance_floor'"),
        ({"model": "regression-mixture", "options": [{"covariance_type": "x"}]}, "one of full"),
    ],
)
def test_a_bad_declaration_is_named(members, cause):
    with pytest.raises(ec.InputError, match=cause):
        laws(type("Mine", (Round,), members))
