"""Probabilities too small to sample, by multilevel splitting.

Particles are rows of normals. Each level keeps the quarter that is nearest to failing, and moves
copies of it by z′ = ρz + √(1 − ρ²)ξ, which leaves their conditional law unchanged in any
dimension. A pilot chooses the levels. With those frozen, a run is unbiased however badly it mixes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..claims.comparisons import Values
from .normals import Layout, NormalSource, Shape, UnsplittableError
from .streams import global_positions

#: Scores by name, with one for each of ``size`` replicates drawn from ``rng``.
Sampler = Callable[[np.random.Generator, int], dict[str, Values]]

_KEPT = 0.25
_ACCEPTANCE = 0.35
_MOST_NORMALS = 2**18
_NORMALS_IN_A_CALL = 2**22


class Scorer:
    """A sampler as a function of normals. Raises `UnsplittableError` unless it acts row by row."""

    def __init__(self, sampler: Sampler, batched: bool, rng: np.random.Generator) -> None:
        self.sampler, self.batched = sampler, batched
        #: Replicates scored so far.
        self.spent = 0
        before = global_positions()
        shapes = {size: self._shapes(size, rng) for size in ((3, 5) if batched else (1,))}
        if global_positions() != before:
            raise UnsplittableError("it draws from a global generator, and not from `rng`")
        self.layout = Layout.between(shapes)
        if self.layout.width > _MOST_NORMALS:
            raise UnsplittableError(f"one replicate draws more than {_MOST_NORMALS:,} numbers")
        normals = rng.standard_normal((12, self.layout.width))
        first, second = self(normals[:8]), self(normals[:1:-1])
        for name in set(first) & set(second):
            if not np.allclose(first[name][2:], second[name][:3:-1], rtol=1e-6, atol=1e-9):
                raise UnsplittableError("a replicate depends on more than its own draws")

    def _shapes(self, size: int, rng: np.random.Generator) -> list[Shape]:
        shapes: list[Shape] = []

        def take(shape: Shape) -> Values:
            shapes.append(shape)
            return rng.standard_normal(shape)

        self._sample(NormalSource(take), size)
        return shapes

    def _sample(self, source: NormalSource, size: int) -> dict[str, Values]:
        self.spent += size
        scores = self.sampler(source, size)
        source.require_own_draws()
        return scores

    def __call__(self, normals: Values) -> dict[str, Values]:
        rows = max(_NORMALS_IN_A_CALL // max(self.layout.width, 1), 1) if self.batched else 1
        found: dict[str, Values] = {}
        for start in range(0, len(normals), rows):
            block = normals[start : start + rows]
            for name, scores in self._sample(self.layout.source(block), len(block)).items():
                whole = found.setdefault(name, np.full(len(normals), -np.inf))
                whole[start : start + rows] = scores
        return found


class Level(NamedTuple):
    """A threshold on the score and then on its tie-break, and the size of the moves above it."""

    score: float
    reach: float
    stride: float


class Particles:
    """Rows of normals, their scores, and the probability of the region in which they lie."""

    def __init__(self, scorer: Scorer, name: str, count: int, rng: np.random.Generator) -> None:
        self.scorer, self.name, self.rng, self.mass = scorer, name, rng, 1.0
        self.normals = rng.standard_normal((count, scorer.layout.width))
        self.scores = self._scores(self.normals)

    def _scores(self, normals: Values) -> Values:
        found = self.scorer(normals)
        # Ties, as in a discrete statistic, go to the particle with the most extreme draw.
        reach = np.abs(normals).max(axis=1, initial=0.0)
        return np.column_stack([found.get(self.name, np.full(len(normals), -np.inf)), reach])

    @staticmethod
    def _above(scores: Values, level: Level) -> np.ndarray:
        tied = (scores[:, 0] == level.score) & (scores[:, 1] > level.reach)
        return np.asarray((scores[:, 0] > level.score) | tied)

    def next_level(self, stride: float) -> Level:
        order = np.lexsort(self.scores.T[::-1])
        score, reach = self.scores[order][-1 - int(_KEPT * len(self.scores))]
        return Level(float(score), float(reach), stride)

    def keep(self, level: Level) -> bool:
        """Refill with copies of those above ``level``. False if there are none."""
        count, kept = len(self.normals), np.flatnonzero(self._above(self.scores, level))
        self.mass *= len(kept) / count
        if len(kept):
            # Each is copied equally often, and a random few once more.
            chosen = np.resize(self.rng.permutation(kept), count)
            self.normals, self.scores = self.normals[chosen], self.scores[chosen]
        return bool(len(kept))

    def move(self, level: Level) -> float:
        """One Metropolis step above ``level``. Gives the share that was accepted."""
        proposal = self.rng.standard_normal(self.normals.shape)
        proposal *= level.stride
        proposal += math.sqrt(1 - level.stride**2) * self.normals
        scores = self._scores(proposal)
        accepted = self._above(scores, level)
        self.normals[accepted], self.scores[accepted] = proposal[accepted], scores[accepted]
        return float(accepted.mean())


@dataclass(frozen=True)
class Pilot:
    """The levels that one adaptive run chose, and the tail of the score that it saw."""

    levels: tuple[Level, ...]
    #: Rising scores, and the probability of exceeding each.
    scores: Values
    masses: Values

    def quantile(self, tail: float) -> float:
        """The score that is exceeded with probability ``tail``."""
        place = int(np.searchsorted(-self.masses, -tail))
        return float(self.scores[min(place, len(self.scores) - 1)])

    def smoothed(self, tail: float) -> float:
        """The quantile, or if many share it, a score between it and the next lower one.

        The pilot may have stopped inside the tie, which is taken to be as deep as the one before.
        """
        top = self.quantile(tail)
        first, after = np.searchsorted(self.scores, [top, np.nextafter(top, np.inf)])
        lower = self.scores[first - 1]
        if not first or after - first < 20 or not np.isfinite(top - lower):
            return top
        start, before = self.masses[first], self.masses[np.searchsorted(self.scores, lower)]
        depth = start / self.masses[after] if after < len(self.scores) else before / start
        return float(lower + (top - lower) * min(math.log(start / tail) / math.log(depth), 1.0))

    @property
    def varies(self) -> bool:
        return bool(self.scores[0] != self.scores[-1])


def pilot(particles: Particles, depth: float, moves: int) -> Pilot:
    """Climb until the probability ``depth`` lies well inside the last population."""
    levels: list[Level] = []
    scores, masses, stride = [], [], 0.8
    count = len(particles.normals)
    shares = (np.arange(count, 0, -1) - 0.5) / count
    while True:
        last = particles.mass * _KEPT <= depth
        seen = count if last else count - int(_KEPT * count)
        scores.append(np.sort(particles.scores[:, 0])[:seen])
        masses.append(particles.mass * shares[:seen])
        if last or not particles.keep(level := particles.next_level(stride)):
            return Pilot(tuple(levels), np.concatenate(scores), np.concatenate(masses))
        for _ in range(moves):
            accepted = particles.move(level._replace(stride=stride))
            stride = min(stride * math.exp(1.5 * (accepted - _ACCEPTANCE)), 1.0)
        levels.append(level._replace(stride=stride))


def frozen_run(particles: Particles, levels: tuple[Level, ...], moves: int) -> None:
    """Pass through fixed levels. The particles' mass is then unbiased for the last level's."""
    for level in levels:
        if not particles.keep(level):
            return
        for _ in range(moves):
            particles.move(level)
