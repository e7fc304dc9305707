"""The adapter for emcheck's own free models."""

from collections.abc import Sequence
from typing import Any

from ...diagnosis.problem import MODELS
from ...engine.em import run_em
from ...engine.fixed_point import Ending, fixed_point
from ...errors import InputError
from ...families.covariances import KINDS
from ...families.free import FreeModel, Parameters
from ...families.gaussian_mixture.model import GaussianMixture
from ...families.incomplete_normal.model import IncompleteNormal
from ...families.mixture import Mixture
from ...families.regression_mixture.model import RegressionMixture
from ...numerics.arrays import Array


def _model(start: Parameters, options: dict[str, Any]) -> FreeModel:
    if "means" in start:
        components, d = start["means"].shape
        return GaussianMixture(components, d, options["covariance_type"], options["reg_covar"])
    if "slopes" in start:
        return RegressionMixture(*start["slopes"].shape)
    return IncompleteNormal(len(start["mean"]))


class OwnModels:
    options = (
        *({"covariance_type": kind, "reg_covar": ridge} for kind in KINDS for ridge in (0.0, 0.1)),
        *({"model": name} for name in MODELS if name != GaussianMixture.name),
    )

    def step(self, data: Array, start: Parameters, **options: Any) -> Parameters:
        return self.iterate(data, start, [1], **options)

    def iterate(
        self, data: Array, start: Parameters, counts: Sequence[int], **options: Any
    ) -> Parameters:
        model = _model(start, options)
        theta = model.pack(start)
        for count in counts:
            theta = run_em(model, data, theta, count).final
        # A batch marks a collapsed data set this way, so as not to lose the others.
        if not model.admits(theta[None])[0]:
            raise InputError("EM left the parameter space")
        return model.unpack(theta)

    def fit(self, data: Array, start: Parameters, limit: int, **options: Any) -> dict[str, Any]:
        model = _model(start, options)
        found = fixed_point(model, data, model.pack(start), max_steps=limit)
        if found.status is Ending.COLLAPSED:
            raise InputError("EM collapsed")
        report = {
            **model.unpack(found.theta),
            "converged": found.status is Ending.CONVERGED,
            "log_likelihood": len(data) * found.log_likelihood,
        }
        if isinstance(model, Mixture):
            report["responsibilities"] = model.posterior(found.theta[None], data[None])[0]
        return report

    def log_likelihood(self, data: Array, parameters: Parameters, **options: Any) -> float:
        model = _model(parameters, options)
        return len(data) * float(model.log_likelihood(model.pack(parameters)[None], data[None])[0])
