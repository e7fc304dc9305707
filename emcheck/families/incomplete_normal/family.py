"""How a normal with missing cells takes users' data."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...models.named import build_model
from ...numerics.arrays import Array
from ..free import FreeModel, ParametricModel, Units
from ..observations import Observations
from ..pictures import Picture, Scene, normals_picture
from ..protocol import ModelFamily
from .model import IncompleteNormal


class IncompleteNormals(ModelFamily):
    model_class = IncompleteNormal
    parameter_names = ("mean", "covariance")
    accepts = ("response", "missing cells")

    def model(self, width: int, response: int | None = None, **options: Any) -> FreeModel:
        if options.pop("components", None) not in (None, 1):
            raise InputError("incomplete-normal is one normal, and has no components")
        name = IncompleteNormal.name
        return build_model(name, IncompleteNormal, options, dimensions=width, response=response)

    def prepare(
        self, model: IncompleteNormal, observations: Observations, fitted: bool
    ) -> tuple[Observations, Array, Units]:
        observations = observations.overlapping().noting_rounding()
        if not fitted:
            observations.refuse_constant()
        return observations, *observations.standardised(common_scale=False)

    def default_starts(self, model: ParametricModel, rows: int) -> int:
        return 5

    def picture(self, model: IncompleteNormal, scene: Scene) -> Picture:
        """On the response, and on the columns that miss the most cells."""
        interest = np.isnan(scene.rows).mean(axis=0)
        if model.response is not None:
            interest[model.response] = np.inf
        pair = np.argsort(-interest, kind="stable")[:2].tolist()
        named = (model.unpack(theta[None]) for theta in scene.thetas)
        fits = [(np.ones(1), each["mean"], each["covariance"]) for each in named]
        return normals_picture(scene, fits, sorted(pair) if model.response is None else pair[::-1])


FAMILY = IncompleteNormals()
