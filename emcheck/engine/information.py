"""The information at a fixed point, by differences of a model's step and likelihood."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from ..families.free import Dataset, Information, ParametricModel, Sweep
from ..numerics.arrays import Array
from .jacobian import difference_steps

# The mean log-likelihood falls by this part of its size over a difference step. That leaves a
# second difference about six digits, and is a small part of a standard error up to 10⁷ rows.
_DROP = 1e-9
# The step's differences can span a hundredth of a standard error, which outweighs its rounding.
_TOTAL_DROP = 5e-5
# Past this condition number the curvature is measured again, along its own axes.
_ILL_CONDITIONED = 1e3


def information_by_differences(
    model: ParametricModel, data: Dataset, sweep: Sweep, theta: Array, directions: Array
) -> tuple[Information, Array]:
    """Within the span of ``directions``, which are rows; and the gradient in that frame.

    q directions cost about q² likelihoods, or 2q scores where the model has a `score`.
    """
    if not len(directions):
        return Information(directions.T, np.zeros((0, 0))), np.zeros(0)
    likelihood = model.likelihood_on(data, sweep)

    def loglik(point: Array) -> float:
        return likelihood(point) if model.admits(point[None])[0] else np.nan

    drop = _DROP * max(1.0, abs(loglik(theta)))
    lengths = difference_steps(loglik, theta, directions, drop)
    shifts = directions * lengths[:, None]
    # The five-point rule, since a rate within 10⁻⁶ of 1 must be told from 1.
    longer = difference_steps(loglik, theta, shifts, max(drop, _TOTAL_DROP / data.n), first=1.0)
    strides = shifts * longer[:, None]
    images = [[sweep((theta + k * s)[None])[0][0] for k in (-1, -0.5, 0.5, 1)] for s in strides]
    moves = np.array([1, -8, 8, -1]) @ (np.array(images) - theta) / (6 * longer[:, None])
    jacobian = np.linalg.lstsq(directions.T, moves.T)[0] / lengths[:, None]

    # `axes` holds the present shifts in terms of the first ones, as columns.
    axes = np.eye(len(shifts))
    gradient, curvature = _derivatives(model, data, loglik, theta, shifts)
    values, vectors = np.linalg.eigh(curvature)
    if np.abs(values).max() > _ILL_CONDITIONED * np.abs(values).min():
        axes = vectors * difference_steps(loglik, theta, vectors.T @ shifts, drop, first=1.0)
        gradient, curvature = _derivatives(model, data, loglik, theta, axes.T @ shifts)
        values, vectors = np.linalg.eigh(curvature)

    # In this basis the observed information is 1 along each axis, unless it is flat or negative.
    sizes = np.maximum(np.abs(values), drop)
    basis, observed = vectors / np.sqrt(sizes), values / sizes
    if observed.min() > 1e-4:
        basis /= np.sqrt(observed)
        # Here an exact M-step's Jacobian is symmetric, and its eigenvalues are the fractions of
        # missing information. For any other step this is only a choice of basis.
        white = np.linalg.solve(axes @ basis, jacobian @ axes @ basis)
        fractions, turn = np.linalg.eigh((white + white.T) / 2)
        observed = 1 - np.clip(fractions, 0.0, 1 - 1e-5)
        basis = basis @ turn * np.sqrt(observed)
    else:
        observed = np.where(np.abs(observed) > 1e-4, observed, 0.0)
    frame = axes @ basis
    jacobian = np.linalg.solve(frame, jacobian @ frame)
    return Information(shifts.T @ frame, np.diag(1 - observed), jacobian), basis.T @ gradient


def _derivatives(
    model: ParametricModel,
    data: Dataset,
    loglik: Callable[[Array], float],
    theta: Array,
    shifts: Array,
) -> tuple[Array, Array]:
    """The mean log-likelihood's gradient and negative Hessian, with each shift as a unit."""
    if (score := model.score(theta, data)) is not None:
        down, up = (np.array([model.score(theta + k * s, data) for s in shifts]) for k in (-1, 1))
        curvature = (down - up) @ shifts.T / 2
        return shifts @ score, (curvature + curvature.T) / 2
    centre = loglik(theta)
    down, up = (np.array([loglik(theta + k * shift) for shift in shifts]) for k in (-1, 1))
    curvature = np.diag(2 * centre - up - down)
    for i, j in combinations(range(len(shifts)), 2):
        # The midpoint of two shifts stays inside a convex parameter space, as their sum may not.
        both = (shifts[i] + shifts[j]) / 2
        along = 4 * (2 * centre - loglik(theta + both) - loglik(theta - both))
        curvature[i, j] = curvature[j, i] = (along - curvature[i, i] - curvature[j, j]) / 2
    return (up - down) / 2, curvature
