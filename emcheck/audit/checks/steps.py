"""Laws on a single step: that it maximises Q, and that it climbs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...families.free import Parameters
from .. import textbook
from ..bench import Bench, BreakdownError
from ..reference import ExactStep
from ..transcript import Check
from .domain import membership

_FEW_CELLS = 200
_SETTLING_STEPS = 20
# In standard deviations: as far as the search itself starts.
_AFAR = 5


def m_step(bench: Bench) -> Iterator[Check]:
    r"""One step from $\theta$ ends where the gradient of $Q(\cdot \mid \theta)$ is zero, which is
    its only maximum. $Q$ includes any regularisation or prior that the adapter declares."""
    exact = bench.well_posed(bench.start)
    end = bench.step(bench.start)
    for check in bench.agreement(end, exact.end, exact.slack(), "{} is not the maximiser of Q"):
        if check.holds:
            yield check
        else:
            yield replace(check, complaint=f"{check.complaint}; {_character(bench, exact, end)}")


def _q(bench: Bench, exact: ExactStep, parameters: Parameters) -> float:
    model, objective = bench.model, bench.objective
    expectations = model.e_step(model.pack(exact.start)[None], bench.data[None])
    plain = len(bench.data) * float(model.q(model.pack(parameters)[None], expectations)[0])
    prior = textbook.log_prior(parameters, objective)
    return plain + prior - textbook.ridge_cost(exact.posterior, parameters, objective)


def _descent(bench: Bench, exact: ExactStep, end: Parameters) -> str | None:
    """How this one step fails to raise Q, if it does."""
    if not all(check.holds for check in membership(bench, end)):
        return "it leaves the parameter space"
    if not _q(bench, exact, end) >= _q(bench, exact, exact.start) - len(bench.data) * exact.noise:
        return "it lowers Q"
    return None


def _fault(bench: Bench, exact: ExactStep, end: Parameters) -> str | None:
    """What keeps a step from being a generalised one. The start must be a random point."""
    if descent := _descent(bench, exact, end):
        return descent
    for name, slack in exact.slack().items():
        due, made = (
            np.abs(exact.end[name] - exact.start[name]),
            np.abs(end[name] - exact.start[name]),
        )
        if ((due > 1e3 * slack) & (made < 1e-3 * slack)).any():
            return "it leaves a parameter where it was, and so has fixed points that EM has not"
    return None


def _character(bench: Bench, exact: ExactStep, end: Parameters) -> str:
    """Whether a step that is not EM's is still a valid one, in words."""
    if fault := _fault(bench, exact, end):
        return f"a wrong step: {fault}"
    settled = False
    try:
        if fault := _descent_from_afar(bench):
            return f"a wrong step: from a distant start {fault}"
        for trial in _trials(bench):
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


def _descent_from_afar(bench: Bench) -> str | None:
    """One component, far from its data and wide enough to reach them.

    A step that narrows it before it has arrived lowers Q, although it gains from most starts.
    """
    trial = Bench(replace(bench.recipe, components=1, rows=200, flaw="none"), bench.rng)
    if not (top := trial.exact(trial.truth)):
        return None
    *_, spread = start = dict(top.end)
    place = next(name for name in ("means", "intercepts", "mean") if name in start)
    start[place] = start[place] + _AFAR * top.yardsticks[place]
    start[spread] = start[spread] * (1 + _AFAR**2)
    exact = trial.exact(start)
    return _descent(trial, exact, trial.step(start)) if exact else None


def _settled(trial: Bench) -> ExactStep | None:
    """The exact step at a fixed point, if plain EM soon gets to one.

    This runs for every case that fails, which `Bench.summit` is too slow for.
    """
    exact = trial.exact(trial.truth)
    cheap = trial.data.size * trial.recipe.components < 25 * _FEW_CELLS
    for _ in range(_SETTLING_STEPS * (4 if cheap else 1)):
        if exact is None or exact.distance(exact.start, exact.end) < 10 * exact.tolerance:
            return exact
        exact = trial.exact(exact.end)
    return None


def _trials(bench: Bench) -> Iterator[Bench]:
    """Data on which to compare fixed points: these if they are few, and some that overlap.

    Components that are far apart hide most faults at the fixed point. The overlapping data are
    as small as they can be while the step still differs from EM's.
    """
    recipe = replace(bench.recipe, separation=6.0, offset=1.0, imbalance=2.0)
    if bench.data.size * recipe.components <= _FEW_CELLS:
        yield bench
    components = 2 if "weights" in bench.start else 1
    small = replace(recipe, components=components, dimensions=min(recipe.dimensions, 2), rows=400)
    trial = Bench(small, bench.rng)
    exact = trial.exact(trial.start)
    if not exact or exact.distance(trial.step(trial.start), exact.end) <= exact.tolerance:
        rows = max(recipe.rows, 200, 8 * recipe.components * (recipe.dimensions + 2))
        trial = Bench(replace(recipe, rows=rows), bench.rng)
    yield trial


def _allowance(rest: ExactStep) -> float:
    """The tolerance at a fixed point, which is itself known only so well."""
    return rest.tolerance + 4 * rest.distance(rest.start, rest.end)


def fixed_point(bench: Bench) -> Iterator[Check]:
    """A step or a fit that starts at a local maximum of the objective stays there."""
    top = bench.model.unpack(bench.summit(bench.start).theta)
    rest = bench.well_posed(top)
    times = _allowance(rest) / rest.tolerance
    moves = "{} moves away from EM's fixed point"
    yield from bench.agreement(bench.step(top), top, rest.slack(times), moves)
    if bench.has("fit"):
        fitted = bench.ask("fit", top, 3)
        yield from bench.agreement(fitted, top, rest.slack(10 * times), moves + " in a fit")


def ascent(bench: Bench) -> Iterator[Check]:
    """No step lowers the log-likelihood, plus the log-prior if one is declared. Under
    ``reg_covar`` it may fall, but only by as much as the step saves of that penalty."""
    start, objective = bench.start, bench.objective
    # Near the top, where little is left to gain, even a slightly wrong step goes downhill.
    for _ in range(bench.recipe.steps - 1):
        start = bench.well_posed(start).end
    exact: ExactStep | None = bench.well_posed(start)
    for _ in range(3):
        if exact is None:
            return
        end = bench.step(start)
        yield from (check for check in membership(bench, end) if not check.holds)
        before, after = bench.name(start, "start"), bench.name(end)
        costs = [textbook.ridge_cost(exact.posterior, each, objective) for each in (start, end)]
        yield Check(
            "the objective before a step is above that after it",
            textbook.height(bench.data, start, objective),
            "≤",
            textbook.height(bench.data, end, objective),
            len(bench.data) * exact.tolerance + max(costs[0] - costs[1], 0.0),
            f"height(data, {before}, objective)",
            f"height(data, {after}, objective)",
        )
        start, exact = end, bench.exact(end)
