"""Gaussian mixtures as R's mclust and mixtools store them, and the type that covariances have."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array
from ..covariances import KINDS, Covariances
from ..inputs import as_floats, looks_estimated

_MCLUST_TYPES = {
    **dict.fromkeys(["V", "VVV", "X", "XXX"], "full"),
    **dict.fromkeys(["E", "EEE"], "tied"),
    **dict.fromkeys(["VVI", "XXI"], "diag"),
    **dict.fromkeys(["VII", "XII"], "spherical"),
}
_OWN_MODEL = "diagnose it as a model of your own, from its step and log-likelihood"


def from_mclust(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Its ``parameters``, which have components along the last axis."""
    variance = stored["variance"]
    if not isinstance(variance, Mapping) or "modelName" not in variance:
        raise InputError("mclust's variance must be its whole list, with modelName")
    name = str(np.ravel(variance["modelName"])[0])
    if name not in _MCLUST_TYPES:
        raise InputError(
            f"mclust's {name} has constraints that emcheck's step lacks; fit E, V, EEE, VVI, VII "
            f"or VVV (modelNames=), or {_OWN_MODEL}"
        )
    if stored.get("Vinv"):
        raise InputError(f"this fit has a noise component; {_OWN_MODEL}")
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
    if weights.size > 1 and (
        means.size < weights.size or not np.ptp(np.atleast_1d(means), 0).any()
    ):
        raise InputError(f"these components share one mean; {_OWN_MODEL}")
    found = {
        "weights": weights,
        "means": means,
        "covariances": sigma if sigma.ndim > 1 else sigma**2,
    }
    return found | {"covariance_type": "tied"} if sigma.ndim == 2 else found


def type_by_shape(shape: tuple[int, ...], components: int, d: int) -> str:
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


def type_by_values(each: Array) -> str:
    """The type that a matrix for each component shows, which no unconstrained fit would."""
    if not (looks_estimated(each) and np.isfinite(each).all()):
        return "full"
    (k, d, _), found = each.shape, [kind for kind in KINDS if reduced(each, kind) is not None]
    tied, diagonal = k > 1 and "tied" in found, d > 1 and "diag" in found
    if diagonal and not tied and "spherical" in found:
        return "spherical"
    if tied and not diagonal:
        return "tied"
    if k > 1 and d > 1 and _share_a_feature(each, diagonal):
        raise InputError(
            "these covariances share a volume, a shape or an orientation, a constraint that "
            f"emcheck's step lacks; {_OWN_MODEL}. If they are only a start, give covariance_type"
        )
    return "diag" if diagonal else "full"


def _share_a_feature(each: Array, diagonal: bool) -> bool:
    spectra = np.log(np.abs(np.linalg.eigvalsh(each)) + 1e-300)
    volumes = spectra.mean(axis=1, keepdims=True)
    each = each / np.abs(each).max()
    products = each @ each[0]
    twist = np.abs(products - products.swapaxes(1, 2)).max() / np.abs(products).max()
    spreads = np.sqrt(np.abs(np.diagonal(each[0])))
    aligned = not diagonal and twist < 1e-9 * spreads.min() / spreads.max()
    return bool(aligned or min(np.ptp(volumes), np.ptp(spectra - volumes, axis=0).max()) < 1e-9)


def reduced(each: Array, kind: str) -> Array | None:
    """A matrix for each component in the shape of type ``kind``, if they are of that type."""
    variances, eye = np.diagonal(each, axis1=1, axis2=2), np.eye(each.shape[1])
    named, whole = {
        "tied": (each[0], each[:1]),
        "diag": (variances, variances[..., None] * eye),
        "spherical": (variances[:, 0], variances[:, :1, None] * eye),
    }.get(kind, (each, each))
    return named if np.allclose(each, whole, rtol=1e-12, atol=0) else None
