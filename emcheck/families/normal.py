"""What the families of normal densities share: moments, Q, and words for a covariance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..models.quadratic import LOG_2PI
from ..numerics.arrays import Array, apply, dot
from .covariances import Covariances, dependent_columns
from .inputs import listed


class Moments(NamedTuple):
    """Each component's posterior mass, and the mean and covariance of the data under it."""

    mass: Array  # (batch, K)
    mean: Array  # (batch, K, d)
    scatter: Array  # (batch, K, d, d), or just its diagonal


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


def flat_direction(mean: Array, covariance: Array, columns: Sequence[str]) -> str | None:
    """Where a normal on standardised data has no spread beyond rounding, in words."""
    variances = covariance if covariance.ndim == 1 else np.diagonal(covariance)
    if flat := np.flatnonzero(~(variances > 1e-26 * (1 + mean**2))).tolist():
        return f"the variance of {listed(columns, flat)} falls to zero"
    if covariance.ndim == 2 and (dependent := dependent_columns(covariance)):
        return f"{listed(columns, dependent)} become exactly collinear"
    return None


def describe_covariance(columns: Sequence[str], row: int, column: int) -> str:
    first, second = columns[min(row, column)], columns[max(row, column)]
    return f"variance of {first}" if row == column else f"covariance of {first} and {second}"
