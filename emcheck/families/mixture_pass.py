"""The E-step of every normal mixture: one pass over the data, a cache-sized chunk at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import BLOCK_ELEMENTS, Array, apply, blocks
from .normal import Moments

# Where a mean moves by the root of this many deviations, moments are taken again about it.
_CANCELLATION = 1e3


class NormalComponents(NamedTuple):
    """Components with log-density level − ½‖whitener·(z − centre)‖², weight included."""

    level: Array  # (batch, K)
    centre: Array  # (batch, K, d)
    whitener: Array  # (batch, K, r, d), or (batch, K, d) for a diagonal one

    @property
    def diagonal(self) -> bool:
        return self.whitener.ndim == 3

    def whiten(self, offsets: Array) -> Array:
        return self.whitener[..., None] * offsets if self.diagonal else self.whitener @ offsets


class Posterior(NamedTuple):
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

    @cached_property
    def origin(self) -> Array:
        """Each data set's mean, ``(batch, 1, d)``."""
        return np.asarray(self.columns.mean(axis=-1)[:, None])

    def for_each(self, theta: Array) -> Array:
        """θ with a row for each data set, if one row stands for all."""
        return np.repeat(theta, self.batch, axis=0) if len(theta) < self.batch else theta

    def posteriors(
        self, components: NormalComponents, length: int | None = None
    ) -> Iterator[Posterior]:
        rows = components.level.size * self.d
        for cut in blocks(self.n, 1, length or max(256, BLOCK_ELEMENTS // rows)):
            offsets = self.columns[:, None, :, cut] - components.centre[..., None]
            white = components.whiten(offsets)
            joint = np.einsum("bkrm,bkrm->bkm", white, white)
            joint *= -0.5
            joint += components.level[..., None]
            yield Posterior(offsets, white, joint, _normalise(joint))

    def moments(self, components: NormalComponents) -> tuple[Moments, Array]:
        """The moments and the mean log-likelihood, accurate wherever the components lie."""
        moments, loglik = self._about(components, None)
        variances = moments.scatter if self.diagonal else moments.scatter.diagonal(0, -2, -1)
        if ((moments.mean - components.centre) ** 2 > _CANCELLATION * variances).any():
            moments, _ = self._about(components, moments.mean - components.centre)
        return moments, loglik

    def _moments(self, mass: Array, first: Array, second: Array) -> Moments:
        mean = first / mass[..., None]
        if self.diagonal:
            return Moments(mass / self.n, mean, second / mass[..., None] - mean**2)
        scatter = second / mass[..., None, None] - mean[..., None] * mean[..., None, :]
        return Moments(mass / self.n, mean, scatter)

    def _about(self, components: NormalComponents, shift: Array | None) -> tuple[Moments, Array]:
        """Accumulate about each centre, or about centre + ``shift``."""
        mass, first = np.zeros(components.level.shape), np.zeros(components.centre.shape)
        second = np.zeros(first.shape if self.diagonal else (*first.shape, self.d))
        loglik = np.zeros(len(mass))
        for offsets, _, posterior, log_likelihood in self.posteriors(components):
            if shift is not None:
                offsets -= shift[..., None]
            loglik += log_likelihood
            mass += posterior.sum(axis=-1)
            first += apply(offsets, posterior)
            if self.diagonal:
                second += apply(np.square(offsets, out=offsets), posterior)
            else:  # a product with its own transpose takes half the work
                offsets *= np.sqrt(posterior)[:, :, None]
                second += offsets @ offsets.swapaxes(-1, -2)
        moments = self._moments(mass, first, second)
        about = components.centre if shift is None else components.centre + shift
        return moments._replace(mean=moments.mean + about), loglik / self.n


def _normalise(joint: Array) -> Array:
    """Overwrite log f(z, k), ``(batch, K, m)``, with the posterior. Returns Σ log f(z)."""
    top = joint.max(axis=1, keepdims=True)
    joint -= top
    total = np.exp(joint, out=joint).sum(axis=1, keepdims=True)
    joint /= total
    return np.asarray((np.log(total) + top).sum(axis=(1, 2)))
