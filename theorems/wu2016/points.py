"""Points θ at which a statement "for all θ" is tried, as offsets from θ*."""

import numpy as np

import emcheck as ec
from emcheck.models.surrogate import Surrogate
from emcheck.numerics.arrays import Array, norm, unit


def in_ball(rng: np.random.Generator, shape: tuple[int, ...], p: int, radius: float) -> Array:
    """Offsets ``(*shape, p)`` at every depth of the ball, a third of them on its surface."""
    depth = np.minimum(rng.uniform(0.01, 1.5, (*shape, 1)), 1.0)
    return radius * depth * unit(rng.standard_normal((*shape, p)))


def anywhere(rng: np.random.Generator, shape: tuple[int, ...], setting: ec.Setting) -> Array:
    """Offsets as far out as the parameter space is known to reach, past −θ* if Q is quadratic."""
    far = 3 * float(norm(setting.theta_star)) if setting.model.quadratic else 0.0
    return in_ball(rng, shape, setting.p, max(far, setting.reach))


def worst_start(setting: ec.Setting) -> Array:
    """The point on the surface of B_r that lies in the direction where γ̄ is attained."""
    return np.asarray(setting.radius * unit(setting.oracle.gamma_bar.at[0]))


def generalised_steps(rng: np.random.Generator, surrogate: Surrogate, outer_radius: float) -> Array:
    """Offsets θ′ in B_R that do not lower Q below Q(θ*|θ): M-steps, overshot and jittered."""
    exact = surrogate.confined_maximiser(outer_radius)
    jitter = rng.choice([0.0, 0.3], (*exact.shape[:-1], 1)) * unit(rng.standard_normal(exact.shape))
    new = rng.uniform(0.5, 2.1, (*exact.shape[:-1], 1)) * exact + norm(exact)[..., None] * jitter
    new = np.where((norm(new) <= outer_radius)[..., None], new, exact)
    return np.where((surrogate.gain(new) >= 0)[..., None], new, exact)
