"""Maximisation over balls, for many starts and many problems at once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.ascent import STATE, VALUE, advance
from ..kernels.compiler import dense
from .arrays import Array, Mask, apply, dot, norm, solve, unit

#: Points ``(problems, starts, balls, p)`` in unit balls -> values and gradients. Values should
#: vary on a scale of about one. Only the starts in the mask are read, so the rest may be skipped.
Objective = Callable[[Array, Mask], tuple[Array, Array]]
#: (starts kept, iterations) for each stage of a search.
Schedule = Sequence[tuple[int, int]]


@lru_cache(maxsize=64)
def scan_points(count: int, p: int) -> Array:
    """A fixed scatter of points in the unit ball, half of them on its surface."""
    rng = np.random.default_rng([count, p])
    half = unit(rng.standard_normal(((count + 1) // 2, p)))
    directions = np.stack([half, -half], axis=1).reshape(-1, p)[:count]
    radii = np.linspace(1.0, 0.0, count // 2, endpoint=False)
    radii = np.concatenate([np.ones(count - len(radii)), 0.97 * radii])
    if p == 1:
        radii = np.repeat(np.linspace(1.0, 0.0, len(half), endpoint=False), 2)[:count]
    points = directions * radii[:, None]
    points.flags.writeable = False
    return points


def best_of(values: Array, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """An index that keeps the ``count`` largest values of each row."""
    order = np.argsort(-values, axis=1, kind="stable")[:, :count]
    return np.arange(len(values))[:, None], order


def ascend(
    objective: Objective, starts: Array, schedule: Schedule, inner: float, tolerance: float
) -> Array:
    """The best point ``(problems, balls, p)`` that BFGS reaches from ``starts``.

    The search keeps off the centre, where the paper's ratios have no value, by the radius
    ``inner``. A start stops when it expects to gain less than ``tolerance``.
    """
    search = _Search.begin(starts, inner)
    search.iterate(objective, 1, inner, tolerance)
    for count, iterations in schedule:
        search = search.best(count)
        search.iterate(objective, iterations, inner, tolerance)
    return search.best(1).reached.reshape(len(starts), *starts.shape[2:])


class _Search(NamedTuple):
    """The arrays that `advance` keeps for each start, with the axes ``(problems, starts, ...)``."""

    vectors: Array
    scalars: Array
    inverses: Array
    reached: Array
    points: Array
    moving: Mask

    @classmethod
    def begin(cls, starts: Array, inner: float) -> _Search:
        grid, (balls, p), lengths = starts.shape[:2], starts.shape[2:], norm(starts)[..., None]
        # The angle has no gradient on the surface or at the centre, so start a little off both.
        depths, size = np.clip(lengths, 0.002, 0.99), balls * (p + 1)
        directions = np.where(lengths > 0, unit(starts), p**-0.5)
        polar = np.concatenate([directions, np.arcsin(np.sqrt(depths))], axis=-1)
        vectors, scalars = np.zeros((*grid, 3, size)), np.ones((*grid, 2))
        vectors[:, :, STATE], scalars[:, :, VALUE] = polar.reshape(*grid, size), np.nan
        points = dense(directions * (inner + (1 - inner) * depths))
        reached, moving = points.reshape(*grid, -1).copy(), np.ones(grid, bool)
        return cls(vectors, scalars, np.zeros((*grid, size, size)), reached, points, moving)

    def best(self, count: int) -> _Search:
        if count >= self.moving.shape[1]:
            return self
        kept = best_of(self.scalars[..., VALUE], count)
        return _Search._make(part[kept] for part in self)

    def iterate(
        self, objective: Objective, iterations: int, inner: float, tolerance: float
    ) -> None:
        values, gradients = np.empty(self.moving.shape), np.empty(self.points.shape)
        flat: list[Any] = [part.reshape(-1, *part.shape[2:]) for part in (*self, values, gradients)]
        work = np.empty(self.vectors.shape[2:])
        for _ in range(iterations):
            live = np.flatnonzero(self.moving.any(axis=0))
            if not len(live):
                break
            some = live if len(live) < self.moving.shape[1] else slice(None)
            found = objective(self.points[:, some], self.moving[:, some])
            values[:, some], gradients[:, some] = found
            advance(float(inner), tolerance, work, *flat)


def maximise_quadratic(slope: Array, curvature: Array, radius: float) -> Array:
    """The maximiser of ``slope·x − x·curvature·x/2`` over ‖x‖ ≤ radius, curvature being definite.

    This is a trust-region step. It equals the projection of the free maximiser only where the
    curvature is a multiple of the identity.
    """
    free = solve(curvature, slope)
    if (norm(free) <= radius).all():
        return free
    eigenvalues, axes = np.linalg.eigh(curvature)
    loadings = apply(axes.swapaxes(-1, -2), slope)
    shift = np.zeros((*loadings.shape[:-1], 1))
    for _ in range(100):
        # Newton's method on 1/‖x‖ = 1/radius rises monotonically to the multiplier.
        point = loadings / (eigenvalues + shift)
        excess = np.maximum(norm(point) / radius - 1, 0.0)
        if excess.max() < 1e-14:
            break
        direction = unit(point)
        rate = dot(direction, direction / (eigenvalues + shift))
        shift += np.divide(excess, rate, out=np.zeros_like(excess), where=excess > 0)[..., None]
    return apply(axes, point)
