"""Sufficient statistics: the second moments of z = (y, x_s), for each pattern of missing cells."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Array, blocks, tiles

# A pattern with fewer rows than this, per data set, is cheaper to keep as rows.
_POOLED_FROM = 0.25


@dataclass(frozen=True)
class _Groups:
    """Groups of rows that each share a pattern, laid out with the groups last."""

    #: τ as 0 or 1, ``(batch or 1, p, groups)``.
    hidden: Array
    #: Each group's share of its data set, ``(batch, 1, groups)``.
    share: Array
    #: Σzzᵀ/n as ``(batch, p + 1, (p + 1)·groups)``, or z/√n where each group is one row.
    moments: Array
    pooled: bool

    def of(self, rows: slice) -> "_Groups":
        hidden = self.hidden if self.pooled else self.hidden[rows]
        return _Groups(hidden, self.share[rows], self.moments[rows], self.pooled)

    def times(self, vectors: Array) -> Array:
        """Each group's moment matrix times each vector: ``(batch, points, p + 1, groups)``."""
        products = vectors @ self.moments
        if self.pooled:
            return products.reshape(*vectors.shape, -1)
        return products[:, :, None] * self.moments[:, None]

    def total(self, terms: Array) -> Array:
        """Sum ``(batch, ..., groups)`` over the groups that miss each covariate."""
        flat = terms.reshape(len(self.hidden), -1, terms.shape[-1])
        return (flat @ self.hidden.swapaxes(1, 2)).reshape(*terms.shape[:-1], -1)


def _with_response(response: float, coefficients: Array) -> Array:
    vectors = np.full((*coefficients.shape[:-1], coefficients.shape[-1] + 1), response)
    vectors[..., 1:] = coefficients
    return vectors


def _project(vectors: Array, products: Array) -> Array:
    return (vectors[:, :, None] @ products)[:, :, 0]


class PatternStatistics:
    """The E-step of a batch of data sets, at a cost that follows the patterns and not the rows."""

    def __init__(self, data: Array, sigma: float) -> None:
        self.sigma = sigma
        self.batch, n, width = data.shape
        hidden = np.isnan(data.swapaxes(1, 2), order="C")
        columns = np.array(data.swapaxes(1, 2), order="C")
        np.putmask(columns, hidden, 0.0)
        #: mean(zzᵀ), plus the unit variance of each missing cell.
        self.base = columns @ columns.swapaxes(1, 2) / n
        self.base[:, range(width), range(width)] += np.count_nonzero(hidden, axis=2) / n
        self.groups = list(_group(columns, hidden[:, 1:]))

    def _tiles(self, theta: Array) -> Iterator[tuple[tuple[slice, slice], _Groups]]:
        for groups in self.groups:
            size = groups.share.shape[2] * (theta.shape[2] + 1)
            for tile in tiles(self.batch, theta.shape[1], size):
                yield tile, groups.of(tile[0])

    def _residuals(self, groups: _Groups, theta: Array) -> tuple[Array, Array, Array]:
        """1/S, mean(r·z)/S and mean(r²)/S² − share/S, for the residual r = y − θ·x_s."""
        precision = 1 / (self.sigma**2 + theta**2 @ groups.hidden)
        coefficients = _with_response(1.0, -theta)
        products = groups.times(coefficients)
        products *= precision[:, :, None]
        return precision, products, (_project(coefficients, products) - groups.share) * precision

    def corrections(self, theta: Array) -> tuple[Array, Array]:
        """What the posterior at θ ``(batch, points, p)`` adds to `base`'s two blocks."""
        moment, gram = np.zeros(theta.shape), np.zeros((*theta.shape, theta.shape[2]))
        for tile, groups in self._tiles(theta):
            at = theta[tile]
            _, products, excess = self._residuals(groups, at)
            # Half of the term in θ_τ·θ_τᵀ rides with the cross term; the transpose adds the rest.
            products[:, :, 1:] += (excess[:, :, None] * groups.hidden[:, None]) * (
                at[..., None] / 2
            )
            cross = groups.total(products) * at[:, :, None]
            moment[tile] += cross[:, :, 0]
            gram[tile] += cross[:, :, 1:]
        return moment, gram + gram.swapaxes(2, 3)

    def expect(self, theta: Array) -> tuple[Array, Array]:
        """mean(y·μ_θ) and mean(Σ_θ), the paper's (60) and (61)."""
        moment, gram = self.corrections(theta)
        return moment + self.base[:, None, 0, 1:], gram + self.base[:, None, 1:, 1:]

    def mixed(self, theta: Array, new: Array, weights: Array) -> Array:
        """The gradient in θ of ``weights``·(mean(y·μ_θ) − mean(Σ_θ)·``new``)."""
        gradient = np.zeros(theta.shape)
        for tile, groups in self._tiles(theta):
            at, w, target = theta[tile], weights[tile], new[tile]
            precision, products, excess = self._residuals(groups, at)
            a, h = (w * at) @ groups.hidden, (target * at) @ groups.hidden
            miss, along = _with_response(1.0, -target), _with_response(0.0, w)
            missed, aligned = _project(miss, products), _project(along, products)
            # The function is the sum over groups of a·missed − h·aligned − a·h·excess.
            by_variance = a * h * (2 * excess + groups.share * precision) + h * aligned - a * missed
            through_residual = (
                groups.times(along) @ (h * precision)[..., None]
                - groups.times(miss) @ (a * precision)[..., None]
                + products @ (2 * a * h * precision)[..., None]
            )
            gradient[tile] += (
                through_residual[:, :, 1:, 0]
                + w * groups.total(missed - h * excess)
                - target * groups.total(aligned + a * excess)
                + 2 * at * groups.total(by_variance * precision)
            )
        return gradient


