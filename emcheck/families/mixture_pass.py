"""The E-step of every normal mixture: one pass over the data, a cache-sized run at a time."""

from collections.abc import Iterator
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import BLOCK_ELEMENTS, Array, apply, blocks, dot
from .covariances import triangle, triangle_positions
from .free import Moments

# Raw moments lose about this factor times the rounding error. Past it the centred form takes over.
_CANCELLATION = 1e3
_KEPT_CELLS = 20_000_000
# Up to here, a matrix-vector product for each component beats one thin matrix product.
_FEW_COMPONENTS = 3


class Bells(NamedTuple):
    """Components with log-density level − ½‖whitener·(z − centre)‖², weight included."""

    level: Array  # (batch, K)
    centre: Array  # (batch, K, d)
    whitener: Array  # (batch, K, r, d), or (batch, K, d) for a diagonal one

    @property
    def diagonal(self) -> bool:
        return self.whitener.ndim == 3

    def whiten(self, offsets: Array) -> Array:
        return self.whitener[..., None] * offsets if self.diagonal else self.whitener @ offsets


class Run(NamedTuple):
    """The posterior on consecutive observations, which lie along the last axis."""

    offsets: Array  # z − centre, (batch, K, d, m)
    white: Array  # (batch, K, r, m)
    posterior: Array  # (batch, K, m)
    log_likelihood: Array  # their sum, (batch,)


