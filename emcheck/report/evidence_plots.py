"""Plots of the evidence that a result holds."""

import math

from ..figures import Plot, PlotAxis, Rule, Series
from ..results import Coverage, Ray, Result, Verdict
from .plots import Point
from .scales import drawable, number

_RAY_COLOURS = ("blue", "green", "purple", "teal", "orange", "grey")
_TRENDS = {
    "flat": "no growth",
    "undecided": "not clearly level",
    "blocked": "cut short by a premise",
}


def plots_of(result: Result) -> list[Plot]:
    if any(ray.points for ray in result.rays):
        return [_rays_plot(result.rays)]
    if result.coverage and result.coverage.trials:
        return [_coverage_plot(result.coverage, result.verdict)]
    return [_sides_plot(result)] if result.points else []


def _coverage_plot(coverage: Coverage, verdict: Verdict) -> Plot:
    colour = "red" if verdict == Verdict.REFUTED else "blue"
    low = min(coverage.low, coverage.target)
    return Plot(
        PlotAxis("share of fresh draws on which it held", low=max(low - (1 - low) / 3, 0), high=1),
        PlotAxis(scale="hidden", low=-1, high=1),
        (
            Series(
                (coverage.low, coverage.high), (0, 0), "interval", label="interval", colour=colour
            ),
            Series(
                (coverage.rate,), (0,), "points", label="observed", colour=colour, style="solid"
            ),
        ),
        (Rule(x=coverage.target, label=f"claimed, 1 − δ = {number(coverage.target, 6)}"),),
        height=80,
    )


def _rays_plot(rays: tuple[Ray, ...]) -> Plot:
    series = []
    axes = list(dict.fromkeys(ray.axis for ray in rays))
    for ray in rays:
        points = [point for point in ray.points if point.at > 0]
        if not points:
            continue
        start, end = points[0].at, points[-1].at
        x = tuple(max(point.at / start, start / point.at) for point in points)
        value, low, high = zip(*((p.value, p.low, p.high) for p in points), strict=True)
        grows = ray.trend == "grows"
        colour = "red" if grows else _RAY_COLOURS[axes.index(ray.axis) % len(_RAY_COLOURS)]
        levels = ray.trend == "flat" and value[-1] > 2 * value[0]
        trend = "levels off" if levels else _TRENDS.get(ray.trend, ray.trend)
        trend += f", exponent {number(ray.slope, 2)}" if grows and ray.slope is not None else ""
        label = f"{ray.axis} from {number(start, 4)} to {number(end, 4)}: {trend}".replace(
            "$", r"\$"
        )
        style = "dashed" * (ray.direction == "down")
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
