"""A multivariate normal observed with some cells missing at random."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...models.quadratic import LOG_2PI
from ...numerics.arrays import BLOCK_ELEMENTS, Array, blocks, dot
from ..constraints import Parameter, triangle, triangle_positions
from ..covariances import Covariances
from ..free import Dataset, FreeModel, Information, Parameters, Sweep, Units
from ..normal import Moments, describe_covariance, expected_log_normal, flat_direction


class _Gaps(NamedTuple):
    """Rows that each miss k cells, sorted by which. Their algebra is k × k and runs together."""

    values: Array  # (rows, d), NaN where missing
    holes: NDArray[np.intp]  # each pattern's missing columns, (patterns, k)
    counts: NDArray[np.intp]  # rows with each pattern
    seen: Array  # how many times each row was seen

    @property
    def firsts(self) -> NDArray[np.intp]:
        return np.asarray(np.cumsum(self.counts) - self.counts)

    @property
    def mass(self) -> Array:
        """The observations with each pattern."""
        return np.asarray(np.add.reduceat(self.seen, self.firsts))


class _Filled(NamedTuple):
    offsets: Array  # E[x − μ | what was seen], (rows, d)
    conditional: Array  # the covariance of each pattern's missing cells, (patterns, k, k)


@dataclass(frozen=True)
class IncompleteNormal(FreeModel):
    """One multivariate normal, with cells missing at random.

    θ is the ``mean``, then the upper triangle of the ``covariance`` by rows.

    A missing cell is NaN. The likelihood is that of the cells seen; ``missing`` is only the
    chance with which `sample` hides each one. The regression of the column ``response`` on the
    others is reported with the parameters.
    """

    dimensions: int
    missing: float = 0.2
    response: int | None = None

    name = "incomplete-normal"

    def __post_init__(self) -> None:
        if self.dimensions < 1:
            raise InputError(f"a normal needs at least one dimension, not {self.dimensions}")
        if not 0 <= self.missing < 1:
            raise InputError(f"the missing probability must be in [0, 1), not {self.missing:g}")

    @cached_property
    def form(self) -> Covariances:
        return Covariances("tied", 1, self.dimensions)

    @property
    def width(self) -> int:
        return self.dimensions

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {
            "mean": Parameter((self.dimensions,), component_axes=()),
            "covariance": self.form.parameter,
        }

    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        if name == "mean":
            return f"mean of {columns[index[0]]}"
        if name == "covariance" or self.response is None:
            return describe_covariance(columns, *index)
        y = columns[self.response]
        if name == "slopes":
            return f"slope of {y} on {columns[index[0] + (index[0] >= self.response)]}"
        return f"intercept of {y}" if name == "intercept" else f"residual variance of {y}"

    def convert(self, parameters: Mapping[str, Array], units: Units) -> Parameters:
        return {
            "mean": units.shift + units.scale * parameters["mean"],
            "covariance": parameters["covariance"] * np.outer(units.scale, units.scale),
        }

    @property
    def implied_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes = {"intercept": (), "slopes": (self.dimensions - 1,), "variance": ()}
        return {} if self.response is None else shapes

    def implied(self, theta: Array, units: Units) -> Parameters:
        if (response := self.response) is None:
            return {}
        mean, covariance = self.unpack(theta).values()
        others = np.delete(np.arange(self.dimensions), response)
        moment = covariance[..., others, response]
        # θ may be complex here, for a complex step, which the float64 helpers would discard.
        gram = covariance[..., others[:, None], others]
        slopes = np.linalg.solve(gram, moment[..., None])[..., 0]
        variance = covariance[..., response, response] - (slopes * moment).sum(axis=-1)
        slopes = slopes * (units.scale[response] / units.scale[others])
        mean = units.shift + units.scale * mean
        return {
            "intercept": mean[..., response] - (slopes * mean[..., others]).sum(axis=-1),
            "slopes": slopes,
            "variance": variance * units.scale[response] ** 2,
        }

    def support(self, theta: Array, data: Dataset) -> Array:
        return data.total(~np.isnan(data.rows))

    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        mean, covariance = self.unpack(theta).values()
        return flat_direction(mean, covariance, columns)

    def sample(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Array:
        mean, covariance = self.unpack(theta).values()
        shape = (size, n, self.dimensions)
        draws = mean + rng.standard_normal(shape) @ self.form.roots(covariance).T
        return np.where(rng.random(shape) < self.missing, np.nan, draws)

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        """Standard margins, with random correlations."""
        factors = rng.standard_normal((self.dimensions, self.dimensions + 2))
        factors /= np.sqrt(dot(factors, factors))[:, None]
        covariance = 0.9 * factors @ factors.T + 0.1 * np.eye(self.dimensions)
        return self.pack({"mean": np.zeros(self.dimensions), "covariance": covariance})

    def e_step(self, theta: Array, data: Array) -> Moments:
        return self._expect(theta, [_group(Dataset(rows)) for rows in data])[0]

    def m_step(self, expectations: Moments) -> Array:
        return self.pack(
            {"mean": expectations.mean[:, 0], "covariance": expectations.scatter[:, 0]}
        )

    def q(self, theta: Array, expectations: Moments) -> Array:
        mean, covariance = self.unpack(theta[:, None]).values()
        return expected_log_normal(self.form, mean, covariance, expectations)[:, 0]

    def sweeper(self, data: Array) -> Sweep:
        return self._sweeper([_group(Dataset(rows)) for rows in data])

    def sweep_on(self, data: Dataset) -> Sweep:
        return self._sweeper([_group(data)])

    def _sweeper(self, grouped: list[list[_Gaps]]) -> Sweep:
        def sweep(theta: Array) -> tuple[Array, Array]:
            moments, loglik = self._expect(theta, grouped)
            return self.m_step(moments), loglik

        return sweep

    def _expect(self, theta: Array, grouped: list[list[_Gaps]]) -> tuple[Moments, Array]:
        batch, d = len(grouped), self.dimensions
        means, covariances = self.unpack(np.broadcast_to(theta, (batch, self.size))).values()
        whiteners, log_roots = self.form.whiten(covariances)
        moments = Moments(np.ones((batch, 1)), np.empty((batch, 1, d)), np.empty((batch, 1, d, d)))
        logliks = np.empty(batch)
        for i, groups in enumerate(grouped):
            n, shift, scatter, deviance = 0.0, np.zeros(d), np.zeros((d, d)), 0.0
            for gaps, (offsets, conditional) in _fill(groups, means[i], whiteners[i]):
                mass, white = gaps.mass, offsets @ whiteners[i].T
                rows = mass.sum()
                # det Σ = det Σ_seen · det Var(missing | seen).
                with np.errstate(invalid="ignore"):
                    deviance -= mass @ np.linalg.slogdet(conditional)[1]
                deviance += (gaps.seen @ np.square(white, out=white)).sum()
                deviance += rows * (2 * log_roots[i] + (d - conditional.shape[-1]) * LOG_2PI)
                # Merging centred pieces stays accurate however far the mean moves.
                middle = gaps.seen @ offsets / rows
                offsets -= middle
                if rows > len(offsets):
                    offsets *= np.sqrt(gaps.seen)[:, None]
                gap, n = middle - shift, n + rows
                scatter += offsets.T @ offsets + np.outer(gap, gap) * (rows * (n - rows) / n)
                shift += gap * (rows / n)
                cells = gaps.holes[:, :, None] * d + gaps.holes[:, None, :]
                weighted = conditional * mass[:, None, None]
                scatter += np.bincount(cells.ravel(), weighted.ravel(), d * d).reshape(d, d)
            moments.mean[i], moments.scatter[i] = means[i] + shift, scatter / n
            logliks[i] = -deviance / (2 * n)
        return moments, logliks

    def information(self, theta: Array, data: Dataset) -> Information:
        """With u = (1, L⁻¹(x − μ)) the scores are products uₐu_b, whose covariance is Isserlis's.

        For posterior covariance C and mean m, and N = C/2 + mmᵀ, it is
        C_ac·N_bd + C_ad·N_bc + N_ac·C_bd + N_ad·C_bc.
        """
        mean, covariance = self.unpack(theta).values()
        whitener, d = self.form.whiten(covariance)[0], self.dimensions
        rows, columns = triangle(d + 1)
        products = np.zeros((len(rows), len(rows)))
        padded = np.vstack([np.zeros(d), whitener])
        for gaps, (offsets, conditional) in _fill(_group(data, len(rows)), mean, whitener):
            if not conditional.size:
                continue
            lift = padded.T[gaps.holes]
            spread = (lift.swapaxes(1, 2) @ conditional @ lift)[:, rows, columns]
            white = offsets @ padded.T
            white[:, 0] = 1.0
            white *= np.sqrt(gaps.seen)[:, None]
            squares = np.add.reduceat(white[:, rows] * white[:, columns], gaps.firsts)
            products += spread.T @ (squares + spread * gaps.mass[:, None] / 2)
        products += products.T.copy()

        a, b, at = rows[1:], columns[1:], triangle_positions(d + 1)
        norms = np.where(a == b, np.sqrt(0.5), 1.0) / np.sqrt(data.n)
        missing = np.empty((self.size, self.size))
        for i in range(self.size):
            pairings = products[at[a[i], a], at[b[i], b]] + products[at[a[i], b], at[b[i], a]]
            missing[i] = pairings * norms * norms[i]
        return Information(self.form.normal_frame(self.form.roots(covariance)), missing)


def _group(dataset: Dataset, cells_each: int = 0) -> list[_Gaps]:
    """Sort the rows into pieces of bounded size; ``cells_each`` is a caller's need per row."""
    data = dataset.rows
    seen = np.ones(len(data)) if dataset.counts is None else dataset.counts
    hidden = np.isnan(data)
    lost = hidden.sum(axis=1)
    order = np.lexsort([*np.packbits(hidden, axis=1).T, lost])
    groups = []
    for rows in np.split(order, np.flatnonzero(np.diff(lost[order])) + 1):
        k = int(lost[rows[0]])
        length = max(512, BLOCK_ELEMENTS // max(data.shape[1], k * k, cells_each))
        for cut in blocks(len(rows), 1, length):
            masks = hidden[rows[cut]]
            firsts = np.flatnonzero(np.append(True, (masks[1:] != masks[:-1]).any(axis=1)))
            holes = np.nonzero(masks[firsts])[1].reshape(len(firsts), k)
            counts = np.diff(firsts, append=len(masks))
            groups.append(_Gaps(data[rows[cut]], holes, counts, seen[rows[cut]]))
    return groups


def _fill(groups: list[_Gaps], mean: Array, whitener: Array) -> Iterator[tuple[_Gaps, _Filled]]:
    """Condition on what was seen. In terms of the precision only the missing block is inverted."""
    precision = whitener.T @ whitener
    for gaps in groups:
        offsets = gaps.values - mean
        conditional = np.asarray(
            np.linalg.inv(precision[gaps.holes[:, :, None], gaps.holes[:, None, :]])
        )
        if conditional.size:
            holes = np.repeat(gaps.holes, gaps.counts, axis=0)
            cells = holes + len(mean) * np.arange(len(offsets))[:, None]
            offsets.put(cells, 0.0)
            pull = (offsets @ precision).take(cells)
            offsets.put(cells, -dot(np.repeat(conditional, gaps.counts, axis=0), pull[:, None]))
        yield gaps, _Filled(offsets, conditional)
