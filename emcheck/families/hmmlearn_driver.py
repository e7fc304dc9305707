"""The adapter for hmmlearn's chains. Reproducer scripts carry these classes."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..numerics.arrays import Array
from .free import Parameters


class ChainClass:
    """Drives ``estimator``: ``GaussianHMM``, ``CategoricalHMM``, ``PoissonHMM`` or a subclass.

    ``options`` are the sets of constructor arguments to audit.
    """

    def __init__(self, estimator: Any, options: Sequence[Mapping[str, Any]] = ({},)) -> None:
        self.estimator, self.options = estimator, options
        families = {
            "GaussianHMM": ("gaussian-hmm", {"means": "means_", "covariances": "covars_"}),
            "CategoricalHMM": ("categorical-hmm", {"probabilities": "emissionprob_"}),
            "PoissonHMM": ("poisson-hmm", {"rates": "lambdas_"}),
        }
        known = (families[base.__name__] for base in estimator.__mro__ if base.__name__ in families)
        self.model, emitted = next(known, ("", {}))
        self.attributes = {"initial": "startprob_", "transitions": "transmat_", **emitted}

    def _started(self, data: Array, start: Parameters, options: dict[str, Any]) -> tuple[Any, Any]:
        """The estimator, and the arguments that give it the data."""
        lengths = options.pop("lengths")
        if "covariances" in start:
            options.setdefault("covariance_type", "full")
        model = self.estimator(n_components=len(start["initial"]), **options)
        model.init_params, model.n_features = "", data.shape[1]
        if "probabilities" in start:
            data, model.n_features = data.astype(int), start["probabilities"].shape[1]
        for name, attribute in self.attributes.items():
            setattr(model, attribute, start[name])
        return model, (data, lengths)

    def _fitted(self, model: Any, given: Any, limit: int) -> dict[str, Any]:
        model.n_iter = model.monitor_.n_iter = limit
        log = logging.getLogger("hmmlearn")
        level = log.level
        log.setLevel(logging.ERROR)
        try:
            model.fit(*given)
        finally:
            log.setLevel(level)
        fitted = {name: getattr(model, attribute) for name, attribute in self.attributes.items()}
        if "covariances" in fitted:  # `covars_` gives full matrices, whatever the type
            own = np.asarray(model._covars_)
            spherical = model.covariance_type == "spherical"
            fitted["covariances"] = own.reshape(len(own), -1).mean(axis=1) if spherical else own
        return fitted

    def step(self, data: Array, start: Parameters, **options: Any) -> dict[str, Any]:
        return self.iterate(data, start, [1], **options)

    def iterate(
        self, data: Array, start: Parameters, counts: Sequence[int], **options: Any
    ) -> dict[str, Any]:
        model, given = self._started(data, start, options)
        model.tol = model.monitor_.tol = -np.inf
        return [self._fitted(model, given, count) for count in counts][-1]

    def fit(self, data: Array, start: Parameters, limit: int, **options: Any) -> dict[str, Any]:
        model, given = self._started(data, start, options)
        return self._fitted(model, given, limit) | {
            "converged": model.monitor_.converged,
            "steps": model.monitor_.iter,
            "tolerance": model.tol,
            "lower_bound": model.monitor_.history[-1],
            **{
                name: getattr(model, name)(*given)
                for name in ("bic", "aic")
                if hasattr(model, name)
            },
        }

    def responsibilities(self, data: Array, parameters: Parameters, **options: Any) -> Any:
        model, given = self._started(data, parameters, options)
        return model.predict_proba(*given)

    def log_likelihood(self, data: Array, parameters: Parameters, **options: Any) -> Any:
        model, given = self._started(data, parameters, options)
        return model.score(*given)

    def sample(self, data: Array, start: Parameters, rows: int, **options: Any) -> dict[str, Any]:
        model, given = self._started(data, start, options)
        return self._fitted(model, given, 1) | {"sample": model.sample(rows)[0]}

    def objective(self, data: Array, start: Parameters, **options: Any) -> dict[str, Any]:
        """Its priors. By default it adds 0.01 to every entry of each scatter matrix."""
        model, d = self._started(data, start, options)[0], data.shape[1]
        declared = {
            "initial_count": model.startprob_prior - 1,
            "transition_count": model.transmat_prior - 1,
            "category_count": getattr(model, "emissionprob_prior", 1) - 1,
            "rate_total": getattr(model, "lambdas_prior", 0),
            "rate_count": getattr(model, "lambdas_weight", 0),
        }
        if "covariances" in start:
            spent = d if model.covariance_type in ("full", "tied") else 1
            declared["covariance_count"] = max(model.covars_weight - spent, 0)
            declared["scatter"] = np.ones((d, d)) * model.covars_prior
            declared |= {"mean_count": model.means_weight, "mean": model.means_prior}
        return declared
