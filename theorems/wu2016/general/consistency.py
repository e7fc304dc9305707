"""Theorem 3.3: EM's limit is consistent."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.em import local_rate, run_em
from emcheck.numerics.arrays import Array, norm

from ..families import COVERED, COVERED_AT_A_THIRD
from ..points import worst_start
from ..random_completeness import COMPLETENESS
from .assumptions import ON_FIXED_POINTS, Calibrate, Tolerances, calibrated, require_contraction

_STEPS = 8
_FROM_N = "The theorem's N is the one in its proof, from which (28) holds. "


def limit_error(path: Array) -> Array:
    """‖Θ̃ₙ − θ*‖ from EM's offsets, with ten more steps like the last for the way still to go.

    So a data set on which EM is slow counts against the bound, and is not left out.
    """
    return norm(path[:, -1]) + 10 * norm(path[:, -1] - path[:, -2])


def limit_le_floor(
    rng: Generator, size: int, tolerances: Tolerances, n: int, start: Array
) -> ec.Comparison:
    """(33), for EM from the offset ``start``."""
    tolerances.require_enough_data()
    path = tolerances.setting.sample_em(tolerances.setting.draw(rng, n, size), start, _STEPS)
    return ec.at_most(limit_error(path), tolerances.floor)


@ec.about(
    id="theorem-3.3/coverage",
    title="Consistency, from a start in the ball",
    needs="protocol",
    models=COVERED,
    uses=["theorem-3.2"],
    note=_FROM_N + ON_FIXED_POINTS,
    cases=16,
)
@ec.with_probability(n=ec.integers(500, 5000, log=True), delta=ec.among(0.2))
def limit_error_le_floor(
    rng: Generator,
    size: int,
    calibrate: Calibrate,
    setting: ec.Setting,
    n: int,
    delta: float,
    searched: bool = False,
) -> ec.Comparison:
    r"""Once $n$ satisfies (28), the limit of EM from $B_r$ has, with probability $1 - \delta$,

    $$\|\tilde\Theta_n - \theta^*\| \le \frac{\varepsilon_s}{\nu_n - \gamma_n}.$$
    """
    require_contraction(setting)
    tolerances = calibrated(calibrate, setting, n, delta, searched)
    return limit_le_floor(rng, size, tolerances, n, worst_start(setting))


@ec.about(
    id="theorem-3.3/any-start",
    expect="refuted",
    certificate="../certificates/any_start.py",
    title="Consistency, from any start",
    models=COVERED[0].with_axes(outer=ec.among(math.inf), delta=ec.among(0.2)),
    uses=["theorem-3.2"],
    corrected_by="theorem-3.3-corrected",
    impact="result",
    consequence=r"The theorem puts no condition on the start. From $-\theta^*$ the mixture's EM "
    r"stays near $-\theta^*$, at any $n$. The authors surely mean a start in $B_r$, as in their "
    "definition (6) and in the proof; from there it holds.",
    note=_FROM_N,
    cases=8,
)
@ec.with_probability(**limit_error_le_floor.axes)
def limit_error_le_floor_of_any_start(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""For all large $n$, any limit of EM has
    $\|\tilde\Theta_n - \theta^*\| \le \varepsilon_s/(\nu_n - \gamma_n)$ with probability
    $1 - \delta$. Here EM starts at $-\theta^*$.
    """
    require_contraction(setting)
    tolerances = calibrated(calibrate, setting, n, delta)
    return limit_le_floor(rng, size, tolerances, n, -2 * setting.theta_star)


@limit_error_le_floor_of_any_start.repair(
    "Consistency, from the ball and at δ/3",
    uses=["theorem-3.2-corrected"],
    models=[*COVERED_AT_A_THIRD, COMPLETENESS],
    note=limit_error_le_floor.note,
    cases=16,
)
def limit_error_le_floor_at_a_third(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Theorem 3.3 holds if EM starts in $B_r$ and each $\varepsilon$ is taken at $\delta/3$."""
    require_contraction(setting)
    tolerances = calibrated(calibrate, setting, n, delta / 3)
    return limit_le_floor(rng, size, tolerances, n, worst_start(setting))


def _along(**axes: Any) -> tuple[ec.Family, ...]:
    """The paper's models with these axes free. One claim with every ray would cost far more."""
    held = {"p": ec.among(1, 2), "sigma": ec.among(1.0), "delta": ec.among(0.5)}
    held |= {"omega": ec.among(0.25), "outer": ec.among(math.inf)}
    return tuple(model.with_axes(**held | axes) for model in COVERED[:3])


@ec.about(
    id="theorem-3.3/rate",
    title="The error falls like 1/√n",
    needs="protocol",
    models=[*_along(sigma=ec.reals(0.01, 100, log=True)), COVERED[3]],
    note="The paper says that ε_s is the rate, and §4 gives it this form. M-steps are free here, "
    "so that a small R cannot cap the error. ν₀ is ν̄ for small radii.",
    cases=4,
)
@ec.up_to_constant(sample_size=ec.integers(32, 2048, log=True), delta=ec.among(0.25))
def limit_error_le_root_n(
    rng: Generator, size: int, setting: ec.Setting, sample_size: int, delta: float
) -> ec.Comparison:
    r"""For large $n$, with probability $1 - \delta$,

    $$\|\tilde\Theta_n - \theta^*\| \le C\sqrt{\frac{p + \log(1/\delta)}{n\nu_0}}.$$
    """
    complexity, truth = setting.p - math.log(delta), setting.theta_star
    ec.require(sample_size > 4 * complexity, "n > 4(p + log(1/δ))")
    population, centre = setting.population, np.zeros((1, 1, setting.p))
    ec.require(local_rate(population, centre[0])[0] < 0.5, "small radii are radii of contraction")
    nu = np.linalg.eigvalsh(population.given(centre).curvature(centre, population.step)).min() / 2
    path = run_em(setting.model, setting.draw(rng, sample_size, size), truth[None], _STEPS).iterates
    return ec.at_most(limit_error(path - truth), math.sqrt(complexity / (sample_size * nu)))


def _ray(part: str, title: str, **axes: Any) -> ec.Claim:
    id, models = f"theorem-3.3/{part}", _along(**axes)
    return replace(limit_error_le_root_n, id=id, title=title, needs="", models=models)


OTHER_RAYS = [
    _ray(
        "rate-in-p",
        "The error grows like √p",
        p=ec.integers(1, 64, log=True),
        sample_size=ec.depending(lambda p: ec.among(5 * p + 8), "5p + 8"),
    ),
    _ray(
        "rate-in-delta",
        "The error grows like √log(1/δ)",
        p=ec.among(1),
        sample_size=ec.among(96),
        delta=ec.reals(1e-9, 0.5, log=True),
    ),
]
