"""Gaussian mixtures as R's mclust and mixtools store them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...errors import InputError
from ..inputs import as_floats
from ..normal_family import OWN_MODEL

_MCLUST_TYPES = {
    **dict.fromkeys(["V", "VVV", "X", "XXX"], "full"),
    **dict.fromkeys(["E", "EEE"], "tied"),
    **dict.fromkeys(["VVI", "XXI"], "diag"),
    **dict.fromkeys(["VII", "XII"], "spherical"),
}


def from_mclust(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Its ``parameters``, which have components along the last axis."""
    variance = stored["variance"]
    if not isinstance(variance, Mapping) or "modelName" not in variance:
        raise InputError("mclust's variance must be its whole list, with modelName")
    name = str(np.ravel(variance["modelName"])[0])
    if name not in _MCLUST_TYPES:
        raise InputError(
            f"mclust's {name} has constraints that emcheck's step lacks; fit E, V, EEE, VVI, VII "
            f"or VVV (modelNames=), or {OWN_MODEL}"
        )
    if stored.get("Vinv"):
        raise InputError(f"this fit has a noise component; {OWN_MODEL}")
    weights, means = as_floats(stored["pro"], "pro").ravel(), as_floats(stored["mean"], "mean")
    spread = as_floats(variance.get("sigmasq" if len(name) == 1 else "sigma", []), "variance")
    if means.size % max(1, len(weights)) or not spread.size:
        raise InputError("pro, mean and variance do not agree on the number of components")
    return {
        "weights": weights,
        "means": means.reshape(-1, len(weights)).T,
        "covariances": np.moveaxis(spread, -1, 0) if spread.ndim == 3 else spread,
        "covariance_type": _MCLUST_TYPES[name],
    }


def from_mixtools(stored: Mapping[str, Any]) -> dict[str, Any]:
    """``normalmixEM``, whose sigma is a deviation, or ``mvnormalmixEM``, where it is a matrix."""
    weights, means, sigma = (as_floats(stored[name], name) for name in ("lambda", "mu", "sigma"))
    # Estimates are never exactly equal unless mean.constr, sd.constr or arbmean made them so.
    centres, spreads = (len(np.unique(np.atleast_1d(part), axis=0)) for part in (means, sigma))
    if centres < weights.size or (sigma.ndim != 2 and 1 < spreads < weights.size):
        raise InputError(f"some components share a mean or a deviation; {OWN_MODEL}")
    found = {
        "weights": weights,
        "means": means,
        "covariances": sigma if sigma.ndim > 1 else sigma**2,
    }
    if sigma.ndim < 2:  # only normalmixEM can also fix a value, or a ratio of two
        found["trace"] = as_floats(stored.get("all.loglik", []), "all.loglik").ravel()
    return found | {"covariance_type": "tied"} if sigma.ndim == 2 else found
