"""Exact expectations over all 2ᵖ patterns of missing cells, in time linear in p.

With S = 1 + ‖θ_τ‖², 1/Sᵏ = ∫ tᵏ⁻¹·e^(−tS) dt/(k − 1)!. Under that integral the τⱼ are independent
Bernoulli variables with odds ε·e^(−tθⱼ²)/(1 − ε), so moments of sums follow from cumulants.
"""

import math
from functools import lru_cache

import numpy as np

from ...kernels.compiler import dense
from ...kernels.patterns import expect_product, tilt
from ...kernels.tiles import LANES, aligned_empty
from ...numerics.arrays import Array

_SPACING, _FIRST = 0.25, -3.5


@lru_cache
def _quadrature(count: int) -> tuple[Array, Array]:
    """Nodes t, and rows of weights for ∫ dt/t, and for ∫ tᵏ⁻¹ dt/(k − 1)! with k = 1, 2 and 3."""
    # Even in log t up to t = 50, except that the nodes race to zero below 1/S.
    u = _FIRST + _SPACING * np.arange(count)
    nodes = 50 * np.exp(u - np.exp(-u) - (_FIRST + _SPACING * count))
    return nodes, _SPACING * (1 + np.exp(-u)) * nodes ** np.arange(4)[:, None] / [
        [1],
        [1],
        [1],
        [2],
    ]


class Patterns:
    """Expectations of products of up to three sums over Sᵏ, for points θ ``(points, p)``, σ = 1."""

    def __init__(self, theta: Array, missing: float) -> None:
        points, p = theta.shape
        largest = 1 + float(np.vecdot(theta, theta).max())
        count = LANES * math.ceil((math.log(100 * largest) - _FIRST) / _SPACING / LANES)
        self.nodes, self.widths = _quadrature(count)
        self.cumulants, self.transform = (
            aligned_empty(points, 4, p, count),
            np.empty((points, count)),
        )
        tilt(dense(theta), float(missing), self.nodes, self.cumulants, self.transform)
        #: P(τⱼ = 1) at each node, ``(points, p, nodes)``.
        self.chance = self.cumulants[:, 0]
        self._room = aligned_empty(16, count), np.empty((9, p))

    def sum(self, if_missing: Array | float, if_observed: Array | float) -> Array:
        """The random number Σⱼ (τⱼ·if_missingⱼ + (1 − τⱼ)·if_observedⱼ), as its terms."""
        terms = np.empty((2, *self.chance.shape[:2]))
        terms[0], terms[1] = if_missing, if_observed
        return terms

    def weights(self, power: int) -> Array:
        """Quadrature weights ``(points, nodes)`` whose sum is E[1/S^power]."""
        return np.asarray(self.transform * self.widths[power])

    def mean_log(self) -> Array:
        """E log S, by Frullani's integral."""
        return np.asarray((np.exp(-self.nodes) - self.transform) @ self.widths[0])

    def mean(self, power: int, *sums: Array) -> Array:
        """E[Π sums / S^power]."""
        return self._expect(power, sums)[:, -1]

    def where_missing(self, power: int, *sums: Array) -> Array:
        """E[τⱼ·Π sums / S^power] for each j."""
        return self._expect(power, sums)[:, :-1]

    def where_observed(self, power: int, *sums: Array) -> Array:
        """E[(1 − τⱼ)·Π sums / S^power] for each j."""
        found = self._expect(power, sums)
        return found[:, -1:] - found[:, :-1]

    def _expect(self, power: int, sums: tuple[Array, ...]) -> Array:
        points, p, _ = self.chance.shape
        found, (first, second, third) = np.empty((points, p + 1)), (3 * sums)[:3]
        measure = self.cumulants, self.transform, self.widths[power]
        expect_product(*measure, (first, second, third), len(sums), found, *self._room)
        return found
