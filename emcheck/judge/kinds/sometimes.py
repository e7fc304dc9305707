"""``sometimes``: one example settles the matter."""

from operator import attrgetter
from typing import Any

from ...claims.claim import Decorator, of_kind
from ...results import Verdict
from ..check import Check
from ..climbing import refine
from ..evidence import Evidence
from ..kind import Kind
from ..observation import Observation
from ..shrink import simplest_hit


def sometimes(**axes: Any) -> Decorator:
    """The claim holds in at least one case. Finding none is ``inconclusive``."""
    return of_kind("sometimes", axes)


class Sometimes(Kind[Evidence]):
    """Supported by one example, and never refuted."""

    evidence, seeks = Evidence, True

    def decide(self, check: Check[Evidence], ranked: list[Observation]) -> tuple[Verdict, str]:
        if not any(seen.tally.hits for seen in ranked):
            ranked = refine(check, ranked, [attrgetter("badness")])
        if simplest_hit(check):
            return Verdict.SUPPORTED, "The search found a case in which it holds."
        return Verdict.INCONCLUSIVE, f"It held in none of {check.evidence.admitted} cases."


KIND = Sometimes()
