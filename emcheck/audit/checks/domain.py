"""The law that an answer is a point of the parameter space, however awkward the data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import about, always, among, require
from ...families.auditing import DEGENERACIES
from ...families.constraints import POSITIVE, POSITIVE_DEFINITE, SIMPLEX, UNIT
from ...families.free import Parameters
from ..answers import BreakdownError
from ..calling import correlations
from ..case import Case, worst_entry
from ..law import law, sizes
from ..textbook_case import TextbookCase
from ..transcript import Assertion, Recorded, numpy, record


def membership(case: Case, answer: Parameters) -> Iterator[Assertion]:
    """Stop at the first of these that fails: each takes the earlier ones for granted."""
    slack = 1e3 * case.epsilon + 1e-9
    for name, parameter in case.layout.items():
        if assertions := _CONSTRAINTS.get(parameter.constraint):
            yield from assertions(case, name, record(answer)[name], slack)


def violations(case: Case, end: Parameters) -> Iterator[Assertion]:
    """What keeps the end of a well-posed step from having a likelihood."""
    yield from (assertion for assertion in membership(case, end) if not assertion.holds)
    for name, parameter in case.layout.items():
        if (
            parameter.constraint is POSITIVE_DEFINITE
            and not POSITIVE_DEFINITE.holds(end[name]).all()
        ):
            form = "np.linalg.cholesky({}) is None"
            yield Assertion.broken("a covariance is singular", form, record(end)[name])


def _simplex(case: Case, name: str, values: Recorded, slack: float) -> Iterator[Assertion]:
    yield Assertion(f"an entry of {name} is negative", 0.0, "≤", values.min())
    sums = values.sum(-1).ravel()
    total = sums[worst_entry(sums.value - 1)]
    yield Assertion(f"the entries of {name} do not sum to one", total, "≈", 1.0, slack)


def _positive(case: Case, name: str, values: Recorded, slack: float) -> Iterator[Assertion]:
    lowest = tuple(map(int, np.unravel_index(values.value.argmin(), values.value.shape)))
    relation = "≤" if case.layout[name].closed else "<"
    yield Assertion(f"{case.words(name, lowest)} is not positive", 0.0, relation, values.min())


def _unit(case: Case, name: str, values: Recorded, slack: float) -> Iterator[Assertion]:
    yield Assertion(f"an entry of {name} is negative", 0.0, "≤", values.min())
    yield Assertion(f"an entry of {name} is above one", values.max(), "≤", 1.0, slack)


def _definite(case: Case, name: str, values: Recorded, slack: float) -> Iterator[Assertion]:
    variance = values.diagonal(0, -2, -1).min()
    yield Assertion("a variance is not positive", 0.0, "<", variance)
    # Variances that are nothing but rounding leave their correlations arbitrary.
    slack += 64 * case.epsilon * min(case.magnitude**2 / variance.value, 1e200)
    each = record(correlations)(values)
    skew = numpy.abs(each - each.swapaxes(-1, -2)).max()
    yield Assertion("a covariance is not symmetric", skew, "≈", 0.0, slack)
    least = numpy.linalg.eigvalsh(each).min()
    yield Assertion("a covariance is not positive definite", 0.0, "≤", least, slack)


_CONSTRAINTS = {SIMPLEX: _simplex, UNIT: _unit, POSITIVE: _positive, POSITIVE_DEFINITE: _definite}


def _inverses(case: TextbookCase, fitted: Parameters) -> Iterator[Assertion]:
    for key, name in case.family.inverses.items():
        if key in fitted and (exact := case.exact(fitted)):
            inverse, values = record(fitted)[key], record(fitted)[name]
            if case.layout[name].constraint is POSITIVE_DEFINITE:
                error = inverse @ values - numpy.eye(fitted[name].shape[-1])
            else:
                error = inverse * values - 1
            complaint = f"the {key} are not the inverses of the {name}"
            yield Assertion(complaint, numpy.abs(error).max(), "≈", 0.0, exact.tolerance)


@about(id="domain", title="An answer is a valid parameter, or a refusal", cases=40)
@always(
    **sizes((1, 2, 3, 5), (1, 2, 4), 200), flaw=among("none", *DEGENERACIES), steps=among(2, 10)
)
@law
def domain(case: TextbookCase) -> Iterator[Assertion]:
    """Weights lie on the simplex and covariances are positive definite, or else the
    implementation refuses with an exception. That holds on ties, constant and collinear columns,
    remote outliers and tiny samples too. A step on ordinary data may not be refused."""
    if "variance_floor" in case.family.declared:
        # Such code has no collapse to detect, and Q says nothing of a component with no rows.
        mass = case.textbook.e_step(case.data, case.start)[0].sum(axis=0)
        require(bool(mass.all()), "under a variance floor, no component is empty")
    calls: list[tuple[Any, ...]] = [("step", case.start)]
    calls += [("fit", case.start, case.recipe.steps), ("search", case.recipe.components)]
    for method, *arguments in calls:
        if not case.has(method):
            continue
        ordinary = method == "step" and case.recipe.flaw == "none" and case.exact(case.start)
        case.refusable = not ordinary
        try:
            answer = case.ask(method, *arguments)
        except BreakdownError as breakdown:
            if ordinary or not breakdown.refusal:
                raise
            # A refusal is one of the two outcomes that the law allows, so the case counts.
            yield Assertion("the input is refused", 0.0, "≤", 0.0)
            continue
        yield from membership(case, answer)
        yield from _inverses(case, answer)
