"""What an exact EM would do, and how far from that rounding may honestly take an implementation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..diagnosis.limit import Limit, examine
from ..diagnosis.problem import Problem
from ..families.auditing import FamilyAudit
from ..families.free import Parameters, Sweep, Units
from ..families.textbook import Textbook
from ..numerics.arrays import Array

# Roundings that one step may pile up, on top of what cancellation multiplies them by.
_ROUNDINGS = 64
#: Forgiven outright, so that a guard such as adding 1e-10 to a count is no fault.
_GUARD = 1e-9
_SMALLEST_YARDSTICK = 1e-3


@dataclass(frozen=True)
class ExactStep:
    """One step of EM from ``start``, by the definitions."""

    start: Parameters
    posterior: Array
    densities: Array
    end: Parameters
    #: These and ``reach`` are as in `FamilyAudit`.
    yardsticks: Parameters
    #: What rounding alone may do to a posterior, a log-density, or a parameter in yardsticks.
    noise: float
    #: That, with room for small guards against division by zero.
    tolerance: float
    reach: float

    def slack(self, times: float = 1.0) -> Parameters:
        return {name: times * self.tolerance * size for name, size in self.yardsticks.items()}

    def distance(self, first: Parameters, second: Parameters) -> float:
        """The largest difference in any parameter, in yardsticks."""
        gaps = (np.abs(first[name] - second[name]) / size for name, size in self.yardsticks.items())
        return max(float(gap.max()) for gap in gaps)


def exact_step(
    family: FamilyAudit, data: Array, start: Parameters, epsilon: float
) -> ExactStep | None:
    """None where the step is so near a collapse that no answer could be called wrong.

    The tolerance lets an implementation use raw moments, E[x²] − E[x]², which lose digits with
    the square of the data's size in standard deviations.
    """
    try:
        posterior, densities = family.textbook.e_step(data, start)
        end = family.textbook.m_step(data, start, posterior)
        sizes = np.abs(np.nan_to_num(data)).max(axis=0)
        reach = 1 + max(family.reach(sizes, each) for each in (start, end))
        yardsticks, leverage = family.yardsticks(data, posterior, end)
        yardsticks = dict(yardsticks)
    except np.linalg.LinAlgError:
        return None
    scarcity = 1 / np.minimum(family.support(posterior), 1.0)
    noise = float(_ROUNDINGS * epsilon * reach * (reach + leverage**2) * scarcity)
    tolerance = float(noise + _GUARD * reach * scarcity)
    # An entry that may rest on zero is not judged by its own size.
    for name in (name for name, each in family.model.parameters.items() if each.closed):
        yardsticks[name] = np.maximum(yardsticks[name], _SMALLEST_YARDSTICK)
    positive = all((size > 0).all() for size in yardsticks.values())
    if not (positive and tolerance < min(500 * np.sqrt(epsilon), 0.02)):
        return None
    return ExactStep(start, posterior, densities, end, yardsticks, noise, tolerance, reach)


@dataclass(frozen=True, eq=False)
class _TextbookProblem(Problem):
    """A problem whose EM step is the textbook's, for the objective that was declared."""

    textbook: Textbook

    @cached_property
    def sweep(self) -> Sweep:
        def sweep(theta: Array) -> tuple[Array, Array]:
            start = self.model.unpack(theta[0])
            posterior, densities = self.textbook.e_step(self.data, start)
            end = self.textbook.m_step(self.data, start, posterior)
            objective = densities.sum() + self.textbook.log_prior(start)
            return self.model.pack(end)[None], np.array([objective / self.n])

        return sweep


def local_maximum(family: FamilyAudit, data: Array, start: Parameters) -> Limit | None:
    """The strict local maximum that exact EM reaches from ``start``, if it soon reaches one."""
    model, same = family.model, np.ones(data.shape[1])
    if not model.admits((theta := model.pack(start))[None])[0]:
        return None
    units = Units(0 * same, same)
    problem = _TextbookProblem(
        model,
        data,
        units,
        family.columns,
        None,
        (),
        family.textbook,
        lengths=family.dataset(data).lengths,
    )
    try:
        limit = examine(problem, problem.climb(theta, 400))
    except np.linalg.LinAlgError:
        return None
    return None if limit.failure else limit
