"""The ranges of models on which the statements are checked.

``snr`` is η = ‖θ*‖/σ, ``omega`` is ω = r/‖θ*‖, and ``outer`` is R/r. No axis of the general
families has a ray: the constants of the general trends depend on the setting, and only n may run.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import emcheck as ec
from emcheck.models.quadratic import QuadraticModel
from emcheck.numerics.arrays import Array

from .random_completeness import COMPLETENESS


def canonical(
    model: QuadraticModel, signal: Array, omega: float, outer: float = math.inf
) -> ec.Setting:
    """The setting with θ* = σ·``signal`` and r = ω‖θ*‖."""
    theta_star = model.sigma * signal
    radius = omega * math.hypot(*theta_star)
    return ec.Setting(model, theta_star, radius, outer * radius)


def mixture(
    direction: Array, snr: float, sigma: float, omega: float, outer: float = math.inf
) -> ec.Setting:
    return canonical(ec.SymmetricMixture(sigma), snr * direction, omega, outer)


def regression(
    direction: Array, snr: float, sigma: float, omega: float, outer: float = math.inf
) -> ec.Setting:
    return canonical(ec.SymmetricRegression(sigma), snr * direction, omega, outer)


def missing_covariates(
    direction: Array,
    snr: float,
    sigma: float,
    omega: float,
    missing: float,
    outer: float = math.inf,
) -> ec.Setting:
    return canonical(ec.MissingCovariates(sigma, missing), snr * direction, omega, outer)


def two_normals(
    separation: float,
    variance: float,
    variance_ratio: float,
    weight: float,
    reach: float,
    outer: float,
) -> ec.Setting:
    """Means ``separation`` deviations apart, and R as the share ``reach`` of the least variance."""
    half = separation * math.sqrt(variance * variance_ratio) / 2
    theta_star = [-half, half, variance, variance * variance_ratio]
    return ec.Setting(ec.TwoNormals(weight), theta_star, reach * variance / outer, reach * variance)


def _shared(*dimensions: int) -> dict[str, Any]:
    return {
        "p": ec.among(*dimensions),
        "direction": ec.directions("p"),
        "sigma": ec.among(1.0, 0.01, 100.0),
        "outer": ec.among(math.inf, 1.0, 1.5),
    }


_WIDE = _shared(1, 2, 3, 5, 8) | {"omega": ec.reals(0.02, 1.5)}
MIXTURE = ec.Family("symmetric-mixture", mixture, _WIDE | {"snr": ec.reals(0.1, 12)})
REGRESSION = ec.Family("symmetric-regression", regression, _WIDE | {"snr": ec.reals(0.1, 40)})
MISSING = ec.Family(
    "missing-covariates",
    missing_covariates,
    _WIDE | {"snr": ec.reals(0.1, 6), "missing": ec.reals(0, 0.6)},
)
TWO_NORMALS = ec.Family(
    "two-normals",
    two_normals,
    {
        "separation": ec.reals(1, 10),
        "variance": ec.reals(0.3, 3),
        "variance_ratio": ec.reals(1, 2),
        "weight": ec.reals(0.25, 0.75),
        "reach": ec.reals(0.05, 0.5),
        "outer": ec.among(1.0, 2.0),
    },
)
#: Any setting, whether or not EM contracts there.
EVERY_MODEL = (MIXTURE, REGRESSION, MISSING, TWO_NORMALS)
#: `about` for a statement that needs only the protocol, and no premise on the setting.
for_any_model = partial(ec.about, needs="protocol", models=[*EVERY_MODEL, COMPLETENESS])

#: Settings on both sides of the edge of contraction, most of them inside it.
CONTRACTING = (
    MIXTURE.with_axes(snr=ec.reals(0.9, 12), omega=ec.reals(0.02, 0.8)),
    REGRESSION.with_axes(snr=ec.reals(1, 40), omega=ec.reals(0.02, 0.7)),
    MISSING.with_axes(snr=ec.reals(0.3, 3), omega=ec.reals(0.02, 0.6), missing=ec.reals(0, 0.25)),
    TWO_NORMALS.with_axes(separation=ec.reals(5.5, 10), reach=ec.reals(0.05, 0.4)),
)

#: Settings in which the sample is large enough for (28), or nearly.
_SMALL = _shared(1, 2, 3) | {"n": ec.integers(200, 1000, log=True)}
CONCENTRATED = (
    MIXTURE.with_axes(**_SMALL, snr=ec.reals(1.6, 4), omega=ec.reals(0.2, 0.5)),
    REGRESSION.with_axes(**_SMALL, snr=ec.reals(4, 20), omega=ec.reals(0.1, 0.3)),
    MISSING.with_axes(
        **_SMALL, snr=ec.reals(1, 2), omega=ec.reals(0.4, 0.7), missing=ec.reals(0.01, 0.06)
    ),
    TWO_NORMALS.with_axes(
        separation=ec.reals(8, 14),
        variance=ec.reals(0.4, 0.6),
        variance_ratio=ec.reals(1, 1.1),
        weight=ec.reals(0.45, 0.55),
        reach=ec.reals(0.4, 0.6),
        outer=ec.among(1.0),
        n=ec.integers(4000, 8000),
    ),
)
#: The failure probabilities at which the main theorems' coverage is measured.
DELTAS = ec.among(0.2, 0.05, 0.01)
#: Settings that meet (28) down to δ = 0.01, most of them narrowly. Samples are small, since the
#: tolerances take many to calibrate. Something is always missing: with ε = 0, EM is least squares.
_FEW = {"delta": DELTAS, "p": ec.among(1, 2)}
COVERED = (
    CONCENTRATED[0].with_axes(
        **_FEW, n=ec.integers(320, 500), snr=ec.reals(2, 3), omega=ec.reals(0.35, 0.5)
    ),
    CONCENTRATED[1].with_axes(
        **_FEW, n=ec.integers(750, 1000), snr=ec.reals(8, 20), omega=ec.reals(0.15, 0.25)
    ),
    CONCENTRATED[2].with_axes(
        **_FEW,
        n=ec.integers(550, 700),
        snr=ec.reals(1, 1.5),
        omega=ec.reals(0.7, 0.9),
        missing=ec.reals(0.03, 0.06),
    ),
    # Two normals need thousands of observations in each data set.
    replace(CONCENTRATED[3], thorough_only=True),
)
#: For the repairs, whose tolerances take three times the data sets. With p = 1 fewer rows do.
COVERED_AT_A_THIRD = (
    *(
        model.with_axes(p=ec.among(1), n=ec.integers(n, n + 100))
        for model, n in zip(COVERED, (250, 500, 400), strict=False)
    ),
    COVERED[3],
)
#: For statements that do not need (28).
SMALL_SAMPLES = tuple(
    model.with_axes(n=ec.integers(50, 200, log=True), delta=ec.among(0.2, 0.05))
    for model in COVERED[:3]
)

#: Settings whose population is a grid of at most three dimensions; see `latent.cubature`.
_GRIDDED = _shared(1, 2) | {"snr": ec.reals(0.2, 1.3), "omega": ec.reals(0.05, 0.5)}
GRIDDED = (
    MIXTURE.with_axes(**_GRIDDED),
    REGRESSION.with_axes(**_GRIDDED),
    MISSING.with_axes(**_GRIDDED | _shared(1, 2, 3) | {"snr": ec.reals(0.2, 4)}),
    TWO_NORMALS.with_axes(separation=ec.reals(1, 6)),
)

#: The setting of the paper's Figure 1.
FIGURE_1 = MIXTURE.with_axes(
    **_shared(5) | {"outer": ec.among(math.inf)}, snr=ec.among(1.0), omega=ec.among(0.25)
)
