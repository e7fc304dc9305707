"""Make a confirmed witness simpler, one axis at a time."""

from collections.abc import Callable, Iterator

from ..claims.space import Case, Strategy
from .check import Check, ClaimRaisedError, OutOfBudgetError


def shrink(check: Check, case: Case, still_hits: Callable[[Case], bool], tries: int) -> Case:
    """The simplest case reached, in at most ``tries`` calls of ``still_hits``."""
    space = check.evaluator.space
    seen = {str(space.to_json(case))}
    improved = True
    while improved:
        improved = False
        for name in space.axes:
            candidates = _simpler(check, case, name)
            while (candidate := next(candidates, None)) is not None:
                if (text := str(space.to_json(candidate))) in seen:
                    continue
                if len(seen) > tries:
                    return case
                seen.add(text)
                try:
                    if still_hits(candidate):
                        case, improved = candidate, True
                        candidates = _simpler(check, case, name)
                except ClaimRaisedError:
                    continue  # The witness in hand stands, whatever else is wrong.
                except OutOfBudgetError:
                    return case
    return case


def _simpler(check: Check, case: Case, name: str) -> Iterator[Case]:
    space = check.evaluator.space
    axis = space.axes[name]
    if not isinstance(axis, Strategy):
        return space.simpler(case, name)

    # Only Hypothesis knows a strategy's values, so offer the shortest that the search has met.
    def length(other: Case) -> int:
        return len(str(axis.to_json(other[name])))

    shorter = [seen.case for seen in check.searched if length(seen.case) < length(case)]
    return (space.moved(case, {name: other[name]}) for other in sorted(shorter, key=length)[:4])
