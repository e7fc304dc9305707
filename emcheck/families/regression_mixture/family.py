"""How a mixture of regressions takes users' data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...errors import InputError
from ...models.named import build_model
from ...numerics.arrays import Array
from ..free import FreeModel, Units
from ..inputs import as_floats, listed, looks_estimated
from ..observations import Observations
from ..pictures import Picture, Scene
from ..protocol import Fit, ModelFamily
from .model import RegressionMixture
from .picture import collapsing_line, lines_picture, rows_on_line


class RegressionMixtures(ModelFamily):
    model_class = RegressionMixture
    parameter_names = ("weights", "intercepts", "slopes", "variances")
    accepts = ("response", "counts")

    def model(self, width: int, response: int | None = None, **options: Any) -> FreeModel:
        return build_model(RegressionMixture.name, RegressionMixture, options, covariates=width - 1)

    def translate(self, stored: Mapping[str, Any]) -> dict[str, Any] | None:
        """mixtools' ``regmixEM``, whose beta has a column for each component."""
        if not {"lambda", "beta", "sigma"} <= stored.keys():
            return None
        weights, beta, sigma = (
            as_floats(stored[name], name) for name in ("lambda", "beta", "sigma")
        )
        if beta.ndim != 2 or len(beta) < 2:
            raise InputError("beta needs a column for each component: its intercept, then slopes")
        return dict(
            zip(self.parameter_names, (weights, beta[0], beta[1:].T, sigma**2), strict=True)
        )

    def options_of(
        self, parameters: Mapping[str, Any], rows: Array, **given: Any
    ) -> dict[str, Any]:
        options = super().options_of(parameters, rows, **given)
        if {"weights", "variances"} <= parameters.keys():
            one = as_floats(parameters["variances"], "variances").size == 1
            if one and as_floats(parameters["weights"], "weights").size > 1:
                options.setdefault("covariance_type", "tied")
        return options

    def fit_of(self, parameters: Mapping[str, Any], rows: Array, **given: Any) -> Fit:
        """A shared variance is often stored once for each component."""
        variances = as_floats(parameters.get("variances", []), "variances").ravel()
        if (
            len(variances) < 2
            or np.ptp(variances)
            or given.get("covariance_type", "tied") != "tied"
        ):
            return super().fit_of(parameters, rows, **given)
        shared = {**parameters, "variances": variances[:1]}
        if "covariance_type" in given:
            return super().fit_of(shared, rows, **given)
        slopes = np.atleast_1d(as_floats(parameters.get("slopes", 0), "slopes"))
        intercepts = as_floats(parameters.get("intercepts", 0), "intercepts")
        alike = not (np.ptp(slopes, axis=0).any() or np.ptp(intercepts))  # as at a saddle
        if alike or not looks_estimated(variances):
            return super().fit_of(parameters, rows, **given)
        note = (
            "The variances are exactly equal, so the model with one variance was diagnosed. If "
            "they are only a start, give covariance_type as full."
        )
        return Fit(self, self.options_of(shared, rows, **given), shared, notes=(note,))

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
