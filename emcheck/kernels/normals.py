"""Normal components: from θ to log-densities, and from a posterior back to θ.

The layout is that of `posterior`. A matrix whose last axis has length 1 holds just its diagonal.
The normals' part of θ is their means, then their covariances. ``places[k, i, j]`` says where in
that part each cell of each covariance lies, so cells that share a place are tied together.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from .compiler import kernel
from .lanes import filled, load, store, total
from .posterior import STRIP

_LOG_ROOT_2PI = math.log(2 * math.pi) / 2


@kernel
def factor_normals(
    theta: Array,
    start: int,
    places: NDArray[np.intp],
    levels: Array,
    centres: Array,
    whiteners: Array,
) -> None:
    """Each normal's top log-density, mean and L⁻¹, where LLᵀ = Σ; NaN where there is no L.

    The normals' part of θ begins at ``start``, and ``whiteners`` begins as zeros.
    """
    components, d, width = places.shape
    for b in range(len(theta)):
        for k in range(components):
            level = -d * _LOG_ROOT_2PI
            for i in range(d):
                centres[b, k, i] = theta[b, start + k * d + i]
                diagonal = min(i, width - 1)
                rest = theta[b, start + places[k, i, diagonal]]
                # Row i of L is the whitener so far, applied to row i of Σ.
                for j in range(diagonal):
                    entry = 0.0
                    for c in range(j + 1):
                        entry += whiteners[b, k, j, c] * theta[b, start + places[k, i, c]]
                    rest -= entry * entry
                    for c in range(j + 1):
                        whiteners[b, k, i, c] -= entry * whiteners[b, k, j, c]
                whiteners[b, k, i, diagonal] = 1.0
                inverse = 1 / math.sqrt(rest) if rest > 0 else math.nan
                for j in range(diagonal + 1):
                    whiteners[b, k, i, j] *= inverse
                level += math.log(inverse)
            levels[b, k] = level


@kernel
def normal_log_densities(
    rows: Array, levels: Array, centres: Array, whiteners: Array, offsets: Array, joint: Array
) -> None:
    """level − ½‖whitener·(row − centre)‖². A whitener is the last rows of a lower triangle.

    ``offsets`` is room for one strip.
    """
    batch, strips, d, _ = rows.shape
    components, rank, width = whiteners.shape[1:]
    for b in range(batch):
        for s in range(strips):
            for k in range(components):
                squares = filled(0.0, STRIP)
                if width == 1:
                    for j in range(d):
                        white = load(rows, (b, s, j), STRIP) - centres[b, k, j]
                        white *= whiteners[b, k, j, 0]
                        squares += white * white
                else:
                    for j in range(d):
                        store(offsets, (j,), load(rows, (b, s, j), STRIP) - centres[b, k, j])
                    # Two rows of the whitener at a time share each load.
                    for i in range(rank - 1, -1, -2):
                        white = above = filled(0.0, STRIP)
                        for j in range(d - rank + i + 1):
                            offset = load(offsets, (j,), STRIP)
                            white += offset * whiteners[b, k, i, j]
                            above += offset * whiteners[b, k, max(i - 1, 0), j]
                        squares += white * white
                        if i:
                            squares += above * above
                store(joint, (b, s, k), squares * -0.5 + levels[b, k])


@kernel
def add_moments(
    rows: Array, posterior: Array, room: Array, masses: Array, means: Array, scatters: Array
) -> None:
    """Take more rows into each component's mass, mean and covariance, which begin as zeros.

    A few strips at a time move the mean, and are then squared about it, so nothing cancels
    wherever the component lies. ``room`` is ``(those strips, d + 1, STRIP)``.
    """
    batch, strips, d, _ = rows.shape
    moves, full = np.empty(d), scatters.shape[3] > 1
    for b in range(batch):
        for k in range(posterior.shape[2]):
            for j in range(d):
                for i in range(j + 1 if full else 1):
                    scatters[b, k, j, i] *= masses[b, k]
        for first in range(0, strips, len(room)):
            count = min(len(room), strips - first)
            for k in range(posterior.shape[2]):
                weight = filled(0.0, STRIP)
                for s in range(count):
                    weight += load(posterior, (b, first + s, k), STRIP)
                before, added = masses[b, k], total(weight)
                if added == 0:
                    continue
                masses[b, k] = before + added
                for j in range(d):
                    mean, pull = means[b, k, j], filled(0.0, STRIP)
                    for s in range(count):
                        offset = load(rows, (b, first + s, j), STRIP) - mean
                        pull += offset * load(posterior, (b, first + s, k), STRIP)
                    moves[j] = total(pull) / (before + added)
                    means[b, k, j] = mean = mean + moves[j]
                    square = filled(0.0, STRIP)
                    for s in range(count):
                        offset = load(rows, (b, first + s, j), STRIP) - mean
                        weighted = offset * load(posterior, (b, first + s, k), STRIP)
                        square += weighted * offset
                        if full:
                            store(room, (s, j), offset)
                            store(room, (s, d), weighted)
                    # The earlier rows were squared about the mean before it moved.
                    earlier = before * moves[j]
                    scatters[b, k, j, j if full else 0] += total(square) + earlier * moves[j]
                    # Two products at a time share each load.
                    for i in range(0, j if full else 0, 2):
                        one = other = filled(0.0, STRIP)
                        for s in range(count):
                            weighted = load(room, (s, d), STRIP)
                            one += weighted * load(room, (s, i), STRIP)
                            other += weighted * load(room, (s, i + 1), STRIP)
                        scatters[b, k, j, i] += total(one) + earlier * moves[i]
                        if i + 1 < j:
                            scatters[b, k, j, i + 1] += total(other) + earlier * moves[i + 1]
        for k in range(posterior.shape[2]):
            scale = 1 / masses[b, k] if masses[b, k] else 0.0
            for j in range(d):
                for i in range(j + 1 if full else 1):
                    scatters[b, k, j, i] *= scale
                    if full:
                        scatters[b, k, i, j] = scatters[b, k, j, i]


@kernel
def pool_normals(
    masses: Array,
    means: Array,
    scatters: Array,
    ridge: Array,
    places: NDArray[np.intp],
    part: Array,
) -> None:
    """The M-step, into ``part``, which begins as zeros. ``ridge`` is added to the variances."""
    components, d, width = places.shape
    shared_mass = np.empty(part.shape[1])
    for b in range(len(part)):
        for place in range(len(shared_mass)):
            shared_mass[place] = 0.0
        for k in range(components):
            for i in range(d):
                part[b, k * d + i] = means[b, k, i]
                diagonal = min(i, width - 1)
                for j in range(diagonal + 1):
                    cell = scatters[b, k, i, j] + (ridge[i] if j == diagonal else 0.0)
                    part[b, places[k, i, j]] += masses[b, k] * cell
                    shared_mass[places[k, i, j]] += masses[b, k]
        for place in range(components * d, len(shared_mass)):
            part[b, place] /= shared_mass[place]
