"""How a mixture of regressions takes users' data."""

from typing import Any

from ...errors import InputError
from ...models.named import build_model
from ...numerics.arrays import Array
from ..free import FreeModel, Units
from ..inputs import listed
from ..observations import Observations
from ..pictures import Picture, Scene
from ..protocol import ModelFamily
from .model import RegressionMixture
from .picture import collapsing_line, lines_picture, rows_on_line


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
        return lines_picture(model, scene)

    def collapse_advice(self, model: RegressionMixture, scene: Scene) -> str | None:
        if (k := collapsing_line(model, scene)) is None:
            return None
        rows = rows_on_line(model, scene, k)
        otherwise = " Otherwise fit fewer components." if model.components > 1 else ""
        return (
            f"The line of component {k + 1} passes through {rows:,} rows exactly. If "
            f"{listed(scene.columns, [0])} was filled in, capped or computed in those rows, leave "
            f"them out.{otherwise}"
        )


FAMILY = RegressionMixtures()
