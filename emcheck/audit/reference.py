"""What an exact EM would do, and how far from that rounding may honestly take an implementation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..diagnosis.limit import Limit, examine
from ..diagnosis.problem import Problem
from ..families.free import FreeModel, Parameters, Sweep, Units
from ..families.gaussian_mixture.model import GaussianMixture
from ..numerics.arrays import Array, apply
from . import textbook
from .textbook import Objective

# Roundings that one step may pile up, on top of what cancellation multiplies them by.
_ROUNDINGS = 64
#: Forgiven outright, so that a guard such as adding 1e-10 to a count is no fault.
_GUARD = 1e-9


@dataclass(frozen=True)
class ExactStep:
    """One step of EM from ``start``, by the definitions."""

    start: Parameters
    posterior: Array
    densities: Array
    end: Parameters
    #: Each parameter's natural unit: a weight itself, a standard deviation, or a product of two.
    yardsticks: Parameters
    #: What rounding alone may do to a posterior, a log-density, or a parameter in those units.
    noise: float
    #: That, with room for small guards against division by zero.
    tolerance: float
    #: How much larger than a spread the numbers in play are.
    reach: float

    def slack(self, times: float = 1.0) -> Parameters:
        return {name: times * self.tolerance * size for name, size in self.yardsticks.items()}

    def distance(self, first: Parameters, second: Parameters) -> float:
        """The largest difference in any parameter, in yardsticks."""
        gaps = (np.abs(first[name] - second[name]) / size for name, size in self.yardsticks.items())
        return max(float(gap.max()) for gap in gaps)


def exact_step(
    data: Array, start: Parameters, objective: Objective, epsilon: float
) -> ExactStep | None:
    """None where the step is so near a collapse that no answer could be called wrong.

    The tolerance lets an implementation use raw moments, E[x²] − E[x]², which lose digits with
    the square of the data's size in standard deviations.
    """
    try:
        posterior, densities = textbook.e_step(data, start, objective)
        end = textbook.maximiser(data, start, posterior, objective)
        reach = max(_reach(data, each, objective) for each in (start, end))
        yardsticks, leverage = _yardsticks(data, end, posterior, objective)
    except np.linalg.LinAlgError:
        return None
    scarcity = 1 / np.minimum(posterior.sum(axis=0).min(), 1.0)
    noise = float(_ROUNDINGS * epsilon * reach * (reach + leverage**2) * scarcity)
    tolerance = float(noise + _GUARD * reach * scarcity)
    positive = all((size > 0).all() for size in yardsticks.values())
    if not (positive and tolerance < min(500 * np.sqrt(epsilon), 0.02)):
        return None
    return ExactStep(start, posterior, densities, end, yardsticks, noise, tolerance, reach)


def _whitened_size(sizes: Array, covariances: Array) -> float:
    whiteners = np.abs(np.linalg.inv(np.linalg.cholesky(covariances)))
    return float(np.linalg.norm(apply(whiteners, sizes), axis=-1).max())


def _reach(data: Array, parameters: Parameters, objective: Objective) -> float:
    sizes = np.abs(np.nan_to_num(data)).max(axis=0)
    if "slopes" in parameters:
        lines = np.abs(parameters["intercepts"]) + np.abs(parameters["slopes"]) @ sizes[1:]
        sizes = sizes[0] + lines[:, None]
    else:
        sizes = sizes + np.abs(parameters["means" if "means" in parameters else "mean"])
    return 1 + _whitened_size(sizes, textbook.covariances_of(parameters, objective))


def _yardsticks(
    data: Array, end: Parameters, posterior: Array, objective: Objective
) -> tuple[Parameters, float]:
    """Also the reach of a regression's covariates, which its normal equations square."""
    spreads = np.sqrt(textbook.variances_of(end, objective))
    products = spreads[:, :, None] * spreads[:, None, :]
    if "mean" in end:
        return {"mean": spreads[0], "covariance": products[0]}, 0.0
    if "means" in end:
        forms = {"full": products, "tied": products[0]}
        units = forms.get(objective.covariance_type, end["covariances"])
        return {"weights": end["weights"], "means": spreads, "covariances": units}, 0.0
    x, shares = data[:, 1:], (posterior / posterior.sum(axis=0)).T
    middles = shares @ x
    grams = np.array([((x - m).T * s) @ (x - m) for m, s in zip(middles, shares, strict=True)])
    leverage = _whitened_size(np.abs(x).max(axis=0), grams)
    slopes = spreads * np.sqrt(np.diagonal(np.linalg.inv(grams), axis1=1, axis2=2))
    intercepts = spreads[:, 0] + (np.abs(middles) * slopes).sum(axis=1)
    return end | {"intercepts": intercepts, "slopes": slopes}, leverage


@dataclass(frozen=True, eq=False)
class _Declared(Problem):
    """A problem whose EM step is the textbook's, for the objective that was declared."""

    objective: Objective

    @cached_property
    def sweep(self) -> Sweep:
        def sweep(theta: Array) -> tuple[Array, Array]:
            start = self.model.unpack(theta[0])
            posterior, densities = textbook.e_step(self.data, start, self.objective)
            end = textbook.maximiser(self.data, start, posterior, self.objective)
            height = densities.sum() + textbook.log_prior(start, self.objective)
            return self.model.pack(end)[None], np.array([height / self.n])

        return sweep


def column_names(data: Array, parameters: Parameters) -> tuple[str, ...]:
    response = ("y",) if "slopes" in parameters else ()
    return (*response, *(f"x{i + 1}" for i in range(data.shape[1] - len(response))))


def summit(
    model: FreeModel, data: Array, start: Parameters, objective: Objective, max_steps: int = 400
) -> Limit | None:
    """The strict local maximum that exact EM reaches from ``start``, if it reaches one."""
    if isinstance(model, GaussianMixture):
        model = replace(model, reg_covar=objective.reg_covar)
    same, theta = np.ones(data.shape[1]), model.pack(start)
    if not model.admits(theta[None])[0]:
        return None
    columns = column_names(data, start)
    problem = _Declared(model, data, Units(0 * same, same), columns, None, (), objective)
    try:
        limit = examine(problem, problem.climb(theta, max_steps))
    except np.linalg.LinAlgError:
        return None
    return None if limit.failure else limit
