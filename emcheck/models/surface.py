"""Q(θ′|θ) around θ*, for a batch of data sets or for the population."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array, dot, norm, unit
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

    def gamma(self, offsets: Array) -> Array:
        """Γ(θ), the paper's (8)."""
        return self.near_centre(self.raw_gamma, offsets)

    def near_centre(self, function: Callable[[Array], Array], offsets: Array) -> Array:
        """A smooth ``function`` that is zero at θ*, accurately however near θ is to θ*."""
        lengths = norm(offsets)[..., None]
        near = lengths < self.step
        if not near.any():
            return function(offsets)
        # Two more points on the ray through θ fix the function along it to second order.
        probes = np.where(near, self.step * unit(offsets), offsets)
        ahead, behind = function(probes), function(np.where(near, -probes, probes))
        share = np.minimum(lengths / self.step, 1.0)
        return np.where(near, share * (ahead - behind + share * (ahead + behind)) / 2, ahead)

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        """The gradient in θ of ``weights``·∇₁Q(θ′|θ), with ``new`` for θ′ − θ*."""
        at, along = for_neighbours(new), for_neighbours(weights)

        def projection(points: Array) -> Array:
            return dot(along, self.given(points).gradient(at) if new.any() else self.gamma(points))

        return differentiate(projection, offsets, self.step)

    def gamma_size(self, offsets: Array) -> tuple[Array, Array]:
        """‖Γ(θ)‖ and its gradient: the inner loop of the search for γ̄ and Γ̄ₙ."""
        gamma = self.raw_gamma(offsets)
        return norm(gamma), self.mixed(offsets, np.zeros_like(offsets), unit(gamma))

    @cached_property
    def gamma_jacobian(self) -> Array:
        """The derivative of Γ at θ*, of shape ``(batch, p, p)``: the missing information."""
        centre = np.zeros((self.batch, 1, len(self.theta_star)))
        return differentiate(self.raw_gamma, centre, self.step)[:, 0].swapaxes(-1, -2)

    def neighbours(self, best: Array, radius: float) -> Array:
        """Offsets in the ball from which rivals of the local maxima ``(batch, p)`` are reached."""
        raise NotImplementedError(f"{type(self).__name__} is not rugged")

    def hints(self, radius: float, count: int) -> Array:
        """Offsets from which a search should also start. ``count`` says roughly how many."""
        return np.empty((self.batch, 0, len(self.theta_star)))

    def reduced(self) -> tuple["Surface", Array]:
        """A surface with the same suprema, and the matrix that maps its offsets to this one's."""
        return self, np.eye(len(self.theta_star))

    def gamma_ceiling(self, radius: float, found: Array) -> tuple[float, Array] | None:
        """An upper bound on Γ̄ₙ for a batch of one, and the best offset met, ``found`` included."""
        return None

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
