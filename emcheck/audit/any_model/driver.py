"""The adapter for an `emcheck.Model`. Reproducer scripts carry this class."""

from typing import Any

import numpy as np

from ...families.free import Parameters
from ...numerics.arrays import Array


class ModelAdapter:
    """Drives a model, or a class that makes one. Its one parameter is ``theta``.

    The data are paired with their number of observations if that is not their length, as in a
    table of counts, because a model gives means where an adapter gives totals.
    """

    def __init__(self, model: Any) -> None:
        self.audited = model() if isinstance(model, type) else model
        self.__name__ = type(self.audited).__name__

    def example(self, rng: np.random.Generator, rows: int) -> tuple[Any, Parameters]:
        if hasattr(self.audited, "example"):
            data, theta = self.audited.example(rng, rows)
        else:
            theta = self._any_theta(rng)
            data = self.audited.sample(rng, theta, rows, 1)[0]
        data, theta = np.asarray(data), np.atleast_1d(np.asarray(theta, dtype=float))
        return data if len(data) == rows else (data, rows), {"theta": theta}

    def _any_theta(self, rng: np.random.Generator) -> Array:
        """A point of the lowest dimension at which the model samples and steps."""
        sizes = [self.audited.size] if hasattr(self.audited, "size") else range(1, 13)
        failure: Any = "it admitted none"
        for theta in (rng.uniform(0.2, 0.9, p) * top for p in sizes for top in (2, 1, 1, 0.3) * 4):
            try:
                if self.admits({"theta": theta}):
                    data = self.audited.sample(rng, theta, 50, 1)[0]
                    self.audited.check_layout(len(theta), data.shape)
                    if self.step(data, {"theta": theta})["theta"].shape == theta.shape:
                        return np.asarray(theta)
            except Exception as error:
                failure = repr(error)
        raise ValueError(
            f"no θ of up to 12 entries worked ({failure}); give the model a method "
            "example(rng, rows) that returns one data set and its θ"
        )

    def _batch(self, data: Any) -> tuple[Array, int]:
        return (data[0][None], data[1]) if isinstance(data, tuple) else (data[None], len(data))

    def admits(self, parameters: Parameters) -> bool:
        return bool(self.audited.admits(parameters["theta"][None])[0])

    def step(self, data: Any, start: Parameters) -> Parameters:
        return {"theta": self.audited.stepper(self._batch(data)[0])(start["theta"][None])[0]}

    def log_likelihood(self, data: Any, parameters: Parameters) -> Any:
        batch, count = self._batch(data)
        return count * self.audited.log_likelihood(parameters["theta"][None], batch)[0]

    def q(self, data: Any, start: Parameters, parameters: Parameters) -> Any:
        batch, count = self._batch(data)
        expectations = self.audited.e_step(start["theta"][None], batch)
        return count * self.audited.q(parameters["theta"][None], expectations)[0]
