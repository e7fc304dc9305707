"""A law of EM: its assertions in one case, and the cases over which it is searched."""

import math
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np

from ..claims.axes import among, depending, integers, reals
from ..claims.comparisons import Comparison, all_of
from ..claims.premises import require
from ..families.auditing import FLAWS
from .answers import BreakdownError
from .case import Case, Scenario
from .textbook_case import TextbookCase
from .transcript import Assertion

#: Yields the most telling assertion first. Its premises come before that.
type Assertions[AnyCase: Case] = Callable[[AnyCase], Iterator[Assertion]]
#: While this holds a list, each case that fails is added to it, for a reproducer.
FAILURES: ContextVar[list[tuple[Case, Assertion]] | None] = ContextVar("failures", default=None)


def laws_on[AnyCase: Case](
    kind: type[AnyCase],
) -> Callable[[Assertions[AnyCase]], Callable[..., Comparison]]:
    """A decorator that makes a claim's function of one that yields assertions on such a case.

    The claim's axes are fields of `Scenario`.
    """

    def decorate(assertions: Assertions[AnyCase]) -> Callable[..., Comparison]:
        def statement(setting: Scenario, rng: np.random.Generator) -> Comparison:
            return _compare(case := kind(setting, rng), assertions(case))

        statement.__doc__ = assertions.__doc__
        return statement

    return decorate


law = laws_on(TextbookCase)


def _compare(case: Case, assertions: Iterator[Assertion]) -> Comparison:
    """The first assertion that fails, or else all of them."""
    passed = []
    try:
        for failed in assertions:
            if not failed.holds:
                break
            passed.append(failed.comparison)
        else:
            require(bool(passed), "the implementation gives an answer to check")
            return all_of(*passed)
    except BreakdownError as breakdown:
        failed = breakdown.assertion
    if not math.isfinite(failed.sides[0] - failed.sides[1]):
        complaint = f"{failed.complaint}: it is {failed.sides[0]}"
        form = "not np.isfinite({} - {})"
        failed = Assertion.broken(complaint, form, failed.found, failed.expected)
    if (failures := FAILURES.get()) is not None:
        failures.append((case, failed))
    return all_of(**{failed.complaint: failed.comparison})


def sizes(components: tuple[int, ...], dimensions: tuple[int, ...], cells: int) -> dict[str, Any]:
    """A listed value is a corner, and so is tried often. Rows run up to a fixed amount of work."""

    def rows(components: int, dimensions: int) -> Any:
        fewest = 3 * components * (dimensions + 2)
        return integers(fewest, max(2 * fewest, cells // (components * dimensions)), log=True)

    return {
        "components": among(*components),
        "dimensions": among(*dimensions),
        "rows": depending(rows, f"3K(d + 2) to {cells:,}/(Kd), log scale"),
    }


def wide(cells: int) -> dict[str, Any]:
    return {
        **sizes((1, 2, 3, 4, 6, 11), (1, 2, 3, 4, 6, 12), cells),
        "separation": among(3.0, 1.0, 0.1, 8.0),
        "offset": among(1.0, 0.01, 5.0),
        "imbalance": reals(1, 1e4, log=True),
        "elongation": among(1.0, 10.0, 1000.0),
        "flaw": among(*FLAWS),
        "shift": among(0.0, 10.0, -200.0),
        "scale": among(1.0, 1e-3, 1e3, 1e-6, 1e6),
    }


MODEST: dict[str, Any] = {
    **sizes((1, 2, 3, 5), (1, 2, 3, 5), 4_000),
    "separation": among(3.0, 6.0),
    "imbalance": among(1.0, 10.0),
}
#: Finding a fixed point takes many steps, and more the more the components overlap.
SETTLING = {
    "components": among(2, 3),
    "dimensions": among(1, 2, 3),
    "rows": among(100, 400),
    "separation": among(4.0, 3.0),
}
