"""Population quantities for regression with missing covariates: the paper's (76) and (77).

In units of σ, with d = θ − θ*, A = ‖θ*_τ‖² − ‖θ_τ‖² and N = A + ‖d_s‖², they give

    w·∇₁Q*(θ* + e|θ) = w·d_τ − w·e + E[(h·b + a·g)/S − a·h·N/S²],

where a = w·θ_τ, b = w·d_s, h = θ_τ·(θ* + e) and g = e·d_s + A.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import entr

from ...numerics.arrays import BLOCK_ELEMENTS, Array, blocks, solve
from ..quadratic import LOG_2PI
from .patterns import Patterns
from .sample import MissingSurface


class MissingPopulation(MissingSurface):
    """Its private methods take blocks ``(points, p)`` of d and of other vectors, in units of σ."""

    def __init__(self, theta_star: Array, sigma: float, missing: float) -> None:
        super().__init__(theta_star, sigma, batch=1)
        self.missing = missing
        self.signal = theta_star / sigma

    @property
    def error(self) -> Array:
        return np.zeros((1, len(self.signal)))

    def raw_gamma(self, offsets: Array) -> Array:
        return self._in_blocks(self._gamma, offsets) / self.sigma

    def curvature(self, offsets: Array) -> Array:
        return self._in_blocks(self._curvature, offsets) / self.sigma**2

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        return (
            self._in_blocks(self._mixed, *np.broadcast_arrays(offsets, new, weights)) / self.sigma
        )

    def log_likelihood(self, offsets: Array) -> Array:
        p = len(self.signal)
        constant = (1 + p * (1 - self.missing)) * (1 + LOG_2PI) / 2 + math.log(self.sigma)
        constant += p * float(entr(self.missing) + entr(1 - self.missing))
        return -self._in_blocks(self._surprise, offsets) / 2 - constant

    def em_step(self, theta: Array) -> Array:
        # Far from θ*, the step through Γ would be a small difference of large terms.
        gram = self.sigma**2 * self.curvature(theta - self.theta_star)
        return self.sigma * solve(gram, self._in_blocks(self._moment, theta))

    def _in_blocks(self, function: Callable[..., Array], *vectors: Array) -> Array:
        """Apply a private method to so few points at once that their patterns stay in the cache."""
        p = len(self.signal)
        rows = [each.reshape(-1, p) / self.sigma for each in vectors]
        runs = blocks(len(rows[0]), 100 * p, BLOCK_ELEMENTS)
        found = np.concatenate([function(*(each[run] for each in rows)) for run in runs])
        return found.reshape(vectors[0].shape[:-1] + found.shape[1:])

    def _expand(self, d: Array) -> tuple[Array, Array, Patterns]:
        """θ, the terms of A, and the patterns at θ."""
        theta = self.signal + d
        return theta, -d * (theta + self.signal), Patterns(theta, self.missing)

    def _gamma(self, d: Array) -> Array:
        theta, shrinkage, patterns = self._expand(d)
        h, g = patterns.sum(theta * self.signal, 0), patterns.sum(shrinkage, 0)
        n = patterns.sum(shrinkage, d**2)
        along_theta = patterns.where_missing(1, g) - patterns.where_missing(2, h, n)
        return (self.missing + patterns.where_observed(1, h)) * d + along_theta * theta

    def _moment(self, theta: Array) -> Array:
        """E[y·μ_θ]."""
        patterns = Patterns(theta, self.missing)
        shares = self.signal**2 + 1 / len(self.signal)
        covariance = patterns.sum(shares, shares - theta * self.signal)
        return (1 - self.missing) * self.signal + theta * patterns.where_missing(1, covariance)

    def _curvature(self, d: Array) -> Array:
        theta, shrinkage, patterns = self._expand(d)
        chance, slope = patterns.chance, (shrinkage - d**2)[..., None]
        mean = slope.swapaxes(1, 2) @ chance + np.vecdot(d, d)[:, None, None]
        # Off the diagonal, half of E[τᵢτⱼ·N/S²] and E[τᵢ(1 − τⱼ)/S]; the transpose adds the rest.
        missing, observed = chance * theta[..., None], 1 - chance
        partner = patterns.weights(2)[:, None] * (mean / 2 + observed * slope) * missing
        partner -= patterns.weights(1)[:, None] * observed * d[..., None]
        half = missing @ partner.swapaxes(1, 2)
        matrix = half + half.swapaxes(1, 2)
        diagonal = 1 + theta**2 * patterns.where_missing(2, patterns.sum(shrinkage, d**2))
        np.einsum("kii->ki", matrix)[:] = diagonal
        return np.asarray(matrix)

    def _mixed(self, d: Array, e: Array, w: Array) -> Array:
        theta, shrinkage, patterns = self._expand(d)
        a, b = patterns.sum(w * theta, 0), patterns.sum(0, w * d)
        h = patterns.sum(theta * (self.signal + e), 0)
        g, n = patterns.sum(shrinkage, e * d), patterns.sum(shrinkage, d**2)
        missing, observed = patterns.where_missing, patterns.where_observed
        by_square = missing(1, a) - missing(2, a, h) + missing(2, h, b) + missing(2, a, g)
        return (
            w * (self.missing + missing(1, g) - missing(2, h, n) + observed(1, h))
            + (self.signal + e) * (missing(1, b) - missing(2, a, n))
            + e * observed(1, a)
            - 2 * d * observed(2, a, h)
            - 2 * theta * (by_square - 2 * missing(3, a, h, n))
        )

    def _surprise(self, d: Array) -> Array:
        """E[N/S + log S], which is −2L*(θ) up to a constant."""
        _, shrinkage, patterns = self._expand(d)
        return patterns.mean(1, patterns.sum(shrinkage, d**2)) + patterns.mean_log()
