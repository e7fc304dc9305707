"""A fit by scikit-learn's ``GaussianMixture``."""

import copy
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import InputError
from ..free import Dataset, Parameters
from ..observations import Observations
from ..protocol import Fit


@dataclass(frozen=True)
class ScikitLearnFit(Fit):
    #: A private copy of the user's estimator.
    estimator: Any

    def matched(self, observations: Observations, named: bool) -> Observations:
        given = observations.columns
        trained = tuple(getattr(self.estimator, "feature_names_in_", given))
        if named and trained != given:
            raise InputError(f"the fit has the columns {list(trained)}, and X has {list(given)}")
        if (fitted := self.estimator.means_.shape[1]) != len(given):
            raise InputError(f"the fit has {fitted} columns, and X has {len(given)}")
        return replace(observations, columns=trained)

    def rebuilt(self, parameters: Parameters, loglik: float, n: int) -> Any:
        parameters = copy.deepcopy(parameters)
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
        estimator.converged_, estimator.lower_bound_ = True, loglik / n
        return estimator

    def own_step(self, parameters: Parameters, data: Dataset) -> Parameters | None:
        patched = any(callable(value) for value in vars(self.estimator).values())
        if type(self.estimator).__module__.startswith("sklearn.") and not patched:
            return None
        estimator = self.rebuilt(parameters, -np.inf, 1)
        estimator.warm_start, estimator.max_iter, estimator.verbose = True, 1, 0
        with warnings.catch_warnings(action="ignore"):  # that one step did not converge
            estimator.fit(data.repeated())
        return {name: getattr(estimator, f"{name}_") for name in parameters}

    def mismatch(self, loglik: float, data: Dataset) -> str | None:
        recorded, n = getattr(self.estimator, "lower_bound_", -np.inf), data.n
        if not np.isfinite(recorded):
            return None
        # Its record is one step old, and that step gained less than tol if it converged.
        gain, slack = loglik / n - recorded, 0.01 + 1e-5 * abs(recorded)
        most = 10 * self.estimator.tol if self.estimator.converged_ else np.inf
        if -slack < gain < most + slack:
            return None
        return (
            f"X may not be the data that this estimator was fitted to: its mean log-likelihood is "
            f"{loglik / n:.6g}, and the estimator recorded {recorded:.6g}."
        )
