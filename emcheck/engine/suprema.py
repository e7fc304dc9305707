"""The paper's suprema and infima over balls, by search.

A searched supremum is attained at the point that comes with it, so it is a lower bound.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..models.surface import QuadraticSurface, Surface
from ..numerics.arrays import Array, Mask, distinct, dot, into_ball, norm, solve, unit
from ..numerics.ball import Objective, Schedule, ascend, best_of, scan_points
from ..numerics.derivatives import differentiate, for_neighbours
from ..numerics.spectra import eigenvalue_range


class Extremum(NamedTuple):
    """For each data set, the value ``(batch,)`` and the offset θ − θ* that attains it."""

    value: Array
    at: Array
    #: For ν̄ and V̄ₙ, the offset θ′ − θ*.
    new: Array | None = None


@dataclass(frozen=True)
class SearchPlan:
    """How hard to search: points scanned, the stages of the ascent, and when a start is done."""

    scanned: int
    schedule: Schedule
    tolerance: float = 1e-12
    #: How often to start again from the best point's `Surface.neighbours`, while that gains.
    restarts: int = 0
    #: Offsets ``(p,)`` to try as well, such as the extrema of a like problem.
    leads: tuple[Array, ...] = ()

    def following(self, *found: Extremum) -> "SearchPlan":
        return replace(self, leads=(*self.leads, *(each.at[0] for each in found)))


#: For a population that is smooth, with a few local maxima.
SMOOTH = SearchPlan(32, [(6, 6), (2, 80)])
#: For a population that is rugged, or whose value is reported.
CAREFUL = SearchPlan(160, [(40, 8), (12, 12), (3, 150)], tolerance=1e-13, restarts=6)
#: For a first digit or two.
ROUGH = SearchPlan(16, [(3, 3), (1, 20)], tolerance=1e-6)
#: Samples are multimodal. This is for many data sets at once.
SAMPLE = SearchPlan(96, [(24, 4), (10, 6), (3, 60)], tolerance=1e-10)
#: One data set whose value is reported.
EXHAUSTIVE = SearchPlan(1024, [(96, 10), (24, 20), (4, 200)], tolerance=1e-14, restarts=6)


def population_plan(population: Surface) -> SearchPlan:
    if not population.exact:
        return ROUGH
    return CAREFUL if population.rugged else SMOOTH


def gamma_ratios(surface: Surface, offsets: Array) -> Array:
    """‖Γ(θ)‖/‖θ − θ*‖ at each offset, and zero at θ* itself."""
    return _quotient(norm(surface.gamma(offsets)), norm(distinct(offsets)))


def nu_ratios(surface: Surface, offsets: Array, new: Array) -> Array:
    """−V(θ′|θ)/‖θ′ − θ*‖² at each pair of offsets. If Q is quadratic, its least over all θ′."""
    if isinstance(surface, QuadraticSurface):
        least = eigenvalue_range(surface.curvature(offsets))[0] / 2
        return np.broadcast_to(least, offsets.shape[:2])
    # The ratio has a limit along each direction, which a tiny θ′ − θ* would underflow before.
    lengths = np.maximum(norm(new), 1e-100)
    new = np.where(norm(new)[..., None] > 0, unit(new), new.shape[-1] ** -0.5) * lengths[..., None]
    return np.asarray(-surface.given(offsets).concavity(new) / lengths**2)


def gamma_bar(surface: Surface, radius: float, plan: SearchPlan = SAMPLE) -> Extremum:
    """γ̄ or Γ̄ₙ, the paper's (17) and (23)."""
    surface, axes = surface.reduced()
    value, at = _largest_ratio(surface, radius, plan, surface.gamma, surface.gamma_size)
    return Extremum(value, at @ axes.T)


def worst_step(surface: Surface, radius: float) -> Extremum:
    """sup ‖M(θ) − θ*‖/‖θ − θ*‖ for the free population step M: what EM really does at worst."""
    plan = population_plan(surface)
    surface, axes = surface.reduced()

    def size(offsets: Array, wanted: Mask) -> tuple[Array, Array]:
        surrogate = surface.given(offsets)
        new = surrogate.maximiser()
        weights = solve(surrogate.curvature(new, surface.step), unit(new))
        return norm(new), surface.mixed(offsets, new, weights)

    value, at = _largest_ratio(
        surface, radius, plan, lambda offsets: surface.given(offsets).maximiser(), size
    )
    return Extremum(value, at @ axes.T)


