"""The search for the largest value of a function on a ball around θ*: a scan, then ascents."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..models.surface import Surface
from ..numerics.arrays import BLOCK_ELEMENTS, Array, Mask, blocks, into_ball, norm, unit
from ..numerics.ball import Objective, Schedule, ascend, best_of


class Extremum(NamedTuple):
    """For each data set, the value ``(batch,)`` and the offset θ − θ* that attains it."""

    value: Array
    at: Array
    #: For ν̄ and V̄ₙ, the offset θ′ − θ*.
    new: Array | None = None


@dataclass(frozen=True)
class SearchPlan:
    """How hard to search: points scanned, the stages of the ascent, and when a start is done."""

    scanned: int
    schedule: Schedule
    tolerance: float = 1e-12
    #: How often to start again from the best point's `Surface.neighbours`, while that gains.
    restarts: int = 0
    #: Offsets ``(p,)`` to try as well, such as the extrema of a like problem.
    leads: tuple[Array, ...] = ()

    def following(self, *found: Extremum) -> SearchPlan:
        return replace(self, leads=(*self.leads, *(each.at[0] for each in found)))

    def thinned(self, factor: float) -> SearchPlan:
        """The plan with ``factor`` times fewer points and starts, for a surface that costs more."""
        if factor <= 1:
            return self
        return replace(
            self,
            scanned=max(8, math.ceil(self.scanned / factor)),
            schedule=[(math.ceil(count / factor), steps) for count, steps in self.schedule],
            restarts=math.ceil(self.restarts / math.sqrt(factor)),
        )


def candidates(surface: Surface, radius: float, plan: SearchPlan) -> Array:
    """Points of the unit ball to scan: fixed ones, the steepest directions at θ*, and hints."""
    p = len(surface.theta_star)
    lines = [np.eye(p)[np.argsort(-np.abs(surface.theta_star))[: plan.scanned // 8]]]
    lines.append(unit(surface.theta_star)[None][: int(surface.theta_star.any())])
    steepest = surface.steepest
    directions = np.concatenate([surface.spread(np.concatenate(lines)), steepest, steepest / 2], 1)
    scatter = surface.spread(surface.scatter(radius, plan.scanned) / radius)
    hints = surface.hints(radius, min(plan.scanned // 8, 60)) / radius
    leads = into_ball(np.reshape(plan.leads, (-1, p)) / radius, 1.0)
    return np.concatenate([scatter, directions, -directions, hints, surface.spread(leads)], 1)


@dataclass(frozen=True)
class Search:
    """A function on unit balls: its ``values``, and the ``objective`` whose ascent raises them."""

    surface: Surface
    values: Callable[[Array], Array]
    objective: Objective
    plan: SearchPlan
    #: The ascent keeps this far from the centre.
    inner: float

    def scan(self, points: Array) -> Array:
        return np.concatenate([self.values(points[:, run]) for run in self._runs(points)], axis=1)

    def polish(self, points: Array, scanned: Array) -> tuple[Array, Array]:
        """The best value and point among those scanned and what the ascent makes of them."""
        starts = points[best_of(scanned, self.plan.schedule[0][0])]
        tolerance = max(self.plan.tolerance, 100 * self.surface.precision**2)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            end = ascend(self._objective, starts, self.plan.schedule, self.inner, tolerance)
        # An ascent only approaches the surface of the ball, so also try the point on it.
        finalists = np.stack([end, unit(end), starts[:, 0]], axis=1)
        values = self.values(finalists)
        winner = best_of(values, 1)
        return values[winner][:, 0], finalists[winner][:, 0]

    def maximise(self, radius: float, points: Array, scanned: Array) -> tuple[Array, Array]:
        """`polish` in one ball, and again from the neighbours of each better point."""
        value, best = self.polish(points, scanned)
        for _ in range(self.plan.restarts if self.surface.rugged else 0):
            near = self.surface.neighbours(radius * best[:, 0], radius)[:, :, None] / radius
            # The highest neighbours are those that barely moved, and they would only lead back.
            moved = norm(near - best[:, None])[..., 0] > 0.05 * norm(best)
            rival, at = self.polish(near, np.where(moved, self.scan(near), -np.inf))
            gained = rival - value > 1e-7 * np.abs(value)
            best = np.where((rival > value)[:, None, None], at, best)
            value = np.maximum(value, rival)
            if not gained.any():
                break
        return value, best

    def _runs(self, points: Array) -> list[slice]:
        """Runs of points whose p × p matrices fit in memory together."""
        return list(
            blocks(points.shape[1], len(points) * points.shape[3] ** 2, 32 * BLOCK_ELEMENTS)
        )

    def _objective(self, points: Array, wanted: Mask) -> tuple[Array, Array]:
        found = [self.objective(points[:, run], wanted[:, run]) for run in self._runs(points)]
        if len(found) == 1:
            return found[0]
        values, gradients = (np.concatenate(part, axis=1) for part in zip(*found, strict=True))
        return values, gradients
