"""How a Poisson mixture takes users' data."""

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array
from ..free import Units
from ..observations import Observations
from ..protocol import ModelFamily
from .model import PoissonMixture


class PoissonMixtures(ModelFamily):
    model_class = PoissonMixture
    parameter_names = ("weights", "rates")

    def prepare(
        self, model: PoissonMixture, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        values = observations.values
        for row, column in np.argwhere((values < 0) | (values % 1 != 0)):
            raise InputError(
                f"poisson-mixture needs whole numbers from 0, but row {row + 1} of column "
                f"{observations.columns[column]!r} is {values[row, column]:g}"
            )
        return super().prepare(model, observations, fitted)


FAMILY = PoissonMixtures()
