"""The paper's suprema and infima over balls, by search.

A searched supremum is attained at the point that comes with it, so it is a lower bound.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..models.surface import QuadraticSurface, Surface
from ..numerics.arrays import Array, Mask, distinct, dot, norm, solve, unit
from ..numerics.ball import scan_points
from ..numerics.derivatives import differentiate, for_neighbours
from ..numerics.spectra import eigenvalue_range, least_eigenpair
from .em import step_jacobian
from .search import Extremum as Extremum
from .search import Search, candidates
from .search import SearchPlan as SearchPlan

#: For a population that is smooth, with a few local maxima.
SMOOTH = SearchPlan(32, [(6, 6), (2, 80)])
#: For a population that is rugged.
CAREFUL = SearchPlan(160, [(40, 8), (12, 12), (3, 150)], tolerance=1e-13, restarts=6)
#: For a rugged population whose value is reported.
THOROUGH = SearchPlan(768, [(200, 8), (40, 15), (5, 150)], tolerance=1e-13, restarts=6)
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
    plan = replace(plan, leads=tuple(lead @ axes for lead in plan.leads))
    value, at = _largest_ratio(
        surface, radius, plan, surface.gamma, surface.gamma_size, surface.steepest[:, 0]
    )
    return Extremum(value, at @ axes.T)


def worst_step(surface: Surface, radius: float, plan: SearchPlan | None = None) -> Extremum:
    """sup ‖M(θ) − θ*‖/‖θ − θ*‖ for the free population step M: what EM really does at worst."""
    plan = plan or population_plan(surface)
    surface, axes = surface.reduced()
    plan = replace(plan, leads=tuple(lead @ axes for lead in plan.leads))

    def size(offsets: Array, wanted: Mask) -> tuple[Array, Array]:
        surrogate = surface.given(offsets)
        new = surrogate.maximiser()
        weights = solve(surrogate.curvature(new, surface.step), unit(new))
        return norm(new), surface.mixed(offsets, new, weights)

    jacobian = step_jacobian(surface, np.zeros((surface.batch, len(surface.theta_star))))
    steepest = np.asarray(np.linalg.svd(jacobian)[2][:, 0], dtype=float)
    value, at = _largest_ratio(
        surface, radius, plan, lambda offsets: surface.given(offsets).maximiser(), size, steepest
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
    old, p = candidates(surface, radius, plan), len(surface.theta_star)
    surrogate = surface.given(radius * old)
    directions = np.concatenate([np.eye(p), -np.eye(p), unit(scan_points(4, p))])
    table = [surrogate.concavity(np.broadcast_to(radii[1] * new, old.shape)) for new in directions]
    partners = old[np.arange(surface.batch)[:, None], np.argmax(table, axis=2).T]
    pairs = np.stack([partners, surface.spread(directions)], axis=2)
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

    value, best = Search(surface, values, objective, plan, inner=0.01).polish(pairs, scanned)
    return Extremum(-value, *np.moveaxis(radii * best, 1, 0))


def _least_eigenvalue(surface: QuadraticSurface, radius: float, plan: SearchPlan) -> Extremum:
    at = np.zeros((surface.batch, len(surface.theta_star)))
    if not surface.constant_curvature:

        def values(points: Array) -> Array:
            return -least_eigenpair(surface.curvature(radius * points[:, :, 0]))[0] / 2

        def objective(points: Array, wanted: Mask) -> tuple[Array, Array]:
            offsets = radius * points[:, :, 0]
            eigenvalue, least = least_eigenpair(surface.curvature(offsets))
            # ∇₁Q(θ′|θ) falls by curvature·(θ′ − θ*), so two mixed derivatives give its gradient.
            both = surface.mixed(
                np.tile(offsets, (2, 1)),
                np.hstack([radius * least, 0 * least]),
                np.tile(least, (2, 1)),
            )
            change = both[:, : least.shape[1]] - both[:, least.shape[1] :]
            return -eigenvalue / (2 * scale), (change / (2 * scale[..., None]))[:, :, None]

        search = Search(surface, values, objective, plan, inner=0.0)
        points = candidates(surface, radius, plan)[:, :, None]
        scanned = search.scan(points)
        scale = np.ptp(scanned, axis=1, keepdims=True) + 1e-4 * np.abs(scanned[:, :1]) + 1e-300
        at = radius * search.maximise(radius, points, scanned)[1][:, 0]
    eigenvalues, vectors = np.linalg.eigh(surface.curvature(at[:, None])[:, 0])
    least = np.broadcast_to(eigenvalues[:, 0] / 2, surface.batch)
    return Extremum(least, at, np.broadcast_to(radius * vectors[..., 0], at.shape))


def _largest_ratio(
    surface: Surface,
    radius: float,
    plan: SearchPlan,
    field: Callable[[Array], Array],
    size: Callable[[Array, Mask], tuple[Array, Array]],
    steepest: Array,
) -> tuple[Array, Array]:
    """sup ‖field(d)‖/‖d‖ over the ball.

    ``size`` gives ‖field‖ and its gradient, and at θ* the field grows fastest along ``steepest``.
    """

    def values(points: Array) -> Array:
        offsets = radius * points[:, :, 0]
        return _quotient(norm(field(offsets)), norm(offsets))

    def objective(points: Array, wanted: Mask) -> tuple[Array, Array]:
        offsets = radius * points[:, :, 0]
        (length, gradient), squares = size(offsets, wanted), dot(offsets, offsets)
        slope = gradient / length[..., None] - offsets / squares[..., None]
        return np.log(length) - np.log(squares) / 2, radius * slope[:, :, None]

    search = Search(surface, values, objective, plan, inner=min(0.01, surface.step / radius))
    points = candidates(surface, radius, plan)[:, :, None]
    value, best = search.maximise(radius, points, search.scan(points))
    # The supremum may be the limit at the centre, which the ascent keeps away from.
    reach, steepest = min(radius, surface.step), steepest[:, None, None]
    centre = steepest * (surface.precision * reach / radius if surface.exact else reach / radius)
    at_centre = values(centre)[:, 0]
    best = np.where((at_centre > value)[:, None, None], centre[:, 0], best)
    return np.maximum(value, at_centre), radius * best[:, 0]


def _quotient(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
