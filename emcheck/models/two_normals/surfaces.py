"""Γ, V and ℰ for two normals, on data sets and on the population."""

import math
from abc import abstractmethod
from functools import cached_property

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array, dot, logistic_tail, tiles
from ..quadratic import LOG_2PI
from ..surface import Surface
from ..surrogate import Surrogate


def log_joint(weight: float, theta: Array, x: Array) -> Array:
    """log f(x, z) as ``(..., 2, n)``, for θ ``(..., 4)`` and x that broadcasts to that."""
    mean, variance = theta[..., :2, None], theta[..., 2:, None]
    level = np.log([[weight], [1 - weight]]) - (np.log(variance) + LOG_2PI) / 2
    return np.asarray(level - (x - mean) ** 2 * (0.5 / variance))


class TwoNormalsSurrogate(Surrogate):
    """Q(·|θ) from each component's mass and its first two moments about θ*.

    ``first`` is mean(r·(x − μ*)), and ``excess`` is mean(r·((x − μ*)² − σ*²)).
    """

    def __init__(self, variance: Array, moments: Array) -> None:
        self.variance = variance
        self.mass, self.first, self.excess = moments[..., :2], moments[..., 2:4], moments[..., 4:]
        self.slope = self.gradient(np.zeros(4))

    def gradient(self, new: Array) -> Array:
        shift, widening = new[..., :2], new[..., 2:]
        variance = self.variance + widening
        excess = self.excess - 2 * shift * self.first + self.mass * (shift**2 - widening)
        parts = [(self.first - self.mass * shift) / variance, excess / (2 * variance**2)]
        return np.concatenate(parts, axis=-1)

    def concavity(self, new: Array) -> Array:
        shift, growth = new[..., :2], new[..., 2:] / self.variance
        # log(1 + z) − z/(1 + z) cancels for small z; its series in u = z/(1 + z) does not.
        u = growth / (1 + growth)
        series = u**2 * (1 / 2 + u * (1 / 3 + u * (1 / 4 + u / 5)))
        bend = np.where(np.abs(u) < 1e-3, series, np.log1p(growth) - u)
        rest = self.excess * growth**2 + 2 * self.first * shift * growth + self.mass * shift**2
        terms = self.mass * bend + rest / (self.variance * (1 + growth))
        return np.asarray(-terms.sum(axis=-1) / 2)

    def maximiser(self) -> Array:
        shift = self.first / self.mass
        return np.concatenate([shift, self.excess / self.mass - shift**2], axis=-1)


