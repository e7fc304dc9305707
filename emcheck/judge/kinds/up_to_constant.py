"""``up_to_constant``: measure the constant, or show that none serves."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...claims.claim import Decorator, of_kind
from ...claims.intervals import Interval, Reals
from ...claims.space import Case, Space
from ...results import Constant, Ray, Slack, Verdict
from ...results.wording import describe_growth, name_of_ray
from ..check import Check, OutOfBudgetError
from ..coverage import binomial_coverage, confirm, settle
from ..evaluator import Request
from ..kind import Kind
from ..lines import Line, line_through
from ..means import MeanEvidence, confirm_mean
from ..observation import Observation
from ..rays import Walk, walk_rays
from ..shrink import shrunk_witness
from ..slack import parts_of
from ..tails import SPLIT_BELOW
from ..trend import BLOCKED, GROWS, UNDECIDED, interval

#: No constant up to this one serves: what it takes to refute a claim.
CAP = 1000.0
_CHEAP_DELTA = 0.25


def up_to_constant(**axes: Any) -> Decorator:
    """``at_most(statistic, shape)`` means statistic ≤ C·shape, for one unknown constant C.

    That is with probability 1 − ``delta`` if there is such an axis, and otherwise always, or in
    expectation with `mean`. The judge follows C along each integer or log-scaled axis, and the
    claim is ``supported`` only if C is seen to level off along all of them.

    Examples
    --------
    >>> import emcheck as ec
    >>> @ec.up_to_constant(n=ec.integers(10, 10**6, log=True), delta=ec.among(0.1))
    ... def root_n_rate(rng, size, n):
    ...     return ec.at_most(abs(rng.gamma(n, 1 / n, size) - 1), n**-0.5)
    """
    return of_kind("up_to_constant", axes)


@dataclass
class ConstantEvidence(MeanEvidence):
    constant: Constant | None = None
    rays: tuple[Ray, ...] = ()
    unfollowed: tuple[str, ...] = ()


class UpToConstant(Kind[ConstantEvidence]):
    """Supported only if the constant is seen to level off along every ray, for every part."""

    evidence, cases, pathwise = ConstantEvidence, 100, False
    cap, smallest_plain_delta = CAP, SPLIT_BELOW

    def searched(self, space: Space) -> Space:
        """A δ that has its own ray is held where draws are cheap."""
        delta = space.axes.get("delta")
        if isinstance(delta, Reals) and delta.ray_directions() and Line("delta", delta).long_enough:
            cheap = delta.nearest(_CHEAP_DELTA)
            return Space(space.axes | {"delta": Reals(cheap, cheap, log=False)})
        return space

    def validate(self, check: Check[ConstantEvidence]) -> None:
        for name, axis in check.evaluator.space.axes.items():
            if isinstance(axis, Interval):
                line_through(Space({name: axis}), name, [{name: axis.low}])

    def decide(
        self, check: Check[ConstantEvidence], ranked: list[Observation]
    ) -> tuple[Verdict, str]:
        if not ranked:
            return Verdict.VACUOUS, "The premises held in no case."
        evidence, worst, walks = check.evidence, dict[str, Case](), list[Walk]()
        for part in parts_of(ranked):
            base, own = walk_rays(check, ranked, part)
            points = [
                pair for walk in own for pair in zip(walk.ray.points, walk.cases, strict=True)
            ]
            highest = max(
                points, key=lambda pair: pair[0].value + pair[0].low, default=(None, base)
            )
            worst[part], walks = highest[1], walks + own
            evidence.rays = tuple(walk.ray for walk in walks)
        axes, followed = (
            check.evaluator.space.axes_at(ranked[0].case),
            {r.axis for r in evidence.rays},
        )
        evidence.unfollowed = tuple(
            name for name, axis in axes.items() if name not in followed and len(axis.corners()) != 1
        )
        if growing := [walk for walk in walks if walk.ray.trend == GROWS]:
            return _judge_growth(check, growing)
        case, constant = _measure_parts(check, worst)
        if math.isinf(constant.low):
            return _refute(check, case, "the shape is zero where the statistic is not")
        if doubt := _doubt(evidence, constant):
            return Verdict.INCONCLUSIVE, f"The constant reaches {constant.value:.3g}, but {doubt}"
        _measure_coverage(check, case, constant)
        summary = f"The constant {constant.value:.3g} serves at the worst case found"
        if constant.high > 1.0001 * constant.low:
            summary += f" (interval {constant.low:.3g} to {constant.high:.3g})"
        summary += ", and it levels off along every ray."
        if evidence.unfollowed:
            summary += f" No ray runs along {', '.join(evidence.unfollowed)}."
        return Verdict.SUPPORTED, summary


KIND = UpToConstant()


def _doubt(evidence: ConstantEvidence, constant: Constant) -> str:
    """Why the rays do not support the claim, if they do not."""
    for trend, doubt in [
        (BLOCKED, "the premises leave too short a range along {} to see a trend."),
        (UNDECIDED, "it was not seen to level off along {}. A wider range may settle it."),
    ]:
        if names := [name_of_ray(ray) for ray in evidence.rays if ray.trend == trend]:
            return doubt.format("; ".join(names))
    suspects = [name for name in evidence.unfollowed if name != "delta"]
    if not evidence.rays or (suspects and constant.low > CAP):
        return (
            f"no trend could be followed along {', '.join(suspects) or 'any axis'}. Only "
            "ec.integers and ec.reals(log=True) have rays."
        )
    return ""


def _surveys(check: Check[ConstantEvidence], case: Case) -> list[Observation]:
    """Picking the largest of noisy estimates biases it, so a constant is measured afresh."""
    repeats = 12 if check.effort.ample else 6
    return check.survey([Request(case, f"constant-{k}") for k in range(repeats)])


def _constant(check: Check[ConstantEvidence], case: Case, part: str | None = None) -> Constant:
    found = _surveys(check, case)
    estimates = np.maximum([seen.factor_of(part) for seen in found], 0.0)
    value, low, high = interval(estimates, 0.999)
    if check.evaluator.delta(case) is None and not found[0].averages:
        value = low = high = float(estimates.max())
    return Constant(check.evaluator.space.to_json(case), value, max(low, 0.0), high)


def _measure_parts(check: Check[ConstantEvidence], worst: dict[str, Case]) -> tuple[Case, Constant]:
    """Record each part's slack, and the constant for all of them. Gives that and its case."""
    constants = {part: _constant(check, case, part) for part, case in worst.items()}
    check.evidence.slack = tuple(
        Slack(part, 1 / each.value, each.parameters)
        for part, each in constants.items()
        if 1e-300 < each.value < math.inf
    )
    case = worst[max(constants, key=lambda part: constants[part].value)]
    check.evidence.constant = _constant(check, case)
    return case, check.evidence.constant


