"""A model together with its data, standardised, and the way back to the user's terms."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine.fixed_point import Ending, EndPoint, accelerated_em
from ..families.constraints import SIMPLEX
from ..families.free import Dataset, Parameters, ParametricModel, Sweep, Units
from ..families.inputs import checked_parameters
from ..numerics.arrays import Array, Mask

_MOST_RESTARTS = 8


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything is computed on standardised data, so shift and scale cannot cost digits.

    A θ is always standardised. *Quantities* are the named parameters in the user's units,
    followed by the regression that the model implies, if any.
    """

    model: ParametricModel
    data: Array
    units: Units
    columns: tuple[str, ...]
    response: int | None
    notes: tuple[str, ...]
    _: KW_ONLY
    counts: Array | None = None
    lengths: NDArray[np.intp] | None = None
    #: The columns that those came from, if they did.
    counts_column: str | None = None
    sequence_column: str | None = None
    #: The entries that the user's fit has exactly on an edge, and whether that is by design.
    zeros: Mask | None = None
    structural_zeros: bool = False

    @property
    def dataset(self) -> Dataset:
        return Dataset(self.data, self.counts, self.lengths)

    @cached_property
    def n(self) -> int:
        return self.dataset.n

    def on(self, other: Dataset) -> Problem:
        return replace(self, data=other.rows, counts=other.counts, lengths=other.lengths)

    def affordable_steps(self, work: float, fewest: int, most: int) -> int:
        """A budget in EM steps. It depends on sizes and not on the clock, so results repeat."""
        return int(np.clip(work / (len(self.data) * self.model.size), fewest, most))

    @cached_property
    def sweep(self) -> Sweep:
        return self.model.sweep_on(self.dataset)

    def climb(self, start: Array, max_steps: int) -> EndPoint:
        """Where EM ends. It leaves an edge that is no maximum, unless the user's fit lies on it."""

        def sweep(theta: Array) -> tuple[Array, Array]:
            image, loglik = self.sweep(theta)
            return image * np.nan if self.degeneracy(image[0]) else image, loglik

        boundary = self.model.boundary
        for _ in range(_MOST_RESTARTS):
            end = accelerated_em(sweep, start, max_steps, boundary)
            if end.status is not Ending.CONVERGED or not boundary.exists:
                break
            # Plain EM would take very many steps over this, each too short to be seen.
            escaping = boundary.edges(self.sweep, end.theta).escaping
            if self.zeros is not None:
                escaping &= ~self.zeros
            if not escaping.any():
                break
            start = boundary.with_gaps(end.theta, escaping, 1e-4)
        return end

    def degeneracy(self, theta: Array) -> str | None:
        return self.model.degeneracy(theta, self.columns)

    def is_spurious(self, theta: Array) -> bool:
        """Whether a component rests on so few rows that it may be an accident of those."""
        support = self.model.support(theta, self.dataset)
        return len(support) > 1 and bool(support.min() < self.model.least_support())

    def standardise(self, parameters: Mapping[str, ArrayLike]) -> Array:
        named = checked_parameters(self.model, parameters)
        theta = self.model.pack(self.model.convert(named, self.units.inverse))
        self.model.check_start(theta, self.dataset, self.columns)
        return theta

    def zero_weight(self, parameters: Mapping[str, ArrayLike]) -> str | None:
        """The label of a weight that is given as 0, where the parameter space has no such point."""
        for name, parameter in self.model.parameters.items():
            if parameter.space is SIMPLEX:
                for index in np.argwhere(np.reshape(parameters[name], parameter.shape) == 0):
                    return self.model.describe(name, tuple(index), self.columns)
        return None

    def total_log_likelihood(self, mean: float) -> float | None:
        """In the user's units, from the mean on standardised data."""
        total = self.n * mean - self._log_jacobian
        return float(total) if np.isfinite(total) else None

    @cached_property
    def _log_jacobian(self) -> float:
        terms = self.dataset.total(~np.isnan(self.data)) * np.log(self.units.scale)
        return float(terms[self.model.modelled_columns].sum())

    def parameters(self, theta: Array) -> Parameters:
        return self.model.convert(self.model.unpack(theta), self.units)

    def quantities(self, theta: Array) -> Array:
        """All of them in one vector, along the last axis."""
        named = self.parameters(theta) | self.model.implied(theta, self.units)
        flat = [values.reshape(*theta.shape[:-1], -1) for values in named.values()]
        return np.concatenate(flat, axis=-1)

    def changes(self, theta: Array, directions: Array | Mask) -> Array:
        """The quantities' derivatives along each row of ``directions``, by a complex step.

        The model's parameters are affine in θ, so for them this is the exact change, free of the
        rounding that a large shift would bring to a difference.
        """
        return np.asarray(self.quantities(theta + 1e-20j * directions).imag * 1e20)  # type: ignore[arg-type, unused-ignore]

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self.model.shapes | self.model.implied_shapes

    def by_name(self, quantities: Array) -> Parameters:
        ends = np.cumsum([prod(shape) for shape in self.shapes.values()])
        pieces = zip(self.shapes.items(), np.split(quantities, ends[:-1], axis=-1), strict=True)
        return {name: v.reshape((*v.shape[:-1], *shape)) for (name, shape), v in pieces}

    @cached_property
    def labels(self) -> dict[int, str]:
        """Words for each distinct parameter of the model, by its place among the quantities."""
        return self._labels(self.model.shapes, 0)

    @cached_property
    def implied_labels(self) -> dict[int, str]:
        return self._labels(self.model.implied_shapes, sum(map(prod, self.model.shapes.values())))

    def place_of(self, theta: Array, entry: int) -> int:
        """The quantity that is one entry of θ, for a parameter that may rest on an edge."""
        return int(np.abs(self.changes(theta, np.arange(len(theta)) == entry)).argmax())

    def _labels(self, shapes: Mapping[str, tuple[int, ...]], first: int) -> dict[int, str]:
        cells = [(name, i) for name, shape in shapes.items() for i in np.ndindex(shape)]
        fixed = [
            name for name, parameter in self.model.parameters.items() if not parameter.free_count
        ]
        places: dict[str, int] = {}
        for place, (name, index) in enumerate(cells, first):
            if name not in fixed:
                places.setdefault(self.model.describe(name, index, self.columns), place)
        return {place: label for label, place in places.items()}
