"""Extreme eigenvalues of symmetric matrices."""

from collections.abc import Callable
from typing import Literal

import numpy as np
lazy from scipy.sparse.linalg import LinearOperator, eigsh

from ..kernels.compiler import dense
from ..kernels.eigenvalues import extreme_eigenvalues
from .arrays import Array, norm, unit

# Above this size LAPACK is the faster.
_LARGEST_FOR_JACOBI = 10
_BLOCK = 32
# Above this size, Lanczos finds one eigenvector faster than LAPACK finds them all.
_LARGEST_FOR_LAPACK = 120


def eigenvalue_range(matrices: Array) -> tuple[Array, Array]:
    """The least and the greatest eigenvalue of each symmetric matrix."""
    p = matrices.shape[-1]
    if p > _LARGEST_FOR_JACOBI:
        eigenvalues = np.asarray(np.linalg.eigvalsh(matrices), dtype=float)
        return eigenvalues[..., 0], eigenvalues[..., -1]
    flat = dense(matrices).reshape(-1, p, p)
    found = np.empty((2, len(flat)))
    extreme_eigenvalues(flat, found, np.empty((p, p, _BLOCK)), np.empty((3, _BLOCK)))
    least, greatest = found.reshape(2, *matrices.shape[:-2])
    return least, greatest


def least_eigenpair(matrices: Array) -> tuple[Array, Array]:
    """The least eigenvalue of each symmetric matrix, and its unit eigenvector."""
    p = matrices.shape[-1]
    if p <= _LARGEST_FOR_LAPACK:
        eigenvalues, axes = np.linalg.eigh(matrices)
        return np.asarray(eigenvalues[..., 0], dtype=float), np.asarray(axes[..., 0], dtype=float)
    values, vectors = np.empty(matrices.shape[:-2]), np.empty(matrices.shape[:-1])
    for index in np.ndindex(values.shape):
        values[index], vectors[index] = _lanczos(dense(matrices[index]).dot, p, "SA", 1e-6)
    return values, vectors


def largest_eigenpair(times: Callable[[Array], Array], p: int) -> tuple[float, Array]:
    """The eigenvalue of largest size of a symmetric operator, to three digits, and its vector."""
    return _lanczos(times, p, "LM", 1e-2)


def _lanczos(
    times: Callable[[Array], Array], p: int, which: Literal["SA", "LM"], tolerance: float
) -> tuple[float, Array]:
    start = unit(np.random.default_rng(0).standard_normal(p))
    image = times(start)
    # ARPACK fails on a multiple of the identity, and on entries that are tiny.
    scale, value = float(norm(image)), float(start @ image)
    if norm(image - value * start) <= 1e-12 * scale:
        return value, start
    operator = LinearOperator((p, p), lambda vector: times(vector) / scale, dtype=float)
    values, vectors = eigsh(operator, k=1, which=which, v0=start, tol=tolerance)
    return scale * float(values[0]), np.asarray(vectors[:, 0], dtype=float)
