"""The sets that parameters lie in, and the free coordinates of each. Leading axes are batches."""

from functools import cache
from math import isqrt, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array, Mask

Shape = tuple[int, ...]


class Constraint:
    """No constraint. A subclass acts on the last axes, and is affine in its free coordinates."""

    #: Completes "<parameter> must be ...".
    requirement = "finite"

    def free_shape(self, shape: Shape) -> Shape:
        return shape

    def pack(self, values: Array) -> Array:
        return values

    def unpack(self, free: Array) -> Array:
        return free

    def holds(self, values: Array) -> Mask:
        """True throughout, in any shape that keeps the batch axes, where it is met."""
        return np.isfinite(values)


class _Positive(Constraint):
    requirement = "positive"

    def holds(self, values: Array) -> Mask:
        return values > 0


class _Unit(Constraint):
    requirement = "from 0 to 1"

    def holds(self, values: Array) -> Mask:
        return (values >= 0) & (values <= 1)


class _NonNegative(Constraint):
    requirement = "zero or positive"

    def holds(self, values: Array) -> Mask:
        return values >= 0


class _ClosedSimplex(Constraint):
    """Every entry is kept, since one minus the others would turn a zero into rounding."""

    requirement = "zero or positive, and sum to 1 along its last axis"

    def holds(self, values: Array) -> Mask:
        return np.asarray((values >= 0) & (abs(values.sum(axis=-1, keepdims=True) - 1) < 1e-6))


class _Simplex(_Positive):
    requirement = "positive and sum to 1"

    def free_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], shape[-1] - 1)

    def pack(self, values: Array) -> Array:
        return values[..., :-1]

    def unpack(self, free: Array) -> Array:
        return np.concatenate([free, 1 - free.sum(axis=-1, keepdims=True)], axis=-1)


class _PositiveDefinite(Constraint):
    requirement = "symmetric and positive definite"

    def free_shape(self, shape: Shape) -> Shape:
        return (*shape[:-2], shape[-1] * (shape[-1] + 1) // 2)

    def pack(self, values: Array) -> Array:
        return values[..., *triangle(values.shape[-1])]

    def unpack(self, free: Array) -> Array:
        return free[..., triangle_positions(isqrt(2 * free.shape[-1]))]

    def holds(self, values: Array) -> Mask:
        return np.isfinite(cholesky(values))


REAL, POSITIVE, UNIT = Constraint(), _Positive(), _Unit()
SIMPLEX, POSITIVE_DEFINITE = _Simplex(), _PositiveDefinite()
_CLOSURES: dict[Constraint, Constraint] = {POSITIVE: _NonNegative(), SIMPLEX: _ClosedSimplex()}


class Parameter(NamedTuple):
    """What a model declares about one of its named parameters."""

    shape: Shape
    constraint: Constraint = REAL
    #: The axes that run over components or states, and so move when those are renumbered.
    component_axes: tuple[int, ...] = (0,)
    #: Whether an entry at 0, or at 1 for `UNIT`, is a normal outcome and not a collapse.
    closed: bool = False
    #: Whether it is held at its given value and not estimated. It still has its place in θ.
    fixed: bool = False

    @property
    def space(self) -> Constraint:
        """The constraint, with its edges if they are allowed."""
        return _CLOSURES.get(self.constraint, self.constraint) if self.closed else self.constraint

    @property
    def size(self) -> int:
        """Its number of entries in θ."""
        return prod(self.space.free_shape(self.shape))

    @property
    def free_count(self) -> int:
        return 0 if self.fixed else prod(self.constraint.free_shape(self.shape))


@cache
def triangle(d: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Row and column numbers of the upper triangle, by rows."""
    rows, columns = np.triu_indices(d)
    return rows, columns


@cache
def triangle_positions(d: int) -> NDArray[np.intp]:
    """For each cell of a symmetric matrix, its place in the packed triangle."""
    rows, columns = triangle(d)
    positions = np.empty((d, d), dtype=np.intp)
    positions[rows, columns] = positions[columns, rows] = np.arange(len(rows))
    return positions


def cholesky(matrices: Array) -> Array:
    """Lower Cholesky factors, NaN for just those matrices that are not positive definite."""
    try:
        return np.asarray(np.linalg.cholesky(matrices))
    except np.linalg.LinAlgError:
        if matrices.ndim == 2:
            return np.full_like(matrices, np.nan)
        return np.array([cholesky(matrix) for matrix in matrices])
