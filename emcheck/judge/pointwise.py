"""``always`` and ``sometimes``: one case settles the matter."""

from dataclasses import replace

from ..claims.space import Case
from ..results import Kind, Verdict
from .inquiry import Inquiry, Observation
from .rules import search_request
from .shrink import shrink

_SHRINKING_TRIES = 200


def decide(inquiry: Inquiry, ranked: list[Observation]) -> tuple[Verdict, str]:
    trial = inquiry.trial
    seeking = trial.kind == Kind.SOMETIMES
    # Chains come first in the search, and have shrunk any strategy that they stopped at.
    first = next((seen for seen in inquiry.searched if seen.tally.hits), None)
    if first is not None:
        smallest = first

        def still_hits(case: Case) -> bool:
            nonlocal smallest
            tally = inquiry.measure_one(search_request(trial, case, None))
            if tally.hits:
                smallest = Observation(case, tally)
            return tally.hits > 0

        shrink(inquiry, first.case, still_hits, min(_SHRINKING_TRIES, 2 * inquiry.effort.cases))
        inquiry.evidence["witness"] = inquiry.witness(smallest.case, smallest.tally, "search")
        if seeking:
            return Verdict.SUPPORTED, "The search found a case in which it holds."
        return Verdict.REFUTED, "The search found a counterexample."

    if seeking:
        return Verdict.INCONCLUSIVE, f"It held in none of {len(ranked)} cases."
    if ranked and ranked[0].tally.simulation_error == 0:
        request = replace(search_request(trial, ranked[0].case, None), gauge_simulation=True)
        inquiry.measure_one(request)
    if 2 * sum(seen.tally.unresolved for seen in ranked) > len(ranked):
        return Verdict.INCONCLUSIVE, (
            "In most cases the error of the simulated population is as large as what is compared. "
            "Raise the model's simulation_size, or widen the radius."
        )
    draws = sum(seen.tally.admitted for seen in ranked)
    summary = f"No counterexample in {len(ranked)} case{'s' * (len(ranked) != 1)}"
    summary += f" and {draws:,} data sets." if draws > len(ranked) else "."
    if (tightness := inquiry.evidence.get("tightness", 0)) > 0:
        summary += f" The left side reached {tightness:.3g} of the right."
    return Verdict.SUPPORTED, summary
