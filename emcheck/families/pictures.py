"""The points and curves that show a fit over its data."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .free import ParametricModel, Units
from .mixture import Mixture

_POINTS = 1_200
# The ellipse of this radius holds 95% of a bivariate normal.
_RADIUS = float(np.sqrt(-2 * np.log(0.05)))

#: The weights, means and covariances (or their diagonals) of some normals.
Normals = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class Picture:
    """The fit over the data, in at most two of its columns."""

    x_label: str
    y_label: str
    caption: str
    #: Rows (x, y, component), or for one column a histogram's (left, right, density).
    marks: Array
    is_histogram: bool
    #: One curve ``(m, 2)`` for each component: at the fixed point, and at the given fit.
    curves: list[Array]
    given_curves: list[Array]
    #: Over a histogram, the sum of `curves`.
    total: Array | None = None


class Scene(NamedTuple):
    """What there is to draw, in standardised units."""

    model: ParametricModel
    rows: Array
    units: Units
    columns: tuple[str, ...]
    #: The fixed point, then the given fit if there is one.
    thetas: list[Array]


def scatter(scene: Scene, pair: list[int], curves: list[list[Array]], caption: str) -> Picture:
    """Two columns of the rows, by their likeliest component, under each θ's curves."""
    n = len(scene.rows)
    rows = scene.rows[np.random.default_rng(0).permutation(n)[:_POINTS]]
    labels = np.zeros(len(rows))
    if isinstance(scene.model, Mixture):
        labels = scene.model.posterior(scene.thetas[0][None], rows[None])[0].argmax(axis=1)
    shift, scale = (part[pair] for part in scene.units)
    marks = np.column_stack([shift + scale * rows[:, pair], labels])
    marks = marks[np.isfinite(marks).all(axis=1)]
    if len(marks) < n:
        caption += f" {len(marks):,} of the {n:,} rows are shown."
    fitted, *others = [[shift + scale * curve for curve in set_] for set_ in curves]
    x, y = (scene.columns[i] for i in pair)
    return Picture(x, y, caption, marks, False, fitted, others[0] if others else [])


def normals_picture(scene: Scene, fits: list[Normals], pair: list[int]) -> Picture:
    """Each θ's normals: as ellipses on a pair of columns, or over the only column's histogram."""
    if len(scene.columns) == 1:
        return _histogram(scene, fits)
    curves = [_ellipses(fit, pair) for fit in fits]
    return scatter(scene, pair, curves, "Each ellipse holds 95% of its normal.")


def _ellipses(fit: Normals, pair: list[int]) -> list[Array]:
    _, means, each = fit
    covariances = each[:, pair, None] * np.eye(2) if each.ndim == 2 else each[:, pair][:, :, pair]
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = _RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    values, vectors = np.linalg.eigh(covariances)
    roots = vectors * np.sqrt(np.maximum(values, 0))[:, None]
    return list(means[:, None, pair] + circle @ roots.swapaxes(1, 2))


def _histogram(scene: Scene, fits: list[Normals]) -> Picture:
    z, (shift, scale) = scene.rows[:, 0], scene.units
    densities, edges = np.histogram(z, int(np.clip(2 * len(z) ** (1 / 3), 8, 60)), density=True)
    margin = 0.05 * (edges[-1] - edges[0])
    curves, totals = [], []
    for fit in fits:
        weights, means, variances = (part.reshape(-1, 1) for part in fit)
        # Each component gets its own grid, so that a narrow one is not missed.
        x = means + np.sqrt(variances) * np.linspace(-4, 4, 97)
        x = np.clip(x, edges[0] - margin, edges[-1] + margin)
        grid = np.unique(x)[:: max(1, len(x) // 3)]
        peaks = weights / np.sqrt(2 * np.pi * variances)
        own, joint = (peaks * np.exp(-((at - means) ** 2) / (2 * variances)) for at in (x, grid))
        curves.append(list(np.stack([shift + scale * x, own / scale], axis=-1)))
        totals.append(np.column_stack([shift + scale * grid, joint.sum(axis=0) / scale]))
    edges = shift + scale * edges
    marks = np.column_stack([edges[:-1], edges[1:], densities / scale])
    caption = "The mixture is the sum of its components, each scaled by its weight."
    given = curves[1] if len(curves) > 1 else []
    return Picture(scene.columns[0], "density", caption, marks, True, curves[0], given, totals[0])
