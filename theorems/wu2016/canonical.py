"""The ranges and the shapes of bound that §4 shares between its three models.

L is the covering number of the sphere, taken as 5ᵖ. An unknown constant in a premise such as
n > c·log(L/δ) is taken as 1.
"""

import math
from dataclasses import replace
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


def in_high_dimension(claim: ec.Claim) -> ec.Claim:
    """The same bound as p runs to 64, with n in step. A ray in n from there would cost too much."""
    (family,) = claim.models
    fixed = {"sigma": ec.among(1.0), "snr": ec.among(1.0, 0.3, 4.0)}
    return replace(
        claim,
        id=f"{claim.id}/dimension",
        title=f"{claim.title}, as p grows",
        models=(family.with_axes(p=ec.integers(1, 64, log=True), **fixed),),
        axes={"n": ec.depending(lambda p: ec.among(3 * p + 8), "3p + 8"), "delta": ec.among(0.5)},
        uses=(),
        cases=12,
    )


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
