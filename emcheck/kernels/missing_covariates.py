"""The E-step of regression with missing covariates, on the tiles that `pooling` makes."""

from ..numerics.arrays import Array
from .compiler import inline, kernel
from .pooling import Indices, factorise
from .tiles import add_products, add_weighted, clear, project


@inline
def _posterior(tile: Array, theta: Array, sigma: float, work: Array, used: int) -> None:
    """Put 1/S, gain = r/S and gain² − share/S in ``work``'s first rows, for r = y − θ·x_s."""
    p = len(theta)
    precision, gain, excess, squares = work[0, :used], work[1, :used], work[2], work[3]
    for j in range(p):
        squares[j] = theta[j] * theta[j]
    project(tile[p + 1 : -1], squares, precision)
    project(tile[:p], theta, gain)
    for i in range(used):
        precision[i] = 1 / (sigma * sigma + precision[i])
        gain[i] = (tile[p, i] - gain[i]) * precision[i]
    for i in range(used):
        excess[i] = gain[i] * gain[i] - tile[-1, i] * precision[i]


@kernel
def expect(
    tiles: Array,
    kept: Indices,
    base: Array,
    sigma: float,
    theta: Array,
    stepping: bool,
    out: Array,
    work: Array,
    terms: Array,
) -> None:
    """Fill ``out`` with mean(Σ_θ), bordered by mean(y·μ_θ), at each θ ``(batch, points, p)``.

    If ``stepping``, each θ after the first is overwritten with the EM step from the one before.
    """
    batch, points, p = theta.shape
    length, gain, excess = tiles.shape[3], work[1], work[2]
    for b in range(batch):
        for point in range(points - stepping):
            at, matrix = theta[b, point], out[0, 0] if stepping else out[b, point]
            clear(matrix.reshape(-1))
            for k in range((kept[b] + length - 1) // length):
                tile, used = tiles[b, k], min(length, kept[b] - k * length)
                _posterior(tile, at, sigma, work, used)
                # Half of the term in θ_τ·θ_τᵀ rides with the cross term; its transpose is the rest.
                for j in range(p + 1):
                    half = at[j] / 2 if j < p else 0.0
                    for i in range(used):
                        terms[j, i] = gain[i] * tile[j, i] + half * excess[i] * tile[p + 1 + j, i]
                    clear(terms[j, used:])
                add_products(tile[p + 1 : -1], terms, used, matrix)
            for j in range(p + 1):
                for k in range(j + 1):
                    added = at[j] * matrix[j, k] if j < p else 0.0
                    added += at[k] * matrix[k, j] if k < p else 0.0
                    matrix[j, k] = matrix[k, j] = base[b, j, k] + added
            if stepping:
                # The factor's last row is the forward substitution of the normal equations.
                factorise(matrix)
                new = theta[b, point + 1]
                for j in range(p - 1, -1, -1):
                    new[j] = matrix[p, j] / matrix[j, j]
                    for k in range(j):
                        matrix[p, k] -= new[j] * matrix[j, k]


@inline
def _inner_products(
    tile: Array, theta: Array, vector: Array, seen: Array, hidden: Array, work: Array
) -> None:
    """Each observation's vector·x_s and vector·θ_τ."""
    p = len(theta)
    for j in range(p):
        work[j] = vector[j] * theta[j]
    project(tile[:p], vector, seen)
    project(tile[p + 1 : -1], work, hidden)


@inline
def _add_scaled(rows: Array, weights: Array, scales: Array, total: Array) -> None:
    """total += scales·(rows @ weights)."""
    for j in range(len(rows)):
        part = 0.0
        for i in range(len(weights)):
            part += weights[i] * rows[j, i]
        total[j] += scales[j] * part


@kernel
def slope(
    tiles: Array, kept: Indices, sigma: float, theta: Array, new: Array, out: Array, work: Array
) -> None:
    """Add to ``out`` the part of mean(y·μ_θ) − mean(Σ_θ)·``new`` that depends on θ, for one new."""
    batch, points, p = theta.shape
    length, gain, excess = tiles.shape[3], work[1], work[2]
    for b in range(batch):
        for k in range((kept[b] + length - 1) // length):
            tile, used = tiles[b, k], min(length, kept[b] - k * length)
            fit, h = work[4, :used], work[5, :used]
            for point in range(points):
                at = theta[b, point]
                _posterior(tile, at, sigma, work, used)
                _inner_products(tile, at, new, fit, h, work[3])
                for i in range(used):
                    fit[i], h[i] = (
                        gain[i] * (tile[p, i] - fit[i]) - excess[i] * h[i],
                        -gain[i] * h[i],
                    )
                _add_scaled(tile[p + 1 : -1], fit, at, out[b, point])
                add_weighted(tile[:p], h, out[b, point])


@kernel
def mixed(
    tiles: Array,
    kept: Indices,
    sigma: float,
    theta: Array,
    new: Array,
    weights: Array,
    out: Array,
    work: Array,
) -> None:
    """Add to ``out`` the gradient in θ of the inner product of ``weights`` with `slope`."""
    batch, points, p = theta.shape
    length, precision, gain, excess = tiles.shape[3], work[0], work[1], work[2]
    for b in range(batch):
        for k in range((kept[b] + length - 1) // length):
            tile, used = tiles[b, k], min(length, kept[b] - k * length)
            miss, h, along, a = work[4, :used], work[5, :used], work[6, :used], work[7, :used]
            hidden, terms = tile[p + 1 : -1], work[8, :used]
            for point in range(points):
                at, total = theta[b, point], out[b, point]
                _posterior(tile, at, sigma, work, used)
                _inner_products(tile, at, new[b, point], miss, h, work[3])
                _inner_products(tile, at, weights[b, point], along, a, work[3])
                # The inner product is Σ a·gain·miss − h·gain·along − a·h·excess.
                for i in range(used):
                    miss[i] = tile[p, i] - miss[i]
                    terms[i] = gain[i] * miss[i] - h[i] * excess[i]
                _add_scaled(hidden, terms, weights[b, point], total)
                for i in range(used):
                    terms[i] = -gain[i] * along[i] - a[i] * excess[i]
                _add_scaled(hidden, terms, new[b, point], total)
                for i in range(used):
                    miss[i] = h[i] * along[i] - a[i] * miss[i]
                    h[i] *= a[i]
                for i in range(used):
                    terms[i] = precision[i] * (miss[i] + 2 * h[i] * gain[i])
                add_weighted(tile[:p], terms, total)
                for i in range(used):
                    by_variance = h[i] * (excess[i] + gain[i] * gain[i]) + gain[i] * miss[i]
                    terms[i] = 2 * precision[i] * by_variance
                _add_scaled(hidden, terms, at, total)
