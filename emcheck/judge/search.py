"""Hypothesis's part: generate cases, and steer toward those that come closest to failing."""

import contextlib
import math
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import hypothesis
from hypothesis import strategies
from hypothesis.internal.conjecture.providers import HypothesisProvider

from ..claims.space import Case
from .evaluator import Evaluator, capture
from .tally import Tally

_SEARCHING = ContextVar("searching", default=False)
_draw_constant = HypothesisProvider._maybe_draw_constant


def _no_constants_in_a_search(*arguments: Any, **keywords: Any) -> Any:
    """Hypothesis harvests constants from whatever modules are loaded, and caches them on disk.

    That would make a search differ between workers, and write to the user's folder. There is no
    setting for it. Other uses of Hypothesis in the process are left as they were.
    """
    return None if _SEARCHING.get() else _draw_constant(*arguments, **keywords)


HypothesisProvider._maybe_draw_constant = _no_constants_in_a_search  # type: ignore[method-assign]


class _StopError(Exception):
    """Ends a chain: at a hit, at an error, or when the budget is spent."""


@dataclass
class _Source:
    data: strategies.DataObject

    def below(self, count: int) -> int:
        return int(self.data.conjecture_data.draw(strategies.integers(0, count - 1)))

    def example(self, strategy: Any) -> Any:
        return self.data.conjecture_data.draw(strategy)


@dataclass
class Chain:
    """The cases that one Hypothesis run tried, in order, and whether the budget cut it short."""

    tried: list[tuple[Case, Tally]] = field(default_factory=list)
    cut_short: bool = False
    #: The case that ended the run early, after any shrinking.
    stop: tuple[Case, Tally] | None = None


def run_chain(
    evaluator: Evaluator, index: int, cases: int, deadline: float | None, budget: float
) -> Chain:
    """One seeded Hypothesis run of about ``cases`` cases, within a budget of replicates."""
    chain = Chain()
    seen: dict[int, Tally] = {}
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
        case = evaluator.space.draw(_Source(data))
        key = evaluator.key(evaluator.space.to_json(case))
        if key not in seen:
            request = evaluator.search_request(case, deadline)
            spent += request.replicates
            seen[key] = Tally(cut_short=True) if spent > budget else evaluator.measure(request)
            chain.tried.append((case, seen[key]))
        tally = seen[key]
        chain.cut_short |= tally.cut_short
        # Running out of budget while shrinking must not replace the hit in hand.
        out_of_budget = tally.cut_short and (chain.stop is None or chain.stop[1].cut_short)
        if tally.raised or (settles and tally.hits) or out_of_budget:
            chain.stop = (case, tally)
            raise _StopError
        score = evaluator.badness(case, tally)
        hypothesis.target(score if math.isfinite(score) else math.copysign(1e300, score))

    token = _SEARCHING.set(True)
    try:
        with contextlib.suppress(_StopError):
            explore()
    except Exception as error:
        chain.stop = ({}, Tally(raised=capture(error)))
    finally:
        _SEARCHING.reset(token)
    return chain
