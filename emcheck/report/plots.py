"""Small plots as light SVG: describe one as a `Plot`, and `draw` it.

Titles, axis labels and legends are HTML, so they wrap, and may hold ``$maths$``. Values that an
axis has no place for (NaN, infinities, zero on a log scale) are left out, and counted below it.
"""

from itertools import groupby

from markupsafe import Markup

from ..figures import Plot, PlotAxis, Rule, Series
from .scales import Scale, drawable, fit_scale
from .typesetting import Typesetter

_WIDTH, _TOP, _RIGHT, _BOTTOM = 340, 7, 16, 21
_MARKS = ("line", "points", "crosses", "ring", "band", "interval")
Point = tuple[float, float]


class _Frame:
    """The drawing area of one plot."""

    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        points = [point for series in plot.series for point in _points(series) if self.has(point)]
        xs = [x for x, _ in points] + [rule.x for rule in plot.rules if rule.x is not None]
        ys = [y for _, y in points] + [rule.y for rule in plot.rules if rule.y is not None]
        if any(rule.x is rule.y is None for rule in plot.rules):
            xs = ys = xs + ys
        self.x, self.y = _scale(plot.x, xs, 6), _scale(plot.y, ys, 6 if plot.height > 150 else 3)
        self.left = 14 + round(5.8 * max([0, *(len(label) for _, label in self.y.ticks)]))
        self.right, self.bottom = _WIDTH - _RIGHT, plot.height - _BOTTOM

    def has(self, point: Point) -> bool:
        return drawable(point[0], self.plot.x.scale) and drawable(point[1], self.plot.y.scale)

    def across(self, x: float) -> float:
        return round(self.left + _near(self.x(x)) * (self.right - self.left), 1)

    def down(self, y: float) -> float:
        return round(self.bottom - _near(self.y(y)) * (self.bottom - _TOP), 1)

    def places(self, points: list[Point]) -> list[str]:
        return [f"{self.across(x):g} {self.down(y):g}" for x, y in points if self.has((x, y))]


def draw(plot: Plot, typesetter: Typesetter) -> Markup:
    """The plot as HTML, styled by ``base.css``."""
    frame = _Frame(plot)
    marks = [_stroke(each.mark, each, _trace(each, frame)) for each in plot.series]
    marks += [_stroke("line", rule, _rule(rule, frame)) for rule in plot.rules]
    # A nested svg clips what passes a fixed end of an axis.
    box = (frame.left - 4, _TOP - 4, frame.right - frame.left + 8, frame.bottom - _TOP + 8)
    picture = Markup(
        '<svg viewBox="0 0 {0} {1}" role="img" aria-label="{2}">{3}<svg x="{4}" y="{5}" '
        'width="{6}" height="{7}" viewBox="{4} {5} {6} {7}">{8}</svg></svg>'
    ).format(
        _WIDTH,
        plot.height,
        plot.title or " against ".join(filter(None, [plot.y.label, plot.x.label])),
        _axes(frame),
        *box,
        Markup().join(marks),
    )
    # A line and its dots are one set of points, and a band only goes with them.
    drawn = {
        (each.colour, repr(point)): point
        for each in plot.series
        if each.mark != "band"
        for point in _points(each)
    }
    lost = sum(not frame.has(point) for point in drawn.values())
    remark = f"Not drawn: {lost} point{'s' * (lost != 1)} at zero, at infinity or undefined."
    blocks = [
        ("plot-title", typesetter.line(plot.title)),
        ("y-label", typesetter.line(plot.y.label)),
        ("frame", picture),
        ("x-label", typesetter.line(plot.x.label)),
        ("legend", _legend(plot, typesetter)),
        ("plot-remark", remark * bool(lost)),
    ]
    inside = (Markup('<div class="{}">{}</div>').format(*block) for block in blocks if block[1])
    return Markup('<div class="plot">{}</div>').format(Markup().join(inside))


def _points(series: Series) -> list[Point]:
    return [*zip(series.x, series.y, strict=False), *zip(series.x, series.base, strict=False)]


