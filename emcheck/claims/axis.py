"""What an axis is: the range of one parameter, over which a claim is searched.

An axis draws only whole numbers below 100 from Hypothesis, and keeps its value in a form that
JSON can hold, so that a witness is the very case that was run.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Protocol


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

    def landmarks(self) -> list[Any]:
        """Values inside the range at which statements tend to break."""
        return self.corners()

    def neighbours(self, value: Any, step: float) -> list[Any]:
        """Values for a local search to try. A ``step`` of 1 is coarsest, and has the corners."""
        return self.corners() if step == 1 else []

    def beyond(self, earlier: Any, value: Any) -> Any:
        """The value after repeating the move from ``earlier``."""
        return value

    def ticks(self) -> list[Any]:
        """A few values that stand for the whole range."""
        return self.corners()

    def ray_directions(self) -> tuple[str, ...]:
        """The ways, "up" and "down", in which an implied constant is followed."""
        return ()
