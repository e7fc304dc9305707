"""How a Gaussian mixture takes users' data and fits."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..normal_family import NormalFamily
from ..normal_pictures import Normals, NormalsView
from ..pictures import Picture, Scene
from ..protocol import Fit
from .estimator import ScikitLearnFit
from .model import GaussianMixture
from .stored import from_mclust, from_mixtools


class GaussianMixtures(NormalFamily):
    model_class = GaussianMixture
    parameter_names = ("weights", "means", "covariances")
    accepts = ("counts",)

    def translate(self, stored: Mapping[str, Any]) -> dict[str, Any] | None:
        if {"pro", "mean", "variance"} <= stored.keys():
            return from_mclust(stored)
        return from_mixtools(stored) if {"lambda", "mu", "sigma"} <= stored.keys() else None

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