class MixturePass:
    """A batch of data sets ``(batch, n, d)``, prepared for many E-steps."""

    def __init__(self, data: Array, diagonal: bool) -> None:
        self.columns = np.ascontiguousarray(data.swapaxes(1, 2), dtype=float)
        self.diagonal = diagonal
        self.batch, self.d, self.n = self.columns.shape
        self.pairs = (np.arange(self.d),) * 2 if diagonal else triangle(self.d)
        self.pair_factors = np.where(np.equal(*self.pairs), -0.5, -1.0)
        self.monomials = 1 + self.d + len(self.pair_factors)
        self.keeps = self.monomials * self.batch * self.n <= _KEPT_CELLS
        self.run_length = max(1000, BLOCK_ELEMENTS * 3 // 4 // (self.batch * self.monomials))

    @cached_property
    def origin(self) -> Array:
        """Each data set's mean, ``(batch, 1, d)``."""
        return np.asarray(self.columns.mean(axis=-1)[:, None])

    def for_each(self, theta: Array) -> Array:
        """θ with a row for each data set, if one row stands for all."""
        return np.repeat(theta, self.batch, axis=0) if len(theta) < self.batch else theta

    def runs(self, bells: Bells, length: int | None = None) -> Iterator[Run]:
        rows = bells.level.size * self.d
        for cut in blocks(self.n, 1, length or max(256, BLOCK_ELEMENTS // rows)):
            offsets = self.columns[:, None, :, cut] - bells.centre[..., None]
            white = bells.whiten(offsets)
            joint = np.einsum("bkrm,bkrm->bkm", white, white)
            joint *= -0.5
            joint += bells.level[..., None]
            yield Run(offsets, white, joint, _normalise(joint, scored=True))

    def centred(self, bells: Bells) -> tuple[Moments, Array]:
        """The moments and the mean log-likelihood, accurate wherever the components lie."""
        moments, height = self._about(bells, None)
        moved = (moments.mean - bells.centre) ** 2
        if (moved > _CANCELLATION * self._variances(moments)).any():
            moments, _ = self._about(bells, moments.mean - bells.centre)
        return moments, height

    def quickest(self, bells: Bells, scored: bool) -> tuple[Moments, Array]:
        """As `centred`, by raw moments where they are accurate. Unless ``scored``, no height."""
        # A monomial costs about as much as one element of the centred form's K × d offsets.
        if self.monomials <= (5 if self.keeps else 2.5) * bells.centre[0].size + 8:
            centre = bells.centre - self.origin
            # The size of the terms that cancel in each component's quadratic form.
            reach = np.abs(centre) + self._spread
            sizes = Bells(bells.level, centre, np.abs(bells.whitener)).whiten(reach[..., None])
            if sizes.max() ** 2 < _CANCELLATION:
                moments, height = self._expanded(Bells(bells.level, centre, bells.whitener), scored)
                if (moments.mean**2 < _CANCELLATION * self._variances(moments)).all():
                    return Moments(
                        moments.mass, moments.mean + self.origin, moments.scatter
                    ), height
        return self.centred(bells)

    def _variances(self, moments: Moments) -> Array:
        return moments.scatter if self.diagonal else moments.scatter.diagonal(0, -2, -1)

    def _moments(self, mass: Array, first: Array, second: Array) -> Moments:
        mean = first / mass[..., None]
        if self.diagonal:
            return Moments(mass / self.n, mean, second / mass[..., None] - mean**2)
        scatter = second / mass[..., None, None] - mean[..., None] * mean[..., None, :]
        return Moments(mass / self.n, mean, scatter)

    def _about(self, bells: Bells, shift: Array | None) -> tuple[Moments, Array]:
        """Accumulate about each centre, or about centre + ``shift``."""
        mass, first = np.zeros(bells.level.shape), np.zeros(bells.centre.shape)
        second = np.zeros(first.shape if self.diagonal else (*first.shape, self.d))
        height = np.zeros(len(mass))
        for offsets, _, posterior, log_likelihood in self.runs(bells):
            if shift is not None:
                offsets -= shift[..., None]
            height += log_likelihood
            mass += posterior.sum(axis=-1)
            first += apply(offsets, posterior)
            if self.diagonal:
                second += apply(np.square(offsets, out=offsets), posterior)
            else:  # a product with its own transpose takes half the work
                offsets *= np.sqrt(posterior)[:, :, None]
                second += offsets @ offsets.swapaxes(-1, -2)
        moments = self._moments(mass, first, second)
        about = bells.centre if shift is None else bells.centre + shift
        return moments._replace(mean=moments.mean + about), height / self.n

    @cached_property
    def _spread(self) -> Array:
        return np.asarray(self.columns.std(axis=-1)[:, None])

    @cached_property
    def _kept_monomials(self) -> list[Array]:
        return list(self._monomial_runs())

    def _monomial_runs(self) -> Iterator[Array]:
        """The rows 1, zᵢ, zᵢzⱼ about the data's mean. Unless kept, each overwrites the last."""
        # One large allocation gets huge pages, and so far fewer page faults than many small ones.
        shape = (self.batch, self.monomials, min(self.run_length, self.n))
        store = np.empty((-(-self.n // self.run_length) if self.keeps else 1, *shape))
        for cut, room in zip(blocks(self.n, 1, self.run_length), cycle(store)):
            table = room[..., : cut.stop - cut.start]
            table[:, 0] = 1.0
            z, row = table[:, 1 : 1 + self.d], 1 + self.d
            np.subtract(self.columns[..., cut], self.origin.swapaxes(1, 2), out=z)
            if self.diagonal:
                np.square(z, out=table[:, row:])
            for i in range(0 if self.diagonal else self.d):
                np.multiply(z[:, i : i + 1], z[:, i:], out=table[:, row : row + self.d - i])
                row += self.d - i
            yield table

    def _expanded(self, bells: Bells, scored: bool) -> tuple[Moments, Array]:
        """Log-densities are linear in the monomials, so each half of the pass is one product."""
        if self.diagonal:
            precision = bells.whitener**2
            linear, square = precision * bells.centre, -0.5 * precision
        else:
            precision = bells.whitener.swapaxes(-1, -2) @ bells.whitener
            linear = np.einsum("...ij,...j->...i", precision, bells.centre)
            square = precision[..., *self.pairs] * self.pair_factors
        constant = bells.level - dot(linear, bells.centre) / 2
        coefficients = np.concatenate([constant[..., None], linear, square], axis=-1)
        contrasts = coefficients - coefficients[:, :1]

        sums, height = np.zeros(coefficients.shape), np.zeros(self.batch)
        buffer = np.empty((*constant.shape, min(self.run_length, self.n)))
        few = constant.shape[1] <= _FEW_COMPONENTS
        for table in self._kept_monomials if self.keeps else self._monomial_runs():
            joint = buffer[..., : table.shape[-1]]
            if few:
                np.matmul(contrasts[:, 1:, None], table[:, None], out=joint[:, 1:, None])
            else:
                np.matmul(contrasts, table, out=joint)
            height += _normalise_contrasts(joint, scored)
            sums += apply(table[:, None], joint) if few else joint @ table.swapaxes(1, 2)
        if scored:
            height += dot(coefficients[:, 0], sums.sum(axis=1))
        second = sums[..., 1 + self.d :]
        if not self.diagonal:
            second = second[..., triangle_positions(self.d)]
        return self._moments(sums[..., 0], sums[..., 1 : 1 + self.d], second), height / self.n


def _normalise(joint: Array, scored: bool) -> Array:
    """Overwrite log f(z, k), ``(batch, K, m)``, with the posterior. Returns Σ log f(z)."""
    top = joint.max(axis=1, keepdims=True)
    joint -= top
    total = np.exp(joint, out=joint).sum(axis=1, keepdims=True)
    joint /= total
    return np.asarray((np.log(total) + top).sum(axis=(1, 2))) if scored else np.zeros(len(joint))


def _normalise_contrasts(joint: Array, scored: bool) -> Array:
    """`_normalise` where row 0 stands for zeros, which saves one exponential in K."""
    first, others = joint[:, 0], joint[:, 1:]
    if not others.size or others.max() > 700:
        first[:] = 0.0
        return _normalise(joint, scored)
    np.exp(others, out=others)
    np.add(others[:, 0], 1.0, out=first)
    for k in range(1, others.shape[1]):
        first += others[:, k]
    height = np.log(first).sum(axis=1) if scored else np.zeros(len(joint))
    np.divide(1.0, first, out=first)
    others *= first[:, None]
    return np.asarray(height)
