"""The three canonical models on a ball around θ*, and what the ball's points give."""

import numpy as np
from numpy.typing import NDArray

import emcheck as ec

Array = NDArray[np.float64]


def length(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def _around(model: ec.Model, theta_star: Array, omega: float) -> ec.Setting:
    return ec.Setting(model, theta_star, omega * float(length(theta_star)))


def mixture(direction: Array, snr: float, sigma: float, omega: float) -> ec.Setting:
    return _around(ec.SymmetricMixture(sigma), snr * sigma * direction, omega)


def regression(direction: Array, snr: float, sigma: float, omega: float) -> ec.Setting:
    return _around(ec.SymmetricRegression(sigma), snr * sigma * direction, omega)


def missing_covariates(
    direction: Array, snr: float, sigma: float, omega: float, missing: float
) -> ec.Setting:
    return _around(ec.MissingCovariates(sigma, missing), snr * sigma * direction, omega)


_SHARED = {
    "p": ec.among(1, 2, 3, 5),
    "direction": ec.directions("p"),
    "sigma": ec.among(1.0, 0.01, 100.0),
    "omega": ec.reals(0.05, 0.9),
}
CANONICAL = (
    ec.Family("symmetric-mixture", mixture, _SHARED | {"snr": ec.reals(0.3, 6)}),
    ec.Family("symmetric-regression", regression, _SHARED | {"snr": ec.reals(0.3, 20)}),
    ec.Family(
        "missing-covariates",
        missing_covariates,
        _SHARED | {"snr": ec.reals(0.3, 4), "missing": ec.reals(0, 0.5)},
    ),
)


def contraction(setting: ec.Setting, points: Array) -> Array:
    """‖M(θ) − θ*‖/‖θ − θ*‖ at each point."""
    stepped = setting.population_step(points)
    return length(stepped - setting.theta_star) / length(points - setting.theta_star)


def deviation(setting: ec.Setting, data: Array, points: Array) -> Array:
    """The largest ‖Mₙ(θ) − M(θ)‖ over the points, for each data set."""
    gaps = setting.sample_step(data, points) - setting.population_step(points)
    return np.asarray(length(gaps).max(axis=1))
