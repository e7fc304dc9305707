"""One check in progress: it hands out work, keeps to the budget, and gathers the evidence."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic

from ..claims.space import Case
from ..results import Premise, Witness
from .evaluator import Evaluator, Request
from .evidence import Found
from .options import PROFILES, Effort, Options
from .runners import Runner, Task
from .streams import batch_sizes
from .tally import Raised, Tally, combine

# The rest of a budget is kept for confirming the worst case that the search reached.
_SEARCH_SHARE = 0.8
_POINTS_KEPT = 200


class OutOfBudgetError(Exception):
    """The time or the replicates ran out."""


@dataclass
class ClaimRaisedError(Exception):
    raised: Raised
    case: Case
    request: Request | None = None


@dataclass(frozen=True)
class Observation:
    case: Case
    tally: Tally


class Check(Generic[Found]):
    """The steering of one claim's check, in the main process. Its runner does the work."""

    def __init__(
        self, evaluator: Evaluator, runner: Runner, options: Options, evidence: Found
    ) -> None:
        self.evaluator, self.runner, self.evidence = evaluator, runner, evidence
        cases = evaluator.job.claim.cases or evaluator.rules.cases
        self.effort = Effort(cases * PROFILES[options.profile])
        self.started, self.seconds = time.time(), options.max_seconds
        self.allowance = options.max_replicates or math.inf
        self.replicates = 0
        self.searched: list[Observation] = []
        #: Whether the budget cut the search short, after which nothing can be supported.
        self.search_cut_short = False

    def _deadline(self, share: float = 1.0) -> float | None:
        return None if self.seconds is None else self.started + share * self.seconds

    def search(self) -> list[Observation]:
        """Search with Hypothesis and at the corners. Gives the admitted cases, the worst first."""
        from .search import Chain, run_chain  # A replay gets by without Hypothesis.

        evaluator, effort = self.evaluator, self.effort
        deadline = self._deadline(_SEARCH_SHARE)
        per_case = _SEARCH_SHARE * self.allowance / (effort.cases + effort.corners)
        length = -(-effort.cases // effort.chains)
        tasks: list[Task] = [
            (run_chain, (index, length, deadline, per_case * length))
            for index in range(effort.chains)
        ]
        # Corners need a value for each strategy, which only a chain can give.
        requests = [] if evaluator.space.has_strategies else self._corners({}, deadline, per_case)
        found = self.runner.run(tasks + [(Evaluator.measure, (request,)) for request in requests])
        chains: list[Chain] = found[: len(tasks)]
        tried = [chain.stop for chain in chains if chain.stop]
        tried += [entry for chain in chains for entry in chain.tried]
        tallies = found[len(tasks) :]
        if evaluator.space.has_strategies and not any(chain.stop for chain in chains):
            filler = max(tried, key=lambda entry: evaluator.badness(*entry))[0]
            requests = self._corners(filler, deadline, per_case)
            tallies = self.runner.run([(Evaluator.measure, (request,)) for request in requests])
        tried += [(request.case, tally) for request, tally in zip(requests, tallies, strict=True)]
        self.search_cut_short |= any(tally.cut_short for _, tally in tried)
        self._record_search(tried)
        admitted = [seen for seen in self.searched if evaluator.admits(seen.tally)]
        return sorted(admitted, key=lambda seen: -evaluator.badness(seen.case, seen.tally))

    def _corners(self, filler: Case, deadline: float | None, per_case: float) -> list[Request]:
        evaluator, count = self.evaluator, self.effort.corners
        requests, spent = [], 0
        for case in evaluator.space.corners(count, random.Random(evaluator.key("corners")), filler):
            request = evaluator.search_request(case, deadline)
            if (spent := spent + request.replicates) > per_case * count:
                self.search_cut_short = True
                break
            requests.append(request)
        return requests

    def _record_search(self, tried: list[tuple[Case, Tally]]) -> None:
        distinct: dict[int, Observation] = {}
        for case, tally in tried:
            if tally.replicates and not tally.raised:
                key = self.evaluator.key(self.evaluator.space.to_json(case))
                distinct.setdefault(key, Observation(case, tally))
        self.searched = list(distinct.values())
        tallies = [seen.tally for seen in self.searched]
        total = combine([Tally(), *tallies])
        self.replicates += total.replicates
        sides = [tally.worst for tally in tallies if tally.worst]
        evidence = self.evidence
        evidence.cases, evidence.searched_replicates = len(tallies), total.replicates
        evidence.admitted = sum(map(self.evaluator.admits, tallies))
        evidence.premises = tuple(
            Premise(name, sum(_excludes(tally, name) for tally in tallies), count)
            for name, count in total.excluded.items()
        )
        kept = sides[:: -(-len(sides) // _POINTS_KEPT) or 1]
        evidence.points = tuple((side.left, side.right) for side in kept)
        evidence.simulation_error = total.simulation_error
        evidence.tightness = total.tightness if total.tightness > 0 else None
        if sides:
            closest = max(self.searched, key=lambda seen: seen.tally.margin)
            self.evidence.closest = self.witness(closest.case, closest.tally, "search")
        for case, tally in tried:
            if tally.raised:
                request = self.evaluator.search_request(case, None) if case else None
                raise ClaimRaisedError(tally.raised, case, request)

    def measure(self, requests: Sequence[Request]) -> list[Tally]:
        """Spread the requests' batches over the workers."""
        wanted = sum(request.replicates for request in requests)
        if self.replicates + wanted > self.allowance:
            raise OutOfBudgetError
        requests = [replace(request, deadline=self._deadline()) for request in requests]
        batches: list[list[Tally]] = [[] for _ in requests]
        if "calibrate" in self.evaluator.asks:
            # The first batch calibrates, and the others reuse what it found.
            batches = [[t] for t in self.runner.run([(Evaluator.batch, (r, 0)) for r in requests])]
            requests = [
                replace(request, calibrated=first.calibrated)
                for request, (first,) in zip(requests, batches, strict=True)
            ]
        places = [
            (place, index)
            for place, request in enumerate(requests)
            if not any(tally.raised for tally in batches[place])
            for index in range(len(batches[place]), len(batch_sizes(request.replicates)))
        ]
        found = self.runner.run(
            [(Evaluator.batch, (requests[place], index)) for place, index in places]
        )
        for (place, _), tally in zip(places, found, strict=True):
            batches[place].append(tally)
        tallies = [combine(group) for group in batches]
        self.replicates += sum(tally.replicates for tally in tallies)
        for request, tally in zip(requests, tallies, strict=True):
            if tally.raised:
                raise ClaimRaisedError(tally.raised, request.case, request)
            if tally.cut_short:
                raise OutOfBudgetError
            if tally.simulation_error:
                known = self.evidence.simulation_error or 0.0
                self.evidence.simulation_error = max(known, tally.simulation_error)
        return tallies

    def measure_one(self, request: Request) -> Tally:
        return self.measure([request])[0]

    def witness(self, case: Case, tally: Tally, stage: str) -> Witness:
        parameters, sides = self.evaluator.space.to_json(case), tally.worst
        if sides is None:
            return Witness(parameters, stage=stage, replicates=tally.replicates)
        holds = (sides.margin > 0) == self.evaluator.rules.seeks
        return Witness(
            parameters,
            sides.left,
            sides.right,
            sides.relation,
            sides.part,
            stage,
            tally.replicates,
            holds,
        )


def _excludes(tally: Tally, premise: str) -> bool:
    """Whether the premise is the main reason that nothing of this case was admitted."""
    return not tally.admitted and max(tally.excluded, key=tally.excluded.__getitem__) == premise
