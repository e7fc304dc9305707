"""The constant that a bound implies, and how it moves along each axis.

Fitting a constant to the tested data cannot fail. Watching it along a ray can: a wrong shape
makes it grow without end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..claims.axes import RAY_SPAN
from ..claims.space import Case
from ..errors import ClaimError
from ..results import Ray, RayPoint
from .calibration import quantile_bounds
from .check import Check, Observation
from .evaluator import Request
from .evidence import Evidence
from .tally import Tally

#: Growth slower than this power of an axis is not detected.
_EXPONENT = 0.15
_INTERVAL_ERROR = 1e-3
_BASES_TRIED = 12


@dataclass(frozen=True)
class Estimate:
    """The (1 − δ) quantile of statistic/shape at a case, or its maximum if there is no δ."""

    case: Case
    value: float
    low: float
    high: float
    #: The same quantile of the statistic alone.
    statistic: float
    simulated: bool


def request_at(check: Check[Evidence], case: Case, stage: str, scale: int = 1) -> Request:
    return Request(case, stage, scale * check.evaluator.replicates(case, 120))


def estimate(check: Check[Evidence], case: Case, tally: Tally) -> Estimate:
    # An excluded replicate stays in the count, and needs no constant.
    ratios = np.concatenate([tally.ratios, np.zeros((tally.replicates - tally.admitted, 2))])
    delta = check.evaluator.delta(case)
    if delta is None:
        value = low = high = ratios.max(axis=0)
    else:
        value, low, high = quantile_bounds(ratios, delta, _INTERVAL_ERROR / 2)
    numbers = float(value[0]), float(low[0]), float(high[0]), float(value[1])
    return Estimate(case, *numbers, simulated=tally.simulation_error is not None)


def ray_axes(check: Check[Evidence], case: Case) -> dict[str, dict[str, list[float]]]:
    """Each axis's rays at a case. Raises `ClaimError` for an axis too short to show growth."""
    found = {name: axis.rays() for name, axis in check.evaluator.space.axes_at(case).items()}
    found.pop("delta", None)
    for name, rays in found.items():
        if rays and not rays["up"]:
            raise ClaimError(
                f"the axis {name} spans less than a factor of {RAY_SPAN}, too little to tell a "
                "constant from slow growth; widen it, or list its values with ec.among"
            )
    return {name: rays for name, rays in found.items() if rays}


def walk(
    check: Check[Evidence], ranked: Sequence[Observation], axis: str
) -> list[tuple[Ray, list[Estimate]]]:
    """The rays of one axis, with the other axes at the worst case whose premises allow a ray."""
    cases = _admitted_points(check, ranked, axis)
    line = _measure(check, cases, f"ray-{axis}", 1)
    walked = []
    for direction in ray_axes(check, ranked[0].case)[axis]:
        points = line if direction == "up" else line[::-1]
        trend, scale = _trend(points, axis), 1
        repeatable = check.evaluator.delta(ranked[0].case) is not None
        while trend == "undecided" and repeatable and scale < 16 and _may_grow(points, axis):
            scale *= 4
            again = _measure(check, [p.case for p in points[-4:]], f"ray-{axis}-{scale}", scale)
            points = points[:-4] + again
            trend = _trend(points, axis)
        if trend == "grows" and points[-1].simulated:
            # Growth counts only if it outlasts the error of a simulated population.
            points = _measure(check, [p.case for p in points], f"ray-{axis}", 1, gauge=True)
            trend = _trend(points, axis)
        ray = Ray(
            axis=axis,
            direction=direction,
            trend=trend,
            slope=_slope([(p.case[axis], p.value) for p in points[-4:]]),
            statistic_slope=_slope([(p.case[axis], p.statistic) for p in points[-4:]]),
            points=tuple(RayPoint(float(p.case[axis]), p.value, p.low, p.high) for p in points),
        )
        walked.append((ray, points))
    return walked


def _admitted_points(
    check: Check[Evidence], ranked: Sequence[Observation], axis: str
) -> list[Case]:
    """The ray through the worst case, or through a lesser one if premises cut that short."""
    evaluator = check.evaluator
    best: list[Case] = []
    has_premises = any(premise.excluded_replicates for premise in check.evidence.premises)
    step = max(1, len(ranked) // _BASES_TRIED)
    for base in [*ranked[:4], *ranked[4::step]]:
        points = ray_axes(check, base.case)[axis]["up"]
        cases = [evaluator.space.moved(base.case, {axis: point}) for point in points]
        if not has_premises:
            return cases
        probes = [
            Request(case, "ray-probe", min(16, evaluator.replicates(case, 8))) for case in cases
        ]
        tallies = check.measure(probes)
        admitted = [case for case, tally in zip(cases, tallies, strict=True) if tally.admitted]
        best = max(best, admitted, key=len)
        if len(best) >= 4:
            break
    return best


def _measure(
    check: Check[Evidence], cases: Sequence[Case], stage: str, scale: int, gauge: bool = False
) -> list[Estimate]:
    requests = [replace(request_at(check, c, stage, scale), gauge_simulation=gauge) for c in cases]
    return [
        estimate(check, case, tally)
        for case, tally in zip(cases, check.measure(requests), strict=True)
        if check.evaluator.admits(tally)
    ]


def _exponents(start: Estimate, end: Estimate, axis: str) -> tuple[float, float]:
    """The least and the greatest power of the axis that the two intervals allow."""
    distance = abs(math.log(end.case[axis] / start.case[axis]))

    def power(above: float, below: float) -> float:
        return (math.log(max(above, 1e-300)) - math.log(max(below, 1e-300))) / distance

    return power(end.low, start.high), power(end.high, start.low)


def _trend(points: Sequence[Estimate], axis: str) -> str:
    if len(points) < 4:
        return "blocked"
    if math.isinf(points[-1].low):
        return "grows"
    least, most = zip(*(_exponents(*step, axis) for step in pairwise(points[-4:])), strict=True)
    if _exponents(points[-3], points[-1], axis)[1] <= _EXPONENT:
        return "flat"
    # A true constant may rise steeply and then level off. One that still climbs at nine tenths
    # of its first pace is a power law with a lower-order term.
    if most[-1] < 0.9 * least[0]:
        return "slowing"
    return "grows" if min(least) >= _EXPONENT else "undecided"


def _may_grow(points: Sequence[Estimate], axis: str) -> bool:
    """Whether narrower intervals could still show growth."""
    return all(_exponents(*step, axis)[1] >= _EXPONENT for step in pairwise(points[-4:]))


def _slope(points: Sequence[tuple[float, float]]) -> float | None:
    usable = [(at, value) for at, value in points if 0 < value < math.inf]
    if len(usable) < 2:
        return None
    at, value = np.log(usable).T
    return float(np.polyfit(at, value, 1)[0])
