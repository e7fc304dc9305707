"""The adapter for emcheck's own free models."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..engine.fixed_point import Ending, accelerated_em
from ..errors import InputError
from ..families.auditing import audited_families
from ..families.free import Dataset, FreeModel, Parameters
from ..numerics.arrays import Array


def _posed(
    data: Array, start: Parameters, options: dict[str, Any]
) -> tuple[FreeModel, Dataset, Array]:
    """The model, its data and θ."""
    lengths = options.pop("lengths", None)
    model = audited_families()[options.pop("model")].own_model(data, start, options)
    theta = model.pack(
        {name: np.resize(start[name], shape) for name, shape in model.shapes.items()}
    )
    return model, Dataset(data.astype(float), None, lengths and np.array(lengths)), theta


class OwnModels:
    options = tuple(
        {"model": name, **options}
        for name, family in audited_families().items()
        for options in family.own_options
    )

    def step(self, data: Array, start: Parameters, **options: Any) -> Parameters:
        return self.iterate(data, start, [1], **options)

    def iterate(
        self, data: Array, start: Parameters, counts: Sequence[int], **options: Any
    ) -> Parameters:
        model, dataset, theta = _posed(data, start, options)
        sweep = model.sweep_on(dataset)
        for _ in range(sum(counts)):
            theta = sweep(theta[None])[0][0]
            # A batch marks a collapsed data set this way, so as not to lose the others.
            if not model.admits(theta[None])[0]:
                raise InputError("EM left the parameter space")
        return model.unpack(theta)

    def fit(self, data: Array, start: Parameters, limit: int, **options: Any) -> dict[str, Any]:
        model, dataset, theta = _posed(data, start, options)
        found = accelerated_em(model.sweep_on(dataset), theta, limit, model.boundary)
        if found.status is Ending.COLLAPSED:
            raise InputError("EM collapsed")
        report = {
            **model.unpack(found.theta),
            "converged": found.status is Ending.CONVERGED,
            "log_likelihood": len(data) * found.log_likelihood,
        }
        if posterior := getattr(model, "posterior", None):
            report["responsibilities"] = posterior(found.theta[None], dataset.rows[None])[0]
        return report

    def log_likelihood(self, data: Array, parameters: Parameters, **options: Any) -> float:
        model, dataset, theta = _posed(data, parameters, options)
        return len(data) * float(model.sweep_on(dataset)(theta[None])[1][0])
