"""95% intervals for the parameters: from the profile likelihood, and from the bootstrap."""

from collections.abc import Sequence
from math import prod

import numpy as np

from ..families.constraints import POSITIVE, SIMPLEX, UNIT
from ..families.free import Parameters
from ..numerics.arrays import Array, blocks
from .limit import Limit, examine, spread
from .problem import Problem
from .profile import AT_EDGE, Z_95, ProfileLikelihood
from .result import Bootstrap
from .search import Progress

# docs/intervals.md has the coverage behind these limits.
_FEWEST_ROWS, _FEWEST_ROWS_FOR_WALD = 20, 100
RIDGE_SHARE = 0.01
_MANY = 20
# Wald's intervals serve for the rest once this many in turn have ends this near the profile's.
_AGREEMENTS, _AGREEING_ERRORS = 4, 0.4
# Within this many standard errors of its limit, a probability or a rate is always profiled.
_NEAR_EDGE = 6


def likelihood_intervals(limit: Limit) -> tuple[Parameters | None, str | None]:
    """The intervals or, where there are standard errors but no intervals, the reason."""
    problem = limit.problem
    if limit.errors is None:
        return None, None
    # Each slope of a regression uses up a row, and maximum likelihood does not allow for that.
    slopes = 0 if problem.response is None else len(problem.columns)
    fewest = max(_FEWEST_ROWS, 4 * problem.model.least_support(), 8 * slopes)
    if (rows := float(limit.support.min())) < fewest:
        return None, f"with under {fewest} rows behind a parameter, intervals can mislead"
    if limit.ridge_share > RIDGE_SHARE:
        return None, "reg_covar biases the variances"
    ends = _profile_ends(limit, limit.errors, wald_allowed=rows >= _FEWEST_ROWS_FOR_WALD)
    if ends is None or not np.isfinite(ends := _with_edges(limit, ends)).all():
        return None, "the likelihood is far from quadratic, and its profile could not be traced"
    return problem.by_name(ends), None


def may_cover_too_seldom(limit: Limit) -> bool:
    """Whether many parameters share little information, which biases the slowest of them."""
    problem, count = limit.problem, limit.problem.model.free_count
    if limit.fractions is None or count < _MANY or not problem.model.rows_are_observations:
        return False
    return bool(problem.n * (1 - limit.fractions.max(initial=0)) < 2 * count)


def _profile_ends(limit: Limit, errors: Array, wald_allowed: bool) -> Array | None:
    """Every quantity's low and high end. On large data, only the most doubtful are profiled."""
    problem, profile = limit.problem, ProfileLikelihood(limit)
    values, ranges = problem.quantities(limit.theta), _ranges(problem)
    wald = values + Z_95 * np.outer([-1, 1], errors)
    is_small = 8 * len(errors) <= problem.affordable_steps(3e7, 0, 1_000)
    # Beside its pass over the rows, a step here multiplies by square matrices as wide as θ.
    budget = problem.affordable_steps(1e9 * problem.n / (problem.n + len(limit.theta)), 600, 20_000)

    # The more of a quantity's information is missing, the less its likelihood is a parabola.
    complete = spread(limit, profile.deviations * np.sqrt(profile.observed)[:, None])
    free = np.flatnonzero(errors > 0)
    near_edge = np.abs(ranges - values).min(axis=0) < _NEAR_EDGE * errors
    if not len(free):
        return wald
    places = free[np.lexsort([complete[free] / errors[free], ~near_edge[free]])][:budget]
    cuts = blocks(len(profile.deviations), len(errors), budget=2**20)
    changes = [problem.changes(limit.theta, profile.deviations[cut])[:, places] for cut in cuts]
    directions = (np.concatenate(changes) / errors[places]).T

    ends, agreements = wald.copy(), 0
    # Two quantities can be one parameter: both triangles of a matrix, or the weights of a pair.
    known: dict[bytes, Array | None] = {}
    for place, direction in zip(places, directions, strict=True):
        already = len(known)
        for side, a in enumerate((-direction, direction)):
            if (key := (a.round(9) + 0.0).tobytes()) not in known:
                known[key] = profile.end(place, a)
            if (theta := known[key]) is None or profile.steps > budget:
                return None
            ends[side, place] = problem.quantities(theta)[place]
        agrees = np.abs(ends[:, place] - wald[:, place]).max() < _AGREEING_ERRORS * errors[place]
        agreements = agreements + (len(known) > already) if agrees and not near_edge[place] else 0
        if agreements >= _AGREEMENTS and wald_allowed and not is_small:
            break
    # The search stops just short of an edge that the interval reaches.
    return np.where(np.abs(ends - ranges) < AT_EDGE * errors, ranges, ends)


