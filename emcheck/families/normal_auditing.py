"""What the audits of normal families share: locations, spreads, and data that have units."""

import math
from typing import ClassVar

import numpy as np

from ..numerics.arrays import Array, apply, unit
from .auditing import FamilyAudit
from .constraints import POSITIVE, REAL
from .free import Parameters


class NormalAudit(FamilyAudit):
    #: The parameter that gives a component's width.
    spread: ClassVar[str]
    unused = ()

    @property
    def symmetries(self) -> set[str]:
        has_units = self.declared.keys() & {"reg_covar", "variance_floor", "scatter"}
        return {"shift"} if has_units else {"shift", "scale", "column scales"}

    def draw(self, rng: np.random.Generator) -> tuple[Array, Parameters, Parameters]:
        data, truth, start = super().draw(rng)
        scale = np.full(data.shape[1], self.recipe.scale)
        shift, convert = self.recipe.shift * scale, self.textbook.convert
        return shift + scale * data, convert(truth, shift, scale), convert(start, shift, scale)

    def draw_places(self, rng: np.random.Generator) -> Array:
        k = self.recipe.components
        return np.asarray(self.recipe.separation * (rng.permutation(k) - (k - 1) / 2))

    def draw_covariances(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Each component's eigenvalues, and its matrix."""
        k, d, elongation = self.recipe.components, self.recipe.dimensions, self.recipe.elongation
        spectra = np.geomspace(1, 1 / elongation, d) * rng.uniform(0.6, 1.4, (k, d))
        # Roughly aligned, since thin components that cross would hardly overlap.
        wobble = rng.standard_normal((k, d, d)) / np.sqrt(elongation)
        axes = np.linalg.qr(rng.standard_normal((d, d)) + wobble)[0]
        return spectra, _symmetric((axes * spectra[:, None]) @ axes.swapaxes(1, 2))

    def disturbed(self, name: str, values: Array, noise: Array) -> Array:
        if (constraint := self.model.parameters[name].constraint) is REAL:
            return values + noise / math.sqrt(self.recipe.dimensions)
        if constraint is POSITIVE or name != self.spread:
            return super().disturbed(name, values, noise)
        bend = np.linalg.cholesky(values) @ np.tanh(noise) / np.sqrt(self.recipe.dimensions)
        return _symmetric(0.8 * values + 0.5 * bend @ bend.swapaxes(-1, -2))

    def displaced(self, parameters: Parameters, yardsticks: Parameters, by: float) -> Parameters:
        wider = {self.spread: parameters[self.spread] * (1 + by**2)}
        return super().displaced(parameters, yardsticks, by) | wider

    def with_outlier(self, row: Array, deviations: float, rng: np.random.Generator) -> Array:
        return row + deviations * unit(rng.standard_normal(row.shape))

    def with_remote_row(self, data: Array, start: Parameters, rng: np.random.Generator) -> Array:
        # In the first column, which is a regression's response.
        remote = np.vstack([data[:-1], np.nan_to_num(data[-1], nan=float(np.nanmean(data)))])
        remote[-1, 0] += 100 * (np.sqrt(start[self.spread].max()) + np.ptp(start[self.location]))
        return remote


def whitened_size(sizes: Array, covariances: Array) -> float:
    whiteners = np.abs(np.linalg.inv(np.linalg.cholesky(covariances)))
    return float(np.linalg.norm(apply(whiteners, sizes), axis=-1).max())


def _symmetric(matrices: Array) -> Array:
    return (matrices + matrices.swapaxes(-1, -2)) / 2
