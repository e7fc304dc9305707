"""Which parameters EM corrects most slowly."""

from dataclasses import replace

import numpy as np

from ..families.free import Units
from ..numerics.arrays import norm
from .limit import Limit


def slow_direction(limit: Limit) -> dict[str, float]:
    """The main entries of the slowest direction, in standard errors, the largest being 1.

    Where there are no standard errors, each entry is measured in standardised units.
    """
    problem = limit.problem
    if limit.slowest is None or not limit.rate or limit.rate < 1e-9:
        return {}
    if limit.errors is None:
        same = np.ones_like(problem.units.scale)
        bare = replace(problem, units=Units(0 * same, same))
        loadings = bare.changes(limit.theta, limit.slowest)[list(problem.labels)]
    else:
        loadings = limit.offsets(limit.theta + limit.slowest * 1e-3 / norm(limit.slowest))
    if not loadings.any():
        return {}
    # Rounding first lets the order of the labels, not noise, settle a tie such as two weights.
    order = np.argsort(-np.round(np.abs(loadings) / np.abs(loadings).max(), 6), kind="stable")[:8]
    words, loadings = list(problem.labels.values()), loadings / loadings[order[0]]
    return {words[i]: float(loadings[i]) for i in order if abs(loadings[i]) >= 0.1}
