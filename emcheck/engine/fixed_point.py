"""Where EM ends: its fixed point, and the rate at which it gets there.

SQUAREM (Varadhan and Roland, 2008), guarded by the likelihood, does the travelling. Anderson
mixing only supplies the last digits, because from afar it can land where EM would not. Where EM
is slow at many different rates, which one step length cannot serve, implicit steps take over.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..families.boundary import Boundary
from ..families.free import FreeModel, Sweep
from ..models.protocol import Model, shaped
from ..numerics.arrays import Array, norm
from .jacobian import em_jacobian, spectral_radius

# Lengths of an EM step relative to θ: where mixing starts, is good enough, and is rounding.
_NEAR, _SETTLED, _ROUNDING = 1e-8, 1e-13, 2e-16
_MIXING_MEMORY = 24
# An implicit step costs an EM step for each parameter, and their number cubed.
_MOST_IMPLICIT = 1_000


class Ending(StrEnum):
    CONVERGED = "converged"
    #: EM left the parameter space, or shrank a density to a spike narrower than rounding.
    COLLAPSED = "collapsed"
    STEP_LIMIT = "step-limit"


@dataclass(frozen=True, eq=False)
class EndPoint:
    """The limit of EM or, unless `status` is ``converged``, the last valid point on the way."""

    theta: Array
    status: Ending
    #: The mean over the observations, as in `Model.log_likelihood`.
    log_likelihood: float
    #: EM steps spent, far fewer than plain EM would take.
    evaluations: int


@dataclass(frozen=True, eq=False)
class FixedPoint(EndPoint):
    """Where EM ends for a model on one data set, and its rate there."""

    model: Model = field(repr=False)
    data: Array = field(repr=False)

    @cached_property
    def rate(self) -> float | None:
        """The spectral radius of the EM step's Jacobian; None where there is no fixed point."""
        if self.status is not Ending.CONVERGED:
            return None
        jacobian = em_jacobian(self.model, self.data, self.theta)
        return spectral_radius(jacobian) if np.isfinite(jacobian).all() else None


def fixed_point(model: Model, data: Array, start: Array, *, max_steps: int = 20_000) -> FixedPoint:
    """Follow EM from ``start``, shape ``(p,)``, on one data set given without its batch axis.

    The steps are accelerated. The result has the limit ``theta``, EM's ``rate`` there, and a
    ``status``: ``converged``, ``collapsed`` or ``step-limit``.
    """
    data, start = np.asarray(data), np.atleast_1d(np.asarray(start, dtype=float))
    model.check_layout(start.shape[-1], data.shape)
    if start.ndim != 1 or not model.admits(start[None])[0]:
        raise InputError(f"the start is not a point in {type(model).__name__}'s parameter space")
    boundary = model.boundary if isinstance(model, FreeModel) else None
    end = accelerated_em(_sweep(model, data[None]), start, max_steps, boundary)
    return FixedPoint(**vars(end), model=model, data=data)


def _sweep(model: Model, batch: Array) -> Sweep:
    """Any model's step and likelihood on a batch of one data set; NaN where it admits no θ."""
    if isinstance(model, FreeModel):
        return model.sweeper(batch)
    step = model.stepper(batch)

    def sweep(theta: Array) -> tuple[Array, Array]:
        if not model.admits(theta)[0]:
            return theta * np.nan, np.array([-np.inf])
        loglik = model.log_likelihood(theta, batch)
        return step(theta), shaped(model, "log_likelihood", loglik, (1,))

    return sweep


def accelerated_em(
    sweep: Sweep, start: Array, max_steps: int, boundary: Boundary | None = None
) -> EndPoint:
    """Follow a sweep, which must give NaN outside the parameter space, to its fixed point."""
    search = _Squarem(sweep, start, boundary if boundary and boundary.exists else None)
    with np.errstate(all="ignore"):
        point, status = search.run(max_steps)
    return EndPoint(point.theta, status, point.loglik, search.evaluations)


