"""What the E-step needs of a batch of data sets, at a cost that follows patterns and not rows."""

import math

import numpy as np

from ...kernels import missing_covariates as kernels
from ...kernels.pooling import compress, sort_by_pattern
from ...kernels.tiles import LANES, aligned_empty, cells_of
from ...numerics.arrays import Array
from ..protocol import Stepper

# A multiple of the widest unrolled loop, but no power of two, whose rows would share cache sets.
_LONGEST_TILE = 224


class PatternStatistics(Stepper):
    """Data sets pooled by their patterns of missing cells. Points are ``(batch, points, p)``."""

    def __init__(self, data: Array, sigma: float) -> None:
        self.sigma, (batch, n, width) = float(sigma), data.shape
        self.batch, self.p = batch, width - 1
        cells, patterns = cells_of(data), min(n, 2**self.p)
        tree = np.empty(2 * min(n * self.p + 1, 2**width), np.int32)
        order, ends = np.empty((batch, n), np.int32), np.empty((batch, patterns), np.int32)
        sort_by_pattern(*cells, tree, order, ends, np.empty(n, np.int32))

        # Over all patterns, half of the covariates are seen.
        most = min(n, 2**self.p * (self.p + 2) // 2)
        length = min(_LONGEST_TILE, LANES * math.ceil(most / LANES))
        self.tiles = aligned_empty(batch, math.ceil(most / length), 2 * width, length)
        self.kept = np.empty(batch, np.int32)
        #: mean(zzᵀ) for z = (x_s, y), plus the unit variance of each missing cell.
        self.base = np.zeros((batch, width, width))
        room = np.empty((width, width)), aligned_empty(width, _LONGEST_TILE)
        compress(*cells, order, ends, self.tiles, self.kept, self.base, *room)
        self.work = aligned_empty(9, max(length, LANES * math.ceil(width / LANES)))
        self.terms = aligned_empty(width, length)

    def fill(self, path: Array) -> None:
        self._expect(path, True, np.empty((1, 1, self.p + 1, self.p + 1)))

    def gram(self, theta: Array) -> Array:
        """mean(Σ_θ), the paper's (61)."""
        bordered = np.empty((*theta.shape[:2], self.p + 1, self.p + 1))
        self._expect(theta, False, bordered)
        return bordered[..., :-1, :-1]

    def slope(self, theta: Array, new: Array) -> Array:
        """The part of mean(y·μ_θ) − mean(Σ_θ)·``new`` that depends on θ."""
        found = np.zeros(theta.shape)
        kernels.slope(self.tiles, self.kept, self.sigma, theta, new, found, self.work)
        return found

    def mixed(self, theta: Array, new: Array, weights: Array) -> Array:
        """The gradient in θ of ``weights``·`slope`."""
        found = np.zeros(theta.shape)
        kernels.mixed(self.tiles, self.kept, self.sigma, theta, new, weights, found, self.work)
        return found

    def _expect(self, theta: Array, stepping: bool, out: Array) -> None:
        data = self.tiles, self.kept, self.base
        kernels.expect(*data, self.sigma, theta, stepping, out, self.work, self.terms)
