"""The ranges and the shapes of bound that §4 shares between its three models.

L is the covering number of the sphere, taken as 5ᵖ. The unknown c of a premise n > c·log(L/δ) is
taken as 16, and smaller samples, from 4·log L + 16·log(1/δ), are checked too. With a smaller c the
true constants still rise like log(1/δ)^0.3 at δ = 1e-9, and no ray could tell that from growth.
"""

import math
from collections.abc import Callable
from typing import Any

from numpy.random import Generator

import emcheck as ec

from .bounds import bounds_of
from .formulas import sigma_of
from .general.oracle_contraction import errors_le_geometric

ON_PROBES = (
    "L = 5ᵖ. The supremum over θ is taken at fixed points on the surface of the ball and inside "
    "it, so a measured constant is a lower bound on the best one."
)
IN_PARTS = (
    "The corollary has unknown constants in its premise and in denominators, so they are measured "
    "in three parts that have none there, on smaller samples than it admits. L = 5ᵖ, and suprema "
    "are taken on fixed points. `snr_excess` is η over the least that the premise allows, less one."
)

#: The dimensions and noise levels of the statements that hold up to a constant.
SCALED: dict[str, Any] = {
    "p": ec.integers(1, 64, log=True),
    "direction": ec.directions("p"),
    "sigma": ec.reals(0.01, 100, log=True),
}
#: η as a multiple of the least that a corollary admits, less one. A ray toward that limit then
#: approaches it, and a constant that rises to it is seen to level off.
SNR_EXCESS: dict[str, Any] = {"snr_excess": ec.reals(1 / 64, 64, log=True)}
#: For a lemma that is printed for every r > 0, and whose bound does not name it.
ANY_OMEGA = ec.reals(0.02, 8, log=True, ray=False)
ANY_DELTA = ec.reals(1e-9, 0.5, log=True)
# n·p stays below this wherever the premise allows, since it sets the cost of a draw.
_LARGEST_SAMPLE = 8192


def least_sample_size(p: int, delta: float) -> int:
    """Less than the premise n > 16·log(L/δ) asks."""
    return int(4 * p * math.log(5) - 16 * math.log(delta)) + 1


def _samples(least: Callable[[int, float], int], words: str) -> dict[str, Any]:
    """The axes δ and n. The range of n starts inside the premise, so that no case is lost."""

    def sizes(p: int, delta: float) -> Any:
        low = least(p, delta)
        return ec.integers(low, max(low, _LARGEST_SAMPLE // p), log=True)

    return {"delta": ANY_DELTA, "n": ec.depending(sizes, f"from {words} to 8,192/p, log scale")}


LEAST_SAMPLE_SIZE = "4·log L + 16·log(1/δ)"
ANY_SAMPLE = _samples(lambda p, delta: 1, "1")
SAMPLES = _samples(least_sample_size, LEAST_SAMPLE_SIZE)


def log_cover(setting: ec.Setting, delta: float) -> float:
    """log(L/δ)."""
    return setting.p * math.log(5) - math.log(delta)


def root_rate(setting: ec.Setting, n: int, delta: float) -> float:
    """√(log(L/δ)/n)."""
    return math.sqrt(log_cover(setting, delta) / n)


def floor_shape(setting: ec.Setting, n: int, delta: float) -> float:
    """√(log(L/δ)/n)/(σ(ν − γ)), which (56) and (74) share."""
    bounds = bounds_of(setting)
    return root_rate(setting, n, delta) / (sigma_of(setting) * (bounds.nu - bounds.gamma))


def oracle_corollary(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    """The conclusion of Corollaries 4.1, 4.3 and 4.5."""
    kappa = setting.oracle.kappa
    return ec.all_of(
        rate=ec.at_most(kappa, bounds_of(setting).kappa),
        errors=errors_le_geometric(rng, setting, kappa),
    )
