"""Sampling, likelihood and EM steps for regression with missing covariates."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...kernels.drawing import standard_normal
from ...numerics.arrays import Array, apply, dot
from ..protocol import Step
from ..quadratic import LOG_2PI, Quadratic, QuadraticModel, invert_gram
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.missing < 1:
            raise InputError(f"the missing probability must be in [0, 1), not {self.missing:g}")

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        columns = standard_normal(rng, (size, len(theta) + 1, n))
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
        response, hidden, (n, width) = data[..., 0], np.isnan(data[..., 1:]), data.shape[1:]
        seen, unseen = np.where(hidden, 0.0, data[..., 1:]), hidden * theta[:, None]
        gain = unseen / (self.sigma**2 + dot(unseen, unseen))[..., None]
        mean = seen + (response - apply(seen, theta))[..., None] * gain
        gram = (mean.swapaxes(1, 2) @ mean - gain.swapaxes(1, 2) @ unseen) / n
        gram += hidden.mean(axis=1)[:, None] * np.eye(width - 1)
        squares = (response**2).mean(axis=1) / self.sigma**2 + np.trace(gram, axis1=1, axis2=2)
        constant = self._log_pattern(data) - (squares + width * LOG_2PI) / 2 - math.log(self.sigma)
        return Quadratic(constant, apply(mean.swapaxes(1, 2), response) / n, gram)

    def stepper(self, data: Array) -> Step:
        statistics = PatternStatistics(data, self.sigma)
        invert_gram(statistics.base[:, :-1, :-1])  # it is singular at every θ, or at none
        return statistics

    def surface(self, theta_star: Array, data: Array) -> Surface:
        self.check_layout(len(theta_star), data.shape[1:])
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
