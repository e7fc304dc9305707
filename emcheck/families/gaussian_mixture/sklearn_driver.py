"""The adapter for scikit-learn's ``GaussianMixture``, and any class with its interface.

Reproducer scripts carry this class, so it needs numpy alone.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array
from ..auditing import constructor_arguments
from ..covariances import KINDS
from ..free import Parameters

_INTERFACE = ("n_components", "weights_init", "means_init", "precisions_init", "max_iter", "tol")
# None, scikit-learn's default, and enough to show where it enters the M-step.
_RIDGES = (0.0, 1e-6, 0.1)


class MixtureClass:
    """Drives ``estimator``, a class, through its constructor, ``fit`` and fitted attributes.

    ``options`` are the sets of constructor arguments to audit. To declare a prior, subclass this
    and add ``objective``.
    """

    def __init__(self, estimator: Any, options: Sequence[Mapping[str, Any]] = ({},)) -> None:
        self.estimator, self.options = estimator, options
        self.inherits = any(b.__module__.startswith("sklearn.mixture") for b in estimator.__mro__)
        # Any other class may have no starts of its own.
        lacking = [] if self.inherits else ["search", "multistart"]
        lacking += [name for name in ("fit_predict", "sample") if not hasattr(estimator, name)]
        vars(self).update(dict.fromkeys(lacking))

    def _started(self, start: Parameters, **arguments: Any) -> Any:
        precisions: Any = 1 / start["covariances"]
        if arguments.get("covariance_type", "full") in ("full", "tied"):
            precisions = np.linalg.inv(start["covariances"])
            precisions = (precisions + precisions.swapaxes(-1, -2)) / 2
        return self.estimator(
            n_components=len(start["weights"]),
            weights_init=start["weights"],
            means_init=start["means"],
            precisions_init=precisions,
            **arguments,
        )

    def _parameters(self, fitted: Any) -> dict[str, Any]:
        return {name: getattr(fitted, name + "_") for name in ("weights", "means", "covariances")}

    def step(self, data: Array, start: Parameters, **options: Any) -> dict[str, Any]:
        return self.iterate(data, start, [1], **options)

    def iterate(
        self, data: Array, start: Parameters, counts: Sequence[int], **options: Any
    ) -> dict[str, Any]:
        fitted = self._started(start, **options | {"max_iter": counts[0], "tol": 0.0})
        fitted.fit(data)
        for count in counts[1:]:
            if hasattr(fitted, "warm_start"):
                fitted.warm_start, fitted.max_iter = True, count
                fitted.fit(data)
            else:
                return self.iterate(data, self._parameters(fitted), counts[1:], **options)
        return self._parameters(fitted)

    def fit(self, data: Array, start: Parameters, limit: int, **options: Any) -> dict[str, Any]:
        return self._report(self._started(start, **options | {"max_iter": limit}), data)

    def search(self, data: Array, components: int, **options: Any) -> dict[str, Any]:
        return self.multistart(data, components, 3, **options)

    def multistart(
        self, data: Array, components: int, starts: int, **options: Any
    ) -> dict[str, Any]:
        fitted = self.estimator(n_components=components, **options)
        # Starts that differ, and few steps, so that it matters which of the fits is returned.
        vars(fitted).update(n_init=starts, init_params="random", random_state=0, max_iter=3)
        return self._report(fitted, data)

    def fit_predict(
        self, data: Array, start: Parameters, limit: int, **options: Any
    ) -> dict[str, Any]:
        fitted = self._started(start, **options | {"max_iter": limit})
        return {"labels": fitted.fit_predict(data), **self._parameters(fitted)}

    def sample(self, data: Array, start: Parameters, rows: int, **options: Any) -> dict[str, Any]:
        fitted = self._started(start, **options | {"max_iter": 1})
        fitted.fit(data)
        drawn = fitted.sample(rows)
        return self._parameters(fitted) | {
            "sample": drawn[0] if isinstance(drawn, tuple) else drawn
        }

    def _report(self, fitted: Any, data: Array) -> dict[str, Any]:
        fitted.fit(data)
        n = len(data)
        remote = data[[0, 0]] + np.outer(
            [0, 100], np.ptp(data, axis=0) + np.sqrt(np.max(fitted.covariances_))
        )
        # A class may have only part of the interface.
        readings = {
            "converged": ("converged_", lambda flag: flag),
            "steps": ("n_iter_", lambda steps: steps),
            "tolerance": ("tol", lambda mean: n * mean),
            "lower_bound": ("lower_bound_", lambda mean: n * mean),
            "precisions": ("precisions_", lambda precisions: precisions),
            "log_likelihood": ("score", lambda score: n * score(data)),
            "responsibilities": ("predict_proba", lambda predict: predict(data)),
            "labels": ("predict", lambda predict: predict(data)),
            "bic": ("bic", lambda bic: bic(data)),
            "aic": ("aic", lambda aic: aic(data)),
            "held_out": ("score", lambda score: remote),
            "held_out_log_likelihood": ("score", lambda score: 2 * score(remote)),
        }
        report = self._parameters(fitted)
        for key, (name, read) in readings.items():
            if hasattr(fitted, name):
                report[key] = read(getattr(fitted, name))  # type: ignore[no-untyped-call]
        # A subclass of scikit-learn's may change the E-step of fit, and not predict_proba's.
        if self.inherits:
            inner = np.exp(fitted._e_step(data, xp=np)[1])
            if np.isclose(np.median(inner.sum(axis=-1)), 1, atol=0.01):  # or it has other terms
                report["inner_responsibilities"] = inner
        return report


def mixture_class(estimator: type) -> MixtureClass:
    """The driver, with every option that the class takes."""
    accepted = constructor_arguments(estimator)
    if lacking := ", ".join(argument for argument in _INTERFACE if argument not in accepted):
        raise InputError(f"GaussianMixture's interface: its constructor does not take {lacking}")
    kinds = [{"covariance_type": kind} for kind in KINDS if "covariance_type" in accepted]
    ridges = [{"reg_covar": ridge} for ridge in _RIDGES if "reg_covar" in accepted]
    return MixtureClass(estimator, [{**k, **r} for k in kinds or [{}] for r in ridges or [{}]])
