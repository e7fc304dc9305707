"""A model, its true parameter and the radii r ≤ R: everything that §3 of the paper fixes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..models.protocol import Model
from ..models.surface import Surface
from ..numerics.arrays import BLOCK_ELEMENTS, Array, blocks, into_ball, norm
from . import suprema
from .em import Trajectory, confined_em, run_em
from .numeric_surface import SimulatedPopulation, surface_of

_REPLICAS = 16
# From this many times the model's own scale, an EM step is its limit to every digit.
_FAR = 1e15


@dataclass(frozen=True)
class Oracle:
    """γ̄ and ν̄, with the points that attain them."""

    gamma_bar: suprema.Extremum
    nu_bar: suprema.Extremum

    @classmethod
    def of(
        cls, population: Surface, radius: float, outer_radius: float, plan: suprema.SearchPlan
    ) -> Oracle:
        return cls(
            suprema.gamma_bar(population, radius, plan),
            suprema.nu_bar(population, radius, outer_radius, plan),
        )

    @property
    def gamma(self) -> float:
        return float(self.gamma_bar.value[0])

    @property
    def nu(self) -> float:
        return float(self.nu_bar.value[0])

    @property
    def kappa(self) -> float:
        """κ̄ = γ̄/ν̄, and infinity where Q* is not strongly concave."""
        return self.gamma / self.nu if self.nu > 0 else math.inf


@dataclass(frozen=True)
class Quantities:
    """Γ̄ₙ, V̄ₙ and Ēₙ for each data set of a batch."""

    gamma: Array
    nu: Array
    error: Array


class Setting:
    """A model at ``theta_star``, with starts in B_r and M-steps confined to B_R.

    ``outer_radius`` is R. By default it is infinite where Q is quadratic, and r elsewhere.
    """

    def __init__(
        self, model: Model, theta_star: ArrayLike, radius: float, outer_radius: float | None = None
    ) -> None:
        if not isinstance(model, Model):
            raise InputError(f"a setting needs an instance of emcheck.Model, not {model!r}")
        self.model = model
        self.theta_star: Array = np.array(theta_star, dtype=float, ndmin=1)
        self.radius = float(radius)
        if outer_radius is None:
            outer_radius = math.inf if model.quadratic else radius
        self.outer_radius = float(outer_radius)
        self._validate()

    def _validate(self) -> None:
        theta = self.theta_star
        if theta.ndim != 1 or not theta.size or not np.isfinite(theta).all():
            raise InputError(f"θ* must be a vector of finite numbers, not {theta.tolist()}")
        if not 0 < self.radius < math.inf:
            raise InputError(f"the radius r must be positive and finite, not {self.radius:g}")
        if not self.radius <= self.outer_radius:
            raise InputError(
                f"the radius r = {self.radius:g} must not exceed the outer radius "
                f"R = {self.outer_radius:g}"
            )
        if math.isinf(self.outer_radius) and not self.model.quadratic:
            raise InputError("the outer radius R must be finite where Q is not quadratic")
        self.model.check_ball(theta, self.reach)

    @property
    def p(self) -> int:
        return len(self.theta_star)

    @property
    def reach(self) -> float:
        """How far from θ* to look for θ′: R where it is finite, and else r."""
        return self.outer_radius if math.isfinite(self.outer_radius) else self.radius

    @cached_property
    def population(self) -> Surface:
        """The oracle Q*: exact if the model gives it, and else one large simulated data set."""
        return self.model.population(self.theta_star) or self._simulate(0, 1)

    @cached_property
    def oracle(self) -> Oracle:
        plan = suprema.population_plan(self.population)
        return Oracle.of(self.population, self.radius, self.outer_radius, plan)

    @property
    def simulated(self) -> bool:
        return self.model.population(self.theta_star) is None

    def replicas(self) -> list[Setting]:
        """Copies with independent, smaller simulations, whose spread shows this one's error.

        There are none where the population is exact, or has not been used.
        """
        return self._replicas if "population" in vars(self) and self.simulated else []

    @cached_property
    def _replicas(self) -> list[Setting]:
        copies = [
            Setting(self.model, self.theta_star, self.radius, self.outer_radius)
            for _ in range(_REPLICAS)
        ]
        for index, replica in enumerate(copies, start=1):
            replica.population = self._simulate(index, _REPLICAS)
        return copies

    def _simulate(self, stream: int, divisor: int) -> Surface:
        # The stream is fixed, so the population is part of the case and not of the data.
        rng = np.random.default_rng([stream, *self.theta_star.view(np.uint64).tolist()])
        data = self.draw(rng, self.model.simulation_size // divisor, 1)
        return SimulatedPopulation(self.model, self.theta_star, data)

    def draw(self, rng: np.random.Generator, n: int, size: int) -> Array:
        """``size`` data sets of ``n`` observations."""
        data = np.asarray(self.model.sample(rng, self.theta_star, n, size), dtype=float)
        if data.shape[:1] != (size,):
            raise InputError(
                f"{type(self.model).__name__}.sample gave shape {data.shape}; its first axis "
                f"must hold the {size} data sets"
            )
        return data

    def surface(self, data: Array) -> Surface:
        """Γₙ, Vₙ and ℰₙ on a batch of data sets."""
        return surface_of(self.model, self.theta_star, data)

    def quantities(self, data: Array) -> Quantities:
        """Γ̄ₙ, V̄ₙ and Ēₙ of a batch of data sets, by search."""
        self.model.check_layout(self.p, data.shape[1:])
        found = []
        # Enough data sets at once to share the search's overhead, and few enough to bound memory.
        for rows in blocks(len(data), data[0].size + 40 * self.p**2, budget=8 * BLOCK_ELEMENTS):
            surface = self.surface(data[rows])
            gamma = suprema.gamma_bar(surface, self.radius).value
            nu = suprema.nu_bar(surface, self.radius, self.outer_radius).value
            found.append([gamma, nu, norm(surface.error)])
        return Quantities(*np.concatenate(found, axis=1))

    def sample_em(self, data: Array, start: Array, steps: int) -> Array:
        """Offsets ``(batch, steps + 1, p)`` of the paper's sequence (6), from one start offset."""
        with np.errstate(all="ignore"):
            path = run_em(self.model, data, (self.theta_star + start)[None], steps).iterates
        offsets = path - self.theta_star
        # Where the free iterates stay in B_R, they are the confined ones.
        strays = ~(norm(offsets[:, 1:]) <= self.outer_radius).all(axis=1)
        if strays.any():
            surface = self.surface(data[strays])
            first = surface.spread(start[None])
            offsets[strays] = confined_em(surface, first, steps, self.outer_radius)[:, 0]
        return offsets

    def sample_step(self, data: Array, theta: ArrayLike) -> Array:
        """Mₙ(θ) on each data set: ``(batch, p)`` for one θ, and ``(batch, k, p)`` for k of them."""
        points = self._points(theta)
        self.model.check_layout(self.p, data.shape[1:])
        step = self.model.stepper(data)
        steps = [np.array(step(np.tile(point, (len(data), 1)))) for point in points[0]]
        return np.stack(steps, axis=1).reshape(len(data), *self._shape(theta))

    def population_step(self, theta: ArrayLike) -> Array:
        """M(θ), for one θ ``(p,)`` or for each row of ``(k, p)``. Coordinates may be infinite."""
        return self.population_em(theta, 1).final

    def population_em(self, start: ArrayLike, steps: int) -> Trajectory:
        """Population EM from one start or several, anywhere; see `emcheck.population_em`."""
        if steps < 0:
            raise InputError(f"the number of steps must not be negative, and it is {steps}")
        starts = self._points(start)[0]
        path = np.empty((len(starts), steps + 1, self.p))
        path[:, 0] = starts
        self.population.em_path(path)
        if not np.isfinite(path).all():
            raise InputError("population EM leaves the parameter space from this start")
        path[:, 0] = np.reshape(start, starts.shape)
        return Trajectory(path.reshape(*self._shape(start)[:-1], steps + 1, self.p))

    def population_gradient(self, new: ArrayLike, given: ArrayLike) -> Array:
        """∇₁Q(θ′|θ) for θ′ = ``new`` and θ = ``given``, each one point or rows of them."""
        shape = np.broadcast_shapes(self._shape(new), self._shape(given))
        offsets = (self._points(each) - self.theta_star for each in (new, given))
        at_new, at_given = np.broadcast_arrays(*offsets)
        return self.population.given(at_given).gradient(at_new).reshape(shape)

    def population_curvature(self, given: ArrayLike) -> Array:
        """Minus the Hessian of Q(·|θ) at θ*. If Q is quadratic, its eigenvalues span λ to μ."""
        offsets = self._points(given) - self.theta_star
        matrices = self.population.given(offsets).curvature(0 * offsets, self.population.step)
        return np.array(matrices).reshape(*self._shape(given), self.p)

    def _shape(self, theta: ArrayLike) -> tuple[int, ...]:
        shape = np.shape(theta) or (1,)
        if shape[-1] != self.p:
            raise InputError(
                f"θ has the shape {np.shape(theta)}, but θ* has {self.p} coordinates: give one "
                f"point of shape ({self.p},), or k points of shape (k, {self.p})"
            )
        return shape

    def _points(self, theta: ArrayLike) -> Array:
        """A user's θ as ``(1, points, p)``, with a very distant point for an infinite one."""
        points = np.asarray(theta, dtype=float).reshape(1, -1, self._shape(theta)[-1])
        if np.abs(points).max(initial=0.0) > _FAR * np.abs(self.theta_star).max():
            far = _FAR * (float(norm(self.theta_star)) + 1e5 * self.population.step)
            infinite = np.isinf(points)
            nearer = into_ball(np.where(infinite, 0.0, points), far)
            points = np.where(infinite, np.sign(points) * _FAR * far, nearer)
        if not self.model.admits(points[0]).all():
            raise InputError(f"θ lies outside the parameter space of {type(self.model).__name__}")
        return points


def population_em(model: Model, theta_star: ArrayLike, start: ArrayLike, steps: int) -> Trajectory:
    """Run EM on infinitely many observations from the ``model`` at ``theta_star``.

    ``start`` is one point ``(p,)`` or several ``(k, p)``, anywhere in the parameter space. An
    infinite coordinate gives the limit as it grows, and θ* may be zero. The population is exact
    for the catalogue's models, and one large simulated data set for a model that gives none.

    >>> import emcheck as ec
    >>> ec.population_em(ec.SymmetricMixture(), [1.0], [float("inf")], 10).final.round(4)
    array([1.])
    """
    return Setting(model, theta_star, np.finfo(float).tiny).population_em(start, steps)
