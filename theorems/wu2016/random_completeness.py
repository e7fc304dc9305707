"""A model on which the general theorems have no slack to hide a slip in δ.

An observation is m + k draws of N(θ, 1), of which k are missing, and (m, k) is one of a few types.
Then Γ = k(θ − θ*), V = −(m + k)(θ′ − θ*)²/2, and ℰ is the sum of x − θ* over the observed draws.
Two rare types can each break a different assumption, so that their failures add.
"""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr
from scipy.stats import multinomial

import emcheck as ec
from emcheck.models.surface import QuadraticSurface, Surface
from emcheck.numerics.arrays import Array


class _Surface(QuadraticSurface):
    """From the means of m, k and the observed sum, as the columns of ``(batch, 3)``."""

    constant_curvature = True

    def __init__(self, theta_star: Array, means: Array) -> None:
        super().__init__(theta_star, len(means), step=1e-3)
        self.seen, self.hidden, self.total = means.T[:, :, None]

    @property
    def error(self) -> Array:
        return np.asarray(self.total - self.seen * self.theta_star)

    def raw_gamma(self, offsets: Array) -> Array:
        return np.asarray(self.hidden[:, None] * offsets)

    def curvature(self, offsets: Array) -> Array:
        return np.asarray((self.seen + self.hidden)[:, None, None])

    def log_likelihood(self, offsets: Array) -> Array:
        theta = self.theta_star[0] + offsets[..., 0]
        return np.asarray(theta * (self.total - self.seen * theta / 2))


@dataclass(frozen=True)
class RandomCompleteness(ec.Model):
    """A row of data is m, k and the sum of the observed draws, which is sufficient.

    The likelihood and Q leave out terms that do not depend on their argument.
    """

    types: tuple[tuple[int, int], ...]
    chances: tuple[float, ...]
    quadratic = True

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        drawn = np.searchsorted(np.cumsum(self.chances[:-1]), rng.random((size, n)))
        seen, hidden = np.moveaxis(np.array(self.types, dtype=float)[drawn], 2, 0)
        total = seen * theta + np.sqrt(seen) * rng.standard_normal((size, n))
        return np.stack([seen, hidden, total], axis=2)

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        seen, _, total = data.mean(axis=1).T
        return np.asarray(theta[:, 0] * (total - seen * theta[:, 0] / 2))

    def e_step(self, theta: Array, data: Array) -> tuple[Array, Array]:
        seen, hidden, total = data.mean(axis=1).T
        return total + hidden * theta[:, 0], seen + hidden

    def m_step(self, expectations: tuple[Array, Array]) -> Array:
        total, count = expectations
        return (total / count)[:, None]

    def q(self, theta: Array, expectations: tuple[Array, Array]) -> Array:
        total, count = expectations
        return np.asarray(theta[:, 0] * (total - count * theta[:, 0] / 2))

    def surface(self, theta_star: Array, data: Array) -> Surface:
        return _Surface(theta_star, data.mean(axis=1))

    def population(self, theta_star: Array) -> Surface:
        seen, hidden = np.array(self.chances) @ self.types
        return _Surface(theta_star, np.array([[seen, hidden, seen * theta_star[0]]]))

    def exact_tolerances(self, n: int, delta: float) -> tuple[float, float, float]:
        """The least ε₁, ε₂ and ε_s that meet (A1) to (A3), so that none needs calibrating."""
        return _least_tolerances(self, n, delta)


@cache
def _least_tolerances(
    model: RandomCompleteness, n: int, delta: float
) -> tuple[float, float, float]:
    rare = np.array(list(itertools.product(range(n + 1), repeat=len(model.types) - 1)))
    counts = np.column_stack([n - rare.sum(axis=1), rare])[rare.sum(axis=1) <= n]
    chances, means = multinomial.pmf(counts, n, model.chances), counts @ model.types / n
    seen, hidden = (means - np.array(model.chances) @ model.types).T

    def quantile(values: Array) -> float:
        order = np.argsort(-values)
        return float(values[order][np.searchsorted(np.cumsum(chances[order]), delta, "right")])

    # Given the counts, ℰₙ is normal. With nothing observed it is zero, and exceeds no bound.
    observed = means[:, 0] > 0
    deviations = np.sqrt(means[observed, 0] / n)
    error = brentq(
        lambda bound: 2 * chances[observed] @ ndtr(-bound / deviations) - delta,
        0,
        10 * deviations.max(),
    )
    return quantile(np.abs(hidden)), quantile(np.abs(seen + hidden) / 2), error


def _build(types: tuple[tuple[int, int], ...], rarity: float, delta: float) -> ec.Setting:
    """Each of the two rare types has probability ``rarity``·δ."""
    rare = rarity * delta
    return ec.Setting(RandomCompleteness(types, (1 - 2 * rare, rare, rare)), [1.0], radius=10)


#: In the rare types nothing is observed, so EM does not move.
STALLING = ((3, 1), (0, 4), (0, 1))
#: In the rare types EM is much faster than usual.
HASTENING = ((3, 1), (4, 0), (7, 1))
#: A rarity just under 1 is the hardest for tolerances at δ, and one just under 1/3 for δ/3.
COMPLETENESS = ec.Family(
    "random-completeness",
    _build,
    {
        "types": ec.among(STALLING, HASTENING),
        "rarity": ec.among(0.98, 0.33, 0.6),
        "delta": ec.among(0.05, 0.01),
        "n": ec.among(1, 2, 8, 64),
    },
)
