"""A model whose parameters are all estimated, so that it can be fitted to real data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..models.protocol import Model, Step, require_columns
from ..numerics.arrays import Array, Mask
from .boundary import Boundary
from .boundary import Sweep as Sweep
from .constraints import Parameter, Shape

Parameters = dict[str, Array]


class Dataset(NamedTuple):
    """One data set. Only a family that accepts counts or lengths is ever given them."""

    rows: Array
    #: How many times each row was seen, and the lengths of the sequences that the rows form.
    counts: Array | None = None
    lengths: NDArray[np.intp] | None = None

    @property
    def n(self) -> int:
        """The number of observations, which means are taken over."""
        return len(self.rows) if self.counts is None else int(self.counts.sum())

    def total(self, values: Array | Mask) -> Array:
        """The sum over observations of what is given for each row."""
        return np.asarray(values.sum(axis=0) if self.counts is None else self.counts @ values)

    def repeated(self, most: int | None = None) -> Array:
        """Each row as often as it was seen, or in proportion if that is more than ``most``."""
        if self.counts is None:
            return self.rows
        counts = self.counts if most is None else np.ceil(self.counts * min(1, most / self.n))
        return np.repeat(self.rows, counts.astype(np.intp), axis=0)


class Information(NamedTuple):
    """How the information divides at a fixed point, per observation.

    The columns of `frame` are changes of θ in which the complete information is the identity.
    Working in them keeps every digit, however the data are scaled or correlated. There are fewer
    columns than entries of θ if some are fixed, lie on an edge or must sum to 1.
    """

    frame: Array
    #: The missing information in that frame. The observed information is I minus this.
    missing: Array
    #: The EM step's Jacobian in that frame, where it differs from `missing`.
    jacobian: Array | None = None


class Units(NamedTuple):
    """A change of units, column by column: x = shift + scale·z."""

    shift: Array
    scale: Array

    @property
    def inverse(self) -> Units:
        return Units(-self.shift / self.scale, 1 / self.scale)


class ParametricModel(ABC):
    """What a diagnosis needs of a model. θ holds its declared `parameters`, each in turn.

    `unpack`, `convert` and `implied` use arithmetic alone, so a complex step differentiates them.
    """

    name: str
    #: Whether the step may have a prior or a ridge, and so rest beside the likelihood's maximum.
    regularised: ClassVar[bool] = True
    #: The columns that the likelihood is a density of. It is conditional on the others.
    modelled_columns: ClassVar[slice] = slice(None)

    @property
    @abstractmethod
    def parameters(self) -> dict[str, Parameter]: ...

    @abstractmethod
    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        """One entry of a named parameter in words. Components are counted from 1."""

    @abstractmethod
    def sweep_on(self, data: Dataset) -> Sweep:
        """The EM step and mean log-likelihood on these data; NaN outside the parameter space."""

    @abstractmethod
    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        """A random start for standardised data."""

    @abstractmethod
    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        """What has collapsed at θ, in words, if anything has. The data are standardised."""

    @abstractmethod
    def support(self, theta: Array, data: Dataset) -> Array:
        """How many observations each component, or else each column, rests on."""

    @property
    def rows_are_observations(self) -> bool:
        """Whether a `Dataset`'s n is the number of observations, as BIC needs."""
        return True

    def least_support(self) -> int:
        """A maximum with less `support` than this may be spurious."""
        return 0

    def information(self, theta: Array, data: Dataset) -> Information | None:
        """The exact information at a fixed point. Without it, differences are taken."""
        return None

    def score(self, theta: Array, data: Dataset) -> Array | None:
        """The mean log-likelihood's gradient in θ, which makes those differences far cheaper."""
        return None

    def likelihood_on(self, data: Dataset, sweep: Sweep) -> Callable[[Array], float]:
        """The mean log-likelihood of one θ. Override it where that costs less than the sweep."""
        return lambda theta: float(sweep(theta[None])[1][0])

    def check_start(self, theta: Array, data: Dataset, columns: Sequence[str]) -> None:
        """Raise `InputError` if a user's fit cannot go with the data."""
        return

    def resample(self, rng: np.random.Generator, theta: Array, data: Dataset) -> Dataset:
        """One bootstrap replicate of data whose fit is θ."""
        if data.counts is None:
            return Dataset(data.rows[rng.integers(data.n, size=data.n)])
        counts = rng.multinomial(data.n, data.counts / data.n).astype(float)
        return Dataset(data.rows[counts > 0], counts[counts > 0])

    def subsample(self, rng: np.random.Generator, data: Dataset, rows: int) -> Dataset:
        """A part of long data, on which to try starts."""
        odds = None if data.counts is None else data.counts / data.n
        return Dataset(data.rows[rng.choice(len(data.rows), rows, odds is not None, odds)])

    def with_worst_rows(
        self, rng: np.random.Generator, theta: Array, data: Dataset, rows: int
    ) -> Dataset | None:
        """A weighted `subsample` that has all the rows which θ explains worst, if it can tell."""
        return None

    def convert(self, parameters: Mapping[str, Array], units: Units) -> Parameters:
        """The parameters for x, given those for z."""
        return dict(parameters)

    @property
    def implied_shapes(self) -> dict[str, Shape]:
        return {}

    def implied(self, theta: Array, units: Units) -> Parameters:
        """A regression that follows from θ, in the units of x."""
        return {}

    def for_units(self, units: Units) -> Self:
        """The model that takes the same steps on z as this one does on x."""
        return self

    @property
    def regulariser(self) -> str:
        """What users call the option behind `ridge_share`."""
        return "reg_covar"

    def ridge_share(self, theta: Array, data: Dataset) -> float:
        """The largest part of any variance, in any direction, that is due to ``reg_covar``."""
        return 0.0

    def unregularised(self) -> Self:
        return self

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        """The order in which to list the components of a fit that emcheck made."""
        return np.arange(1)

    def relabel(self, theta: Array, order: NDArray[np.intp]) -> Array:
        """One θ with its components taken in ``order``."""
        named = self.unpack(theta)
        for name, parameter in self.parameters.items():
            for axis in parameter.component_axes:
                named[name] = named[name].take(order, axis)
        return self.pack(named)

    def aligned(self, theta: Array, reference: Array) -> Array:
        """θ with each component in the place of the nearest in ``reference``, if they pair up."""
        own, other = self._signatures(theta), self._signatures(reference)
        order = np.abs(other[:, None] - own).sum(axis=-1).argmin(axis=1)
        return self.relabel(theta, order) if len(set(order.tolist())) == len(order) > 1 else theta

    def is_relabelling(self, theta: Array, other: Array, data: Dataset) -> bool:
        """Whether two maxima are one, in a model whose labels `aligned` does not know."""
        return False

    def _signatures(self, theta: Array) -> Array:
        """A row for each component, of what belongs to it alone."""
        parts = []
        for name, values in self.unpack(theta).items():
            axes = self.parameters[name].component_axes
            if len(axes) == 1:
                parts.append(np.moveaxis(values, axes[0], 0).reshape(values.shape[axes[0]], -1))
        return np.hstack(parts) if parts else np.zeros((1, 0))

    @cached_property
    def size(self) -> int:
        """The length of θ."""
        return sum(parameter.size for parameter in self.parameters.values())

    @property
    def free_count(self) -> int:
        """The number of parameters that are estimated, as BIC counts them."""
        return sum(parameter.free_count for parameter in self.parameters.values())

    @cached_property
    def boundary(self) -> Boundary:
        return Boundary(self.parameters.values())

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: parameter.shape for name, parameter in self.parameters.items()}

    def pack(self, parameters: Mapping[str, Array]) -> Array:
        """θ from named parameters, which may have leading batch axes."""
        pieces: list[Array] = []
        for name, parameter in self.parameters.items():
            values = np.asarray(parameters[name])
            if not pieces:
                batch = values.shape[: values.ndim - len(parameter.shape)]
            pieces.append(parameter.space.pack(values).reshape(*batch, parameter.size))
        return np.concatenate(pieces, axis=-1)

    def unpack(self, theta: Array) -> Parameters:
        """Named parameters from θ, which may have leading batch axes."""
        named, end = {}, 0
        for name, parameter in self.parameters.items():
            start, end = end, end + parameter.size
            shape = theta.shape[:-1] + parameter.space.free_shape(parameter.shape)
            named[name] = parameter.space.unpack(theta[..., start:end].reshape(shape))
        return named

    def admits(self, theta: Array) -> Mask:
        if theta.shape[-1] != self.size:
            raise InputError(f"θ has {theta.shape[-1]} entries where {self} needs {self.size}")
        inside = np.asarray(np.isfinite(theta).all(axis=-1))
        for name, values in self.unpack(theta).items():
            holds = self.parameters[name].space.holds(values)
            inside = inside & holds.reshape(*inside.shape, -1).all(axis=-1)
        return inside


class FreeModel(ParametricModel, Model):
    """A family's model. It is also an ordinary `Model`, which steps batches of data sets."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns in a row of data."""

    @abstractmethod
    def sweeper(self, data: Array) -> Sweep:
        """Like `stepper`, with the log-likelihood from the same pass over the data."""

    def sweep_on(self, data: Dataset) -> Sweep:
        return self.sweeper(data.rows[None])

    def check_layout(self, p: int, shape: tuple[int, ...]) -> None:
        if p != self.size:
            raise InputError(f"θ has {p} numbers, but this {self.name} has {self.size} parameters")
        require_columns(shape, self.width, f"this {self.name} needs {self.width}")

    def check_values(self, rows: Array, columns: Sequence[str]) -> None:
        """Raise `InputError` for a value that no parameters could give."""
        return

    def stepper(self, data: Array) -> Step:
        sweep = self.sweeper(data)
        return lambda theta: sweep(theta)[0]

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        return self.sweeper(data)(theta)[1]
