"""Plots of the evidence that a result holds."""

import math
from collections.abc import Sequence

from ..figures import Plot, PlotAxis, Rule, Series
from ..results import Result, Verdict
from ..results.records import Coverage, CoveragePoint, Expectation, Ray
from ..results.wording import trend_of
from .plots import Point
from .scales import drawable, number

_RAY_COLOURS = ("blue", "green", "purple", "teal", "orange", "grey")
#: A coverage above this cannot be told from 1 on a linear axis.
_NEARLY_SURE = 0.9999


def plots_of(result: Result) -> list[Plot]:
    rays = [ray for ray in result.rays if ray.points]
    parts = dict.fromkeys(ray.part for ray in rays)
    plots = [_rays_plot([ray for ray in rays if ray.part == part], part) for part in parts]
    if plots:
        return plots
    colour = "red" if result.verdict == Verdict.REFUTED else "blue"
    coverage, curve = result.coverage, result.coverage_curve or ()
    if coverage and coverage.trials and (len(curve) < 2 or result.witness):
        plots.append(_coverage_plot(coverage, colour))
    if len(curve) > 1:
        plots.append(_curve_plot(curve, colour))
    if result.mean:
        plots.append(_mean_plot(result.mean, colour))
    return plots or ([_sides_plot(result)] if result.points else [])


def _interval_plot(
    axis: PlotAxis, ends: Point, labels: tuple[str, str], seen: float, rule: Rule, colour: str
) -> Plot:
    interval = Series(ends, (0, 0), "interval", label=labels[0], colour=colour)
    point = Series((seen,), (0,), "points", label=labels[1], colour=colour, style="solid")
    level = PlotAxis(scale="hidden", low=-1, high=1)
    return Plot(axis, level, (interval, point), (rule,), height=80)


def _coverage_plot(coverage: Coverage, colour: str) -> Plot:
    labels = ("interval", "estimated by splitting" if coverage.estimated else "observed")
    if coverage.target > _NEARLY_SURE:
        delta = 1 - coverage.target
        axis = PlotAxis("chance that it fails", low=0)
        ends, seen = (1 - coverage.high, 1 - coverage.low), coverage.failure_rate
        rule = Rule(x=delta, label=f"claimed, δ = {number(delta)}")
    else:
        low = min(coverage.low, coverage.target)
        axis = PlotAxis(
            "share of fresh draws on which it held", low=max(low - (1 - low) / 3, 0), high=1
        )
        ends, seen = (coverage.low, coverage.high), coverage.rate
        rule = Rule(x=coverage.target, label=f"claimed, 1 − δ = {number(coverage.target, 6)}")
    return _interval_plot(axis, ends, labels, seen, rule, colour)


def _mean_plot(mean: Expectation, colour: str) -> Plot:
    excess, margin = mean.left - mean.right, 3 * mean.standard_error
    return _interval_plot(
        PlotAxis("left side less right side, in expectation"),
        (excess - margin, excess + margin),
        ("three standard errors", "observed"),
        excess,
        Rule(x=0, label="equality"),
        colour,
    )


def _curve_plot(curve: Sequence[CoveragePoint], colour: str) -> Plot:
    """Failure rates, not coverages: on log axes they show δ = 0.2 and δ = 10⁻⁹ alike."""
    deltas, most = tuple(p.delta for p in curve), tuple(1 - p.low for p in curve)
    series = [Series(deltas, most, label="upper end of the interval", colour=colour, style="thin")]
    for estimated, mark, label in [
        (False, "points", "observed, where any draw failed"),
        (True, "crosses", "estimated by splitting"),
    ]:
        if seen := [p for p in curve if p.estimated == estimated and p.successes < p.trials]:
            rates = tuple((p.trials - p.successes) / p.trials for p in seen)
            series.append(Series(tuple(p.delta for p in seen), rates, mark, (), label, colour))
    series.append(Series(deltas, deltas, label="claimed", colour="ink", style="dashed thin"))
    return Plot(
        PlotAxis("δ", "log"),
        PlotAxis("chance that it fails, at the worst case", "log"),
        tuple(series),
        height=190,
    )


