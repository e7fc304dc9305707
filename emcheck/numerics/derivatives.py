"""Central differences for functions that take many points at once."""

from collections.abc import Callable

import numpy as np

from .arrays import Array


def differentiate(function: Callable[[Array], Array], points: Array, step: float) -> Array:
    """Derivatives of ``function`` at ``points`` of shape ``(batch, m, p)``, in one call.

    ``function`` maps ``(batch, k, p)`` to ``(batch, k, ...)``, and is given each point's 2p
    neighbours side by side. The result has shape ``(batch, m, p, ...)``.
    """
    batch, count, p = points.shape
    shifts = step * np.concatenate([np.eye(p), -np.eye(p)])
    values = function((points[:, :, None] + shifts).reshape(batch, count * 2 * p, p))
    values = values.reshape(len(values), count, 2, p, *values.shape[2:])
    return (values[:, :, 0] - values[:, :, 1]) / (2 * step)


def for_neighbours(companions: Array) -> Array:
    """Repeat per-point vectors so that they line up with the points that `differentiate` passes."""
    return np.repeat(companions, 2 * companions.shape[-1], axis=1)


def hessian(function: Callable[[Array], Array], p: int, step: float) -> Array:
    """The Hessian at zero of a ``function`` from offsets ``(1, k, p)`` to values ``(1, k)``."""
    centre = np.zeros((1, 1, p))
    return np.asarray(
        differentiate(lambda near: differentiate(function, near, step), centre, step)[0, 0]
    )
