"""Test the coverage of one case, on fresh streams.

The guarantee comes from `confirm` alone. It runs once for a verdict, on data that nothing else
has seen, so no search can inflate its error.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc

from ..claims.space import Case
from ..errors import ClaimError
from ..results import Coverage, Verdict, Witness
from .calibration import CALIBRATION_ERROR, Precision
from .check import Check, OutOfBudgetError
from .evaluator import INDEPENDENCE, Request
from .evidence import Evidence
from .shrink import shrink
from .tally import Tally, combine

_LOOKS = 9
#: The chance that one confirmation refutes a true claim.
FALSE_REFUTATION = 1e-9
_FALSE_SUPPORT = 1e-6
#: A supported claim fails at most this many times δ, at the case that was confirmed.
INDIFFERENCE = 1.25
# Calibration draws per unit of δ. More of them inflate the calibrated value less.
_CALIBRATIONS = {"confirm": 300, "confirm-closely": 1500}


@dataclass
class CoverageEvidence(Evidence):
    coverage: Coverage | None = None
    false_alarm: float = 0.0


@dataclass(frozen=True)
class Confirmation:
    verdict: Verdict
    coverage: Coverage
    witness: Witness
    #: Whether the claim compared with a simulated population.
    simulated: bool


def coverage_of(check: Check[CoverageEvidence], case: Case, tally: Tally, delta: float) -> Coverage:
    from statsmodels.stats.proportion import proportion_confint

    failures, trials = tally.hits, tally.replicates
    # statsmodels' default method gives (0, 0) when nothing fails; "beta" is Clopper–Pearson.
    fewest, _ = proportion_confint(failures, trials, 2 * FALSE_REFUTATION / _LOOKS, method="beta")
    _, most = proportion_confint(failures, trials, 2 * _FALSE_SUPPORT / _LOOKS, method="beta")
    return Coverage(
        parameters=check.evaluator.space.to_json(case),
        successes=trials - failures,
        trials=trials,
        target=1 - delta,
        low=1 - float(most),
        high=1 - float(fewest),
        p_value=float(bdtrc(failures - 1, trials, delta)) if failures else 1.0,
        calibrated=tuple(float(x) for value in tally.calibrated for x in np.ravel(value)),
    )


def confirm(check: Check[CoverageEvidence], case: Case, stage: str) -> Confirmation | None:
    """Test coverage at one case. None if its premises fail."""
    found = _test(check, case, stage, gauge=False)
    if found and found.verdict == Verdict.REFUTED and found.simulated:
        # The refutation stands only if it outlasts the error of the simulated population.
        forgiven = _test(check, case, stage, gauge=True)
        if forgiven and forgiven.verdict == Verdict.REFUTED:
            return forgiven
        check.evidence.coverage = found.coverage
        return replace(found, verdict=Verdict.INCONCLUSIVE)
    return found


def require_fresh_draws(check: Check[CoverageEvidence], case: Case) -> None:
    """A claim with a generator of its own would have one batch counted as many."""
    if "size" in check.evaluator.asks:
        requests = [Request(case, f"{INDEPENDENCE}-{k}", 24, INDEPENDENCE) for k in range(2)]
        first, second = check.measure(requests)
        if first.pattern and first.pattern == second.pattern:
            raise ClaimError("every batch of the claim is the same; draw its data from `rng`")


def _test(
    check: Check[CoverageEvidence], case: Case, stage: str, gauge: bool
) -> Confirmation | None:
    """Double the replicates until the verdict is clear."""
    delta = check.evaluator.delta(case)
    assert delta is not None
    precision = Precision(_CALIBRATIONS[stage.removesuffix("-shrunk")], guaranteed=True)
    total, verdict = Tally(), Verdict.INCONCLUSIVE
    for look in range(_LOOKS):
        more = max(total.replicates, check.evaluator.replicates(case, 12))
        request = Request(case, f"{stage}-{look}", more, stage, precision, total.calibrated, gauge)
        total = combine([total, check.measure_one(request)])
        if not check.evaluator.admits(total):
            return None
        check.evidence.coverage = coverage = coverage_of(check, case, total, delta)
        check.evidence.false_alarm = FALSE_REFUTATION + CALIBRATION_ERROR * len(coverage.calibrated)
        if 1 - coverage.high > delta:
            verdict = Verdict.REFUTED
        elif 1 - coverage.low <= INDIFFERENCE * delta:
            verdict = Verdict.SUPPORTED
        else:
            continue
        break
    simulated = total.simulation_error is not None
    return Confirmation(verdict, coverage, check.witness(case, total, stage), simulated)


def settle(check: Check[CoverageEvidence], case: Case, first: Confirmation) -> Confirmation:
    """Shrink a refuted case while it stays clearly refuted, and record the witness."""
    evaluator = check.evaluator
    excess = (1 - first.coverage.rate) / (1 - first.coverage.target)
    threshold, per_delta = min(max((1 + excess) / 2, 1.35), 2.5), 24 if excess > 3 else 96

    def still_fails(candidate: Case) -> bool:
        replicates = evaluator.replicates(candidate, per_delta)
        request = Request(candidate, "shrink", replicates, precision=Precision(per_delta))
        failures = check.measure_one(request).hits
        return failures >= threshold * per_delta

    best = first
    smaller = shrink(check, case, still_fails, tries=max(10, check.effort.cases // 2))
    if smaller is not case:
        try:
            second = confirm(check, smaller, first.witness.stage + "-shrunk")
        except OutOfBudgetError:
            second = None
        best = second if second and second.verdict == Verdict.REFUTED else first
    check.evidence.coverage, check.evidence.witness = best.coverage, best.witness
    return best
