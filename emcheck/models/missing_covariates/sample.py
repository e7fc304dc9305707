"""Γₙ, Vₙ and ℰₙ for regression with missing covariates."""

from functools import cached_property
from itertools import product

import numpy as np

from ...kernels.compiler import dense
from ...numerics.arrays import Array, distinct, into_ball, norm, unit
from ..surface import QuadraticSurface
from .statistics import PatternStatistics

# A search moves this many of the smallest coefficients, of the largest, and of those that err most.
_MOVED = 6


class MissingSurface(QuadraticSurface):
    """What the samples and the population share."""

    rugged = True

    def __init__(self, theta_star: Array, sigma: float, batch: int) -> None:
        # Γ bends on the scale of the smallest S, which comes from the smallest coefficient.
        super().__init__(theta_star, batch, step=2e-5 * np.hypot(sigma, np.abs(theta_star).min()))
        self.sigma = sigma

    def hints(self, radius: float, count: int) -> Array:
        """Bring one coefficient to ±σ, where its weight θⱼ/S peaks, and err in the others."""
        smallest = np.argsort(np.abs(self.theta_star))[: max(1, count // 2)]
        axes = np.tile(np.eye(len(self.theta_star))[smallest], (2, 1))
        targets = np.repeat([self.sigma, -self.sigma], len(smallest))
        moves = np.clip(targets - axes @ self.theta_star, -0.7 * radius, 0.7 * radius)[:, None]
        others = (1 - axes) * np.where(self.theta_star == 0, self.sigma, self.theta_star)
        rest = others * np.sqrt(radius**2 - moves**2) / np.maximum(norm(others), 1e-300)[:, None]
        return self.spread(np.concatenate([moves * axes - rest, moves * axes + rest]))

    def scatter(self, radius: float, count: int) -> Array:
        """Also points at which whole sets of coefficients nearly vanish or change sign.

        Each such set has a local maximum of its own, which an even scatter almost never meets.
        """
        truth, rng = self.theta_star, np.random.default_rng(count)
        shape, column = (count, len(truth)), (count, 1)
        sides = np.where(rng.random(shape) < rng.choice([0, 0.5, 1], column), -1, 1)
        small = self.sigma * rng.uniform(0.2, 1, column) * sides * np.where(truth < 0, -1, 1)
        flipped = rng.random(shape) < rng.choice([0, 0, 0.3], column)
        moves = np.where(flipped, -2 * truth, small - truth)
        # Coefficients are offered a move in a random order, and take it if the ball has room.
        offered = rng.random(shape) < rng.uniform(0.2, 1.2, column)
        rows, room = np.arange(count), np.full(count, radius**2, dtype=float)
        for j in rng.random(shape).argsort(axis=1).T:
            moves[rows, j] *= offered[rows, j] & (moves[rows, j] ** 2 <= room)
            room -= moves[rows, j] ** 2
        # What room is left goes to an error in the others, which is often mostly in one.
        errors = (moves == 0) * rng.standard_normal(shape) ** rng.choice([1, 5], column)
        reach = np.sqrt(room)[:, None] * np.minimum(rng.uniform(0, 1.5, column), 1)
        return np.concatenate([super().scatter(radius, count), moves + reach * unit(errors)])

    def neighbours(self, best: Array, radius: float) -> Array:
        """Local maxima differ in which coefficients vanish, change sign or take the large error."""
        truth, axes = self.theta_star, np.eye(len(self.theta_star), dtype=bool)
        by_size, by_error = np.argsort(np.abs(truth)), np.argsort(np.abs(best).sum(axis=0))
        own = axes[np.unique([by_size[:_MOVED], by_size[-_MOVED:], by_error[-_MOVED:]])]
        signs, stay = np.where(truth < 0, -1.0, 1.0), best[:, None]

        # One coefficient moves.
        moves = [-best, -2 * truth - best]
        for side in (1, -1):
            moves += [side * self.sigma - truth, np.full_like(truth, 0.7 * side * radius)]
        points = [np.where(own, move[..., None, :], stay) for move in moves]
        points.append(unit(np.where(own, 0.0, stay)) * norm(stay)[..., None])

        # It trades places with the one that errs most, or with the largest.
        shares = np.clip(np.divide(best, truth, out=0 * best, where=truth != 0), -2, 2)
        returns = [((signs * best) @ own.T)[..., None] * signs, (shares @ own.T)[..., None] * truth]
        for size in (np.abs(best), np.abs(truth + best)):
            lead = axes[size.argmax(axis=1)][:, None]
            error = (lead * signs * stay).sum(axis=2, keepdims=True) * signs
            for returned, side in product(returns, (1, -1)):
                points.append(np.where(own, side * error, np.where(lead, returned, stay)))

        # All of them change sign or size together.
        points += [-2 * truth - stay, -stay, stay / 2, 2 * stay]
        points.append(self.spread(-np.outer([0.7, 1.3, 1.8], truth)))
        return into_ball(np.concatenate(points, axis=1), radius)


class MissingSample(MissingSurface):
    """The paper's (62) to (64), averaged over each data set."""

    precision = 1e-7

    def __init__(self, theta_star: Array, statistics: PatternStatistics) -> None:
        super().__init__(theta_star, statistics.sigma, statistics.batch)
        self.statistics = statistics
        self.at_centre = self._posterior_slope(self.spread(np.zeros((1, len(theta_star)))))

    def _theta(self, offsets: Array) -> Array:
        return self.on_batch(self.theta_star + distinct(offsets))

    def _posterior_slope(self, offsets: Array) -> Array:
        """The part of ∇₁Qₙ(θ*|θ) that depends on θ."""
        return self.statistics.slope(self._theta(offsets), dense(self.theta_star)) / self.sigma**2

    @cached_property
    def error(self) -> Array:
        base = self.statistics.base
        slope = (base[:, -1, :-1] - base[:, :-1, :-1] @ self.theta_star) / self.sigma**2
        return np.asarray(slope + self.at_centre[:, 0])

    def raw_gamma(self, offsets: Array) -> Array:
        return self._posterior_slope(offsets) - self.at_centre

    def curvature(self, offsets: Array) -> Array:
        return self.statistics.gram(self._theta(offsets)) / self.sigma**2

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        points = np.broadcast_arrays(self.theta_star + offsets, self.theta_star + new, weights)
        return (
            self.statistics.mixed(*(self.on_batch(each.copy()) for each in points)) / self.sigma**2
        )
