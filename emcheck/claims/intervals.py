"""Axes of numbers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ..errors import InputError
from .axis import Axis, Source


def _significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


@dataclass(frozen=True)
class Interval(Axis):
    """Numbers from ``low`` to ``high``. With ``ray`` false, the ends are natural limits."""

    low: float
    high: float
    log: bool
    ray: bool = True

    def __post_init__(self) -> None:
        ends = (self.low, self.high)
        if not all(isinstance(end, Real) and math.isfinite(end) for end in ends):
            raise InputError(f"the ends of an axis must be finite numbers, not {ends}")
        if self.low > self.high:
            raise InputError(f"an axis cannot run from {self.low} down to {self.high}")
        if self.log and self.low <= 0:
            raise InputError(f"a log axis must start above zero, not at {self.low}")

    def between(self, start: float, end: float, share: float) -> float:
        if self.log:
            return math.exp(math.log(start) + share * (math.log(end) - math.log(start)))
        return start + share * (end - start)

    def fraction(self, source: Source) -> float:
        return (100 * source.below(100) + source.below(100)) / 9999

    def corners(self) -> list[Any]:
        return list(dict.fromkeys([self.low, self.high]))

    def refit(self, value: Any) -> Any:
        return min(max(value, self.low), self.high)

    def describe(self) -> str:
        return f"{self.low:,.10g} to {self.high:,.10g}" + (", log scale" if self.log else "")

    def nearest(self, number: float) -> Any:
        """The value of this axis that is nearest to any number."""
        return float(self.refit(_significant(number, 12)))

    @property
    def middle(self) -> Any:
        return self.nearest(self.between(self.low, self.high, 0.5))

    def neighbours(self, value: Any, step: float) -> list[Any]:
        found = [*self.corners(), self.middle] if step == 1 else []
        if self.log:
            factor = (self.high / self.low) ** (step / 8)
            found += [value * factor, value / factor]
        else:
            stride = step * (self.high - self.low) / 8
            found += [value + stride, value - stride]
            # What happens near an end or near zero often has a scale of its own.
            anchors = sorted({self.low, self.high, self.refit(0)}, key=lambda end: abs(value - end))
            if step == 1:
                found += [end + (value - end) / share for end in anchors for share in (3, 12)]
            if abs(offset := value - anchors[0]) < (self.high - self.low) / 8:
                found += [anchors[0] + offset * 4**power for power in (-step, step)]
        return [self.nearest(number) for number in found]

    def beyond(self, earlier: Any, value: Any) -> Any:
        return self.nearest(
            value * (value / earlier) if earlier * value > 0 else 2 * value - earlier
        )


class Integers(Interval):
    def draw(self, source: Source) -> int:
        count = self.high - self.low + 1
        if count <= 100 and not self.log:
            return int(self.low + source.below(int(count)))
        value = math.floor(self.between(self.low, self.high + 1, self.fraction(source)))
        if count > 10_000 and not self.log:
            # Two digits alone would leave every value with the same low bits.
            value += source.below(100)
        return int(self.refit(value))

    def simpler(self, value: int) -> Iterator[int]:
        simplest = self.refit(0)
        steps = [round(self.between(value, simplest, 0.5**k)) for k in range(40)]
        return (step for step in dict.fromkeys([simplest, *steps]) if step != value)

    def nearest(self, number: float) -> int:
        return int(self.refit(round(number)))

    def landmarks(self) -> list[Any]:
        # Sums of a few terms are lumpy, and furthest from their limits.
        return list(dict.fromkeys([*(self.nearest(self.low + k) for k in range(16)), self.middle]))

    def neighbours(self, value: int, step: float) -> list[Any]:
        found = super().neighbours(value, step)
        return (
            [*found, self.nearest(value - 1), self.nearest(value + 1)] if step <= 1 / 4 else found
        )

    def ray_directions(self) -> tuple[str, ...]:
        return ("up",) if self.ray else ()

    def describe(self) -> str:
        return "whole numbers, " + super().describe()


class Reals(Interval):
    def draw(self, source: Source) -> float:
        value = self.between(self.low, self.high, self.fraction(source))
        narrowness = max(abs(self.low), abs(self.high)) / (self.high - self.low or 1.0)
        return float(self.refit(_significant(value, 4 + max(0, int(math.log10(narrowness or 1))))))

    def simpler(self, value: float) -> Iterator[float]:
        simplest = self.refit(1.0 if self.log else 0.0)

        def complexity(number: float) -> tuple[bool, int, int, float]:
            digits = next((d for d in range(1, 17) if _significant(number, d) == number), 17)
            if self.log:
                return number != simplest, 0, digits, abs(math.log(number / simplest))
            # Decimals count first, or a value would creep toward zero without ever arriving.
            decimals = max(0, digits - 1 - math.floor(math.log10(abs(number) or 1)))
            return number != simplest, decimals, digits, abs(number - simplest)

        towards = [self.between(value, simplest, share) for share in (0.5, 0.25, 0.0)]
        rounded = [_significant(point, digits) for digits in (1, 2) for point in towards]
        plain = [math.copysign(size, value) for size in (1.0, 0.5, 0.1)]
        candidates = {float(self.refit(point)) for point in (simplest, *plain, *rounded)}
        better = [point for point in candidates if complexity(point) < complexity(value)]
        return iter(sorted(better, key=lambda point: (complexity(point), point)))

    def corners(self) -> list[Any]:
        return [float(end) for end in super().corners()]

    def landmarks(self) -> list[Any]:
        return list(dict.fromkeys([self.middle, *([0.0] if self.low < 0 < self.high else [])]))

    def ticks(self) -> list[Any]:
        inner = (_significant(self.between(self.low, self.high, k / 3), 1) for k in (1, 2))
        return sorted({*self.corners(), *map(self.nearest, inner)})

    def ray_directions(self) -> tuple[str, ...]:
        return ("up", "down") if self.ray and self.log else ()
