"""A diagnosis as one self-contained page."""

from itertools import cycle

import numpy as np

from ..diagnosis.result import CLOSE_ENOUGH, Diagnosis
from ..families.pictures import Picture
from ..figures import Plot, PlotAxis, Rule, Series
from ..numerics.arrays import Array
from .diagnosis_text import facts, grids, printable
from .page import render_page

_COLOURS = ("blue", "orange", "green", "purple", "red", "teal")
_MOST_POINTS = 400


def diagnosis_html(found: Diagnosis, source: str) -> str:
    """``source`` names the data in the heading."""
    return render_page(
        "diagnosis.html",
        found=found,
        source=source,
        facts=facts(found),
        grids=grids(found),
        fit=found.picture and _fit_plot(found.picture),
        errors=_error_plot(found),
        printable=printable,
    )


def _series(points: Array, **look: str) -> Series:
    x, y = (tuple(column) for column in points[:, :2].T.tolist())
    return Series(x, y, look.pop("mark", "line"), (), **look)


def _axis(name: str, low: float | None = None, high: float | None = None) -> PlotAxis:
    return PlotAxis(
        printable(name).replace("$", r"\$"), low=low, high=high
    )  # a name is never maths


def _fit_plot(picture: Picture) -> Plot:
    marks, series = picture.marks, []
    colours = list(zip(range(len(picture.curves)), cycle(_COLOURS)))
    if picture.is_histogram:
        x, y = tuple(marks[:, :2].ravel().tolist()), tuple(np.repeat(marks[:, 2], 2).tolist())
        series.append(Series(x, y, "band", (0.0,) * len(x), "data", "grey", "medium"))
    else:
        for k, colour in colours:
            own = marks[marks[:, 2] == k]
            series.append(_series(own, mark="points", colour=colour, style="thin faint"))
    for (k, colour), curve in zip(colours, picture.curves, strict=True):
        label = f"component {k + 1}" if len(colours) > 1 else "fixed point"
        series.append(_series(curve, label=label, colour=colour))
    for curve in picture.given_curves:
        series.append(_series(curve, label="given fit", colour="ink", style="dashed thin"))
    y_axis = _axis(picture.y_label)
    if picture.total is not None:
        series.insert(1, _series(picture.total, label="mixture", colour="grey"))
        # A collapsing component's spike would flatten everything else.
        ceiling = 3 * float(marks[:, 2].max())
        y_axis = _axis(
            picture.y_label, 0.0, ceiling if picture.total[:, 1].max() > ceiling else None
        )
    return Plot(_axis(picture.x_label), y_axis, tuple(series), title="The fit over the data")


def _error_plot(found: Diagnosis) -> Plot | None:
    # Below this the distance is rounding, which would flatten the line for no reason.
    steps = np.flatnonzero(found.errors > 1e-10)
    if not len(steps):
        return None
    if len(steps) > _MOST_POINTS:  # the first steps are the quick ones
        spaced = np.linspace(20, len(steps) - 1, _MOST_POINTS).astype(int)
        steps = steps[np.concatenate([np.arange(20), spaced])]
    points = np.column_stack([steps, found.errors[steps]])
    series = [_series(points, mark="line" if len(steps) > 1 else "points", label="plain EM")]
    if found.rate and len(steps) > 2:
        (last, error), top = points[-1], points[:, 1].max()
        back = min(last, np.log(error / top) / np.log(found.rate))
        slope = np.array([[last - back, error * found.rate**-back], [last, error]])
        series.append(_series(slope, label="slope of the rate", colour="orange", style="dashed"))
    origin = "the start" if found.given_loglik is None else "the given fit"
    return Plot(
        PlotAxis(f"EM steps from {origin}", low=0),
        PlotAxis("distance, in standard errors", "log"),
        tuple(series),
        (Rule(y=CLOSE_ENOUGH, label="converged below this", style="dotted thin"),),
        title="The error by iteration",
    )
