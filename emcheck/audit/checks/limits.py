"""Laws on where the iteration ends, how fast it gets there, and what it says when it stops."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...claims.premises import require
from ...families.free import Parameters
from ...numerics.arrays import Array
from .. import textbook
from ..bench import Bench, index_code, worst_entry
from ..reference import ExactStep
from ..transcript import Check
from .reports import iterate_before

#: A fit may be called converged while its error is less than the statistical one.
_STANDARD_ERRORS = 1.0


def _derivative(
    bench: Bench, theta: Array, direction: Array, rest: ExactStep, rate: float | None
) -> Check:
    """The step's response along ``direction``, which is the slowest one if ``rate`` is given."""
    model, h = bench.model, bench.epsilon**0.25
    origin, ahead = model.unpack(theta), model.unpack(theta + direction)
    # In the least stable direction of a thin covariance, a yardstick is too long a step.
    thinness = np.linalg.eigvalsh(textbook.correlations_of(origin, bench.objective)).min()
    direction = direction * (h * thinness / rest.distance(origin, ahead))
    up, down = (model.unpack(theta + sign * direction) for sign in (1, -1))
    exact = [bench.well_posed(each).end for each in (up, down)]
    found = [bench.step(each) for each in (up, down)]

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
    above, below = (f"{bench.name(each)}[{name!r}][{index_code(index)}]" for each in found)
    what = bench.words(name, index)
    return Check(
        f"the rate at which {what} converges is not the largest fraction of missing information"
        if plain
        else f"the derivative of the step in {what} is not that of EM at its fixed point",
        float(made[name][index] / run),
        "≈",
        rate if plain and rate is not None else float(due[name][index] / run),
        slack,
        f"({above} - {below}) / {run!r}",
    )


def rate(bench: Bench) -> Iterator[Check]:
    """At a fixed point, a step multiplies the slowest error by the largest fraction of missing
    information, and its derivative in any other direction is EM's too."""
    limit = bench.summit(bench.start)
    rest = bench.well_posed(bench.model.unpack(limit.theta))
    assert limit.slowest is not None
    assert limit.deviations is not None
    anywhere = bench.rng.standard_normal(len(limit.theta)) @ limit.deviations
    yield from [
        _derivative(bench, limit.theta, limit.slowest, rest, limit.rate),
        _derivative(bench, limit.theta, anywhere, rest, None),
    ]


def converged(bench: Bench) -> Iterator[Check]:
    """A fit that is called converged is within one standard error, in every parameter, of the
    fixed point that EM would reach from it."""
    steps = bench.recipe.steps
    fitted = bench.run("fit", bench.start, steps, steps=steps)
    require(bool(fitted.get("converged", False)), "the fit is called converged")
    limit = bench.summit(fitted)
    assert limit.errors is not None
    top, errors = bench.model.unpack(limit.theta), limit.problem.by_name(limit.errors)
    # A lone weight is fixed at one, and has no standard error.
    offsets = {n: (fitted[n] - top[n]) / errors[n] for n in top if errors[n].all()}
    name = max(offsets, key=lambda each: float(np.abs(offsets[each]).max()))
    index, answer = worst_entry(offsets[name]), bench.name(fitted)
    when = ""
    if "steps" in fitted:
        taken = int(fitted["steps"])
        when = f" at its iteration limit of {steps}" if taken >= steps else f" after {taken} steps"
    entry = f"{answer}[{name!r}][{index_code(index)}]"
    yield Check(
        f"called converged{when}, with {bench.words(name, index)} this many standard errors "
        "from the fixed point",
        abs(float(offsets[name][index])),
        "≤",
        _STANDARD_ERRORS,
        0.0,
        f"{answer}['converged'] * abs({entry} - {top[name][index]}) / {errors[name][index]}",
    )


def stopping_rule(bench: Bench) -> Iterator[Check]:
    """The flag follows the implementation's own rule. A fit that is called converged gained no
    more than its tolerance in one of its last two steps, and any other used its whole limit."""
    limit = bench.recipe.steps
    fitted = bench.run("fit", bench.start, limit, steps=limit)
    require({"converged", "steps", "tolerance"} <= fitted.keys(), "the fit reports its rule")
    name, taken = bench.name(fitted), int(fitted["steps"])
    if not fitted["converged"]:
        complaint = "a fit that is not called converged stopped short of its iteration limit"
        code = f"{limit} * (1 - {name}['converged'])"
        yield Check(complaint, limit, "≤", taken, 0.0, code, f"{name}['steps']")
        return
    exact = bench.well_posed(fitted)
    path = [fitted, *(iterate_before(bench, fitted, back) for back in (1, 2) if back <= taken)]
    # A rule may watch the objective or the likelihood alone.
    measures = [textbook.log_likelihood, *[textbook.height] * bench.objective.has_prior]
    gains, codes = [], []
    for measure in measures:
        gains += [a - b for a, b in pairwise(measure(bench.data, p, bench.objective) for p in path)]
        heights = (f"{measure.__name__}(data, {bench.name(p)}, objective)" for p in path)
        codes += [f"{a} - {b}" for a, b in pairwise(heights)]
    when = f"at its iteration limit of {limit}" if taken >= limit else f"after {taken} steps"
    yield Check(
        f"called converged {when}, while each step gained more log-likelihood than its tolerance",
        min(gains, default=0.0),
        "≤",
        float(fitted["tolerance"]),
        len(bench.data) * exact.tolerance,
        f"{name}['converged'] * ({name}['steps'] <= {taken}) * min([{', '.join(codes)}])",
        f"{name}['tolerance']",
    )
