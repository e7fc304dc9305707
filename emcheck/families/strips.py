"""Data as the kernels take them: in strips of rows, with room to work in."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels.posterior import STRIP
from ..kernels.tiles import aligned_empty
from ..numerics.arrays import Array, blocks

# The strips that `add_moments` takes at a time hold this many cells, to stay in the nearest cache.
_NEAR_CELLS = 4096


class Block(NamedTuple):
    """Consecutive rows of each data set. Copies of the last, with count 0, fill its strip."""

    rows: Array  # (batch, strips, columns, STRIP)
    counts: Array  # (strips, STRIP)
    #: The rows' log-densities, and then their posterior: ``(batch, strips, K, STRIP)``.
    joint: Array
    room: Array


class Strips:
    """A batch of data sets ``(batch, n, d)``, prepared for many E-steps.

    Each block has at most ``length`` strips. They share their room, so finish one at a time.
    """

    def __init__(self, data: Array, counts: Array | None, components: int, length: int) -> None:
        self.data, self.counted = data, counts is not None
        self.batch, rows, d = data.shape
        self.shape = (rows, d)
        self.n = rows if counts is None else float(counts.sum())
        joint = aligned_empty(self.batch * min(length, -(-rows // STRIP)) * components * STRIP)
        near = min(1024 // STRIP, max(4, _NEAR_CELLS // (STRIP * (d + components))))
        room = aligned_empty(near, d + 1, STRIP)
        self.blocks = []
        for cut in blocks(rows, 1, length * STRIP):
            cells = _in_strips(data[:, cut])
            weights = aligned_empty(cells.shape[1], STRIP)
            weights[-1] = 0.0
            weights.reshape(-1)[: cut.stop - cut.start] = 1.0 if counts is None else counts[cut]
            own = joint[: cells.size // d * components].reshape(self.batch, -1, components, STRIP)
            self.blocks.append(Block(cells, weights, own, room))

    @cached_property
    def origin(self) -> Array:
        """A point amid each data set, ``(batch, 1, d)``."""
        return np.asarray(self.data.mean(axis=1, keepdims=True))


def _in_strips(data: Array) -> Array:
    batch, rows, d = data.shape
    whole, rest = divmod(rows, STRIP)
    cells = aligned_empty(batch, whole + bool(rest), d, STRIP)
    by_row = cells.swapaxes(2, 3)
    by_row[:, :whole] = data[:, : rows - rest].reshape(batch, whole, STRIP, d)
    if rest:
        by_row[:, whole, :rest], by_row[:, whole, rest:] = data[:, -rest:], data[:, -1:]
    return cells
