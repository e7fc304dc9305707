"""Plain EM, on data and on a surface."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..models.protocol import Model
from ..models.surface import Surface
from ..numerics.arrays import Array, blocks, norm, solve


@dataclass(frozen=True)
class Trajectory:
    """EM's iterates, the start first: ``(steps + 1, p)``, or ``(batch, steps + 1, p)``."""

    iterates: Array

    @property
    def final(self) -> Array:
        return self.iterates[..., -1, :]

    @property
    def steps(self) -> int:
        return int(self.iterates.shape[-2]) - 1


def run_em(
    model: Model, data: ArrayLike, start: ArrayLike, steps: int, *, tolerance: float | None = None
) -> Trajectory:
    """Run plain EM for ``steps`` steps, or until a step is shorter than ``tolerance``.

    A ``start`` of shape ``(p,)`` goes with one data set. One of shape ``(batch, p)`` or ``(1, p)``
    goes with a batch of them; there, a data set that stops early repeats its last iterate.
    """
    data, start = np.asarray(data, dtype=float), np.asarray(start, dtype=float)
    if start.ndim not in (1, 2) or steps < 0:
        raise InputError("run_em needs a start of shape (p,) or (batch, p), and steps ≥ 0")
    if start.ndim == 1:
        batch_of_one = run_em(model, data[None], start[None], steps, tolerance=tolerance)
        return Trajectory(batch_of_one.iterates[0])
    if len(start) not in (1, len(data)):
        raise InputError(f"there are {len(start)} starts for {len(data)} data sets")
    model.check_layout(start.shape[1], data.shape[1:])
    if not model.admits(start).all():
        raise InputError(f"the start lies outside the parameter space of {type(model).__name__}")

    iterates = np.empty((steps + 1, len(data), start.shape[1]))
    iterates[0] = start
    ends = []
    # All steps run on one block before the next, so the data are read from the cache.
    for rows in blocks(len(data), data[0].size, model.block_elements):
        step, path, taken = model.stepper(data[rows]), iterates[:, rows], 0
        while taken < steps:
            path[taken + 1] = step(path[taken])
            taken += 1
            if (
                tolerance is not None
                and not (norm(path[taken] - path[taken - 1]) >= tolerance).any()
            ):
                break
        ends.append((rows, taken))
    longest = max(taken for _, taken in ends)
    for rows, taken in ends:
        iterates[taken + 1 : longest + 1, rows] = iterates[taken, rows]
    return Trajectory(iterates[: longest + 1].swapaxes(0, 1))


def confined_em(surface: Surface, start: Array, steps: int, radius: float) -> Array:
    """Offsets ``(batch, starts, steps + 1, p)`` of EM with each M-step confined to a ball.

    These are the paper's sequences (6) and (20). ``radius`` is R, and may be infinite.
    """
    path = [start]
    for _ in range(steps):
        path.append(surface.given(path[-1]).confined_maximiser(radius))
    return np.stack(path, axis=2)


def step_jacobian(surface: Surface, offsets: Array) -> Array:
    """The derivative of the free EM step at one offset per data set, ``(batch, p, p)``."""
    p = offsets.shape[-1]
    surrogate = surface.given(offsets[:, None])
    new = surrogate.maximiser()
    # Differentiating ∇₁Q(M(θ)|θ) = 0 gives M′ = curvature⁻¹·mixed.
    rows = solve(surrogate.curvature(new, surface.step), surface.spread(np.eye(p)))
    return surface.mixed(np.repeat(offsets[:, None], p, axis=1), np.repeat(new, p, axis=1), rows)


def local_rate(surface: Surface, offsets: Array) -> Array:
    """The spectral radius of `step_jacobian`: at a fixed point, EM's true rate."""
    return np.asarray(np.abs(np.linalg.eigvals(step_jacobian(surface, offsets))).max(axis=-1))
