"""Maximisation over balls, for many starts and many problems at once."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, Mask, apply, dot, norm, solve, unit

#: Points ``(problems, starts, balls, p)`` in unit balls -> values and gradients. Values should
#: vary on a scale of about one.
Objective = Callable[[Array], tuple[Array, Array]]
#: (starts kept, iterations) for each stage of a search.
Schedule = Sequence[tuple[int, int]]

_LONGEST_MOVE = 0.5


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

    Each point is written as a direction and a radius ``inner + (1 - inner)·sin²ψ``. That removes
    the constraint, and keeps off the centre, where the paper's ratios have no value. A start
    stops when it expects to gain less than ``tolerance``.
    """
    balls, p = starts.shape[2:]

    def locate(state: Array) -> tuple[Array, Array, Array, Array]:
        polar = state.reshape(*state.shape[:2], balls, p + 1)
        length = norm(polar[..., :p])[..., None]
        angle = polar[..., p:]
        return polar[..., :p] / length, length, angle, inner + (1 - inner) * np.sin(angle) ** 2

    def evaluate(state: Array) -> tuple[Array, Array]:
        direction, length, angle, radius = locate(state)
        value, gradient = objective(direction * radius)
        radial = dot(gradient, direction)[..., None]
        tangent = (gradient - radial * direction) * (radius / length)
        slope = np.concatenate([tangent, radial * (1 - inner) * np.sin(2 * angle)], axis=-1)
        slope = slope.reshape(state.shape)
        usable = np.isfinite(value + slope.sum(axis=-1))
        return np.where(usable, value, -np.inf), np.where(usable[..., None], slope, 0.0)

    # ψ has no gradient on the surface or at the centre, so start a little off both.
    angles = np.arcsin(np.sqrt(np.clip(norm(starts), 0.002, 0.99)))[..., None]
    directions = np.where(norm(starts)[..., None] > 0, unit(starts), p**-0.5)
    state = np.concatenate([directions, angles], axis=-1).reshape(*starts.shape[:2], -1)
    value, slope = evaluate(state)
    first_move = 0.25 / np.maximum(norm(slope), 1e-3)
    inverse = np.eye(state.shape[-1]) * first_move[..., None, None]
    trust = np.ones_like(value)

    for count, iterations in schedule:
        kept = best_of(value, count)
        state, value, slope, inverse, trust = (
            part[kept] for part in (state, value, slope, inverse, trust)
        )
        for _ in range(iterations):
            move = apply(inverse, slope)
            if (trust * dot(move, slope) < tolerance).all():
                break
            move *= (trust * _LONGEST_MOVE / np.maximum(norm(move), _LONGEST_MOVE))[..., None]
            new_value, new_slope = evaluate(state + move)
            better = new_value > value
            inverse = _update_inverse(inverse, move, slope - new_slope, better)
            state = np.where(better[..., None], state + move, state)
            slope = np.where(better[..., None], new_slope, slope)
            value = np.where(better, new_value, value)
            trust = np.where(better, np.minimum(1.0, 4 * trust), 0.3 * trust)

    direction, _, _, radius = locate(state[best_of(value, 1)])
    return (direction * radius)[:, 0]


def _update_inverse(inverse: Array, move: Array, change: Array, accepted: Mask) -> Array:
    """The BFGS update where a move met concavity, and longer steps where it met none."""
    curvature = dot(move, change)
    concave = accepted & (curvature > 1e-10 * norm(move) * norm(change))
    weight = np.divide(1.0, curvature, out=np.zeros_like(curvature), where=concave)
    image = apply(inverse, change)
    half = (0.5 * weight * (1 + weight * dot(change, image)))[..., None] * move
    term = move[..., :, None] * (half - weight[..., None] * image)[..., None, :]
    growth = np.where(accepted & ~concave, 2.0, 1.0)[..., None, None]
    updated: Array = growth * inverse + term + term.swapaxes(-1, -2)
    return updated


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
