"""The statistics of a sample that the lemmas and corollaries of §4 bound."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.claims.claim import Statement
from emcheck.engine.fluctuation import PointSet
from emcheck.engine.setting import Quantities
from emcheck.engine.suprema import gamma_ratios
from emcheck.numerics.arrays import Array, norm, unit
from emcheck.numerics.ball import scan_points

from .formulas import sigma_of

_STEPS = 6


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


@lru_cache(maxsize=32)
def _population(setting: ec.Setting) -> tuple[Quantities, Array]:
    """γ̄ and ν̄ on the probes, and the start on the ball's surface that lies toward γ̄."""
    probes = _probes(setting)
    worst = gamma_ratios(setting.population, probes.offsets[None])[0].argmax()
    return probes.quantities(setting.population), setting.radius * unit(probes.offsets[worst])


@dataclass(frozen=True)
class Conclusions:
    """What a corollary concludes, on each data set of a batch."""

    setting: ec.Setting
    data: Array

    @cached_property
    def sample(self) -> Quantities:
        return _probes(self.setting).quantities(self.setting.surface(self.data))

    @property
    def rate(self) -> Array:
        """K̄ₙ without the clipping of (25), under which a bound on it would be true by design."""
        return np.where(self.sample.nu > 0, self.sample.gamma / self.sample.nu, np.inf)

    @property
    def rate_gap(self) -> Array:
        """|K̄ₙ − κ̄|."""
        oracle, _ = _population(self.setting)
        return np.asarray(np.abs(self.rate - oracle.gamma / oracle.nu))

    @property
    def floor(self) -> Array:
        """The most by which EM's error exceeds K̄ₙᵗ·‖Θ⁰ − θ*‖. A rate above one counts as one."""
        errors = norm(self.setting.sample_em(self.data, _population(self.setting)[1], _STEPS))
        geometric = errors[:, :1] * np.minimum(self.rate, 1)[:, None] ** np.arange(1, _STEPS + 1)
        return np.asarray((errors[:, 1:] - geometric).max(axis=1))

    @property
    def margin_spent(self) -> Array:
        """σ²·(Ēₙ/r + (Γ̄ₙ − γ̄)₊ + (ν̄ − V̄ₙ)₊): what the sample takes from the margin in (28)."""
        (oracle, _), sample = _population(self.setting), self.sample
        slippage = np.maximum(sample.gamma - oracle.gamma, 0) + np.maximum(oracle.nu - sample.nu, 0)
        spent = sample.error / self.setting.radius + slippage
        return np.asarray(sigma_of(self.setting) ** 2 * spent)


def rate_fluctuation(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    return Conclusions(setting, setting.draw(rng, n, size)).rate_gap


def floor_needed(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    return Conclusions(setting, setting.draw(rng, n, size)).floor


def margin_spent(rng: Generator, size: int, setting: ec.Setting, n: int) -> Array:
    return Conclusions(setting, setting.draw(rng, n, size)).margin_spent


#: A relative path would start from this file, where `bound_on` defines the claim's function.
CERTIFICATES = Path(__file__).parent / "certificates"


def bound_on(statistic: Callable[..., Array]) -> Callable[[Callable[..., float]], Statement]:
    """Make the statement "``statistic`` is at most this" of a function of the setting, n and δ."""

    def decorate(shape: Callable[..., float]) -> Statement:
        def statement(
            rng: Generator, size: int, setting: ec.Setting, n: int, delta: float
        ) -> ec.Comparison:
            bound = shape(setting, n, delta)
            return ec.at_most(statistic(rng, size, setting, n), bound)

        statement.__doc__ = shape.__doc__
        vars(statement)["shape"] = shape
        return statement

    return decorate


def shape_of(claim: ec.Claim) -> Callable[..., float]:
    """The right side of a claim that `bound_on` made."""
    shape: Callable[..., float] = vars(claim.function)["shape"]
    return shape