@dataclass(frozen=True)
class _Point:
    theta: Array
    image: Array  # one EM step on; NaN where that step fails
    loglik: float

    @property
    def move(self) -> Array:
        return self.image - self.theta

    @property
    def valid(self) -> bool:
        return bool(np.isfinite(self.loglik) and np.isfinite(self.image).all())


class _Squarem:
    """One accelerated run of EM, which counts the steps that it spends."""

    def __init__(self, sweep: Sweep, start: Array, boundary: Boundary | None) -> None:
        self.sweep, self.start, self.boundary = sweep, start, boundary
        self.evaluations = 0
        self.reach = 1.0  # the longest extrapolation allowed; it grows while they succeed
        self.horizon = 100.0  # the EM steps that the next implicit step will try to stand for

    def visit(self, theta: Array, anchor: Array | None = None) -> _Point:
        """An extrapolated θ comes with the last plain step, as its ``anchor``."""
        if self.boundary and anchor is not None:
            theta = self.boundary.pull_inside(theta, anchor)
        if np.isfinite(theta).all():
            self.evaluations += 1
            try:
                image, loglik = self.sweep(theta[None].copy())
                return _Point(theta, np.array(image[0], dtype=float), float(loglik[0]))
            except np.linalg.LinAlgError:
                pass
        return _Point(theta, np.full_like(theta, np.nan), -np.inf)

    def scales(self, point: _Point) -> Array:
        """Each coordinate's own size, so that a large one cannot hide how the others move.

        One near zero borrows the size of θ, or of the start if all of θ is vanishing.
        """
        whole = max(float(norm(point.theta)), 1e-3 * float(norm(self.start)), 1e-300)
        return np.maximum(np.abs(point.theta), min(whole, 1.0))

    def size(self, point: _Point) -> float:
        return float(np.abs(point.move / self.scales(point)).max())

    def run(self, max_steps: int) -> tuple[_Point, Ending]:
        point = self.visit(self.start)
        next_mixing, stalls, best = 0, 0, np.inf
        p = len(self.start)
        next_implicit = 100 + 5 * p if p <= _MOST_IMPLICIT else np.inf
        while point.valid:
            # The rounding of a huge coordinate can keep all the others trembling.
            trembling = np.abs(point.move).max() < 1e-14 * np.abs(point.theta).max()
            if (trembling or self.size(point) < _NEAR) and self.evaluations >= next_mixing:
                point = self.mix(point)
                next_mixing = self.evaluations + 30
                size = self.size(point)
                # A noisy step never settles; it just stops getting shorter.
                stalls, best = (0, size) if size < best / 2 else (stalls + 1, best)
                stuck = (stalls >= 4 and size < 1e-10) or (
                    stalls >= 8 and trembling and size < 1e-6
                )
                if size < _SETTLED or stuck:
                    return point, Ending.COLLAPSED if self.is_spike(point) else Ending.CONVERGED
            if self.evaluations >= max_steps:
                return point, Ending.STEP_LIMIT
            if next_implicit <= self.evaluations < max_steps - p and self.size(point) > _SETTLED:
                before, point = point, self.implicit_step(point)
                next_implicit = self.evaluations + (100 + 5 * p if point is before else 6)
            following = self.visit(point.image)
            if not following.valid:
                break
            point = self.extrapolate(point, following)
        return point, Ending.COLLAPSED

    def extrapolate(self, first: _Point, second: _Point) -> _Point:
        """One SQUAREM cycle, which falls back on plain EM."""
        bend, scales = second.move - first.move, self.scales(first)
        speed, turn = norm(np.array([first.move, bend]) / scales).tolist()
        length = min(speed / max(turn, 1e-300), self.reach)
        at_reach = length == self.reach
        if length > 1:
            leap = self.visit(
                first.theta + 2 * length * first.move + length**2 * bend, second.image
            )
            landing = self.visit(leap.image)
            # A regularised step may itself go downhill, and then a leap may follow it.
            slack = 4 * length * max(0.0, first.loglik - second.loglik)
            slack += 1e-14 * (1 + abs(second.loglik))
            if landing.valid and landing.loglik >= second.loglik - slack:
                self.reach *= 4 if at_reach else 1
                return landing
            self.reach = max(1.0, length / 4)
        elif at_reach:
            self.reach *= 4
        third = self.visit(second.image)
        return third if third.valid else second

    def implicit_step(self, point: _Point) -> _Point:
        """Follow EM's path for many steps at once, by the implicit Euler rule. May stay put.

        With Jacobian J, h steps move θ by about (I/h + I − J)⁻¹ times one step. That tends to
        Newton's step as h grows.
        """
        theta, scales = point.theta, self.scales(point)
        basis = np.eye(len(theta))
        if self.boundary:
            basis = self.boundary.directions(theta, np.zeros(len(theta), dtype=bool))
            basis[:, self.boundary.unit & (theta > 0.5)] *= -1
        basis *= scales
        changes = np.array([self.visit(theta + 1e-7 * row).image - point.image for row in basis])
        if not (len(basis) and np.isfinite(changes).all()):
            return point
        wanted = np.vstack([changes / 1e-7, point.move]) / scales
        solved = np.linalg.lstsq((basis / scales).T, wanted.T)[0]
        jacobian, move, identity = solved[:, :-1], solved[:, -1], np.eye(len(basis))
        # Too long a step along a direction that EM amplifies would turn back, towards a saddle.
        longest = 0.7 / max(np.linalg.eigvals(jacobian).real.max() - 1, 1e-10)
        horizon, best = min(self.horizon, longest), point
        for _ in range(8):
            shift = np.linalg.solve(identity * (1 + 1 / horizon) - jacobian, move) @ basis
            landing = self.visit(self.visit(theta + shift, point.image).image)
            if landing.valid and landing.loglik >= best.loglik - 1e-15 * abs(best.loglik):
                best, self.horizon = landing, horizon
                if horizon == longest:
                    break
                horizon = min(4 * horizon, longest)
            elif best is not point or horizon < 4:
                break
            else:
                horizon /= 4
        return best

    def mix(self, origin: _Point) -> _Point:
        """Anderson mixing from a point near the limit. Returns the best point that it met."""
        best, history, misses, scales = origin, [origin], 0, self.scales(origin)
        lowest = origin.loglik - 1e-8 * (1 + abs(origin.loglik))
        for _ in range(4 * _MIXING_MEMORY):
            if self.size(best) <= _ROUNDING or misses >= (2 if self.size(best) < 1e-14 else 8):
                break
            *earlier, last = history[-1 - min(_MIXING_MEMORY, len(self.start)) :]
            theta = last.image
            if earlier:
                moves = np.array([last.move - point.move for point in earlier]) / scales
                images = np.array([last.image - point.image for point in earlier])
                lengths = np.maximum(norm(moves), 1e-300)[:, None]
                shares = np.linalg.lstsq((moves / lengths).T, last.move / scales, rcond=1e-10)[0]
                theta = theta - shares @ (images / lengths)
            point = self.visit(theta, last.image)
            if not point.valid or point.loglik < lowest:
                break
            history.append(point)
            misses = 0 if self.size(point) < 0.9 * self.size(best) else misses + 1
            best = min(best, point, key=self.size)
        return best

    def is_spike(self, point: _Point) -> bool:
        """Whether the likelihood hangs on θ's last digits, as when a variance is only rounding."""
        nudged = self.visit(point.theta * (1 - 1e-14))
        fragile = np.isfinite(nudged.loglik) and abs(nudged.loglik - point.loglik) > 1e-3
        # A variance on its way to zero makes steps that are tiny beside the means.
        return bool(fragile or not abs(self.visit(point.image).loglik - point.loglik) <= 1e-3)
