"""Components that emit counts or categories, in the layout of `posterior`."""

import numpy as np

from ..numerics.arrays import Array
from .compiler import inline, kernel
from .lanes import filled, load, store, total
from .posterior import STRIP

#: A table of categories takes this many components at a time, so its last axis is padded to it.
COMPONENTS = 8


@kernel
def linear_log_densities(rows: Array, levels: Array, slopes: Array, joint: Array) -> None:
    """level + slopes·row, where ``slopes`` is ``(batch, K, d)``."""
    batch, strips, d, _ = rows.shape
    for b in range(batch):
        for s in range(strips):
            for k in range(slopes.shape[1]):
                value = filled(levels[b, k], STRIP)
                for j in range(d):
                    value += load(rows, (b, s, j), STRIP) * slopes[b, k, j]
                store(joint, (b, s, k), value)


@kernel
def add_sums(rows: Array, posterior: Array, masses: Array, sums: Array) -> None:
    """Add each row, times its posterior, to each component's ``sums``."""
    batch, strips, d, _ = rows.shape
    for b in range(batch):
        for k in range(posterior.shape[2]):
            for j in range(d):
                mass = value = filled(0.0, STRIP)
                for s in range(strips):
                    share = load(posterior, (b, s, k), STRIP)
                    mass += share
                    value += share * load(rows, (b, s, j), STRIP)
                sums[b, k, j] += total(value)
                if j == 0:
                    masses[b, k] += total(mass)


@kernel
def look_up_categories(rows: Array, table: Array, joint: Array) -> None:
    """The sum over each row's cells of ``table[data set, column, category, component]``."""
    batch, strips, components, _ = joint.shape
    sums = np.empty((STRIP, COMPONENTS))
    for b in range(batch):
        for s in range(strips):
            for first in range(0, components, COMPONENTS):
                for place in range(STRIP):
                    value = filled(0.0, COMPONENTS)
                    for j in range(rows.shape[2]):
                        category = _category(rows[b, s, j, place], table.shape[2])
                        value += load(table, (b, j, category, first), COMPONENTS)
                    store(sums, (place,), value)
                for k in range(first, min(components, first + COMPONENTS)):
                    for place in range(STRIP):
                        joint[b, s, k, place] = sums[place, k - first]


@kernel
def count_categories(rows: Array, posterior: Array, table: Array) -> None:
    """Add each row's posterior to the entries of ``table`` that `look_up_categories` reads."""
    batch, strips, components, _ = posterior.shape
    shares = np.zeros((STRIP, COMPONENTS))
    for b in range(batch):
        for s in range(strips):
            for first in range(0, components, COMPONENTS):
                for k in range(first, min(components, first + COMPONENTS)):
                    for place in range(STRIP):
                        shares[place, k - first] = posterior[b, s, k, place]
                for place in range(STRIP):
                    share = load(shares, (place,), COMPONENTS)
                    for j in range(rows.shape[2]):
                        entry = (b, j, _category(rows[b, s, j, place], table.shape[2]), first)
                        store(table, entry, load(table, entry, COMPONENTS) + share)


@inline
def _category(cell: float, slots: int) -> int:
    """The last slot stands for a missing cell."""
    return int(cell) if 0 <= cell < slots else slots - 1
