"""An adapter's own likelihood and step. Reproducer scripts carry this class."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...families.free import Parameters
from ..calling import call


class Likelihood:
    """Measures an adapter against itself, on one data set. A direction is a dict of changes."""

    def __init__(self, adapter: Any, options: Mapping[str, Any], data: Any, epsilon: float) -> None:
        self.adapter, self.options, self.data, self.epsilon = adapter, options, data, epsilon

    def at(self, point: Parameters) -> float:
        return float(call(self.adapter.log_likelihood, self.data, point, **self.options))

    def step(self, point: Parameters) -> Parameters:
        end = call(self.adapter.step, self.data, point, **self.options)
        return {name: end[name] for name in point}

    def moved(self, point: Parameters, direction: Parameters, by: float = 1.0) -> Parameters:
        return {name: point[name] + by * direction[name] for name in point}

    def is_still(self, before: Parameters, after: Parameters) -> bool:
        """Whether a step changed the parameters and the likelihood by no more than rounding."""
        share = 1e-9 + 64 * self.epsilon
        for name, values in before.items():
            if not np.abs(after[name] - values).max() <= share * (np.abs(values).max() + 1e-3):
                return False
        level = self.at(before)
        return abs(self.at(after) - level) <= (1e-12 + 16 * self.epsilon) * (1 + abs(level))

    def settled(self, point: Parameters, most_steps: int = 100_000) -> Parameters:
        """Where plain steps from ``point`` come to rest."""
        for _ in range(most_steps):
            before, point = point, self.step(point)
            if self.is_still(before, point) or not all(
                np.isfinite(v).all() for v in point.values()
            ):
                break
        return point

    def response(self, point: Parameters, direction: Parameters) -> Parameters:
        """J·direction, where J is the step's Jacobian."""
        up, down = (self.step(self.moved(point, direction, sign)) for sign in (1, -1))
        return {name: (up[name] - down[name]) / 2 for name in point}

    def information(self, point: Parameters, first: Parameters, second: Parameters) -> float:
        """firstᵀ·I·second, where I is the observed information."""
        corners = (
            a * b * self.at(self.moved(self.moved(point, first, a), second, b))
            for a in (1, -1)
            for b in (1, -1)
        )
        return -sum(corners) / 4

    def coupling(self, point: Parameters, first: Parameters, second: Parameters) -> float:
        """firstᵀ·I·J·second, as a share of the information in those directions."""
        sizes = self.information(point, first, first) * self.information(point, second, second)
        return float(self.information(point, first, self.response(point, second)) / np.sqrt(sizes))
