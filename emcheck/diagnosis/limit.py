"""What kind of point EM ends at. Everything is judged there, never at the stopped fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy from scipy.sparse.linalg import ArpackError, eigs

from ..engine.fixed_point import Ending, EndPoint
from ..engine.information import information_by_differences
from ..families.boundary import Edges
from ..families.free import Information
from ..numerics.arrays import Array, Mask, blocks, norm
from .problem import Problem
from .result import CLOSE_ENOUGH, Status

#: A rate this near 1 cannot be told from a direction in which the likelihood is flat.
_FLAT = 1e-6
#: The fixed point itself must be known to within this many standard errors.
_ACCURACY = 1e-3
_DENSE_EIGENVALUES = 300


@dataclass(frozen=True, eq=False)
class Limit:
    """The end of EM. `failure` is None at a strict local maximum."""

    problem: Problem
    theta: Array
    loglik: float | None
    failure: Status | None = None
    #: Why it is no maximum, as a clause.
    cause: str | None = None
    is_fixed_point: bool = True
    #: Whether the only collapse is a zero in the user's fit.
    stuck: bool = False
    #: What to do about it, where the cause itself says.
    remedy: str | None = None
    rate: float | None = None
    #: The change of θ that EM is slowest to correct or, at a saddle, amplifies.
    slowest: Array | None = None
    #: Changes of θ, as rows, that are uncorrelated and of one standard error each.
    deviations: Array | None = None
    #: The fraction of the information that is missing along each of those.
    fractions: Array | None = None
    #: The entries of θ that rest on an edge of the parameter space.
    held: Mask | None = None
    #: Whether EM was stopped by the step limit.
    ran_out: bool = False

    @property
    def support(self) -> Array:
        return self.problem.model.support(self.theta, self.problem.dataset)

    @cached_property
    def spurious(self) -> bool:
        return self.problem.is_spurious(self.theta)

    @property
    def bic(self) -> float | None:
        if self.failure or self.loglik is None or not self.problem.model.rows_are_observations:
            return None
        return self.problem.model.free_count * math.log(self.problem.n) - 2 * self.loglik

    @cached_property
    def ridge_share(self) -> float:
        return self.problem.model.ridge_share(self.theta, self.problem.dataset)

    @cached_property
    def errors(self) -> Array | None:
        """The standard error of each quantity; 0 for one that is fixed, or rests on an edge."""
        return None if self.deviations is None else spread(self, self.deviations)

    @cached_property
    def edge_slopes(self) -> dict[int, float]:
        """For each quantity on an edge, the log-likelihood lost for each unit that it moves off."""
        if self.held is None:
            return {}
        problem, slopes = self.problem, {}
        for entry, off, loss in _losses_off_edges(self, self.held):
            place = problem.place_of(self.theta, entry)
            moved = abs(problem.changes(self.theta, off - self.theta)[place])
            slopes[place] = max(0.0, problem.n * loss / moved)
        return slopes

    def offsets(self, thetas: Array) -> Array:
        """How many standard errors each labelled parameter of each row is from the limit.

        On an edge it is √(2 × the log-likelihood lost), which elsewhere is the same thing.
        """
        assert self.errors is not None
        changes = self.problem.changes(self.theta, thetas - self.theta)
        offsets = changes / np.where(self.errors > 0, self.errors, np.inf)
        edge, slopes = list(self.edge_slopes), np.array(list(self.edge_slopes.values()))
        lost = slopes * np.abs(changes[..., edge])
        offsets[..., edge] = np.sign(changes[..., edge]) * np.sqrt(2 * lost)
        return np.asarray(offsets[..., list(self.problem.labels)])

    def distance(self, thetas: Array) -> Array:
        return np.asarray(np.abs(self.offsets(thetas)).max(axis=-1, initial=0.0))


def examine(problem: Problem, found: EndPoint) -> Limit:
    loglik = problem.total_log_likelihood(found.log_likelihood)
    limit = Limit(problem, found.theta, loglik)
    if found.status is Ending.COLLAPSED:
        last_sound, cause = _collapse_ahead(problem, found.theta)
        loglik = problem.total_log_likelihood(problem.sweep(last_sound[None])[1][0])
        cause = cause or "the likelihood grows without bound, or the step is no longer finite"
        return Limit(problem, last_sound, loglik, Status.COLLAPSED, cause, is_fixed_point=False)
    if found.status is Ending.STEP_LIMIT:
        cause = f"EM had not settled after {found.evaluations:,} accelerated steps"
        limit = replace(limit, is_fixed_point=False, ran_out=True)
        return replace(limit, failure=Status.UNDETERMINED, cause=cause)
    if held := _held_collapse(problem, found.theta):
        return replace(limit, failure=Status.COLLAPSED, cause=held)
    model, theta, data = problem.model, found.theta, problem.dataset
    edges = model.boundary.edges(problem.sweep, theta)
    if problem.structural_zeros and problem.zeros is not None:
        edges = Edges(edges.held, np.where(problem.zeros, 0.0, edges.growth))
    if edges.escaping.any():
        return _stuck(limit, edges)
    try:
        with np.errstate(all="ignore"):
            if information := model.information(theta, data):
                return _on_edges(_curvature(limit, information), edges)
            free = model.boundary.directions(theta, edges.held)
            measured = information_by_differences(model, data, problem.sweep, theta, free)
            return _on_edges(_curvature(limit, *measured), edges)
    except np.linalg.LinAlgError:
        cause = "the data do not determine all of the parameters"
        return replace(limit, failure=Status.UNDETERMINED, cause=cause)


def _stuck(limit: Limit, edges: Edges) -> Limit:
    problem, theta, entry = limit.problem, limit.theta, int(edges.growth.argmax())
    label = problem.labels[problem.place_of(theta, entry)]
    cause = f"the {label} is {theta[entry]:.0f}, which EM should leave and never will"
    remedy = "Move it a little; or, if it is part of the model, say so (--structural-zeros)."
    return replace(limit, failure=Status.COLLAPSED, cause=cause, stuck=True, remedy=remedy)


def _flat(limit: Limit) -> Limit:
    cause = (
        "the likelihood is flat in one direction at EM's fixed point, so the data do not "
        "determine the parameters"
    )
    return replace(limit, failure=Status.UNDETERMINED, cause=cause, deviations=None, held=None)


def _off_maximum(limit: Limit) -> Limit:
    cause = "step comes to rest where log_likelihood has no strict maximum"
    remedy = (
        "See whether a constraint is not declared, or log_likelihood lacks a prior that step has. "
        "If not, one of the two is wrong, which emcheck audit can show."
    )
    undetermined = Limit(limit.problem, limit.theta, limit.loglik, Status.UNDETERMINED, cause)
    return replace(undetermined, remedy=remedy, rate=limit.rate, slowest=limit.slowest)


def _losses_off_edges(limit: Limit, entries: Mask) -> Iterator[tuple[int, Array, float]]:
    """Each entry, θ with it moved a little off its edge, and the mean log-likelihood lost."""
    problem, boundary = limit.problem, limit.problem.model.boundary
    loglik = problem.model.likelihood_on(problem.dataset, problem.sweep)
    level, gaps = loglik(limit.theta), boundary.gaps(limit.theta)
    for entry in np.flatnonzero(entries).tolist():
        off = boundary.with_gaps(limit.theta, np.arange(len(gaps)) == entry, gaps + 1e-6)
        yield entry, off, level - loglik(off)


def _on_edges(limit: Limit, edges: Edges) -> Limit:
    """Add the rate at which EM nears the edges, and put what has all but arrived exactly there."""
    if limit.failure or not edges.held.any():
        return limit
    problem, boundary, theta = limit.problem, limit.problem.model.boundary, limit.theta
    if not problem.model.regularised:  # a faulty step may drive to zero what the likelihood needs
        driven = edges.held if problem.zeros is None else edges.held & ~problem.zeros
        if any(loss < -1e-9 for *_, loss in _losses_off_edges(limit, driven)):
            return _off_maximum(limit)
    if not problem.structural_zeros:  # the user's zeros are sound here, but not in every resample
        problem = replace(problem, zeros=None)
    exact = boundary.with_gaps(theta, edges.held & (boundary.gaps(theta) < 1e-6), 0.0)
    if np.isfinite(problem.sweep(exact[None])[0]).all():
        theta = exact
    limit = replace(limit, problem=problem, theta=theta, held=edges.held)
    if (growth := min(float(edges.growth.max()), 1 - 1e-9)) <= (limit.rate or 0.0):
        return limit
    off = boundary.with_gaps(theta, np.arange(len(theta)) == edges.growth.argmax(), 1e-3)
    limit = replace(limit, rate=growth, slowest=off - theta)
    # EM also creeps towards an edge that the likelihood clearly prefers, as with some variances.
    losses = _losses_off_edges(limit, edges.growth > 1 - 10 * _FLAT)
    return _flat(limit) if any(loss < 1e-11 for *_, loss in losses) else limit


def _collapse_ahead(problem: Problem, theta: Array) -> tuple[Array, str | None]:
    """The last sound point of the next few steps, and what collapses after it, if anything.

    A variance that has begun to collapse shrinks faster at every step, so ten are enough.
    """
    last_sound = theta
    for _ in range(10):
        if cause := problem.degeneracy(theta):
            return last_sound, cause
        image, loglik = problem.sweep(theta[None])
        if not np.isfinite(loglik[0]):
            break
        last_sound, theta = theta, image[0]
    return last_sound, None


def _held_collapse(problem: Problem, theta: Array) -> str | None:
    """A collapse that is nevertheless a fixed point."""
    model = problem.model
    if (support := model.support(theta, problem.dataset)).min() < 1e-3:
        return f"component {support.argmin() + 1} loses all its weight"
    if model.ridge_share(theta, problem.dataset) > 0.5:
        bare = replace(problem, model=model.unregularised())
        if cause := _collapse_ahead(bare, theta)[1]:
            return f"{cause}, and only {model.regulariser} keeps the likelihood finite"
    return None


def _curvature(limit: Limit, information: Information, gradient: Array | None = None) -> Limit:
    problem, frame = limit.problem, information.frame
    if not frame.size:  # every parameter rests on an edge
        return replace(limit, rate=0.0, deviations=frame.T, fractions=np.empty(0))
    if not np.isfinite(information.missing).all():
        raise np.linalg.LinAlgError
    fractions, axes = np.linalg.eigh(information.missing)
    rate, slowest = max(0.0, float(fractions[-1])), axes[:, -1]
    if information.jacobian is not None and np.abs(information.jacobian).max() > 1e-12:
        rate, slowest = _leading(information.jacobian, slowest)
    elif information.jacobian is not None:
        rate = 0.0
    limit = replace(limit, rate=rate, slowest=frame @ slowest)

    if rate > 1 + _FLAT:
        cause = f"EM multiplies a small disturbance by {rate:.6g} at each step"
        return replace(limit, failure=Status.SADDLE, cause=cause)
    if gradient is not None and rate < 1 - _FLAT and not problem.model.regularised:
        # The square of Newton's step to the maximum, in standard errors.
        decrement = problem.n * ((gradient @ axes) ** 2 / (1 - fractions)).sum()
        if fractions[-1] > 1 - _FLAT or decrement > CLOSE_ENOUGH**2:
            return _off_maximum(limit)
    if max(rate, fractions[-1]) > 1 - _FLAT:
        return _flat(limit)

    # A step that is short in θ can still be long for a component that is very narrow.
    move, sizes = problem.sweep(limit.theta[None])[0][0] - limit.theta, norm(frame)
    if frame.shape[0] > frame.shape[1]:
        moving = sizes > 0
        move = np.linalg.lstsq(frame[moving] / sizes[moving, None], move[moving] / sizes[moving])[0]
    else:
        move = np.linalg.solve(frame, move)
    precision = problem.n * (1 - fractions)
    if not norm(axes.T @ move / (1 - fractions) * np.sqrt(precision)) < _ACCURACY:
        cause = "a variance is so near zero that rounding hides EM's fixed point"
        return Limit(problem, limit.theta, limit.loglik, Status.UNDETERMINED, cause, False)
    axes /= np.sqrt(precision)
    return replace(limit, deviations=axes.T @ frame.T, fractions=fractions)


def _leading(jacobian: Array, guess: Array) -> tuple[float, Array]:
    """The spectral radius of a matrix that is not symmetric, and its eigenvector."""
    if len(jacobian) > _DENSE_EIGENVALUES:
        try:
            values, vectors = eigs(jacobian, k=1, v0=guess, ncv=60, tol=1e-10)
        except ArpackError:
            values, vectors = np.linalg.eig(jacobian)
    else:
        values, vectors = np.linalg.eig(jacobian)
    top = np.abs(values).argmax()
    return float(abs(values[top])), vectors[:, top].real


def spread(limit: Limit, directions: Array) -> Array:
    """The root sum of squares of each quantity's change along the directions."""
    directions = directions if len(directions) else 0 * limit.theta[None]
    cuts = blocks(len(directions), directions.shape[1], budget=2**20)
    pieces = [norm(limit.problem.changes(limit.theta, directions[cut]).T) for cut in cuts]
    return norm(np.array(pieces).T)


def same_point(first: Array, second: Array) -> bool:
    return bool(np.allclose(first, second, rtol=1e-5, atol=1e-5))
