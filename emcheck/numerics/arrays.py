"""Array types, and the small operations on batches of vectors that everything shares."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

# 512 KB of float64: a block this large stays in a core's own cache between passes.
BLOCK_ELEMENTS = 65_536


def blocks(count: int, elements_each: int, budget: int = BLOCK_ELEMENTS) -> Iterator[slice]:
    """Cut ``count`` items into runs of about ``budget`` elements, at least one item each."""
    length = max(1, budget // max(1, elements_each))
    return (slice(start, min(start + length, count)) for start in range(0, count, length))


def dot(first: Array, second: Array) -> Array:
    """Inner products along the last axis."""
    product: Array = np.einsum("...i,...i->...", first, second)
    return product


def apply(matrices: Array, vectors: Array) -> Array:
    """Matrix-vector products over broadcast leading axes."""
    return (matrices @ vectors[..., None])[..., 0]


def norm(vectors: Array) -> Array:
    """Euclidean norms along the last axis, also where the squares would underflow."""
    lengths = np.sqrt(dot(vectors, vectors))
    if lengths.size and not 1e-140 < lengths.min() <= lengths.max() < 1e140:
        lengths = np.hypot.reduce(vectors, axis=-1, initial=0.0)
    return lengths


def unit(vectors: Array) -> Array:
    """The vectors scaled to length one. A zero vector stays zero."""
    lengths = norm(vectors)[..., None]
    return vectors / np.where(lengths > 0, lengths, 1.0)


def distinct(points: Array) -> Array:
    """Points ``(batch, k, p)`` as ``(1, k, p)``, if they were only spread over the batch."""
    return points if points.strides[0] else points[:1]


def into_ball(vectors: Array, radius: float) -> Array:
    """The vectors, with those that are longer than ``radius`` cut to that length."""
    return vectors * (radius / np.maximum(norm(vectors), radius))[..., None]


def solve(matrices: Array, vectors: Array) -> Array:
    """Solve linear systems over broadcast leading axes."""
    return np.asarray(np.linalg.solve(matrices, vectors[..., None])[..., 0], dtype=float)


def tiles(batch: int, points: int, elements_each: int) -> Iterator[tuple[slice, slice]]:
    """Cut a (data sets × points) grid into pieces whose temporaries stay small.

    One data set's points are split only to bound memory, since each piece reads it again.
    """
    for rows in blocks(batch, points * elements_each):
        for columns in blocks(points, elements_each, budget=64 * BLOCK_ELEMENTS):
            yield rows, columns


def logistic_tail(exponents: Array) -> Array:
    """Overwrite x with 1/(1 + eˣ), to full relative accuracy, which 1 − tanh would lose."""
    with np.errstate(over="ignore"):
        np.exp(exponents, out=exponents)
    exponents += 1.0
    np.divide(1.0, exponents, out=exponents)
    return exponents
