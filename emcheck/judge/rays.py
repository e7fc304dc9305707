"""The constant that a bound implies, and how it moves along each axis.

Fitting a constant to the tested data cannot fail. Watching it along a ray can: a wrong shape
makes it grow without end. The other axes are searched again along the way, since the worst case
may lie on a ridge.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..claims.space import Case
from ..results import Ray, RayPoint
from .check import Check
from .climbing import beyond, neighbours
from .evidence import Evidence
from .lines import Line, line_through
from .observation import Observation
from .trend import BLOCKED, GROWS, LEVEL, UNDECIDED, Window, interval
from .worst_case import WorstCase

_BASES_TRIED = 12
_FIRST_LOOK = 4


@dataclass(frozen=True)
class Walk:
    """A ray, and the worst case at each of its points."""

    ray: Ray
    cases: list[Case]

    def passes(self, cap: float | None) -> bool:
        """Whether it grows far past the cap, so that further rays would change no verdict."""
        return self.ray.trend == GROWS and self.ray.points[-1].low > 2 * (cap or math.inf)


def walk_rays(
    check: Check[Evidence], ranked: Sequence[Observation], part: str
) -> tuple[Case, list[Walk]]:
    """The worst case for one part, and the rays from it."""
    search = WorstCase(check, part, thrifty=not check.effort.ample)
    ranked = sorted(ranked, key=search.constant, reverse=True)
    base = (search.poll([ranked[0].case]) or ranked)[0]
    names, walks = [name for name in base.case if name != "delta"], list[Walk]()
    if search.thrifty:
        base = search.climb(search.cheapen(base, names), list(base.case), check.effort.cases)
    else:
        rivals = [seen.case for seen in ranked[1:4]]
        base = search.cheapen(
            search.climb(base, list(base.case), check.effort.cases, rivals), names
        )
    # Reals come first, since they seldom change the cost, and δ last.
    for name in sorted(base.case, key=lambda name: (name == "delta", type(base.case[name]) is int)):
        if any(walk.passes(check.evaluator.rules.cap) for walk in walks):
            break
        # Splitting a large sample is slow, and tails are heaviest in small ones.
        own = replace(search, thrifty=search.thrifty or name == "delta")
        if line_through(check.evaluator.space, name, [seen.case for seen in [base, *ranked]]):
            starts = [own.cheapen(base, names), *ranked]
            if found := line_through(check.evaluator.space, name, [seen.case for seen in starts]):
                walks += _Walker(own, found[0], ranked).walks(starts[found[1]])
    return base.case, walks


class _Walker:
    """Follows the worst case along one axis, and judges the trend at each end."""

    def __init__(self, search: WorstCase, line: Line, ranked: Sequence[Observation]) -> None:
        self.search, self.line, self.ranked, self.check = search, line, ranked, search.check
        self.space = self.check.evaluator.space
        # An axis that this one's range depends on would move the ray from under it.
        fixed = {line.name, "delta", *self.space.prerequisites(line.name)}
        self.others = [name for name in self.space.axes if name not in fixed]

    def _at(self, case: Case, value: float) -> Case:
        return self.space.carried(case, {self.line.name: value})

    def walks(self, base: Observation) -> list[Walk]:
        grid = self.line.grid(*self.line.ends)
        worst = self._trace(base, grid)
        if 1 < len(worst) < len(grid):
            # The premises end the ray early.
            worst = self._trace(base, self.line.grid(min(worst), max(worst)))
        return [self._judge(direction, worst) for direction in self.line.directions]

    def _trace(self, base: Observation, grid: list[Any]) -> dict[Any, Observation]:
        """The worst case at each admitted value, followed outward from ``base``."""
        ample = self.check.effort.ample
        windows = [self.line.window(way, grid[0], grid[-1]) for way in self.line.directions]
        searched = slice(1, 3 if ample else 2) if self.line.is_delta else slice(0, 3, 2)
        judged = {value for window in windows for value in window[searched]}
        origin, worst = base.case[self.line.name], dict[Any, Observation]()
        for side in ([v for v in grid if v >= origin], [v for v in grid[::-1] if v < origin]):
            path = [base, base]
            for value in side:
                last = path[-1]
                if (found := self._admitted(last.case, value)) is None:
                    continue
                on_ridge = any(path[-2].case[name] != last.case[name] for name in self.others)
                fell = self.search.constant(found) < 0.85 * self.search.constant(last)
                follow = not self.line.is_delta and (on_ridge or (fell and ample))
                if follow and fell and ample:
                    # A ridge that was lost in one long stride can be kept in short ones.
                    for between in self.line.between(last.case[self.line.name], value):
                        if start := self._admitted(path[-1].case, between):
                            path.append(self._climbed(start, path))
                    found = self._admitted(path[-1].case, value) or found
                path.append(self._climbed(found, path) if follow or value in judged else found)
                worst[value] = path[-1]
        return worst

    def _climbed(self, start: Observation, path: list[Observation]) -> Observation:
        """The worst case at the start's point of the ray, given the worst cases so far."""
        base, ahead = path[0].case, beyond(self.check, path[-2].case, path[-1].case, self.others)
        # Thrift may have left behind what is worst in large samples.
        top = {n: self.ranked[0].case[n] for n in self.others if type(base[n]) is not int}
        value = start.case[self.line.name]
        rivals = [self._at(case, value) for case in (ahead, base, self.space.moved(base, top))]
        return self.search.climb(start, self.others, self.check.effort.cases // 2, rivals)

    def _admitted(self, case: Case, value: float) -> Observation | None:
        """The case at ``value``, or the worst other one there if the premises exclude it."""
        start = self._at(case, value)
        if found := self.search.poll([start]):
            return found[0]
        spread = self.ranked[:: max(1, len(self.ranked) // _BASES_TRIED)]
        borrowed = [
            self.space.moved(start, {n: seen.case[n] for n in self.others}) for seen in spread
        ]
        found = self.search.poll(neighbours(self.check, start, self.others, 1.0))
        return max(found or self.search.poll(borrowed), key=self.search.constant, default=None)

    def _judge(self, direction: str, worst: dict[Any, Observation]) -> Walk:
        line, search = self.line, self.search
        values = line.window(direction, min(worst), max(worst)) if worst else []
        cases = {value: worst[value].case for value in sorted(worst, reverse=direction == "down")}
        estimates, trend, statistic_slope = {}, BLOCKED, None
        slope, low, high = None, None, None
        if values and all(value in worst for value in values):
            window, chosen = self._measure(values, [cases[value] for value in values])
            if window.trend() == GROWS and worst[values[-1]].tally.simulation_error is not None:
                # Growth counts only if it outlasts the error of a simulated population.
                window, chosen = self._measure(values, chosen, gauge=True)
            cases |= zip(values, chosen, strict=True)
            estimates = dict(zip(values, window.estimates.T, strict=True))
            trend, (slope, low, high) = window.trend(), window.exponent()
            if trend == LEVEL and window.rises_late() and self._keeps_pace(window, chosen):
                trend = UNDECIDED
            statistic_slope = self._statistic_slope(window, chosen, slope)
        rest = [value for value in cases if value not in estimates]
        if rest:
            found = search.repeated([cases[value] for value in rest], "ray", _FIRST_LOOK)
            estimates |= zip(rest, found.T, strict=True)
        ends = {value: interval(estimates[value]) for value in cases}
        ray = Ray(
            axis=line.name,
            direction=direction,
            trend=trend,
            slope=slope,
            statistic_slope=statistic_slope,
            points=tuple(RayPoint(float(v), c, max(a, 0.0), b) for v, (c, a, b) in ends.items()),
            part=search.part,
            slope_low=low,
            slope_high=high,
        )
        return Walk(ray, list(cases.values()))

    def _measure(
        self, values: list[Any], winners: list[Case], gauge: bool = False
    ) -> tuple[Window, list[Case]]:
        """Repeat the estimates until the trend is clear. Gives the case used at each value too.

        Each value's worst case is tried at the other two, or luck in the search would look like a
        trend.
        """
        label, positions = self.space.label, tuple(map(self.line.position, values))
        fields = [
            list({label(moved): moved for moved in (self._at(c, value) for c in winners)}.values())
            for value in values
        ]
        count, most = _FIRST_LOOK, 64 if self.line.is_delta else 512
        while True:
            tables = [self.search.repeated(field, "ray", count, gauge) for field in fields]
            leaders = [int(table.mean(axis=0).argmax()) for table in tables]
            columns = [table[:, leader] for table, leader in zip(tables, leaders, strict=True)]
            window = Window(positions, np.column_stack(columns), self.line.is_delta)
            if window.trend() != UNDECIDED or count >= most:
                return window, [
                    field[leader] for field, leader in zip(fields, leaders, strict=True)
                ]
            fields = [
                [case for case, own in zip(field, table.T, strict=True) if _may_lead(own, best)]
                for field, table, best in zip(fields, tables, columns, strict=True)
            ]
            count *= 2

    def _keeps_pace(self, window: Window, cases: list[Case]) -> bool:
        """Look closer at the second half, where a plateau may hide slow growth."""
        _, middle, end = window.positions
        between = self.line.axis.nearest(math.sqrt(middle * end))
        tried = [self._at(case, between) for case in cases[1:]]
        found = self.search.repeated(tried, "ray", len(window.estimates))
        estimates = window.estimates[:, [1, 1, 2]]
        estimates[:, 1] = found[:, found.mean(axis=0).argmax()]
        return Window((middle, between, end), estimates, in_log_delta=False).keeps_pace()

    def _statistic_slope(
        self, window: Window, cases: list[Case], slope: float | None
    ) -> float | None:
        """The exponent of the left side alone, if the shape is not random."""
        first, last = window.span
        shapes = [seen.tally.bounds[self.search.part] for seen in self.search.poll(cases)]
        if slope is None or len(shapes) < len(cases) or not all(0 < x < math.inf for x in shapes):
            return None
        distance = math.log(window.positions[last] / window.positions[first])
        return slope + math.log(shapes[last] / shapes[first]) / distance


def _may_lead(estimates: np.ndarray, leader: np.ndarray) -> bool:
    """Whether these are the leader's estimates, or could yet pass them by more than 2%."""
    return np.array_equal(estimates, leader) or interval(estimates - 1.02 * leader, 0.9)[2] > 0
