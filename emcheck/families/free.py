"""What the models for real data have in common: named parameters, and exact information."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..models.protocol import Model, Step, require_columns
from ..models.quadratic import LOG_2PI
from ..numerics.arrays import Array, apply, dot
from .covariances import Covariances, dependent_columns

Parameters = dict[str, Array]
#: One EM step from θ, and the mean log-likelihood at θ. Both carry a batch axis.
Sweep = Callable[[Array], tuple[Array, Array]]


class Moments(NamedTuple):
    """Each component's posterior mass, and the mean and covariance of the data under it."""

    mass: Array  # (batch, K)
    mean: Array  # (batch, K, d)
    scatter: Array  # (batch, K, d, d), or just its diagonal


class Information(NamedTuple):
    """How the information divides at a fixed point, per observation.

    The columns of `frame` are changes of θ in which the complete information is the identity.
    Working in them keeps every digit, however the data are scaled or correlated.
    """

    frame: Array
    #: The missing information in that frame. The observed information is I minus this.
    missing: Array
    #: The EM step's Jacobian in that frame, where regularisation makes it differ from `missing`.
    jacobian: Array | None = None


@dataclass(frozen=True)
class Units:
    """A change of units, column by column: x = shift + scale·z."""

    shift: Array
    scale: Array

    @property
    def inverse(self) -> "Units":
        return Units(-self.shift / self.scale, 1 / self.scale)


class FreeModel(Model):
    """A model whose parameters are all estimated, so that it can be fitted to real data.

    `unpack` and `convert` use arithmetic alone, so that a complex step differentiates them.
    """

    name: ClassVar[str]

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of free parameters, which is the length of θ."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns in a row of data."""

    @property
    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each named parameter."""

    @abstractmethod
    def pack(self, parameters: Mapping[str, Array]) -> Array:
        """θ from named parameters, which may have leading batch axes."""

    @abstractmethod
    def unpack(self, theta: Array) -> Parameters:
        """Named parameters from θ, which may have leading batch axes."""

    @abstractmethod
    def describe(self, name: str, index: tuple[int, ...], columns: Sequence[str]) -> str:
        """One entry of a named parameter in words. Components are counted from 1."""

    @abstractmethod
    def convert(self, parameters: Mapping[str, Array], units: Units) -> Parameters:
        """The parameters for x, given those for z."""

    @abstractmethod
    def sweeper(self, data: Array) -> Sweep:
        """Like `stepper`, with the log-likelihood from the same pass over the data."""

    @abstractmethod
    def information(self, theta: Array, data: Array) -> Information:
        """The information at a fixed point of one data set, both without a batch axis."""

    @abstractmethod
    def initial(self, rng: np.random.Generator, data: Array) -> Array:
        """A random start for one standardised data set."""

    @abstractmethod
    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        """What has collapsed at θ, in words, if anything has. The data are standardised."""

    def for_units(self, units: Units) -> Self:
        """The model that takes the same steps on z as this one does on x."""
        return self

    def ordering(self, theta: Array) -> Callable[[Array], Array]:
        """A relabelling of components that puts those of ``theta`` in a standard order."""
        return lambda other: other

    def check_layout(self, p: int, shape: tuple[int, ...]) -> None:
        if p != self.size:
            raise InputError(f"θ has {p} numbers, but this {self.name} has {self.size} parameters")
        require_columns(shape, self.width, f"this {self.name} needs {self.width}")

    def stepper(self, data: Array) -> Step:
        sweep = self.sweeper(data)
        return lambda theta: sweep(theta)[0]

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        return self.sweeper(data)(theta)[1]

    def checked(self, parameters: Mapping[str, ArrayLike]) -> Parameters:
        """A user's named parameters as float64, or `InputError` naming what is wrong with them."""
        named = {}
        for name, shape in self.shapes.items():
            if name not in parameters:
                raise InputError(f"{self.name} needs the parameters {', '.join(self.shapes)}")
            values = as_floats(parameters[name], name)
            if values.squeeze().shape != tuple(length for length in shape if length != 1):
                raise InputError(f"{name} has shape {values.shape}; these data need {shape}")
            if not np.isfinite(values).all():
                raise InputError(f"{name} holds a value that is not finite")
            named[name] = values.reshape(shape)
        if (weights := named.get("weights")) is not None:
            if weights.min() < 0 or abs(weights.sum() - 1) > 2e-3:
                raise InputError(f"weights must be positive and sum to 1, not {weights.tolist()}")
            # An emptied component must survive packing, to be reported as a collapse.
            weights = np.maximum(weights, 1e-14)
            named["weights"] = weights / weights.sum()
        # Packing keeps one triangle, so the round trip shows whether the other agreed with it.
        for name, values in self.unpack(self.pack(named)).items():
            if not np.allclose(values, named[name], rtol=1e-3, atol=1e-5 * np.abs(values).max()):
                raise InputError(f"{name} is not symmetric")
        return named


def as_floats(values: ArrayLike, name: str) -> Array:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a dense array of real numbers: {error}") from error


def expected_log_normal(form: Covariances, means: Array, each: Array, moments: Moments) -> Array:
    """E log N(x; μₖ, Σₖ) under each component's moments, shape ``(batch, K)``."""
    whitener, log_root = form.whiten(each)
    offset = moments.mean - means
    if form.diagonal:
        squares = dot(whitener**2, moments.scatter + offset**2)
    else:
        white = apply(whitener, offset)
        squares = dot(whitener @ moments.scatter, whitener).sum(axis=-1) + dot(white, white)
    return np.asarray(-log_root - (squares + form.d * LOG_2PI) / 2)


def flat_direction(mean: Array, covariance: Array, columns: Sequence[str]) -> str | None:
    """Where a normal on standardised data has no spread beyond rounding, in words."""
    variances = covariance if covariance.ndim == 1 else np.diagonal(covariance)
    if flat := np.flatnonzero(~(variances > 1e-26 * (1 + mean**2))).tolist():
        return f"the variance of {listed(columns, flat)} falls to zero"
    if covariance.ndim == 2 and (dependent := dependent_columns(covariance)):
        return f"{listed(columns, dependent)} become exactly collinear"
    return None


def listed(columns: Sequence[str], positions: Sequence[int]) -> str:
    names = [repr(columns[i]) for i in positions[:6]]
    if len(positions) > 6:
        names.append(f"{len(positions) - 6} more")
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def describe_covariance(columns: Sequence[str], row: int, column: int) -> str:
    first, second = columns[min(row, column)], columns[max(row, column)]
    return f"variance of {first}" if row == column else f"covariance of {first} and {second}"
