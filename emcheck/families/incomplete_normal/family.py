"""How a normal with missing cells takes users' data."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...models.named import build_model
from ...numerics.arrays import Array
from ..free import FreeModel, ParametricModel, Units
from ..inputs import listed
from ..normal_pictures import Normals, NormalsView
from ..observations import Observations
from ..pictures import Picture, Scene
from ..protocol import ModelFamily
from .model import IncompleteNormal


class IncompleteNormals(ModelFamily):
    model_class = IncompleteNormal
    parameter_names = ("mean", "covariance")
    accepts = ("response", "missing cells", "counts")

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
        interest = np.isnan(scene.data.rows).mean(axis=0)
        if model.response is not None:
            interest[model.response] = np.inf
        return _view(model, scene).picture(interest, np.zeros_like)

    def collapse_advice(self, model: IncompleteNormal, scene: Scene) -> str | None:
        view = _view(model, scene)
        if view.collapse is None:
            return None
        columns = sorted(view.collapse.columns)
        names = listed(scene.columns, columns)
        if len(columns) == 1:
            return f"Leave out {names}, which does not vary."
        together = int((~np.isnan(scene.data.rows[:, columns])).all(axis=1).sum())
        return (
            f"{names} are observed together in {together:,} of the rows, and one is a linear "
            "function of the rest there. Leave one of them out, or add rows that have them all."
        )


def _view(model: IncompleteNormal, scene: Scene) -> NormalsView:
    def normal(theta: Array) -> Normals:
        return Normals(np.ones(1), *model.unpack(theta[None]).values())

    return NormalsView(scene, normal)


FAMILY = IncompleteNormals()
