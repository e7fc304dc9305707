"""Sampling, likelihood and EM steps for regression with missing covariates."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...numerics.arrays import BLOCK_ELEMENTS, Array, apply, dot
from ..protocol import Step
from ..quadratic import LOG_2PI, Quadratic, QuadraticModel
from ..surface import Surface
from .population import MissingPopulation
from .sample import MissingSample
from .statistics import PatternStatistics


@dataclass(frozen=True)
class MissingCovariates(QuadraticModel):
    """Y = θ·X + W with X ~ N(0, I), each covariate being missing with probability ``missing``.

    A row of data is (y, x), with NaN for a missing covariate.
    """

    missing: float = 0.1
    # The steps read per-pattern statistics, which are far smaller than the data.
    block_elements = 16 * BLOCK_ELEMENTS

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.missing < 1:
            raise InputError(f"the missing probability must be in [0, 1), not {self.missing:g}")

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        columns = rng.standard_normal((size, len(theta) + 1, n))
        columns[:, 0] = self.sigma * columns[:, 0] + theta @ columns[:, 1:]
        np.copyto(columns[:, 1:], np.nan, where=rng.random((size, len(theta), n)) < self.missing)
        return columns.swapaxes(1, 2)

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        hidden = np.isnan(data[..., 1:])
        seen = np.where(hidden, 0.0, data[..., 1:])
        variance = self.sigma**2 + apply(hidden.astype(float), theta**2)
        residual = data[..., 0] - apply(seen, theta)
        terms = residual**2 / variance + np.log(variance) + dot(seen, seen)
        terms += LOG_2PI * (data.shape[2] - hidden.sum(axis=2))
        return np.asarray(self._log_pattern(data) - terms.mean(axis=1) / 2)

    def e_step(self, theta: Array, data: Array) -> Quadratic:
        moment, gram = PatternStatistics(data, self.sigma).expect(theta[:, None])
        squares = (data[..., 0] ** 2).mean(axis=1) / self.sigma**2
        squares += np.trace(gram[:, 0], axis1=1, axis2=2) + data.shape[2] * LOG_2PI
        constant = self._log_pattern(data) - squares / 2 - math.log(self.sigma)
        return Quadratic(constant, moment[:, 0], gram[:, 0])

    def stepper(self, data: Array) -> Step:
        statistics, no_constant = PatternStatistics(data, self.sigma), np.zeros(len(data))

        def step(theta: Array) -> Array:
            moment, gram = statistics.expect(theta[:, None])
            return self.m_step(Quadratic(no_constant, moment[:, 0], gram[:, 0]))

        return step

    def surface(self, theta_star: Array, data: Array) -> Surface:
        return MissingSample(theta_star, PatternStatistics(data, self.sigma))

    def population(self, theta_star: Array) -> Surface:
        return MissingPopulation(theta_star, self.sigma, self.missing)

    def _log_pattern(self, data: Array) -> Array:
        """The mean log-probability of the patterns."""
        hidden = np.isnan(data).sum(axis=(1, 2)) / data.shape[1]
        seen = (data.shape[2] - 1 - hidden) * math.log1p(-self.missing)
        if self.missing == 0:
            return np.where(hidden > 0, -np.inf, 0.0)
        return np.asarray(seen + hidden * math.log(self.missing))
