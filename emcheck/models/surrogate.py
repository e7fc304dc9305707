"""Q(·|θ): the function that one M-step maximises."""

from abc import ABC, abstractmethod

import numpy as np

from ..numerics.arrays import Array, Mask, apply, dot, norm, solve, unit
from ..numerics.ball import ascend, maximise_quadratic


class Surrogate(ABC):
    """Q(θ′|θ) as a function of θ′, for a grid of data sets × points θ.

    ``new`` is the offset θ′ − θ*, of shape ``(batch, points, p)``.
    """

    #: ∇₁Q(θ*|θ), which is Γ(θ) + ℰ.
    slope: Array

    @abstractmethod
    def gradient(self, new: Array) -> Array:
        """∇₁Q(θ′|θ)."""

    @abstractmethod
    def concavity(self, new: Array) -> Array:
        """V(θ′|θ), the paper's (9)."""

    @abstractmethod
    def maximiser(self) -> Array:
        """The offset of the free M-step."""

    def gain(self, new: Array) -> Array:
        """Q(θ′|θ) − Q(θ*|θ)."""
        return self.concavity(new) + dot(self.slope, new)

    def curvature(self, new: Array, step: float) -> Array:
        """Minus the Hessian of Q(·|θ) at θ′, by differences of size ``step``."""
        columns = [
            (self.gradient(new - shift) - self.gradient(new + shift)) / (2 * step)
            for shift in step * np.eye(new.shape[-1])
        ]
        matrix = np.stack(columns, axis=-1)
        symmetric: Array = (matrix + matrix.swapaxes(-1, -2)) / 2
        return symmetric

    def confined_maximiser(self, radius: float) -> Array:
        """The offset of the M-step confined to the ball of this radius around θ*."""
        with np.errstate(all="ignore"):
            free = self.maximiser()
        inside = norm(free) <= radius
        if inside.all():
            return free
        scale = radius * norm(self.slope) + np.finfo(float).tiny

        def objective(points: Array, wanted: Mask) -> tuple[Array, Array]:
            new = radius * points.reshape(free.shape)
            gradient = self.gradient(new) * (radius / scale)[..., None]
            return (self.gain(new) / scale).reshape(-1, 1), gradient.reshape(points.shape)

        starts = unit(self.slope).reshape(-1, 1, 1, free.shape[-1])
        best = radius * ascend(objective, starts, [(1, 60)], 0.0, 1e-14).reshape(free.shape)
        return np.where(inside[..., None], free, best)


class QuadraticSurrogate(Surrogate):
    """A Q that is quadratic in θ′, with ``matrix`` for minus its Hessian."""

    def __init__(self, slope: Array, matrix: Array) -> None:
        self.slope = slope
        self.matrix = matrix

    def gradient(self, new: Array) -> Array:
        return self.slope - apply(self.matrix, new)

    def concavity(self, new: Array) -> Array:
        return -0.5 * dot(new, apply(self.matrix, new))

    def maximiser(self) -> Array:
        return solve(self.matrix, self.slope)

    def curvature(self, new: Array, step: float) -> Array:
        return np.broadcast_to(self.matrix, (*self.slope.shape, self.slope.shape[-1]))

    def confined_maximiser(self, radius: float) -> Array:
        return maximise_quadratic(self.slope, self.matrix, radius)
