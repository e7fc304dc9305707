"""Sampling, likelihood and EM steps of the two symmetric models."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import BLOCK_ELEMENTS, Array, apply, blocks, dot, logistic_tail
from ..protocol import Step, require_columns
from ..quadratic import LOG_2PI, Quadratic, QuadraticModel
from ..surface import Surface
from .population import MixturePopulation, RegressionPopulation
from .sample import SymmetricSample


@dataclass(frozen=True)
class SymmetricModel(QuadraticModel):
    """log f(y, z) = constant + (z·θ·u − θ·gram·θ/2)/σ², for a hidden sign z."""

    # A step makes few passes, so numpy's overhead per call matters more than the cache level.
    block_elements = 8 * BLOCK_ELEMENTS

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
        return Quadratic(self.constant(data), self._signed_mean(data)(theta), self.gram(data))

    def stepper(self, data: Array) -> Step:
        signed_mean, inverse = self._signed_mean(data), np.linalg.inv(self.gram(data))
        return lambda theta: apply(inverse, signed_mean(theta))  # type: ignore[arg-type]

    def surface(self, theta_star: Array, data: Array) -> Surface:
        return SymmetricSample(theta_star, self.sigma, self.vectors(data), self.gram(data))

    def _signed_mean(self, data: Array) -> Step:
        """θ ↦ mean(tanh(θ·u/σ²)·u). Each piece of the data serves both products while cached."""
        batch, n, columns = data.shape
        length = min(n, max(64, 2 * BLOCK_ELEMENTS // columns)) if batch == 1 else n
        runs, p = list(blocks(n, 1, length)), self.vectors(data[:1, :1]).shape[1]
        # One large allocation gets huge pages, which fill and read faster than many small ones.
        store = np.empty((len(runs), batch, p, length))
        pieces = [room[..., : run.stop - run.start] for run, room in zip(runs, store, strict=True)]
        for run, piece in zip(runs, pieces, strict=True):
            piece[:] = self.vectors(data[:, run])
        mean = np.sum([piece.sum(axis=2) for piece in pieces], axis=0) / n

        def signed_mean(theta: Array) -> Array:
            doubled = theta[:, None] * (2 / self.sigma**2)
            minus = sum(piece @ logistic_tail(doubled @ piece).swapaxes(1, 2) for piece in pieces)
            return mean - (2 / n) * minus[..., 0]  # type: ignore[index,no-any-return]

        return signed_mean


def _signs(rng: np.random.Generator, size: int, n: int) -> Array:
    return 2.0 * rng.integers(2, size=(size, n), dtype=np.int8) - 1.0


@dataclass(frozen=True)
class SymmetricMixture(SymmetricModel):
    """Y = Z·θ + W with a fair sign Z and W ~ N(0, σ²I). A row of data is y."""

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        columns = rng.standard_normal((size, len(theta), n))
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

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        columns = rng.standard_normal((size, len(theta) + 1, n))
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
