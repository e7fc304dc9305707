"""Population quantities for regression with missing covariates: the paper's (76) and (77).

In units of σ, with d = θ − θ*, A = ‖θ*_τ‖² − ‖θ_τ‖² and N = A + ‖d_s‖², they give

    w·∇₁Q*(θ* + e|θ) = w·d_τ − w·e + E[(h·b + a·g)/S − a·h·N/S²],

where a = w·θ_τ, b = w·d_s, h = θ_τ·(θ* + e) and g = e·d_s + A.
"""

import math

import numpy as np
from scipy.special import entr

from ...numerics.arrays import Array
from ..quadratic import LOG_2PI
from .patterns import Patterns
from .sample import MissingSurface


class MissingPopulation(MissingSurface):
    def __init__(self, theta_star: Array, sigma: float, missing: float) -> None:
        super().__init__(theta_star, sigma, batch=1)
        self.missing = missing
        self.signal = theta_star / sigma

    def _expand(self, offsets: Array) -> tuple[Array, Array, Array, Patterns]:
        """d, θ, the terms of A, and the patterns at θ."""
        d = offsets / self.sigma
        theta = self.signal + d
        return d, theta, -d * (theta + self.signal), Patterns(theta, self.missing)

    @property
    def error(self) -> Array:
        return np.zeros((1, len(self.signal)))

    def raw_gamma(self, offsets: Array) -> Array:
        d, theta, shrinkage, patterns = self._expand(offsets)
        zero = np.zeros_like(d)
        h, g = patterns.sum(theta * self.signal, zero), patterns.sum(shrinkage, zero)
        n = patterns.sum(shrinkage, d**2)
        along_theta = patterns.where_missing(1, g) - patterns.where_missing(2, h, n)
        along_d = self.missing + patterns.where_observed(1, h)
        return (along_d * d + along_theta * theta) / self.sigma

    def curvature(self, offsets: Array) -> Array:
        d, theta, shrinkage, patterns = self._expand(offsets)
        n, chance = patterns.sum(shrinkage, d**2), patterns.chance
        # Off the diagonal, half of E[τᵢτⱼ·N/S²] and E[τᵢ(1 − τⱼ)/S]; the transpose adds the rest.
        given_missing = n.mean[..., None] / 2 + (1 - chance) * n.slope[..., None, :]
        partner = patterns.weights(2)[..., None] * given_missing * chance * theta[..., None, :]
        partner -= patterns.weights(1)[..., None] * (1 - chance) * d[..., None, :]
        half = theta[..., None] * (chance.swapaxes(-1, -2) @ partner)
        matrix = half + half.swapaxes(-1, -2)
        diagonal = range(d.shape[-1])
        matrix[..., diagonal, diagonal] = 1 + theta**2 * patterns.where_missing(2, n)
        return np.asarray(matrix / self.sigma**2)

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        d, theta, shrinkage, patterns = self._expand(offsets)
        w, e, zero = weights, new / self.sigma, np.zeros_like(d)
        a, b = patterns.sum(w * theta, zero), patterns.sum(zero, w * d)
        h = patterns.sum(theta * (self.signal + e), zero)
        g, n = patterns.sum(shrinkage, e * d), patterns.sum(shrinkage, d**2)
        missing, observed = patterns.where_missing, patterns.where_observed
        by_square = missing(1, a) - missing(2, a, h) + missing(2, h, b) + missing(2, a, g)
        gradient = (
            w * (self.missing + missing(1, g) - missing(2, h, n) + observed(1, h))
            + (self.signal + e) * (missing(1, b) - missing(2, a, n))
            + e * observed(1, a)
            - 2 * d * observed(2, a, h)
            - 2 * theta * (by_square - 2 * missing(3, a, h, n))
        )
        return gradient / self.sigma**2

    def log_likelihood(self, offsets: Array) -> Array:
        d, _, shrinkage, patterns = self._expand(offsets)
        p = len(self.signal)
        constant = (1 + p * (1 - self.missing)) * (1 + LOG_2PI) / 2 + math.log(self.sigma)
        constant += p * float(entr(self.missing) + entr(1 - self.missing))
        excess = patterns.mean(1, patterns.sum(shrinkage, d**2))
        return -(excess + patterns.mean_log()) / 2 - constant
