"""What a diagnosis needs of a family, beyond the mathematics that its model holds."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..models.named import build_model
from ..numerics.arrays import Array
from .free import Dataset, FreeModel, Parameters, ParametricModel, Units
from .inputs import as_floats
from .observations import Observations
from .pictures import Picture, Scene


class ModelFamily:
    """A kind of model, at any size: how it is built, and how it takes users' data and fits."""

    #: A dataclass, whose fields are the family's options.
    model_class: type[FreeModel]
    #: The keys by which a dict is known to be a fit of this family.
    parameter_names: tuple[str, ...]
    #: Which of "response", "missing cells", "categories", "counts" and "lengths" data may have.
    accepts: tuple[str, ...] = ()

    def model(self, width: int, response: int | None = None, **options: Any) -> FreeModel:
        """The model for rows of ``width`` columns. An option that is None takes its default."""
        return build_model(self.model_class.name, self.model_class, options, dimensions=width)

    def options_of(
        self, parameters: Mapping[str, Any], rows: Array, **given: Any
    ) -> dict[str, Any]:
        """The ``given`` options, and those that the data or a fit's shapes imply."""
        if "weights" not in parameters:
            return given
        return {"components": as_floats(parameters["weights"], "weights").size} | given

    def options_from(self, observations: Observations) -> dict[str, Any]:
        """Fields of the model that need more than the rows, such as the names of categories."""
        return {}

    def translate(self, stored: Mapping[str, Any]) -> dict[str, Any] | None:
        """Another library's names for a fit of this family, as its own names and options."""
        return None

    def fit_of(self, parameters: Mapping[str, Any], rows: Array, **given: Any) -> Fit:
        return Fit(self, self.options_of(parameters, rows, **given), parameters)

    def read(self, estimator: Any) -> Fit | None:
        """Another library's fitted object, if it is of this family."""
        return None

    def prepare(
        self, model: Any, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        """The data to use, their standardised rows, and the way back. Refuse unfit data here.

        Unless the model is already ``fitted``, that includes data on which every start collapses.
        """
        width = len(observations.columns)
        return observations, observations.values, Units(np.zeros(width), np.ones(width))

    def default_starts(self, model: ParametricModel, rows: int) -> int:
        return 40 if rows * model.size <= 100_000 else 10

    def picture(self, model: Any, scene: Scene) -> Picture | None:
        return None

    def collapse_advice(self, model: Any, scene: Scene) -> str | None:
        """Which rows or columns a collapse is onto, and what to do, if the family can tell."""
        return None


@dataclass(frozen=True)
class Fit:
    """A user's fit, as named parameters. A subclass stands for another library's object."""

    family: ModelFamily
    options: Mapping[str, Any]
    parameters: Mapping[str, Any]
    #: What was assumed in reading it.
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    #: The number of rows that it says it was fitted to.
    rows: int | None = field(default=None, kw_only=True)
    #: Its log-likelihood at each step, if it may have constraints that nothing else would show.
    trace: Array | None = field(default=None, kw_only=True)
    #: Puts a rebuilt fit back into what the user gave, such as a pipeline.
    finish: Callable[[Any], Any] | None = field(default=None, kw_only=True)

    def matched(self, observations: Observations, named: bool) -> Observations:
        """The data, checked against the fit. Their columns are ``named`` or merely numbered."""
        return observations

    def rebuilt(self, parameters: Parameters, loglik: float, n: int) -> Any:
        """A fit of the same kind with other parameters, and their total over n observations."""
        return copy.deepcopy(parameters)

    def own_step(self, parameters: Parameters, data: Dataset) -> Parameters | None:
        """One step by the user's own code, if that might differ from the family's."""
        return None

    def mismatch(self, loglik: float, data: Dataset) -> str | None:
        """A note if the fit's own record shows that it was fitted to other data.

        It raises `InputError` where the cause is likely to be something that the user left out.
        """
        return None
