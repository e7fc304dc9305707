"""Laws on where the iteration ends, how fast it gets there, and what it says when it stops."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ... import about, always, among
from ...claims.premises import require
from ...families.constraints import POSITIVE_DEFINITE
from ...families.free import Parameters
from ...numerics.arrays import Array
from ..calling import correlations
from ..case import worst_entry
from ..law import MODEST, SETTLING, law
from ..reference import ExactStep
from ..textbook_case import TextbookCase
from ..transcript import Assertion, numpy, record
from .reports import iterate_before

#: A fit may be called converged while its error is less than the statistical one.
_STANDARD_ERRORS = 1.0


def _derivative(
    case: TextbookCase, theta: Array, direction: Array, rest: ExactStep, rate: float | None
) -> Assertion:
    """The step's response along ``direction``, which is the slowest one if ``rate`` is given."""
    model, h = case.model, case.epsilon**0.25
    origin, ahead = model.unpack(theta), model.unpack(theta + direction)
    # In the least stable direction of a thin covariance, a yardstick is too long a step.
    matrices = (n for n, each in model.parameters.items() if each.constraint is POSITIVE_DEFINITE)
    thinness = min((np.linalg.eigvalsh(correlations(origin[n])).min() for n in matrices), default=1)
    direction = direction * (h * thinness / rest.distance(origin, ahead))
    up, down = (case.textbook.feasible(model.unpack(theta + s * direction)) for s in (1, -1))
    inside = model.admits(theta + np.outer([1, -1], direction)).all()
    require(bool(inside), "the fixed point is on an edge or clear of it")
    exact = [case.well_posed(each).end for each in (up, down)]
    found = [case.step(each) for each in (up, down)]

    def gaps(pair: list[Parameters]) -> Parameters:
        return {name: pair[0][name] - pair[1][name] for name in model.shapes}

    moves, due, made = gaps([up, down]), gaps(exact), gaps(found)
    width = rest.distance(up, down)
    slack = 100 * h**2 + rest.tolerance + 2 * rest.noise / width
    # A prior takes the rate away from the missing information; the exact step then stands in.
    plain = (
        rate is not None
        and rest.distance(due, {n: rate * moves[n] for n in due}) < slack * width / 4
    )
    sizes = {n: (moves[n] if plain else made[n] - due[n]) / rest.yardsticks[n] for n in moves}
    name = max(sizes, key=lambda each: float(np.abs(sizes[each]).max()))
    index = worst_entry(sizes[name])
    run = float(moves[name][index] if plain else width * rest.yardsticks[name][index])
    slope = (record(found[0])[name][index] - record(found[1])[name][index]) / run
    what = case.words(name, index)
    if plain:
        wrong = "is not the largest fraction of missing information"
        return Assertion(f"the rate at which {what} converges {wrong}", slope, "≈", rate, slack)
    complaint = f"the derivative of the step in {what} is not that of EM at its fixed point"
    return Assertion(complaint, slope, "≈", due[name][index] / run, slack)


@about(id="rate", title="The rate is the missing information", cases=8)
@always(**SETTLING)
@law
def rate(case: TextbookCase) -> Iterator[Assertion]:
    """At a fixed point, a step multiplies the slowest error by the largest fraction of missing
    information, and its derivative in any other direction is EM's too."""
    limit = case.maximum(case.start)
    rest = case.well_posed(case.model.unpack(limit.theta))
    require(
        limit.slowest is not None and bool(limit.slowest.any()), "some parameter is off the edges"
    )
    assert limit.slowest is not None
    assert limit.deviations is not None
    anywhere = case.rng.standard_normal(len(limit.deviations)) @ limit.deviations
    free = 1.0 if limit.held is None else ~limit.held
    yield from [
        _derivative(case, limit.theta, free * limit.slowest, rest, limit.rate),
        _derivative(case, limit.theta, free * anywhere, rest, None),
    ]


@about(id="converged", title="A converged fit is near its fixed point", cases=9, replicates=2)
@always(
    steps=among(2, 1000),
    dimensions=among(1, 2),
    rows=among(4_000, 200),
    separation=among(2.0, 3.0, 6.0),
    imbalance=among(3.0),
)
@law
def converged(case: TextbookCase) -> Iterator[Assertion]:
    """A fit that is called converged is within one standard error, in every parameter, of the
    fixed point that EM would reach from it."""
    steps = case.recipe.steps
    fitted = case.run("fit", case.start, steps, steps=steps)
    require(bool(fitted.get("converged", False)), "the fit is called converged")
    limit = case.maximum(fitted)
    assert limit.errors is not None
    top, errors = case.model.unpack(limit.theta), limit.problem.by_name(limit.errors)
    # A lone weight has no standard error, and nor has a probability that rests on zero.
    errors = {name: np.where(errors[name] > 0, errors[name], np.inf) for name in top}
    offsets = {name: (fitted[name] - top[name]) / errors[name] for name in top}
    name = max(offsets, key=lambda each: float(np.abs(offsets[each]).max()))
    index, answer = worst_entry(offsets[name]), record(fitted)
    distance = numpy.abs(answer[name][index] - top[name][index]) / errors[name][index]
    complaint = (
        f"called converged{_when(fitted, steps)}, with {case.words(name, index)} this many "
        "standard errors from the fixed point"
    )
    yield Assertion(complaint, answer["converged"] * distance, "≤", _STANDARD_ERRORS)


def _when(fitted: Parameters, limit: int) -> str:
    if "steps" not in fitted:
        return ""
    taken = int(fitted["steps"])
    return f" at its iteration limit of {limit}" if taken >= limit else f" after {taken} steps"


@about(id="converged/rule", title="The flag follows the stopping rule", cases=12)
@always(**MODEST | {"separation": among(2.0, 5.0)}, offset=among(2.0), steps=among(2, 4, 100))
@law
def stopping_rule(case: TextbookCase) -> Iterator[Assertion]:
    """The flag follows the implementation's own rule. A fit that is called converged gained no
    more than its tolerance in one of its last two steps, and any other used its whole limit."""
    limit = case.recipe.steps
    fitted = case.run("fit", case.start, limit, steps=limit)
    require({"converged", "steps", "tolerance"} <= fitted.keys(), "the fit reports its rule")
    answer, taken = record(fitted), int(fitted["steps"])
    if not fitted["converged"]:
        complaint = "a fit that is not called converged stopped short of its iteration limit"
        due = numpy.where(answer["converged"], 0, limit)
        yield Assertion(complaint, due, "≤", answer["steps"])
        return
    exact = case.well_posed(fitted)
    path = [fitted, *(iterate_before(case, fitted, back) for back in (1, 2) if back <= taken)]
    # A rule may watch the objective or the likelihood alone.
    measures = record(case.textbook).log_likelihood, record(case.textbook).objective
    values = ([measure(case.data, point) for point in path] for measure in measures)
    gains = [after - before for each in values for after, before in pairwise(each)]
    yield Assertion(
        f"called converged{_when(fitted, limit)}, while each step gained more log-likelihood "
        "than its tolerance",
        answer["converged"] * (answer["steps"] <= taken) * numpy.min(gains or [0.0]),
        "≤",
        answer["tolerance"],
        len(case.data) * exact.tolerance,
    )
