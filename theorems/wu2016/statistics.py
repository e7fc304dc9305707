"""The statistics of a sample that the lemmas and corollaries of §4 bound."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.claims.claim import Statement
from emcheck.engine.fluctuation import PointSet
from emcheck.numerics.arrays import Array, norm, unit
from emcheck.numerics.ball import scan_points

from .formulas import sigma_of
from .general.assumptions import sample_quantities
from .general.empirical_inequality import descend
from .general.rate_concentration import rate_gap
from .points import worst_start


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


def bound_on(statistic: Callable[..., Array]) -> Callable[[Callable[..., float]], Statement]:
    """Make the statement "``statistic`` is at most this" of a function of the setting, n and δ."""

    def decorate(shape: Callable[..., float]) -> Statement:
        def statement(
            rng: Generator, size: int, setting: ec.Setting, n: int, delta: float
        ) -> ec.Comparison:
            bound = shape(setting, n, delta)
            return ec.at_most(statistic(rng, size, setting, n), bound)

        statement.__doc__ = shape.__doc__
        return statement

    return decorate
