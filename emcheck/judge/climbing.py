"""Local refinement: a compass search from the worst cases, and a race between the best of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from ..claims.space import Case
from .check import Check, OutOfBudgetError
from .evaluator import COMMON, Request
from .evidence import Evidence
from .exploration import record, worst_first
from .observation import Observation

Score = Callable[[Observation], float]
_FINEST_STEP = 2**-12


def neighbours(check: Check[Evidence], case: Case, names: Iterable[str], step: float) -> list[Case]:
    """The cases that differ from ``case`` by one step along one of these axes."""
    space = check.evaluator.space
    axes = check.evaluator.searched_space.axes_at(case)
    moves = ({name: value} for name in names for value in axes[name].neighbours(case[name], step))
    found = {space.label(moved): moved for moved in (space.carried(case, move) for move in moves)}
    found.pop(space.label(case), None)
    return list(found.values())


def together(check: Check[Evidence], case: Case, better: Sequence[Observation]) -> Case:
    """All the moves that helped, at once. Of two along one axis, the later one counts."""
    moves = {n: seen.case[n] for seen in better for n in case if seen.case[n] != case[n]}
    return check.evaluator.space.carried(case, moves)


def beyond(check: Check[Evidence], earlier: Case, case: Case, names: Iterable[str]) -> Case:
    """Where repeating the move from ``earlier`` to ``case`` leads, along these axes."""
    axes = check.evaluator.searched_space.axes_at(case)
    changes = {name: axes[name].beyond(earlier[name], case[name]) for name in names}
    return check.evaluator.space.moved(case, changes)


@dataclass(frozen=True)
class Climb:
    """A compass search. Every case gets the same random numbers, so that the score is smooth."""

    check: Check[Evidence]
    score: Score
    stage: str

    def poll(self, cases: Sequence[Case]) -> list[Observation]:
        return self.check.survey([Request(case, f"{COMMON}-{self.stage}") for case in cases])

    def run(self, start: Case, tries: int) -> Observation:
        """The highest case reached in about ``tries`` surveys, or the first hit that settles."""
        check, names = self.check, list(start)
        (best,), step, ahead = self.poll([start]), 1.0, list[Case]()
        while tries > 0 and step >= _FINEST_STEP:
            tried = self.poll(neighbours(check, best.case, names, step)[:tries] + ahead)
            tries -= len(tried)
            better = sorted((s for s in tried if self.score(s) > self.score(best)), key=self.score)
            settling = [
                seen for seen in tried if seen.tally.hits and check.evaluator.rules.pathwise
            ]
            if settling:
                return settling[0]
            if not better:
                step, ahead = step / 2, []
                continue
            ahead = [
                together(check, best.case, better),
                beyond(check, best.case, better[-1].case, names),
            ]
            best, step = better[-1], min(step, 0.5)
        return best


def refine(
    check: Check[Evidence], ranked: Sequence[Observation], scores: Sequence[Score]
) -> list[Observation]:
    """Climb from the best cases by each score, and give all admitted cases, the worst first."""
    if not ranked or check.search_cut_short:
        return list(ranked)
    tries = check.effort.cases // len(scores)
    starts = 1 if tries < 100 else 2
    for score in scores:
        for place, start in enumerate(sorted(ranked, key=score, reverse=True)[:starts]):
            try:
                top = Climb(check, score, f"refine-{place}").run(start.case, tries // starts)
            except OutOfBudgetError:
                check.search_cut_short = True
                break
            if top.case != start.case or top.tally.hits:
                record(check, [top])
    return worst_first(check, check.searched)


def race(check: Check[Evidence], ranked: Sequence[Observation], safe: float) -> list[Observation]:
    """Halve the field of the worst cases, doubling their surveys, until one leads.

    It ends early once every badness is below ``safe``, where it matters little which is worst.
    """
    ranked, field, repeats = list(ranked), check.effort.finalists, 1
    label = check.evaluator.space.label
    history = {label(seen.case): [seen.badness] for seen in ranked[:field]}
    while field >= 2 and len(ranked) >= 2 and not check.search_cut_short:
        requests = [
            Request(seen.case, f"race-{field}-{repeat}")
            for seen in ranked[:field]
            for repeat in range(repeats)
        ]
        try:
            found = check.survey(requests, effort=1 if ranked[0].badness < safe else 2)
        except OutOfBudgetError:
            break
        for request, seen in zip(requests, found, strict=True):
            # A survey that the premises excluded says nothing about the others.
            history[label(request.case)] += [seen.badness] if seen.badness > -math.inf else []
        raced = [replace(seen, badness=fmean(history[label(seen.case)])) for seen in ranked[:field]]
        ranked[:field] = worst_first(check, raced)
        if ranked[0].badness < safe:
            break
        field, repeats = field // 2, 2 * repeats
    return ranked
