"""The first rows of a hidden Markov model's data, in order, by their likeliest state."""

from collections.abc import Sequence

import numpy as np

from ..figures import PlotAxis, Rule
from ..numerics.arrays import Array
from .hidden_markov import HiddenMarkov
from .pictures import Components, Picture, Scene, fit_picture, marks

_MOST_ROWS, _MOST_TICKS = 300, 12


def chain_picture(
    model: HiddenMarkov,
    scene: Scene,
    categories: Sequence[Sequence[str]] = (),
    collapse: tuple[int, int] | None = None,
) -> Picture:
    """On the column that separates the states best. ``collapse`` is a state and its column."""
    rows, _, lengths = scene.data
    posterior = np.nan_to_num(model.smoothed(scene.theta, scene.data))
    states, first = posterior.argmax(axis=1), 0
    collapsing, j = collapse or (None, int(_explained(rows, posterior).argmax()))
    if collapsing is not None:  # begin just before its first row
        first = min(int((states == collapsing).argmax()) - 20, len(rows) - _MOST_ROWS)
    shown = np.arange(len(rows))[max(0, first) :][:_MOST_ROWS]
    x, y = shown + 1.0, scene.restored(rows[shown, j], j)

    components, series = Components(model.components, model.noun, collapsing), []
    begins = np.array([], dtype=int) if lengths is None else lengths.cumsum()[:-1] - shown[0]
    begins = begins[(begins > 0) & (begins < len(shown))]
    for piece in np.split(np.arange(len(shown)), begins):
        for run in np.split(piece, np.flatnonzero(np.isnan(y[piece]))):
            seen = run[~np.isnan(y[run])]
            series.append(marks(x[seen], y[seen], "line", "grey", style="thin faint"))
    for k in range(model.components):
        own = (states[shown] == k) & ~np.isnan(y)
        look = components.colour(k), components.label(k), "thin"
        series.append(marks(x[own], y[own], "points", *look))
    rules = tuple(
        Rule(float(x[i]) - 0.5, label="new sequence", style="dotted thin") for i in begins
    )
    names = categories[j] if categories and len(categories[j]) <= _MOST_TICKS else ()
    up = PlotAxis(scene.columns[j], ticks={name[:14]: code for code, name in enumerate(names)})
    caption = "Each row has the colour of its likeliest state, given its whole sequence."
    if len(shown) < len(rows):
        caption += f" {len(shown):,} of the {len(rows):,} rows are shown."
    return fit_picture("row", up, series, caption, rules if len(rules) <= _MOST_TICKS else ())


def _explained(rows: Array, posterior: Array) -> Array:
    """The share of each column's variance that lies between the states."""
    centred = np.nan_to_num(rows - np.nanmean(rows, axis=0))
    between = ((posterior.T @ centred) ** 2 / (posterior.sum(axis=0)[:, None] + 1e-9)).sum(axis=0)
    return np.asarray(between / ((centred**2).sum(axis=0) + 1e-300))
