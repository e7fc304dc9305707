"""``always`` and ``sometimes``: one case settles the matter."""

import contextlib
import math
from dataclasses import replace

from ..claims.space import Case
from ..errors import ClaimError
from ..results import Kind, Verdict
from .check import Check, Observation, OutOfBudgetError
from .rules import search_request
from .shrink import shrink

_SHRINKING_TRIES = 200
_CASES_GAUGED = 3


def decide(check: Check, ranked: list[Observation]) -> tuple[Verdict, str]:
    evaluator = check.evaluator
    seeking = evaluator.kind == Kind.SOMETIMES
    # Chains come first in the search, and have shrunk any strategy that they stopped at.
    first = next((seen for seen in check.searched if seen.tally.hits), None)
    if first is not None:
        smallest = first

        def still_hits(case: Case) -> bool:
            nonlocal smallest
            tally = check.measure_one(search_request(evaluator, case, None))
            if tally.hits:
                smallest = Observation(case, tally)
            return tally.hits > 0

        with contextlib.suppress(OutOfBudgetError):
            if not still_hits(first.case):
                raise ClaimError(
                    "the same case and stream gave two different answers, so no witness would "
                    "replay; draw all data from `rng`"
                )
        shrink(check, first.case, still_hits, min(_SHRINKING_TRIES, 2 * check.effort.cases))
        check.evidence["witness"] = check.witness(smallest.case, smallest.tally, "search")
        if seeking:
            return Verdict.SUPPORTED, "The search found a case in which it holds."
        return Verdict.REFUTED, "The search found a counterexample." + _rounding_hint(smallest)

    if seeking:
        return Verdict.INCONCLUSIVE, f"It held in none of {len(ranked)} cases."
    if _swamped(check, ranked):
        return Verdict.INCONCLUSIVE, (
            "In most cases the error of the simulated population is as large as what is compared. "
            "Raise the model's simulation_size, or widen the radius."
        )
    draws = sum(seen.tally.admitted for seen in ranked)
    summary = f"No counterexample in {len(ranked)} case{'s' * (len(ranked) != 1)}"
    summary += f" and {draws:,} data sets." if draws > len(ranked) else "."
    if (tightness := check.evidence.get("tightness", 0)) > 0:
        summary += f" The left side reached {tightness:.3g} of the right."
    return Verdict.SUPPORTED, summary


def _swamped(check: Check, ranked: list[Observation]) -> bool:
    """Whether a simulated population's error decides most of a few cases, the closest included."""
    simulated = [seen for seen in ranked if seen.tally.simulation_error is not None]
    requests = [
        replace(search_request(check.evaluator, seen.case, None), gauge_simulation=True)
        for seen in simulated[:: -(-len(simulated) // _CASES_GAUGED) or 1]
    ]
    return 2 * sum(tally.unresolved for tally in check.measure(requests)) > len(requests)


def _rounding_hint(witness: Observation) -> str:
    sides = witness.tally.worst
    assert sides is not None
    near = math.isclose(sides.left, sides.right, rel_tol=1e-6, abs_tol=1e-13)
    hint = " Its sides are very near; if that is rounding, give the comparison an atol or rtol."
    return hint if near and sides.relation != "<" else ""
