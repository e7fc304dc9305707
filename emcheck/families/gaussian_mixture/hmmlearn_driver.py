"""The adapter for hmmlearn's ``GMMHMM`` with one state, which is a Gaussian mixture.

Reproducer scripts carry this class, so it needs only numpy and hmmlearn.
"""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...numerics.arrays import Array
from ..free import Parameters


class OneStateHMM:
    """Drives ``estimator``, which is ``GMMHMM`` or a subclass."""

    options = tuple(
        {"covariance_type": kind, **prior}
        for kind in ("full", "tied", "diag", "spherical")
        for prior in ({}, {"weights_prior": 3.0})
    )

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _started(self, start: Parameters, **arguments: Any) -> Any:
        model = self.estimator(n_mix=len(start["weights"]), init_params="", **arguments)
        model.startprob_, model.transmat_ = np.ones(1), np.ones((1, 1))
        model.weights_, model.means_ = start["weights"][None], start["means"][None]
        model.covars_ = start["covariances"][None]
        # It would run k-means twenty times for each fit, and discard what they found.
        model._init = lambda data, lengths: None
        return model

    def _fitted(self, model: Any, data: Array) -> dict[str, Any]:
        log = logging.getLogger("hmmlearn")
        level = log.level
        log.setLevel(logging.ERROR)
        try:
            model.fit(data)
        finally:
            log.setLevel(level)
        values = (model.weights_[0], model.means_[0], model.covars_[0])
        return dict(zip(("weights", "means", "covariances"), values, strict=True))

    def step(self, data: Array, start: Parameters, **options: Any) -> dict[str, Any]:
        return self.iterate(data, start, [1], **options)

    def iterate(
        self, data: Array, start: Parameters, counts: Sequence[int], **options: Any
    ) -> dict[str, Any]:
        model = self._started(start, tol=-np.inf, **options)
        for count in counts:
            model.n_iter = model.monitor_.n_iter = count
            start = self._fitted(model, data)
        return start

    def fit(self, data: Array, start: Parameters, limit: int, **options: Any) -> dict[str, Any]:
        model = self._started(start, n_iter=limit, **options)
        return self._fitted(model, data) | {
            "converged": model.monitor_.converged,
            "steps": model.monitor_.iter,
            "tolerance": model.tol,
            "lower_bound": model.monitor_.history[-1],
        }

    def responsibilities(self, data: Array, parameters: Parameters, **options: Any) -> Any:
        # Only the posterior of the state is public. That of the component is formed from this.
        joint = self._started(parameters, **options)._compute_log_weighted_gaussian_densities
        densities = joint(data, 0)
        return np.exp(densities - np.logaddexp.reduce(densities, axis=1, keepdims=True))

    def log_likelihood(self, data: Array, parameters: Parameters, **options: Any) -> Any:
        return self._started(parameters, **options).score(data)

    def objective(self, data: Array, start: Parameters, **options: Any) -> dict[str, float]:
        """The default covariance priors cancel, but for the spherical one when K differs from d."""
        components, d = start["means"].shape
        spherical = options["covariance_type"] == "spherical"
        return {
            "weight_count": options.get("weights_prior", 1.0) - 1,
            "covariance_count": (d - components) / d if spherical else 0.0,
        }
