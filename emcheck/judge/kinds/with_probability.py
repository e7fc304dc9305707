"""``with_probability``: race the worst cases, then confirm one on fresh streams."""

from dataclasses import replace
from typing import Any

from ...claims.claim import Decorator, of_kind
from ...results import Verdict
from ..calibration import Precision
from ..check import Check, Observation, OutOfBudgetError
from ..coverage import (
    INDIFFERENCE,
    Confirmation,
    CoverageEvidence,
    confirm,
    require_fresh_draws,
    settle,
)
from ..evaluator import Request
from ..kind import Kind
from ..tally import Tally, combine


def with_probability(**axes: Any) -> Decorator:
    """In every case, the claim holds with probability at least 1 − ``delta``, one of the axes."""
    return of_kind("with_probability", axes)


class WithProbability(Kind[CoverageEvidence]):
    evidence, cases, pathwise = CoverageEvidence, 100, False
    smallest_delta, needs_delta = 1e-5, True

    def badness(self, tally: Tally, delta: float | None) -> float:
        return tally.hits / (tally.replicates * delta) if delta and tally.hits else tally.margin

    def decide(
        self, check: Check[CoverageEvidence], ranked: list[Observation]
    ) -> tuple[Verdict, str]:
        if ranked:
            require_fresh_draws(check, ranked[0].case)
        for seen in ranked if check.search_cut_short else _race(check, ranked):
            suspect = check.evaluator.badness(seen.case, seen.tally) > INDIFFERENCE
            found = confirm(check, seen.case, "confirm-closely" if suspect else "confirm")
            if found is None:
                continue
            if found.verdict == Verdict.REFUTED:
                found = settle(check, seen.case, found)
            return found.verdict, _summarise(found, len(ranked))
        check.evidence.coverage = None
        return Verdict.VACUOUS, "The premises held in no case that could be confirmed."


KIND = WithProbability()


def _race(check: Check[CoverageEvidence], ranked: list[Observation]) -> list[Observation]:
    """Halve the field of the worst cases, doubling their replicates, until one leads."""
    evaluator, field = check.evaluator, check.effort.finalists
    ranked, per_delta = list(ranked), 24
    while field >= 2 and len(ranked) >= 2:
        # Where nothing has failed, more replicates would only compare zeros.
        if not any(seen.tally.hits for seen in ranked[:field]) and per_delta > 24:
            break
        requests = [
            Request(seen.case, f"race-{field}", evaluator.replicates(seen.case, per_delta))
            for seen in ranked[:field]
        ]
        requests = [replace(request, precision=Precision(per_delta)) for request in requests]
        try:
            tallies = check.measure(requests)
        except OutOfBudgetError:
            break
        raced = [
            Observation(seen.case, combine([seen.tally, tally]))
            for seen, tally in zip(ranked, tallies, strict=False)
        ]
        ranked[:field] = sorted(raced, key=lambda seen: -evaluator.badness(seen.case, seen.tally))
        field, per_delta = field // 2, 2 * per_delta
    return ranked


def _summarise(found: Confirmation, cases: int) -> str:
    coverage = found.coverage
    observed = f"{1 - coverage.rate:.2%} of {coverage.trials:,} fresh draws"
    allowed = f"{100 * (1 - coverage.target):.4g}%"
    if found.verdict == Verdict.REFUTED:
        summary = f"It failed on {observed}, where {allowed} is allowed."
    elif found.verdict == Verdict.SUPPORTED:
        summary = (
            f"At the worst of {cases} case{'s' * (cases != 1)} it failed on {observed}, where "
            f"{allowed} is allowed. A failure rate above {1 - coverage.low:.2%} is excluded there."
        )
    elif found.simulated and coverage.high < coverage.target:
        summary = (
            f"It failed on {observed}, where {allowed} is allowed, but the error of the simulated "
            "population could explain that. Raise the model's simulation_size."
        )
    else:
        summary = f"It failed on {observed}, which cannot be told from the {allowed} allowed."
    return summary + " This concerns the calibrated upper quantiles." * bool(coverage.calibrated)
