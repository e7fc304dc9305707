"""How a mixture of regressions takes users' data."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...models.named import build_model
from ...numerics.arrays import Array
from ..free import FreeModel, Units
from ..observations import Observations
from ..pictures import Picture, Scene, scatter
from ..protocol import ModelFamily
from .model import RegressionMixture


class RegressionMixtures(ModelFamily):
    model_class = RegressionMixture
    parameter_names = ("weights", "intercepts", "slopes", "variances")
    accepts = ("response",)

    def model(self, width: int, response: int | None = None, **options: Any) -> FreeModel:
        return build_model(RegressionMixture.name, RegressionMixture, options, covariates=width - 1)

    def prepare(
        self, model: RegressionMixture, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        if observations.response is None:
            raise InputError("regression-mixture needs a response (--response COLUMN)")
        response_first = sorted(range(model.width), key=observations.response.__ne__)
        observations = observations.keeping(response_first)
        observations.refuse_constant()
        z, units = observations.standardised(common_scale=False)
        if not fitted:
            observations.refuse_few_distinct_rows(model.components)
        observations.refuse_collinear(z, regression=True)
        return observations.noting_rounding(model.modelled_columns), z, units

    def picture(self, model: RegressionMixture, scene: Scene) -> Picture:
        """Against the covariate with the steepest slope."""
        fits = [model.unpack(theta) for theta in scene.thetas]
        column = int(np.abs(fits[0]["slopes"]).max(axis=0).argmax())
        x = np.quantile(scene.rows[:, 1 + column], [0, 1])
        ends = (fit["intercepts"][:, None] + fit["slopes"][:, column, None] * x for fit in fits)
        curves = [[np.column_stack([x, y]) for y in lines] for lines in ends]
        caption = "Each line is a component's regression"
        caption += ", with the other covariates at their means." if model.covariates > 1 else "."
        return scatter(scene, [1 + column, 0], curves, caption)


FAMILY = RegressionMixtures()
