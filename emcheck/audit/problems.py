"""The inputs of an audit: a data set and a start, drawn to a recipe."""

import math
from dataclasses import dataclass

import numpy as np

from ..families.free import FreeModel, Parameters, Units
from ..families.gaussian_mixture.model import GaussianMixture
from ..families.incomplete_normal.model import IncompleteNormal
from ..families.regression_mixture.model import RegressionMixture
from ..numerics.arrays import Array, unit
from .subject import Options, Subject, Variant

#: What may be done to the data. Under the first three a step is usually well defined.
FLAWS = ("none", "repeated rows", "outlier")
DEGENERACIES = (
    "few values",
    "constant column",
    "collinear columns",
    "identical rows",
    "tiny sample",
    "remote outlier",
    "stranded component",
)


@dataclass(frozen=True)
class Recipe:
    """One case of a law. Its axes set some of these fields, and the rest keep these values."""

    subject: Subject
    variant: Variant
    options: str = ""
    components: int = 2
    dimensions: int = 2
    rows: int = 200
    #: Between neighbouring components, and from the truth to the start, in standard deviations.
    separation: float = 4.0
    offset: float = 0.5
    #: The largest weight over the smallest, and the same for the eigenvalues of a covariance.
    imbalance: float = 2.0
    elongation: float = 4.0
    flaw: str = "none"
    shift: float = 0.0
    scale: float = 1.0
    #: Steps to take, or the iteration limit of a fit.
    steps: int = 1

    @property
    def keywords(self) -> Options:
        return self.variant.options[self.options or next(iter(self.variant.options))]

    @property
    def model(self) -> FreeModel:
        if self.variant.model == GaussianMixture.name:
            return GaussianMixture(self.components, self.dimensions, self.variant.covariance_type)
        if self.variant.model == RegressionMixture.name:
            return RegressionMixture(self.components, self.dimensions)
        return IncompleteNormal(self.dimensions)


def draw(recipe: Recipe, rng: np.random.Generator) -> tuple[Array, Parameters, Parameters]:
    """The data, the parameters that they were drawn from, and a start."""
    model = recipe.model
    truth = _truth(recipe, model, rng)
    data = model.sample(rng, model.pack(truth), recipe.rows, 1)[0]
    data = data[np.isfinite(data).any(axis=1)]
    start = {name: _disturbed(recipe, name, values, rng) for name, values in truth.items()}
    if recipe.flaw == "stranded component":
        next(start[name] for name in ("means", "intercepts", "mean") if name in start)[-1] += 1e3
    scales = np.full(data.shape[1], recipe.scale)
    units = Units(recipe.shift * scales, scales)
    data = units.shift + units.scale * _flawed(recipe, data, rng)
    return data, model.convert(truth, units), model.convert(start, units)


def _truth(recipe: Recipe, model: FreeModel, rng: np.random.Generator) -> Parameters:
    k, d = recipe.components, recipe.dimensions
    weights = np.geomspace(1, 1 / recipe.imbalance, k) * rng.uniform(0.8, 1.2, k)
    # A component with fewer rows than this mostly collapses, and the case would be wasted.
    weights = rng.permutation(np.maximum(weights / weights.sum(), 2 * (d + 2) / recipe.rows))
    weights /= weights.sum()
    places = recipe.separation * (rng.permutation(k) - (k - 1) / 2)
    if isinstance(model, RegressionMixture):
        slopes, variances = rng.standard_normal((k, d)) / np.sqrt(d), rng.uniform(0.6, 1.4, k)
        return {"weights": weights, "intercepts": places, "slopes": slopes, "variances": variances}
    spectra = np.geomspace(1, 1 / recipe.elongation, d) * rng.uniform(0.6, 1.4, (k, d))
    # Roughly aligned, since thin components that cross would hardly overlap.
    wobble = rng.standard_normal((k, d, d)) / np.sqrt(recipe.elongation)
    axes = np.linalg.qr(rng.standard_normal((d, d)) + wobble)[0]
    full = _symmetric((axes * spectra[:, None]) @ axes.swapaxes(1, 2))
    if isinstance(model, IncompleteNormal):
        return {"mean": rng.standard_normal(d), "covariance": full[0]}
    kind = recipe.variant.covariance_type
    forms = {"full": full, "tied": full[0], "diag": spectra, "spherical": spectra[:, 0]}
    # In a row along one direction, and a little off it, in units of the components' own shape.
    means = np.outer(places, unit(rng.standard_normal(d))) + 0.1 * rng.standard_normal((k, d))
    shapes = {"diag": np.diag(spectra[0]), "spherical": spectra[0, 0] * np.eye(d)}
    means = means @ np.linalg.cholesky(shapes.get(kind, full[0])).T
    return {"weights": weights, "means": means, "covariances": forms[kind]}


def _symmetric(matrices: Array) -> Array:
    return (matrices + matrices.swapaxes(-1, -2)) / 2


def _disturbed(recipe: Recipe, name: str, values: Array, rng: np.random.Generator) -> Array:
    noise = recipe.offset * rng.standard_normal(values.shape)
    if name in ("means", "mean", "intercepts", "slopes"):
        thinness = recipe.elongation if name == "means" else 1.0
        return values + noise / math.sqrt(recipe.dimensions * thinness)
    if name.startswith("covariance") and recipe.variant.covariance_type in ("full", "tied"):
        roots = np.linalg.cholesky(values)
        bend = roots @ np.tanh(noise) / np.sqrt(recipe.dimensions)
        return _symmetric(0.8 * values + 0.5 * bend @ bend.swapaxes(-1, -2))
    values = values * np.exp(np.tanh(noise / 2))
    return values / values.sum() if name == "weights" else values


def _flawed(recipe: Recipe, data: Array, rng: np.random.Generator) -> Array:
    if recipe.flaw == "repeated rows":
        third = len(data) // 3
        data[:third] = data[len(data) - third :]
    elif recipe.flaw.endswith("outlier"):
        direction = unit(rng.standard_normal(data.shape[1:]))
        data[-1] += (20 if recipe.flaw == "outlier" else 500) * direction
    elif recipe.flaw == "few values":
        data = np.sign(data)
    elif recipe.flaw == "constant column":
        data[:, -1] = 1.0
    elif recipe.flaw == "collinear columns":
        data[:, -1] = 2 * data[:, 0]
    elif recipe.flaw == "identical rows":
        data[:] = np.nan_to_num(data[0])
    elif recipe.flaw == "tiny sample":
        data = data[: rng.integers(1, recipe.components + 3)]
    return data
