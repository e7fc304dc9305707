"""Make a confirmed witness simpler, one axis at a time."""

import contextlib
from collections.abc import Callable, Iterator

from ..claims.space import Case, Strategy
from ..errors import ClaimError
from .check import Check, ClaimRaisedError, OutOfBudgetError
from .evaluator import Request
from .evidence import Evidence
from .observation import Observation


def simplest_hit(check: Check[Evidence]) -> Observation | None:
    """The search's first hit, shrunk and recorded as the witness."""
    # Chains come first in the search, and have shrunk any strategy that they stopped at.
    first = next((seen for seen in check.searched if seen.tally.hits), None)
    return first and shrunk_witness(check, first)


def shrunk_witness(check: Check[Evidence], first: Observation) -> Observation:
    """Shrink a hit on the streams of its own stage, and record it as the witness."""
    hits = [first]

    def still_hits(case: Case) -> bool:
        tally = check.measure(Request(case, first.stage, first.tally.replicates))
        if tally.hits:
            hits.append(Observation(case, tally))
        return tally.hits > 0

    with contextlib.suppress(OutOfBudgetError):
        if not still_hits(first.case):
            raise ClaimError(
                "the same case and stream gave two different answers, so no witness would "
                "replay; draw all data from `rng`"
            )
    shrink(check, first.case, still_hits, tries=min(200, 2 * check.effort.cases))
    check.evidence.witness = check.witness(hits[-1].case, hits[-1].tally, first.stage)
    return hits[-1]


def shrink(
    check: Check[Evidence], case: Case, still_hits: Callable[[Case], bool], tries: int
) -> Case:
    """The simplest case reached, in at most ``tries`` calls of ``still_hits``."""
    space = check.evaluator.space
    seen = {space.label(case)}
    improved = True
    while improved:
        improved = False
        for name in space.axes:
            candidates = _simpler(check, case, name)
            while (candidate := next(candidates, None)) is not None:
                if (text := space.label(candidate)) in seen:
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


def _simpler(check: Check[Evidence], case: Case, name: str) -> Iterator[Case]:
    space = check.evaluator.space
    axis = space.axes[name]
    if not isinstance(axis, Strategy):
        return space.simpler(case, name)

    # Only Hypothesis knows a strategy's values, so offer the shortest that the search has met.
    def length(other: Case) -> int:
        return len(str(axis.to_json(other[name])))

    shorter = [seen.case for seen in check.searched if length(seen.case) < length(case)]
    return (space.moved(case, {name: other[name]}) for other in sorted(shorter, key=length)[:4])
