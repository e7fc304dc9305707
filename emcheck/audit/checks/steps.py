"""Laws on a single step: that it maximises Q, and that it climbs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ... import about, always, among
from ...families.free import Parameters
from ..answers import BreakdownError
from ..law import MODEST, SETTLING, law, wide
from ..reference import ExactStep
from ..textbook_case import TextbookCase
from ..transcript import Assertion, record
from .domain import violations

_FEW_CELLS = 200
_SETTLING_STEPS = 20
# In standard deviations: as far as the search itself starts.
_AFAR = 5


@about(id="m-step", title="The step maximises Q", cases=100)
@always(**wide(150_000))
@law
def m_step(case: TextbookCase) -> Iterator[Assertion]:
    r"""One step from $\theta$ ends where the gradient of $Q(\cdot \mid \theta)$ is zero, which is
    its only maximum. $Q$ includes any regularisation or prior that the adapter declares."""
    exact = case.well_posed(case.start)
    end = case.step(case.start)
    for assertion in case.agreement(end, exact.end, exact.slack(), "{} is not the maximiser of Q"):
        if assertion.holds:
            yield assertion
        else:
            yield replace(
                assertion, complaint=f"{assertion.complaint}; {_kind_of_step(case, exact, end)}"
            )


def _q(case: TextbookCase, exact: ExactStep, parameters: Parameters) -> float:
    book = case.textbook
    plain = book.q(case.data, exact.start, parameters)
    return plain + book.log_prior(parameters) - book.penalty(exact.posterior, parameters)


def _descent(case: TextbookCase, exact: ExactStep, end: Parameters) -> str | None:
    """How this one step fails to raise Q, if it does."""
    if any(violations(case, end)):
        return "it leaves the parameter space"
    if not _q(case, exact, end) >= _q(case, exact, exact.start) - len(case.data) * exact.noise:
        return "it lowers Q"
    return None


def _fault(case: TextbookCase, exact: ExactStep, end: Parameters) -> str | None:
    """What keeps a step from being a generalised one. The start must be a random point."""
    if descent := _descent(case, exact, end):
        return descent
    for name, slack in exact.slack().items():
        due, made = (np.abs(point[name] - exact.start[name]) for point in (exact.end, end))
        if ((due > 1e3 * slack) & (made < 1e-3 * slack)).any():
            return "it leaves a parameter where it was, and so has fixed points that EM has not"
    return None


def _kind_of_step(case: TextbookCase, exact: ExactStep, end: Parameters) -> str:
    """Whether a step that is not EM's is still a valid one, in words."""
    settled = False
    try:
        if any(exact.distance(case.step(exact.start), end) > exact.tolerance for _ in range(3)):
            return "a wrong step: it is random, or depends on earlier calls"
        if fault := _fault(case, exact, end):
            return f"a wrong step: {fault}"
        if fault := _descent_from_afar(case):
            return f"a wrong step: from a distant start {fault}"
        for trial in _trials(case):
            if not (rest := _settled(trial)):
                continue
            settled = True
            if rest.distance(trial.step(rest.start), rest.end) > _allowance(rest):
                return "a wrong step: it moves away from EM's fixed point"
            near = trial.exact({n: 0.9 * rest.end[n] + 0.1 * trial.start[n] for n in rest.end})
            if near and (fault := _fault(trial, near, trial.step(near.start))):
                return f"a wrong step: {fault}"
    except BreakdownError:
        return "a wrong step: it breaks down on data like these"
    if not settled:
        return "it raises Q, but these data have no fixed point at which to tell if it is valid"
    return "a valid generalised step: it raises Q and has the same fixed points, on the data tried"


def _descent_from_afar(case: TextbookCase) -> str | None:
    """One component, far from its data and wide enough to reach them.

    A step that narrows it before it has arrived lowers Q, although it gains from most starts.
    """
    trial = case.varied(components=1, rows=200, flaw="none")
    if not (top := trial.exact(trial.truth)):
        return None
    start = trial.family.displaced(top.end, top.yardsticks, _AFAR)
    exact = trial.exact(start)
    return _descent(trial, exact, trial.step(start)) if exact else None


def _settled(trial: TextbookCase) -> ExactStep | None:
    """The exact step at a fixed point, if plain EM soon gets to one.

    This runs for every case that fails, which `TextbookCase.maximum` is too slow for.
    """
    exact = trial.exact(trial.truth)
    cheap = trial.data.size * trial.recipe.components < 25 * _FEW_CELLS
    for _ in range(_SETTLING_STEPS * (4 if cheap else 1)):
        if exact is None or exact.distance(exact.start, exact.end) < 10 * exact.tolerance:
            return exact
        exact = trial.exact(exact.end)
    return None


def _trials(case: TextbookCase) -> Iterator[TextbookCase]:
    """Data on which to compare fixed points: these if they are few, and some that overlap.

    Components that are far apart hide most faults at the fixed point. The overlapping data are
    as small as they can be while the step still differs from EM's.
    """
    recipe, tame = case.recipe, {"separation": 6.0, "offset": 1.0, "imbalance": 2.0}
    if case.data.size * recipe.components <= _FEW_CELLS:
        yield case
    trial = case.varied(components=2, dimensions=min(recipe.dimensions, 2), rows=400, **tame)
    exact = trial.exact(trial.start)
    if not exact or exact.distance(trial.step(trial.start), exact.end) <= exact.tolerance:
        rows = max(recipe.rows, 200, 8 * recipe.components * (recipe.dimensions + 2))
        trial = case.varied(rows=rows, **tame)
    yield trial


def _allowance(rest: ExactStep) -> float:
    """The tolerance at a fixed point, which is itself known only so well."""
    return rest.tolerance + 4 * rest.distance(rest.start, rest.end)


@about(id="fixed-point", title="A maximum is a fixed point", cases=8)
@always(**SETTLING)
@law
def fixed_point(case: TextbookCase) -> Iterator[Assertion]:
    """A step or a fit that starts at a local maximum of the objective stays there."""
    top = case.model.unpack(case.maximum(case.start).theta)
    rest = case.well_posed(top)
    times = _allowance(rest) / rest.tolerance
    moves = "{} moves away from EM's fixed point"
    yield from case.agreement(case.step(top), top, rest.slack(times), moves)
    if case.has("fit"):
        fitted = case.ask("fit", top, 3)
        yield from case.agreement(fitted, top, rest.slack(10 * times), moves + " in a fit")


@about(id="ascent", title="The likelihood never falls", cases=12)
@always(**MODEST, steps=among(1, 30), scale=among(1.0, 1e-3, 1e3))
@law
def ascent(case: TextbookCase) -> Iterator[Assertion]:
    """No step lowers the log-likelihood, plus the log-prior if one is declared. Under
    ``reg_covar`` it may fall, but only by as much as the step saves of that penalty."""
    start, objective = case.start, record(case.textbook).objective
    # Near the top, where little is left to gain, even a slightly wrong step goes downhill.
    for _ in range(case.recipe.steps - 1):
        start = case.well_posed(start).end
    exact: ExactStep | None = case.well_posed(start)
    for _ in range(3):
        if exact is None:
            return
        end = case.step(start)
        yield from violations(case, end)
        costs = [case.textbook.penalty(exact.posterior, each) for each in (start, end)]
        slack = len(case.data) * exact.tolerance + max(costs[0] - costs[1], 0.0)
        before, after = objective(case.data, start), objective(case.data, end)
        yield Assertion(
            "the objective before a step is above that after it", before, "≤", after, slack
        )
        start, exact = end, case.exact(end)