class _TwoNormalsSurface(Surface):
    """Moments of weighted points on the line: a data set, or a quadrature grid."""

    precision = 1e-7

    def __init__(self, weight: float, theta_star: Array, batch: int) -> None:
        variance = float(theta_star[2:].min())
        spacing = abs(theta_star[0] - theta_star[1]) / math.sqrt(variance)
        step = 3e-5 * min(variance, math.sqrt(variance)) / (1 + spacing)
        super().__init__(theta_star, batch, step)
        self.weight, self.log_weights = weight, np.log([weight, 1 - weight])

    #: The moments of `TwoNormalsSurrogate` at θ = θ*, ``(batch, 1, 6)``.
    at_centre: Array

    @abstractmethod
    def _points(self, theta: Array) -> tuple[Array, Array]:
        """Points ``(batch, n)`` and their weights, fit to integrate the posterior at ``theta``."""

    def _features(self, x: Array, weights: Array) -> Array:
        """The terms of the moments, ``(batch, 6, n)``."""
        gaps = x[:, None] - self.theta_star[:2, None]
        excess = gaps**2 - self.theta_star[2:, None]
        return np.concatenate([np.ones_like(gaps), gaps, excess], axis=1) * weights

    def _change(self, offsets: Array) -> Array:
        """The moments at θ less those at θ*, accurate also where both posteriors round to one."""
        theta = self.theta_star + offsets
        x, weights = self._points(theta)
        middle = self.theta_star[:2].mean()
        # The log-odds of component 2 are a quadratic in x − middle.
        both = np.concatenate([self.spread(self.theta_star[None]), theta], axis=1)
        centre, precision = both[..., :2] - middle, 1 / both[..., 2:]
        level = self.log_weights + (np.log(precision) - centre**2 * precision) / 2
        odds = np.stack([level, centre * precision, -precision / 2], axis=2) @ np.array([-1.0, 1.0])
        change = np.empty((*offsets.shape[:2], 6))
        for rows, columns in tiles(self.batch, offsets.shape[1], x.shape[1]):
            gap = x[rows] - middle
            powers = np.stack([np.ones_like(gap), gap, gap**2], axis=1)
            reference = odds[rows, :1] @ powers
            side = np.copysign(1.0, reference)
            rarer = logistic_tail(odds[rows, 1:][:, columns] @ (powers * side))
            rarer -= logistic_tail(np.abs(reference))
            change[rows, columns] = rarer @ (self._features(x[rows], weights) * side).swapaxes(1, 2)
        return np.asarray(change * np.array([1.0, -1.0] * 3))

    def _surrogate(self, moments: Array) -> Surrogate:
        return TwoNormalsSurrogate(self.theta_star[2:], moments)

    @cached_property
    def error(self) -> Array:
        return self._surrogate(self.at_centre).slope[:, 0]

    def raw_gamma(self, offsets: Array) -> Array:
        return self._surrogate(self._change(offsets)).slope

    def given(self, offsets: Array) -> Surrogate:
        return self._surrogate(self.at_centre + self.near_centre(self._change, offsets))


class TwoNormalsSample(_TwoNormalsSurface):
    def __init__(self, weight: float, theta_star: Array, x: Array, posterior: Array) -> None:
        super().__init__(weight, theta_star, batch=len(x))
        self.x, self.weights = x, np.array(1 / x.shape[1])
        features = self._features(x, self.weights).reshape(len(x), 3, 2, -1)
        self.at_centre = dot(features, posterior[:, None]).reshape(len(x), 1, 6)

    def _points(self, theta: Array) -> tuple[Array, Array]:
        return self.x, self.weights


class TwoNormalsPopulation(_TwoNormalsSurface):
    def __init__(self, weight: float, theta_star: Array) -> None:
        super().__init__(weight, theta_star, batch=1)
        self.at_centre = np.array([[[weight, 1 - weight, 0, 0, 0, 0]]])

    def _points(self, theta: Array) -> tuple[Array, Array]:
        """A trapezoid rule fine enough for the steepest posterior among ``theta``."""
        mean, deviation = self.theta_star[:2], np.sqrt(self.theta_star[2:])
        first, second = theta[..., 2], theta[..., 3]
        tilt = abs(np.diff(self.log_weights)[0]) + np.abs(np.log(first / second)) / 2
        steepness = (theta[..., 0] - theta[..., 1]) ** 2 / (first * second)
        steepness += (2 * tilt + 10) * np.abs(1 / first - 1 / second)
        spacing = min(deviation.min() / 2, 0.55 / math.sqrt(np.nanmax(steepness) + 1e-300))
        low, high = (mean - 10 * deviation).min(), (mean + 10 * deviation).max()
        if (high - low) / spacing > 1e6:
            raise InputError(
                "the components are too narrow for their distance, or the ball comes too near "
                "a zero variance: the population integral would need over a million nodes"
            )
        x = np.arange(low, high, spacing)[None]
        return x, spacing * np.exp(log_joint(self.weight, self.theta_star, x)).sum(axis=0)

    def log_likelihood(self, offsets: Array) -> Array:
        theta = self.theta_star + offsets
        x, weights = self._points(theta)
        joint = log_joint(self.weight, theta, x)
        return np.asarray(np.logaddexp(joint[..., 0, :], joint[..., 1, :]) @ weights)
