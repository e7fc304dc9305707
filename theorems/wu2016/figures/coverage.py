"""The core of the check: how often each main theorem held, against how often it says it does."""

from collections.abc import Sequence

import emcheck as ec
from emcheck.figures import Figure, Plot, PlotAxis, Series, series

#: Each panel's title, by the id of its claim.
_PANELS = {
    "theorem-3.2/coverage": "Theorem 3.2",
    "theorem-3.3/coverage": "Theorem 3.3, from $B_r$",
    "theorem-3.4/coverage": "Theorem 3.4",
    "lemma-3.2": "Lemma 3.2",
}
_TITLE = "Measured coverage against the coverage claimed"
STATEMENTS = ["theorem-3.2", "theorem-3.3", "theorem-3.4", "lemma-3.2"]
#: A colour for each model, and a shift across that keeps equal points apart.
_MODELS = {
    "symmetric-mixture": ("blue", -0.006),
    "symmetric-regression": ("orange", -0.002),
    "missing-covariates": ("green", 0.002),
    "random-completeness": ("red", 0.0),
    "two-normals": ("purple", 0.006),
}


def _curve(result: ec.Result) -> list[Series]:
    (colour, shift), points = _MODELS[result.model or ""], result.coverage_curve or ()
    x = [1 - point.delta + shift for point in points]
    y = [point.successes / point.trials for point in points]
    return [
        *(series([at] * 2, [p.low, p.high], colour) for at, p in zip(x, points, strict=True)),
        series(x, y, colour, (result.model or "").replace("-", " "), mark="points"),
    ]


def coverage(results: Sequence[ec.Result]) -> Figure:
    shown = [r for r in results if r.id in _PANELS and r.model in _MODELS and r.coverage_curve]
    if not shown:
        return Figure(_TITLE, "This run measured no coverage.", ())
    points = [point for result in shown for point in result.coverage_curve or ()]
    lowest = min([0.75, *(point.low for point in points)])
    claimed = series([0.78, 1], [0.78, 1], "ink", "as claimed", "dashed thin")
    across = PlotAxis(r"claimed, $1 - \delta$", low=0.78, high=1.005)
    upwards = PlotAxis("measured coverage", low=lowest - 0.01, high=1.01)
    panels = [
        Plot(across, upwards, (claimed, *drawn), title=title, height=200)
        for id, title in _PANELS.items()
        if (drawn := [each for result in shown if result.id == id for each in _curve(result)])
    ]
    return Figure(
        _TITLE,
        r"Each statement as printed, at the worst setting found for each model. Each point rests "
        f"on at least {min(point.trials for point in points):,} fresh data sets, and "
        "has its interval. An interval below the dashed line contradicts the statement. Points are "
        "moved slightly sideways to keep the models apart. Random completeness is the model that "
        "we built to expose the slip in δ; the paper’s own models hide it.",
        tuple(panels),
        opening=True,
    )
