"""The symmetric models on data. Their vectors u lie in ``tiles``, ``(batch, tiles, p, length)``.

The last tile is padded with u = 0, which adds nothing to any sum.
"""

import math

from ..numerics.arrays import Array, Mask
from .compiler import kernel
from .elementary import logistic_tail
from .tiles import add_products, add_weighted, clear, normalise, project


@kernel
def pack(cells: Array, row_step: int, column_step: int, n: int, tiles: Array, gram: Array) -> None:
    """Fill the tiles with u = y; or with u = y·x if rows are (y, x), and add Σxxᵀ to ``gram``."""
    batch, count, p, length = tiles.shape
    first = cells.shape[1] // n - p
    for b in range(batch):
        for k in range(count):
            tile, rows = tiles[b, k], cells[b, k * length * row_step :]
            used = min(length, n - k * length)
            for j in range(p):
                column = rows[(first + j) * column_step :]
                for i in range(used):
                    tile[j, i] = column[i * row_step]
                clear(tile[j, used:])
            if first:
                add_products(tile, tile, length, gram[b])
                for j in range(p):
                    for i in range(used):
                        tile[j, i] *= rows[i * row_step]


@kernel
def em_steps(tiles: Array, inverse: Array, precision: float, path: Array, work: Array) -> None:
    """Continue each ``path`` from its first row by θ ↦ inverse·Σ tanh(precision·θ·u)·u."""
    batch, count, p, length = tiles.shape
    signs, total = work[:length], work[length:]
    for b in range(batch):
        matrix = inverse[b % len(inverse)]
        for step in range(path.shape[1] - 1):
            clear(total)
            for turn in range(count):
                # Each step begins with the tiles that the last one left in the cache.
                k = count - 1 - turn if step % 2 else turn
                project(tiles[b, k], path[b, step], signs)
                for i in range(length):
                    signs[i] = 1 - 2 * logistic_tail(2 * precision * signs[i])
                add_weighted(tiles[b, k], signs, total)
            for j in range(p):
                coordinate = 0.0
                for i in range(p):
                    coordinate += matrix[j, i] * total[i]
                path[b, step + 1, j] = coordinate


@kernel
def orient(
    tiles: Array, theta: Array, scale: float, scores: Array, minus: Array, total: Array, work: Array
) -> None:
    """Multiply each u by ±scale, so that its score θ·u is positive, and add Σ(½ − minus)·u.

    ``minus`` is 1/(1 + exp(score)), the posterior probability of the sign −1.
    """
    batch, count, p, length = tiles.shape
    for b in range(batch):
        for k in range(count):
            tile, score, chance = tiles[b, k], scores[b, k], minus[b, k]
            project(tile, theta, work)
            for i in range(length):
                score[i] = scale * abs(work[i])
                work[i] = math.copysign(scale, work[i])
            for j in range(p):
                for i in range(length):
                    tile[j, i] *= work[i]
            for i in range(length):
                chance[i] = logistic_tail(score[i])
                work[i] = 0.5 - chance[i]
            add_weighted(tile, work, total[b])


@kernel
def information(tiles: Array, minus: Array, total: Array, work: Array) -> None:
    """Add Σ minus·(1 − minus)·uuᵀ to ``total``."""
    batch, count, p, length = tiles.shape
    for b in range(batch):
        for k in range(count):
            tile, chance = tiles[b, k], minus[b, k]
            for j in range(p):
                for i in range(length):
                    work[j, i] = chance[i] * (1 - chance[i]) * tile[j, i]
            add_products(work, tile, length, total[b])


@kernel
def contrasts(
    tiles: Array,
    scores: Array,
    minus: Array,
    offsets: Array,
    wanted: Mask,
    total: Array,
    gradient: Array,
    weights: Array,
    moved: Array,
    work: Array,
) -> None:
    """At each wanted offset, add Σ(minus − its value there)·u to ``total``.

    If ``gradient`` has room, add to it the gradient of that sum along the direction of ``weights``,
    which may be ``total`` itself. Each tile serves every offset while it is in the cache.
    """
    batch, count, _, length = tiles.shape
    work, direction = work[:length], work[length:]
    for b in range(batch):
        for k in range(count):
            tile, score, chance = tiles[b, k], scores[b, k], minus[b, k]
            for point in range(offsets.shape[1]):
                if wanted[b, point]:
                    there = moved[point % len(moved), k % moved.shape[1]]
                    project(tile, offsets[b, point], work)
                    for i in range(length):
                        there[i] = logistic_tail(score[i] + work[i])
                        work[i] = chance[i] - there[i]
                    add_weighted(tile, work, total[b, point])
        for k in range(count):
            for point in range(gradient.shape[1]):
                if wanted[b, point]:
                    there = moved[point, k]
                    normalise(weights[b, point], direction)
                    project(tiles[b, k], direction, work)
                    for i in range(length):
                        work[i] *= there[i] * (1 - there[i])
                    add_weighted(tiles[b, k], work, gradient[b, point])
