"""Other local maxima, from random starts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..engine.fixed_point import Ending, EndPoint
from ..numerics.arrays import Array
from .limit import Limit, examine, same_point
from .problem import Problem
from .result import Status

#: Told the stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_SEARCH_ROWS = 20_000
_POLISHED_ON_ALL_ROWS = 3


@dataclass
class Outcome:
    """A distinct end of EM, the first start that led there, and how many did."""

    limit: Limit
    start: Array
    starts: int = 1


@dataclass
class Survey:
    """Where EM ended from each random start."""

    #: Strict local maxima, best first.
    maxima: list[Outcome] = field(default_factory=list)
    #: How many starts ended in each other way, and the first of each kind.
    failures: Counter[Status] = field(default_factory=Counter)
    examples: dict[Status, Outcome] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, problem: Problem, found: EndPoint, start: Array, starts: int = 1) -> None:
        if found.status is Ending.CONVERGED and (known := self.find(problem, found.theta)):
            known.starts += starts
            return
        relabel = partial(problem.model.relabel, order=problem.model.standard_order(found.theta))
        limit = examine(problem, replace(found, theta=relabel(found.theta)))
        if limit.failure is not None:
            self.failures[limit.failure] += starts
            self.examples.setdefault(limit.failure, Outcome(limit, relabel(start)))
            return
        self.insert(Outcome(limit, relabel(start), starts))

    def insert(self, maximum: Outcome) -> None:
        self.maxima.append(maximum)
        self.maxima.sort(key=lambda maximum: -(maximum.limit.loglik or 0.0))
        for lesser in self.maxima[1:]:  # each holds a p × p matrix that only the best needs
            lesser.limit = replace(lesser.limit, deviations=None)

    def find(self, problem: Problem, theta: Array) -> Outcome | None:
        """The maximum at ``theta``, however its components are numbered."""

        def unlabelled(point: Array) -> Array:
            named = problem.model.unpack(point).values()
            return np.concatenate([np.sort(values, axis=0).ravel() for values in named])

        mark = unlabelled(theta)
        return next((s for s in self.maxima if same_point(unlabelled(s.limit.theta), mark)), None)


def survey(
    problem: Problem, starts: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Survey:
    """Where EM ends from random starts. Long data are explored on a sample of their rows."""
    rows = max(_SEARCH_ROWS, 20 * problem.model.size)
    sampled = problem.n > 2 * rows
    searched = (
        problem.on(problem.model.subsample(rng, problem.dataset, rows)) if sampled else problem
    )
    steps = min(max_steps, searched.affordable_steps(4e9, 300, 5_000))
    found = Survey()
    for done in range(starts):
        progress("Trying starts", done, starts)
        start = searched.model.initial(rng, searched.dataset)
        found.add(searched, searched.climb(start, steps), start)
    if not found.maxima and (slow := found.examples.get(Status.UNDETERMINED)) and not sampled:
        # With nothing better to show, one unfinished start gets the whole budget.
        found.failures[Status.UNDETERMINED] -= 1
        del found.examples[Status.UNDETERMINED]
        found.add(problem, problem.climb(slow.limit.theta, max_steps), slow.start)
    if not sampled:
        return found

    candidates = found.maxima[:_POLISHED_ON_ALL_ROWS] or list(found.examples.values())
    whole = Survey(failures=found.failures if found.maxima else Counter())
    whole.notes.append(
        f"The starts ran on {rows:,} rows drawn at random. Maxima found there: "
        f"{len(found.maxima)}. At most the best {_POLISHED_ON_ALL_ROWS} are followed on all rows."
    )
    for done, candidate in enumerate(candidates):
        progress("Refining on all rows", done, len(candidates))
        # Once there is an answer, the rest are not worth a long wait.
        steps = min(max_steps, problem.affordable_steps(2e10, 60, max(60, max_steps)))
        ending = problem.climb(candidate.limit.theta, steps if whole.maxima else max_steps)
        whole.add(problem, ending, candidate.start, candidate.starts)
    return whole
