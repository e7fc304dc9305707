"""How a Poisson chain takes users' data and fits."""

from typing import Any

import numpy as np

from ...numerics.arrays import Array
from ..chain_family import ChainFamily, refuse_unfit_sequences
from ..free import Parameters, Units
from ..observations import Observations
from .model import PoissonHMM


class PoissonChains(ChainFamily):
    model_class = PoissonHMM
    parameter_names = ("initial", "transitions", "rates")
    hmmlearn_class = "PoissonHMM"
    emission_attributes = (("rates", "lambdas_", "l"),)

    def emission_options(self, estimator: Any, parameters: Parameters) -> dict[str, Any]:
        prior = np.asarray(estimator.lambdas_prior), np.asarray(estimator.lambdas_weight)
        return {"prior": prior if any(map(np.any, prior)) else None}

    def prepare(
        self, model: PoissonHMM, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        refuse_unfit_sequences(model, observations)
        model.check_values(observations.values, observations.columns)
        return super().prepare(model, observations, fitted)


FAMILY = PoissonChains()
