"""Categories, for latent classes and a chain's states alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.discrete import COMPONENTS, count_categories, look_up_categories
from ..numerics.arrays import Array, Mask
from .constraints import SIMPLEX, Parameter
from .frames import Frame, simplex_frames
from .free import Dataset
from .latent import Labels, LatentModel
from .strips import Block, Strips


class _LogProbabilities(NamedTuple):
    table: Array  # (batch, columns, categories and a slot for missing cells, padded K)

    def write(self, block: Block) -> None:
        look_up_categories(block.rows, self.table, block.joint)


class CategoryCounts(NamedTuple):
    table: Array  # as in `_LogProbabilities`
    components: int

    @property
    def mass(self) -> Array:
        return np.asarray(np.add.reduce(self.table[:, 0, :, : self.components], 1))

    @property
    def counts(self) -> Array:
        """Expected counts, ``(batch, K, columns, categories)``."""
        return self.table[:, :, :-1, : self.components].transpose(0, 3, 1, 2)

    def add(self, block: Block) -> None:
        count_categories(block.rows, block.joint, self.table)


@dataclass(frozen=True)
class CategoricalEmissions(LatentModel):
    """Within a component the columns are independent. Each holds codes from 0, or NaN if missing.

    ``levels`` is each column's number of categories. ``probabilities`` is K × columns × the
    largest of those, with zeros for the categories that a column lacks.
    """

    levels: int | tuple[int, ...] = 2
    #: The number that stands for each category in the user's data, if not its code.
    values: tuple[tuple[float, ...], ...] = field(default=(), repr=False)
    #: For a column of text, the words that those numbers stand for.
    level_names: tuple[tuple[str, ...], ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sizes.dtype.kind != "i" or not len(self.sizes) or self.sizes.min() < 1:
            raise InputError(f"levels must be whole numbers from 1, not {self.levels!r}")

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.atleast_1d(self.levels)

    @cached_property
    def exists(self) -> Mask:
        """Which categories each column has."""
        return np.arange(self.sizes.max()) < self.sizes[:, None]

    @property
    def width(self) -> int:
        return len(self.sizes)

    @cached_property
    def emission_parameters(self) -> dict[str, Parameter]:
        shape = (self.components, *self.exists.shape)
        return {"probabilities": Parameter(shape, SIMPLEX, closed=True)}

    @property
    def free_count(self) -> int:
        absent = 0 if self.parameters["probabilities"].fixed else int((~self.exists).sum())
        return super().free_count - self.components * absent

    def probabilities(self, theta: Array) -> Array:
        return theta[..., self.hidden_size :].reshape(*theta.shape[:-1], -1, *self.exists.shape)

    @cached_property
    def labels(self) -> list[tuple[str, ...]]:
        """What the user calls each category of each column."""
        values = self.values or [range(size) for size in self.sizes]
        pairs = zip(values, self.level_names or [()] * self.width, strict=True)
        return [tuple(names[int(v)] if names else f"{v:.15g}" for v in own) for own, names in pairs]

    def describe_emission(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        column = index[1] if len(index) == 3 else 0
        # A category that the column lacks repeats the last one's words, and so is never listed.
        level = self.labels[column][min(index[-1], self.sizes[column] - 1)]
        return f"probability of {columns[column]} = {level} in {self.noun} {index[0] + 1}"

    def check_values(self, rows: Array, columns: Sequence[str]) -> None:
        for row, column in np.argwhere((rows < 0) | (rows % 1 > 0) | (rows >= self.sizes))[:1]:
            raise InputError(
                f"this {self.name} needs codes from 0 to {self.sizes[column] - 1}, but row "
                f"{row + 1} of column {columns[column]!r} is {rows[row, column]:.15g}"
            )

    def emit(self, rng: np.random.Generator, theta: Array, labels: Labels) -> Array:
        rows = np.empty((*labels.shape, self.width))
        for k, by_column in enumerate(self.probabilities(theta)):
            chosen = labels == k
            for column, shares in enumerate(by_column):
                rows[chosen, column] = rng.choice(len(shares), chosen.sum(), p=shares)
        return rows

    def _table(self, batch: int) -> Array:
        padded = -(-self.components // COMPONENTS) * COMPONENTS
        return np.zeros((batch, self.width, self.exists.shape[1] + 1, padded))

    def densities(self, theta: Array, data: Strips) -> _LogProbabilities:
        table = self._table(len(theta))
        with np.errstate(divide="ignore"):
            logs = np.log(self.probabilities(theta))
        table[:, :, :-1, : self.components] = logs.transpose(0, 2, 3, 1)
        return _LogProbabilities(table)

    def tally(self, batch: int) -> CategoryCounts:
        return CategoryCounts(self._table(batch), self.components)

    def counts_of(self, tally: CategoryCounts) -> Array:
        """The counts that the M-step turns into probabilities."""
        return tally.counts

    def maximise(self, tally: CategoryCounts) -> Array:
        counts = self.counts_of(tally)
        return np.asarray(counts / np.add.reduce(counts, 3, keepdims=True)).reshape(len(counts), -1)

    def expected_log_density(self, theta: Array, tally: CategoryCounts) -> Array:
        logs = np.log(np.where(tally.counts == 0, 1.0, self.probabilities(theta)))
        return np.asarray((tally.counts * logs).sum(axis=(2, 3)) / tally.mass)

    def emission_frames(
        self, theta: Array, tally: CategoryCounts, n: float, held: Mask
    ) -> Iterator[Frame]:
        laws = theta[self.hidden_size :].reshape(-1, self.exists.shape[1])
        masses = self.counts_of(tally).sum(axis=3).ravel() / n
        return simplex_frames(self.hidden_size, laws, masses, held)

    def guess(self, rng: np.random.Generator, data: Dataset) -> tuple[Array, Array]:
        """Each column's frequencies, disturbed at random in each component."""
        frequencies = np.zeros(self.exists.shape)
        for shares, codes in zip(frequencies, data.rows.T, strict=True):
            shares += np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(shares))
        odds = np.sqrt(frequencies) * rng.gamma(1.5, size=(self.components, *frequencies.shape))
        weights = np.full(self.components, 1 / self.components)
        return weights, (odds / odds.sum(axis=2, keepdims=True)).ravel()