def _measure_coverage(check: Check[ConstantEvidence], case: Case, constant: Constant) -> None:
    """How often the upper end of the constant's interval serves on new data."""
    if (check.evaluator.delta(case) or 0) >= SPLIT_BELOW:
        replicates = check.evaluator.replicates(case, 120)
        tally = check.measure(Request(case, "constant-coverage", replicates, keep=True))
        failed = np.any([ratios > constant.high for ratios in tally.ratios.values()], axis=0)
        check.evidence.coverage = binomial_coverage(check, case, int(failed.sum()), replicates)


def _judge_growth(check: Check[ConstantEvidence], growing: Sequence[Walk]) -> tuple[Verdict, str]:
    furthest = max(growing, key=lambda walk: walk.ray.points[-1].value)
    ends = {walk.ray.axis: walk.cases[-1][walk.ray.axis] for walk in [*growing, furthest]}
    joint = check.evaluator.space.moved(furthest.cases[-1], ends)
    further = check.survey([Request(joint, "joint")])[0].factor > furthest.ray.points[-1].value
    reason = "it grows like " + " and ".join(describe_growth(walk.ray) for walk in growing)
    return _refute(check, joint if further else furthest.cases[-1], reason)


def _refute(check: Check[ConstantEvidence], case: Case, reason: str) -> tuple[Verdict, str]:
    """Refuted if even the cap fails at ``case``, and otherwise doubtful."""
    check.evidence.slack = ()
    check.evidence.constant = constant = _constant(check, case)
    with contextlib.suppress(OutOfBudgetError):
        if constant.high > CAP:
            _seek_witness(check, case)
    if check.evidence.witness:
        return Verdict.REFUTED, f"No constant up to {CAP:g} works, and {reason}."
    return Verdict.DOUBTFUL, (
        f"The constant reaches {constant.value:.3g} and {reason}, but no witness passed {CAP:g}. "
        "A wider range may settle it."
    )


def _seek_witness(check: Check[ConstantEvidence], case: Case) -> None:
    found = _surveys(check, case)
    if check.evaluator.delta(case) is not None:
        confirmed = confirm(check, case, "confirm")
        if confirmed and confirmed.verdict == Verdict.REFUTED:
            settle(check, confirmed)
    elif hits := [seen for seen in found if seen.tally.hits]:
        shrunk_witness(check, hits[0])
    elif found[0].averages:
        verdict, witness = confirm_mean(check, case)
        check.evidence.witness = witness if verdict == Verdict.REFUTED else None
