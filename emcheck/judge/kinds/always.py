"""``always``: one case settles the matter, on one data set or in expectation."""

import math
from functools import partial
from operator import attrgetter
from typing import Any

from ...claims.claim import Decorator, of_kind
from ...claims.comparisons import NO_SIDES
from ...claims.space import Case
from ...results import Verdict
from ...results.wording import counted
from ..check import Check
from ..climbing import Score, race, refine
from ..evaluator import Request
from ..kind import Kind
from ..means import MEAN, MeanEvidence, confirm_mean
from ..observation import Observation
from ..shrink import shrink, simplest_hit
from ..slack import parts_of, slack_of

_CASES_GAUGED = 3
_PARTS_REFINED = 6
# In standard deviations of one draw, a survey's error is 0.03.
_SAFE_EFFECT = -0.15


def always(**axes: Any) -> Decorator:
    """The claim holds in every case, and on every data set if it draws data.

    Each keyword is an axis, and names a parameter of the function. The function returns a
    comparison, whose sides may be expectations: see `mean`.

    Examples
    --------
    >>> import emcheck as ec
    >>> @ec.always(x=ec.reals(0, 10), y=ec.reals(0, 10))
    ... def geometric_mean_le_arithmetic(x, y):
    ...     return ec.at_most((x * y) ** 0.5, (x + y) / 2)
    """
    return of_kind("always", axes)


class Always(Kind[MeanEvidence]):
    """Refuted by one data set, or by a confirmed gap between expectations."""

    evidence = MeanEvidence

    def decide(self, check: Check[MeanEvidence], ranked: list[Observation]) -> tuple[Verdict, str]:
        if not any(seen.tally.hits for seen in ranked):
            ranked = refine(check, ranked, _scores(ranked))
        if hit := simplest_hit(check):
            return Verdict.REFUTED, "The search found a counterexample." + _rounding_hint(hit)
        if _swamped(check, ranked):
            return Verdict.INCONCLUSIVE, (
                "In most cases the error of the simulated population is as large as what is "
                "compared. Raise the model's simulation_size, or widen the radius."
            )
        if averaging := [seen for seen in ranked if seen.averages]:
            verdict, summary = _decide_means(check, averaging)
        else:
            verdict, summary = Verdict.SUPPORTED, _summarise(check, ranked)
        if verdict == Verdict.SUPPORTED:
            check.evidence.slack = slack_of(check, ranked)
        return verdict, summary


KIND = Always()


def _scores(ranked: list[Observation]) -> list[Score]:
    """One for each part, since a part that holds with equality would hide the others."""
    if not ranked or any(seen.averages for seen in ranked):
        return [attrgetter("badness")]
    return [partial(Observation.factor_of, part=part) for part in parts_of(ranked)[:_PARTS_REFINED]]


def _summarise(check: Check[MeanEvidence], ranked: list[Observation]) -> str:
    draws = sum(seen.tally.admitted for seen in ranked)
    summary = f"No counterexample in {counted(check.evidence.admitted, 'case')}"
    summary += f" and {draws:,} data sets." if draws > len(ranked) else "."
    if tightness := check.evidence.tightness:
        summary += f" The left side reached {tightness:.3g} of the right."
    return summary


def _decide_means(check: Check[MeanEvidence], ranked: list[Observation]) -> tuple[Verdict, str]:
    worst = race(check, ranked, _SAFE_EFFECT)[0]
    verdict, witness = confirm_mean(check, worst.case)
    if verdict == Verdict.REFUTED:
        check.evidence.witness, first = witness, check.evidence.mean

        def still_fails(case: Case) -> bool:
            (seen,) = check.survey([Request(case, "shrink")], effort=4)
            return seen.averages and seen.badness > max(min(worst.badness / 2, 0.5), 0.08)

        if (smaller := shrink(check, worst.case, still_fails, tries=30)) is not worst.case:
            second, witness = confirm_mean(check, smaller, f"{MEAN}-shrunk")
            if second == Verdict.REFUTED:
                check.evidence.witness = witness
            else:
                check.evidence.mean = first
    if (mean := check.evidence.mean) is None:
        return Verdict.INCONCLUSIVE, "The worst case compared no expectation on fresh draws."
    observed = f"{mean.left:.5g} against {mean.right:.5g}, on {mean.draws:,} fresh draws"
    cases = counted(check.evidence.admitted, "case")
    summary = {
        Verdict.REFUTED: f"The sides average {observed}.",
        Verdict.SUPPORTED: f"At the worst of {cases} the sides average {observed}.",
        Verdict.INCONCLUSIVE: f"The sides average {observed}. They are too near to tell apart, or "
        "the tails are too heavy for the average to be trusted.",
    }[verdict]
    if not mean.exact:
        summary += (
            " No exact test exists for this comparison, so it rests on a normal approximation."
        )
    return verdict, summary


def _swamped(check: Check[MeanEvidence], ranked: list[Observation]) -> bool:
    """Whether a simulated population's error decides most of a few cases, the closest included."""
    simulated = [seen for seen in ranked if seen.tally.simulation_error is not None]
    requests = [
        Request(seen.case, seen.stage, gauge_simulation=True)
        for seen in simulated[:: -(-len(simulated) // _CASES_GAUGED) or 1]
    ]
    return 2 * sum(seen.tally.unresolved for seen in check.survey(requests)) > len(requests)


def _rounding_hint(witness: Observation) -> str:
    sides = witness.tally.worst
    assert sides is not None
    near = math.isclose(sides.left, sides.right, rel_tol=1e-6, abs_tol=1e-13)
    hint = " Its sides are very near; if that is rounding, give the comparison an atol or rtol."
    return hint if near and sides.relation not in ("<", NO_SIDES) else ""