def _ranges(problem: Problem) -> Array:
    """The least and the greatest value that each quantity can take, as two rows."""
    ranges = []
    for name, shape in problem.shapes.items():
        constraint = (
            problem.model.parameters[name].constraint if name in problem.model.shapes else None
        )
        is_share = constraint in (SIMPLEX, UNIT)
        ends = 0.0 if is_share or constraint is POSITIVE else -np.inf, 1.0 if is_share else np.inf
        ranges += [ends] * prod(shape)
    return np.array(ranges).T


def _with_edges(limit: Limit, ends: Array) -> Array:
    """Widened for each entry on an edge, which has a slope of the likelihood but no curvature.

    Its interval ends where the tangent has fallen by 1.92. A concave likelihood falls sooner.
    """
    problem, boundary, theta = limit.problem, limit.problem.model.boundary, limit.theta
    if limit.held is None:
        return ends
    by_design = problem.zeros if problem.structural_zeros and problem.zeros is not None else False
    probabilities = np.concatenate([np.flatnonzero(boundary.unit), *boundary.simplices], axis=None)
    values = problem.quantities(theta)
    for entry in np.flatnonzero(limit.held & ~np.asarray(by_design)).tolist():
        off = boundary.with_gaps(theta, np.arange(len(theta)) == entry, boundary.gaps(theta) + 1e-6)
        place, change = problem.place_of(theta, entry), problem.changes(theta, off - theta)
        if place not in problem.labels:  # such as a category that its column lacks
            continue
        reach = np.divide(Z_95**2 / 2, limit.edge_slopes[place])
        reach = min(reach, 1.0) if entry in probabilities else reach
        # Rounded, so that a probability which gives up all it has ends at exactly 0.
        end = values + reach * (change / abs(change[place])).round(8)
        ends = np.array([np.minimum(ends[0], end), np.maximum(ends[1], end)])
    return ends


def bootstrap(
    limit: Limit, replicates: int, rng: np.random.Generator, max_steps: int, progress: Progress
) -> Bootstrap:
    """Resample rows, and follow EM from the fixed point, which keeps the components' labels."""
    problem = limit.problem
    rates, draws = [], []
    for done in range(replicates):
        progress("Bootstrap", done, replicates)
        resampled = problem.on(problem.model.resample(rng, limit.theta, problem.dataset))
        end = examine(resampled, resampled.climb(limit.theta, max_steps))
        if end.failure is None:
            rates.append(end.rate)
            draws.append(problem.quantities(end.theta))
    # The replicates that fail are no random part, so many failures leave nothing to trust.
    if len(draws) < 0.8 * replicates:
        return Bootstrap(replicates, replicates - len(draws), np.array(rates), None, None)
    tails: Sequence[float] = (0.025, 0.975)
    low, high = np.quantile(rates, tails, method="weibull")  # type: ignore[call-overload, unused-ignore]
    intervals = problem.by_name(np.quantile(draws, tails, axis=0, method="weibull"))
    failed = replicates - len(draws)
    return Bootstrap(replicates, failed, np.array(rates), (float(low), float(high)), intervals)
