"""``with_probability``: race the worst cases, then confirm one on fresh streams at each δ."""

import contextlib
import math
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from ...claims.claim import Decorator, of_kind
from ...results import CoveragePoint, Verdict
from ...results.wording import chance, counted
from ..check import Check, OutOfBudgetError
from ..climbing import race, refine
from ..coverage import CURVE, Confirmation, CoverageEvidence, confirm, settle
from ..evaluator import Request
from ..kind import Kind
from ..observation import Observation
from ..slack import slack_of

# Badness is the logarithm of the odds of failing, over those of δ.
_SAFE, _SUSPECT = math.log(0.1), math.log(1.25)
_CASES_TRIED = 8


def with_probability(**axes: Any) -> Decorator:
    """In every case, the claim holds with probability at least 1 − ``delta``, one of the axes.

    δ may be anything from 1e-12 to 0.99. Below 0.001 the judge reaches the tail by splitting,
    which needs every draw to come from ``rng``.

    Examples
    --------
    >>> import numpy as np, emcheck as ec
    >>> @ec.with_probability(delta=ec.among(0.05, 1e-9))
    ... def gaussian_tail(rng, size, delta):
    ...     return ec.at_most(rng.standard_normal(size), np.sqrt(2 * np.log(1 / delta)))
    """
    return of_kind("with_probability", axes)


@dataclass
class CurveEvidence(CoverageEvidence):
    coverage_curve: tuple[CoveragePoint, ...] | None = None


class WithProbability(Kind[CurveEvidence]):
    """The search only nominates a case, since it keeps the unluckiest of many."""

    evidence, cases, pathwise = CurveEvidence, 100, False
    smallest_plain_delta, needs_delta = 1e-5, True

    def decide(self, check: Check[CurveEvidence], ranked: list[Observation]) -> tuple[Verdict, str]:
        ranked = race(check, refine(check, ranked, [attrgetter("badness")]), _SAFE)
        for seen in ranked:
            stage = "confirm-closely" if seen.badness > _SUSPECT else "confirm"
            if found := confirm(check, seen.case, stage):
                break
        else:
            check.evidence.coverage = None
            return Verdict.VACUOUS, "The premises held in no case that could be confirmed."
        if found.verdict == Verdict.SUPPORTED:
            found = _confirm_each_delta(check, found, ranked)
        if found.verdict == Verdict.REFUTED:
            found = settle(check, found)
            with contextlib.suppress(OutOfBudgetError):
                _measure_each_delta(check, found)
        elif found.verdict == Verdict.SUPPORTED:
            check.evidence.slack = slack_of(check, ranked)
        check.evidence.coverage = found.coverage
        return found.verdict, _summarise(found, check.evidence.admitted)


KIND = WithProbability()


def _deltas(check: Check[CurveEvidence], found: Confirmation) -> list[Any]:
    return list(check.evaluator.space.axes_at(found.case)["delta"].ticks())


def _add_point(check: Check[CurveEvidence], found: Confirmation) -> None:
    seen, delta = found.coverage, check.evaluator.delta(found.case) or 0.0
    point = CoveragePoint(
        delta, seen.successes, seen.trials, seen.low, seen.high, seen.estimated, seen.parameters
    )
    others = [each for each in check.evidence.coverage_curve or () if each.delta != delta]
    check.evidence.coverage_curve = tuple(sorted([*others, point], key=lambda each: -each.delta))


def _confirm_each_delta(
    check: Check[CurveEvidence], worst: Confirmation, ranked: list[Observation]
) -> Confirmation:
    """Test the worst case at the claim's other δ. Gives the one that decides the verdict."""
    space, deciding = check.evaluator.space, worst
    _add_point(check, worst)
    for delta in _deltas(check, worst):
        if delta == worst.case["delta"]:
            continue
        # A premise may exclude the worst case at a smaller δ. Then the next worst stands in.
        own = [seen.case for seen in ranked if seen.case["delta"] == delta]
        for start in [worst.case, *own, *(seen.case for seen in ranked)][:_CASES_TRIED]:
            case = space.moved(start, {"delta": delta})
            if not check.survey([Request(case, "search")])[0].factors:
                continue
            found = confirm(check, case, CURVE)
            if found and found.verdict != Verdict.SUPPORTED and found.coverage.calibrated:
                found = confirm(check, case, "confirm-closely")
            if found:
                _add_point(check, found)
                if found.verdict == Verdict.REFUTED:
                    return found
                deciding = deciding if found.verdict == Verdict.SUPPORTED else found
                break
    return deciding


def _measure_each_delta(check: Check[CurveEvidence], refuted: Confirmation) -> None:
    """The curve at the witness's case. The verdict is settled, so one look at each δ is enough."""
    check.evidence.coverage_curve = None
    _add_point(check, refuted)
    for delta in _deltas(check, refuted):
        if delta != refuted.case["delta"] or refuted.coverage.trials < 2000:
            case = check.evaluator.space.moved(refuted.case, {"delta": delta})
            if found := confirm(check, case, CURVE, glance=True):
                _add_point(check, found)


def _summarise(found: Confirmation, cases: int) -> str:
    coverage = found.coverage
    allowed = f"where {chance(1 - coverage.target)} is allowed"
    observed = f"failed on {chance(coverage.failure_rate)} of {coverage.trials:,} fresh draws"
    if coverage.estimated and coverage.failure_rate:
        observed = f"fails with probability {chance(coverage.failure_rate)}, by splitting"
    elif coverage.estimated:
        observed = "never failed under splitting"
    if found.verdict == Verdict.SUPPORTED:
        summary = f"At the worst of {counted(cases, 'case')} it {observed}, {allowed}. "
        if coverage.estimated:
            summary += "That is an estimate: splitting gives no guarantee from above."
        else:
            summary += f"A failure rate above {chance(1 - coverage.low)} is excluded there."
    elif found.verdict == Verdict.REFUTED:
        summary = f"It {observed}, {allowed}."
    else:
        summary = f"It {observed}, {allowed}. {found.obstacle or 'The two cannot be told apart.'}"
    if coverage.calibrated:
        summary += " This concerns the calibrated upper quantiles."
    return summary
