"""The Jacobian of one EM step, for any model."""

from collections.abc import Callable

import numpy as np

from ..models.protocol import Model
from ..numerics.arrays import Array

# Q falls by this much over a difference step, which is then 1e-4 of the parameter's own scale.
_DROP = 5e-9


def spectral_radius(matrix: Array) -> float:
    return float(np.abs(np.linalg.eigvals(matrix)).max())


def em_jacobian(model: Model, data: Array, theta: Array) -> Array:
    """∂M/∂θ on one data set, by central differences, to about 1e-8.

    Q's curvature sets each step, so the result does not depend on the units or origin of θ.
    """
    batch = data[None]
    step = model.stepper(batch)
    columns = []
    with np.errstate(all="ignore"):
        for shift in np.diag(_difference_steps(model, batch, theta)):
            # On the edge of the parameter space the difference is one-sided.
            up, down = (
                end if model.admits(end[None])[0] else theta
                for end in (theta + shift, theta - shift)
            )
            above = np.array(step(up[None])[0])
            columns.append((above - step(down[None])[0]) / (up - down).sum())
    return np.array(columns).T


def _difference_steps(model: Model, batch: Array, theta: Array) -> Array:
    expectations = model.e_step(theta[None], batch)

    def q(point: Array) -> float:
        admitted = model.admits(point[None])[0]
        return float(model.q(point[None], expectations)[0]) if admitted else np.nan

    return difference_steps(q, theta, np.eye(len(theta)), _DROP * max(1.0, 1e-3 * abs(q(theta))))


def difference_steps(
    function: Callable[[Array], float],
    theta: Array,
    directions: Array,
    wanted: float,
    first: float | None = None,
) -> Array:
    """How far to go along each direction for a second difference of about ``wanted``.

    ``function`` is NaN outside the parameter space. ``first`` is a guess at the answer.
    """
    centre, sizes = function(theta), np.abs(directions) @ np.abs(theta)
    steps = np.full(len(sizes), first) if first else 1e-4 * np.where(sizes == 0, 1.0, sizes)
    for i, axis in enumerate(directions):
        for _ in range(16):
            shift = steps[i] * axis
            drop = abs(centre - (function(theta + shift) + function(theta - shift)) / 2)
            if not np.isfinite(drop):
                steps[i] /= 30
            elif wanted / 4 < drop < wanted * 4:
                break
            else:
                steps[i] *= np.clip(np.sqrt(wanted / max(drop, 1e-300)), 1e-3, 1e3)
        else:  # the function gives no scale here: it ignores this direction, or θ is on an edge
            steps[i] = first or 1e-7 * max(sizes[i], 1.0)
    return steps
