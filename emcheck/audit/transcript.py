"""What a law did in one case, as Python statements, so that a script can do it again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..claims.comparisons import Comparison, at_most, below, close


@dataclass(frozen=True)
class Check:
    """One comparison between two numbers, with the expressions that give them in a script."""

    #: What is wrong if it fails.
    complaint: str
    found: float
    relation: str
    expected: float
    slack: float
    found_code: str
    #: Empty where ``expected`` does not depend on the implementation.
    expected_code: str = ""

    @property
    def holds(self) -> bool:
        gap = self.found - self.expected
        if self.relation == "<":
            return gap < 0
        return (abs(gap) if self.relation == "≈" else gap) <= self.slack

    def comparison(self) -> Comparison:
        if self.relation == "<":
            return below(self.found, self.expected)
        compare = close if self.relation == "≈" else at_most
        return compare(self.found, self.expected, rtol=0.0, atol=self.slack)


def names_in(code: str) -> set[str]:
    """The variables that some code may refer to. Attributes and strings do not count."""
    return set(re.findall(r"(?<![\w.'\"])[A-Za-z_]\w*", code))


@dataclass
class Transcript:
    #: Each variable's value, in order of appearance, and for some the code that computed it.
    values: dict[str, Any] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, value: Any, code: str = "") -> str:
        """Record a variable, and give its name, which has a number if ``name`` was taken."""
        numbered = (f"{name}_{count}" for count in range(2, len(self.values) + 3))
        name = next(free for free in (name, *numbered) if free not in self.values)
        self.values[name] = value
        if code:
            self.code[name] = code
        return name

    def name(self, value: Any, suggestion: str = "given") -> str:
        """The variable that holds this very object. A new one becomes an input of the script."""
        known = (name for name, other in self.values.items() if other is value)
        return next(known, None) or self.add(suggestion, value)

    def needed_by(self, expressions: Iterable[str]) -> list[str]:
        wanted = names_in(" ".join(expressions))
        for name in reversed(self.code):
            if name in wanted:
                wanted |= names_in(self.code[name])
        return [name for name in self.values if name in wanted]
