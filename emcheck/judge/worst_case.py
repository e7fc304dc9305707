"""Search the other axes for the case in which one part of a bound needs the largest constant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..claims.comparisons import Values
from ..claims.space import Case
from .check import Check
from .climbing import neighbours, together
from .evaluator import COMMON, Request
from .evidence import Evidence
from .observation import Observation
from .tails import SPLIT_BELOW

_DUELS = 4
#: Random words for each replicate: those of a small sample, and the most that thrift moves to.
_SMALL, _AFFORDABLE = 32, 256


@dataclass(frozen=True)
class WorstCase:
    """A noisy hill climb. It moves only for a gain that fresh draws bear out, or to save work."""

    check: Check[Evidence]
    part: str
    #: Whether to keep to small samples.
    thrifty: bool = False

    def surveys(self, requests: Sequence[Request]) -> list[Observation]:
        # Splitting measures one part at a time. Plain draws serve all parts, and are reused.
        splits = any(self._splits(request.case) for request in requests)
        return self.check.survey(requests, part=self.part if splits else None)

    def _splits(self, case: Case) -> bool:
        return (self.check.evaluator.delta(case) or 1) < SPLIT_BELOW

    def poll(self, cases: Sequence[Case]) -> list[Observation]:
        """Those of the cases that the premises admit."""
        found = self.surveys([Request(case, f"{COMMON}-poll") for case in cases])
        return [seen for seen in found if self.part in seen.factors]

    def constant(self, seen: Observation) -> float:
        return max(seen.smoothed.get(self.part, seen.factor_of(self.part)), 0.0)

    def repeated(
        self, cases: Sequence[Case], stage: str, count: int, gauge: bool = False
    ) -> Values:
        """``count`` independent estimates of the constant, with a column for each case."""
        requests = [
            Request(case, f"{COMMON}-{stage}-{row}", gauge_simulation=gauge)
            for row in range(count)
            for case in cases
        ]
        return np.reshape([self.constant(seen) for seen in self.surveys(requests)], (count, -1))

    def _gain(self, challenger: Observation, holder: Observation) -> tuple[float, float]:
        """By what share the challenger's constant is larger, and the standard error of that."""
        if not holder.tally.words and not challenger.tally.words and holder.spent == 1:
            estimates = np.array([[self.constant(challenger), self.constant(holder)]] * 2)
        else:
            estimates = self.repeated([challenger.case, holder.case], "duel", _DUELS)
        means = estimates.mean(axis=0)
        if not 0 < means.max() < math.inf:
            return float(means[0] > means[1]) - float(means[0] < means[1]), 0.0
        gains = (estimates[:, 0] - estimates[:, 1]) / means.max()
        return float(gains.mean()), float(gains.std(ddof=1) / math.sqrt(len(gains)))

    def climb(
        self, best: Observation, names: Sequence[str], tries: int, rivals: Sequence[Case] = ()
    ) -> Observation:
        """Move along the axes ``names``, for about ``tries`` surveys. ``rivals`` are tried too."""
        step, moved = 1.0, False
        while tries > 0 and step >= (1 / 16 if moved else 1 / 4):
            axes = self.check.evaluator.searched_space.axes_at(best.case)
            # Finer steps can only help inside a range. From its end, the coarse step has looked.
            inside = [n for n in names if step == 1 or best.case[n] not in axes[n].corners()]
            cases = [
                *rivals,
                *self._affordable(best, neighbours(self.check, best.case, inside, step)),
            ]
            tries, rivals = tries - max(len(cases), 1), ()
            better = [s for s in self.poll(cases) if self.constant(s) > 1.01 * self.constant(best)]
            better.sort(key=self.constant)
            # A move that changes the number of draws may have gained by luck alone.
            sure = [seen for seen in better if seen.tally.words == best.tally.words]
            joint = self.poll([together(self.check, best.case, sure)]) if len(sure) > 1 else []
            surest = max([*sure, *joint], key=self.constant, default=None)
            lucky = [seen for seen in better[-2:] if seen.tally.words != best.tally.words]
            for challenger in filter(None, [surest, *lucky[::-1]]):
                gain, error = self._gain(challenger, best)
                if gain > 0.005 + 2 * error:
                    # A large gain says that the top may be far off, so it earns another look.
                    best, moved, tries = challenger, True, max(tries, int(gain > 0.1))
                    break
            else:
                step /= 2
        return best

    def _affordable(self, best: Observation, cases: list[Case]) -> list[Case]:
        """Thrift moves only among small samples, and leaves a large one where it is."""
        if not self.thrifty:
            return cases
        if best.tally.words > 8 * _AFFORDABLE:
            return []
        most = max(1.5 * best.tally.words, _AFFORDABLE)
        costly = [seen.case for seen in self._costs(best.case, cases) if seen.tally.words > most]
        return [case for case in cases if case not in costly]

    def _costs(self, origin: Case, cases: list[Case]) -> list[Observation]:
        """What a replicate draws in those cases where a whole number, such as n or p, has moved."""
        sizes = [name for name, value in origin.items() if type(value) is int]
        resized = [case for case in cases if any(case[name] != origin[name] for name in sizes)]
        found = self.check.survey([Request(case, "cost") for case in resized], effort=0)
        return [seen for seen in found if seen.tally.admitted]

    def cheapen(self, best: Observation, names: Sequence[str]) -> Observation:
        """A case with smaller samples: with much the same constant, or if thrifty, at any loss."""
        while best.tally.words > _SMALL:
            around = self._costs(best.case, neighbours(self.check, best.case, names, 1.0))
            cheaper = [seen for seen in around if 2 * seen.tally.words <= best.tally.words]
            cheapest = sorted(cheaper, key=lambda seen: seen.tally.words)[:2]
            for challenger in self.poll([seen.case for seen in cheapest]):
                gain, error = (0.0, 0.0) if self.thrifty else self._gain(challenger, best)
                if gain > -0.02 - min(error, 0.05):
                    best = challenger
                    break
            else:
                break
        return best