def _group(columns: Array, hidden: np.ndarray) -> Iterator[_Groups]:
    """Pool the incomplete rows of common patterns, and keep the others as they are."""
    batch, width, n = columns.shape
    data_set, row = np.nonzero(hidden.any(axis=1))
    if not len(row):
        return
    labels = _label(hidden)[data_set, row]
    counts = np.bincount(labels)
    common = counts >= max(2, _POOLED_FROM * width) * batch
    if np.count_nonzero(counts) * width <= n:
        common = counts > 0  # So few patterns cost less than a second kind of group would.
    pooled = common[labels]

    if pooled.any():
        count = int(common.sum())
        cell = (np.cumsum(common) - 1)[labels[pooled]] + count * data_set[pooled]
        order = np.argsort(cell.astype(np.min_scalar_type(count * batch)), kind="stable")
        cell, sets, rows = cell[order], data_set[pooled][order], row[pooled][order]
        moments = np.zeros((width, width, batch * count))
        patterns = np.zeros((count, width - 1))
        for run in blocks(len(cell), width):
            z = columns.take((sets[run] * (width * n) + rows[run]) + n * np.arange(width)[:, None])
            starts = np.flatnonzero(np.diff(cell[run], prepend=-1))
            cells = cell[run][starts]
            patterns[cells % count] = hidden[sets[run][starts], :, rows[run][starts]]
            for i in range(width):
                moments[i, i:, cells] += np.add.reduceat(z[i] * z[i:], starts, axis=1).T
        lower = np.tril_indices(width, -1)
        moments[lower] = moments[lower[::-1]]
        by_set = np.divide(
            np.moveaxis(moments.reshape(width, -1, batch, count), 2, 0), n, order="C"
        )
        share = np.bincount(cell, minlength=batch * count).reshape(batch, 1, count) / n
        yield _Groups(patterns.T[None].copy(), share, by_set.reshape(batch, width, -1), pooled=True)

    if not pooled.all():
        sets, rows = data_set[~pooled], row[~pooled]
        place = np.arange(len(sets)) - np.searchsorted(sets, sets)
        # Data sets with fewer such rows are padded with empty groups.
        z, tau, share = (np.zeros((batch, k, place.max() + 1)) for k in (width, width - 1, 1))
        z[sets, :, place] = columns[sets, :, rows] / np.sqrt(n)
        tau[sets, :, place] = hidden[sets, :, rows]
        share[sets, 0, place] = 1 / n
        yield _Groups(tau, share, z, pooled=False)


def _label(hidden: np.ndarray) -> np.ndarray:
    """Small integers ``(batch, n)`` that are equal exactly where two rows share a pattern."""
    labels = np.zeros((hidden.shape[0], hidden.shape[2]), dtype=np.int64)
    for first in range(0, hidden.shape[1], 8):
        byte = np.zeros(labels.shape, dtype=np.uint8)
        for covariate in hidden[:, first : first + 8].swapaxes(0, 1):
            byte += byte
            byte += covariate
        labels = 256 * labels + byte
        if labels.max() > max(255, 16 * labels.size):
            labels = np.unique(labels, return_inverse=True)[1]
    return labels
