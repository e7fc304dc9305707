"""The axes that a claim may name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..errors import InputError
from ..signatures import parameters_of
from .axis import Axis, Source
from .intervals import Integers, Reals
from .values import encode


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

    def neighbours(self, value: list[float], step: float) -> list[Any]:
        if step == 1:
            return self.corners()
        return [
            [*value[:place], moved, *value[place + 1 :]]
            for place, coordinate in enumerate(value[:8])
            for moved in self.coordinate.neighbours(coordinate, 2 * step)[-2:]
        ]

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


def integers(low: int, high: int, log: bool = False, *, ray: bool = True) -> Axis:
    """Whole numbers from ``low`` to ``high``, both included; evenly in the logarithm if ``log``.

    `up_to_constant` follows the constant upward along this axis. Pass ``ray=False`` if ``high``
    is a natural limit, beyond which the statement says nothing.
    """
    axis = Integers(low, high, log)
    if int(low) != low or int(high) != high:
        raise InputError(f"integers() needs whole ends, not {low} and {high}")
    return Integers(int(axis.low), int(axis.high), log, ray)


def reals(low: float, high: float, log: bool = False, *, ray: bool = True) -> Axis:
    """Real numbers from ``low`` to ``high``, both included; evenly in the logarithm if ``log``.

    `up_to_constant` follows the constant both ways along a log axis. Pass ``ray=False`` if its
    ends are natural limits.
    """
    return Reals(low, high, log, ray)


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
    needs = tuple(parameters_of(build))
    return Dependent(build, needs, description or f"a range that depends on {', '.join(needs)}")
