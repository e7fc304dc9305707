"""Laws that compare an implementation with itself, on the same problem put another way."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...families.free import Parameters, Units
from ...numerics.arrays import Array
from ..bench import Bench, BreakdownError
from ..reference import ExactStep
from ..transcript import Check

# Several steps may amplify a rounding error, as they do near a saddle.
_AMPLIFICATION = 10


def restart(bench: Bench) -> Iterator[Check]:
    """$k$ steps and then $m$ more equal $k + m$ steps, whether the fit is resumed or started
    afresh from the parameters that it returned. The same call gives the same answer."""
    k, m, start = bench.recipe.steps, 2, bench.start
    exact = bench.well_posed(start)
    if not bench.has("iterate"):
        first = bench.step(start)
        if bench.exact(first):
            bench.step(first)
        complaint = "{} differs when a step is repeated, after another"
        yield from bench.agreement(bench.step(start), first, exact.slack(), complaint, live=True)
        return
    halfway = bench.run("iterate", start, [k], steps=k)
    exact = bench.well_posed(bench.well_posed(halfway).end)
    whole, slack = bench.ask("iterate", start, [k + m]), exact.slack(_AMPLIFICATION)
    differs = f"{{}} after {k} + {m} steps, %s, is not that after {k + m}"
    afresh = bench.step(bench.step(halfway))
    yield from bench.agreement(afresh, whole, slack, differs % "restarted", live=True)
    resumed = bench.ask("iterate", start, [k, m])
    yield from bench.agreement(resumed, whole, slack, differs % "resumed", live=True)


def equivariance(bench: Bench) -> Iterator[Check]:
    """A step commutes with relabelling the components, reordering the rows, doubling the data,
    rescaling them by up to $10^{\\pm 6}$, and shifting them by up to $10^8$ standard deviations.
    Each is asked only where the declared objective has that symmetry."""
    data, start, objective = bench.data, bench.start, bench.objective
    exact = bench.well_posed(start)
    end, slack, rng = bench.step(start), exact.slack(2), bench.rng
    if "weights" in start:
        yield from _relabelled(bench, end, slack)
    rearranged = {"the rows are reordered": rng.permutation(data)}
    if not objective.has_prior:
        rearranged["every row is doubled"] = np.concatenate([data, data])
    for change, other in rearranged.items():
        again = bench.step(start, other)
        yield from bench.agreement(again, end, slack, f"{{}} changes when {change}", live=True)

    same = np.ones(data.shape[1])
    centred = not (objective.mean_count and np.any(objective.mean))
    if centred and not (objective.reg_covar or np.any(objective.scatter)):
        scale = float(rng.choice([1e-6, 1e-3, 1e3, 1e6]))
        uneven = same if objective.covariance_type == "spherical" else rng.uniform(1, 10, len(same))
        units = Units(0 * same, scale * uneven)
        yield from _in_units(bench, end, slack, units, f"scaled by about {scale:g}")
    if not objective.mean_count:
        # Half of the digits go to the shift. Raw moments would lose all of them.
        far = 10.0 ** round(-math.log10(bench.epsilon) / 2)
        yield from _in_units(
            bench, end, _shifted(bench, exact, far), Units(far * same, same), f"shifted by {far:g}"
        )


def _shifted(bench: Bench, exact: ExactStep, shift: float) -> Parameters:
    """The slack for data that were themselves rounded at the size of ``shift``."""
    share = min(1e3 * bench.epsilon * shift * exact.reach, 0.1)
    return exact.slack(2 + share / exact.tolerance)


def _relabelled(bench: Bench, end: Parameters, slack: Parameters) -> Iterator[Check]:
    tied = bench.objective.covariance_type == "tied"

    def rolled(parameters: Parameters, places: int) -> Parameters:
        return {
            name: parameters[name] if tied and name == "covariances" else np.roll(values, places, 0)
            for name, values in bench.parameters(parameters).items()
        }

    moved = bench.step(rolled(bench.start, 1))
    shared = "v if n == 'covariances' else " * tied
    code = f"{{n: {shared}np.roll(v, -1, axis=0) for n, v in {bench.name(moved)}.items()}}"
    bench.transcript.add("relabelled", back := rolled(moved, -1), code)
    complaint = "{} changes when the components are relabelled"
    yield from bench.agreement(back, end, slack, complaint, live=True)


def _in_units(
    bench: Bench, end: Parameters, slack: Parameters, units: Units, change: str
) -> Iterator[Check]:
    data: Array = units.shift + units.scale * bench.data
    try:
        moved = bench.step(bench.model.convert(bench.start, units), data)
    except BreakdownError as breakdown:
        complaint = f"on data {change}, {breakdown.check.complaint}"
        raise BreakdownError(replace(breakdown.check, complaint=complaint)) from breakdown
    # Going back is affine, entry by entry, but for an intercept, which takes in the slopes.
    zero = {name: np.zeros(shape) for name, shape in bench.model.shapes.items()}
    offsets = bench.model.convert(zero, units.inverse)
    linear = units.inverse._replace(shift=0 * units.shift)
    factors = bench.model.convert({name: 1 + values for name, values in zero.items()}, linear)
    inputs = bench.name(offsets, "offsets"), bench.name(factors, "factors"), bench.name(moved)
    code = "{{n: {0}[n] + {1}[n] * {2}[n] for n in {0}}}".format(*inputs)
    if "slopes" in moved and units.shift.any():
        lines = f"{inputs[2]}['intercepts'] + {units.shift[0]} * ({inputs[2]}['slopes'].sum(1) - 1)"
        code += f" | {{'intercepts': {lines}}}"
    back = bench.model.convert(bench.parameters(moved), units.inverse)
    bench.transcript.add("converted_back", back, code)
    complaint = f"{{}} changes when the data are {change}"
    yield from bench.agreement(back, end, slack, complaint, live=True)
