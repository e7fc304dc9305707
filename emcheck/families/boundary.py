"""The edges of a parameter space, on which a maximum may lie: a probability of 0, say."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Mask
from .constraints import SIMPLEX, UNIT, Parameter

#: One EM step from θ, and the mean log-likelihood at θ. Both carry a batch axis.
Sweep = Callable[[Array], tuple[Array, Array]]

# Only an entry this near its edge is tested, and its growth is measured this near.
_NEAR, _PROBE = 1e-4, 1e-8


class Edges(NamedTuple):
    """Which entries of θ rest on an edge, and the factor by which EM multiplies a gap there."""

    held: Mask
    growth: Array

    @property
    def escaping(self) -> Mask:
        """The likelihood rises away from these, although EM moves them little or not at all."""
        return self.growth > 1 + 1e-6


class Boundary:
    """What the declared constraints say about each entry of θ, which has no batch axis."""

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        declared = list(parameters)
        sizes = [parameter.size for parameter in declared]
        self.fixed = np.repeat([parameter.fixed for parameter in declared], sizes)
        #: The entries that may rest on 0, and those that may also rest on 1.
        self.closed = np.repeat([parameter.closed for parameter in declared], sizes) & ~self.fixed
        self.unit = self.closed & np.repeat([p.constraint is UNIT for p in declared], sizes)
        #: Each set of entries that sums to 1 has a row in one of these tables.
        self.simplices = [
            np.arange(end - p.size, end).reshape(-1, p.shape[-1])
            for p, end in zip(declared, np.cumsum(sizes), strict=True)
            if p.closed and not p.fixed and p.constraint is SIMPLEX
        ]
        self.exists = bool(self.closed.any())

    def gaps(self, theta: Array) -> Array:
        """How far each entry is from its nearest edge; infinite if it has none."""
        nearest = np.where(self.unit, np.minimum(theta, 1 - theta), theta)
        return np.where(self.closed, nearest, np.inf)

    def with_gaps(self, theta: Array, which: Mask, gaps: Array | float) -> Array:
        placed = np.where(self.unit & (theta > 0.5), 1 - gaps, gaps)
        return self._normalised(np.where(which, placed, theta))

    def pull_inside(self, leap: Array, anchor: Array) -> Array:
        """An extrapolation, cut short so that no gap is under a hundredth of the anchor's."""
        leap = np.where(self.closed, np.maximum(leap, anchor / 100), leap)
        return self._normalised(np.where(self.unit, np.minimum(leap, 1 - (1 - anchor) / 100), leap))

    def _normalised(self, theta: Array) -> Array:
        for rows in self.simplices:
            theta[rows] /= theta[rows].sum(axis=1, keepdims=True)
        return theta

    def directions(self, theta: Array, held: Mask) -> Array:
        """A basis, as rows, of the changes that keep the constraints and the ``held`` entries."""
        basis, free = np.eye(len(theta)), ~(held | self.fixed)
        for rows in self.simplices:
            largest = rows[np.arange(len(rows)), theta[rows].argmax(axis=1)]
            basis[rows, largest[:, None]] = -1.0
            free[largest] = False
        return np.asarray(basis[free])

    def edges(self, sweep: Sweep, theta: Array) -> Edges:
        """At a fixed point. A small entry is on its edge if the likelihood does not need it."""
        gaps = self.gaps(theta)
        held = gaps < _NEAR
        if not held.any():
            return Edges(held, np.zeros(len(theta)))
        level = sweep(theta[None])[1][0]

        def needless(which: Mask) -> bool:
            nearer = self.with_gaps(theta, which, gaps / 1e3)
            return bool(sweep(nearer[None])[1][0] >= level - 1e-11 * (1 + abs(level)))

        if not needless(held):
            for i in np.flatnonzero(held):
                held[i] = needless(np.arange(len(theta)) == i)
        # A difference of two probes, so that a pseudo-count in the step is not taken for growth.
        near, far = (sweep(self.with_gaps(theta, held, k * _PROBE)[None])[0][0] for k in (1, 2))
        return Edges(held, np.where(held, np.abs(far - near) / _PROBE, 0.0))
