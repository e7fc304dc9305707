"""The audit's side of Poisson components, for mixtures and chains alike."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from .auditing import FamilyAudit
from .free import Parameters
from .textbook import Emissions

POISSON_OBJECTIVE = ("rate_total", "rate_count")


@dataclass(frozen=True)
class PoissonDensities(Emissions):
    #: A gamma prior: each rate has seen this total already, in this many rows.
    rate_total: float = 0.0
    rate_count: float = 0.0

    def log_densities(self, data: Array, parameters: Parameters) -> Array:
        log_factorials = np.log(np.arange(data.max() + 1).clip(1)).cumsum()[data.astype(int)]
        rates = parameters["rates"]
        # A rate of zero gives a count of zero the probability one.
        logs = np.log(rates.clip(1e-300))
        return np.asarray(data @ logs.T - rates.sum(1) - log_factorials.sum(1)[:, None])

    def fit_components(self, data: Array, posterior: Array) -> Parameters:
        rows = posterior.sum(axis=0)[:, None] + self.rate_count
        return {"rates": (posterior.T @ data + self.rate_total) / rows}

    def log_prior(self, parameters: Parameters) -> float:
        own = self.expected_log(self.rate_total, np.log(parameters["rates"]))
        own -= self.rate_count * parameters["rates"].sum()
        return super().log_prior(parameters) + float(own)


class PoissonComponents(FamilyAudit):
    """Places are measured by the root of a count, whose standard deviation is near ½."""

    location, may_vanish = "rates", ("rates",)

    def draw_components(self, rng: np.random.Generator) -> Parameters:
        k, d = self.recipe.components, self.recipe.dimensions
        places = self.recipe.separation * rng.permutation(k)[:, None] / np.sqrt(d)
        roots = rng.uniform(1, 2, d) + (places + 0.1 * rng.standard_normal((k, d))) / 2
        return {"rates": roots**2}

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
