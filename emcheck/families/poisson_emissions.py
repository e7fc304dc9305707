"""Poisson counts, for a mixture's components and a chain's states alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lgamma
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.discrete import add_sums, linear_log_densities
from ..numerics.arrays import Array, Mask
from .constraints import POSITIVE, Parameter
from .frames import Frame
from .free import Dataset
from .latent import Labels, LatentModel
from .strips import Block, Strips

# Stands for log 0, so that a count of 0 at a rate of 0 adds nothing, and any other is impossible.
_LOG_ZERO = -1e200
#: The log-density of a count loses about as many digits as the count has.
MAX_COUNT = 1e9


class _Densities(NamedTuple):
    level: Array  # (batch, K)
    log_rates: Array  # (batch, K, d)

    def write(self, block: Block) -> None:
        linear_log_densities(block.rows, *self, block.joint)


class Sums(NamedTuple):
    mass: Array  # (batch, K)
    sums: Array  # (batch, K, d)

    def add(self, block: Block) -> None:
        add_sums(block.rows, block.joint, *self)


@dataclass(frozen=True)
class PoissonEmissions(LatentModel):
    """Within a component, the d columns are independent counts. Their ``rates`` are K × d."""

    dimensions: int = 1

    @property
    def width(self) -> int:
        return self.dimensions

    @cached_property
    def emission_parameters(self) -> dict[str, Parameter]:
        return {"rates": Parameter((self.components, self.dimensions), POSITIVE, closed=True)}

    def rates(self, theta: Array) -> Array:
        return theta[..., self.hidden_size :].reshape(*theta.shape[:-1], self.components, -1)

    def describe_emission(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        return f"rate of {columns[index[1]]} in {self.noun} {index[0] + 1}"

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        return np.argsort(self.rates(theta).sum(axis=1))

    def emit(self, rng: np.random.Generator, theta: Array, labels: Labels) -> Array:
        return np.asarray(rng.poisson(self.rates(theta)[labels]), dtype=float)

    def densities(self, theta: Array, data: Strips) -> _Densities:
        rates = self.rates(theta)
        log_rates = np.log(rates, where=rates != 0, out=np.full(rates.shape, _LOG_ZERO))
        return _Densities(-np.add.reduce(rates, 2), log_rates)

    def log_base(self, data: Array, counts: Array | None) -> Array:
        values, places = np.unique(data, return_inverse=True)
        factorials = np.array([lgamma(value + 1) for value in values])[places].sum(axis=2)
        return np.asarray(-(factorials if counts is None else factorials * counts).sum(axis=1))

    def tally(self, batch: int) -> Sums:
        shape = (batch, self.components, self.dimensions)
        return Sums(np.zeros(shape[:2]), np.zeros(shape))

    def maximise(self, tally: Sums) -> Array:
        return (tally.sums / tally.mass[..., None]).reshape(len(tally.mass), -1)

    def expected_log_density(self, theta: Array, tally: Sums) -> Array:
        rates, means = self.rates(theta), tally.sums / tally.mass[..., None]
        return np.asarray((means * np.log(np.where(means == 0, 1.0, rates)) - rates).sum(axis=-1))

    def emission_frames(self, theta: Array, tally: Sums, n: float, held: Mask) -> Iterator[Frame]:
        spreads = np.sqrt(self.rates(theta) * n / tally.mass[0, :, None]).ravel()
        free = ~held[self.hidden_size :]
        yield Frame(self.hidden_size + np.flatnonzero(free), np.diag(spreads[free]))

    def guess(self, rng: np.random.Generator, data: Dataset) -> tuple[Array, Array]:
        rows = data.rows[rng.integers(len(data.rows), size=self.components)]
        rates = rows + rng.uniform(0.1, 1, rows.shape) * np.sqrt(1 + rows)
        return np.full(self.components, 1 / self.components), rates.ravel()

    def check_values(self, rows: Array, columns: Sequence[str]) -> None:
        for row, column in np.argwhere((rows < 0) | (rows % 1 > 0) | (rows > MAX_COUNT))[:1]:
            name, value = columns[column], rows[row, column]
            raise InputError(
                f"{self.name} needs counts, which are whole numbers from 0 to {MAX_COUNT:,.0f}, "
                f"but row {row + 1} of column {name!r} is {value:.15g}"
            )
