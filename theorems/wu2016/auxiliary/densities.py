"""Lemmas E.3 and E.4: Gibbs's inequality and the information identity."""

import math
from typing import Any

import numpy as np
from scipy.special import gammaln

import emcheck as ec
from emcheck.numerics.arrays import Array
from emcheck.numerics.derivatives import differentiate, hessian

# Nodes that thin out exponentially, so that one grid holds Cauchy's tails too.
_STEPS = np.arange(-24, 24, 0.004)
_LINE, _WIDTHS = np.sinh(_STEPS), 0.004 * np.cosh(_STEPS)


def normal(z: Array) -> Array:
    return -(z**2 + math.log(2 * math.pi)) / 2


def logistic(z: Array) -> Array:
    return np.asarray(-2 * np.logaddexp(z / 2, -z / 2))


def student(z: Array) -> Array:
    """With five degrees of freedom."""
    return np.asarray(
        gammaln(3) - gammaln(2.5) - math.log(5 * math.pi) / 2 - 3 * np.log1p(z**2 / 5)
    )


def bimodal(z: Array) -> Array:
    return np.asarray(np.logaddexp(normal(z - 2) + math.log(0.3), normal(z + 1) + math.log(0.7)))


_SHAPES, _LOCATION, _SCALE = (
    ec.among(normal, logistic, student, bimodal),
    ec.reals(-3, 3),
    ec.reals(0.3, 3, log=True),
)


def _log_density(shape: Any, location: float | Array, scale: float | Array) -> Array:
    return np.asarray(shape((_LINE - location) / scale) - np.log(scale))


@ec.about(id="lemma-e.3", title="Gibbs's inequality", cases=100)
@ec.always(f=_SHAPES, g=_SHAPES, location=_LOCATION, scale=_SCALE)
def cross_entropy_le_entropy(f: Any, g: Any, location: float, scale: float) -> ec.Comparison:
    r"""$\int g\log f \le \int g\log g$ for any two positive densities."""
    log_f, log_g = _log_density(f, location, scale), _log_density(g, 0.0, 1.0)
    weights = _WIDTHS * np.exp(log_g)
    return ec.at_most(weights @ log_f, weights @ log_g)


@ec.about(
    id="lemma-e.4",
    title="The information identity",
    note="This part is on smooth location-scale families.",
    cases=30,
)
@ec.always(shape=_SHAPES, location=_LOCATION, scale=_SCALE)
def hessian_eq_score_variance(shape: Any, location: float, scale: float) -> ec.Comparison:
    r"""$-\mathbb{E}\nabla^2\log p_\theta = \mathbb{E}[\nabla\log p_\theta\nabla^\top\log
    p_\theta]$, a positive semi-definite matrix.
    """
    weights, step = _WIDTHS * np.exp(_log_density(shape, location, scale)), 1e-4 * scale

    def log_density(offsets: Array) -> Array:
        return _log_density(shape, location + offsets[..., :1], scale + offsets[..., 1:])

    curvature = -hessian(lambda offsets: log_density(offsets) @ weights, 2, step)
    scores = differentiate(log_density, np.zeros((1, 1, 2)), step)[0, 0]
    return ec.all_of(
        identity=ec.close(curvature, (scores * weights) @ scores.T, atol=1e-5 / scale**2),
        definite=ec.at_most(0.0, np.linalg.eigvalsh(curvature)[0]),
    )


def _on_moving_support(power: float, end: float) -> tuple[float, float, float]:
    """The two sides of the identity, and ∫∇²p, for the density k·xᵏ⁻¹/θᵏ on (0, θ)."""
    x, step = end * (np.arange(2000) + 0.5) / 2000, 1e-4 * end
    below, at, above = (power * x ** (power - 1) / (end + h) ** power for h in (-step, 0, step))
    weights = at * end / len(x)
    curvature = (2 * np.log(at) - np.log(below) - np.log(above)) / step**2
    score = np.log(above / below) / (2 * step)
    return weights @ curvature, weights @ score**2, weights @ ((above + below) / at - 2) / step**2


@ec.about(
    id="lemma-e.4/edge",
    expect="refuted",
    certificate="../certificates/moving_support.py",
    title="The information identity, where the support moves",
    corrected_by="lemma-e.4-corrected",
    impact="none",
    consequence="The lemma states no regularity, and its proof differentiates under the integral. "
    r"For Uniform$(0, \theta)$ the sides are $\mp 1/\theta^2$. The paper's models are regular.",
    note="The density is k·xᵏ⁻¹/θᵏ on (0, θ), with `power` for k and `end` for θ.",
    cases=20,
)
@ec.always(power=ec.reals(1, 4), end=_SCALE)
def hessian_eq_score_variance_of_any_family(power: float, end: float) -> ec.Comparison:
    r"""$-\mathbb{E}\nabla^2\log p_\theta = \mathbb{E}[\nabla\log p_\theta\nabla^\top\log
    p_\theta]$ for every family of densities.
    """
    curvature, variance, _ = _on_moving_support(power, end)
    return ec.close(curvature, variance, rtol=1e-5)


@hessian_eq_score_variance_of_any_family.repair("The information identity, with its remainder")
def hessian_eq_score_variance_less_remainder(power: float, end: float) -> ec.Comparison:
    r"""The identity holds with $\int\nabla^2 p_\theta$ subtracted on the right.

    That is zero if the derivatives can be taken outside the integral.
    """
    curvature, variance, remainder = _on_moving_support(power, end)
    return ec.close(curvature, variance - remainder, rtol=1e-5)
