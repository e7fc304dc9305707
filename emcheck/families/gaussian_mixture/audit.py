"""The audit's side of the Gaussian mixture."""

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array, unit
from ..auditing import Keywords
from ..covariances import KINDS
from ..free import Parameters
from ..normal_auditing import NormalAudit, whitened_size
from .hmmlearn_driver import OneStateHMM
from .model import GaussianMixture
from .sklearn_driver import mixture_class
from .textbook import GaussianTextbook


class GaussianAudit(NormalAudit):
    name = GaussianMixture.name
    location, spread = "means", "covariances"
    declarable = ("reg_covar", "weight_count", "mean_count", "mean", "covariance_count", "scatter")
    own_options = tuple({"covariance_type": k, "reg_covar": r} for k in KINDS for r in (0.0, 0.1))
    inverses: ClassVar = {"precisions": "covariances"}

    @classmethod
    def variant(cls, options: Keywords) -> str:
        if (kind := options.get("covariance_type", "full")) not in KINDS:
            kinds = ", ".join(KINDS)
            raise InputError(f"an adapter's covariance_type is one of {kinds}, not {kind!r}")
        return str(kind)

    @classmethod
    def driver(cls, estimator: type) -> Any:
        if any(base.__name__ == "GMMHMM" for base in estimator.__mro__):
            return OneStateHMM(estimator)
        return mixture_class(estimator)

    @cached_property
    def textbook(self) -> GaussianTextbook:
        return GaussianTextbook(covariance_type=self.variant(self.options), **self.declared)

    @cached_property
    def model(self) -> GaussianMixture:
        sizes = self.recipe.components, self.recipe.dimensions
        return GaussianMixture(*sizes, self.textbook.covariance_type, self.textbook.reg_covar)

    @property
    def symmetries(self) -> set[str]:
        kept, declared = super().symmetries, self.declared.keys()
        if declared & {"reg_covar", "scatter"} or declared >= {"mean_count", "mean"}:
            kept -= {"scale", "column scales"}
        if self.textbook.covariance_type == "spherical":
            kept -= {"column scales"}
        return kept - {"shift"} if "mean_count" in declared else kept

    def truth(self, rng: np.random.Generator) -> Parameters:
        k, d, kind = self.recipe.components, self.recipe.dimensions, self.textbook.covariance_type
        weights, places = self.draw_weights(rng), self.draw_places(rng)
        spectra, full = self.draw_covariances(rng)
        covariances = {"tied": full[0], "diag": spectra, "spherical": spectra[:, 0]}.get(kind, full)
        # In a row along one direction, and a little off it, in units of the components' own shape.
        means = np.outer(places, unit(rng.standard_normal(d))) + 0.1 * rng.standard_normal((k, d))
        truth = {"weights": weights, "means": means, "covariances": covariances}
        return truth | {"means": means @ np.linalg.cholesky(self.textbook.matrices(truth)[0]).T}

    def disturbed(self, name: str, values: Array, noise: Array) -> Array:
        thinness = math.sqrt(self.recipe.elongation) if name == "means" else 1.0
        return super().disturbed(name, values, noise / thinness)

    def reach(self, sizes: Array, parameters: Parameters) -> float:
        sizes = sizes + np.abs(parameters["means"])
        return whitened_size(sizes, self.textbook.matrices(parameters))

    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        spreads = np.sqrt(np.diagonal(self.textbook.matrices(end), axis1=1, axis2=2))
        products = self.textbook.of_type(spreads[:, :, None] * spreads[:, None, :])
        return end | {"means": spreads, "covariances": products}, 0.0


AUDIT = GaussianAudit
