"""What the families of normals share: densities, moments, Q, and words for a covariance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.normals import add_moments, normal_log_densities
from ..models.quadratic import LOG_2PI
from ..numerics.arrays import Array, Mask, apply, dot
from .covariances import Covariances, dependent_columns
from .inputs import listed
from .strips import Block


class NormalDensities(NamedTuple):
    """Components with log-density level − ½‖whitener·(z − centre)‖²."""

    level: Array  # (batch, K)
    centre: Array  # (batch, K, d)
    #: The last rows of a lower triangle, ``(batch, K, r, d)``; or a diagonal, ``(batch, K, d, 1)``.
    whitener: Array

    def write(self, block: Block) -> None:
        normal_log_densities(block.rows, *self, block.room[0], block.joint)

    def whitened(self, k: int, offsets: Array) -> Array:
        """Offsets ``(d, m)`` from the centre of component k, in the first data set."""
        whitener = self.whitener[0, k]
        return np.asarray(whitener * offsets if whitener.shape[1] == 1 else whitener @ offsets)


class Moments(NamedTuple):
    """Each component's posterior mass, and the mean and covariance of the data under it."""

    mass: Array  # (batch, K)
    mean: Array  # (batch, K, d)
    scatter: Array  # (batch, K, d, d), or just its diagonal

    @classmethod
    def of_nothing(cls, batch: int, components: int, d: int, diagonal: bool) -> Moments:
        shape = (batch, components, d)
        return cls(
            np.zeros(shape[:2]), np.zeros(shape), np.zeros(shape if diagonal else (*shape, d))
        )

    @property
    def matrices(self) -> Array:
        """`scatter` as the kernels take it."""
        return self.scatter[..., None] if self.scatter.ndim == 3 else self.scatter

    def add(self, block: Block) -> None:
        add_moments(block.rows, block.joint, block.room, self.mass, self.mean, self.matrices)


def expected_log_normal(form: Covariances, means: Array, each: Array, moments: Moments) -> Array:
    """E log N(x; μₖ, Σₖ) under each component's moments, shape ``(batch, K)``."""
    whitener, log_root = form.whiten(each)
    offset = moments.mean - means
    if form.diagonal:
        squares = dot(whitener**2, moments.scatter + offset**2)
    else:
        white = apply(whitener, offset)
        squares = dot(whitener @ moments.scatter, whitener).sum(axis=-1) + dot(white, white)
    return np.asarray(-log_root - (squares + form.d * LOG_2PI) / 2)


def has_spread(mean: Array, variances: Array) -> Mask:
    """Which variances of standardised data are more than rounding."""
    return variances > 1e-26 * (1 + mean * mean)


def flat_direction(mean: Array, covariance: Array, columns: Sequence[str]) -> str | None:
    """Where a normal on standardised data has no spread beyond rounding, in words."""
    variances = covariance if covariance.ndim == 1 else np.diagonal(covariance)
    if flat := np.flatnonzero(~has_spread(mean, variances)).tolist():
        return f"the variance of {listed(columns, flat)} falls to zero"
    if covariance.ndim == 2 and (dependent := dependent_columns(covariance)):
        return f"{listed(columns, dependent)} become exactly collinear"
    return None


def describe_covariance(columns: Sequence[str], row: int, column: int) -> str:
    first, second = columns[min(row, column)], columns[max(row, column)]
    return f"variance of {first}" if row == column else f"covariance of {first} and {second}"
