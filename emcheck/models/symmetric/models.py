"""Sampling, likelihood and EM steps of the two symmetric models."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...kernels.drawing import standard_normal
from ...numerics.arrays import Array, apply, dot
from ..protocol import Step, require_columns
from ..quadratic import LOG_2PI, Quadratic, QuadraticModel
from ..surface import Surface
from .population import MixturePopulation, RegressionPopulation
from .sample import SymmetricSample, SymmetricStepper, Tiled


@dataclass(frozen=True)
class SymmetricModel(QuadraticModel):
    """log f(y, z) = constant + (z·θ·u − θ·gram·θ/2)/σ², for a hidden sign z."""

    #: The columns of a row that come before the p covariates.
    responses: ClassVar[int]

    @abstractmethod
    def vectors(self, data: Array) -> Array:
        """The vectors u, laid out as ``(batch, p, n)``."""

    @abstractmethod
    def gram(self, data: Array) -> Array:
        """The Gram matrix, ``(batch or 1, p, p)``."""

    @abstractmethod
    def constant(self, data: Array) -> Array:
        """The part of the mean complete log-density that is free of θ and z."""

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        scores = (theta[:, None] @ self.vectors(data))[:, 0] / self.sigma**2
        penalty = dot(theta, apply(self.gram(data), theta)) / (2 * self.sigma**2)
        both_signs: Array = np.logaddexp(scores, -scores).mean(axis=1)
        return self.constant(data) - penalty + both_signs

    def e_step(self, theta: Array, data: Array) -> Quadratic:
        vectors = self.vectors(data)
        signs = np.tanh((theta[:, None] @ vectors)[:, 0] / self.sigma**2)
        return Quadratic(
            self.constant(data), apply(vectors, signs) / data.shape[1], self.gram(data)
        )

    def stepper(self, data: Array) -> Step:
        return SymmetricStepper(Tiled(data, self.responses), self.sigma)

    def surface(self, theta_star: Array, data: Array) -> Surface:
        self.check_layout(len(theta_star), data.shape[1:])
        return SymmetricSample(theta_star, self.sigma, Tiled(data, self.responses))


def _signs(rng: np.random.Generator, size: int, n: int) -> Array:
    return 2.0 * rng.integers(2, size=(size, n), dtype=np.int8) - 1.0


@dataclass(frozen=True)
class SymmetricMixture(SymmetricModel):
    """Y = Z·θ + W with a fair sign Z and W ~ N(0, σ²I). A row of data is y."""

    responses = 0

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        columns = standard_normal(rng, (size, len(theta), n))
        columns *= self.sigma
        columns += theta[:, None] * _signs(rng, size, n)[:, None]
        return columns.swapaxes(1, 2)

    def check_layout(self, p: int, shape: tuple[int, ...]) -> None:
        require_columns(shape, p, f"θ* has {p} coordinates, and the width must be the same")

    def vectors(self, data: Array) -> Array:
        return data.swapaxes(1, 2)

    def gram(self, data: Array) -> Array:
        return np.eye(data.shape[2])[None]

    def constant(self, data: Array) -> Array:
        squares = dot(data, data).mean(axis=1) / self.sigma**2
        normaliser = data.shape[2] * (LOG_2PI / 2 + math.log(self.sigma)) + math.log(2)
        return np.asarray(-squares / 2 - normaliser)

    def population(self, theta_star: Array) -> Surface:
        return MixturePopulation(theta_star, self.sigma)


@dataclass(frozen=True)
class SymmetricRegression(SymmetricModel):
    """Y = Z·θ·X + W with a fair sign Z, X ~ N(0, I) and W ~ N(0, σ²). A row of data is (y, x)."""

    responses = 1

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        columns = standard_normal(rng, (size, len(theta) + 1, n))
        columns[:, 0] = self.sigma * columns[:, 0] + _signs(rng, size, n) * (theta @ columns[:, 1:])
        return columns.swapaxes(1, 2)

    def vectors(self, data: Array) -> Array:
        columns = data.swapaxes(1, 2)
        return np.multiply(columns[:, 1:], columns[:, :1], order="C")

    def gram(self, data: Array) -> Array:
        covariates = data[..., 1:]
        return covariates.swapaxes(1, 2) @ covariates / int(data.shape[1])

    def constant(self, data: Array) -> Array:
        response, covariates = data[..., 0] / self.sigma, data[..., 1:]
        squares = (response**2 + dot(covariates, covariates)).mean(axis=1)
        return np.asarray(-squares / 2 - data.shape[2] * LOG_2PI / 2 - math.log(2 * self.sigma))

    def population(self, theta_star: Array) -> Surface:
        return RegressionPopulation(theta_star, self.sigma)
