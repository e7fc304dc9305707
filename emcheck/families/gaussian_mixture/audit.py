"""The audit's side of the Gaussian mixture."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...numerics.arrays import Array, unit
from ..auditing import Keywords
from ..covariances import KINDS
from ..free import Parameters
from ..normal_auditing import NormalAudit, whitened_size
from ..textbook import MixtureTextbook
from .hmmlearn_driver import OneStateHMM
from .model import GaussianMixture
from .sklearn_driver import mixture_class


@dataclass(frozen=True)
class GaussianTextbook(MixtureTextbook):
    covariance_type: str = "full"
    #: Added to each variance after the M-step.
    reg_covar: float = 0.0
    #: The rest is a conjugate prior, in pseudo-observations; see `log_prior`.
    mean_count: float = 0.0
    mean: Any = 0.0
    covariance_count: float = 0.0
    scatter: Any = 0.0

    def matrices(self, parameters: Parameters) -> Array:
        """The covariances as ``(K, d, d)``, whatever their type."""
        components, d = parameters["means"].shape
        if self.covariance_type in ("full", "tied"):
            return np.broadcast_to(parameters["covariances"], (components, d, d))
        return parameters["covariances"].reshape(components, -1, 1) * np.eye(d)

    def of_type(self, matrices: Array) -> Array:
        """The reverse of `matrices`."""
        variances = np.diagonal(matrices, axis1=1, axis2=2)
        forms = {"tied": matrices[0], "diag": variances, "spherical": variances.mean(axis=1)}
        return np.asarray(forms.get(self.covariance_type, matrices))

    def log_densities(self, data: Array, parameters: Parameters) -> Array:
        columns = []
        roots = np.linalg.cholesky(self.matrices(parameters))
        for mean, root in zip(parameters["means"], roots, strict=True):
            white = (data - mean) @ np.linalg.inv(root).T
            constant = np.log(np.diagonal(root)).sum() + len(root) * np.log(2 * np.pi) / 2
            columns.append(-np.einsum("ij,ij->i", white, white) / 2 - constant)
        return np.array(columns).T

    def prior_scatter(self, d: int) -> Array:
        scatter = np.asarray(self.scatter, dtype=float)
        return scatter if scatter.ndim == 2 else scatter * np.eye(d)

    def log_prior(self, parameters: Parameters) -> float:
        """a·Σ log πₖ − ½κ·Σ (μₖ − m)ᵀΣₖ⁻¹(μₖ − m) − ½·Σ (ν·log det Σ + tr ΨΣ⁻¹).

        The last sum takes a tied covariance once.
        """
        precisions = np.linalg.inv(self.matrices(parameters))
        offsets = parameters["means"] - self.mean
        twice = -self.mean_count * np.einsum("ki,kij,kj", offsets, precisions, offsets)
        precisions = precisions[:1] if self.covariance_type == "tied" else precisions
        twice += self.covariance_count * np.linalg.slogdet(precisions)[1].sum()
        twice -= (self.prior_scatter(offsets.shape[1]) * precisions).sum()
        return super().log_prior(parameters) + float(twice) / 2

    def penalty(self, posterior: Array, parameters: Parameters) -> float:
        traces = np.trace(np.linalg.inv(self.matrices(parameters)), axis1=1, axis2=2)
        return float(self.reg_covar * posterior.sum(axis=0) @ traces / 2)

    def fit_components(self, data: Array, posterior: Array) -> Parameters:
        d, mass, pull = data.shape[1], posterior.sum(axis=0), self.mean_count
        means = (posterior.T @ data + pull * np.asarray(self.mean)) / (mass + pull)[:, None]
        scatters = self.reg_covar * mass[:, None, None] * np.eye(d)
        for k, mean in enumerate(means):
            offsets, away = data - mean, mean - self.mean
            scatters[k] += (offsets.T * posterior[:, k]) @ offsets + pull * np.outer(away, away)
        if self.covariance_type == "tied":
            scatters, mass = scatters.sum(axis=0, keepdims=True), mass.sum(keepdims=True)
        full = (scatters + self.prior_scatter(d)) / (mass + self.covariance_count)[:, None, None]
        return {"means": means, "covariances": self.of_type(full)}

    def relabel(self, parameters: Parameters, order: list[int]) -> Parameters:
        own = super().relabel(parameters | {"covariances": self.matrices(parameters)}, order)
        return own | {"covariances": self.of_type(own["covariances"])}

    def convert(self, parameters: Parameters, shift: Array, scale: Array) -> Parameters:
        covariances = self.of_type(self.matrices(parameters) * np.outer(scale, scale))
        means = shift + scale * parameters["means"]
        return parameters | {"means": means, "covariances": covariances}


class GaussianAudit(NormalAudit):
    name = GaussianMixture.name
    location, spread = "means", "covariances"
    declarable = ("reg_covar", "weight_count", "mean_count", "mean", "covariance_count", "scatter")
    own_options = tuple({"covariance_type": k, "reg_covar": r} for k in KINDS for r in (0.0, 0.1))
    inverses: ClassVar = {"precisions": "covariances"}

    @classmethod
    def variant(cls, options: Keywords) -> str:
        return GaussianMixture(1, 1, options.get("covariance_type", "full")).covariance_type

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
