"""Hold a model's printed formulas against the definitions (8) to (10)."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.random import Generator

import emcheck as ec
from emcheck.engine.numeric_surface import NumericSurface
from emcheck.models.quadratic import QuadraticModel
from emcheck.numerics.arrays import Array, dot, norm

from .latent import complete, cubature
from .points import in_ball


@dataclass(frozen=True)
class Printed:
    """The printed Γ(θ), V(θ′|θ) and ℰ for each row of data."""

    gamma: Array
    concavity: Array
    error: Array


#: (θ*, σ, rows, θ, θ′) ↦ the printed quantities.
Formulas = Callable[[Array, float, Array, Array, Array], Printed]


def sigma_of(setting: ec.Setting) -> float:
    assert isinstance(setting.model, QuadraticModel)
    return setting.model.sigma


def match_definitions(
    rng: Generator, setting: ec.Setting, n: int, formulas: Formulas
) -> ec.Comparison:
    """The printed quantities equal the derivatives of Q, and so do the engine's closed forms."""
    data, sigma = setting.draw(rng, n, 1), sigma_of(setting)
    old, new = in_ball(rng, (2, 1, 1), setting.p, setting.radius)
    theta, target = setting.theta_star + old[0, 0], setting.theta_star + new[0, 0]
    printed = formulas(setting.theta_star, sigma, data[0], theta, target)
    # Differences of Q carry its rounding, which grows with its size.
    rounding = 1e-6 * (1 + dot(setting.theta_star, setting.theta_star) / sigma**2) / sigma
    surfaces = {
        "definition": NumericSurface(setting.model, setting.theta_star, data),
        "engine": setting.surface(data),
    }
    return ec.all_of(
        **{
            name: ec.all_of(
                gamma=ec.close(
                    printed.gamma.mean(axis=0), surface.gamma(old)[0, 0], rtol=1e-5, atol=rounding
                ),
                concavity=ec.close(
                    printed.concavity.mean(),
                    surface.given(old).concavity(new)[0, 0],
                    rtol=1e-5,
                    atol=rounding * norm(new)[0, 0],
                ),
                error=ec.close(
                    printed.error.mean(axis=0), surface.error[0], rtol=1e-5, atol=rounding
                ),
            )
            for name, surface in surfaces.items()
        }
    )


def match_population(rng: Generator, setting: ec.Setting, formulas: Formulas) -> ec.Comparison:
    """The engine's EΓ and EV equal the means of the printed quantities over the raw law."""
    (rows, weights), population = cubature(setting), setting.population
    old, new = in_ball(rng, (2, 1, 1), setting.p, setting.radius)
    theta, target = setting.theta_star + old[0, 0], setting.theta_star + new[0, 0]
    printed = formulas(setting.theta_star, sigma_of(setting), rows, theta, target)
    # The grid's error is a share of the integrand's size, not of its mean.
    tolerance = 2e-3 * weights @ norm(printed.gamma) + 1e-12 / sigma_of(setting)
    return ec.all_of(
        gamma=ec.close(weights @ printed.gamma, population.gamma(old)[0, 0], atol=tolerance),
        concavity=ec.close(
            weights @ printed.concavity, population.given(old).concavity(new)[0, 0], rtol=1e-5
        ),
    )


def q_matches_definition(
    rng: Generator, setting: ec.Setting, printed_q: Callable[[Array, Array, Array], Array]
) -> ec.Comparison:
    """``printed_q(rows, θ, θ′)`` is the posterior mean of the complete log-density."""
    rows = setting.draw(rng, 4, 1)[0]
    theta, new = setting.theta_star + in_ball(rng, (2,), setting.p, setting.radius)
    return ec.close(
        printed_q(rows, theta, new), complete(setting.model, theta, rows).q(new), atol=1e-9
    )
