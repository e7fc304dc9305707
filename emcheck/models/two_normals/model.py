"""Sampling, likelihood and EM steps for two normals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...kernels.drawing import standard_normal
from ...numerics.arrays import Array, Mask, dot, logistic_tail
from ..protocol import Model, require_columns
from ..quadratic import LOG_2PI
from ..surface import Surface
from .surfaces import TwoNormalsPopulation, TwoNormalsSample, log_joint


class Components(NamedTuple):
    """Each component's posterior mass, mean and variance, of shape ``(batch, 2)``."""

    mass: Array
    mean: Array
    variance: Array


@dataclass(frozen=True)
class TwoNormals(Model):
    """X ~ N(μ₁, σ₁²) with probability ``weight``, else N(μ₂, σ₂²). θ = (μ₁, μ₂, σ₁², σ₂²)."""

    weight: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.weight < 1:
            raise InputError(f"the weight must lie strictly between 0 and 1, not {self.weight:g}")

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        second = (rng.random((size, n)) >= self.weight).astype(np.intp)
        draws = theta[second] + np.sqrt(theta[2:])[second] * standard_normal(rng, (size, n))
        return np.asarray(draws[..., None])

    def log_joint(self, theta: Array, x: Array) -> Array:
        return log_joint(self.weight, theta, x)

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        joint = self.log_joint(theta, data.swapaxes(1, 2))
        return np.asarray(np.logaddexp(joint[:, 0], joint[:, 1]).mean(axis=1))

    def posterior(self, theta: Array, data: Array) -> Array:
        """P(Z = k | x), of shape ``(batch, 2, n)``."""
        joint = self.log_joint(theta, data.swapaxes(1, 2))
        return logistic_tail(joint[:, ::-1] - joint)

    def e_step(self, theta: Array, data: Array) -> Components:
        posterior, x = self.posterior(theta, data), data.swapaxes(1, 2)
        total = posterior.sum(axis=2)
        mean = dot(posterior, x) / total
        variance = dot(posterior, (x - mean[..., None]) ** 2) / total
        return Components(total / data.shape[1], mean, variance)

    def m_step(self, expectations: Components) -> Array:
        return np.concatenate([expectations.mean, expectations.variance], axis=-1)

    def q(self, theta: Array, expectations: Components) -> Array:
        mass, mean, variance = expectations
        squares = (variance + (mean - theta[:, :2]) ** 2) / theta[:, 2:]
        log_weights = np.log([self.weight, 1 - self.weight])
        return dot(mass, log_weights - (squares + np.log(theta[:, 2:]) + LOG_2PI) / 2)

    def admits(self, theta: Array) -> Mask:
        return super().admits(theta) & (theta[..., 2:] > 0).all(axis=-1)

    def check_layout(self, p: int, shape: tuple[int, ...]) -> None:
        _require_four(p)
        require_columns(shape, 1, "for two-normals the width must be 1")

    def check_ball(self, theta_star: Array, radius: float) -> None:
        _require_four(len(theta_star))
        if radius >= theta_star[2:].min():
            raise InputError(
                f"a ball of radius {radius:g} reaches a zero variance: the smaller variance in θ* "
                f"is {theta_star[2:].min():g}, and the radii must stay below it"
            )

    def surface(self, theta_star: Array, data: Array) -> Surface:
        return TwoNormalsSample(
            self.weight, theta_star, data[..., 0], self.posterior(theta_star[None], data)
        )

    def population(self, theta_star: Array) -> Surface:
        return TwoNormalsPopulation(self.weight, theta_star)


def _require_four(p: int) -> None:
    if p != 4:
        raise InputError(f"two-normals has θ = (μ₁, μ₂, σ₁², σ₂²): 4 numbers, not {p}")
