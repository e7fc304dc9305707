"""The evidence for one result: plots of what it holds, its parameters, and a command."""

import math
import re
import shlex

from markupsafe import Markup

from ..figures import Plot, PlotAxis, Rule, Series
from ..results import Coverage, Ray, Result, Run, Verdict
from ..results.text import case_of, format_value, replay_command
from .scales import drawable, number
from .summary import listed
from .typesetting import plain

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
    left, right = zip(*result.points, strict=True)
    series = [Series(right, left, "points", label="a case, at its worst", style="thin faint")]
    marked = result.witness or result.closest
    if marked and marked.left is not None and marked.right is not None:
        label = "witness" if result.witness else "closest case"
        colour = "red" if result.verdict == Verdict.REFUTED else "orange"
        series.append(Series((marked.right,), (marked.left,), "ring", label=label, colour=colour))
    values = [value for each in series for value in each.x + each.y if math.isfinite(value)]
    sizes = sorted(abs(value) for value in values if value) or [1.0]
    scale = "log" if min(values, default=0) > 1e-18 * sizes[-1] else "signed-log"
    scale = scale if sizes[-1] > 100 * sizes[len(sizes) // 20] else "linear"
    ordered = marked is not None and marked.relation != "≈"
    return Plot(
        PlotAxis("right side", scale),
        PlotAxis("left side", scale),
        tuple(series),
        (Rule(label="equality; it fails above" if ordered else "equality"),),
        height=200,
    )


def parameter_rows(result: Result) -> list[tuple[str, str, str]]:
    """Each parameter, the range searched, and its value in the case of `case_of`."""
    _, case = case_of(result)
    return [
        (name, result.ranges.get(name, ""), format_value(case[name]) if name in case else "")
        for name in {**result.ranges, **case}
    ]


def scaling(result: Result) -> str:
    """How the left side alone varied along the upward rays."""
    powers = [
        f"{ray.axis}^{round(ray.statistic_slope, 2) + 0.0:g}"
        for ray in result.rays
        if ray.direction == "up" and ray.statistic_slope is not None
        # Anything steeper is an exponential, for which a power would mislead.
        if abs(ray.statistic_slope) < 6
    ]
    return f"the left side varies like {listed(powers)} at the upper end" * bool(powers)


def with_powers(text: str) -> Markup:
    """The text, with "n^-0.5" set as a power."""
    return Markup(
        re.sub(
            r"\^(-?[0-9]+(?:\.[0-9]+)?)",
            lambda power: f"<sup>{power[1].replace('-', '−')}</sup>",
            str(plain(text)),
        )
    )


def audited(origin: str) -> str:
    """What ``emcheck audit`` was given, as seen from the report's folder."""
    return origin.removeprefix("audit:")


def command_for(result: Result, run: Run) -> tuple[str, str]:
    """A heading, and the command that reproduces the result from the report's own folder."""
    if result.witness:
        return "Replay the witness", replay_command(result, ".")
    origin = run.origins.get(result.id)
    if run.scope == "audit":
        words = ["audit", audited(origin or ""), "--law", result.id]
    else:
        words = ["verify", *filter(None, [origin]), result.id]
    words += ["--seed", str(run.seed), *["--profile", run.profile] * (run.profile != "default")]
    return "Run the check again", shlex.join(["emcheck", *words, "--out", "rerun"])
