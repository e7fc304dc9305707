"""Loops over a tile: a few hundred observations laid out as ``(coordinates, observations)``.

A tile stays in the core's first cache, and each loop runs along its rows, where it vectorises.
"""

import math

import numpy as np

from ..numerics.arrays import Array
from .compiler import dense, inline, inline_in_order

#: Observations in the widest vector register. Loops over a multiple of it have no slow remainder.
LANES = 8
# From this many coordinates on, BLAS multiplies two tiles faster than plain loops do.
_BLAS_FROM = 24


def aligned_empty(*shape: int) -> Array:
    """An array that starts on a cache line, so that no vector is read from two of them."""
    size = math.prod(shape)
    room = np.empty(size + LANES)
    skipped = -room.__array_interface__["data"][0] // 8 % LANES
    return room[skipped : skipped + size].reshape(shape)


def tiling(n: int, coordinates: int) -> tuple[int, int]:
    """How many tiles hold n observations, and their length."""
    count = math.ceil(n / min(512, max(128, 4096 // coordinates)))
    multiple = LANES if count == 1 else 4 * LANES
    length = multiple * math.ceil(n / count / multiple)
    return math.ceil(n / length), length


def cells_of(data: Array) -> tuple[Array, int, int]:
    """Each data set's cells as they lie in memory, with the strides of its rows and columns."""
    batch, n, width = data.shape
    if data.strides[1] < data.strides[2]:
        return dense(data.swapaxes(1, 2)).reshape(batch, n * width), 1, n
    return dense(data).reshape(batch, n * width), width, 1


@inline
def project(tile: Array, vector: Array, out: Array) -> None:
    """out = vector @ tile, for as many observations as ``out`` has room."""
    factor = vector[0]
    for i in range(len(out)):
        out[i] = factor * tile[0, i]
    for j in range(1, len(tile)):
        factor = vector[j]
        for i in range(len(out)):
            out[i] += factor * tile[j, i]


@inline
def add_weighted(tile: Array, weights: Array, totals: Array) -> None:
    """totals += tile @ weights, over as many observations as there are weights."""
    for j in range(len(tile)):
        total = 0.0
        for i in range(len(weights)):
            total += weights[i] * tile[j, i]
        totals[j] += total


@inline
def add_products(left: Array, right: Array, used: int, totals: Array) -> None:
    """totals += left @ right.T. The observations after the first ``used`` must be zero."""
    if len(left) >= _BLAS_FROM and 4 * used > left.shape[1]:
        products = np.dot(left, right.T)
        for j in range(len(left)):
            for k in range(len(right)):
                totals[j, k] += products[j, k]
    else:
        for j in range(len(left)):
            add_weighted(right, left[j, :used], totals[j])


@inline
def clear(values: Array) -> None:
    for i in range(len(values)):
        values[i] = 0.0


@inline_in_order
def normalise(vector: Array, direction: Array) -> float:
    """Fill ``direction`` and return the length, also where squares would underflow or overflow."""
    largest, squares = 1e-300, 0.0
    for j in range(len(vector)):
        largest = max(largest, abs(vector[j]))
    shrink = 1 / largest
    for j in range(len(vector)):
        direction[j] = vector[j] * shrink
        squares += direction[j] * direction[j]
    shrink = 1 / math.sqrt(squares) if squares else 0.0
    for j in range(len(vector)):
        direction[j] *= shrink
    return largest * math.sqrt(squares)
