"""An `ec.Model` in the form of a user's own model: a step and a total log-likelihood."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..families.free import FreeModel, Parameters
from ..families.inputs import as_floats, checked_parameters
from ..families.own import declaration_of
from ..models.protocol import Model, shaped
from ..numerics.arrays import Array


def theta_of(model: Model, fit: Any) -> Array:
    if isinstance(fit, Mapping) and "theta" not in fit:
        if not isinstance(model, FreeModel):
            raise InputError(f"the fit of a {type(model).__name__} is its θ, as an array")
        return model.pack(checked_parameters(model, fit))
    theta = np.atleast_1d(as_floats(fit["theta"] if isinstance(fit, Mapping) else fit, "θ"))
    if theta.ndim != 1:
        raise InputError(f"θ must be one vector, and has shape {theta.shape}")
    return theta


class ModelAdapter:
    """A `Model` as two functions of the one parameter ``theta``.

    A subclass of a family's model keeps its named parameters, since θ alone does not show which
    entries sum to 1 or may rest on an edge.
    """

    def __init__(self, model: Model, theta: Array, data: Array) -> None:
        model.check_layout(len(theta), data.shape)
        self.model, self.__name__ = model, type(model).__name__
        self.free_count = None
        if isinstance(model, FreeModel):
            model.check_values(data, [f"x{i}" for i in range(model.width)])
            self.constraints = {name: declaration_of(p) for name, p in model.parameters.items()}
            self.free_count = model.free_count
        if not model.admits(theta[None])[0]:
            raise InputError(f"θ is not a point in {self.__name__}'s parameter space")
        # A model gives a mean over observations, and only its sampler shows what one of them is.
        drawn = [model.sample(np.random.default_rng(0), theta, n, 1)[0] for n in (7, 12)]
        if [np.shape(each)[:1] for each in drawn] == [(7,), (12,)]:
            self.observations: Callable[[Array], float] = len
        elif [np.sum(each) for each in drawn] == [7, 12]:
            self.observations = np.sum
        else:
            raise InputError(
                f"{self.__name__}'s data are neither n rows nor counts that sum to n, so its total "
                "log-likelihood is unknown; give the model as step and log_likelihood instead"
            )

    def pack(self, parameters: Parameters) -> Array:
        if isinstance(self.model, FreeModel):
            return self.model.pack(parameters)
        return parameters["theta"]

    def unpack(self, theta: Array) -> Parameters:
        return self.model.unpack(theta) if isinstance(self.model, FreeModel) else {"theta": theta}

    def step(self, data: Array, start: Parameters) -> Parameters:
        return self.unpack(self.model.stepper(data[None])(self.pack(start)[None])[0])

    def log_likelihood(self, data: Array, parameters: Parameters) -> float:
        theta = self.pack(parameters)[None]
        if not self.model.admits(theta)[0]:
            return np.nan
        mean = self.model.log_likelihood(theta, data[None])
        return self.observations(data) * float(shaped(self.model, "log_likelihood", mean, (1,))[0])
