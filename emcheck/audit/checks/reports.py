"""Laws on what an implementation reports beside its parameters."""

from collections.abc import Iterator

import numpy as np

from ...families.free import Parameters
from ...numerics.arrays import Array
from .. import textbook
from ..bench import Bench, BreakdownError, index_code, worst_entry
from ..reference import ExactStep
from ..transcript import Check


def _fit(bench: Bench, unaided: bool = False) -> Iterator[tuple[Parameters, ExactStep]]:
    """A fit from the given start or from its own, if it has one, and the exact step from there."""
    if not bench.has("search" if unaided else "fit"):
        return
    if not unaided:
        fitted = bench.run("fit", bench.start, bench.recipe.steps, steps=bench.recipe.steps)
    else:
        try:
            fitted = bench.ask("search", bench.recipe.components)
        except BreakdownError:
            return  # Its own starts may lead to a collapse. The law `domain` judges how it says so.
    if exact := bench.exact(fitted):
        yield fitted, exact


def _exact_code(bench: Bench, function: str, parameters: Parameters) -> str:
    return f"{function}(data, {bench.name(parameters)}, objective)"


def _posterior(bench: Bench, found: Array, code: str, at: Parameters, exact: ExactStep) -> Check:
    if found.shape != exact.posterior.shape:
        shape = exact.posterior.shape
        complaint = f"the responsibilities have shape {found.shape}, where {shape} is needed"
        return Check(complaint, 1.0, "≤", 0.0, 0.0, f"float({code}.shape != {shape})")
    # Relative, down to where a posterior no longer matters to any sum.
    slack = exact.tolerance * np.maximum(exact.posterior, 1e-3)
    row, k = index = worst_entry((found - exact.posterior) / slack)
    return Check(
        f"the responsibility of component {k + 1} for row {row + 1} is not the posterior",
        float(found[index]),
        "≈",
        float(exact.posterior[index]),
        float(slack[index]),
        f"{code}[{index_code(index)}]",
        f"{_exact_code(bench, 'e_step', at)}[0][{index_code(index)}]",
    )


def e_step(bench: Bench) -> Iterator[Check]:
    """The responsibilities are the posterior probabilities of the components, by Bayes' rule,
    and a predicted label is the most probable component."""
    bench.in_logarithms = True
    if bench.has("responsibilities"):
        exact = bench.well_posed(bench.start)
        found = bench.ask("responsibilities", bench.start)
        yield _posterior(bench, found, bench.name(found), bench.start, exact)
    for fitted, exact in _fit(bench):
        name = bench.name(fitted)
        for key in ("responsibilities", "inner_responsibilities"):
            if key in fitted:
                yield _posterior(bench, fitted[key], f"{name}[{key!r}]", fitted, exact)
        if "labels" in fitted:
            chosen = fitted["labels"].reshape(-1, 1) == np.arange(bench.recipe.components)
            best, given = exact.posterior.max(axis=1), (exact.posterior * chosen).sum(axis=1)
            row = int(np.argmax(best - given))
            posterior = f"{_exact_code(bench, 'e_step', fitted)}[0][{row}]"
            yield Check(
                f"the label of row {row + 1} is not its most probable component",
                float(given[row]),
                "≈",
                float(best[row]),
                exact.tolerance,
                f"{posterior}[int({name}['labels'][{row}])]",
                f"{posterior}.max()",
            )


def _likelihood(bench: Bench, found: Array, code: str, at: Parameters, exact: ExactStep) -> Check:
    return Check(
        "the reported log-likelihood is not that of the parameters",
        float(found),
        "≈",
        float(exact.densities.sum()),
        len(bench.data) * exact.tolerance,
        code,
        _exact_code(bench, "log_likelihood", at),
    )


def likelihood(bench: Bench) -> Iterator[Check]:
    """The reported log-likelihood is that of the returned parameters. A reported lower bound
    lies between the log-likelihoods before and after the last step."""
    if bench.has("log_likelihood"):
        exact = bench.well_posed(bench.start)
        found = bench.ask("log_likelihood", bench.start)
        yield _likelihood(bench, found, bench.name(found), bench.start, exact)
    for unaided in (False,) if bench.objective.reg_covar else (False, True):
        for fitted, exact in _fit(bench, unaided):
            if "log_likelihood" in fitted:
                code = f"{bench.name(fitted)}['log_likelihood']"
                yield _likelihood(bench, fitted["log_likelihood"], code, fitted, exact)
            # With a prior, a bound may include it, and with any constant.
            if "lower_bound" in fitted and not bench.objective.has_prior:
                yield from _lower_bound(bench, fitted, exact, unaided)


def _lower_bound(
    bench: Bench, fitted: Parameters, exact: ExactStep, unaided: bool
) -> Iterator[Check]:
    bound, code = float(fitted["lower_bound"]), f"{bench.name(fitted)}['lower_bound']"
    after, after_code = float(exact.densities.sum()), _exact_code(bench, "log_likelihood", fitted)
    slack = len(bench.data) * exact.tolerance
    if unaided or "steps" not in fitted:
        # The step before is unknown, and with reg_covar it may have been the higher one.
        if not bench.objective.reg_covar:
            complaint = "the reported lower bound is above the log-likelihood"
            yield Check(complaint, bound, "≤", after, slack, code, after_code)
        return
    earlier = iterate_before(bench, fitted, 1)
    ends = after, textbook.log_likelihood(bench.data, earlier, bench.objective)
    ends_code = f"sorted([{after_code}, {_exact_code(bench, 'log_likelihood', earlier)}])"
    yield Check(
        "the reported lower bound is not between the log-likelihoods around the last step",
        bound,
        "≈",
        min(max(bound, min(ends)), max(ends)),
        slack,
        code,
        f"np.clip({code}, *{ends_code})",
    )


def iterate_before(bench: Bench, fitted: Parameters, back: int) -> Parameters:
    """Where a fit from the bench's start was, ``back`` steps before its end."""
    limit = int(fitted["steps"]) - back
    return bench.run("fit", bench.start, limit, steps=limit) if limit > 0 else bench.start
