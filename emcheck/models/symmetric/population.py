"""Population quantities of the symmetric models, each by one-dimensional quadrature.

Trapezoid rules are used because Gauss–Hermite fails once tanh is nearly a step. M(θ) − θ* is
integrated directly, since as a difference it drowns in rounding from an SNR of about 8.
"""

import math
from abc import abstractmethod

import numpy as np
from scipy.special import k0e, k1e

from ...numerics.arrays import Array, dot, logistic_tail, norm, unit
from ..quadratic import LOG_2PI
from ..surface import QuadraticSurface, Surface

# The mean of tanh(θ·u)·u is linear in θ this near zero, so θ = 0 needs no case of its own.
_SHORTEST = 1e-100


class SymmetricPopulation(QuadraticSurface):
    """What both populations share. Subclasses work in units of σ, on points with θ·θ* ≥ 0."""

    constant_curvature = True

    def __init__(self, theta_star: Array, sigma: float) -> None:
        super().__init__(theta_star, batch=1, step=3e-5 * sigma)
        self.sigma = sigma
        self.signal = theta_star / sigma

    @abstractmethod
    def _step_error(self, theta: Array) -> Array:
        """M(θ) − θ*."""

    @abstractmethod
    def _scaled_log_likelihood(self, theta: Array) -> Array:
        """L*(θ)."""

    @property
    def error(self) -> Array:
        return np.zeros((1, len(self.signal)))

    def curvature(self, offsets: Array) -> Array:
        return np.eye(len(self.signal))[None, None] / self.sigma**2

    def raw_gamma(self, offsets: Array) -> Array:
        theta, flipped = self._fold(offsets)
        error = self._step_error(theta)
        # M is odd, so M(θ) − θ* = −(M(−θ) − θ*) − 2θ*.
        return np.where(flipped, -error - 2 * self.signal, error) / self.sigma

    def log_likelihood(self, offsets: Array) -> Array:
        return self._scaled_log_likelihood(self._fold(offsets)[0])

    def reduced(self) -> tuple[Surface, Array]:
        # Rotations about θ* change nothing, so any one plane through θ* holds the suprema.
        p = len(self.signal)
        axes = np.linalg.qr(np.column_stack([self.signal, np.eye(p)[:, :1]]))[0]
        return type(self)(self.theta_star @ axes, self.sigma), axes

    def _fold(self, offsets: Array) -> tuple[Array, np.ndarray]:
        theta = self.signal + offsets / self.sigma
        flipped = (theta @ self.signal < 0)[..., None]
        theta = np.where(norm(theta)[..., None] < _SHORTEST, _SHORTEST, theta)
        return np.where(flipped, -theta, theta), flipped


class MixturePopulation(SymmetricPopulation):
    """With t ~ N(θ·θ*, ‖θ‖²), M(θ) − θ* = θ·E sech²t − θ*·E(1 − tanh t)."""

    def _nodes(self, theta: Array) -> tuple[Array, Array]:
        """Nodes t and weights that cover the mass of e^(−2t) ∧ 1, however far in the tail."""
        mean, deviation = np.maximum(theta @ self.signal, 0.0), norm(theta)
        tilt = mean / deviation**2
        mode = np.maximum(0.0, mean - 2 * deviation**2)
        # Around t = 0 the integrand falls at least like e^(tilt·t) and e^(−(2 − tilt)·t).
        low = np.maximum(mode - 9.5 * deviation, -42 / np.maximum(tilt, 1e-9))
        high = np.minimum(mode + 9.5 * deviation, 42 / np.maximum(2 - tilt, 1e-9))
        count = math.ceil(((high - low) / np.minimum(0.22, deviation / 2)).max())
        spacing = ((high - low) / count)[..., None]
        nodes = low[..., None] + spacing * np.arange(count + 1)
        standard = (nodes - mean[..., None]) / deviation[..., None]
        return nodes, np.exp(-(standard**2 + LOG_2PI) / 2) * (spacing / deviation[..., None])

    def _step_error(self, theta: Array) -> Array:
        nodes, weights = self._nodes(theta)
        minus = logistic_tail(2 * nodes)
        weights *= minus
        sech_squared = 4 * dot(weights, logistic_tail(-2 * nodes))
        shortfall = 2 * weights.sum(axis=-1, keepdims=True)
        return np.asarray(theta * sech_squared[..., None] - self.signal * shortfall)

    def _scaled_log_likelihood(self, theta: Array) -> Array:
        nodes, weights = self._nodes(theta)
        p, gap = len(self.signal), theta - self.signal
        constant = p * (1 + LOG_2PI) / 2 + p * math.log(self.sigma) + math.log(2)
        return dot(weights, np.logaddexp(0, -2 * nodes)) - dot(gap, gap) / 2 - constant


class RegressionPopulation(SymmetricPopulation):
    """Write θ* = a·e + b, with e the direction of θ, T = 1 + ‖b‖² and s² = 1 + ‖θ*‖².

    Then z = Y·(X·e) has the density exp(az/T)·K₀(s|z|/T)/(π√T), given the sign +1.
    """

    def _nodes(self, theta: Array) -> tuple[Array, Array, Array, Array]:
        """Nodes z of both signs, their weights without K₀, the Bessel argument, and a."""
        length, along = norm(theta)[..., None], (unit(theta) @ self.signal)[..., None]
        s = math.sqrt(1 + self.signal @ self.signal)
        across = self.signal - along * unit(theta)
        spread = 1 + dot(across, across)[..., None]
        shortest = 0.1 * np.minimum(1 / length, spread / (s + along))
        longest = 48 / np.minimum(1 / (s + along) + 2 * length, (s + along) / spread)
        # Even in log z, except that the nodes race to zero where K₀ has its singularity.
        u = np.arange(-3.625, math.log((longest / shortest).max()) + 0.25, 0.125)
        z = shortest * np.exp(u - np.exp(-u))
        widths = z * (0.125 * (1 + np.exp(-u))) / (math.pi * np.sqrt(spread))
        # s − a = T/(s + a), without the cancellation.
        weights = widths * np.exp(np.stack([-z / (s + along), -z * (s + along) / spread]))
        return np.stack([z, -z]), weights, s * z / spread, along

    def _step_error(self, theta: Array) -> Array:
        z, weights, argument, along = self._nodes(theta)
        weights *= -2 * logistic_tail(2 * norm(theta)[..., None] * z)
        across = self.signal - along * unit(theta)
        spread = 1 + dot(across, across)[..., None]
        first = dot((weights * z).sum(axis=0), k0e(argument))[..., None]
        second = dot(weights.sum(axis=0), argument * k1e(argument))[..., None]
        return np.asarray(first * unit(theta) + across * (second - along * first / spread))

    def _scaled_log_likelihood(self, theta: Array) -> Array:
        z, weights, argument, _ = self._nodes(theta)
        softplus = np.logaddexp(0, -2 * norm(theta)[..., None] * z)
        gap = theta - self.signal
        constant = (len(self.signal) + 1) * (1 + LOG_2PI) / 2 + math.log(2 * self.sigma)
        return dot((weights * softplus).sum(axis=0), k0e(argument)) - dot(gap, gap) / 2 - constant