def _literal(name: str) -> str:
    """A user's name, kept from being read as maths."""
    return name.replace("$", r"\$")


def _rays_plot(rays: Sequence[Ray], part: str) -> Plot:
    series = []
    axes = list(dict.fromkeys(ray.axis for ray in rays))
    for ray in rays:
        in_logs = ray.axis == "delta"
        points = [p for p in ray.points if p.at > 0 and not (in_logs and p.at >= 1)]
        if not points:
            continue
        places = [-math.log(point.at) if in_logs else point.at for point in points]
        x = tuple(max(place / places[0], places[0] / place) for place in places)
        value, low, high = zip(*((p.value, p.low, p.high) for p in points), strict=True)
        grows = ray.trend == "grows"
        colour = "red" if grows else _RAY_COLOURS[axes.index(ray.axis) % len(_RAY_COLOURS)]
        span = f"from {number(points[0].at, 4)} to {number(points[-1].at, 4)}"
        label = _literal(f"{ray.axis} {span}{', as log(1/δ)' if in_logs else ''}: {trend_of(ray)}")
        style = "dashed" if ray.direction == "down" else ""
        series += [
            Series(x, high, "band", base=low, colour=colour),
            Series(x, value, label=label, colour=colour, style=style),
            Series(x, value, "crosses" if grows else "points", colour=colour, style="thin"),
        ]
    values = [y for each in series for y in each.y if drawable(y, "log")]
    ends = _ends(values, [y for each in series if each.colour == "red" for y in each.y])
    return Plot(
        PlotAxis("factor by which the parameter has moved", "log"),
        PlotAxis("constant needed, with its interval", "log" if values else "linear", *ends),
        tuple(series),
        title=_literal(part),
        height=190,
    )


def _ends(constants: list[float], growing: list[float]) -> tuple[float | None, float | None]:
    """Limits at which a level constant looks level, and one that vanishes squeezes no other."""
    if not constants:
        return None, None
    least, most = min(constants), max(constants)
    if most < 5 * least:
        return most / 6, most * 2
    floor = min([most / 1e5, *(value / 2 for value in growing if value > 0)])
    return (floor, most * 3) if least < floor else (None, None)


def _sides_plot(result: Result) -> Plot:
    marked = result.witness or result.closest
    ordered = marked is not None and marked.relation != "≈"
    refuted = result.verdict == Verdict.REFUTED
    points = [(right, left) for left, right in result.points]
    above = [(right, left) for right, left in points if refuted and ordered and left > right]
    ring = []
    if marked and marked.left is not None and marked.right is not None:
        ring = [(marked.right, marked.left)]
    below = [point for point in points if point not in above]
    near = _near(below, above + ring) if refuted else below
    label = "a case, at its worst"
    if len(near) < len(below):
        label += f" ({len(below) - len(near)} more lie far outside)"
    ring_label = "witness" if result.witness else "closest case"
    series = [
        Series(
            tuple(x for x, _ in drawn), tuple(y for _, y in drawn), mark, (), name, colour, style
        )
        for drawn, mark, name, colour, style in [
            (near, "points", label, "blue", "thin faint"),
            (above, "crosses", "left side larger", "red", ""),
            (ring, "ring", ring_label, "red" if refuted else "orange", ""),
        ]
        if drawn
    ]
    values = [value for point in near + above + ring for value in point if math.isfinite(value)]
    sizes = sorted(abs(value) for value in values if value) or [1.0]
    scale = "log" if min(values, default=0) > 1e-18 * sizes[-1] else "signed-log"
    scale = scale if sizes[-1] > 100 * sizes[len(sizes) // 20] else "linear"
    return Plot(
        PlotAxis("right side", scale),
        PlotAxis("left side", scale),
        tuple(series),
        (Rule(label="equality; it fails above" if ordered else "equality"),),
        height=200,
    )


def _near(points: list[Point], failures: list[Point]) -> list[Point]:
    """The points that are not so large that they would squeeze the failures into the origin."""
    sizes = [abs(value) for point in failures for value in point if 0 < abs(value) < math.inf]
    reach = 1000 * max(sizes, default=math.inf)
    return [point for point in points if max(map(abs, point)) <= reach]
