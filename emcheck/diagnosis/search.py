"""Other local maxima, from random starts; and the bootstrap, from resampled rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..engine.fixed_point import Ending, FixedPoint
from ..numerics.arrays import Array
from .limit import Limit, examine, same_point
from .problem import Problem
from .result import Bootstrap, Status

#: Told the stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_SEARCH_ROWS = 20_000
_POLISHED_ON_ALL_ROWS = 3


@dataclass
class Summit:
    """A distinct end of EM, the first start that led there, and how many did."""

    limit: Limit
    start: Array
    starts: int = 1


@dataclass
class Survey:
    #: Strict local maxima, best first.
    summits: list[Summit] = field(default_factory=list)
    #: How many starts ended in each other way, and the first of each kind.
    failures: Counter[Status] = field(default_factory=Counter)
    examples: dict[Status, Summit] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, problem: Problem, found: FixedPoint, start: Array, starts: int = 1) -> None:
        if found.status is Ending.CONVERGED and (known := self.find(problem, found.theta)):
            known.starts += starts
            return
        relabel = problem.model.ordering(found.theta)
        limit = examine(problem, replace(found, theta=relabel(found.theta)))
        if limit.failure is not None:
            self.failures[limit.failure] += starts
            self.examples.setdefault(limit.failure, Summit(limit, relabel(start)))
            return
        self.insert(Summit(limit, relabel(start), starts))

    def insert(self, summit: Summit) -> None:
        self.summits.append(summit)
        self.summits.sort(key=lambda summit: -(summit.limit.loglik or 0.0))
        for lesser in self.summits[1:]:  # each holds a p × p matrix that only the best needs
            lesser.limit = replace(lesser.limit, deviations=None)

    def find(self, problem: Problem, theta: Array) -> Summit | None:
        """The summit at ``theta``, however its components are numbered."""

        def unlabelled(point: Array) -> Array:
            named = problem.model.unpack(point).values()
            return np.concatenate([np.sort(values, axis=0).ravel() for values in named])

        mark = unlabelled(theta)
        return next((s for s in self.summits if same_point(unlabelled(s.limit.theta), mark)), None)


def survey(
    problem: Problem, starts: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Survey:
    """Where EM ends from random starts. Long data are explored on a sample of their rows."""
    rows = max(_SEARCH_ROWS, 20 * problem.model.size)
    sampled = problem.n > 2 * rows
    scout = problem.on_rows(rng.choice(problem.n, rows, replace=False)) if sampled else problem
    steps = min(max_steps, scout.affordable_steps(4e9, 300, 5_000))
    found = Survey()
    for done in range(starts):
        progress("Trying starts", done, starts)
        start = scout.model.initial(rng, scout.data)
        found.add(scout, scout.climb(start, steps), start)
    if not found.summits and (slow := found.examples.get(Status.UNDETERMINED)) and not sampled:
        # With nothing better to show, one unfinished start gets the whole budget.
        found.failures[Status.UNDETERMINED] -= 1
        del found.examples[Status.UNDETERMINED]
        found.add(problem, problem.climb(slow.limit.theta, max_steps), slow.start)
    if not sampled:
        return found

    leads = found.summits[:_POLISHED_ON_ALL_ROWS] or list(found.examples.values())
    whole = Survey(failures=found.failures if found.summits else Counter())
    whole.notes.append(
        f"The starts ran on {rows:,} rows drawn at random. Maxima found there: "
        f"{len(found.summits)}. At most the best {_POLISHED_ON_ALL_ROWS} are followed on all rows."
    )
    for done, lead in enumerate(leads):
        progress("Refining on all rows", done, len(leads))
        # Once there is an answer, the rest are not worth a long wait.
        steps = min(max_steps, problem.affordable_steps(2e10, 60, max(60, max_steps)))
        ending = problem.climb(lead.limit.theta, steps if whole.summits else max_steps)
        whole.add(problem, ending, lead.start, lead.starts)
    return whole


def bootstrap(
    limit: Limit, replicates: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Bootstrap:
    """Resample rows, and follow EM from the fixed point, which keeps the components' labels."""
    problem = limit.problem
    rates, draws = [], []
    for done in range(replicates):
        progress("Bootstrap", done, replicates)
        resampled = problem.on_rows(rng.integers(problem.n, size=problem.n))
        end = examine(resampled, resampled.climb(limit.theta, max_steps))
        if end.failure is None:
            rates.append(end.rate)
            draws.append(problem.quantities(end.theta))
    # The replicates that fail are no random part, so many failures leave nothing to trust.
    if len(draws) < 0.8 * replicates:
        return Bootstrap(replicates, replicates - len(draws), np.array(rates), None, None)
    tails: Sequence[float] = (0.025, 0.975)
    low, high = np.quantile(rates, tails, method="weibull")  # type: ignore[call-overload, unused-ignore]
    intervals = problem.by_name(np.quantile(draws, tails, axis=0, method="weibull"))
    failed = replicates - len(draws)
    return Bootstrap(replicates, failed, np.array(rates), (float(low), float(high)), intervals)
