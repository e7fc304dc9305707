"""Figures as plain data, which a run stores and a report draws. Text may hold ``$maths$``."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class PlotAxis:
    label: str = ""
    #: "linear", "log", "signed-log" (for wide ranges with zeros or both signs), or "hidden".
    scale: str = "linear"
    #: Fixed ends. By default the axis fits the data.
    low: float | None = None
    high: float | None = None
    #: Labels and their places, instead of the automatic ticks.
    ticks: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Series:
    x: tuple[float, ...]
    y: tuple[float, ...]
    #: "line", "points", "crosses", "ring", "interval" (a capped line), or "band" from `base` to y.
    mark: str = "line"
    base: tuple[float, ...] = ()
    #: Series with one label share an entry of the legend.
    label: str = ""
    #: A class of the stylesheet: blue, orange, green, purple, red, teal, grey or ink.
    colour: str = "blue"
    #: Any of "dashed", "dotted", "thin", "faint", "medium" and "solid", with spaces between.
    style: str = ""


@dataclass(frozen=True)
class Rule:
    """A reference line right across the plot, at this ``x``, at this ``y``, or else at y = x."""

    x: float | None = None
    y: float | None = None
    label: str = ""
    colour: str = "ink"
    style: str = "dashed thin"


@dataclass(frozen=True)
class Plot:
    x: PlotAxis
    y: PlotAxis
    series: tuple[Series, ...]
    rules: tuple[Rule, ...] = ()
    title: str = ""
    #: In a frame that is 340 wide.
    height: int = 220


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    panels: tuple[Plot, ...]
    #: Whether it stands on the front page, under the main results.
    opening: bool = False
    #: The run fills these in: the name of its function, and the statements that it illustrates.
    id: str = ""
    about: tuple[str, ...] = ()


def series(
    x: Iterable[float],
    y: Iterable[float],
    colour: str = "blue",
    label: str = "",
    style: str = "",
    mark: str = "line",
    base: Iterable[float] = (),
) -> Series:
    """A `Series` from arrays, rounded to six digits to keep ``results.json`` small."""
    x, y, base = (tuple(float(f"{value:.6g}") for value in values) for values in (x, y, base))
    return Series(x, y, mark, base, label, colour, style)
