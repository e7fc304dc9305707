"""The audit's side of Gaussian components, for mixtures and chains alike."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..numerics.arrays import Array, unit
from . import family_named
from .auditing import Keywords
from .covariances import Covariances
from .free import FreeModel, Parameters
from .normal_auditing import NormalAudit, whitened_size
from .textbook import Emissions

GAUSSIAN_OBJECTIVE = (
    *("reg_covar", "variance_floor", "mean_count", "mean", "covariance_count", "scatter"),
)


def covariance_type(options: Keywords) -> str:
    return Covariances(options.get("covariance_type", "full"), 1, 1).kind


@dataclass(frozen=True)
class GaussianDensities(Emissions):
    covariance_type: str = "full"
    #: Added to each variance after the M-step.
    reg_covar: float = 0.0
    #: The least that any variance may be, in any direction.
    variance_floor: float = 0.0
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

    def feasible(self, parameters: Parameters) -> Parameters:
        if not self.variance_floor:
            return parameters
        variances, axes = np.linalg.eigh(self.matrices(parameters))
        lifts = (axes * np.maximum(self.variance_floor - variances, 0)[:, None]) @ axes.swapaxes(
            1, 2
        )
        lifted = self.matrices(parameters) + (lifts + lifts.swapaxes(1, 2)) / 2
        return parameters | {"covariances": self.of_type(lifted)}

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
        return self.feasible({"means": means, "covariances": self.of_type(full)})

    def relabel(self, parameters: Parameters, order: list[int]) -> Parameters:
        own = super().relabel(parameters | {"covariances": self.matrices(parameters)}, order)
        return own | {"covariances": self.of_type(own["covariances"])}

    def convert(self, parameters: Parameters, shift: Array, scale: Array) -> Parameters:
        covariances = self.of_type(self.matrices(parameters) * np.outer(scale, scale))
        means = shift + scale * parameters["means"]
        return parameters | {"means": means, "covariances": covariances}


class GaussianComponents(NormalAudit):
    location, spread = "means", "covariances"

    @property
    @abstractmethod
    def textbook(self) -> GaussianDensities: ...

    @cached_property
    def model(self) -> FreeModel:
        return family_named(self.name).model(
            self.recipe.dimensions,
            components=self.recipe.components,
            covariance_type=self.textbook.covariance_type,
            reg_covar=self.textbook.reg_covar or None,
        )

    @property
    def symmetries(self) -> set[str]:
        kept, declared = super().symmetries, self.declared.keys()
        if declared >= {"mean_count", "mean"}:
            kept -= {"scale", "column scales"}
        if self.textbook.covariance_type == "spherical":
            kept -= {"column scales"}
        return kept - {"shift"} if "mean_count" in declared else kept

    def draw_components(self, rng: np.random.Generator) -> Parameters:
        k, d, kind = self.recipe.components, self.recipe.dimensions, self.textbook.covariance_type
        places = self.draw_places(rng)
        spectra, full = self.draw_covariances(rng)
        covariances = {"tied": full[0], "diag": spectra, "spherical": spectra[:, 0]}.get(kind, full)
        # In a row along one direction, and a little off it, in units of the components' own shape.
        means = np.outer(places, unit(rng.standard_normal(d))) + 0.1 * rng.standard_normal((k, d))
        truth = {"means": means, "covariances": covariances}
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