def nu_bar(
    surface: Surface, radius: float, outer_radius: float, plan: SearchPlan = SAMPLE
) -> Extremum:
    """ν̄ or V̄ₙ, the paper's (18) and (23)."""
    if isinstance(surface, QuadraticSurface):
        return _least_eigenvalue(surface, radius, plan)
    # Only a quadratic Q may have an infinite R, and there the length of θ′ − θ* is immaterial.
    radii = np.array([radius, outer_radius if np.isfinite(outer_radius) else radius])[:, None]

    def values(points: Array) -> Array:
        pairs = radii * points
        return -nu_ratios(surface, pairs[:, :, 0], pairs[:, :, 1])

    # Each direction of θ′ has a local minimum of its own, so each gets its best θ as a start.
    old, p = _candidates(surface, radius, plan), len(surface.theta_star)
    surrogate = surface.given(radius * old)
    directions = np.concatenate([np.eye(p), -np.eye(p), unit(scan_points(4, p))])
    table = [surrogate.concavity(np.broadcast_to(radii[1] * new, old.shape)) for new in directions]
    partners = old[np.arange(surface.batch)[:, None], np.argmax(table, axis=2).T]
    candidates = np.stack([partners, surface.spread(directions)], axis=2)
    scanned = np.max(table, axis=2).T / radii[1] ** 2
    scale = np.abs(scanned).mean(axis=1, keepdims=True)

    def objective(points: Array, wanted: Mask) -> tuple[Array, Array]:
        old, new = np.moveaxis(radii * points, 2, 0)
        surrogate, squares = surface.given(old), dot(new, new)[..., None]
        ratio = surrogate.concavity(new)[..., None] / squares
        by_new = surrogate.gradient(new) - surrogate.slope - 2 * ratio * new
        by_old = differentiate(
            lambda near: surface.given(near).concavity(for_neighbours(new)), old, surface.step
        )
        gradient = radii * np.stack([by_old, by_new], axis=2) / squares[..., None]
        return ratio[..., 0] / scale, gradient / scale[..., None, None]

    value, best = _polish(surface, values, objective, candidates, scanned, plan, inner=0.01)
    return Extremum(-value, *np.moveaxis(radii * best, 1, 0))


def _least_eigenvalue(surface: QuadraticSurface, radius: float, plan: SearchPlan) -> Extremum:
    at = np.zeros((surface.batch, len(surface.theta_star)))
    if not surface.constant_curvature:

        def values(points: Array) -> Array:
            return -nu_ratios(surface, radius * points[:, :, 0], points[:, :, 0])

        candidates = _candidates(surface, radius, plan)[:, :, None]
        scanned = values(candidates)
        scale = np.ptp(scanned, axis=1, keepdims=True) + 1e-4 * np.abs(scanned[:, :1]) + 1e-300

        def objective(points: Array, wanted: Mask) -> tuple[Array, Array]:
            offsets = radius * points[:, :, 0]
            eigenvalues, vectors = np.linalg.eigh(surface.curvature(offsets))
            least = vectors[..., 0]
            # ∇₁Q(θ′|θ) falls by curvature·(θ′ − θ*), so two mixed derivatives give its gradient.
            change = surface.mixed(offsets, radius * least, least)
            change -= surface.mixed(offsets, np.zeros_like(least), least)
            return -eigenvalues[..., 0] / (2 * scale), (change / (2 * scale[..., None]))[:, :, None]

        at = (
            radius
            * _search(surface, radius, values, objective, candidates, scanned, plan, 0.0)[1][:, 0]
        )
    eigenvalues, vectors = np.linalg.eigh(surface.curvature(at[:, None])[:, 0])
    least = np.broadcast_to(eigenvalues[:, 0] / 2, surface.batch)
    return Extremum(least, at, np.broadcast_to(radius * vectors[..., 0], at.shape))


