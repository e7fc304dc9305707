"""The one statistical law: that EM estimates the parameters which the data came from."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from ...claims.premises import require
from ...families.free import Dataset, FreeModel
from ...numerics.arrays import Array, norm
from .. import textbook
from ..bench import Bench
from ..transcript import Check
from .domain import membership

_MOST_STEPS = 60
# In standard errors: what the iteration may have left to go, and a move that counts as none.
_UNFINISHED, _STILL = 0.5, 0.01


def consistency(bench: Bench) -> Iterator[Check]:
    r"""From a start near the truth, the iteration ends within sampling error of it, with
    probability $1 - \delta$. That error is measured by the observed information, and bounded by
    the $\chi^2$ quantile at 0.999, plus the pull of any declared regularisation or prior."""
    model, truth = bench.model, bench.model.pack(bench.truth)
    frame, missing, _ = model.information(truth, Dataset(bench.data))
    fractions, axes = np.linalg.eigh(missing)
    require(fractions[-1] < 0.9, "the information at the truth is well conditioned")
    whitener = np.sqrt(len(bench.data) * (1 - fractions))[:, None] * (axes.T @ np.linalg.inv(frame))
    pull = float(norm(whitener @ _drift(bench) / (1 - fractions)))
    bound = float(np.sqrt(chdtri(model.size, 0.001))) + _UNFINISHED + 2 * pull

    point, last_move = bench.start, np.nan
    for count in range(_MOST_STEPS):
        before, point = point, bench.step(point)
        yield from (check for check in membership(bench, point) if not check.holds)
        move = float(norm(whitener @ (model.pack(point) - model.pack(before))))
        error = float(norm(whitener @ (model.pack(point) - truth)))
        # The rest of a geometric series. It can miss a slow mode, so a failure must wait longer.
        nearly_done = move**2 < _UNFINISHED * (last_move - move)
        if (nearly_done and error <= bound) or move < _STILL or (count > 10 and move >= last_move):
            break
        last_move = move
    else:
        require(False, f"the iteration settles within {_MOST_STEPS} steps")

    flat = f"np.concatenate([{bench.name(point)}[n].ravel() for n in {list(model.shapes)}])"
    offset = f"{flat}[{_places(model)}] - {bench.name(truth, 'truth')}"
    yield Check(
        "the estimate is farther from the truth, in standard errors, than sampling explains",
        error,
        "≤",
        bound,
        0.0,
        f"np.linalg.norm({bench.name(whitener, 'whitener')} @ ({offset}))",
    )


def _drift(bench: Bench) -> Array:
    """What the declared regularisation or prior adds to one step from the truth."""
    plain = textbook.Objective(bench.objective.covariance_type)
    if bench.objective == plain:
        return np.zeros(bench.model.size)
    declared = bench.well_posed(bench.truth)
    bare = textbook.maximiser(bench.data, bench.truth, declared.posterior, plain)
    return bench.model.pack(declared.end) - bench.model.pack(bare)


def _places(model: FreeModel) -> list[int]:
    """Where each entry of θ lies among the named parameters, so that a script can pack them."""
    numbered, count = {}, 0
    for name, shape in model.shapes.items():
        numbered[name] = count + np.arange(np.prod(shape), dtype=float).reshape(shape)
        count += numbered[name].size
    return [int(place) for place in model.pack(numbered)]
