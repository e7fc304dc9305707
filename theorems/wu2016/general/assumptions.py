"""The paper's ε₁, ε₂ and ε_s, which it only assumes to exist, and what it builds from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine import suprema
from emcheck.engine.fluctuation import point_set
from emcheck.engine.setting import Quantities
from emcheck.models.surface import Surface
from emcheck.numerics.arrays import Array, norm

Calibrate = Callable[[Callable[[Generator, int], Array], float, tuple[str, ...]], Any]

ON_FIXED_POINTS = (
    "ε₁, ε₂ and ε_s are calibrated on data of their own, or are exact under random completeness. "
    "Suprema are taken on one fixed set of points, which holds those that attain γ̄ and ν̄; the "
    "proof works on any such set."
)
DELTA_SLIP = (
    r"It inherits the slip of Lemma 3.2. Under random completeness two rare events each break "
    r"one assumption, and it fails with probability near $2\delta$. It holds with each "
    r"$\varepsilon$ at $\delta/3$, and as printed on the paper's own three models."
)


@runtime_checkable
class KnowsTolerances(Protocol):
    def exact_tolerances(self, n: int, delta: float) -> tuple[float, float, float]: ...


@dataclass(frozen=True)
class Tolerances:
    """ε₁, ε₂ and ε_s of (A1) to (A3), in a setting."""

    setting: ec.Setting
    gamma: float
    nu: float
    error: float

    @property
    def gamma_n(self) -> float:
        return self.setting.oracle.gamma + self.gamma

    @property
    def nu_n(self) -> float:
        return self.setting.oracle.nu - self.nu

    @property
    def floor(self) -> float:
        """The right side of (33)."""
        return self.error / (self.nu_n - self.gamma_n)

    def require_enough_data(self) -> None:
        ec.require(
            self.error < self.setting.radius * (self.nu_n - self.gamma_n), "sample size (28)"
        )

    def clipped_rate(self, sample: Quantities) -> Array:
        """K̄ₙ, the paper's (25)."""
        ceiling = self.gamma_n / self.nu_n
        return np.where(sample.nu > 0, np.minimum(sample.gamma / sample.nu, ceiling), ceiling)


def calibrated(
    calibrate: Calibrate, setting: ec.Setting, n: int, delta: float, searched: bool = False
) -> Tolerances:
    """The tolerances that each fail with probability ``delta``."""
    if isinstance(setting.model, KnowsTolerances):
        return Tolerances(setting, *setting.model.exact_tolerances(n, delta))

    def deviations(rng: Generator, size: int) -> Array:
        sample = setting.surface(setting.draw(rng, n, size))
        on_points = point_set(setting).deviations(sample)
        if searched:
            on_points[:, :2] = np.maximum(on_points[:, :2], _deviations_at_extrema(setting, sample))
        return on_points

    return Tolerances(setting, *calibrate(deviations, 1 - delta, ("ε₁", "ε₂", "ε_s")))


def _extrema(setting: ec.Setting, sample: Surface) -> tuple[suprema.Extremum, suprema.Extremum]:
    plan = suprema.ROUGH.following(setting.oracle.gamma_bar, setting.oracle.nu_bar)
    return (
        suprema.gamma_bar(sample, setting.radius, plan),
        suprema.nu_bar(sample, setting.radius, setting.outer_radius, plan),
    )


def _deviations_at_extrema(setting: ec.Setting, sample: Surface) -> Array:
    """The statistics of (A1) and (A2) at the points where each data set attains Γ̄ₙ and V̄ₙ."""
    (gamma, nu), population = _extrema(setting, sample), setting.population
    assert nu.new is not None
    gap = sample.gamma(gamma.at[:, None])[:, 0] - population.gamma(gamma.at[None])[0]
    expected = suprema.nu_ratios(population, nu.at[None], nu.new[None])[0]
    return np.column_stack([norm(gap) / norm(gamma.at), np.abs(nu.value - expected)])


def with_search(found: Quantities, setting: ec.Setting, sample: Surface) -> Quantities:
    """Γ̄ₙ and V̄ₙ over the points behind ``found``, and those that a search of the ball adds."""
    gamma, nu = _extrema(setting, sample)
    return Quantities(
        np.maximum(found.gamma, gamma.value), np.minimum(found.nu, nu.value), found.error
    )


def sample_quantities(
    rng: Generator, size: int, setting: ec.Setting, n: int, searched: bool = False
) -> Quantities:
    """Γ̄ₙ, V̄ₙ and Ēₙ of fresh data sets, on the setting's fixed points unless ``searched``."""
    sample = setting.surface(setting.draw(rng, n, size))
    found = point_set(setting).quantities(sample)
    return with_search(found, setting, sample) if searched else found


def require_contraction(setting: ec.Setting) -> None:
    ec.require(setting.oracle.kappa < 1, "radii of contraction: κ̄ < 1")
