"""Laws on what an implementation reports beside its parameters."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import about, always, among
from ...families.auditing import FLAWS
from ...families.free import Parameters
from ..answers import BreakdownError, prefixed, require_numbers
from ..case import worst_entry
from ..law import law, wide
from ..reference import ExactStep
from ..textbook_case import TextbookCase
from ..transcript import Assertion, Recorded, numpy, record


def _fit(case: TextbookCase, unaided: bool = False) -> Iterator[tuple[Parameters, ExactStep]]:
    """A fit from the given start or from its own, if it has one, and the exact step from there."""
    if not case.has("search" if unaided else "fit"):
        return
    if not unaided:
        fitted = case.run("fit", case.start, case.recipe.steps, steps=case.recipe.steps)
    else:
        try:
            fitted = case.ask("search", case.recipe.components)
        except BreakdownError:
            return  # Its own starts may lead to a collapse. The law `domain` judges how it says so.
    if exact := case.exact(fitted):
        yield fitted, exact


def _posterior(case: TextbookCase, found: Recorded, at: Parameters, exact: ExactStep) -> Assertion:
    if found.value.shape != (shape := exact.posterior.shape):
        complaint = f"the responsibilities have shape {found.value.shape}, where {shape} is needed"
        return Assertion.broken(complaint, "{}.shape != {}", found, shape)
    # Relative, down to where a posterior no longer matters to any sum.
    slack = exact.tolerance * np.maximum(exact.posterior, 1e-3)
    row, k = index = worst_entry((found.value - exact.posterior) / slack)
    complaint = f"the responsibility of component {k + 1} for row {row + 1} is not the posterior"
    return Assertion(complaint, found[index], "≈", _bayes(case, at, exact)[index], slack[index])


def _bayes(case: TextbookCase, at: Parameters, exact: ExactStep) -> Recorded:
    return Recorded(exact.posterior, "{}.e_step({}, {})[0]", case.textbook, case.data, at)


@about(id="e-step", title="The responsibilities are the posterior", cases=30)
@always(**wide(40_000) | {"flaw": among(*FLAWS, "remote outlier")}, steps=among(1, 2, 5))
@law
def e_step(case: TextbookCase) -> Iterator[Assertion]:
    """The responsibilities are the posterior probabilities of the components, by Bayes' rule,
    and a predicted label is the most probable component."""
    case.in_logarithms = True
    if case.has("responsibilities"):
        exact = case.well_posed(case.start)
        yield _posterior(case, record(case.ask("responsibilities", case.start)), case.start, exact)
    for fitted, exact in _fit(case):
        for key in ("responsibilities", "inner_responsibilities"):
            if key in fitted:
                yield _posterior(case, record(fitted)[key], fitted, exact)
        if "labels" in fitted:
            yield most_probable(case, fitted, exact)


def most_probable(case: TextbookCase, fitted: Parameters, exact: ExactStep) -> Assertion:
    require_numbers("the fit", fitted, (len(case.data),), "labels")
    posterior, labels = _bayes(case, fitted, exact), record(fitted)["labels"]
    chosen = numpy.equal(labels.reshape(-1, 1), numpy.arange(case.recipe.components))
    best, given = posterior.max(1), (posterior * chosen).sum(1)
    row = int(np.argmax(best.value - given.value))
    complaint = f"the label of row {row + 1} is not its most probable component"
    return Assertion(complaint, given[row], "≈", best[row], exact.tolerance)


def _likelihood(case: TextbookCase, found: Recorded, at: Parameters, exact: ExactStep) -> Assertion:
    complaint = "the reported log-likelihood is not that of the parameters"
    expected = record(case.textbook).log_likelihood(case.data, at)
    return Assertion(complaint, found, "≈", expected, len(case.data) * exact.tolerance)


def _remote(
    case: TextbookCase, found: Recorded, data: Any, at: Parameters, exact: ExactStep
) -> Assertion:
    expected = record(case.textbook).log_likelihood(data, at)
    slack = (len(case.data) + abs(expected.value)) * exact.tolerance
    complaint = "the log-likelihood is wrong where a row is so far out that its density underflows"
    return Assertion(complaint, found, "≈", expected, slack)


@about(id="likelihood", title="The reported likelihood is that of the parameters", cases=24)
@always(**wide(20_000), steps=among(1, 2, 20))
@law
def likelihood(case: TextbookCase) -> Iterator[Assertion]:
    """The reported log-likelihood is that of the returned parameters, also if a row is so far
    out that its density underflows. A reported lower bound lies between the log-likelihoods before
    and after the last step."""
    if case.has("log_likelihood"):
        exact = case.well_posed(case.start)
        yield _likelihood(case, record(case.ask("log_likelihood", case.start)), case.start, exact)
        far = case.family.with_remote_row(case.data, case.start, case.rng)
        with prefixed("with a row so far out that its density underflows"):
            found = record(case.ask("log_likelihood", case.start, data=far))
        yield _remote(case, found, far, case.start, exact)
    for unaided in (False,) if "reg_covar" in case.family.declared else (False, True):
        for fitted, exact in _fit(case, unaided):
            if "log_likelihood" in fitted:
                yield _likelihood(case, record(fitted)["log_likelihood"], fitted, exact)
            if "held_out" in fitted:
                found = record(fitted)["held_out_log_likelihood"]
                yield _remote(case, found, record(fitted)["held_out"], fitted, exact)
            # With a prior, a bound may include it, and with any constant.
            if "lower_bound" in fitted and not case.family.has_prior:
                yield from _lower_bound(case, fitted, len(case.data) * exact.tolerance, unaided)


def _lower_bound(
    case: TextbookCase, fitted: Parameters, slack: float, unaided: bool
) -> Iterator[Assertion]:
    bound, log_likelihood = record(fitted)["lower_bound"], record(case.textbook).log_likelihood
    after = log_likelihood(case.data, fitted)
    if not unaided and "steps" in fitted:
        ends = numpy.sort([after, log_likelihood(case.data, iterate_before(case, fitted, 1))])
        wrong = "is not between the log-likelihoods around the last step"
        nearest = numpy.clip(bound, ends[0], ends[1])
        yield Assertion(f"the reported lower bound {wrong}", bound, "≈", nearest, slack)
    elif (
        "reg_covar" not in case.family.declared
    ):  # with one, the unknown step before may have been higher
        complaint = "the reported lower bound is above the log-likelihood"
        yield Assertion(complaint, bound, "≤", after, slack)


def iterate_before(case: TextbookCase, fitted: Parameters, back: int) -> Parameters:
    """Where a fit from the case's start was, ``back`` steps before its end."""
    limit = int(fitted["steps"]) - back
    return case.run("fit", case.start, limit, steps=limit) if limit > 0 else case.start
