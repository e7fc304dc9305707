"""Test the expectations of one case, on fresh streams.

An upper bound on a variable that is never negative is refuted by a bet, which is exact. No test is
exact for any other comparison, so that takes a normal interval, where the sample's tails allow it.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..claims.space import Case
from ..results import Expectation, Verdict, Witness
from .averages import Averages
from .betting import log_wealth
from .check import Check
from .coverage import FALSE_REFUTATION, CoverageEvidence
from .evaluator import Request
from .tally import Tally, combine

#: The stage of a witness that this test confirmed.
MEAN = "mean"
_FIRST_LOOK, _LOOKS = 4096, 10
_MOST_VALUES = 2**24
# Standard errors that must separate a supported mean from the tolerated excess.
_SUPPORT = 3.1


@dataclass
class MeanEvidence(CoverageEvidence):
    mean: Expectation | None = None


def confirm_mean(
    check: Check[MeanEvidence], case: Case, stage: str = MEAN
) -> tuple[Verdict, Witness | None]:
    """Double the draws until the verdict is clear. Records the comparison that came closest."""
    total, verdict, witness = Tally(), Verdict.INCONCLUSIVE, None
    for look in range(_LOOKS):
        request = Request(case, f"{stage}-{look}", total.replicates or _FIRST_LOOK)
        total = combine([total, check.measure(request)])
        if not total.averaged:
            break
        columns = sum(part.left.shape[1] for part in total.averaged.values())
        tests = [
            _Columns(Averages(part, check.evaluator.rules.cap), columns, random=total.words > 0)
            for part in total.averaged.values()
        ]
        worst = max(tests, key=lambda test: test.urgency.max())
        averages, column = worst.averages, int(worst.urgency.argmax())
        sides = averages.sides(column)
        check.evidence.false_alarm = FALSE_REFUTATION
        check.evidence.mean = Expectation(
            parameters=check.evaluator.space.to_json(case),
            part=sides.part,
            left=sides.left,
            right=sides.right,
            standard_error=float(averages.error[column]),
            draws=averages.count,
            exact=bool(
                worst.exact[column] if worst.refuted.any() else all(t.exact.all() for t in tests)
            ),
        )
        witness = check.witness(case, Tally(total.replicates, worst=sides), stage)
        if worst.refuted.any():
            # The error of a simulated population is not averaged away.
            exact_population = total.simulation_error is None
            return Verdict.REFUTED if exact_population else Verdict.INCONCLUSIVE, witness
        if all(test.supported.all() for test in tests):
            return Verdict.SUPPORTED, witness
        if 2 * columns * total.replicates > _MOST_VALUES:
            break
    return verdict, witness


class _Columns:
    """The two decisions for each column of one part, among ``columns`` that share the error."""

    def __init__(self, averages: Averages, columns: int, random: bool) -> None:
        self.averages, part, means = averages, averages.part, averages.means
        error, excess, varies = FALSE_REFUTATION / columns, averages.excess, averages.deviation > 0
        self.exact = averages.nonnegative | (not random and not varies.any())
        far = -ndtri(error / (2 * _LOOKS))
        self.refuted = (excess > far * averages.error) & np.where(
            varies, averages.normal_to(far) & ~self.exact, not random
        )
        if (bets := averages.nonnegative & (excess > 0)).any():
            draws = part.left[:, bets] / (part.right[0] + part.slack.max(axis=0))[bets]
            self.refuted[bets] |= log_wealth(draws) > -math.log(error)

        # A mean may pass its bound by 1% unnoticed, and by less where the draws vary little.
        scale = np.maximum(np.abs(means.left), np.abs(means.right))
        tolerance = 0.02 * averages.deviation
        sized = np.minimum(np.abs(means.left), np.abs(means.right)) > 6 * averages.error
        tolerance = np.where(sized, np.minimum(tolerance, 0.01 * scale), tolerance)
        # Draws that were all zero may be a rare event that has yet to happen.
        unseen = random & ~varies & (means.left == 0) & (scale > 0) & (scale * averages.count < 7)
        near = excess + _SUPPORT * averages.error <= tolerance
        self.supported = near & averages.normal_to(_SUPPORT) & ~unseen
        self.urgency = np.tanh(averages.effect) + 2 * ~self.supported + 4 * self.refuted
