"""Laws that compare an implementation with itself, on the same problem put another way."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ... import about, always, among
from ...families.free import Parameters, Units
from ..answers import BreakdownError
from ..case import Case
from ..law import MODEST, law
from ..transcript import Assertion, record

# Several steps may amplify a rounding error, as they do near a saddle.
_AMPLIFICATION = 10


@about(id="restart", title="k steps and then m equal k + m", cases=10)
@always(**MODEST | {"separation": among(2.0)}, steps=among(1, 2, 12, 40))
@law
def restart(case: Case) -> Iterator[Assertion]:
    """$k$ steps and then $m$ more equal $k + m$ steps, whether the fit is resumed or started
    afresh from the parameters that it returned. The same call gives the same answer."""
    k, m, start = case.recipe.steps, 2, case.start
    exact = case.well_posed(start)
    if not case.has("iterate"):
        first = case.step(start)
        if case.exact(first):
            case.step(first)
        complaint = "{} differs when a step is repeated, after another"
        yield from case.agreement(case.step(start), record(first), exact.slack(), complaint)
        return
    halfway = case.run("iterate", start, [k], steps=k)
    exact = case.well_posed(case.well_posed(halfway).end)
    whole, slack = record(case.ask("iterate", start, [k + m])), exact.slack(_AMPLIFICATION)
    differs = f"{{}} after {k} + {m} steps, %s, is not that after {k + m}"
    afresh = case.step(case.step(halfway))
    yield from case.agreement(afresh, whole, slack, differs % "restarted")
    resumed = case.ask("iterate", start, [k, m])
    yield from case.agreement(resumed, whole, slack, differs % "resumed")


@about(id="equivariance", title="Labels, order and units do not matter", cases=6, replicates=4)
@always(**MODEST)
@law
def equivariance(case: Case) -> Iterator[Assertion]:
    """A step commutes with relabelling the components, reordering the rows, doubling the data,
    rescaling them by up to $10^{\\pm 6}$, and shifting them by up to $10^8$ standard deviations.
    Each is asked only where the declared objective has that symmetry."""
    exact, book, k = case.well_posed(case.start), record(case.textbook), case.recipe.components
    end, slack = record(case.step(case.start)), exact.slack(2)
    if k > 1:
        moved = case.step(case.textbook.relabel(case.start, [k - 1, *range(k - 1)]))
        back = case.keep("relabelled", book.relabel(moved, [*range(1, k), 0]))
        yield from case.agreement(back, end, slack, "{} changes when the components are relabelled")
    for change, other in case.family.rearrangements(case.data, case.rng).items():
        again = case.step(case.start, other)
        yield from case.agreement(again, end, slack, f"{{}} changes when {change}")

    def in_units(units: Units, change: str, slack: Parameters) -> Iterator[Assertion]:
        start = case.textbook.convert(case.start, units.shift, units.scale)
        try:
            moved = case.step(start, units.shift + units.scale * case.data)
        except BreakdownError as breakdown:
            complaint = f"on data {change}, {breakdown.assertion.complaint}"
            raise BreakdownError(replace(breakdown.assertion, complaint=complaint)) from breakdown
        back = case.keep("back", book.convert(moved, units.inverse.shift, units.inverse.scale))
        yield from case.agreement(back, end, slack, f"{{}} changes when the data are {change}")

    same, symmetries = np.ones(case.data.shape[1]), case.family.symmetries
    if "scale" in symmetries:
        scale = float(case.rng.choice([1e-6, 1e-3, 1e3, 1e6]))
        uneven = case.rng.uniform(1, 10, len(same)) if "column scales" in symmetries else same
        yield from in_units(Units(0 * same, scale * uneven), f"scaled by about {scale:g}", slack)
    # Half of the digits go to the shift. Raw moments would lose all of them.
    far = 10.0 ** round(-math.log10(case.epsilon) / 2)
    if "shift" in symmetries:
        # The shifted data are themselves rounded.
        slack = exact.slack(2 + min(1e3 * case.epsilon * far * exact.reach, 0.1) / exact.tolerance)
        yield from in_units(Units(far * same, same), f"shifted by {far:g}", slack)
