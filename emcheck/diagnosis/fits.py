"""The fits that users bring: scikit-learn's estimator, or plain named parameters."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..families.covariances import KINDS, Covariances
from ..families.free import Parameters, as_floats
from .observations import Observations
from .problem import MODELS, Specification

_TELLING_KEYS = dict(zip(("means", "slopes", "mean"), MODELS, strict=True))


@dataclass(frozen=True)
class Fit:
    specification: Specification
    parameters: Mapping[str, Any]
    #: A private copy of the user's estimator, if there was one.
    estimator: Any = None

    def rebuilt(self, parameters: Parameters, mean_loglik: float) -> Any:
        """A fit of the same kind with other parameters."""
        parameters = copy.deepcopy(parameters)
        if self.estimator is None:
            return parameters
        estimator = copy.deepcopy(self.estimator)
        estimator.weights_, estimator.means_, estimator.covariances_ = parameters.values()
        if estimator.covariance_type in ("full", "tied"):
            inverse = np.linalg.inv(np.linalg.cholesky(estimator.covariances_))
            factor = np.triu(inverse.swapaxes(-1, -2))
            estimator.precisions_ = factor @ factor.swapaxes(-1, -2)
        else:
            factor = estimator.covariances_**-0.5
            estimator.precisions_ = factor**2
        estimator.precisions_cholesky_ = factor
        estimator.converged_, estimator.lower_bound_ = True, mean_loglik
        return estimator

    def matched(self, observations: Observations, rename: bool) -> Observations:
        """The data, checked against the estimator's width, and under its names if it has any."""
        fitted, given = np.shape(self.parameters["means"])[1], len(observations.columns)
        if fitted != given:
            raise InputError(f"the fit has {fitted} columns, and X has {given}")
        if rename and hasattr(self.estimator, "feature_names_in_"):
            return replace(observations, columns=tuple(self.estimator.feature_names_in_))
        return observations

    def doubt(self, mean_loglik: float) -> str | None:
        """A note if the estimator's own record shows that it was fitted to other data."""
        recorded = getattr(self.estimator, "lower_bound_", -np.inf)
        if not np.isfinite(recorded):
            return None
        # Its record is one step old, and that step gained less than tol if it converged.
        gain, slack = mean_loglik - recorded, 0.01 + 1e-5 * abs(recorded)
        most = 10 * self.estimator.tol if self.estimator.converged_ else np.inf
        if -slack < gain < most + slack:
            return None
        return (
            f"X may not be the data that this estimator was fitted to: its mean log-likelihood is "
            f"{mean_loglik:.6g}, and the estimator recorded {recorded:.6g}."
        )


def read_estimator(estimator: Any, data: Any, drop_incomplete: bool) -> Fit:
    kind = type(estimator).__name__
    if hasattr(estimator, "weight_concentration_prior_type"):
        raise InputError(f"{kind} is fitted by variational inference, not by EM")
    if hasattr(estimator, "named_steps"):
        raise InputError("for a pipeline, use diagnose(pipeline[-1], pipeline[:-1].transform(X))")
    if not all(hasattr(estimator, name) for name in ("covariance_type", "reg_covar")):
        raise InputError(
            f"the fit must be scikit-learn's GaussianMixture or a dict of parameters, not {kind}"
        )
    if not hasattr(estimator, "covariances_"):
        raise InputError(f"this {kind} has not been fitted")
    trained, given = getattr(estimator, "feature_names_in_", None), getattr(data, "columns", None)
    if trained is not None and given is not None and list(trained) != list(given):
        raise InputError(f"the fit has the columns {list(trained)}, and X has {list(given)}")
    estimator = copy.deepcopy(estimator)
    named = {name: getattr(estimator, f"{name}_") for name in ("weights", "means", "covariances")}
    options = len(named["weights"]), estimator.covariance_type, float(estimator.reg_covar)
    return Fit(Specification(MODELS[0], *options, drop_incomplete), named, estimator)


def read_parameters(
    named: Mapping[str, Any], observations: Observations, wanted: Specification
) -> Fit:
    """Whatever ``wanted`` leaves open is read from the names and shapes."""
    name = wanted.name or next((m for key, m in _TELLING_KEYS.items() if key in named), None)
    if name is None:
        raise InputError(
            "name the parameters weights, means and covariances; or weights, intercepts, slopes "
            "and variances; or mean and covariance"
        )
    components, kind = wanted.components, wanted.covariance_type
    if components is None and "weights" in named:
        components = as_floats(named["weights"], "weights").size
    if name == MODELS[0] and kind is None and components and "covariances" in named:
        shape = as_floats(named["covariances"], "covariances").shape
        kind = _covariance_type(shape, components, len(observations.columns))
    found = Specification(name, components, kind, wanted.reg_covar, wanted.drop_incomplete)
    return Fit(found, named)


def _covariance_type(shape: tuple[int, ...], components: int, d: int) -> str:
    if d == 1:  # three of the four types are the same model
        return "tied" if np.prod(shape) == 1 and components > 1 else "full"
    shapes = {kind: Covariances(kind, components, d).shape for kind in KINDS}
    matches = [kind for kind in KINDS if shapes[kind] == shape]
    if len(matches) > 1:
        raise InputError(f"covariances of shape {shape} may be tied or diag; give covariance_type")
    if not matches:
        options = ", ".join(f"{expected} if {kind}" for kind, expected in shapes.items())
        raise InputError(f"covariances has shape {shape}; these data need {options}")
    return matches[0]
