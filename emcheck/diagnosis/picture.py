"""The points and curves that show a fit over its data."""

import numpy as np

from ..families.free import Units
from ..families.gaussian_mixture.model import GaussianMixture
from ..families.mixture import Mixture
from ..families.regression_mixture.model import RegressionMixture
from ..numerics.arrays import Array
from .problem import Problem
from .result import Picture

_POINTS = 1_200
# The ellipse of this radius holds 95% of a bivariate normal.
_RADIUS = float(np.sqrt(-2 * np.log(0.05)))


def sketch(problem: Problem, theta: Array, given: Array | None) -> Picture:
    thetas = [theta] if given is None else [theta, given]
    if len(problem.columns) == 1:
        return _histogram(problem, thetas)
    rows = problem.data[np.random.default_rng(0).permutation(problem.n)[:_POINTS]]
    model, labels = problem.model, np.zeros(len(rows))
    if isinstance(model, Mixture):
        labels = model.posterior(theta[None], rows[None])[0].argmax(axis=1)
    if isinstance(model, RegressionMixture):
        slopes = model.unpack(theta)["slopes"]
        pair = [1 + int(np.abs(slopes).max(axis=0).argmax()), 0]
        curves = [_lines(problem, point, pair[0]) for point in thetas]
        caption = "Each line is a component's regression"
        caption += ", with the other covariates at their means." if slopes.shape[1] > 1 else "."
    else:
        pair = _telling_pair(problem, theta)
        curves = [_ellipses(problem, point, pair) for point in thetas]
        caption = "Each ellipse holds 95% of its normal."
    units = Units(problem.units.shift[pair], problem.units.scale[pair])
    marks = np.column_stack([units.shift + units.scale * rows[:, pair], labels])
    marks = marks[np.isfinite(marks).all(axis=1)]
    if len(marks) < problem.n:
        caption += f" {len(marks):,} of the {problem.n:,} rows are shown."
    fitted, *others = [[units.shift + units.scale * curve for curve in set_] for set_ in curves]
    x, y = (problem.columns[i] for i in pair)
    return Picture(x, y, caption, marks, False, fitted, others[0] if others else [])


def _normals(problem: Problem, theta: Array, columns: list[int]) -> tuple[Array, Array, Array]:
    """Weights, means and full covariances of the marginal on some columns."""
    if isinstance(problem.model, GaussianMixture):
        weights, means, each = problem.model.parts(theta)
    else:
        weights, (means, each) = np.ones(1), problem.model.unpack(theta[None]).values()
    if each.ndim == 2:
        return weights, means[:, columns], each[:, columns, None] * np.eye(len(columns))
    return weights, means[:, columns], each[:, columns][:, :, columns]


def _telling_pair(problem: Problem, theta: Array) -> list[int]:
    """The columns that separate the components best or, for one normal, miss the most cells."""
    if isinstance(problem.model, GaussianMixture):
        weights, means, _ = problem.model.parts(theta)
        interest = weights @ means**2
    else:
        interest = np.isnan(problem.data).mean(axis=0)
    if problem.response is not None:
        interest[problem.response] = np.inf
    pair = np.argsort(-interest, kind="stable")[:2].tolist()
    return sorted(pair) if problem.response is None else pair[::-1]


def _ellipses(problem: Problem, theta: Array, pair: list[int]) -> list[Array]:
    _, means, covariances = _normals(problem, theta, pair)
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = _RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    values, vectors = np.linalg.eigh(covariances)
    roots = vectors * np.sqrt(np.maximum(values, 0))[:, None]
    return list(means[:, None] + circle @ roots.swapaxes(1, 2))


def _lines(problem: Problem, theta: Array, column: int) -> list[Array]:
    named = problem.model.unpack(theta)
    x = np.array([problem.data[:, column].min(), problem.data[:, column].max()])
    lines = zip(named["intercepts"], named["slopes"][:, column - 1], strict=True)
    return [np.column_stack([x, intercept + slope * x]) for intercept, slope in lines]


def _histogram(problem: Problem, thetas: list[Array]) -> Picture:
    z, shift, scale = problem.data[:, 0], problem.units.shift[0], problem.units.scale[0]
    heights, edges = np.histogram(z, int(np.clip(2 * problem.n ** (1 / 3), 8, 60)), density=True)
    margin = 0.05 * (edges[-1] - edges[0])
    curves, totals = [], []
    for theta in thetas:
        weights, means, variances = (part.reshape(-1, 1) for part in _normals(problem, theta, [0]))
        # Each component gets its own grid, so that a narrow one is not missed.
        x = means + np.sqrt(variances) * np.linspace(-4, 4, 97)
        x = np.clip(x, edges[0] - margin, edges[-1] + margin)
        grid = np.unique(x)[:: max(1, len(x) // 3)]
        own, joint = (
            weights
            * np.exp(-((at - means) ** 2) / (2 * variances))
            / np.sqrt(2 * np.pi * variances)
            for at in (x, grid)
        )
        curves.append(list(np.stack([shift + scale * x, own / scale], axis=-1)))
        totals.append(np.column_stack([shift + scale * grid, joint.sum(axis=0) / scale]))
    edges = shift + scale * edges
    marks = np.column_stack([edges[:-1], edges[1:], heights / scale])
    caption = "The mixture is the sum of its components, each scaled by its weight."
    given = curves[1] if len(curves) > 1 else []
    return Picture(problem.columns[0], "density", caption, marks, True, curves[0], given, totals[0])
