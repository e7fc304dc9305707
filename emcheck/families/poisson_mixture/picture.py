"""A Poisson mixture over the frequencies of one column."""

import numpy as np
from scipy.special import pdtr

from ...figures import PlotAxis
from ...numerics.arrays import Array
from ..pictures import Components, Picture, Scene, bars, fit_picture, given_curve, marks
from .model import PoissonMixture

_MOST_BARS = 60


def frequencies_picture(model: PoissonMixture, scene: Scene) -> Picture:
    """On the column whose rates differ most, compared with their own noise."""
    named, (rows, counts, _) = model.unpack(scene.theta), scene.data
    roots = np.sqrt(named["rates"])
    j = int((named["weights"] @ (roots - named["weights"] @ roots) ** 2).argmax())
    low, high = rows[:, j].min(), rows[:, j].max()
    width = np.ceil((high - low + 1) / _MOST_BARS)
    edges = np.arange(low, high + width + 1, width) - 0.5
    middles = edges[:-1] + width / 2

    def expected(theta: Array) -> Array:
        fit = model.unpack(theta)
        below = np.where(edges < 0, 0.0, pdtr(np.floor(edges), fit["rates"][:, j, None]))
        return np.asarray(scene.data.n * fit["weights"][:, None] * np.diff(below))

    components, fitted = Components(model.components), expected(scene.theta)
    series = [bars(edges, np.histogram(rows[:, j], edges, weights=counts)[0].astype(float))]
    series += [components.curve(k, middles, each) for k, each in enumerate(fitted)]
    series.append(marks(middles, fitted.sum(axis=0), "points", "ink", "expected", "thin"))
    if scene.given is not None:
        series += [given_curve(middles, each) for each in expected(scene.given)]
    caption = "The bars count the rows. The dots are what the fit expects, and the lines its parts."
    ticks = {f"{value:.0f}": value for value in middles.tolist()} if high - low < 8 else {}
    across = PlotAxis(scene.columns[j], ticks=ticks)
    return fit_picture(across, PlotAxis("rows", low=0.0), series, caption)
