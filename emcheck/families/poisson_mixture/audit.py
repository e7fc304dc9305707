"""The audit's side of the Poisson mixture. The root of a count has a standard deviation near ½."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from ...numerics.arrays import Array
from ..auditing import FamilyAudit
from ..free import Parameters
from ..textbook import MixtureTextbook


class PoissonTextbook(MixtureTextbook):
    def log_densities(self, data: Array, parameters: Parameters) -> Array:
        log_factorials = np.log(np.arange(data.max() + 1).clip(1)).cumsum()[data.astype(int)]
        rates = parameters["rates"]
        return np.asarray(data @ np.log(rates).T - rates.sum(1) - log_factorials.sum(1)[:, None])

    def fit_components(self, data: Array, posterior: Array) -> Parameters:
        return {"rates": posterior.T @ data / posterior.sum(axis=0)[:, None]}


class PoissonAudit(FamilyAudit):
    name, location, may_vanish = "poisson-mixture", "rates", ("rates",)
    fixed: ClassVar = {"elongation": 1.0, "shift": 0.0, "scale": 1.0}

    @cached_property
    def textbook(self) -> PoissonTextbook:
        return PoissonTextbook(**self.declared)

    def truth(self, rng: np.random.Generator) -> Parameters:
        k, d = self.recipe.components, self.recipe.dimensions
        places = self.recipe.separation * rng.permutation(k)[:, None] / np.sqrt(d)
        roots = rng.uniform(1, 2, d) + (places + 0.1 * rng.standard_normal((k, d))) / 2
        return {"weights": self.draw_weights(rng), "rates": roots**2}

    def disturbed(self, name: str, values: Array, noise: Array) -> Array:
        if name != "rates":
            return super().disturbed(name, values, noise)
        roots: Array = np.sqrt(values) + noise / np.sqrt(4 * self.recipe.dimensions)
        return np.asarray(roots.clip(0.5) ** 2)

    def with_outlier(self, row: Array, deviations: float, rng: np.random.Generator) -> Array:
        return np.round(row + deviations * np.sqrt((1 + row) / len(row)))

    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        return end | {"rates": np.minimum(end["rates"], np.sqrt(end["rates"]))}, 0.0

    def reach(self, sizes: Array, parameters: Parameters) -> float:
        return float(np.sqrt((sizes * np.log(2 + sizes) + parameters["rates"]).sum(axis=1).max()))


AUDIT = PoissonAudit
