"""One check in progress: it hands out work, keeps to the budget, and gathers the evidence."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

from ..claims.comparisons import NO_SIDES
from ..claims.space import Case
from ..results import Witness
from .evaluator import Evaluator, Request
from .evidence import Evidence
from .observation import Observation
from .options import PROFILES, Effort, Options
from .runners import Runner
from .streams import batch_sizes
from .survey import survey
from .tails import Split
from .tally import Raised, Tally, combine


class OutOfBudgetError(Exception):
    """The time or the replicates ran out."""


@dataclass
class ClaimRaisedError(Exception):
    """The claim raised, on the streams of this request if it got as far as a case."""

    raised: Raised
    request: Request | None


class Check[Found: Evidence]:
    """The steering of one claim's check, in the main process. Its runner does the work."""

    def __init__(
        self, evaluator: Evaluator, runner: Runner, options: Options, evidence: Found
    ) -> None:
        self.evaluator, self.runner = evaluator, runner
        self.evidence: Final = evidence
        cases = evaluator.job.claim.cases or evaluator.rules.cases
        self.effort = Effort(cases * PROFILES[options.profile])
        self.started, self.seconds = time.time(), options.max_seconds
        self.allowance = options.max_replicates or math.inf
        self.replicates = 0
        #: Every case that the search or its refinement has tried.
        self.searched: list[Observation] = []
        #: Whether the budget cut the search short, after which nothing can be supported.
        self.search_cut_short = False
        self._surveyed: dict[tuple[object, ...], Observation] = {}

    def deadline(self, share: float = 1.0) -> float | None:
        return None if self.seconds is None else self.started + share * self.seconds

    def budgeted(self, requests: Sequence[Request]) -> list[Request]:
        """The requests, each with an equal share of what is left of the budget."""
        share = (self.allowance - self.replicates) / max(len(requests), 1)
        return [replace(each, deadline=self.deadline(), allowance=share) for each in requests]

    def run[Outcome: (Observation, Split)](
        self, task: Callable[..., Outcome], requests: Sequence[Request], *arguments: Any
    ) -> list[Outcome]:
        """``task(evaluator, request, *arguments)`` for each request, spread over the workers."""
        tasks = [(task, (request, *arguments)) for request in self.budgeted(requests)]
        outcomes: list[Outcome] = self.runner.run(tasks) if tasks else []
        self.replicates += sum(outcome.spent for outcome in outcomes)
        self.accept(requests, [outcome.tally for outcome in outcomes])
        return outcomes

    def survey(
        self, requests: Sequence[Request], effort: int = 1, part: str | None = None
    ) -> list[Observation]:
        """A rough measurement for each request. None is made twice."""
        space = self.evaluator.space
        keys = [(space.label(r.case), r.stage, r.gauge_simulation, effort, part) for r in requests]
        new = {k: r for k, r in zip(keys, requests, strict=True) if k not in self._surveyed}
        found = self.run(survey, list(new.values()), effort, part)
        self._surveyed.update(zip(new, found, strict=True))
        return [self._surveyed[key] for key in keys]

    def measure(self, request: Request) -> Tally:
        """Spread one request's batches over the workers."""
        (request,) = self.budgeted([request])
        tallies: list[Tally] = self.runner.run([(Evaluator.batch, (request, 0))])
        if not (tallies[0].raised or tallies[0].cut_short):
            request = self.evaluator.after(request, tallies[0])
            rest = range(1, len(batch_sizes(request.replicates, request.words)))
            tallies += (
                self.runner.run([(Evaluator.batch, (request, k)) for k in rest]) if rest else []
            )
        tally = combine(tallies)
        self.replicates += tally.replicates
        self.accept([request], [tally])
        return tally

    def accept(self, requests: Iterable[Request], tallies: Iterable[Tally]) -> None:
        """Raise here whatever went wrong on a worker."""
        for request, tally in zip(requests, tallies, strict=True):
            if tally.raised:
                raise ClaimRaisedError(tally.raised, request)
            if tally.cut_short:
                raise OutOfBudgetError
            if tally.simulation_error:
                known = self.evidence.simulation_error or 0.0
                self.evidence.simulation_error = max(known, tally.simulation_error)

    def witness(self, case: Case, tally: Tally, stage: str) -> Witness:
        parameters, sides = self.evaluator.space.to_json(case), tally.worst
        witness = Witness(parameters, stage=stage, replicates=tally.replicates)
        if sides is None:
            return witness
        holds = (sides.margin > 0) == self.evaluator.rules.seeks
        witness = replace(witness, part=sides.part, holds=holds)
        if sides.relation == NO_SIDES:
            return witness
        return replace(witness, left=sides.left, right=sides.right, relation=sides.relation)
