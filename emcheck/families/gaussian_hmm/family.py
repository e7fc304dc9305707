"""How a Gaussian chain takes users' data and fits."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array
from ..chain_family import ChainFamily, refuse_unfit_sequences
from ..chain_picture import chain_picture
from ..free import Parameters, Units
from ..gaussian_emissions import GaussianEmissions
from ..normal_family import NormalFamily
from ..normal_pictures import Normals, NormalsView
from ..observations import Observations
from ..pictures import Picture, Scene
from .model import GaussianHMM, NormalPrior

_SWAMPED = 0.1


class GaussianChains(NormalFamily, ChainFamily):
    model_class = GaussianHMM
    parameter_names = ("initial", "transitions", "means", "covariances")
    hmmlearn_class = "GaussianHMM"
    # The public covars_ spells every type out as full matrices, and cannot be set from them.
    emission_attributes = (("means", "means_", "m"), ("covariances", "_covars_", "c"))

    def emission_options(self, estimator: Any, parameters: Parameters) -> dict[str, Any]:
        """hmmlearn's ``min_covar`` enters only its start, so it has no part here."""
        if "c" in estimator.params and "m" not in estimator.params:
            raise InputError(
                "with 'c' but not 'm' in params, hmmlearn does not gather the sums that its "
                "covariances need, so its step is not EM; add 'm', or take 'c' out"
            )
        kind, covariances = estimator.covariance_type, parameters["covariances"]
        if kind == "spherical":
            parameters["covariances"] = covariances.reshape(len(covariances), -1).mean(axis=1)
        discounted = parameters["means"].shape[-1] if kind in ("full", "tied") else 1
        prior = NormalPrior(
            np.asarray(estimator.means_prior, dtype=float),
            np.asarray(estimator.means_weight, dtype=float),
            np.asarray(estimator.covars_prior, dtype=float),
            max(0.0, estimator.covars_weight - discounted),
        )
        acts = prior.mean_rows.any() or prior.squares.any() or prior.spread_rows
        return {"covariance_type": kind, "prior": prior if acts else None}

    def prepare(
        self, model: GaussianEmissions, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        refuse_unfit_sequences(model, observations)
        seen = replace(
            observations, values=observations.values[~np.isnan(observations.values[:, 0])]
        )
        seen, _, units = super().prepare(model, seen, fitted)
        if isinstance(model, GaussianHMM) and model.prior:
            share = model.prior.squares.max() / (len(seen.values) * units.scale**2)
            if share.max() > _SWAMPED:
                seen = seen.noting(
                    f"covars_prior is {share.max():.0%} of the whole sum of squares of "
                    f"{seen.columns[share.argmax()]!r}, which can widen a small state until it is "
                    "empty. Rescale the columns, or set it to 0."
                )
        z = (observations.values - units.shift) / units.scale
        return replace(observations, notes=seen.notes), z, units

    def picture(self, model: GaussianHMM, scene: Scene) -> Picture:
        found = _view(model, scene).collapse
        return chain_picture(model, scene, collapse=found and (found.component, found.columns[0]))

    def collapse_advice(self, model: GaussianHMM, scene: Scene) -> str | None:
        return _view(model, scene).collapse_advice("fit fewer states")


def _view(model: GaussianHMM, scene: Scene) -> NormalsView:
    def normals(theta: Array) -> Normals:
        return Normals(model.support(scene.theta, scene.data) / scene.data.n, *model.normals(theta))

    return NormalsView(scene, normals, model.noun)


FAMILY = GaussianChains()
