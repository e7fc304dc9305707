"""What a law did in one case, recorded as it is computed, so that a script can do it again."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..claims.comparisons import Comparison, at_most, below, close, fails


def _recording(function: Callable[[Any, Any], Any], form: str) -> Callable[[Any, Any], Recorded]:
    return lambda left, right: Recorded(function(left.value, value_of(right)), form, left, right)


class Recorded:
    """A value, and the expression that gave it: ``form``, with a place for each operand.

    Indexing, attributes, calls and arithmetic work on the value, and extend the expression.
    """

    def __init__(self, value: Any, form: str, *operands: Any) -> None:
        self.value, self.form, self.operands = value, form, operands

    def __getattr__(self, name: str) -> Recorded:
        return Recorded(getattr(self.value, name), "{}." + name, self)

    def __call__(self, *arguments: Any) -> Recorded:
        form = "{}(" + ", ".join("{}" for _ in arguments) + ")"
        return Recorded(self.value(*map(value_of, arguments)), form, self, *arguments)

    __getitem__ = _recording(operator.getitem, "{}[{}]")
    __sub__ = _recording(operator.sub, "({} - {})")
    __mul__ = _recording(operator.mul, "({} * {})")
    __truediv__ = _recording(operator.truediv, "({} / {})")
    __matmul__ = _recording(operator.matmul, "({} @ {})")
    __le__ = _recording(operator.le, "({} <= {})")


def record(value: Any) -> Recorded:
    """Begin an expression at a value that the script has: an input, an answer, or a function."""
    return Recorded(value, "{}", value)


#: numpy, with its calls recorded.
numpy = Recorded(np, "np")


def value_of(operand: Any) -> Any:
    if isinstance(operand, list):
        return [value_of(item) for item in operand]
    return operand.value if isinstance(operand, Recorded) else operand


@dataclass(frozen=True, eq=False)
class Assertion:
    """One comparison between two numbers. A side that depends on the audited code is `Recorded`."""

    #: What is wrong if it fails.
    complaint: str
    found: Any
    relation: str
    expected: Any
    slack: float = 0.0

    @classmethod
    def broken(cls, complaint: str, form: str, *operands: Any) -> Assertion:
        """A failure that has no two sides. ``form`` is true while the fault is there."""
        return cls(complaint, Recorded(True, form, *operands), "fails", False)

    @property
    def sides(self) -> tuple[float, float]:
        return float(value_of(self.found)), float(value_of(self.expected))

    @cached_property
    def comparison(self) -> Comparison:
        if self.relation == "fails":
            return fails("")
        if self.relation == "<":
            return below(*self.sides)
        compare = close if self.relation == "≈" else at_most
        return compare(*self.sides, rtol=0.0, atol=self.slack)

    @property
    def holds(self) -> bool:
        return bool(np.isfinite(self.sides).all() and self.comparison.holds)


class Transcript:
    """The variables of a script. One that holds a `Recorded` is computed; others are inputs."""

    def __init__(self, **inputs: Any) -> None:
        self.variables = inputs

    def add(self, name: str, value: Any) -> str:
        """Gives the variable's name, which has a number if ``name`` was taken."""
        numbered = (f"{name}_{count}" for count in range(2, len(self.variables) + 3))
        name = next(free for free in (name, *numbered) if free not in self.variables)
        self.variables[name] = value
        return name

    def code(self, operand: Any, needed: dict[str, str | None]) -> str:
        """Python for ``operand``. Its variables go in ``needed``, each with its code if any."""
        if isinstance(operand, Recorded):
            return operand.form.format(*(self.code(each, needed) for each in operand.operands))
        if isinstance(operand, np.generic | float | int | str):
            return repr(operand.item() if isinstance(operand, np.generic) else operand)
        held = ((n, v.value if isinstance(v, Recorded) else v) for n, v in self.variables.items())
        name = next((name for name, value in held if value is operand), None)
        if name is None and isinstance(operand, list):
            return f"[{', '.join(self.code(item, needed) for item in operand)}]"
        if name is None and not isinstance(operand, Mapping | np.ndarray):
            return getattr(operand, "__name__", repr(operand))
        origin = self.variables[name := name or self.add("given", operand)]
        if name not in needed:
            needed[name] = self.code(origin, needed) if isinstance(origin, Recorded) else None
        return name
