"""Plain EM's own way to its limit, which counts the steps and checks the accelerated answer."""

from dataclasses import dataclass, replace

import numpy as np

from ..engine.fixed_point import Ending
from ..numerics.arrays import Array
from .limit import Limit, examine, same_point
from .problem import Problem
from .result import CLOSE_ENOUGH, Status

_MOST_STEPS = 5_000


@dataclass(frozen=True)
class Path:
    #: The distance from the limit at each step, the start first. Empty without standard errors.
    distances: Array
    last: Array

    @property
    def arrival(self) -> int | None:
        """The first step that is close enough to the limit."""
        inside = np.flatnonzero(self.distances < CLOSE_ENOUGH)
        return int(inside[0]) if len(inside) else None


def follow(limit: Limit, start: Array) -> Path:
    """Run plain EM until it has arrived, stands still, collapses or has used its budget."""
    problem = limit.problem
    budget = problem.affordable_steps(1e9, 20, _MOST_STEPS)
    measured = limit.errors is not None
    distances, theta = list(limit.distance(start[None])) if measured else [], start
    # Steps are measured a few at a time, which also carries the path a little past its arrival.
    stride = int(np.clip(budget // 100, 1, 25))
    for _ in range(budget // stride):
        thetas = [theta]
        for _ in range(stride):
            thetas.append(problem.sweep(thetas[-1][None])[0][0])
        if not _sound(problem, thetas[-1]):
            theta = next(t for t in reversed(thetas) if t is theta or _sound(problem, t))
            break
        theta = thetas[-1]
        if measured:
            distances.extend(limit.distance(np.array(thetas[1:])))
        arrived = measured and min(distances[-stride - 1 :]) < CLOSE_ENOUGH
        # An entry far below rounding may still be growing.
        growing = problem.model.boundary.closed & (theta > 1.001 * thetas[-2])
        if arrived or (np.abs(theta - thetas[-2]).max() < 1e-13 and not growing.any()):
            break
    return Path(np.array(distances), theta)


def _sound(problem: Problem, theta: Array) -> bool:
    return bool(np.isfinite(theta).all()) and not problem.degeneracy(theta)


def settle(problem: Problem, start: Array, max_steps: int) -> tuple[Limit, Path]:
    """The limit of plain EM from ``start``.

    Acceleration can jump into another basin. If plain EM is not seen to arrive, the search is
    repeated from as far as plain EM got, and that answer stands.
    """
    found = problem.climb(start, max_steps)
    limit = examine(problem, found)
    # From a saddle, plain EM would follow nothing but rounding errors.
    if limit.failure is Status.SADDLE or found.status is Ending.STEP_LIMIT:
        return limit, Path(np.empty(0), start)
    path = follow(limit, start)
    if path.arrival is None:
        again = problem.climb(path.last, max_steps)
        if not np.isfinite(again.log_likelihood):  # plain EM itself left the parameter space
            last = found if found.status is Ending.COLLAPSED else replace(found, theta=start)
            collapse = examine(problem, replace(last, status=Ending.COLLAPSED))
            return collapse, Path(np.empty(0), start)
        if not same_point(again.theta, found.theta):
            limit = examine(problem, again)
            path = follow(limit, start) if limit.errors is not None else Path(np.empty(0), start)
    return limit, path
