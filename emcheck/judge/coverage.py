"""Test the coverage of one case, on fresh streams.

The guarantee comes from `confirm` alone. It runs once for each δ, on data that nothing else has
seen, so no search can inflate its error.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc, stdtrit
lazy from statsmodels.stats.proportion import proportion_confint

from ..claims.space import Case
from ..results import Coverage, Verdict, Witness
from .betting import least_mean, log_wealth
from .calibration import CALIBRATION_ERROR, Precision
from .check import Check, OutOfBudgetError
from .evaluator import Request
from .evidence import Evidence
from .shrink import shrink
from .tails import PARTICLES, SPLIT_BELOW, Split, plan_tail, run_tail
from .tally import Tally, combine

#: The chance that a true claim is refuted, shared among the values of δ that are confirmed.
FALSE_REFUTATION = 1e-9
_FALSE_SUPPORT = 1e-6
_LOOKS = 9
_RUNS = (4, 4, 8, 16, 16, 32, 48, 64, 64, 128, 128)
_LEAST_DRAWS = 2000
#: The stage for a δ other than the worst case's. Its calibrations are estimates, which is cheap.
CURVE = "confirm-curve"
# More calibration draws inflate a guaranteed value less.
_PRECISIONS = {
    "confirm": Precision(300, guaranteed=True),
    "confirm-closely": Precision(1500, guaranteed=True),
    CURVE: Precision(100),
}


@dataclass
class CoverageEvidence(Evidence):
    coverage: Coverage | None = None
    false_alarm: float = 0.0


@dataclass(frozen=True)
class Confirmation:
    """The outcome of a test at one case."""

    case: Case
    verdict: Verdict
    coverage: Coverage
    witness: Witness
    #: Why the numbers did not decide an ``inconclusive`` verdict, if more draws would not help.
    obstacle: str = ""


def tolerated(delta: float) -> float:
    """The largest failure rate that may be ``supported``."""
    return min(1.25 * delta, 1 - (1 - delta) / 1.25)


def confirm(
    check: Check[CoverageEvidence], case: Case, stage: str, *, glance: bool = False
) -> Confirmation | None:
    """Test coverage at one case, or at a ``glance`` only measure it. None if its premises fail."""
    test = _Test(check, case, stage, glance)
    found = test.run()
    if found and found.verdict == Verdict.REFUTED and test.simulated and not glance:
        # The refutation stands only if it outlasts the error of the simulated population.
        forgiven = None if found.coverage.estimated else test.run(gauge=True)
        if forgiven and forgiven.verdict == Verdict.REFUTED:
            return forgiven
        return replace(
            found,
            verdict=Verdict.INCONCLUSIVE,
            obstacle="The error of the simulated population could explain that. Raise the model's "
            "simulation_size.",
        )
    return found


def binomial_coverage(
    check: Check[Evidence], case: Case, failures: int, trials: int, error: float = FALSE_REFUTATION
) -> Coverage:
    delta = check.evaluator.delta(case)
    assert delta is not None
    # statsmodels' default method gives (0, 0) when nothing fails; "beta" is Clopper–Pearson.
    fewest, _ = proportion_confint(failures, trials, 2 * error / _LOOKS, method="beta")
    _, most = proportion_confint(failures, trials, 2 * _FALSE_SUPPORT / _LOOKS, method="beta")
    return Coverage(
        parameters=check.evaluator.space.to_json(case),
        successes=trials - failures,
        trials=trials,
        target=1 - delta,
        low=1 - float(most),
        high=1 - float(fewest),
        p_value=float(bdtrc(failures - 1, trials, delta)) if failures else 1.0,
    )


#: What one look at the draws shows: the coverage, their tally, and the verdict so far.
_Look = tuple[Coverage, Tally, Verdict]


class _Test:
    """Looks at ever more draws, until the verdict is clear."""

    def __init__(
        self, check: Check[CoverageEvidence], case: Case, stage: str, glance: bool
    ) -> None:
        self.check, self.case, self.stage, self.glance = check, case, stage, glance
        self.delta = check.evaluator.delta(case) or 0.0
        ticks = len(check.evaluator.space.axes_at(case)["delta"].ticks())
        self.error = FALSE_REFUTATION / (ticks + 1 if ticks > 1 else 1)
        self.simulated, self.obstacle = False, ""

    def run(self, gauge: bool = False) -> Confirmation | None:
        check, evidence, found = self.check, self.check.evidence, None
        precision = _PRECISIONS[self.stage.removesuffix("-shrunk")]
        request = Request(self.case, self.stage, 0, self.stage, precision, gauge_simulation=gauge)
        plan = check.run(plan_tail, [request])[0] if self.delta < SPLIT_BELOW else Split(Tally())
        request = replace(request, calibrated=plan.tally.calibrated)
        looks = (
            self._plain_looks(request) if plan.pilots is None else self._split_looks(request, plan)
        )
        for coverage, tally, verdict in looks:
            if not check.evaluator.admits(tally):
                return None
            values = tuple(float(x) for each in tally.calibrated for x in np.ravel(each.value))
            names = tuple(name for each in tally.calibrated for name in each.names)
            coverage = replace(coverage, calibrated=values, calibrated_names=names)
            self.simulated = tally.simulation_error is not None
            guaranteed = all(each.guaranteed for each in tally.calibrated)
            if found is None and not self.stage.endswith("-shrunk"):
                risked = CALIBRATION_ERROR * len(values) if guaranteed else 0.0
                evidence.false_alarm = (evidence.false_alarm or FALSE_REFUTATION) + risked
            if self.stage != CURVE and not self.stage.endswith("-shrunk"):
                evidence.coverage = coverage
            witness = check.witness(self.case, tally, self.stage)
            found = Confirmation(self.case, verdict, coverage, witness)
            if verdict == Verdict.REFUTED and not guaranteed:
                self.obstacle = "The calibrated quantiles are only estimates, and may be too low."
            elif verdict == Verdict.REFUTED:
                return found
            if self.glance or verdict != Verdict.INCONCLUSIVE:
                break
        if found and self.obstacle:
            return replace(found, verdict=Verdict.INCONCLUSIVE, obstacle=self.obstacle)
        return found

    def _plain_looks(self, request: Request) -> Iterator[_Look]:
        evaluator, total = self.check.evaluator, Tally()
        least = evaluator.job.claim.replicates or _LEAST_DRAWS
        # A gross fault is refuted at a small first look, but the curve's points all need `least`.
        first = evaluator.replicates(self.case, 48 if self.glance else 12)
        wanted = max(first, least) if self.stage == CURVE else first
        for look in range(_LOOKS):
            more = replace(
                request, stage=f"{self.stage}-{look}", replicates=wanted - total.replicates
            )
            total = combine([total, self.check.measure(more)])
            request = replace(request, calibrated=total.calibrated)
            found = binomial_coverage(
                self.check, self.case, total.hits, total.replicates, self.error
            )
            verdict = Verdict.INCONCLUSIVE
            if 1 - found.high > self.delta:
                verdict = Verdict.REFUTED
            elif 1 - found.low <= tolerated(self.delta) and total.replicates >= least:
                verdict = Verdict.SUPPORTED
            yield found, total, verdict
            wanted = max(2 * wanted, least)

    def _split_looks(self, request: Request, plan: Split) -> Iterator[_Look]:
        if not plan.pilots:
            return
        cap, random = self.check.evaluator.rules.cap or 1.0, plan.tally.words > 0
        levels = {
            name: tuple(level for level in pilot.levels if level.score <= cap)
            for name, pilot in plan.pilots.items()
        }
        if plan.tally.words > 2 and not any(pilot.varies for pilot in plan.pilots.values()):
            self.obstacle = (
                "The two sides never varied, so splitting had nothing to follow. Compare the "
                "statistic itself with its bound, and not an indicator."
            )
        runs: list[Split] = []
        for count in _RUNS[1:] if self.glance else _RUNS:
            stages = (f"{self.stage}-{k}" for k in range(len(runs), len(runs) + count))
            runs += self.check.run(run_tail, [replace(request, stage=s) for s in stages], levels)
            failures, ceilings = np.array([(run.failure, run.ceiling) for run in runs]).T
            chance, spread = min(failures.mean(), 1.0), failures.std(ddof=1) / math.sqrt(len(runs))
            most = _upper_end(ceilings) if random else chance
            if len(runs) >= 16:
                unseen = 7 * ceilings.mean() / (PARTICLES * len(runs))
                most = min(most, _upper_end(failures) + unseen)
            wealth = float(log_wealth(failures / self.delta))
            # The counts are those of plain draws that would be as precise.
            failed = max(round((chance / spread) ** 2 if spread else len(runs)), 1) if chance else 0
            trials = round(min(failed / chance if chance else 1 / max(most, 1e-18), 1e18))
            coverage = Coverage(
                parameters=self.check.evaluator.space.to_json(self.case),
                successes=trials - failed,
                trials=trials,
                target=1 - self.delta,
                low=float(1 - min(max(most, chance), 1.0)),
                high=1 - least_mean(failures, self.error),
                p_value=math.exp(-max(wealth, 0.0)),
                estimated=True,
            )
            verdict = Verdict.SUPPORTED if most <= tolerated(self.delta) else Verdict.INCONCLUSIVE
            worst = next((run.tally.worst for run in runs if run.tally.worst), plan.tally.worst)
            refuted = wealth > -math.log(self.error)
            yield (
                coverage,
                replace(plan.tally, worst=worst),
                Verdict.REFUTED if refuted else verdict,
            )


def _upper_end(estimates: np.ndarray) -> float:
    spread = estimates.std(ddof=1) / math.sqrt(len(estimates))
    return float(estimates.mean() + stdtrit(len(estimates) - 1, 0.999) * spread)


def settle(check: Check[CoverageEvidence], first: Confirmation) -> Confirmation:
    """Shrink a refuted case while it stays clearly refuted, and record the witness."""
    evaluator, best = check.evaluator, first
    check.evidence.coverage, check.evidence.witness = first.coverage, first.witness
    excess = (1 - first.coverage.rate) / (1 - first.coverage.target)
    threshold, rare = min(max((1 + excess) / 2, 1.35), 2.5), 24 if excess > 3 else 96

    def still_fails(case: Case) -> bool:
        delta = evaluator.delta(case) or 0.0
        request = Request(
            case, "shrink", evaluator.replicates(case, rare), precision=Precision(rare)
        )
        if delta < SPLIT_BELOW:
            (seen,) = check.survey([request], effort=rare // 12)
            return seen.badness > (evaluator.rules.cap or math.log(1.5 * threshold))
        tally = check.measure(request)
        return tally.hits >= min(threshold * delta, (1 + delta) / 2) * tally.replicates

    tries = 10 if first.coverage.estimated else max(10, check.effort.cases // 2)
    if (smaller := shrink(check, first.case, still_fails, tries)) is not first.case:
        try:
            second = confirm(check, smaller, first.witness.stage + "-shrunk")
        except OutOfBudgetError:
            second = None
        best = second if second and second.verdict == Verdict.REFUTED else first
    check.evidence.coverage, check.evidence.witness = best.coverage, best.witness
    return best