def _largest_ratio(
    surface: Surface,
    radius: float,
    plan: SearchPlan,
    field: Callable[[Array], Array],
    size: Callable[[Array, Mask], tuple[Array, Array]],
) -> tuple[Array, Array]:
    """sup ‖field(d)‖/‖d‖ over the ball, where ``size`` gives ‖field‖ and its gradient."""

    def values(points: Array) -> Array:
        offsets = radius * points[:, :, 0]
        return _quotient(norm(field(offsets)), norm(offsets))

    def objective(points: Array, wanted: Mask) -> tuple[Array, Array]:
        offsets = radius * points[:, :, 0]
        (length, gradient), squares = size(offsets, wanted), dot(offsets, offsets)
        slope = gradient / length[..., None] - offsets / squares[..., None]
        return np.log(length) - np.log(squares) / 2, radius * slope[:, :, None]

    candidates = _candidates(surface, radius, plan)[:, :, None]
    inner = min(0.01, surface.step / radius)
    value, best = _search(
        surface, radius, values, objective, candidates, values(candidates), plan, inner
    )
    # The supremum may be the limit at the centre, which the ascent keeps away from.
    reach = min(radius, surface.step)
    probes = surface.spread(reach * np.eye(best.shape[-1]))
    steepest = np.linalg.svd(field(probes) - field(-probes))[0][:, None, None, :, 0]
    centre = steepest * (surface.precision * reach / radius if surface.exact else reach / radius)
    at_centre = values(centre)[:, 0]
    best = np.where((at_centre > value)[:, None, None], centre[:, 0], best)
    return np.maximum(value, at_centre), radius * best[:, 0]


def _candidates(surface: Surface, radius: float, plan: SearchPlan) -> Array:
    """Points of the unit ball to scan: fixed ones, the steepest directions at θ*, and hints."""
    p = len(surface.theta_star)
    lines = [np.eye(p)[np.argsort(-np.abs(surface.theta_star))[: plan.scanned // 8]]]
    lines.append(unit(surface.theta_star)[None][: int(surface.theta_star.any())])
    steepest = np.linalg.svd(surface.gamma_jacobian)[2][:, :2]
    directions = np.concatenate([surface.spread(np.concatenate(lines)), steepest, steepest / 2], 1)
    scatter = surface.spread(scan_points(plan.scanned, p))
    hints = surface.hints(radius, min(plan.scanned // 8, 60)) / radius
    leads = into_ball(np.reshape(plan.leads, (-1, p)) / radius, 1.0)
    return np.concatenate([scatter, directions, -directions, hints, surface.spread(leads)], 1)


def _polish(
    surface: Surface,
    values: Callable[[Array], Array],
    objective: Objective,
    candidates: Array,
    scanned: Array,
    plan: SearchPlan,
    inner: float,
) -> tuple[Array, Array]:
    """The best value and point among the candidates and what the ascent makes of them."""
    starts = candidates[best_of(scanned, plan.schedule[0][0])]
    tolerance = max(plan.tolerance, 100 * surface.precision**2)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        summit = ascend(objective, starts, plan.schedule, inner, tolerance)
    # An ascent only approaches the surface of the ball, so also try the point on it.
    finalists = np.stack([summit, unit(summit), starts[:, 0]], axis=1)
    heights = values(finalists)
    winner = best_of(heights, 1)
    return heights[winner][:, 0], finalists[winner][:, 0]


def _search(
    surface: Surface,
    radius: float,
    values: Callable[[Array], Array],
    objective: Objective,
    candidates: Array,
    scanned: Array,
    plan: SearchPlan,
    inner: float,
) -> tuple[Array, Array]:
    """`_polish` in one ball, and again from the neighbours of each better point."""
    value, best = _polish(surface, values, objective, candidates, scanned, plan, inner)
    for _ in range(plan.restarts if surface.rugged else 0):
        near = surface.neighbours(radius * best[:, 0], radius)[:, :, None] / radius
        # The highest neighbours are those that barely moved, and they would only lead back.
        moved = norm(near - best[:, None])[..., 0] > 0.05 * norm(best)
        scanned = np.where(moved, values(near), -np.inf)
        rival, at = _polish(surface, values, objective, near, scanned, plan, inner)
        gained = rival - value > 1e-7 * np.abs(value)
        value, best = np.maximum(value, rival), np.where((rival > value)[:, None, None], at, best)
        if not gained.any():
            break
    return value, best


def _quotient(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
