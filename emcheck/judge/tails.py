"""Splitting, applied to a claim. These functions run on workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ..claims.comparisons import Values
from ..errors import ClaimError
from .evaluator import Evaluator, Request, quietly
from .normals import UnsplittableError
from .scoring import ratios_of
from .splitting import Level, Particles, Pilot, Scorer, frozen_run, pilot
from .streams import stream
from .tally import Tally, capture

#: Below this δ, plain sampling costs more than splitting.
SPLIT_BELOW = 1e-3
_PLAIN_REPLICATES = 64
PARTICLES, _MOVES = 400, 5


class _BudgetSpentError(Exception):
    pass


@dataclass(frozen=True)
class Split:
    """What one task of splitting found."""

    tally: Tally
    spent: int = 0
    #: A pilot for each part. None if the claim must be sampled plainly.
    pilots: dict[str, Pilot] | None = None
    #: After a frozen run: unbiased estimates of the chance of failing, and of a larger chance.
    failure: float = 0.0
    ceiling: float = 0.0


class _Task:
    """One stream's worth of splitting at one case, within a request's budget."""

    def __init__(self, evaluator: Evaluator, request: Request) -> None:
        self.evaluator, self.request = evaluator, request
        self.spent = 0
        self.outcome = Split(Tally())

    @contextmanager
    def running(self) -> Iterator[np.random.Generator]:
        """Whatever goes wrong inside ends up in `outcome`, as it would in a plain tally."""
        request = self.request
        try:
            with quietly(), stream(self.evaluator.stream_of(request.stage, request.case)) as rng:
                yield rng
        except _BudgetSpentError:
            self.outcome = Split(Tally(cut_short=True))
        except UnsplittableError as reason:
            self.outcome = Split(Tally(raised=capture(self._refusal(reason))))
        except (Exception, SystemExit) as error:
            self.outcome = Split(Tally(raised=capture(error)))
        self.outcome = replace(self.outcome, spent=self.spent)

    def _refusal(self, reason: UnsplittableError) -> ClaimError:
        return ClaimError(
            f"delta = {self.evaluator.delta(self.request.case):g} needs splitting, which this "
            f"claim rules out: {reason}. As it is, keep delta at "
            f"{self.evaluator.rules.smallest_plain_delta:g} or above"
        )

    def scorer(self, rng: np.random.Generator) -> Scorer:
        self.caller = replace(self.evaluator.caller(self.request), deadline=None)
        return Scorer(self._sample, "size" in self.evaluator.asks, rng)

    def _sample(self, rng: np.random.Generator, size: int) -> dict[str, Values]:
        if not self.request.affords(self.spent + size):
            raise _BudgetSpentError
        self.spent += size
        return ratios_of(self.caller(rng, size))


def explore_tail(
    evaluator: Evaluator, request: Request, particles: int, depth: float, part: str | None = None
) -> Split:
    """A plain tally, and a pilot down to the probability ``depth`` for one part or for each.

    Each part climbs alone, since one that is always near its limit would hide the others.
    """
    plain = evaluator.measure(replace(request, replicates=_PLAIN_REPLICATES, keep=True))
    if plain.raised or plain.cut_short or not evaluator.admits(plain):
        return Split(plain, plain.replicates, {})
    task = _Task(evaluator, replace(request, calibrated=plain.calibrated))
    task.spent = plain.replicates
    with task.running() as rng:
        task.outcome = Split(plain)
        try:
            scorer = task.scorer(rng)
            moves = _MOVES if particles >= PARTICLES else 3
            # With nothing to move, the first population says all there is.
            depth = depth if scorer.layout.width else 1.0
            pilots = {
                name: pilot(Particles(scorer, name, particles, rng), depth, moves)
                for name in plain.ratios
                if part in (None, name)
            }
            task.outcome = Split(replace(plain, words=scorer.layout.width), pilots=pilots)
        except UnsplittableError:
            if (evaluator.delta(request.case) or 0) < (evaluator.rules.smallest_plain_delta or 0):
                raise
    return task.outcome


def plan_tail(evaluator: Evaluator, request: Request) -> Split:
    """The pilots that fix the levels of a confirmation."""
    return explore_tail(evaluator, request, PARTICLES, (evaluator.delta(request.case) or 1) / 16)


def run_tail(evaluator: Evaluator, request: Request, levels: dict[str, tuple[Level, ...]]) -> Split:
    """One frozen run for each part. The tally has the sides of a failure, if it met one."""
    task, cap = _Task(evaluator, request), evaluator.rules.cap or 1.0
    with task.running() as rng:
        scorer, failure, ceiling, tally = task.scorer(rng), 0.0, 0.0, Tally()
        for name, ladder in levels.items():
            frozen_run(particles := Particles(scorer, name, PARTICLES, rng), ladder, _MOVES)
            ceiling += particles.mass
            failing = particles.normals[particles.scores[:, 0] > cap]
            if particles.mass and len(failing):
                # A replicate on which k parts fail is reached in k runs, and must count once.
                repeats = np.sum([scores > cap for scores in scorer(failing).values()], axis=0)
                failure += particles.mass * float(np.sum(1 / np.maximum(repeats, 1))) / PARTICLES
                tally = evaluator.score(task.caller(scorer.layout.source(failing[:1]), 1))
        task.outcome = Split(tally, failure=failure, ceiling=ceiling)
    return task.outcome
