"""Extreme eigenvalues of symmetric matrices."""

import numpy as np

from ..kernels.compiler import dense
from ..kernels.eigenvalues import extreme_eigenvalues
from .arrays import Array

# Above this size LAPACK is the faster.
_LARGEST_FOR_JACOBI = 10
_BLOCK = 32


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
