"""Equations (85) and (86): the missing information principle."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.em import step_jacobian
from emcheck.numerics.arrays import Array
from emcheck.numerics.derivatives import differentiate, hessian

from ..families import GRIDDED
from ..latent import complete, cubature
from ..points import in_ball


@ec.about(
    id="equation-85",
    title="The missing information principle",
    source="Equations (85) and (86)",
    models=GRIDDED,
    uses=["equation-5", "lemma-e.4"],
    note="I and I_m are integrated from their own definitions; I_c and the Jacobian come from the "
    "engine. The two displays after (86) leave out the densities of their integrals.",
    cases=12,
)
@ec.always()
def information_eq_complete_minus_missing(setting: ec.Setting) -> ec.Comparison:
    r"""$I = I_c - I_m$ at $\theta^*$, where $I = -\nabla^2 L_*$ is also the variance of the score.

    The Jacobian of the population's EM step there is $I_c^{-1} I_m$.
    """
    population, truth, centre = setting.population, setting.theta_star, np.zeros((1, 1, setting.p))
    rows, weights = cubature(setting)
    latent, step = complete(setting.model, truth, rows), 10 * population.step

    def by_row(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
        return lambda offsets: np.array([[function(truth + offset) for offset in offsets[0]]])

    observed = -hessian(population.log_likelihood, setting.p, step)
    missing = -hessian(by_row(lambda new: weights @ latent.h(new)), setting.p, step)
    whole = population.given(centre).curvature(centre, population.step)[0, 0]
    scores = differentiate(by_row(lambda new: latent.q(new) - latent.h(new)), centre, step)[0, 0]
    # The grid is good to three or four digits.
    error = 2e-3 * np.abs(whole).max()
    return ec.all_of(
        principle=ec.close(observed, whole - missing, atol=error),
        fisher=ec.close(observed, (scores * weights) @ scores.T, atol=error),
        jacobian=ec.close(whole @ step_jacobian(population, centre[0])[0], missing, atol=error),
    )


@ec.about(
    id="equation-85/anywhere",
    title="The missing information principle, away from θ*",
    source="Equation (85)",
    models=GRIDDED,
    uses=["equation-5"],
    cases=8,
    replicates=1,
)
@ec.always()
def information_eq_difference_at_any_points(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""$I(\theta') = I_c(\theta' \mid \theta) - I_m(\theta' \mid \theta)$ for all $\theta$ and
    $\theta'$.
    """
    population, truth = setting.population, setting.theta_star
    old, new = in_ball(rng, (2, 1, 1), setting.p, setting.radius)
    rows, weights = cubature(setting)
    latent, step = complete(setting.model, truth + old[0, 0], rows), 10 * population.step

    def entropy(offsets: Array) -> Array:
        return np.array([[weights @ latent.h(truth + point) for point in (new + offsets)[0]]])

    observed = -hessian(lambda offsets: population.log_likelihood(new + offsets), setting.p, step)
    whole = population.given(old).curvature(new, population.step)[0, 0]
    missing = -hessian(entropy, setting.p, step)
    return ec.close(observed, whole - missing, atol=2e-3 * np.abs(whole).max())
