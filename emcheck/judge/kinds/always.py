"""``always``: one case settles the matter."""

import math
from dataclasses import replace
from typing import Any

from ...claims.claim import Decorator, of_kind
from ...results import Verdict
from ..check import Check, Observation
from ..evidence import Evidence
from ..kind import Kind
from ..shrink import simplest_hit

_CASES_GAUGED = 3


def always(**axes: Any) -> Decorator:
    """The claim holds in every case, and on every data set if it draws data."""
    return of_kind("always", axes)


class Always(Kind[Evidence]):
    evidence = Evidence

    def decide(self, check: Check[Evidence], ranked: list[Observation]) -> tuple[Verdict, str]:
        if hit := simplest_hit(check):
            return Verdict.REFUTED, "The search found a counterexample." + _rounding_hint(hit)
        if _swamped(check, ranked):
            return Verdict.INCONCLUSIVE, (
                "In most cases the error of the simulated population is as large as what is "
                "compared. Raise the model's simulation_size, or widen the radius."
            )
        draws = sum(seen.tally.admitted for seen in ranked)
        summary = f"No counterexample in {len(ranked)} case{'s' * (len(ranked) != 1)}"
        summary += f" and {draws:,} data sets." if draws > len(ranked) else "."
        if tightness := check.evidence.tightness:
            summary += f" The left side reached {tightness:.3g} of the right."
        return Verdict.SUPPORTED, summary


KIND = Always()


def _swamped(check: Check[Evidence], ranked: list[Observation]) -> bool:
    """Whether a simulated population's error decides most of a few cases, the closest included."""
    simulated = [seen for seen in ranked if seen.tally.simulation_error is not None]
    requests = [
        replace(check.evaluator.search_request(seen.case, None), gauge_simulation=True)
        for seen in simulated[:: -(-len(simulated) // _CASES_GAUGED) or 1]
    ]
    return 2 * sum(tally.unresolved for tally in check.measure(requests)) > len(requests)


def _rounding_hint(witness: Observation) -> str:
    sides = witness.tally.worst
    assert sides is not None
    near = math.isclose(sides.left, sides.right, rel_tol=1e-6, abs_tol=1e-13)
    hint = " Its sides are very near; if that is rounding, give the comparison an atol or rtol."
    return hint if near and sides.relation != "<" else ""
