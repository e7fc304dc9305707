"""What each family draws its fit with. A picture's words are plain text, never maths."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..figures import Plot, PlotAxis, Rule, Series
from ..numerics.arrays import Array, Mask
from .free import Dataset, Units

#: In a collapse, a component with fewer rows has emptied, and a smaller variance has shrunk.
EMPTIED, SHRUNK = 1e-3, 1e-3
_MOST_DOTS = 1_200
# Red is kept for a component that collapses.
_COLOURS = ("blue", "orange", "green", "purple", "teal", "ink")


@dataclass(frozen=True)
class Picture:
    """The fit over the data."""

    plot: Plot
    caption: str


class Scene(NamedTuple):
    """What there is to draw. The data and each θ are in standardised units."""

    data: Dataset
    units: Units
    columns: tuple[str, ...]
    #: Where EM ends, or the last sound point before a collapse; and the user's fit, if any.
    theta: Array
    given: Array | None
    #: If a variance or a weight collapses, θ one step on, where it has. It may hold NaN.
    collapsed: Array | None

    def restored(self, z: ArrayLike, column: int) -> Array:
        """Values of one column in the user's units."""
        return np.asarray(self.units.shift[column] + self.units.scale[column] * np.asarray(z))


class Components(NamedTuple):
    """How to tell components apart: by colour, and by name in the legend."""

    size: int
    noun: str = "component"
    collapsing: int | None = None

    def colour(self, k: int) -> str:
        return "red" if k == self.collapsing else _COLOURS[k % len(_COLOURS)]

    def label(self, k: int) -> str:
        name = f"{self.noun} {k + 1}" if self.size > 1 else "the fit"
        return f"{name}, collapsing" if k == self.collapsing else name

    def curve(self, k: int, x: ArrayLike, y: ArrayLike, mark: str = "line") -> Series:
        return marks(x, y, mark, self.colour(k), self.label(k))

    def dots(self, x: Array, y: Array, labels: NDArray[np.intp]) -> list[Series]:
        """Rows in the colour of their likeliest component. A collapsing one's come last, on top."""
        seen, drawn = np.isfinite(x + y), []
        for k in sorted(range(self.size), key=lambda k: k == self.collapsing):
            own = seen & (labels == k)
            style = "" if k == self.collapsing else "thin faint"
            drawn.append(marks(x[own], y[own], "points", self.colour(k), style=style))
        return drawn


def marks(
    x: ArrayLike, y: ArrayLike, mark: str, colour: str, label: str = "", style: str = ""
) -> Series:
    """Unlike `figures.series` this keeps every digit, since data may sit far from zero."""
    across, up = (tuple(np.asarray(values, dtype=float).tolist()) for values in (x, y))
    return Series(
        across, up, mark, (0.0,) * len(across) if mark == "band" else (), label, colour, style
    )


def given_curve(x: ArrayLike, y: ArrayLike) -> Series:
    return marks(x, y, "line", "ink", "given fit", "dashed thin")


def bars(edges: Array, heights: Array) -> Series:
    return marks(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), "band", "grey", "data", "medium")


def rows_to_draw(scene: Scene, needed: Mask | None = None) -> NDArray[np.intp]:
    """A sample that a page can hold, with some of the ``needed`` rows even if they are rare."""
    order = np.random.default_rng(0).permutation(len(scene.data.rows))
    extra = order[:0] if needed is None else order[needed[order]][:50]
    return np.union1d(order[:_MOST_DOTS], extra)


def how_many_drawn(scene: Scene, drawn: int) -> str:
    """A sentence for the caption, if some rows are missing from the picture."""
    rows = len(scene.data.rows)
    if drawn < rows:
        return f" {drawn:,} of the {rows:,} rows are shown."
    return "" if scene.data.counts is None else " Each row is one dot, whatever its count."


def fit_picture(
    x: str | PlotAxis,
    y: str | PlotAxis,
    series: list[Series],
    caption: str,
    rules: tuple[Rule, ...] = (),
) -> Picture:
    across, up = (PlotAxis(axis) if isinstance(axis, str) else axis for axis in (x, y))
    return Picture(Plot(across, up, tuple(series), rules, "The fit over the data"), caption)
