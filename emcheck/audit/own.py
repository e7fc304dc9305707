"""The adapter for emcheck's own free models."""

from collections.abc import Sequence
from typing import Any

from ..engine.em import run_em
from ..engine.fixed_point import Ending, fixed_point
from ..errors import InputError
from ..families import family_named
from ..families.auditing import Keywords, audited_families
from ..families.free import FreeModel, Parameters
from ..numerics.arrays import Array


def _model(data: Array, start: Parameters, options: Keywords) -> FreeModel:
    family, given = family_named(options["model"]), {k: options[k] for k in options if k != "model"}
    return family.model(data.shape[1], **family.options_of(start, data, **given))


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
        model = _model(data, start, options)
        theta = model.pack(start)
        for count in counts:
            theta = run_em(model, data, theta, count).final
        # A batch marks a collapsed data set this way, so as not to lose the others.
        if not model.admits(theta[None])[0]:
            raise InputError("EM left the parameter space")
        return model.unpack(theta)

    def fit(self, data: Array, start: Parameters, limit: int, **options: Any) -> dict[str, Any]:
        model = _model(data, start, options)
        found = fixed_point(model, data, model.pack(start), max_steps=limit)
        if found.status is Ending.COLLAPSED:
            raise InputError("EM collapsed")
        report = {
            **model.unpack(found.theta),
            "converged": found.status is Ending.CONVERGED,
            "log_likelihood": len(data) * found.log_likelihood,
        }
        if posterior := getattr(model, "posterior", None):
            report["responsibilities"] = posterior(found.theta[None], data[None])[0]
        return report

    def log_likelihood(self, data: Array, parameters: Parameters, **options: Any) -> float:
        model = _model(data, parameters, options)
        return len(data) * float(model.log_likelihood(model.pack(parameters)[None], data[None])[0])
