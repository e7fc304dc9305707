"""Shrink data with missing covariates to what the E-step needs.

The E-step needs only the second moments of z = (x_s, y) for each pattern of missing cells. So the
rows of a common pattern are replaced by the few rows of a Cholesky factor of those moments.

What is kept lies in ``tiles``, ``(batch, tiles, 2p + 2, length)``. A tile's rows are x/√n with
zeros where it is missing, then y/√n, then τ, then the share of the data set that each observation
stands for. ``kept`` counts each data set's observations, with the zeros that pad them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from .compiler import inline, kernel
from .tiles import LANES, add_products, clear

Indices = NDArray[np.int32]


@inline
def factorise(matrix: Array) -> None:
    """Overwrite the lower triangle with its Cholesky factor; dependent columns become zero."""
    for j in range(len(matrix)):
        least, reciprocal = 1e-15 * matrix[j, j], 0.0
        for i in range(j, len(matrix)):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            if i == j and not rest <= least:
                reciprocal = 1 / math.sqrt(rest)
            matrix[i, j] = rest * reciprocal


@inline
def _cell(cells: Array, index: int) -> float:
    """An unsigned index spares the check for a negative one, which costs more than the read."""
    return float(cells[np.uint64(index)])


@kernel
def sort_by_pattern(
    cells: Array,
    row_step: int,
    column_step: int,
    tree: Indices,
    order: Indices,
    ends: Indices,
    labels: Indices,
) -> None:
    """Order each data set's rows by pattern, and note in ``ends`` where each pattern's rows end.

    Patterns are the leaves of a binary ``tree``. A leaf holds the number of its pattern, from 1.
    """
    n = order.shape[1]
    p = cells.shape[1] // n - 1
    for b in range(len(cells)):
        nodes, patterns, end, own = 1, 0, ends[b], cells[b]
        tree[0] = tree[1] = 0
        for row in range(n):
            node = 0
            for j in range(1, p + 1):
                branch = np.uint64(
                    2 * node + math.isnan(_cell(own, row * row_step + j * column_step))
                )
                node = tree[branch]
                if not node:
                    node = tree[branch] = nodes
                    tree[2 * node] = tree[2 * node + 1] = 0
                    nodes += 1
            if not tree[2 * node]:
                end[patterns] = 0
                patterns = tree[2 * node] = patterns + 1
            labels[row] = tree[2 * node] - 1
            end[labels[row]] += 1
        placed = 0
        for label in range(patterns):
            end[label], placed = placed, placed + end[label]
        for row in range(n):
            order[b, end[labels[row]]] = row
            end[labels[row]] += 1


@kernel
def compress(
    cells: Array,
    row_step: int,
    column_step: int,
    order: Indices,
    ends: Indices,
    tiles: Array,
    kept: Indices,
    base: Array,
    moments: Array,
    gathered: Array,
) -> None:
    """Fill ``tiles`` and ``kept``, and add mean(zzᵀ) and missing cells' variance to ``base``."""
    n, p, length = order.shape[1], len(moments) - 1, tiles.shape[3]
    scale = 1 / math.sqrt(n)
    for b in range(len(cells)):
        own, start, count, pattern = cells[b], 0, 0, 0
        while start < n:
            rows = order[b, start : ends[b, pattern]]
            start, pattern, example = start + len(rows), pattern + 1, own[rows[0] * row_step :]
            seen, share = p + 1, len(rows) / n
            for j in range(p):
                hidden = math.isnan(_cell(example, (j + 1) * column_step))
                seen -= hidden
                base[b, j, j] += hidden * share
            pooled = len(rows) > seen or seen > p
            if pooled:
                clear(moments.reshape(-1))
                for first in range(0, len(rows), gathered.shape[1]):
                    some = rows[first : first + gathered.shape[1]]
                    for j in range(p + 1):
                        column = own[(j + 1) % (p + 1) * column_step :]
                        for i in range(len(some)):
                            cell = _cell(column, some[i] * row_step)
                            gathered[j, i] = 0.0 if (j < p) & math.isnan(cell) else cell * scale
                        clear(gathered[j, len(some) :])
                    add_products(gathered, gathered, (len(some) + LANES - 1) & -LANES, moments)
                for j in range(p + 1):
                    for k in range(p + 1):
                        base[b, j, k] += moments[j, k] if seen > p else 0.0
                if seen > p:
                    continue  # the posterior of a complete row does not depend on θ
                factorise(moments)
            for index in range(p + 1 if pooled else len(rows)):
                if pooled and moments[index, index] == 0 and index < p:
                    continue
                tile, place = tiles[b, count // length], np.uint64(count % length)
                row = own[rows[0 if pooled else index] * row_step :]
                for j in range(p + 1):
                    cell = _cell(row, (j + 1 if j < p else 0) * column_step)
                    hidden = (j < p) & math.isnan(cell)
                    tile[p + 1 + j, place] = hidden
                    tile[j, place] = (0.0 if hidden else cell) * scale
                for j in range(p + 1 if pooled else 0):
                    tile[j, place] = moments[j, index] if j >= index else 0.0
                tile[-1, place] = share * (index == p) if pooled else 1 / n
                count += 1
        kept[b] = (count + LANES - 1) // LANES * LANES
        for k in range((count + length - 1) // length):
            for j in range(2 * p + 2):
                clear(tiles[b, k, j, count - k * length :])
            z = tiles[b, k, : p + 1]
            add_products(z, z, min(length, kept[b] - k * length), base[b])
