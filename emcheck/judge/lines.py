"""Which axes have rays, and at which values a constant is measured along each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..claims.intervals import Interval
from ..claims.space import Case, Space
from ..errors import ClaimError

_LEAST_SPAN, _LEAST_WINDOW = 64, 16
_MOST_POINTS = 10


@dataclass(frozen=True)
class Line:
    """An axis that has rays. Positions on it are its values, or log(1/δ) for δ."""

    name: str
    axis: Interval

    @property
    def is_delta(self) -> bool:
        return self.name == "delta"

    @property
    def directions(self) -> tuple[str, ...]:
        return ("down",) if self.is_delta else self.axis.ray_directions()

    @property
    def ends(self) -> tuple[float, float]:
        return self.axis.low if self.axis.log else max(self.axis.low, 1), self.axis.high

    @property
    def long_enough(self) -> bool:
        low, high = self.ends
        if self.is_delta:
            return bool(self.window("down", low, high))
        return high / low >= _LEAST_SPAN * (1 - 1e-9)

    def position(self, value: float) -> float:
        return -math.log(value) if self.is_delta else value

    def _value(self, position: float) -> Any:
        value = math.exp(-position) if self.is_delta else position
        return self.axis.nearest(float(f"{value:.4g}"))

    def window(self, direction: str, low: float, high: float) -> list[Any]:
        """The values at which the trend is judged, the end last. Empty if the range is too short.

        That is the last third of the range in the logarithm, and at least a factor of 16.
        """
        start, end = (low, high) if direction == "up" else (high, low)
        span = math.exp(abs(math.log(self.position(end) / self.position(start))))
        if span < (2 if self.is_delta else 0.99 * _LEAST_WINDOW):
            return []
        factor = min(span, 4) if self.is_delta else max(_LEAST_WINDOW, span ** (1 / 3))
        backward = -1 if direction == "up" or self.is_delta else 1
        return [
            *(self._value(self.position(end) * factor ** (backward * k)) for k in (1, 0.5)),
            end,
        ]

    def between(self, start: float, end: float) -> list[Any]:
        """Values that divide the way from ``start`` to ``end`` into factors of at most five."""
        start = max(start, self.ends[0])
        strides = math.ceil(abs(math.log(end / start, 5)))
        return [self._value(value) for value in np.geomspace(start, end, strides + 1)[1:-1]]

    def grid(self, low: float, high: float) -> list[Any]:
        """The windows, and points about a factor of four apart in the rest of the range."""
        found = {value for way in self.directions for value in self.window(way, low, high)}
        count = 2 if self.is_delta else min(round(math.log(high / low, 4)) + 1, _MOST_POINTS)
        for value in map(self._value, np.geomspace(self.position(low), self.position(high), count)):
            if all(abs(math.log(value / other)) > 0.5 for other in found):
                found.add(value)
        return sorted(found)


def line_through(space: Space, name: str, cases: Sequence[Case]) -> tuple[Line, int] | None:
    """An axis's line, and the first of the cases at which its range is long enough.

    None if the axis has no ray. Raises `ClaimError` if it is too short to show growth.
    """
    short = False
    for place, case in enumerate(cases):
        axis = space.axes_at(case)[name]
        if isinstance(axis, Interval) and axis.ray_directions():
            if (line := Line(name, axis)).long_enough:
                return line, place
            short = not line.is_delta
    if short:
        raise ClaimError(
            f"the axis {name} spans less than a factor of {_LEAST_SPAN}, too little to tell a "
            "constant from slow growth; widen it, or pass ray=False if its end is a natural limit"
        )
    return None
