"""Vershynin's (2010) moment norms ψ₂ and ψ₁, which the paper calls Orlicz norms.

‖X‖ψₐ is the supremum over k ≥ 1 of k^(−1/a)·(E|X|ᵏ)^(1/k). It is taken on a grid of k.
"""

import math

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import gammaln, hyp1f1

from emcheck.numerics.arrays import Array

from .latent import product_rule

MOMENT_NORM = "ψ₂ and ψ₁ are the moment norms of Vershynin (2010), which the paper cites."
_ORDERS = 2 ** np.arange(0, 6.1, 0.25)


def from_log_moments(log_moments: Array, index: int, orders: Array = _ORDERS) -> float:
    return float(np.max(np.exp(log_moments / orders) / orders ** (1 / index)))


def of_values(values: Array, weights: Array, index: int) -> float:
    """The norm of a variable with these values and probabilities."""
    # A product's k-th moment is bounded by its factors' 2k-th, so ψ₂'s grid runs twice as far.
    orders = _ORDERS[32 * index >= _ORDERS]
    scale = float(np.abs(values[weights > 0]).max())
    if scale == 0:
        return 0.0
    moments = np.minimum(np.abs(values) / scale, 1.0) ** orders[:, None] @ weights
    return scale * from_log_moments(np.log(moments), index, orders)


def of_chi(degrees: int) -> float:
    """ψ₂ of the length of a standard normal vector."""
    return from_log_moments(_log_chi_moments(degrees), 2)


def _log_chi_moments(degrees: int) -> Array:
    return np.asarray(
        _ORDERS / 2 * math.log(2) + gammaln((degrees + _ORDERS) / 2) - gammaln(degrees / 2)
    )


def of_normal(deviation: float | Array, mean: float = 0.0) -> float:
    """ψ₂ of N(mean, deviation²)."""
    if mean == 0:
        return float(deviation) * of_chi(1)
    shift = np.log(hyp1f1(-_ORDERS / 2, 0.5, -((mean / deviation) ** 2) / 2))
    return float(deviation) * from_log_moments(_log_chi_moments(1) + shift, 2)


def of_quadratic_form(matrix: Array, constant: float = 0.0) -> float:
    """ψ₁ of ξᵀ·matrix·ξ + constant for a standard normal vector ξ, to about 2%."""
    eigenvalues = np.linalg.eigvalsh(matrix + matrix.T) / 2
    eigenvalues = eigenvalues[np.abs(eigenvalues) > 1e-6 * np.abs(eigenvalues).max()]
    if not len(eigenvalues):
        return abs(constant)
    nodes, weights = hermegauss(24)
    points, weights = product_rule(nodes[12:] ** 2, weights[12:], len(eigenvalues))
    return of_values(points @ eigenvalues + constant, weights, 1)
