"""Axes: the ranges over which a claim is searched.

An axis draws only whole numbers below 100 from Hypothesis, and keeps its value in a form that
JSON can hold, so that a witness is the very case that was run.
"""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

import numpy as np

from ..errors import InputError
from .values import encode

RAY_SPAN = 64


class Source(Protocol):
    """Where an axis gets its randomness: Hypothesis, during the search."""

    def below(self, count: int) -> int:
        """A whole number from 0 to ``count`` − 1."""

    def example(self, strategy: Any) -> Any:
        """A value of a Hypothesis strategy."""


class Axis(ABC):
    """One parameter's range. Methods take and give the stored form of a value."""

    @abstractmethod
    def draw(self, source: Source) -> Any: ...

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def corners(self) -> list[Any]:
        """The extreme values, the simplest first."""

    def simpler(self, value: Any) -> Iterator[Any]:
        """Values that would make a better witness than this one, the best first."""
        return iter(())

    def refit(self, value: Any) -> Any:
        """The nearest value in range, after an axis that this one depends on has moved."""
        return value

    def realise(self, value: Any) -> Any:
        """What the claim is given."""
        return value

    def to_json(self, value: Any) -> Any:
        return value

    def from_json(self, data: Any) -> Any:
        return data

    def rays(self) -> dict[str, list[Any]]:
        """By direction, the points along which an implied constant is followed."""
        return {}


def _significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


@dataclass(frozen=True)
class _Interval(Axis):
    low: float
    high: float
    log: bool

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

    def geometric_points(self) -> list[float]:
        """Points a factor of about four apart. Empty if the axis is too short to show a trend."""
        low = self.low if self.log else max(self.low, 1)
        if self.high / low < RAY_SPAN * (1 - 1e-9):
            return []
        count = round(math.log(self.high / low, 4)) + 1
        return [float(point) for point in np.geomspace(low, self.high, count)]


class Integers(_Interval):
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

    def rays(self) -> dict[str, list[Any]]:
        return {"up": [round(point) for point in self.geometric_points()]}

    def describe(self) -> str:
        return "whole numbers, " + super().describe()


class Reals(_Interval):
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

    def rays(self) -> dict[str, list[Any]]:
        if not self.log:
            return {}
        points = [float(self.refit(_significant(point, 4))) for point in self.geometric_points()]
        return {"up": points, "down": points[::-1]}


class Among(Axis):
    def __init__(self, values: tuple[Any, ...]) -> None:
        if not values:
            raise InputError("among() needs at least one value")
        self.values = values
        labels = [encode(value) for value in values]
        self.labels = [
            label if labels.count(label) == 1 or isinstance(value, str | Real) else [label, place]
            for place, (label, value) in enumerate(zip(labels, values, strict=True))
        ]

    def draw(self, source: Source) -> Any:
        return self.labels[source.below(len(self.labels))]

    def corners(self) -> list[Any]:
        return self.labels

    def simpler(self, value: Any) -> Iterator[Any]:
        return iter(self.labels[: self.labels.index(value)])

    def refit(self, value: Any) -> Any:
        return value if value in self.labels else self.labels[0]

    def realise(self, value: Any) -> Any:
        return self.values[self.labels.index(value)]

    def describe(self) -> str:
        shown = (label["value"] if isinstance(label, dict) else label for label in self.labels)
        return ("one of " if len(self.labels) > 1 else "") + ", ".join(map(str, shown))


@dataclass(frozen=True)
class Vectors(Axis):
    """Vectors with coordinates in an interval, scaled to length one if ``unit``."""

    length: int
    coordinate: Reals
    unit: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.length, int | np.integer) or self.length < 1:
            raise InputError(f"a vector's length must be a positive integer, not {self.length!r}")

    def draw(self, source: Source) -> list[float]:
        # Hypothesis has a small buffer, so a longer vector repeats its first coordinates.
        return [self.coordinate.draw(source) for _ in range(min(self.length, 128))]

    def corners(self) -> list[Any]:
        ends = self.coordinate.corners()
        rest = [self.coordinate.refit(0.0)] * (self.length - 1)
        candidates = [[ends[-1], *rest], self.refit(ends[-1:]), self.refit(ends)]
        if not self.unit:
            candidates.append(self.refit(ends[:1]))
        return [
            corner for place, corner in enumerate(candidates) if corner not in candidates[:place]
        ]

    def simpler(self, value: list[float]) -> Iterator[list[float]]:
        if self.unit and value == self.corners()[0]:
            return
        if self.unit:
            yield self.corners()[0]
        for place, coordinate in enumerate(value[:16]):
            for simpler in self.coordinate.simpler(coordinate):
                candidate = [*value[:place], simpler, *value[place + 1 :]]
                if any(candidate) or not self.unit:
                    yield candidate

    def refit(self, value: list[float]) -> list[float]:
        fitted = [float(self.coordinate.refit(x)) for x in np.resize(value, self.length).tolist()]
        return fitted if any(fitted) or not self.unit else [1.0, *fitted[1:]]

    def realise(self, value: list[float]) -> Any:
        vector = np.array(value)
        return vector / np.linalg.norm(vector) if self.unit else vector

    def describe(self) -> str:
        return "any direction" if self.unit else f"vectors, each entry {self.coordinate.describe()}"


@dataclass(frozen=True)
class Dependent:
    """An axis whose range is a function of axes that come before it."""

    build: Callable[..., Any]
    needs: tuple[str, ...]
    description: str

    def given(self, values: Mapping[str, Any]) -> Any:
        return self.build(*(values[name] for name in self.needs))


def integers(low: int, high: int, log: bool = False) -> Axis:
    """Whole numbers from ``low`` to ``high``, both included; evenly in the logarithm if ``log``."""
    axis = Integers(low, high, log)
    if int(low) != low or int(high) != high:
        raise InputError(f"integers() needs whole ends, not {low} and {high}")
    return Integers(int(axis.low), int(axis.high), log)


def reals(low: float, high: float, log: bool = False) -> Axis:
    """Real numbers from ``low`` to ``high``, both included; evenly in the logarithm if ``log``."""
    return Reals(low, high, log)


def among(*values: Any) -> Axis:
    """One of ``values``. A witness prefers the earlier ones."""
    return Among(values)


def _sized(length: int | str, coordinate: Reals, unit: bool) -> Axis | Dependent:
    if not isinstance(length, str):
        return Vectors(length, coordinate, unit)
    description = f"{Vectors(1, coordinate, unit).describe()}, in {length} dimensions"
    return Dependent(lambda size: Vectors(size, coordinate, unit), (length,), description)


def vectors(length: int | str, low: float, high: float, log: bool = False) -> Axis | Dependent:
    """Arrays with entries from ``low`` to ``high``. ``length`` may name an earlier axis."""
    return _sized(length, Reals(low, high, log), unit=False)


def directions(length: int | str) -> Axis | Dependent:
    """Unit vectors. ``length`` may name an earlier axis. A witness shows them before scaling."""
    return _sized(length, Reals(-1.0, 1.0, log=False), unit=True)


def depending(build: Callable[..., Any], description: str = "") -> Dependent:
    """The axis that ``build`` returns, given the earlier axes that its parameters name.

    ``depending(lambda p: integers(p, 100 * p))`` keeps n ≥ p without filtering.
    """
    needs = tuple(inspect.signature(build).parameters)
    return Dependent(build, needs, description or f"a range that depends on {', '.join(needs)}")
