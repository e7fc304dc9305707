"""The EM step, Γₙ, Vₙ and ℰₙ of the symmetric models on data."""

import math
from functools import cached_property
from itertools import combinations

import numpy as np

from ...kernels import symmetric as kernels
from ...kernels.compiler import dense
from ...kernels.tiles import aligned_empty, cells_of, tiling
from ...numerics.arrays import (
    BLOCK_ELEMENTS,
    Array,
    Mask,
    apply,
    blocks,
    into_ball,
    logistic_tail,
    norm,
    solve,
    unit,
)
from ..protocol import Stepper
from ..quadratic import invert_gram
from ..surface import QuadraticSurface
from .enclosure import enclose


class Tiled:
    """The vectors u of a batch of data sets as the kernels read them, and the Gram matrices."""

    def __init__(self, data: Array, responses: int) -> None:
        batch, self.n, p = len(data), int(data.shape[1]), data.shape[2] - responses
        count, length = tiling(self.n, p)
        self.tiles, sums = (
            aligned_empty(batch, count, p, length),
            np.zeros((batch * responses, p, p)),
        )
        kernels.pack(*cells_of(data), self.n, self.tiles, sums)
        self.gram = sums / self.n if responses else np.eye(p)[None]


class SymmetricStepper(Stepper):
    def __init__(self, data: Tiled, sigma: float) -> None:
        self.tiles, self.precision = data.tiles, 1 / sigma**2
        self.batch, _, self.p, length = data.tiles.shape
        self.inverse = invert_gram(data.gram) / data.n
        self.work = aligned_empty(length + self.p)

    def fill(self, path: Array) -> None:
        kernels.em_steps(self.tiles, self.inverse, self.precision, path, self.work)


class SymmetricSample(QuadraticSurface):
    """With a = θ*·u/σ² and s = (θ − θ*)·u/σ², Γₙ(θ) = mean((tanh(a + s) − tanh a)·u)/σ².

    Each u is given the sign that makes a ≥ 0, which changes no quantity. Then 1 − tanh keeps its
    relative accuracy at any SNR, where a difference of two tanh would be exactly zero.
    """

    constant_curvature = True

    def __init__(self, theta_star: Array, sigma: float, data: Tiled) -> None:
        batch, count, p, length = data.tiles.shape
        snr = math.sqrt(theta_star @ theta_star) / sigma
        super().__init__(theta_star, batch, step=2e-5 * sigma / (1 + snr))
        self.sigma, self.gram, self.n = sigma, data.gram, data.n
        #: 2u/σ² with its sign, 2a, and the posterior probability of the sign −1 at θ*.
        self.tiles, (self.scores, self.minus) = data.tiles, aligned_empty(2, batch, count, length)
        self.signed_sum, self.work = np.zeros((batch, p)), aligned_empty(length + p)
        state = self.scores, self.minus, self.signed_sum
        kernels.orient(self.tiles, dense(theta_star), 2 / sigma**2, *state, self.work[:length])

    @cached_property
    def error(self) -> Array:
        return self.signed_sum / self.n - self.gram @ self.theta_star / self.sigma**2

    def curvature(self, offsets: Array) -> Array:
        return self.gram[:, None] / self.sigma**2

    def raw_gamma(self, offsets: Array) -> Array:
        offsets = self.on_batch(offsets)
        total, wanted = np.zeros(offsets.shape), np.ones(offsets.shape[:2], bool)
        room = aligned_empty(1, 1, self.tiles.shape[3])
        self._contrasts(offsets, wanted, total, np.empty((0, 0, 0)), total, room)
        return total / self.n

    def mixed(self, offsets: Array, new: Array, weights: Array) -> Array:
        offsets = np.broadcast_to(offsets, weights.shape)
        return norm(weights)[..., None] * self._with_gradient(offsets, None, weights)[1]

    def gamma_size(self, offsets: Array, wanted: Mask | None = None) -> tuple[Array, Array]:
        gamma, gradient = self._with_gradient(offsets, wanted, None)
        if wanted is not None:
            gamma[~wanted] = 1.0  # zeros would send `norm` down its slow path
        return norm(gamma), gradient

    def _with_gradient(
        self, offsets: Array, wanted: Mask | None, weights: Array | None
    ) -> tuple[Array, Array]:
        """Γₙ, and its gradient along the direction of ``weights``, or else along its own."""
        wanted = np.ones(offsets.shape[:2], bool) if wanted is None else wanted
        found = []
        # The posteriors at a run of points are kept between the two passes over the data.
        for run in blocks(offsets.shape[1], self.n, budget=64 * BLOCK_ELEMENTS):
            some = self.on_batch(offsets[:, run])
            total, gradient = both = np.zeros((2, *some.shape))
            along = total if weights is None else self.on_batch(weights[:, run])
            room = aligned_empty(some.shape[1], *self.minus.shape[1:])
            self._contrasts(some, np.array(wanted[:, run], order="C"), total, gradient, along, room)
            found.append(both)
        gamma, gradient = np.concatenate(found, axis=2) / self.n
        return gamma, gradient

    def _contrasts(
        self, offsets: Array, wanted: Mask, total: Array, gradient: Array, along: Array, room: Array
    ) -> None:
        state = self.tiles, self.scores, self.minus
        kernels.contrasts(*state, offsets, wanted, total, gradient, along, room, self.work)

    @cached_property
    def gamma_jacobian(self) -> Array:
        p = len(self.theta_star)
        total = np.zeros((self.batch, p, p))
        kernels.information(self.tiles, self.minus, total, aligned_empty(*self.tiles.shape[2:]))
        return total / self.n

    def _untiled(self, values: Array) -> Array:
        return values.reshape(self.batch, -1)[:, : self.n]

    def hints(self, radius: float, count: int) -> Array:
        """Offsets that just flip a few observations. At high SNR the supremum is a needle."""
        squares = np.einsum("bkpi,bkpi->bki", self.tiles, self.tiles)
        lengths, scores = np.sqrt(self._untiled(squares)) + 1e-300, self._untiled(self.scores)
        reach = np.minimum(scores + np.log1p(2 * scores) + 1e-3, radius * lengths)
        flipped = logistic_tail(scores - reach) - self._untiled(self.minus)
        strongest = np.argsort(-flipped / reach * lengths**2, axis=1)[:, :count]
        rows, (tile, place) = np.arange(self.batch)[:, None], divmod(strongest, squares.shape[2])
        distances = (reach / lengths)[rows, strongest, None]
        directions = -unit(self.tiles[rows, tile, :, place])
        found = [distances * directions]
        for together, among in [(2, count // 3), (3, count // 5)]:
            if chosen := list(combinations(range(min(among, self.n)), together)):
                # The nearest point on the planes of several observations.
                normals = directions[:, chosen]
                gram = normals @ normals.swapaxes(2, 3) + 1e-9 * np.eye(together)
                found.append(apply(normals.swapaxes(2, 3), solve(gram, distances[:, chosen, 0])))
        return into_ball(np.concatenate(found, axis=1), radius)

    def gamma_ceiling(self, radius: float, found: Array) -> tuple[float, Array]:
        vectors = np.hstack(tuple(self.tiles[0]))[:, : self.n] / 2
        return enclose(self, vectors, self._untiled(self.scores)[0] / 2, radius, found)
