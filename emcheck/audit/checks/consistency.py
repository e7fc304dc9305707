"""The one statistical law: that EM estimates the parameters which the data came from."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from ... import about, among, with_probability
from ...claims.premises import require
from ...engine.information import information_by_differences
from ...families.free import FreeModel, Information
from ...numerics.arrays import Array, norm
from ..law import law
from ..textbook_case import TextbookCase
from ..transcript import Assertion, numpy, record
from .domain import violations

_MOST_STEPS = 60
# In standard errors: what the iteration may have left to go, and a move that counts as none.
_UNFINISHED, _STILL = 0.5, 0.01


@about(id="consistency", title="The estimate is near the truth", cases=1)
@with_probability(rows=among(1_000), separation=among(6.0), delta=among(0.5))
@law
def consistency(case: TextbookCase) -> Iterator[Assertion]:
    r"""From a start near the truth, the iteration ends within sampling error of it, with
    probability $1 - \delta$. That error is measured by the observed information, and bounded by
    the $\chi^2$ quantile at 0.999, plus the pull of any declared regularisation or prior."""
    model, truth = case.model, case.model.pack(case.truth)
    frame, missing, _ = _information(case, truth)
    fractions, axes = np.linalg.eigh(missing)
    require(fractions[-1] < 0.9, "the information at the truth is well conditioned")
    whitener = np.sqrt(len(case.data) * (1 - fractions))[:, None] * (axes.T @ np.linalg.pinv(frame))
    pull = float(norm(whitener @ _drift(case) / (1 - fractions)))
    bound = float(np.sqrt(chdtri(len(fractions), 0.001))) + _UNFINISHED + 2 * pull

    point, last_move = case.start, np.nan
    for count in range(_MOST_STEPS):
        before, point = point, case.step(point)
        yield from violations(case, point)
        move = float(norm(whitener @ (model.pack(point) - model.pack(before))))
        error = float(norm(whitener @ (model.pack(point) - truth)))
        # The rest of a geometric series. It can miss a slow mode, so a failure must wait longer.
        nearly_done = move**2 < _UNFINISHED * (last_move - move)
        if (nearly_done and error <= bound) or move < _STILL or (count > 10 and move >= last_move):
            break
        last_move = move
    else:
        require(False, f"the iteration settles within {_MOST_STEPS} steps")

    flat = numpy.concatenate([record(point)[name].ravel() for name in model.shapes])
    distance = numpy.linalg.norm(record(whitener) @ (flat[_places(model)] - truth))
    complaint = "the estimate is farther from the truth, in standard errors, than sampling explains"
    yield Assertion(complaint, distance, "≤", bound)


def _information(case: TextbookCase, theta: Array) -> Information:
    model, data = case.model, case.family.dataset(case.data)
    if exact := model.information(theta, data):
        return exact
    free = model.boundary.directions(theta, np.zeros(len(theta), dtype=bool))
    return information_by_differences(model, data, model.sweep_on(data), theta, free)[0]


def _drift(case: TextbookCase) -> Array:
    """What the declared regularisation or prior adds to one step from the truth."""
    if not case.family.declared:
        return np.zeros(case.model.size)
    declared = case.well_posed(case.truth)
    bare = case.plain.textbook.m_step(case.data, case.truth, declared.posterior)
    return case.model.pack(declared.end) - case.model.pack(bare)


def _places(model: FreeModel) -> list[int]:
    """Where each entry of θ lies among the named parameters, so that a script can pack them."""
    numbered, count = {}, 0
    for name, shape in model.shapes.items():
        numbered[name] = count + np.arange(np.prod(shape), dtype=float).reshape(shape)
        count += numbered[name].size
    return [int(place) for place in model.pack(numbered)]