def _scale(axis: PlotAxis, values: list[float], ticks: int) -> Scale:
    values = [value for value in values if drawable(value, axis.scale)]
    scale = fit_scale(values, axis.scale, axis.low, axis.high, ticks)
    if axis.ticks or axis.scale == "hidden":
        chosen = tuple((at, label) for label, at in axis.ticks.items() if drawable(at, axis.scale))
        return Scale(scale.transform, scale.low, scale.high, chosen)
    return scale


def _near(share: float) -> float:
    """A position along an axis, kept within numbers that a browser can draw."""
    return min(max(share, -50.0), 50.0)


def _axes(frame: _Frame) -> Markup:
    grid, marks, labels = "", f"M{frame.left} {frame.bottom}H{frame.right}", []
    for value, label in frame.x.ticks:
        x = frame.across(value)
        marks += f"M{x} {frame.bottom}v4"
        # A wide label at the right end moves in.
        x = min(x, _WIDTH - 3 * len(label))
        labels.append(Markup('<text x="{}" y="{}">{}</text>').format(x, frame.bottom + 16, label))
    for value, label in frame.y.ticks:
        y = frame.down(value)
        grid += f"M{frame.left} {y}H{frame.right}"
        text = Markup('<text class="end" x="{}" y="{:.1f}">{}</text>')
        labels.append(text.format(frame.left - 6, y + 3.5, label))
    return Markup(
        f'<path class="grid" d="{grid}"/><path class="axis" d="{marks}"/>'
    ) + Markup().join(labels)


def _trace(series: Series, frame: _Frame) -> str:
    points = list(zip(series.x, series.y, strict=False))
    if series.mark == "band":
        base = list(zip(series.x, series.base, strict=False))
        pairs = [pair for pair in zip(points, base, strict=False) if all(map(frame.has, pair))]
        outline = [top for top, _ in pairs] + [low for _, low in reversed(pairs)]
        return _shape("band", frame.places(outline))
    # A line stops at a value that cannot be drawn, and starts again after it.
    runs = [list(run) for _, run in groupby(points, frame.has)]
    return "".join(_shape(series.mark, frame.places(run)) for run in runs)


def _shape(mark: str, places: list[str]) -> str:
    if not places:
        return ""
    stamps = {
        "points": "h0",
        "crosses": "m-3-3l6 6m0-6l-6 6",
        "ring": "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
    }
    if mark in stamps:
        return "".join(f"M{place}{stamps[mark]}" for place in dict.fromkeys(places))
    caps = f"M{places[0]}m0-6v12M{places[-1]}m0-6v12" if mark == "interval" else ""
    return "M" + " ".join(places) + "z" * (mark == "band") + caps


def _rule(rule: Rule, frame: _Frame) -> str:
    if rule.x is not None:
        shown = drawable(rule.x, frame.plot.x.scale)
        return f"M{frame.across(rule.x)} {_TOP}V{frame.bottom}" if shown else ""
    if rule.y is not None:
        shown = drawable(rule.y, frame.plot.y.scale)
        return f"M{frame.left} {frame.down(rule.y)}H{frame.right}" if shown else ""
    return f"M{frame.left} {frame.bottom}L{frame.right} {_TOP}"


def _stroke(mark: str, owner: Series | Rule, path: str) -> Markup:
    classes = f"{mark if mark in _MARKS else 'line'} {owner.colour} {owner.style}".strip()
    return Markup('<path class="{}" d="{}"/>').format(classes, path)


def _legend(plot: Plot, typesetter: Typesetter) -> Markup:
    keys = {"line": ["1 7", "21 7"], "interval": ["1 7", "21 7"], "band": ["2 2 20 2 20 12 2 12"]}
    entries: dict[str, Markup] = {}
    owners: list[Series | Rule] = [*plot.series, *plot.rules]
    for owner in owners:
        if owner.label and owner.label not in entries:
            mark = owner.mark if isinstance(owner, Series) else "line"
            entries[owner.label] = Markup(
                '<span><svg class="key" viewBox="0 0 22 14" aria-hidden="true">{}</svg>'
                "<span>{}</span></span>"
            ).format(
                _stroke(mark, owner, _shape(mark, keys.get(mark, ["11 7"]))),
                typesetter.line(owner.label),
            )
    return Markup().join(entries.values())
