"""Laws on a fit's labels, criteria and samples, and on the best of several fits."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ... import about, always, among
from ...families.constraints import POSITIVE_DEFINITE, SIMPLEX
from ...families.free import Parameters
from ...numerics.arrays import Array
from ..answers import BreakdownError, require_numbers
from ..law import MODEST, law
from ..textbook_case import TextbookCase
from ..transcript import Assertion, Recorded, numpy, record
from .reports import most_probable

# A normal deviate passes this once in 1e10 draws.
_SIGNIFICANT = 6.5
_DIFFERENCE = 1e-5
_OVERLAPPING = MODEST | {"separation": among(1.0, 3.0), "offset": among(1.0)}


@about(id="labels", title="The labels of a fit are those of its parameters", cases=12)
@always(**_OVERLAPPING, steps=among(1, 3))
@law
def labels(case: TextbookCase) -> Iterator[Assertion]:
    """The labels that come with a fit are the most probable components under the parameters
    that it returns, and not under those of the step before."""
    fitted = case.run("fit_predict", case.start, case.recipe.steps, steps=case.recipe.steps)
    yield most_probable(case, fitted, case.well_posed(fitted))


@about(id="criteria", title="BIC and AIC count the free parameters", cases=12)
@always(**MODEST)
@law
def criteria(case: TextbookCase) -> Iterator[Assertion]:
    r"""With $p$ free parameters and $n$ rows, BIC is $p \log n - 2\ell$ and AIC is $2p - 2\ell$."""
    fitted, n = case.run("fit", case.start, 1, steps=1), len(case.data)
    slack, count = 2 * n * case.well_posed(fitted).tolerance, case.family.free_count
    deviance = record(case.textbook).log_likelihood(case.data, fitted) * -2
    for key, price in {"bic": np.log(n), "aic": 2.0}.items():
        if key in fitted:
            complaint = f"the number of parameters that {key} counts is not that of the free ones"
            yield Assertion(complaint, (record(fitted)[key] - deviance) / price, "≈", count, slack)


@about(id="starts", title="The best of several starts is kept, with its own report", cases=8)
@always(components=among(3, 2, 5), dimensions=among(2, 1), rows=among(150), separation=among(3.0))
@law
def starts(case: TextbookCase) -> Iterator[Assertion]:
    """One more start never gives a worse fit. If it leaves the parameters as they were, it also
    leaves all that is reported about them."""
    try:
        fits = [case.ask("multistart", case.recipe.components, count) for count in range(1, 5)]
    except BreakdownError:
        return  # Its own starts may lead to a collapse. The law `domain` judges how it says so.
    objective = record(case.textbook).objective
    for count, (fewer, more) in enumerate(pairwise(fits), start=2):
        slack = len(case.data) * case.well_posed(more).tolerance
        before, after = record(fewer), record(more)
        same = numpy.all([numpy.array_equal(before[name], after[name]) for name in case.layout])
        for key in ("lower_bound", "log_likelihood", "steps", "converged"):
            if key in fewer and key in more:
                complaint = f"with {count} starts, the reported {key} is not that of the best one"
                yield Assertion(complaint, same * after[key], "≈", same * before[key], slack)
        # The choice may be made by the objective at the end, or by the bound before the last step.
        gains = [objective(case.data, more) - objective(case.data, fewer)]
        gains += [after["lower_bound"] - before["lower_bound"]] if "lower_bound" in more else []
        complaint = f"the best of {count} starts is worse than the best of the first {count - 1}"
        yield Assertion(complaint, 0.0, "≤", numpy.max(gains), slack)


@about(id="sample", title="Samples come from the model", cases=4)
@always(components=among(2, 1, 3), dimensions=among(2, 1), scale=among(3.0, 0.1))
@law
def sample(case: TextbookCase) -> Iterator[Assertion]:
    """In a large sample, the score of every parameter is zero to within 6.5 standard errors."""
    rows = case.family.sample_size
    drawn = case.run("sample", case.start, rows, steps=1)
    require_numbers("sample", drawn, (rows, len(case.family.columns)), "sample", gaps=True)
    source, yardsticks = case.parameters(drawn), case.well_posed(drawn).yardsticks
    whole = replace(case.family, recipe=replace(case.recipe, rows=rows, sequences=1))
    book, own = whole.textbook, whole.sample(case.rng, source)
    case.transcript.add("textbook", book)
    ranked = []
    for name, parameter in case.layout.items():
        for index in np.ndindex(parameter.shape):
            unit = np.zeros(parameter.shape)
            unit[index] = (
                _DIFFERENCE
                * (source if parameter.constraint is SIMPLEX else yardsticks)[name][index]
            )
            up, down = (_nudged(case, source, name, sign * unit) for sign in (1, -1))
            scores = [
                book.e_step(x, up)[1] - book.e_step(x, down)[1] for x in (drawn["sample"], own)
            ]
            # The last term is the score of one event, in case the entry's events are rare.
            error = np.sqrt(max(each @ each for each in scores) + (4 * _DIFFERENCE) ** 2)
            form = "({0}.log_likelihood({1}, {2}) - {0}.log_likelihood({1}, {3}))"
            total = Recorded(scores[0].sum(), form, book, record(drawn)["sample"], up, down)
            what = case.words(name, index)
            complaint = f"the sample does not have {what}: its score is this many standard errors"
            assertion = Assertion(complaint, numpy.abs(total) / error, "≤", _SIGNIFICANT)
            ranked.append(
                (-abs(total.value) / (np.linalg.norm(scores[1]) + _DIFFERENCE), assertion)
            )
    # One fault moves many scores, and the largest beside the model's own spread names it best.
    yield min(ranked, key=lambda pair: (pair[1].holds, pair[0]))[1]


def _nudged(case: TextbookCase, point: Parameters, name: str, change: Array) -> Parameters:
    values, constraint = point[name] + change, case.layout[name].constraint
    if constraint is SIMPLEX:
        values /= values.sum(axis=-1, keepdims=True)
    elif constraint is POSITIVE_DEFINITE:
        values = (values + values.swapaxes(-1, -2)) / 2
    return point | {name: values}
