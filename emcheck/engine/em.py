"""Plain EM, on data and on a surface."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..models.protocol import Model, Step, Stepper
from ..models.surface import Surface
from ..numerics.arrays import Array, blocks, norm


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

    iterates = np.empty((len(data), steps + 1, start.shape[1]))
    iterates[:, 0] = start
    # All steps run on one block before the next, so the data are read from the cache.
    ends = [
        (rows, _follow(model.stepper(data[rows]), iterates[rows], tolerance))
        for rows in blocks(len(data), data[0].size, model.block_elements)
    ]
    longest = max(taken for _, taken in ends)
    for rows, taken in ends:
        iterates[rows, taken + 1 : longest + 1] = iterates[rows, taken, None]
    return Trajectory(iterates[:, : longest + 1])


def _follow(step: Step, path: Array, tolerance: float | None) -> int:
    """Continue ``path`` from its first row, and return the number of steps taken."""
    steps = int(path.shape[1]) - 1
    if isinstance(step, Stepper) and tolerance is None:
        step.fill(path)
        return steps
    theta = path[:, 0].copy()
    for taken in range(1, steps + 1):
        theta = path[:, taken] = step(theta)
        if tolerance is not None and not (norm(theta - path[:, taken - 1]) >= tolerance).any():
            return taken
    return steps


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
    surrogate = surface.given(offsets[:, None])
    new = surrogate.maximiser()
    # Differentiating ∇₁Q(M(θ)|θ) = 0 gives M′ = curvature⁻¹·mixed.
    rows = np.asarray(np.linalg.inv(surrogate.curvature(new, surface.step)[:, 0]), dtype=float)
    return surface.mixed(offsets[:, None], new, rows)


def local_rate(surface: Surface, offsets: Array) -> Array:
    """The spectral radius of `step_jacobian`: at a fixed point, EM's true rate."""
    return np.asarray(np.abs(np.linalg.eigvals(step_jacobian(surface, offsets))).max(axis=-1))
