import math
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from emcheck.figures import Plot, PlotAxis, Rule, Series
from emcheck.report.evidence_plots import plots_of
from emcheck.report.plots import draw
from emcheck.report.scales import drawable, fit_scale, number
from emcheck.report.typesetting import Typesetter
from emcheck.results import Coverage, Ray, RayPoint, Witness

FLOATS = st.floats() | st.sampled_from([0.0, 1.0, 1 + 1e-15, 1e-300, 1e300, -1e300, 5e-324])
SCALES = st.sampled_from(["linear", "log", "signed-log"])
repeatable = settings(database=None, derandomize=True, deadline=None, max_examples=200)


def paths(plot, read):
    marks = read(draw(plot, Typesetter())).elements
    return {attrs["class"]: attrs["d"] for tag, attrs in reversed(marks) if tag == "path"}


def coordinates(path):
    return [float(value) for value in re.findall(r"-?[0-9.]+", path)]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.01234, "0.0123"),
        (-12345, "−12,300"),
        (1e-9, "10⁻⁹"),
        (2.5e7, "2.5 × 10⁷"),
        (math.inf, "∞"),
    ],
)
def test_numbers_read_as_in_print(value, text):
    assert number(value) == text


@repeatable
@given(st.lists(FLOATS, max_size=4), SCALES)
@example([1000.0, 1000.001], "linear")
@example([1e-300, 1e300], "log")
def test_an_axis_holds_every_value_and_has_distinct_ticks(values, kind):
    values = [value for value in values if drawable(value, kind)]
    scale = fit_scale(values, kind, None, None, 6)
    assert all(
        -1e-6 <= scale(value) <= 1 + 1e-6 for value in values + [at for at, _ in scale.ticks]
    )
    assert 1 <= len({label for _, label in scale.ticks}) == len(scale.ticks) <= 9


@repeatable
@given(st.lists(st.tuples(FLOATS, FLOATS), min_size=1, max_size=4), FLOATS, FLOATS)
def test_no_number_stops_the_plot_of_any_kind(result, read, points, low, high):
    ray = Ray("n", "up", "grows", low, high, tuple(RayPoint(x, y, low, high) for x, y in points))
    coverage = Coverage({}, 1, 2, points[0][0], low, high, 0.5)
    for each in [
        result("a", points=tuple(points), witness=Witness({}, low, high)),
        result("a", kind="up_to_constant", rays=(ray,)),
        result("a", kind="with_probability", coverage=coverage),
    ]:
        (plot,) = plots_of(each)
        assert not re.search("nan|inf", "".join(paths(plot, read).values()))


def test_a_line_breaks_where_a_value_cannot_be_drawn_and_says_so(read):
    plot = Plot(
        PlotAxis(), PlotAxis(scale="log"), (Series((0, 1, 2, 3, 4), (1, 2, 0, 3, math.nan)),)
    )
    assert paths(plot, read)["line blue"].count("M") == 2
    assert "Not drawn: 2 points" in draw(plot, Typesetter())


def test_a_witness_is_drawn_above_the_line_of_equality(result, read):
    (plot,) = plots_of(result("a", "refuted", points=((1, 2), (2, 9)), witness=Witness({}, 6, 5)))
    drawn = paths(plot, read)
    x0, y0, x1, y1 = coordinates(drawn["line ink dashed thin"])
    height_over_line = lambda x, y: y0 + (x - x0) * (y1 - y0) / (x1 - x0) - y  # noqa: E731
    assert height_over_line(*coordinates(drawn["ring red"])[:2]) > 0
    assert height_over_line(*coordinates(drawn["points blue thin faint"])[:2]) < 0


def test_huge_sides_elsewhere_do_not_squeeze_the_failures_together(result, read):
    failing = [(2e-5, 1e-8), (0.02, 0.018)]
    points = (*failing, (0.0, 1e-8), *((0.5, 10.0**power) for power in range(10, 17)))
    (plot,) = plots_of(result("a", "refuted", points=points, witness=Witness({}, *failing[1])))
    first, second = (
        coordinates(each)[:2] for each in paths(plot, read)["crosses red"].split("M")[1:]
    )
    assert math.dist(first, second) > 100
    assert "7 more lie far outside" in draw(plot, Typesetter())


def test_a_refuted_interval_is_drawn_short_of_its_target(result, read):
    coverage = Coverage({}, 80, 100, 0.9, 0.7, 0.85, 1e-12)
    (plot,) = plots_of(result("a", "refuted", kind="with_probability", coverage=coverage))
    drawn = paths(plot, read)
    low, _, high = coordinates(drawn["interval red"])[:3]
    observed, target = (
        coordinates(drawn[name])[0] for name in ("points red solid", "line ink dashed thin")
    )
    assert (observed - low) / (target - low) == pytest.approx(0.5, abs=0.01)
    assert (high - low) / (target - low) == pytest.approx(0.75, abs=0.01)


def test_labels_stay_text(read):
    label = '"><script>'
    series = Series((1,), (1,), label, label=label, colour=label, style=label)
    axis = PlotAxis(label, ticks={label: 1})
    page = read(draw(Plot(axis, axis, (series,), (Rule(y=1, label=label),), label), Typesetter()))
    assert "script" not in {tag for tag, _ in page.elements}
    assert page.text.count(label) == 6
