"""Theorem 3.3: EM's limit is consistent."""

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.em import run_em
from emcheck.numerics.arrays import Array, norm

from ..families import COVERED
from ..points import worst_start
from .assumptions import ON_FIXED_POINTS, Calibrate, calibrated, require_contraction

_STEPS = 12


def limit_error(path: Array) -> Array:
    """‖Θ̃ₙ − θ*‖ from EM's offsets, on the data sets where it has converged."""
    error = norm(path[:, -1])
    ec.require(norm(path[:, -1] - path[:, -2]) <= 0.01 * error, "the limit exists")
    return error


@ec.about(
    id="theorem-3.3/coverage",
    title="Consistency",
    needs="protocol",
    models=COVERED,
    uses=["theorem-3.2"],
    note="The theorem leaves out that EM starts inside B_r, which its proof needs. "
    + ON_FIXED_POINTS,
    cases=16,
)
@ec.with_probability(n=ec.integers(500, 5000, log=True), delta=ec.among(0.2))
def limit_error_le_floor(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Once $n$ satisfies (28), the limit of EM from $B_r$ has, with probability $1 - \delta$,

    $$\|\tilde\Theta_n - \theta^*\| \le \frac{\varepsilon_s}{\nu_n - \gamma_n}.$$
    """
    require_contraction(setting)
    tolerances = calibrated(calibrate, setting, n, delta)
    tolerances.require_enough_data()
    path = setting.sample_em(setting.draw(rng, n, size), worst_start(setting), _STEPS)
    return ec.at_most(limit_error(path), tolerances.floor)


@ec.about(
    id="theorem-3.3/rate",
    title="The error falls like 1/√n",
    needs="protocol",
    models=COVERED,
    note="M-steps are free here, so that a small R cannot cap the error.",
    cases=10,
)
@ec.up_to_constant(sample_size=ec.integers(32, 2048, log=True), delta=ec.among(0.25))
def limit_error_le_root_n(
    rng: Generator, size: int, setting: ec.Setting, sample_size: int
) -> ec.Comparison:
    r"""$\|\tilde\Theta_n - \theta^*\| \le C\sqrt{p/(n\bar\nu)}$ with probability $1 - \delta$."""
    require_contraction(setting)
    start = setting.theta_star + worst_start(setting)
    path = run_em(setting.model, setting.draw(rng, sample_size, size), start[None], _STEPS).iterates
    shape = np.sqrt(setting.p / (sample_size * setting.oracle.nu))
    return ec.at_most(limit_error(path - setting.theta_star), shape)
