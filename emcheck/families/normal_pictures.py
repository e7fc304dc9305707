"""Normal components over their data, and which of them collapses onto what."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..figures import PlotAxis, Rule
from ..numerics.arrays import Array, Mask
from .inputs import listed
from .pictures import (
    EMPTIED,
    SHRUNK,
    Components,
    Picture,
    Scene,
    bars,
    fit_picture,
    given_curve,
    how_many_drawn,
    marks,
    rows_to_draw,
)

# The ellipse of this radius holds 95% of a bivariate normal.
_RADIUS = float(np.sqrt(-2 * np.log(0.05)))


class Normals(NamedTuple):
    weights: Array
    means: Array
    #: ``(K, d, d)``, or just the diagonals.
    covariances: Array

    def on(self, columns: list[int]) -> Array:
        """The covariance matrices of some columns."""
        if self.covariances.ndim == 2:
            return self.covariances[:, columns, None] * np.eye(len(columns))
        return self.covariances[:, columns][:, :, columns]


class Collapse(NamedTuple):
    component: int
    #: The one column in which it has no spread, or those that are collinear in it, by weight.
    columns: list[int]
    #: The rows that share its value in that one column. None if columns are collinear.
    tied: Mask | None


@dataclass(frozen=True)
class NormalsView:
    """A scene, and the way from any of its θ to normals."""

    scene: Scene
    normals: Callable[[Array], Normals]
    noun: str = "component"

    @cached_property
    def fit(self) -> Normals:
        ahead = self.scene.collapsed
        return self.normals(ahead if ahead is not None and self.collapse else self.scene.theta)

    @cached_property
    def given(self) -> Normals | None:
        return None if self.scene.given is None else self.normals(self.scene.given)

    @cached_property
    def collapse(self) -> Collapse | None:
        """The direction in which a component has lost its spread, if one has."""
        if self.scene.collapsed is None or not np.isfinite(self.scene.collapsed).all():
            return None
        (weights, means, each), data = self.normals(self.scene.collapsed), self.scene.data
        if weights.min() * data.n < EMPTIED:
            return None
        if each.ndim == 2:
            values, k = each, int(each.min(axis=1).argmin())
            loadings = 1.0 * (each[k] == each[k].min())
        else:
            values, vectors = np.linalg.eigh(each)
            k = int(values[:, 0].argmin())
            loadings = np.abs(vectors[k, :, 0])
        if values.min() > SHRUNK:
            return None
        columns = [j for j in np.argsort(-loadings).tolist() if loadings[j] > 0.01]
        column = data.rows[:, columns[0]]
        tied = column == column[np.nanargmin(np.abs(column - means[k, columns[0]]))]
        if len(columns) == 1 or _count(data.counts, tied) > 0.7 * weights[k] * data.n:
            return Collapse(k, columns[:1], tied)
        return Collapse(k, columns, None)

    def collapse_advice(self, remedies: str) -> str | None:
        """What the component has shrunk onto and what to do, ending with the family's remedies."""
        if self.collapse is None:
            return None
        (k, columns, tied), scene = self.collapse, self.scene
        who = f"{self.noun.capitalize()} {k + 1}" if len(self.fit.weights) > 1 else "The fit"
        names = listed(scene.columns, sorted(columns))
        if tied is None:
            rows = f"about {self.fit.weights[k] * scene.data.n:,.0f} rows"
            return (
                f"{who} has shrunk onto {rows} in which {names} are collinear. If one of them is "
                f"computed from the others, leave it out. Otherwise {remedies}."
            )
        count, value = _count(scene.data.counts, tied), self._tied_value(self.collapse)
        rows, them = ("the one row", "it") if count == 1 else (f"the {count:,} rows", "them")
        return (
            f"{who} has shrunk onto {rows} where {names} is {value:.10g}. If that is a mistake, a "
            f"code for a missing value or a limit of detection, leave {them} out. Otherwise "
            f"{remedies}."
        )

    def _tied_value(self, collapse: Collapse) -> float:
        assert collapse.tied is not None
        column = collapse.columns[0]
        value = float(self.scene.restored(self.scene.data.rows[collapse.tied, column][0], column))
        return 0.0 if abs(value) < 1e-12 * self.scene.units.scale[column] else value

    @property
    def components(self) -> Components:
        collapsing = None if self.collapse is None else self.collapse.component
        return Components(len(self.fit.weights), self.noun, collapsing)

    def picture(
        self, interest: Array, classify: Callable[[NDArray[np.intp]], NDArray[np.intp]]
    ) -> Picture:
        """On the columns that collapse, or else those of most ``interest``.

        ``classify`` gives the likeliest component of the rows at some positions.
        """
        if len(self.scene.columns) == 1:
            return self._histogram()
        guilty = self.collapse.columns if self.collapse else []
        ranked = [*guilty, *np.argsort(-interest, kind="stable").tolist()]
        pair = sorted(list(dict.fromkeys(ranked))[:2], key=lambda j: (np.isinf(interest[j]), j))
        return self._scatter(pair, classify)

    def _scatter(
        self, pair: list[int], classify: Callable[[NDArray[np.intp]], NDArray[np.intp]]
    ) -> Picture:
        scene, components = self.scene, self.components
        shown = rows_to_draw(scene, self.collapse.tied if self.collapse else None)
        x, y = (scene.restored(scene.data.rows[shown, j], j) for j in pair)
        series = components.dots(x, y, classify(shown))
        for k, (across, up) in enumerate(self._ellipses(self.fit, pair)):
            series.append(components.curve(k, across, up))
        if self.given is not None:
            series += [given_curve(*ellipse) for ellipse in self._ellipses(self.given, pair)]
        caption = "Each ellipse holds 95% of its normal."
        if self.collapse:
            caption += f" The red one has no spread left {self._where(self.collapse)}."
        caption += how_many_drawn(scene, int(np.isfinite(x + y).sum()))
        return fit_picture(scene.columns[pair[0]], scene.columns[pair[1]], series, caption)

    def _where(self, collapse: Collapse) -> str:
        names = listed(self.scene.columns, sorted(collapse.columns))
        return f"in {names}" if collapse.tied is not None else f"in one combination of {names}"

    def _ellipses(self, normals: Normals, pair: list[int]) -> list[list[Array]]:
        angles = np.linspace(0, 2 * np.pi, 73)
        values, vectors = np.linalg.eigh(normals.on(pair))
        roots = vectors * np.sqrt(np.maximum(values, 0))[:, None]
        circle = _RADIUS * np.array([np.cos(angles), np.sin(angles)])
        outlines = normals.means[:, pair, None] + roots @ circle
        return [list(map(self.scene.restored, outline, pair, strict=True)) for outline in outlines]

    def _histogram(self) -> Picture:
        scene, components, scale = self.scene, self.components, self.scene.units.scale[0]
        z = scene.data.rows[:, 0]
        edges = _bin_edges(z, scene.data.n)
        heights = np.histogram(z, edges, density=True, weights=scene.data.counts)[0] / scale
        margin = 0.05 * (edges[-1] - edges[0])
        ends = edges[0] - margin, edges[-1] + margin
        healthy = [k for k in range(components.size) if k != components.collapsing]

        series = [bars(scene.restored(edges, 0), heights)]
        grids = _grids(self.fit, *ends)
        if len(healthy) > 1:
            grid = np.unique(grids[healthy])[:: max(1, len(healthy) // 3)]
            total = _densities(self.fit, grid)[healthy].sum(axis=0) / scale
            series.append(marks(scene.restored(grid, 0), total, "line", "grey", "mixture"))
        own = _densities(self.fit, grids) / scale
        series += [components.curve(k, scene.restored(grids[k], 0), own[k]) for k in healthy]
        if self.given is not None:
            grids = _grids(self.given, *ends)
            curves = scene.restored(grids, 0), _densities(self.given, grids) / scale
            series += map(given_curve, *curves, strict=True)

        caption = f"Each curve is a {self.noun}'s density, scaled by its share of the rows."
        if components.size == 1:
            caption = "The curve is the fitted density."
        rules: tuple[Rule, ...] = ()
        if self.collapse:
            label = components.label(self.collapse.component)
            rules = (Rule(x=self._tied_value(self.collapse), label=label, colour="red", style=""),)
            caption += " The red line is a spike that grows without bound."
        # A narrow component's peak must not flatten the data.
        is_cut = max(max(each.y) for each in series) > 1.6 * heights.max()
        up = PlotAxis("density", low=0.0, high=1.25 * float(heights.max()) if is_cut else None)
        caption += " Tall peaks are cut off." if is_cut else ""
        return fit_picture(scene.columns[0], up, series, caption, rules)


def _count(counts: Array | None, which: Mask) -> int:
    return int(which.sum() if counts is None else counts[which].sum())


def _bin_edges(z: Array, n: int) -> Array:
    """For rounded values, each bin holds the same number of possible ones."""
    count, points = int(np.clip(2 * n ** (1 / 3), 8, 60)), np.unique(z)
    span = points[-1] - points[0]
    if len(points) == 1 or (step := np.diff(points).min()) < span / (10 * count):
        return np.histogram_bin_edges(z, count)
    width = step * np.ceil(span / step / count)
    return np.asarray(
        points[0] - step / 2 + width * np.arange(np.ceil((span + step / 2) / width) + 1)
    )


def _grids(normals: Normals, low: float, high: float) -> Array:
    """Each component gets its own points, so that a narrow one is not missed."""
    deviations = np.sqrt(normals.covariances.reshape(-1, 1))
    return np.clip(normals.means + deviations * np.linspace(-4, 4, 97), low, high)


def _densities(normals: Normals, at: Array) -> Array:
    weights, means, variances = (part.reshape(-1, 1) for part in normals)
    peaks = weights / np.sqrt(2 * np.pi * variances)
    return np.asarray(peaks * np.exp(-((at - means) ** 2) / (2 * variances)))
