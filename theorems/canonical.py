"""What the lemmas and corollaries of §4 bound, for any of the three models.

L is the covering number of the sphere, taken as 5ᵖ. An unknown constant in a premise such as
n > c·log(L/δ) is taken as 1.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.fluctuation import PointSet
from emcheck.engine.paper_bounds import PaperBounds, paper_bounds
from emcheck.numerics.arrays import Array, norm, unit
from emcheck.numerics.ball import scan_points

from .formulas import sigma_of
from .general.assumptions import sample_quantities
from .general.empirical_inequality import descend
from .general.oracle_contraction import errors_le_geometric
from .general.rate_concentration import rate_gap
from .points import worst_start

ON_PROBES = (
    "L = 5ᵖ. The supremum over θ is taken at fixed points on the surface of the ball and inside "
    "it, so a measured constant is a lower bound on the best one."
)
IN_PARTS = (
    "The corollary has unknown constants in its premise and in denominators, so it is checked in "
    "three parts that have none there. L = 5ᵖ, and suprema are taken on fixed points. "
    "`snr_excess` is η over the least that the premise allows, less one."
)

#: The dimensions and noise levels of the statements that hold up to a constant.
SCALED: dict[str, Any] = {
    "p": ec.among(1, 2, 4),
    "direction": ec.directions("p"),
    "sigma": ec.reals(0.01, 2.56, log=True),
}
#: η as a multiple of the least that a corollary admits, less one. A ray toward that limit then
#: approaches it, and a constant that rises to it is seen to level off.
SNR_EXCESS: dict[str, Any] = {"snr_excess": ec.reals(1 / 64, 64, log=True)}
SAMPLES: dict[str, Any] = {"n": ec.integers(16, 1024, log=True), "delta": ec.among(0.25)}


def log_cover(setting: ec.Setting, delta: float) -> float:
    """log(L/δ)."""
    return setting.p * math.log(5) - math.log(delta)


def root_rate(setting: ec.Setting, n: int, delta: float) -> float:
    """√(log(L/δ)/n), where n > log(L/δ)."""
    ec.require(n > log_cover(setting, delta), "n > c·log(L/δ), with c = 1")
    return math.sqrt(log_cover(setting, delta) / n)


def in_high_dimension(claim: ec.Claim, **axes: Any) -> ec.Claim:
    """The same bound as p runs to 64, with n in step. A ray in n from there would cost too much."""
    (family,) = claim.models
    fixed = {"sigma": ec.among(1.0), "snr": ec.among(1.0, 0.3, 4.0)}
    return replace(
        claim,
        id=f"{claim.id}/dimension",
        title=f"{claim.title}, as p grows",
        models=(family.with_axes(p=ec.integers(1, 64, log=True), **fixed | axes),),
        axes={"n": ec.depending(lambda p: ec.among(3 * p + 8), "3p + 8"), "delta": ec.among(0.5)},
        uses=(),
        cases=12,
    )


def bounds_of(setting: ec.Setting) -> PaperBounds:
    bounds = paper_bounds(setting)
    assert bounds is not None, "the families keep ω within the paper's lemmas"
    return bounds


def oracle_corollary(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    """The conclusion of Corollaries 4.1, 4.3 and 4.5."""
    kappa = setting.oracle.kappa
    return ec.all_of(
        rate=ec.at_most(kappa, bounds_of(setting).kappa),
        errors=errors_le_geometric(rng, setting, kappa),
    )


@lru_cache(maxsize=32)
def _probes(setting: ec.Setting) -> PointSet:
    """Toward zero, a scatter, and the model's own suspects. No search is needed to find them."""
    radius, population = setting.radius, setting.population
    inward = -radius * unit(setting.theta_star)[None]
    scatter = radius * scan_points(4, setting.p)[:: 1 if setting.p <= 4 else 3]
    suspects = population.hints(radius, 8)[0, :: setting.p] if setting.p <= 4 else scatter[:0]
    offsets = np.concatenate([inward, scatter, suspects])
    return PointSet(population, offsets, offsets)


def gamma_fluctuation(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    """sup ‖Γₙ(θ) − EΓ(θ)‖/‖θ − θ*‖."""
    surface = setting.surface(setting.draw(rng, n, size))
    at_probes = _probes(setting).gamma_deviation(surface)
    if isinstance(setting.model, ec.MissingCovariates):
        return at_probes
    # In the symmetric models one matrix covers every direction near θ*.
    return np.maximum(at_probes, _probes(setting).jacobian_deviation(surface))


def nu_fluctuation(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    """sup |Vₙ(θ′|θ) − EV(θ′|θ)|/‖θ′ − θ*‖²."""
    return _probes(setting).nu_deviation(setting.surface(setting.draw(rng, n, size)))


def error_size(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    """Ēₙ."""
    return norm(setting.surface(setting.draw(rng, n, size)).error)


def rate_fluctuation(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    """|Γ̄ₙ/V̄ₙ − κ̄|."""
    return rate_gap(sample_quantities(rng, size, setting, n), setting)


def floor_needed(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    """The most by which EM's error exceeds K̄ₙᵗ·‖Θ⁰ − θ*‖."""
    run = descend(rng, size, setting, n, worst_start(setting))
    ec.require(run.sample.gamma < run.sample.nu, "K̄ₙ < 1")
    return np.asarray(
        (run.errors[:, 1:] - run.geometric(run.sample.gamma / run.sample.nu)).max(axis=1)
    )


def margin_spent(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    """σ²·(Ēₙ/r + (Γ̄ₙ − γ̄)₊ + (ν̄ − V̄ₙ)₊): what the sample takes from the margin in (28)."""
    oracle, sample = setting.oracle, sample_quantities(rng, size, setting, n)
    slippage = np.maximum(sample.gamma - oracle.gamma, 0) + np.maximum(oracle.nu - sample.nu, 0)
    return np.asarray(sigma_of(setting) ** 2 * (sample.error / setting.radius + slippage))
