"""How a Gaussian mixture takes users' data and fits."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...numerics.arrays import Array
from ..free import Units
from ..inputs import as_floats, listed
from ..normal_pictures import Normals, NormalsView
from ..observations import Observations
from ..pictures import Picture, Scene
from ..protocol import Fit, ModelFamily
from .estimator import ScikitLearnFit
from .model import GaussianMixture
from .stored import from_mclust, from_mixtools, reduced, type_by_shape, type_by_values


class GaussianMixtures(ModelFamily):
    model_class = GaussianMixture
    parameter_names = ("weights", "means", "covariances")
    accepts = ("counts",)

    def options_of(
        self, parameters: Mapping[str, Any], rows: Array, **given: Any
    ) -> dict[str, Any]:
        options = super().options_of(parameters, rows, **given)
        if "covariance_type" not in given and {"weights", "covariances"} <= parameters.keys():
            shape = as_floats(parameters["covariances"], "covariances").shape
            kind = type_by_shape(shape, options["components"], rows.shape[1])
            options["covariance_type"] = kind
        return options

    def translate(self, stored: Mapping[str, Any]) -> dict[str, Any] | None:
        if {"pro", "mean", "variance"} <= stored.keys():
            return from_mclust(stored)
        return from_mixtools(stored) if {"lambda", "mu", "sigma"} <= stored.keys() else None

    def fit_of(self, parameters: Mapping[str, Any], rows: Array, **given: Any) -> Fit:
        """Many programs store a whole matrix for each component, whatever the type."""
        if not parameters.keys() >= set(self.parameter_names):
            return super().fit_of(parameters, rows, **given)
        weights, means, each = (as_floats(parameters[name], name) for name in self.parameter_names)
        shape = (weights.size, rows.shape[1], rows.shape[1])
        if each.shape != shape and not (shape[1] == 1 and each.size == weights.size > 0):
            return super().fit_of(parameters, rows, **given)
        each, notes = each.reshape(shape), []
        if (kind := given.get("covariance_type")) is None:
            # Equal components, as at a saddle, have equal covariances under any type.
            alike = weights.size > 1 and not np.ptp(np.atleast_1d(means), axis=0).any()
            if (kind := "full" if alike else type_by_values(each)) != "full":
                notes.append(
                    f"The covariances are exactly of type {kind}, so that model was diagnosed. If "
                    "they are only a start, give covariance_type."
                )
        if (named := reduced(each, kind)) is None:
            raise InputError(f"these {weights.size} covariance matrices are not of type {kind}")
        options = {"components": weights.size, **given, "covariance_type": kind}
        return Fit(self, options, {**parameters, "covariances": named}, notes=tuple(notes))

    def read(self, estimator: Any) -> Fit | None:
        kind = type(estimator).__name__
        if hasattr(estimator, "weight_concentration_prior_type"):
            raise InputError(f"{kind} is fitted by variational inference, not by EM")
        if not all(hasattr(estimator, name) for name in ("covariance_type", "reg_covar")):
            return None
        if not hasattr(estimator, "covariances_"):
            raise InputError(f"this {kind} has not been fitted")
        estimator = copy.deepcopy(estimator)
        named = {name: getattr(estimator, f"{name}_") for name in self.parameter_names}
        options = {
            "components": len(named["weights"]),
            "covariance_type": estimator.covariance_type,
            "reg_covar": float(estimator.reg_covar),
        }
        return ScikitLearnFit(self, options, named, estimator)

    def prepare(
        self, model: GaussianMixture, observations: Observations, fitted: bool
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

    def picture(self, model: GaussianMixture, scene: Scene) -> Picture:
        """On the two columns that separate the components best."""
        view = _view(model, scene)

        def classify(rows: NDArray[np.intp]) -> NDArray[np.intp]:
            posterior = model.posterior(scene.theta[None], scene.data.rows[None, rows])
            return np.asarray(posterior[0].argmax(axis=1))

        return view.picture(view.fit.weights @ view.fit.means**2, classify)

    def collapse_advice(self, model: GaussianMixture, scene: Scene) -> str | None:
        remedies = ["fit fewer components"] if model.components > 1 else []
        if model.components > 1 and model.covariance_type != "tied":
            remedies.append("give them one covariance (--covariance tied)")
        return _view(model, scene).collapse_advice(", or ".join(remedies) or "drop the column")


def _view(model: GaussianMixture, scene: Scene) -> NormalsView:
    return NormalsView(scene, lambda theta: Normals(*model.parts(theta)))


FAMILY = GaussianMixtures()
