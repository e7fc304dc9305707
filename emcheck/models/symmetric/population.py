"""Population quantities of the symmetric models."""

import math
from abc import abstractmethod

import numpy as np

from ...kernels.compiler import dense
from ...kernels.symmetric_population import ERROR, LIKELIHOOD, STEP, bessel_nodes, integrate
from ...numerics.arrays import Array
from ..quadratic import LOG_2PI
from ..surface import QuadraticSurface, Surface


class SymmetricPopulation(QuadraticSurface):
    """What both populations share. The kernel works in units of σ."""

    constant_curvature = True

    def __init__(self, theta_star: Array, sigma: float) -> None:
        super().__init__(theta_star, batch=1, step=3e-5 * sigma)
        self.sigma = sigma
        self.signal = dense(theta_star / sigma)

    @property
    @abstractmethod
    def nodes(self) -> Array:
        """The table from which `integrate` takes its nodes, if it needs one."""

    @property
    @abstractmethod
    def complete_entropy(self) -> float:
        """The entropy of an observation with its hidden sign."""

    @property
    def error(self) -> Array:
        return np.zeros((1, len(self.signal)))

    def curvature(self, offsets: Array) -> Array:
        return np.eye(len(self.signal))[None, None] / self.sigma**2

    def raw_gamma(self, offsets: Array) -> Array:
        return self._integrate(ERROR, self.signal + offsets / self.sigma) / self.sigma

    def log_likelihood(self, offsets: Array) -> Array:
        found = self._integrate(LIKELIHOOD, self.signal + offsets / self.sigma)
        return found[..., 0] - self.complete_entropy

    def em_step(self, theta: Array) -> Array:
        return self.sigma * self._integrate(STEP, theta / self.sigma)

    def em_path(self, path: Array) -> None:
        scaled, work = np.empty(path.shape), np.empty(len(self.signal))
        scaled[:, 0] = path[:, 0] / self.sigma
        for one in scaled:
            integrate(self.signal, self.nodes, STEP, one, one[1:], work)
        path[:, 1:] = self.sigma * scaled[:, 1:]

    def reduced(self) -> tuple[Surface, Array]:
        # Rotations about θ* change nothing, so any one plane through θ* holds the suprema.
        p = len(self.signal)
        axes = np.linalg.qr(np.column_stack([self.signal, np.eye(p)[:, :1]]))[0]
        return type(self)(self.theta_star @ axes, self.sigma), axes

    def _integrate(self, wanted: int, theta: Array) -> Array:
        points = dense(theta).reshape(-1, len(self.signal))
        found = np.empty(points.shape)
        integrate(self.signal, self.nodes, wanted, points, found, np.empty(len(self.signal)))
        return found.reshape(theta.shape)


class MixturePopulation(SymmetricPopulation):
    @property
    def nodes(self) -> Array:
        return np.empty((0, 0))

    @property
    def complete_entropy(self) -> float:
        return len(self.signal) * ((1 + LOG_2PI) / 2 + math.log(self.sigma)) + math.log(2)


class RegressionPopulation(SymmetricPopulation):
    @property
    def nodes(self) -> Array:
        return bessel_nodes()

    @property
    def complete_entropy(self) -> float:
        return (len(self.signal) + 1) * (1 + LOG_2PI) / 2 + math.log(2 * self.sigma)
