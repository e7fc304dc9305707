"""``up_to_constant``: measure the constant, or show that none serves."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...claims.claim import Decorator, of_kind
from ...claims.space import Case
from ...results import Constant, Ray, Verdict
from .. import coverage
from ..check import Check, Observation
from ..kind import Kind
from ..rays import Estimate, estimate, ray_axes, request_at, walk
from ..shrink import shrink
from ..tally import Tally

#: No constant up to this one serves: what it takes to refute a claim.
CAP = 1000.0


def up_to_constant(**axes: Any) -> Decorator:
    """``at_most(statistic, shape)`` means statistic ≤ C·shape for one unknown C.

    That is with probability 1 − ``delta`` if there is such an axis, and otherwise always.
    """
    return of_kind("up_to_constant", axes)


@dataclass
class ConstantEvidence(coverage.CoverageEvidence):
    constant: Constant | None = None
    rays: tuple[Ray, ...] = ()


class UpToConstant(Kind[ConstantEvidence]):
    evidence, cases, pathwise = ConstantEvidence, 100, False
    cap, smallest_delta = CAP, 1e-3

    def badness(self, tally: Tally, delta: float | None) -> float:
        ratios = np.sort(tally.ratios[:, 0])[::-1]
        rank = math.floor((delta or 0.0) * tally.replicates)
        return float(ratios[rank]) if rank < len(ratios) else 0.0

    def validate(self, check: Check[ConstantEvidence]) -> None:
        if not check.evaluator.space.has_strategies:
            ray_axes(check, check.evaluator.space.first_corner())

    def decide(
        self, check: Check[ConstantEvidence], ranked: list[Observation]
    ) -> tuple[Verdict, str]:
        if not ranked:
            return Verdict.VACUOUS, "The premises held in no case."
        base = ranked[0].case
        walked: list[tuple[Ray, list[Estimate]]] = []
        for axis in ray_axes(check, base):
            walked += walk(check, ranked, axis)
            check.evidence.rays = tuple(ray for ray, _ in walked)
        rays = [ray for ray, _ in walked]

        growing = [(ray, points[-1]) for ray, points in walked if ray.trend == "grows"]
        if growing:
            return _judge_growth(check, growing)

        # Picking the largest of noisy estimates biases it, so the constant is measured afresh.
        estimates = [point for _, points in walked for point in points]
        worst = max(estimates, key=lambda point: point.value).case if estimates else base
        found = _record_constant(check, worst)
        if np.isinf(found.low):
            return _refute(check, worst, "the shape is zero where the statistic is not")
        if blocked := [ray.axis for ray in rays if ray.trend == "blocked"]:
            return Verdict.INCONCLUSIVE, (
                f"The premises leave under four points along {blocked[0]}, too few to see a trend."
            )
        axes = check.evaluator.space.axes_at(worst)
        followed = {"delta", *(ray.axis for ray in rays)}
        unfollowed = [
            name for name, axis in axes.items() if name not in followed and len(axis.corners()) != 1
        ]
        if not rays or (unfollowed and found.low > CAP):
            return Verdict.INCONCLUSIVE, (
                f"The constant reaches {found.value:.3g}, but no trend could be followed along "
                f"{', '.join(unfollowed) or 'any axis'}. Only ec.integers and "
                "ec.reals(log=True) have rays."
            )
        _record_fresh_coverage(check, found)
        summary = f"The constant {found.value:.3g} serves at the worst case found"
        summary += f" (interval {found.low:.3g} to {found.high:.3g})" * (found.low < found.high)
        summary += ", and it grows along no ray."
        summary += f" No ray runs along {', '.join(unfollowed)}." * bool(unfollowed)
        if rising := [
            f"{r.axis} {r.direction}" for r in rays if r.trend in ("undecided", "slowing")
        ]:
            summary += f" It had not clearly levelled off along: {', '.join(rising)}."
        return Verdict.SUPPORTED, summary


KIND = UpToConstant()


def _record_constant(check: Check[ConstantEvidence], case: Case) -> Estimate:
    found = estimate(check, case, check.measure_one(request_at(check, case, "constant")))
    parameters = check.evaluator.space.to_json(case)
    check.evidence.constant = Constant(parameters, found.value, found.low, found.high)
    return found


def _record_fresh_coverage(check: Check[ConstantEvidence], found: Estimate) -> None:
    """How often the upper end of the constant's interval serves on new data."""
    if (delta := check.evaluator.delta(found.case)) is not None:
        tally = check.measure_one(request_at(check, found.case, "constant-coverage"))
        tally = replace(tally, hits=int(np.count_nonzero(tally.ratios[:, 0] > found.high)))
        check.evidence.coverage = coverage.coverage_of(check, found.case, tally, delta)


def _judge_growth(
    check: Check[ConstantEvidence], growing: list[tuple[Ray, Estimate]]
) -> tuple[Verdict, str]:
    evaluator = check.evaluator
    growth = "it grows like " + " and ".join(
        f"{ray.axis}^{ray.slope:.2g}" if ray.slope is not None else f"1/0 along {ray.axis}"
        for ray, _ in growing
    )
    furthest = max((end for _, end in growing), key=lambda end: end.value)
    joint = evaluator.space.moved(
        furthest.case, {ray.axis: end.case[ray.axis] for ray, end in growing}
    )
    tally = check.measure_one(replace(evaluator.search_request(joint, None), stage="joint"))
    further = evaluator.admits(tally) and evaluator.badness(joint, tally) > furthest.value
    return _refute(check, joint if further else furthest.case, growth)


def _refute(check: Check[ConstantEvidence], case: Case, reason: str) -> tuple[Verdict, str]:
    """Refuted if even the cap fails at ``case``, and otherwise doubtful."""
    evaluator = check.evaluator
    found = _record_constant(check, case)
    refuted = False
    if found.high > CAP and evaluator.delta(case) is not None:
        confirmed = coverage.confirm(check, case, "confirm")
        if refuted := confirmed is not None and confirmed.verdict == Verdict.REFUTED:
            assert confirmed is not None
            coverage.settle(check, case, confirmed)
    elif found.high > CAP:

        def exceeds_cap(candidate: Case) -> bool:
            tally = check.measure_one(request_at(check, candidate, "constant"))
            if tally.hits:
                check.evidence.witness = check.witness(candidate, tally, "constant")
            return tally.hits > 0

        if refuted := exceeds_cap(case):
            shrink(check, case, exceeds_cap, tries=2 * check.effort.cases)
    if refuted:
        return Verdict.REFUTED, f"No constant up to {CAP:g} works, and {reason}."
    return Verdict.DOUBTFUL, (
        f"The constant reaches {found.value:.3g} and {reason}, but no witness passed {CAP:g}. "
        "A wider range may settle it."
    )
