"""Expectations over patterns of missing cells; `models.missing_covariates.patterns` says how.

``cumulants`` are the first four of each τⱼ at each node, ``(points, 4, p, nodes)``.
"""

from ..numerics.arrays import Array
from .compiler import kernel
from .elementary import exp
from .tiles import add_weighted, clear, project


@kernel
def tilt(theta: Array, missing: float, nodes: Array, cumulants: Array, transform: Array) -> None:
    """Fill the cumulants under the weight e^(−tS), and ``transform`` with its mean."""
    for point in range(len(theta)):
        mean, own = transform[point], cumulants[point]
        for i in range(len(nodes)):
            mean[i] = exp(-nodes[i])
        for j in range(theta.shape[1]):
            square = theta[point, j] ** 2
            for i in range(len(nodes)):
                odds = missing * exp(-nodes[i] * square)
                own[0, j, i] = odds / (1 - missing + odds)
                mean[i] *= 1 - missing + odds
            for i in range(len(nodes)):
                chance = own[0, j, i]
                own[1, j, i] = variance = chance * (1 - chance)
                own[2, j, i] = variance * (1 - 2 * chance)
                own[3, j, i] = variance * (1 - 6 * variance)


@kernel
def expect_product(
    cumulants: Array,
    transform: Array,
    widths: Array,
    sums: tuple[Array, Array, Array],
    factors: int,
    out: Array,
    at_nodes: Array,
    slopes: Array,
) -> None:
    """E[τⱼ·product] for each j, and then E[product], as the rows of ``out``.

    The product is of the first ``factors`` sums, each given as its terms ``(2, points, p)`` if
    missing and if observed. A subset of the factors is written as a bit mask.
    """
    p, count = cumulants.shape[2:]
    joint, moments, totals = at_nodes[:8], at_nodes[8:], slopes[8]
    every = (1 << factors) - 1
    for point in range(len(out)):
        for j in range(p):
            slopes[0, j] = 1.0
        for i in range(count):
            moments[0, i] = widths[i] * transform[point, i]
        for subset in range(1, every + 1):
            lowest, order = subset & -subset, (subset & 1) + (subset >> 1 & 1) + (subset >> 2)
            factor = sums[lowest >> 1]
            constant = 0.0
            for j in range(p):
                slope = factor[0, point, j] - factor[1, point, j]
                slopes[subset, j] = slope * slopes[subset - lowest, j]
                constant += factor[1, point, j]
            project(cumulants[point, order - 1], slopes[subset], joint[subset])
            for i in range(count if order == 1 else 0):
                joint[subset, i] += constant
            # A moment is a sum over the blocks that may hold its lowest factor.
            clear(moments[subset])
            for block in range(lowest, subset + 1):
                if block & lowest and block & subset == block:
                    for i in range(count):
                        moments[subset, i] += joint[block, i] * moments[subset - block, i]

        # τⱼ is one more factor, whose joint cumulants with the sums come from coordinate j alone.
        clear(out[point])
        for subset in range(every + 1):
            order = (subset & 1) + (subset >> 1 & 1) + (subset >> 2)
            clear(totals)
            add_weighted(cumulants[point, order], moments[every - subset], totals)
            for j in range(p):
                out[point, j] += totals[j] * slopes[subset, j]
        mean = 0.0
        for i in range(count):
            mean += moments[every, i]
        out[point, p] = mean
