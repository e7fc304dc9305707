"""Q(θ′|θ) around θ*, for a batch of data sets or for the population."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..kernels.compiler import dense
from ..numerics.arrays import Array, Mask, apply, distinct, norm, unit
from ..numerics.ball import scan_points
from ..numerics.derivatives import differentiate, for_neighbours
from .surrogate import QuadraticSurrogate, Surrogate


class Surface(ABC):
    """The paper's Γ, V and ℰ on a batch of data sets. The population is a batch of one.

    Points are given as ``offsets`` θ − θ*, of shape ``(batch, points, p)``: at high SNR, EM's
    error is far below the rounding of θ itself. A subclass writes `given`, `error` and
    `raw_gamma`. The other methods are defaults that a closed form may replace.
    """

    #: The relative accuracy of the quantities, which comparisons should allow for.
    precision = 1e-8
    #: Whether they come from closed forms, which stay accurate right up to θ*.
    exact = True
    #: Whether the suprema have so many local maxima that a search needs `neighbours`.
    rugged = False

    def __init__(self, theta_star: Array, batch: int, step: float) -> None:
        self.theta_star = theta_star
        self.batch = batch
        #: The distance at which a difference quotient of Γ is most accurate.
        self.step = step

    @property
    @abstractmethod
    def error(self) -> Array:
        """ℰ, the paper's (10), of shape ``(batch, p)``."""

    @abstractmethod
    def raw_gamma(self, offsets: Array) -> Array:
        """Γ(θ), accurate for offsets longer than `step`."""

    @abstractmethod
    def given(self, offsets: Array) -> Surrogate:
        """Q(·|θ) at each point."""

    def spread(self, offsets: Array) -> Array:
        """The same points ``(points, p)`` for every data set."""
        return np.broadcast_to(offsets, (self.batch, *offsets.shape[-2:]))

    def on_batch(self, points: Array) -> Array:
        """Points as a kernel needs them. It checks no index, so their shape is checked here."""
        shape = (self.batch, points.shape[-2], len(self.theta_star))
        if points.shape == shape:
            return dense(points)
        return np.array(np.broadcast_to(points, shape), dtype=float, order="C")

    def gamma(self, offsets: Array) -> Array:
        """Γ(θ), the paper's (8)."""
        return self.near_centre(self.raw_gamma, offsets)

    def near_centre(self, function: Callable[[Array], Array], offsets: Array) -> Array:
        """A smooth ``function`` that is zero at θ*, accurately however near θ is to θ*."""
        shared = distinct(offsets)
        lengths = norm(shared)[..., None]
        near = lengths < self.step
        if not near.any():
            return function(offsets)
        # Two more points on the ray through θ fix the function along it to second order.
        probes, count = np.where(near, self.step * unit(shared), shared), offsets.shape[1]
        some = np.flatnonzero(near.any(axis=0))
        probes = np.concatenate([probes, -probes[:, some]], axis=1)
        found = function(np.broadcast_to(probes, (len(offsets), *probes.shape[1:])))
        ahead, behind = found[:, some], found[:, count:]
        share = np.minimum(lengths[:, some] / self.step, 1.0)
        along_ray = share * (ahead - behind + share * (ahead + behind)) / 2
        found[:, some] = np.where(near[:, some], along_ray, ahead)
        return found[:, :count]

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        """The gradient in θ of ``weights``·∇₁Q(θ′|θ), with ``new`` for θ′ − θ*.

        One θ and θ′ for each data set may stand for all of its ``weights``.
        """
        at = for_neighbours(new)

        def gradient(points: Array) -> Array:
            return self.given(points).gradient(at) if new.any() else self.gamma(points)

        return apply(differentiate(gradient, offsets, self.step), weights)

    def gamma_size(self, offsets: Array, wanted: Mask | None = None) -> tuple[Array, Array]:
        """‖Γ(θ)‖ and its gradient, at least where ``wanted``: the inner loop of the search."""
        gamma = self.raw_gamma(offsets)
        return norm(gamma), self.mixed(offsets, np.zeros_like(offsets), unit(gamma))

    @cached_property
    def gamma_jacobian(self) -> Array:
        """The derivative of Γ at θ*, of shape ``(batch, p, p)``: the missing information."""
        centre = np.zeros((self.batch, 1, len(self.theta_star)))
        return differentiate(self.raw_gamma, centre, self.step)[:, 0].swapaxes(-1, -2)

    @cached_property
    def steepest(self) -> Array:
        """The two directions ``(batch, 2, p)`` in which Γ grows fastest at θ*."""
        return np.asarray(np.linalg.svd(self.gamma_jacobian)[2][:, :2], dtype=float)

    def scatter(self, radius: float, count: int) -> Array:
        """Fixed offsets ``(count or more, p)`` all over the ball, for a search to scan."""
        return radius * scan_points(count, len(self.theta_star))

    def neighbours(self, best: Array, radius: float) -> Array:
        """Offsets in the ball from which rivals of the local maxima ``(batch, p)`` are reached."""
        raise NotImplementedError(f"{type(self).__name__} is not rugged")

    def hints(self, radius: float, count: int) -> Array:
        """Offsets from which a search should also start. ``count`` says roughly how many."""
        return np.empty((self.batch, 0, len(self.theta_star)))

    def reduced(self) -> tuple[Surface, Array]:
        """A surface with the same suprema, and the matrix that maps its offsets to this one's."""
        return self, np.eye(len(self.theta_star))

    def gamma_ceiling(self, radius: float, found: Array) -> tuple[float, Array] | None:
        """An upper bound on Γ̄ₙ for a batch of one, and the best offset met, ``found`` included."""
        return None

    def em_step(self, theta: Array) -> Array:
        """M(θ) at points ``(batch, points, p)``. They are θ itself, not offsets."""
        return self.theta_star + self.given(theta - self.theta_star).maximiser()

    def em_path(self, path: Array) -> None:
        """Continue each of a population's paths ``(starts, steps + 1, p)`` from its first row."""
        for step in range(path.shape[1] - 1):
            path[:, step + 1] = self.em_step(path[None, :, step])[0]

    def log_likelihood(self, offsets: Array) -> Array:
        """L*(θ), of shape ``(batch, points)``. Only populations need it."""
        raise NotImplementedError(f"{type(self).__name__} does not give the log-likelihood")


class QuadraticSurface(Surface):
    """A surface whose Q is quadratic in θ′, so that one matrix at each θ gives V."""

    #: Whether that matrix is the same at every θ.
    constant_curvature = False

    @abstractmethod
    def curvature(self, offsets: Array) -> Array:
        """Minus the Hessian of Q(·|θ), of shape ``(batch, points or 1, p, p)``."""

    def given(self, offsets: Array) -> Surrogate:
        slope = self.gamma(offsets) + self.error[:, None]
        return QuadraticSurrogate(slope, self.curvature(offsets))
