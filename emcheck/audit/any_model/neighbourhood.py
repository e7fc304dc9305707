"""The directions in which parameters are free to move, and the best point near by."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from scipy.optimize import minimize

from ...families.constraints import POSITIVE_DEFINITE, SIMPLEX, Parameter
from ...families.free import Parameters
from ...numerics.arrays import Array

Entry = tuple[str, tuple[int, ...]]


class Neighbourhood:
    """Coordinates around ``centre`` in which a unit is a standard error of that entry alone.

    ``function`` is a log-likelihood, NaN outside the parameter space. Differences are taken over
    ``width`` units. An entry that is too near an edge for that, or changes nothing, is left out.
    """

    def __init__(
        self,
        function: Callable[[Parameters], float],
        declared: Mapping[str, Parameter],
        centre: Parameters,
        width: float,
    ) -> None:
        self.function, self.centre, self.width = function, centre, width
        self.level = function(centre)
        #: By the entry that it changes: a unit's change of that parameter.
        self.axes: dict[Entry, Array] = {}
        for (name, index), change in _free_changes(declared, centre):
            if (unit := self._unit(name, change, abs(centre[name][index]) or 1.0)) is not None:
                self.axes[name, index] = unit

    def _unit(self, name: str, change: Array, size: float) -> Array | None:
        length, ceiling = 1e-3 * size, np.inf
        for _ in range(24):
            ends = (self.centre | {name: self.centre[name] + s * length * change} for s in (1, -1))
            curvature = abs(2 * self.level - sum(map(self.function, ends))) / self.width**2
            if not np.isfinite(curvature):
                length, ceiling = length / 8, length
            elif 0.25 < curvature < 4:
                return np.asarray(change * length / np.sqrt(curvature) / self.width)
            elif (length := length / np.sqrt(np.clip(curvature, 1e-4, 1e4))) > ceiling / 2:
                break
        return None

    def direction(self, coordinates: Array) -> Parameters:
        changes = {name: np.zeros_like(values) for name, values in self.centre.items()}
        for ((name, _), unit), amount in zip(self.axes.items(), coordinates, strict=True):
            changes[name] += amount * unit
        return changes

    def point(self, coordinates: Array) -> Parameters:
        return {name: self.centre[name] + v for name, v in self.direction(coordinates).items()}

    def ascend(self) -> tuple[Parameters, Entry]:
        """The maximum that the gradient leads to, and the entry that has moved most."""

        def loss(coordinates: Array) -> float:
            return float(
                np.nan_to_num(self.level - self.function(self.point(coordinates)), nan=1e9)
            )

        def gradient(coordinates: Array) -> Array:
            steps = self.width * np.eye(len(coordinates))
            slopes = np.array([loss(coordinates + h) - loss(coordinates - h) for h in steps])
            return np.asarray(np.where(np.abs(slopes) < 1e8, slopes, 0.0) / (2 * self.width))

        origin = np.zeros(len(self.axes))
        found = minimize(loss, origin, jac=gradient, method="BFGS", options={"maxiter": 60}).x
        return self.point(found), list(self.axes)[int(np.abs(found).argmax())]


def _free_changes(
    declared: Mapping[str, Parameter], point: Parameters
) -> Iterator[tuple[Entry, Array]]:
    """For each free entry, the change that raises it by one and keeps the constraints."""
    for name, parameter in declared.items():
        for index in () if parameter.fixed else np.ndindex(parameter.shape):
            change = np.zeros(parameter.shape)
            change[index] = 1.0
            if parameter.constraint is SIMPLEX:
                change[*index[:-1], point[name][index[:-1]].argmax()] -= 1.0
            elif parameter.constraint is POSITIVE_DEFINITE:
                change[*index[:-2], index[-1], index[-2]] = 1.0
                change *= index[-2] <= index[-1]
            if change.any():
                yield (name, index), change
