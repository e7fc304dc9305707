"""The four models from their raw definitions: complete densities, posteriors and populations.

Nothing here uses the engine's E-steps or closed forms, so it can check them.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

import emcheck as ec
from emcheck.numerics.arrays import Array, apply, dot, solve


def log_normal(x: Array, mean: Array | float, variance: Array | float) -> Array:
    return np.asarray(-((x - mean) ** 2 / variance + np.log(2 * math.pi * variance)) / 2)


def product_rule(nodes: Array, weights: Array, dimensions: int) -> tuple[Array, Array]:
    """A rule on the line, as points ``(k, dimensions)`` and weights that sum to one."""
    index = np.indices([len(nodes)] * dimensions).reshape(dimensions, -1).T
    return nodes[index], (weights / weights.sum())[index].prod(axis=1)


@dataclass(frozen=True)
class Completion:
    """Values of Z for each row, and their weights ``(n, k)`` under the posterior at θ."""

    weights: Array
    #: θ′ ↦ log f_θ′(y, z) and θ′ ↦ log k_θ′(z|y), both ``(n, k)``.
    log_joint: Callable[[Array], Array]
    log_posterior: Callable[[Array], Array]

    def q(self, new: Array) -> Array:
        """Q(θ′|θ; y) for each row."""
        return dot(self.weights, self.log_joint(new))

    def h(self, new: Array) -> Array:
        """H(θ′|θ; y) for each row."""
        return dot(self.weights, self.log_posterior(new))


def complete(model: ec.Model, theta: Array, rows: Array) -> Completion:
    if isinstance(model, ec.MissingCovariates):
        return _complete_covariates(model, theta, rows)

    def log_joint(at: Array) -> Array:
        if isinstance(model, ec.TwoNormals):
            return np.asarray(
                np.log([model.weight, 1 - model.weight]) + log_normal(rows, at[:2], at[2:])
            )
        assert isinstance(model, ec.SymmetricMixture | ec.SymmetricRegression)
        signs, noise = np.array([1.0, -1.0]), model.sigma**2
        if isinstance(model, ec.SymmetricMixture):
            return np.asarray(
                log_normal(rows[:, None], np.outer(signs, at), noise).sum(2) - math.log(2)
            )
        design = log_normal(rows[:, 1:], 0.0, 1.0).sum(axis=1, keepdims=True)
        response = log_normal(rows[:, :1], np.outer(rows[:, 1:] @ at, signs), noise)
        return np.asarray(response + design - math.log(2))

    def log_posterior(at: Array) -> Array:
        joint = log_joint(at)
        return np.asarray(joint - np.logaddexp(joint[:, :1], joint[:, 1:]))

    return Completion(np.exp(log_posterior(theta)), log_joint, log_posterior)


def covariate_posterior(theta: Array, sigma: float, rows: Array) -> tuple[Array, Array]:
    """μ_θ and A_θ for each row, as (59) and (60) print them."""
    hidden, seen = np.isnan(rows[:, 1:]), np.nan_to_num(rows[:, 1:])
    theta_hidden = theta * hidden
    gain = theta_hidden / (sigma**2 + dot(theta_hidden, theta_hidden))[:, None]
    covariance = hidden[:, None] * np.eye(len(theta)) - gain[:, :, None] * theta_hidden[:, None]
    return seen + (rows[:, 0] - seen @ theta)[:, None] * gain, covariance


def _complete_covariates(model: ec.MissingCovariates, theta: Array, rows: Array) -> Completion:
    hidden, p = np.isnan(rows[:, 1:]), len(theta)
    # A unit variance in the observed coordinates makes A invertible, and is taken out again.
    padding = np.where(hidden[:, None], 0.0, np.eye(p))
    mean, covariance = covariate_posterior(theta, model.sigma, rows)
    # Both log-densities are quadratic in x, which these 2p points integrate exactly.
    nodes = math.sqrt(p) * np.concatenate([np.eye(p), -np.eye(p)])
    x = mean[:, None] + hidden[:, None] * apply(
        np.linalg.cholesky(covariance + padding).astype(float)[:, None], nodes
    )
    pattern = np.log(np.where(hidden, model.missing, 1 - model.missing)).sum(axis=1, keepdims=True)

    def log_joint(at: Array) -> Array:
        response = log_normal(rows[:, :1], x @ at, model.sigma**2)
        return np.asarray(response + log_normal(x, 0.0, 1.0).sum(axis=2) + pattern)

    def log_posterior(at: Array) -> Array:
        centre, spread = covariate_posterior(at, model.sigma, rows)
        gap = x - centre[:, None]
        level = np.linalg.slogdet(spread + padding)[1] + hidden.sum(axis=1) * math.log(2 * math.pi)
        return np.asarray(-(dot(gap, solve((spread + padding)[:, None], gap)) + level[:, None]) / 2)

    return Completion(np.full((len(rows), 2 * p), 0.5 / p), log_joint, log_posterior)


def all_patterns(p: int, missing: float) -> tuple[Array, Array]:
    """Every τ as a row of zeros and ones, and its probability."""
    patterns = np.array(list(itertools.product([0.0, 1.0], repeat=p)))
    return patterns, np.where(patterns == 1, missing, 1 - missing).prod(axis=1)


def cubature(setting: ec.Setting) -> tuple[Array, Array]:
    """Rows and weights that integrate over the law of Y to about four digits, at a low SNR."""
    model, theta, p = setting.model, setting.theta_star, setting.p
    if isinstance(model, ec.MissingCovariates):
        # Given the pattern, every integrand is a polynomial of degree four at most.
        points, weights = product_rule(*hermegauss(3), p + 1)
        response = points[:, 1:] @ theta + model.sigma * points[:, 0]
        patterns, chances = all_patterns(p, model.missing)
        rows = [
            np.column_stack([response, np.where(tau, np.nan, points[:, 1:])])
            for tau in patterns[chances > 0]
        ]
        return np.concatenate(rows), np.outer(chances[chances > 0], weights).ravel()
    if isinstance(model, ec.TwoNormals):
        z = np.arange(-9, 9, 0.05)
        weights = np.outer([model.weight, 1 - model.weight], 0.05 * np.exp(log_normal(z, 0.0, 1.0)))
        return (theta[:2, None] + np.sqrt(theta[2:, None]) * z).reshape(-1, 1), weights.ravel()
    assert isinstance(model, ec.SymmetricMixture | ec.SymmetricRegression)
    # Every integrand is even in y, so the component with the sign +1 stands for both.
    z = np.arange(-6, 6.1, 0.25)
    if isinstance(model, ec.SymmetricMixture):
        points, weights = product_rule(z, np.exp(-(z**2) / 2), p)
        return theta + model.sigma * points, weights
    points, weights = product_rule(z, np.exp(-(z**2) / 2), p + 1)
    points, weights = points[weights > 1e-11], weights[weights > 1e-11]
    return np.column_stack(
        [points[:, 1:] @ theta + model.sigma * points[:, 0], points[:, 1:]]
    ), weights
