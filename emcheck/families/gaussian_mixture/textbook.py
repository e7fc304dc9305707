"""Exact EM for a Gaussian mixture, with a ridge or a conjugate prior."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numerics.arrays import Array
from ..free import Parameters
from ..textbook import MixtureTextbook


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
