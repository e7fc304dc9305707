"""How a categorical chain takes users' data and fits."""

from typing import Any

import numpy as np

from ...numerics.arrays import Array
from ..categories import CategoricalFamily, coded
from ..chain_family import ChainFamily, refuse_unfit_sequences
from ..chain_picture import chain_picture
from ..free import Parameters, Units
from ..observations import Observations
from ..pictures import Picture, Scene
from .model import CategoricalHMM


class CategoricalChains(CategoricalFamily, ChainFamily):
    model_class = CategoricalHMM
    parameter_names = ("initial", "transitions", "probabilities")
    accepts = (*ChainFamily.accepts, "categories")
    hmmlearn_class = "CategoricalHMM"
    emission_attributes = (("probabilities", "emissionprob_", "e"),)

    def emission_options(self, estimator: Any, parameters: Parameters) -> dict[str, Any]:
        shape = parameters["probabilities"].shape
        prior = np.full(shape, np.subtract(estimator.emissionprob_prior, 1.0))
        return {"values": (tuple(range(shape[-1])),), "prior": prior if prior.any() else None}

    def prepare(
        self, model: CategoricalHMM, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        refuse_unfit_sequences(model, observations, partial=True)
        return super().prepare(model, coded(model, observations), fitted)

    def picture(self, model: CategoricalHMM, scene: Scene) -> Picture:
        return chain_picture(model, scene, categories=model.labels)


FAMILY = CategoricalChains()
