"""A model together with its data, standardised, and the way back to the user's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..engine.fixed_point import FixedPoint, fixed_point
from ..errors import InputError
from ..families.free import FreeModel, Parameters, Sweep, Units, listed
from ..families.gaussian_mixture.model import GaussianMixture
from ..families.incomplete_normal.model import IncompleteNormal
from ..families.regression_mixture.model import RegressionMixture
from ..numerics.arrays import Array
from .observations import Observations

MODELS = (GaussianMixture.name, RegressionMixture.name, IncompleteNormal.name)
#: The information is a dense matrix of this order, and its eigenvectors are needed.
MAX_PARAMETERS = 5_000


@dataclass(frozen=True)
class Specification:
    """Which model the user means. None is an option that was not given."""

    name: str
    components: int | None = None
    covariance_type: str | None = None
    reg_covar: float | None = None
    drop_incomplete: bool = False

    def build(self, observations: Observations) -> FreeModel:
        if self.name not in MODELS:
            raise InputError(f"there is no model {self.name!r}; choose from {', '.join(MODELS)}")
        d, k = len(observations.columns), 2 if self.components is None else self.components
        if self.name == GaussianMixture.name:
            if observations.response is not None:
                raise InputError("gaussian-mixture has no response; regression-mixture has")
            return GaussianMixture(k, d, self.covariance_type or "full", self.reg_covar or 0.0)
        if self.covariance_type or self.reg_covar:
            raise InputError(f"{self.name} has no covariance type and no reg_covar")
        if observations.response is not None and d < 2:
            raise InputError("a regression needs a covariate beside the response")
        if self.name == RegressionMixture.name:
            if observations.response is None:
                raise InputError("regression-mixture needs a response (--response COLUMN)")
            return RegressionMixture(k, d - 1)
        if self.components not in (None, 1):
            raise InputError("incomplete-normal is one normal, and has no components")
        return IncompleteNormal(d)


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything is computed on standardised data, so shift and scale cannot cost digits.

    A θ is always standardised. *Quantities* are the named parameters in the user's units,
    followed by the regression that an incomplete normal implies, if one was asked for.
    """

    model: FreeModel
    data: Array
    units: Units
    columns: tuple[str, ...]
    response: int | None
    notes: tuple[str, ...]

    @classmethod
    def pose(cls, observations: Observations, wanted: Specification, fitted: bool) -> "Problem":
        """Unless the model is already ``fitted``, refuse data on which every fit collapses."""
        model = wanted.build(observations)
        if model.size > MAX_PARAMETERS:
            raise InputError(
                f"this model has {model.size:,} parameters, and the limit is {MAX_PARAMETERS:,}; "
                "use fewer columns or components, or a simpler covariance type"
            )
        if isinstance(model, IncompleteNormal):
            observations = observations.overlapping()
        else:
            observations = observations.complete(model.name, wanted.drop_incomplete)
        regression = isinstance(model, RegressionMixture)
        if regression:
            order = sorted(range(len(observations.columns)), key=observations.response.__ne__)
            observations = observations.keeping(order)
        if regression or not (fitted or wanted.reg_covar):
            observations.refuse_constant()
        elif constant := observations.constant_columns():
            names = listed(observations.columns, constant)
            observations = observations.noting(f"There is only one value in {names}.")

        z, units = observations.standardised(common_scale=wanted.covariance_type == "spherical")
        if not fitted:
            observations.refuse_few_distinct_rows(getattr(model, "components", 1))
        correlated = isinstance(model, GaussianMixture) and not model.form.diagonal
        if regression or (correlated and not (fitted or wanted.reg_covar)):
            observations.refuse_collinear(z, regression)
        named = observations.columns, observations.response, observations.notes
        return cls(model.for_units(units), z, units, *named)

    @property
    def n(self) -> int:
        return len(self.data)

    def on_rows(self, rows: ArrayLike) -> "Problem":
        return replace(self, data=self.data[np.asarray(rows)])

    def affordable_steps(self, work: float, fewest: int, most: int) -> int:
        """A budget in EM steps. It depends on sizes and not on the clock, so results repeat."""
        return int(np.clip(work / (self.n * self.model.size), fewest, most))

    @cached_property
    def sweep(self) -> Sweep:
        return self.model.sweeper(self.data[None])

    def climb(self, start: Array, max_steps: int) -> FixedPoint:
        def sweep(theta: Array) -> tuple[Array, Array]:
            image, height = self.sweep(theta)
            return image * np.nan if self.degeneracy(image[0]) else image, height

        return fixed_point(self.model, self.data, start, max_steps=max_steps, sweep=sweep)

    def degeneracy(self, theta: Array) -> str | None:
        return self.model.degeneracy(theta, self.columns)

    def standardise(self, parameters: Mapping[str, ArrayLike]) -> Array:
        named = self.model.convert(self.model.checked(parameters), self.units.inverse)
        theta = self.model.pack(named)
        if not self.model.admits(theta[None])[0]:
            raise InputError("a variance is not positive, or a covariance not positive definite")
        return theta

    def total_log_likelihood(self, mean: float) -> float | None:
        """In the user's units, from the mean on standardised data."""
        total = self.n * mean - self._log_jacobian
        return float(total) if np.isfinite(total) else None

    @cached_property
    def _log_jacobian(self) -> float:
        terms = (~np.isnan(self.data)).sum(axis=0) * np.log(self.units.scale)
        return float(terms[0] if isinstance(self.model, RegressionMixture) else terms.sum())

    def parameters(self, theta: Array) -> Parameters:
        return self.model.convert(self.model.unpack(theta), self.units)

    def quantities(self, theta: Array) -> Array:
        """All of them in one vector, along the last axis."""
        named = self.parameters(theta)
        if isinstance(self.model, IncompleteNormal) and self.response is not None:
            named |= self.model.regression(theta, self.response, self.units)
        flat = [values.reshape(*theta.shape[:-1], -1) for values in named.values()]
        return np.concatenate(flat, axis=-1)

    def changes(self, theta: Array, directions: Array) -> Array:
        """The quantities' derivatives along each row of ``directions``, by a complex step.

        The model's parameters are affine in θ, so for them this is the exact change, free of the
        rounding that a large shift would bring to a difference.
        """
        return np.asarray(self.quantities(theta + 1e-20j * directions).imag * 1e20)  # type: ignore[arg-type, unused-ignore]

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        if isinstance(self.model, IncompleteNormal) and self.response is not None:
            implied = {"intercept": (), "slopes": (len(self.columns) - 1,), "variance": ()}
            return self.model.shapes | implied
        return self.model.shapes

    def by_name(self, quantities: Array) -> Parameters:
        ends = np.cumsum([np.prod(shape, dtype=int) for shape in self.shapes.values()])
        pieces = zip(self.shapes.items(), np.split(quantities, ends[:-1], axis=-1), strict=True)
        return {name: v.reshape((*v.shape[:-1], *shape)) for (name, shape), v in pieces}

    @cached_property
    def labels(self) -> dict[int, str]:
        """Words for each distinct parameter of the model, by its place among the quantities."""
        cells = [(name, i) for name, shape in self.model.shapes.items() for i in np.ndindex(shape)]
        places: dict[str, int] = {}
        for place, (name, index) in enumerate(cells):
            if self.model.shapes[name] != (1,) or name != "weights":  # a lone weight is fixed
                places.setdefault(self.model.describe(name, index, self.columns), place)
        return {place: label for label, place in places.items()}

    @cached_property
    def implied_labels(self) -> dict[int, str]:
        if self.response is None or self.shapes == self.model.shapes:
            return {}
        y = self.columns[self.response]
        slopes = [f"slope of {y} on {name}" for name in self.columns if name != y]
        words = [f"intercept of {y}", *slopes, f"residual variance of {y}"]
        return dict(enumerate(words, start=max(self.labels) + 1))
