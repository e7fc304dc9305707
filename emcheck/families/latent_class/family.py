"""How latent classes take users' data and fits."""

import numpy as np

from ...numerics.arrays import Array
from ..categories import CategoricalFamily, coded
from ..free import Units
from ..observations import Observations
from ..pictures import Picture, Scene
from ..repeats import with_repeats_counted
from .model import LatentClass
from .picture import profiles_picture


class LatentClasses(CategoricalFamily):
    model_class = LatentClass
    parameter_names = ("weights", "probabilities")
    accepts = ("categories", "counts", "missing cells")

    def prepare(
        self, model: LatentClass, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        observations = coded(model, observations)
        blank = np.asarray(np.isnan(observations.values).all(axis=1))
        observations = observations.without_rows(blank, "with every cell missing")
        return super().prepare(model, with_repeats_counted(observations), fitted)

    def picture(self, model: LatentClass, scene: Scene) -> Picture:
        return profiles_picture(model, scene)


FAMILY = LatentClasses()
