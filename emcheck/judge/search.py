"""Hypothesis's part: generate cases, and steer toward those that come closest to failing."""

import contextlib
import math
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import hypothesis
from hypothesis import strategies

from .evaluator import Evaluator, Request
from .observation import Observation
from .survey import survey
from .tally import Tally, capture

_SEARCHING = ContextVar("searching", default=False)


def _stop_harvesting_constants() -> None:
    """Hypothesis harvests constants from whatever modules are loaded, and caches them on disk.

    That would make a strategy's values differ between workers, and write to the user's folder.
    There is no setting for it, so a private method is wrapped, for the time of a search only. If
    that method is gone the search still works, and our own axes, which draw below 100, repeat.
    """
    with contextlib.suppress(ImportError, AttributeError):
        provider = import_module("hypothesis.internal.conjecture.providers").HypothesisProvider
        draw_constant = provider._maybe_draw_constant

        def unless_searching(*arguments: Any, **keywords: Any) -> Any:
            return None if _SEARCHING.get() else draw_constant(*arguments, **keywords)

        provider._maybe_draw_constant = unless_searching


_stop_harvesting_constants()


class _StopError(Exception):
    """Ends a chain: at a hit, at an error, or when the budget is spent."""


class _Source:
    def __init__(self, data: strategies.DataObject) -> None:
        # The public `draw` also formats each value for a report, which nobody would read.
        self.example = getattr(data, "conjecture_data", data).draw

    def below(self, count: int) -> int:
        return int(self.example(strategies.integers(0, count - 1)))


@dataclass
class Chain:
    """The cases that one Hypothesis run tried, in order."""

    tried: list[Observation] = field(default_factory=list)
    #: The case that ended the run early, after any shrinking.
    stop: Observation | None = None


def run_chain(
    evaluator: Evaluator, index: int, cases: int, deadline: float | None, budget: float
) -> Chain:
    """One seeded Hypothesis run of about ``cases`` cases, within a budget of replicates."""
    chain = Chain()
    seen: dict[str, Observation] = {}
    settles = evaluator.rules.pathwise
    spent = 0
    phases = [hypothesis.Phase.generate, hypothesis.Phase.target]
    # Our own axes shrink later, from corners too. Only Hypothesis can shrink a strategy.
    phases += [hypothesis.Phase.shrink] * (settles and evaluator.space.has_strategies)

    @hypothesis.seed(evaluator.key("chain", index))
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=cases,
        phases=phases,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategies.data())
    def explore(data: strategies.DataObject) -> None:
        nonlocal spent
        case = evaluator.searched_space.draw(_Source(data))
        if (label := evaluator.space.label(case)) not in seen:
            request = Request(case, "search", deadline=deadline, allowance=budget - spent)
            seen[label] = survey(evaluator, request)
            spent += seen[label].spent
            chain.tried.append(seen[label])
        tally = seen[label].tally
        # Running out of budget while shrinking must not replace the hit in hand.
        out_of_budget = tally.cut_short and (chain.stop is None or chain.stop.tally.cut_short)
        if tally.raised or (settles and tally.hits) or out_of_budget:
            chain.stop = seen[label]
            raise _StopError
        score = seen[label].badness
        hypothesis.target(score if math.isfinite(score) else math.copysign(1e300, score))

    token = _SEARCHING.set(True)
    try:
        with contextlib.suppress(_StopError):
            explore()
    except Exception as error:
        chain.stop = Observation({}, Tally(raised=capture(error)))
    finally:
        _SEARCHING.reset(token)
    return chain
