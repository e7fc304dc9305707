"""How mixtures and chains of normals take users' data and covariances."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .covariances import KINDS, Covariances
from .free import Units
from .gaussian_emissions import GaussianEmissions
from .inputs import as_floats, listed, looks_estimated
from .observations import Observations
from .protocol import Fit, ModelFamily

OWN_MODEL = "diagnose it as a model of your own, from its step and log-likelihood"


class NormalFamily(ModelFamily):
    """Its first parameter has an entry for each component, and its last two are the normals'."""

    def options_of(
        self, parameters: Mapping[str, Any], rows: Array, **given: Any
    ) -> dict[str, Any]:
        options = super().options_of(parameters, rows, **given)
        if (
            "covariance_type" not in given
            and "components" in options
            and "covariances" in parameters
        ):
            shape = as_floats(parameters["covariances"], "covariances").shape
            kind = type_by_shape(shape, options["components"], rows.shape[1])
            options["covariance_type"] = kind
        return options

    def fit_of(self, parameters: Mapping[str, Any], rows: Array, **given: Any) -> Fit:
        """Many programs store a whole matrix for each component, whatever the type."""
        if not parameters.keys() >= set(self.parameter_names):
            return super().fit_of(parameters, rows, **given)
        shares, *_, means, each = (as_floats(parameters[n], n) for n in self.parameter_names)
        shape = (shares.size, rows.shape[1], rows.shape[1])
        if each.shape != shape and not (shape[1] == 1 and each.size == shares.size > 0):
            return super().fit_of(parameters, rows, **given)
        each, notes = each.reshape(shape), []
        if (kind := given.get("covariance_type")) is None:
            # Equal components, as at a saddle, have equal covariances under any type.
            alike = shares.size > 1 and not np.ptp(np.atleast_1d(means), axis=0).any()
            if (kind := "full" if alike else type_by_values(each)) != "full":
                notes.append(
                    f"The covariances are exactly of type {kind}, so that model was diagnosed. If "
                    "they are only a start, give covariance_type."
                )
        if (named := reduced(each, kind)) is None:
            raise InputError(f"these {shares.size} covariance matrices are not of type {kind}")
        options = {"components": shares.size, **given, "covariance_type": kind}
        return Fit(self, options, {**parameters, "covariances": named}, notes=tuple(notes))

    def prepare(
        self, model: GaussianEmissions, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        unbounded = not (fitted or model.reg_covar)
        if unbounded:
            observations.refuse_constant()
        elif constant := observations.constant_columns():
            names = listed(observations.columns, constant)
            observations = observations.noting(f"There is only one value in {names}.")
        z, units = observations.standardised(common_scale=model.covariance_type == "spherical")
        if not fitted:
            observations.refuse_few_distinct_rows(model.components)
        if unbounded and not model.form.diagonal:
            observations.refuse_collinear(z, regression=False)
        return observations.noting_rounding(), z, units


def type_by_shape(shape: tuple[int, ...], components: int, d: int) -> str:
    if d == 1:  # three of the four types are the same model
        return "tied" if np.prod(shape) == 1 and components > 1 else "full"
    shapes = {kind: Covariances(kind, components, d).shape for kind in KINDS}
    matches = [kind for kind in KINDS if shapes[kind] == shape]
    if len(matches) > 1:
        raise InputError(f"covariances of shape {shape} may be tied or diag; give covariance_type")
    if not matches:
        options = ", ".join(f"{expected} if {kind}" for kind, expected in shapes.items())
        raise InputError(f"covariances has shape {shape}; these data need {options}")
    return matches[0]


def type_by_values(each: Array) -> str:
    """The type that a matrix for each component shows, which no unconstrained fit would."""
    if not (looks_estimated(each) and np.isfinite(each).all()):
        return "full"
    (k, d, _), found = each.shape, [kind for kind in KINDS if reduced(each, kind) is not None]
    tied, diagonal = k > 1 and "tied" in found, d > 1 and "diag" in found
    if diagonal and not tied and "spherical" in found:
        return "spherical"
    if tied and not diagonal:
        return "tied"
    if k > 1 and d > 1 and _share_a_feature(each, diagonal):
        raise InputError(
            "these covariances share a volume, a shape or an orientation, a constraint that "
            f"emcheck's step lacks; {OWN_MODEL}. If they are only a start, give covariance_type"
        )
    return "diag" if diagonal else "full"


def _share_a_feature(each: Array, diagonal: bool) -> bool:
    spectra = np.log(np.abs(np.linalg.eigvalsh(each)) + 1e-300)
    volumes = spectra.mean(axis=1, keepdims=True)
    each = each / np.abs(each).max()
    products = each @ each[0]
    twist = np.abs(products - products.swapaxes(1, 2)).max() / np.abs(products).max()
    spreads = np.sqrt(np.abs(np.diagonal(each[0])))
    aligned = not diagonal and twist < 1e-9 * spreads.min() / spreads.max()
    return bool(aligned or min(np.ptp(volumes), np.ptp(spectra - volumes, axis=0).max()) < 1e-9)


def reduced(each: Array, kind: str) -> Array | None:
    """A matrix for each component in the shape of type ``kind``, if they are of that type."""
    variances, eye = np.diagonal(each, axis1=1, axis2=2), np.eye(each.shape[1])
    named, whole = {
        "tied": (each[0], each[:1]),
        "diag": (variances, variances[..., None] * eye),
        "spherical": (variances[:, 0], variances[:, :1, None] * eye),
    }.get(kind, (each, each))
    return named if np.allclose(each, whole, rtol=1e-12, atol=0) else None
