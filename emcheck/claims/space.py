"""All of a claim's axes together: the space of its cases."""

import copy
import random
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

lazy from hypothesis.strategies import SearchStrategy

from ..errors import ClaimError
from .axes import Dependent
from .axis import Axis, Source
from .values import decode, encode, is_plain

#: Each axis's value, in its stored form.
Case = dict[str, Any]


class Strategy(Axis):
    """A Hypothesis strategy as an axis. It has no corners and no rays."""

    def __init__(self, name: str, strategy: Any) -> None:
        if live := re.search(r"\b(data|functions|randoms|random_module|runner)\(", repr(strategy)):
            raise ClaimError(
                f"the axis {name} uses the strategy {live[1]}(), whose values work only inside a "
                "Hypothesis test and cannot be replayed. Use ec.depending for a range that "
                "depends on another axis, and `rng` for random data"
            )
        self.strategy = strategy

    def draw(self, source: Source) -> Any:
        return source.example(self.strategy)

    def corners(self) -> list[Any]:
        return []

    def realise(self, value: Any) -> Any:
        # A claim may change its value in place. A handle, such as a lock, cannot be copied.
        try:
            return copy.deepcopy(value)
        except TypeError, ValueError:
            return value

    def to_json(self, value: Any) -> Any:
        return encode(value)

    def from_json(self, data: Any) -> Any:
        return decode(data)

    def describe(self) -> str:
        return str(encode(self.strategy)["value"])


def _as_axis(name: str, given: Any) -> Axis:
    if isinstance(given, Axis):
        return given
    if isinstance(given, SearchStrategy):
        return Strategy(name, given)
    raise ClaimError(
        f"the axis {name} is {given!r}; give ec.integers, ec.reals, ec.among, ec.vectors, "
        f"ec.directions, ec.depending or a Hypothesis strategy. For one value, ec.among({given!r})"
    )


class Space:
    """The cases of a claim. Axes are met in order, so that each may depend on earlier ones."""

    def __init__(self, axes: Mapping[str, Any]) -> None:
        self.axes: dict[str, Axis | Dependent] = {}
        for name, axis in axes.items():
            if isinstance(axis, Dependent) and (late := set(axis.needs) - set(self.axes)):
                raise ClaimError(
                    f"the axis {name} depends on {min(late)}, which is not an axis before it"
                )
            self.axes[name] = axis if isinstance(axis, Dependent) else _as_axis(name, axis)

    @property
    def has_strategies(self) -> bool:
        return any(isinstance(axis, Strategy) for axis in self.axes.values())

    def _walk(
        self, choose: Callable[[str, Axis], Any]
    ) -> tuple[Case, dict[str, Any], dict[str, Axis]]:
        """Choose each value in turn. Gives the case, its realised values, and the axes met."""
        case: Case = {}
        values: dict[str, Any] = {}
        met: dict[str, Axis] = {}
        for name, axis in self.axes.items():
            met[name] = _as_axis(name, axis.given(values)) if isinstance(axis, Dependent) else axis
            case[name] = choose(name, met[name])
            values[name] = met[name].realise(case[name])
        return case, values, met

    def draw(self, source: Source) -> Case:
        return self._walk(lambda _, axis: axis.refit(axis.draw(source)))[0]

    def realise(self, case: Case) -> dict[str, Any]:
        return self._walk(lambda name, _: case[name])[1]

    def axes_at(self, case: Case) -> dict[str, Axis]:
        return self._walk(lambda name, _: case[name])[2]

    def moved(self, case: Case, changes: Case) -> Case:
        """``case`` with some values changed, and those that depend on them brought into range."""
        return self._walk(lambda name, axis: axis.refit(changes.get(name, case[name])))[0]

    def carried(self, case: Case, changes: Case) -> Case:
        """Like `moved`, but a value at an end of a range that moves stays at that end."""
        before = self.axes_at(case)

        def choose(name: str, axis: Axis) -> Any:
            old, new = before[name].corners(), axis.corners()
            if name not in changes and old and case[name] in (old[0], old[-1]):
                return new[0] if case[name] == old[0] else new[-1]
            return axis.refit(changes.get(name, case[name]))

        return self._walk(choose)[0]

    def to_json(self, case: Case) -> dict[str, Any]:
        # This runs for every batch, and most cases are stored as JSON would hold them.
        if all(map(is_plain, case.values())):
            return dict(case)
        return {name: axis.to_json(case[name]) for name, axis in self.axes_at(case).items()}

    def from_json(self, parameters: Mapping[str, Any]) -> Case:
        return self._walk(lambda name, axis: axis.from_json(parameters[name]))[0]

    def first_corner(self) -> Case:
        """The simplest case. Every axis must have corners."""
        return self._walk(lambda _, axis: axis.corners()[0])[0]

    def corners(self, limit: int, rng: random.Random, filler: Case) -> list[Case]:
        """Corners of the box: all of them, or the two extremes and a draw of ``limit`` in all.

        A strategy has no corners, and keeps its value in ``filler``.
        """
        return self._combinations(lambda axis: axis.corners(), limit, rng, filler)

    def landmarks(self, limit: int, rng: random.Random, filler: Case) -> list[Case]:
        """The same for combinations of small integers and midpoints."""
        return self._combinations(lambda axis: axis.landmarks(), limit, rng, filler)

    def _combinations(
        self, values: Callable[[Axis], list[Any]], limit: int, rng: random.Random, filler: Case
    ) -> list[Case]:
        def combination(pick: Callable[[list[Any]], Any]) -> Case:
            return self._walk(lambda name, axis: pick(values(axis) or [filler[name]]))[0]

        picks: list[Callable[[list[Any]], Any]] = [lambda ends: ends[0], lambda ends: ends[-1]]
        found: dict[str, Case] = {}
        for pick in picks + [rng.choice] * (12 * limit):
            case = combination(pick)
            found.setdefault(self.label(case), case)
            if len(found) >= limit:
                break
        return list(found.values())

    def label(self, case: Case) -> str:
        """Equal for equal cases."""
        return str(self.to_json(case))

    def prerequisites(self, name: str) -> set[str]:
        """The axes on which this one's range depends, directly or not."""
        needs = getattr(self.axes[name], "needs", ())
        return set(needs).union(*map(self.prerequisites, needs))

    def simpler(self, case: Case, name: str) -> Iterator[Case]:
        for value in self.axes_at(case)[name].simpler(case[name]):
            yield self.moved(case, {name: value})

    def describe(self) -> dict[str, str]:
        return {
            name: axis.description if isinstance(axis, Dependent) else axis.describe()
            for name, axis in self.axes.items()
        }
