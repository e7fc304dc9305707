"""A diagnosis as one self-contained page."""

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import NDArray

from ..diagnosis.result import CLOSE_ENOUGH, Diagnosis
from ..families.pictures import marks
from ..figures import Plot, PlotAxis, Rule
from ..numerics.arrays import Array
from ..tables.names import printable
from .diagnosis_text import facts, grids
from .page import render_page
from .plots import draw
from .typesetting import Typesetter

_MOST_POINTS = 400
# A smaller distance is drawn at this height, since it may be rounding or exactly zero.
_FLOOR = 1e-6


class _Verbatim(Typesetter):
    """A column's name is never maths."""

    def line(self, text: str) -> Markup:
        return escape(printable(text))


def diagnosis_html(found: Diagnosis, source: str) -> str:
    """``source`` names the data in the heading."""
    panels = [(found.picture.plot, found.picture.caption)] if found.picture else []
    if len(steps := _steps_to_draw(found.errors)):
        caption = "The worst parameter's distance from the fixed point, as plain EM runs."
        if found.errors[steps[-1]] < _FLOOR:
            caption += " The last step lands on the fixed point, and is drawn at 10⁻⁶."
        panels.append((_error_plot(found, steps), caption))
    return render_page(
        "diagnosis.html",
        found=found,
        source=source,
        facts=facts(found),
        grids=grids(found),
        panels=[(draw(plot, _Verbatim()), caption) for plot, caption in panels],
        printable=printable,
    )


def _steps_to_draw(errors: Array) -> NDArray[np.intp]:
    """Those above the floor, and one more if EM leaps to the fixed point from far above it."""
    count = int(np.append(errors < _FLOOR, True).argmax())
    if 0 < count < len(errors) and errors[count - 1] > 1e3 * _FLOOR:
        count += 1
    if count > _MOST_POINTS:  # the first steps are the quick ones
        return np.append(np.arange(20), np.linspace(20, count - 1, _MOST_POINTS).astype(np.intp))
    return np.arange(count)


def _error_plot(found: Diagnosis, steps: NDArray[np.intp]) -> Plot:
    errors = np.maximum(found.errors[steps], _FLOOR)
    series = [marks(steps, errors, "line", "blue", "plain EM")]
    ticks: dict[str, float] = {}
    if len(steps) <= 6:
        ticks = {str(step): step for step in steps.tolist()}
    if len(steps) <= 20:
        series.append(marks(steps, errors, "points", "blue"))
    measured = np.count_nonzero(errors > _FLOOR)
    if found.rate and measured > 2:
        last, error = steps[measured - 1], errors[measured - 1]
        back = min(last, np.log(error / errors.max()) / np.log(found.rate))
        slope = [last - back, last], [error * found.rate**-back, error]
        series.append(marks(*slope, "line", "orange", "slope of the rate", "dashed"))
    origin = "the start" if found.given_loglik is None else "the given fit"
    return Plot(
        PlotAxis(f"EM steps from {origin}", low=0, ticks=ticks),
        PlotAxis("distance, in standard errors", "log"),
        tuple(series),
        (Rule(y=CLOSE_ENOUGH, label="converged below this", style="dotted thin"),),
        title="The error by iteration",
    )
