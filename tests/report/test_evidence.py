"""What the page shows of rays, curves, expectations and scripts."""

import math

import pytest

from emcheck.report.evidence import with_powers
from emcheck.report.evidence_plots import plots_of
from emcheck.report.verification import render_report
from emcheck.results.records import (
    Constant,
    Coverage,
    CoveragePoint,
    Expectation,
    Ray,
    RayPoint,
    Slack,
    Witness,
)


def ray(axis, places, values, trend="level", **fields):
    points = tuple(RayPoint(at, y, 0.9 * y, 1.1 * y) for at, y in zip(places, values, strict=True))
    return Ray(axis, "up", trend, fields.pop("slope", 0.0), None, points, **fields)


def test_each_part_has_a_plot_and_each_ray_its_exponent(result, run_of, read):
    sizes = (16, 256, 4096)
    rays = (
        ray(
            "n", sizes, (1, 2, 4), "grows", part="lower", slope=0.25, slope_low=0.2, slope_high=0.3
        ),
        ray("n", sizes, (1, 25, 1), part="upper", slope=-1.0),
    )
    bound = result("a", rays=rays, unfollowed=("omega",), constant=Constant({}, 4, 3, 5))
    assert [plot.title for plot in plots_of(bound)] == ["lower", "upper"]
    text = read(render_report(run_of(bound))).text
    assert "n up, in lower: grows; C goes like n^0.25, exponent in [0.2, 0.3]" in text
    assert "n from 16 to 4,096: falls" in text
    assert "No ray alongomega" in text
    assert "levels off" not in text
    assert "flat" not in text


def test_the_ray_of_delta_is_drawn_in_the_log_of_its_inverse(result):
    (plot,) = plots_of(result("a", rays=(ray("delta", (1e-1, 1e-3, 1e-9), (1, 1, 1)),)))
    assert plot.series[1].x == pytest.approx((1, 3, 9))


def test_a_curve_tells_counts_from_estimates(result, run_of, read):
    curve = (
        CoveragePoint(0.2, 1900, 2000, 0.92, 0.97),
        CoveragePoint(0.01, 2000, 2000, 0.992, 1),
        CoveragePoint(1e-9, 10**11 - 30, 10**11, 1 - 6e-10, 1 - 1e-10, estimated=True),
    )
    worst = Coverage({}, 1900, 2000, 0.8, 0.92, 0.97, 1)
    bound = result("a", coverage=worst, coverage_curve=curve, slack=(Slack("", 2.5),))
    (plot,) = plots_of(bound)
    drawn = {series.label: (series.x, series.y) for series in plot.series}
    assert drawn["observed, where any draw failed"] == ((0.2,), (0.05,))
    assert drawn["estimated by splitting"] == ((1e-9,), (3e-10,))
    assert drawn["upper end of the interval"][1] == pytest.approx((0.08, 0.008, 6e-10))
    text = read(render_report(run_of(bound))).text
    assert "by an estimate" in text
    assert "Support then rests on an estimate" in text
    assert "could be 2.5 times smaller" in text


def test_a_rare_failure_is_drawn_as_a_rate_beside_its_delta(result):
    rare = Coverage({}, 10**14 - 200, 10**14, 1 - 1e-12, 1 - 3e-12, 1 - 1.5e-12, 0, estimated=True)
    (plot,) = plots_of(result("a", "refuted", coverage=rare))
    interval, estimate = plot.series
    assert plot.rules[0].x < interval.x[0] < estimate.x[0] == 2e-12
    assert estimate.label == "estimated by splitting"


def test_an_expectation_is_drawn_against_equality(result):
    (plot,) = plots_of(result("a", mean=Expectation({}, "", 1.0, 1.5, 0.1, 400, exact=True)))
    assert plot.series[0].x == pytest.approx((-0.8, -0.2))
    assert plot.rules[0].x == 0


@pytest.mark.parametrize("script", ["certificate", "reproducer"])
def test_a_script_is_linked_beside_the_report_and_nowhere_else(result, run_of, read, script):
    paths = {"a": "scripts/my proof#1.py", "b": "javascript:alert(1)"}
    run = run_of(*(result(id, "refuted", **{script: path}) for id, path in paths.items()))
    page = read(render_report(run))
    links = {href for href in page.values("href", "a") if not href.startswith("#")}
    assert links == {"./scripts/my%20proof%231.py", "./javascript%3Aalert%281%29"}
    assert "python 'scripts/my proof#1.py'" in page.text


def test_an_exception_is_told_in_words(result, run_of, read):
    raised = result("a", "refuted", witness=Witness({}, part="step raised ValueError: no"))
    text = read(render_report(run_of(raised, result("b")))).text
    assert "What went wrong: step raised ValueError: no" in text
    assert "It has" not in text


def test_small_numbers_keep_their_digits_as_powers_of_ten(read):
    shown = read(with_powers(f"1.100341e-06 < 6.19e+03, not {math.inf} or x1e-05")).text
    assert shown == "1.100341 × 10⁻⁶ < 6,190, not inf or x1e-05"
