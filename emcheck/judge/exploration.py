"""The search over a claim's whole space: Hypothesis's chains, the corners and the landmarks."""

import random
from collections.abc import Callable, Iterable

from ..claims.space import Case
from ..results import Premise
from .check import Check, ClaimRaisedError
from .evaluator import Request
from .evidence import Evidence
from .observation import Observation
from .runners import Task
from .survey import survey
from .tally import Tally, combine
lazy from .search import Chain, run_chain  # A replay gets by without Hypothesis.

# The rest of a budget is kept for confirming the worst case that the search reached.
_SEARCH_SHARE = 0.8
_POINTS_KEPT = 200


def explore(check: Check[Evidence]) -> list[Observation]:
    """Search, and record the search. Gives the admitted cases, the worst first."""
    evaluator, effort = check.evaluator, check.effort
    space, deadline = evaluator.searched_space, check.deadline(_SEARCH_SHARE)
    per_case = _SEARCH_SHARE * check.allowance / (effort.cases + 2 * effort.corners)
    length = -(-effort.cases // effort.chains)

    def surveys(cases: Callable[..., list[Case]], filler: Case) -> list[Task]:
        chosen = cases(effort.corners, random.Random(evaluator.key("corners")), filler)
        allowance = per_case * effort.corners / len(chosen)
        requests = (Request(c, "search", deadline=deadline, allowance=allowance) for c in chosen)
        return [(survey, (request,)) for request in requests]

    tasks: list[Task] = [
        (run_chain, (index, length, deadline, per_case * length)) for index in range(effort.chains)
    ]
    # Corners need a value for each strategy, which only a chain can give.
    found = check.runner.run(tasks + ([] if space.has_strategies else surveys(space.corners, {})))
    chains: list[Chain] = found[: len(tasks)]
    tried = [chain.stop for chain in chains if chain.stop]
    settled = bool(tried)
    tried += [seen for chain in chains for seen in chain.tried] + found[len(tasks) :]
    filler = max(tried, key=lambda seen: seen.badness).case
    if space.has_strategies and not settled:
        tried += check.runner.run(surveys(space.corners, filler))
    _count(check, tried := _distinct(check, tried))
    if not settled:
        tried = _distinct(check, tried + check.runner.run(surveys(space.landmarks, filler)))
    check.search_cut_short |= any(seen.tally.cut_short for seen in tried)
    check.replicates += sum(seen.spent for seen in tried)
    record(check, tried)
    for seen in tried:
        if seen.tally.raised:
            request = Request(seen.case, "search") if seen.case else None
            raise ClaimRaisedError(seen.tally.raised, request)
    return worst_first(check, check.searched)


def worst_first(check: Check[Evidence], observations: Iterable[Observation]) -> list[Observation]:
    admitted = (seen for seen in observations if check.evaluator.admits(seen.tally))
    return sorted(admitted, key=lambda seen: -seen.badness)


def _distinct(check: Check[Evidence], tried: list[Observation]) -> list[Observation]:
    first: dict[str, Observation] = {}
    for seen in tried:
        first.setdefault(check.evaluator.space.label(seen.case) if seen.case else "", seen)
    return list(first.values())


def _count(check: Check[Evidence], tried: list[Observation]) -> None:
    """How much of the space the premises admit. Cases that were picked on purpose would bias it."""
    evidence, tallies = check.evidence, [seen.tally for seen in tried if _finished(seen)]
    total = combine([Tally(), *tallies])
    evidence.cases, evidence.searched_replicates = len(tallies), total.replicates
    evidence.admitted = sum(map(check.evaluator.admits, tallies))
    evidence.premises = tuple(
        Premise(name, sum(_excludes(tally, name) for tally in tallies), count)
        for name, count in total.excluded.items()
    )


def record(check: Check[Evidence], tried: Iterable[Observation]) -> None:
    """Add cases to the search, and bring what the result says about it up to date."""
    check.searched += filter(_finished, tried)
    evidence, total = check.evidence, combine([Tally(), *(seen.tally for seen in check.searched)])
    sides = [seen.tally.worst for seen in check.searched if seen.tally.worst]
    kept = sides[:: -(-len(sides) // _POINTS_KEPT) or 1]
    evidence.points = tuple((side.left, side.right) for side in kept)
    evidence.simulation_error = total.simulation_error
    evidence.tightness = total.tightness if total.tightness > 0 else None
    if sides:
        closest = max(check.searched, key=lambda seen: seen.tally.margin)
        evidence.closest = check.witness(closest.case, closest.tally, closest.stage)


def _finished(seen: Observation) -> bool:
    return seen.tally.replicates > 0 and not seen.tally.raised


def _excludes(tally: Tally, premise: str) -> bool:
    """Whether the premise is the main reason that nothing of this case was admitted."""
    return not tally.admitted and max(tally.excluded, key=tally.excluded.__getitem__) == premise
