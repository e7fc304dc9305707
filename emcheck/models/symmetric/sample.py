"""Γₙ, Vₙ and ℰₙ of the symmetric models."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np

from ...numerics.arrays import Array, apply, into_ball, logistic_tail, norm, solve, tiles, unit
from ..surface import QuadraticSurface
from .enclosure import enclose


class SymmetricSample(QuadraticSurface):
    """With a = θ*·u/σ² and s = (θ − θ*)·u/σ², Γₙ(θ) = mean((tanh(a + s) − tanh a)·u)/σ².

    Each u is given the sign that makes a ≥ 0, which changes no quantity. Then 1 − tanh keeps its
    relative accuracy at any SNR, where a difference of two tanh would be exactly zero.
    """

    constant_curvature = True

    def __init__(self, theta_star: Array, sigma: float, vectors: Array, gram: Array) -> None:
        snr = float(norm(theta_star)) / sigma
        super().__init__(theta_star, batch=len(vectors), step=2e-5 * sigma / (1 + snr))
        self.sigma, self.gram, self.n = sigma, gram, int(vectors.shape[2])
        scores = (theta_star / sigma**2 @ vectors)[:, None]
        self.scaled = np.multiply(vectors, np.copysign(2 / sigma**2, scores), order="C")
        self.doubled_scores = 2 * np.abs(scores)
        self.minus = logistic_tail(self.doubled_scores.copy())

    @cached_property
    def error(self) -> Array:
        signed_mean = apply(self.scaled, 0.5 - self.minus[:, 0]) / self.n
        return signed_mean - self.gram @ self.theta_star / self.sigma**2

    def curvature(self, offsets: Array) -> Array:
        return self.gram[:, None] / self.sigma**2

    def raw_gamma(self, offsets: Array) -> Array:
        gamma = np.empty(offsets.shape)
        for tile, minus in self._posteriors(offsets):
            gamma[tile] = self._gamma(tile[0], minus)
        return gamma

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        gradient = np.empty(offsets.shape)
        for tile, minus in self._posteriors(offsets):
            gradient[tile] = self._pull_back(tile[0], minus, weights[tile])
        return gradient

    def gamma_size(self, offsets: Array) -> tuple[Array, Array]:
        gamma, gradient = np.empty(offsets.shape), np.empty(offsets.shape)
        for tile, minus in self._posteriors(offsets):
            gamma[tile] = self._gamma(tile[0], minus)
            gradient[tile] = self._pull_back(tile[0], minus, unit(gamma[tile]))
        return norm(gamma), gradient

    @cached_property
    def gamma_jacobian(self) -> Array:
        weighted = self.scaled * (self.minus * (1 - self.minus) / self.n)
        return np.asarray(weighted @ self.scaled.swapaxes(1, 2))

    def hints(self, radius: float, count: int) -> Array:
        """Offsets that just flip a few observations. At high SNR the supremum is a needle."""
        lengths = np.sqrt(np.einsum("bpn,bpn->bn", self.scaled, self.scaled)) + 1e-300
        scores = self.doubled_scores[:, 0]
        reach = np.minimum(scores + np.log1p(2 * scores) + 1e-3, radius * lengths)
        flipped = logistic_tail(scores - reach) - self.minus[:, 0]
        strongest = np.argsort(-flipped / reach * lengths**2, axis=1)[:, :count]
        rows = np.arange(self.batch)[:, None]
        distances = (reach / lengths)[rows, strongest, None]
        directions = -unit(self.scaled[rows, :, strongest])
        found = [distances * directions]
        for together, among in [(2, count // 3), (3, count // 5)]:
            if chosen := list(combinations(range(min(among, self.n)), together)):
                # The nearest point on the planes of several observations.
                normals = directions[:, chosen]
                gram = normals @ normals.swapaxes(2, 3) + 1e-9 * np.eye(together)
                found.append(apply(normals.swapaxes(2, 3), solve(gram, distances[:, chosen, 0])))
        return into_ball(np.concatenate(found, axis=1), radius)

    def gamma_ceiling(self, radius: float, found: Array) -> tuple[float, Array]:
        return enclose(self, self.scaled[0] / 2, self.doubled_scores[0, 0] / 2, radius, found)

    def _posteriors(self, offsets: Array) -> Iterator[tuple[tuple[slice, slice], Array]]:
        """The probability of the sign −1, for each tile of data sets × points."""
        for rows, columns in tiles(self.batch, offsets.shape[1], self.n):
            exponents = offsets[rows, columns] @ self.scaled[rows]
            exponents += self.doubled_scores[rows]
            yield (rows, columns), logistic_tail(exponents)

    def _gamma(self, rows: slice, minus: Array) -> Array:
        return np.asarray((self.minus[rows] - minus) @ self.scaled[rows].swapaxes(1, 2) / self.n)

    def _pull_back(self, rows: slice, minus: Array, weights: Array) -> Array:
        """The gradient of ``weights``·Γₙ. It overwrites ``minus``."""
        terms = weights @ self.scaled[rows]
        terms *= minus
        terms *= np.subtract(1.0, minus, out=minus)
        return np.asarray(terms @ self.scaled[rows].swapaxes(1, 2) / self.n)
