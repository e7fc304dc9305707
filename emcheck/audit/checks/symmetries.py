"""Laws that compare an implementation with itself, on the same problem put another way."""

import math
from collections.abc import Iterator

import numpy as np

from ... import about, always, among, require
from ...families.free import Parameters, Units
from ..answers import prefixed
from ..law import MODEST, law
from ..reference import exact_step
from ..textbook_case import TextbookCase
from ..transcript import Assertion, record

# Several steps may amplify a rounding error, as they do near a saddle.
_AMPLIFICATION = 10
# A shift in standard deviations, and the error that float32 may then cause, in yardsticks.
_FLOAT32_SHIFT, _FLOAT32_ERROR = 3e3, 0.02


@about(id="restart", title="k steps and then m equal k + m", cases=10)
@always(**MODEST | {"separation": among(2.0)}, steps=among(1, 2, 12, 40))
@law
def restart(case: TextbookCase) -> Iterator[Assertion]:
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
def equivariance(case: TextbookCase) -> Iterator[Assertion]:
    """A step commutes with relabelling the components, reordering the rows, doubling the data,
    rescaling them by up to $10^{\\pm 6}$, and shifting them by up to $10^8$ standard deviations.
    Each is asked only where the declared objective has that symmetry."""
    exact, book, k = case.well_posed(case.start), record(case.textbook), case.recipe.components
    end, slack = record(case.step(case.start)), exact.slack(2)
    if k > 1:
        moved = case.step(case.textbook.relabel(case.start, [k - 1, *range(k - 1)]))
        back = case.keep("relabelled", book.relabel(moved, [*range(1, k), 0]))
        yield from case.agreement(back, end, slack, "{} changes when the components are relabelled")
    for change, (other, keywords) in case.family.rearrangements(case.data, case.rng).items():
        if case.implementation.clip("rows", len(other)) >= len(other):
            again = case.step(case.start, other, **keywords)
            yield from case.agreement(again, end, slack, f"{{}} changes when {change}")

    def in_units(units: Units, change: str, slack: Parameters) -> Iterator[Assertion]:
        start = case.textbook.convert(case.start, units.shift, units.scale)
        with prefixed(f"on data {change}"):
            moved = case.step(start, units.shift + units.scale * case.data)
        back = case.keep("back", book.convert(moved, units.inverse.shift, units.inverse.scale))
        yield from case.agreement(back, end, slack, f"{{}} changes when the data are {change}")

    clip = case.implementation.clip
    same, symmetries = np.ones(case.data.shape[1]), case.family.symmetries
    if "scale" in symmetries:
        scale = clip("scale", float(case.rng.choice([1e-6, 1e-3, 1e3, 1e6])))
        uneven = case.rng.uniform(1, 10, len(same)) if "column scales" in symmetries else same
        factors = np.array([clip("scale", factor) for factor in scale * uneven])
        yield from in_units(Units(0 * same, factors), f"scaled by about {scale:g}", slack)
    # Half of the digits go to the shift. Raw moments would lose all of them.
    far = clip("shift", 10.0 ** round(-math.log10(case.epsilon) / 2))
    if "shift" in symmetries:
        # The shifted data are themselves rounded.
        slack = exact.slack(
            2 + min(1e3 * case.epsilon * abs(far) * exact.reach, 0.1) / exact.tolerance
        )
        yield from in_units(Units(far * same, same), f"shifted by {far:g}", slack)


@about(id="float32", title="Single precision does not cancel", cases=8)
@always(components=among(1, 2, 3), dimensions=among(1, 2, 3), rows=among(100, 400))
@law
def float32(case: TextbookCase) -> Iterator[Assertion]:
    """On float32 data that lie 3,000 standard deviations from zero, a step is right to within 2%.
    They have digits enough for that, but E[x²] − E[x]² loses them all."""
    same = np.ones(case.data.shape[1])
    shift = case.implementation.clip("shift", _FLOAT32_SHIFT) * same
    data, start = (
        (case.data + shift).astype(np.float32),
        case.textbook.convert(case.start, shift, same),
    )
    exact = exact_step(case.family, data - shift, case.start, float(np.finfo(float).eps))
    require(exact is not None and exact.densities.min() > -60, "the step is well posed in float32")
    assert exact is not None
    circumstance = f"on float32 data around {shift[0]:g}"
    with prefixed(circumstance):
        moved = case.step(start, data)
    back = case.keep("back", record(case.textbook).convert(moved, -shift, same))
    # Against its own step in float64, so that a step which is not EM's fails `m-step` alone.
    end, slack = (
        record(case.step(case.start, data - shift)),
        exact.slack(_FLOAT32_ERROR / exact.tolerance),
    )
    yield from case.agreement(back, end, slack, f"{circumstance}, {{}} is lost to rounding")
