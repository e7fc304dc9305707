"""How a Poisson mixture takes users' data."""

from ...numerics.arrays import Array
from ..free import Units
from ..observations import Observations
from ..pictures import Picture, Scene
from ..protocol import ModelFamily
from ..repeats import with_repeats_counted
from .model import PoissonMixture
from .picture import frequencies_picture


class PoissonMixtures(ModelFamily):
    model_class = PoissonMixture
    parameter_names = ("weights", "rates")
    accepts = ("counts",)

    def prepare(
        self, model: PoissonMixture, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        model.check_values(observations.values, observations.columns)
        return super().prepare(model, with_repeats_counted(observations), fitted)

    def picture(self, model: PoissonMixture, scene: Scene) -> Picture:
        return frequencies_picture(model, scene)


FAMILY = PoissonMixtures()
