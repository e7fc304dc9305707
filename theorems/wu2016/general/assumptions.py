"""The paper's ε₁, ε₂ and ε_s, which it only assumes to exist, and what it builds from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.fluctuation import point_set
from emcheck.engine.setting import Quantities
from emcheck.numerics.arrays import Array

Calibrate = Callable[[Callable[[Generator, int], Array], float], Any]

ON_FIXED_POINTS = (
    "ε₁, ε₂ and ε_s are calibrated on data of their own. Suprema are taken on one fixed set of "
    "points, which holds those that attain γ̄ and ν̄; the proof works on any such set."
)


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


def calibrated(calibrate: Calibrate, setting: ec.Setting, n: int, delta: float) -> Tolerances:
    """The tolerances that each fail with probability ``delta``."""

    def deviations(rng: Generator, size: int) -> Array:
        return point_set(setting).deviations(setting.surface(setting.draw(rng, n, size)))

    return Tolerances(setting, *calibrate(deviations, 1 - delta))


def sample_quantities(rng: Generator, size: int, setting: ec.Setting, n: int) -> Quantities:
    """Γ̄ₙ, V̄ₙ and Ēₙ of fresh data sets, on the setting's fixed points."""
    return point_set(setting).quantities(setting.surface(setting.draw(rng, n, size)))


def require_contraction(setting: ec.Setting) -> None:
    ec.require(setting.oracle.kappa < 1, "radii of contraction: κ̄ < 1")
