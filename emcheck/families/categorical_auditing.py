"""The audit's side of categorical components, for latent classes and chains alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from . import family_named
from .auditing import FamilyAudit, Keywords, Recipe
from .free import FreeModel, Parameters
from .textbook import Emissions


@dataclass(frozen=True)
class CategoricalDensities(Emissions):
    """Each column holds codes from 0, and the columns are independent within a component."""

    #: That of ``probabilities``, whose middle axis may be left out if there is one column.
    shape: tuple[int, ...] = ()
    #: A Dirichlet prior, in pseudo-observations of each category.
    category_count: float = 0.0

    def log_densities(self, data: Array, parameters: Parameters) -> Array:
        table = parameters["probabilities"].reshape(self.shape[0], -1, self.shape[-1])
        return np.asarray(np.log(table[:, np.arange(data.shape[1]), data.astype(int)]).sum(2).T)

    def fit_components(self, data: Array, posterior: Array) -> Parameters:
        seen = (data[:, :, None] == np.arange(self.shape[-1])).reshape(len(data), -1)
        counts = (posterior.T @ seen).reshape(self.shape) + self.category_count
        return {"probabilities": counts / counts.sum(axis=-1, keepdims=True)}

    def log_prior(self, parameters: Parameters) -> float:
        own = self.expected_log(self.category_count, np.log(parameters["probabilities"]))
        return super().log_prior(parameters) + own


class CategoricalComponents(FamilyAudit):
    location = "probabilities"

    @classmethod
    def own_model(cls, data: Array, start: Parameters, options: Keywords) -> FreeModel:
        components, *_, levels = start["probabilities"].shape
        return cls(Recipe(components=components, dimensions=data.shape[1], levels=levels), {}).model

    @cached_property
    def model(self) -> FreeModel:
        codes = (tuple(range(self.recipe.levels)),) * self.recipe.dimensions
        family = family_named(self.name)
        return family.model(len(codes), components=self.recipe.components, values=codes)

    def draw_components(self, rng: np.random.Generator) -> Parameters:
        """In each column, each component favours categories of its own, as far as they go round."""
        k, d, codes = self.recipe.components, self.recipe.dimensions, np.arange(self.recipe.levels)
        turns = rng.permuted(np.tile(np.arange(k), (d, 1)), axis=1).T[..., None]
        favoured = (codes % k == turns) | (codes == turns % len(codes))
        odds = np.exp(
            0.75 * self.recipe.separation * favoured + 0.2 * rng.normal(size=favoured.shape)
        )
        shares = odds / odds.sum(axis=-1, keepdims=True)
        return {"probabilities": shares.reshape(self.model.shapes["probabilities"])}

    def strand(self, place: Array) -> None:
        place[...] = 1e-200
        place[..., 0] = 1.0

    def displaced(self, parameters: Parameters, yardsticks: Parameters, by: float) -> Parameters:
        return parameters | {"probabilities": np.roll(parameters["probabilities"], 1, axis=-1)}

    def with_outlier(self, row: Array, deviations: float, rng: np.random.Generator) -> Array:
        return rng.integers(self.recipe.levels, size=row.shape).astype(float)

    def flawed(self, data: Array, rng: np.random.Generator) -> Array:
        return super().flawed(data, rng) % self.recipe.levels

    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        return end, 0.0

    def reach(self, sizes: Array, parameters: Parameters) -> float:
        return float(np.sqrt(10 * len(sizes)))
