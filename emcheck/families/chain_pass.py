"""The E-step of every hidden Markov model."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.chain import begin, smooth, smooth_in_logs
from ..kernels.posterior import STRIP, exponentiate
from ..kernels.tiles import aligned_empty
from ..numerics.arrays import Array
from .latent import Densities, LatentModel
from .strips import Strips


class Expectations(NamedTuple):
    #: Expected counts, ``(batch, 1 + K, K)``: of first states, then of the moves from each state.
    moves: Array
    emitted: Any


class ChainPass:
    """A batch of data sets, each cut into the same sequences, prepared for many E-steps.

    A row with every cell missing is a step of the chain at which nothing was seen.
    """

    def __init__(self, model: LatentModel, data: Array, lengths: NDArray[np.intp] | None) -> None:
        (batch, n, _), states = data.shape, model.components
        self.model, self.n = model, float(n)
        self.ends = np.cumsum([n] if lengths is None else lengths, dtype=np.intp)
        if self.ends[-1] != n or (lengths is not None and min(lengths) < 1):
            raise InputError(f"the lengths must be positive, and add up to the {n:,} rows")
        unseen = np.asarray(np.isnan(data).all(axis=2))
        self.gaps = None
        if unseen.any():
            sets, times = np.nonzero(unseen)
            self.gaps = (sets, times // STRIP, slice(None), times % STRIP)
            data = np.where(unseen[..., None], 0.0, data)
        self.base = np.zeros(batch) + model.log_base(data, None)  # a row of zeros adds nothing
        self.strips = Strips(data, None, states, length=n)
        [self.block] = self.strips.blocks
        self.width = (0,) * 2 ** int(max(1, states - 1)).bit_length()
        self.room = aligned_empty(3, states, len(self.width))
        self.room[:] = 0.0
        self.filtered = np.zeros((n + len(self.width), states))
        self.no_offsets = np.zeros((batch, states))

    def expect(self, theta: Array) -> tuple[Expectations, Array]:
        """The expectations, and each data set's mean log-likelihood."""
        model, block, batch = self.model, self.block, self.strips.batch
        theta = model.for_each(theta, self.strips)
        densities, loglik = model.densities(theta, self.strips), self.base.copy()
        moves = np.zeros((batch, 1 + model.components, model.components))
        self._write(densities, theta)
        exponentiate(block.joint, self.no_offsets, block.counts, loglik)
        room = self.filtered, self.room, self.width
        if not smooth(block.joint, self.ends, theta, moves, loglik, *room):
            self._write(densities, theta)
            moves, loglik = self._smooth_in_logs(theta)
        if self.gaps:
            block.joint[self.gaps] = 0.0
        emitted = model.tally(batch)
        emitted.add(block)
        return Expectations(moves, emitted), loglik / self.n

    def _write(self, densities: Densities, theta: Array) -> None:
        densities.write(self.block)
        if self.gaps:
            self.block.joint[self.gaps] = 0.0
        begin(self.block.joint, self.ends, theta)

    def _smooth_in_logs(self, theta: Array) -> tuple[Array, Array]:
        states = self.model.components
        moves, loglik = np.zeros((len(theta), 1 + states, states)), self.base.copy()
        for b, joint in enumerate(self.block.joint):
            with np.errstate(divide="ignore", invalid="ignore"):
                logs = np.log(theta[b, states : moves[b].size].reshape(states, states))
            loglik[b] += smooth_in_logs(joint, self.ends, logs, self.filtered, moves[b])
        return moves, loglik
