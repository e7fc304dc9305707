"""The law that an answer is a point of the parameter space, however awkward the data."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...families.free import Parameters
from .. import textbook
from ..bench import Bench, BreakdownError
from ..transcript import Check


def membership(bench: Bench, answer: Parameters) -> Iterator[Check]:
    """Stop at the first of these that fails: each takes the earlier ones for granted."""
    name, objective = bench.name(answer), bench.objective
    slack = 1e3 * bench.epsilon + 1e-9
    if "weights" in answer:
        weights, code = answer["weights"], f"{name}['weights']"
        yield Check("a weight is negative", -weights.min(), "≤", 0.0, 0.0, f"-{code}.min()")
        yield Check(
            "the weights do not sum to one", weights.sum(), "≈", 1.0, slack, f"{code}.sum()"
        )
    variances = textbook.variances_of(answer, objective)
    code = f"variances_of({name}, objective).min()"
    yield Check("a variance is not positive", 0.0, "<", variances.min(), 0.0, "0.0", code)
    each = textbook.correlations_of(answer, objective)
    code = f"correlations_of({name}, objective)"
    # Variances that are nothing but rounding leave their correlations arbitrary.
    size = np.abs(np.nan_to_num(bench.data)).max()
    slack += 64 * bench.epsilon * min(size**2 / variances.min(), 1e200)
    skew = np.abs(each - each.swapaxes(1, 2)).max()
    skew_code = f"np.abs({code} - {code}.swapaxes(1, 2)).max()"
    yield Check("a covariance is not symmetric", skew, "≈", 0.0, slack, skew_code)
    least, code = np.linalg.eigvalsh(each).min(), f"np.linalg.eigvalsh({code}).min()"
    yield Check("a covariance is not positive definite", 0.0, "≤", least, slack, "0.0", code)


def _precisions(bench: Bench, fitted: Parameters) -> Iterator[Check]:
    if "precisions" not in fitted or not (exact := bench.exact(fitted)):
        return
    name, matrix = bench.name(fitted), bench.objective.covariance_type in ("full", "tied")
    product = f"{name}['precisions'] {'@' if matrix else '*'} {name}['covariances']"
    if matrix:
        error = fitted["precisions"] @ fitted["covariances"] - np.eye(bench.recipe.dimensions)
    else:
        error = fitted["precisions"] * fitted["covariances"] - 1
    yield Check(
        "the precisions are not the inverses of the covariances",
        np.abs(error).max(),
        "≈",
        0.0,
        exact.tolerance,
        f"np.abs({product} - {f'np.eye({bench.recipe.dimensions})' if matrix else 1}).max()",
    )


def domain(bench: Bench) -> Iterator[Check]:
    """Weights lie on the simplex and covariances are positive definite, or else the
    implementation refuses with an exception. That holds on ties, constant and collinear columns,
    remote outliers and tiny samples too. A step on ordinary data may not be refused."""
    calls: list[tuple[Any, ...]] = [("step", bench.start)]
    calls += [("fit", bench.start, bench.recipe.steps), ("search", bench.recipe.components)]
    for method, *arguments in calls:
        if not bench.has(method):
            continue
        ordinary = method == "step" and bench.recipe.flaw == "none" and bench.exact(bench.start)
        bench.refusable = not ordinary
        try:
            answer = bench.ask(method, *arguments)
        except BreakdownError as breakdown:
            if ordinary or not breakdown.refusal:
                raise
            # A refusal is one of the two outcomes that the law allows, so the case counts.
            yield replace(breakdown.check, found=0.0)
            continue
        yield from membership(bench, answer)
        yield from _precisions(bench, answer)
