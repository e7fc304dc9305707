"""Other local maxima, from random starts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..engine.fixed_point import Ending, EndPoint
from ..families.free import Dataset
from ..numerics.arrays import Array
from .limit import Limit, examine, same_point
from .problem import Problem
from .result import Status

#: Told the stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_SEARCH_ROWS = 20_000
_POLISHED_ON_ALL_ROWS = 3
# Every start gets this many accelerated steps, and the most promising get more.
_FIRST_STEPS = 200
_ALWAYS_FOLLOWED = 3
_STEPS_FOR_A_RARE_COMPONENT = 300


@dataclass
class Outcome:
    """A distinct end of EM, the first start that led there, and how many did."""

    limit: Limit
    start: Array
    starts: int = 1


@dataclass
class Survey:
    """Where EM ended from each random start."""

    #: Strict local maxima, best first, and those that may be spurious last.
    maxima: list[Outcome] = field(default_factory=list)
    #: How many starts ended in each other way, and the first of each kind.
    failures: Counter[Status] = field(default_factory=Counter)
    examples: dict[Status, Outcome] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def best(self) -> Outcome:
        # "Collapsed" is said only if no start might still have been on its way to a maximum.
        kinds = (Status.UNDETERMINED, Status.SADDLE, Status.COLLAPSED)
        return [*self.maxima, *(self.examples[kind] for kind in kinds if kind in self.examples)][0]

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
        self.maxima.sort(key=lambda end: (end.limit.spurious, -(end.limit.loglik or 0.0)))
        for lesser in self.maxima[1:]:  # each holds a p × p matrix that only the best needs
            lesser.limit = replace(lesser.limit, deviations=None)

    def find(self, problem: Problem, theta: Array) -> Outcome | None:
        """The maximum at ``theta``, however its components are numbered."""
        for known in self.maxima:
            if same_point(problem.model.aligned(theta, known.limit.theta), known.limit.theta):
                return known
        for known in self.maxima:
            if problem.model.is_relabelling(theta, known.limit.theta, problem.dataset):
                return known
        return None


def _race(
    problem: Problem, starts: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Survey:
    """A short run from each start. Unfinished runs go on, highest first, while a budget lasts."""
    found, unfinished = Survey(), []
    # A start is drawn from the observations, not from the distinct rows.
    data = problem.dataset
    data = data if data.counts is None else Dataset(data.repeated(most=5_000))
    for done in range(starts):
        progress("Trying starts", done, starts)
        start = problem.model.initial(rng, data)
        end = problem.climb(start, min(max_steps, _FIRST_STEPS))
        if end.status is Ending.STEP_LIMIT:
            unfinished.append((end, start))
        else:
            found.add(problem, end, start)
    unfinished.sort(key=lambda run: (problem.is_spurious(run[0].theta), -run[0].log_likelihood))
    most = min(max_steps, problem.affordable_steps(4e9, 300, 5_000))
    budget, spent = starts * problem.affordable_steps(1.5e7, 100, 500), 0
    for done, (end, start) in enumerate(unfinished):
        progress("Following the best starts", done, len(unfinished))
        wanting = not found.maxima or found.maxima[0].limit.spurious
        affordable = spent < (4 * budget if wanting else budget) or done < _ALWAYS_FOLLOWED
        if affordable and end.evaluations < most:
            end = problem.climb(end.theta, most - end.evaluations)
            spent += end.evaluations
        found.add(problem, end, start)
    return found


def survey(
    problem: Problem, starts: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Survey:
    """Where EM ends from random starts. Long data are explored on a sample of their rows."""
    rows = max(_SEARCH_ROWS, 20 * problem.model.size)
    searched = problem
    if len(problem.data) > 2 * rows:
        searched = problem.on(problem.model.subsample(rng, problem.dataset, rows))
    sampled = len(searched.data) < len(problem.data)
    found = _race(searched, starts, rng, max_steps, progress)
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
    leader = whole.best.limit.theta
    if (tails := problem.model.with_worst_rows(rng, leader, problem.dataset, rows // 4)) is None:
        whole.notes.append("A maximum that rests on rows outside that sample was not looked for.")
        return whole
    whole.notes.append(
        f"As many starts again ran on {len(tails.rows):,} rows, among them those that the best fit "
        "explained worst. The best of these is followed too, if it does better there."
    )
    second, steps = problem.on(tails), min(max_steps, _STEPS_FOR_A_RARE_COMPONENT)
    for rival in _race(second, starts, rng, steps, progress).maxima[:1]:
        if whole.maxima and not _outdoes(rival.limit, second.climb(leader, steps)):
            break
        steps = min(max_steps, problem.affordable_steps(2e10, 60, max(60, max_steps)))
        ending = problem.climb(rival.limit.theta, steps)
        if ending.status is Ending.CONVERGED and not whole.find(problem, ending.theta):
            whole.add(problem, ending, rival.start, rival.starts)
    return whole


def _outdoes(rival: Limit, leader: EndPoint) -> bool:
    level = rival.problem.total_log_likelihood(leader.log_likelihood)
    return level is None or (rival.loglik or 0.0) > level + 1
