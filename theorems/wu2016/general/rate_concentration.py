"""Theorem 3.4: the data-adaptive rate K̄ₙ concentrates on κ̄."""

import math

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.setting import Quantities
from emcheck.numerics.arrays import Array

from ..families import COVERED, COVERED_AT_A_THIRD
from ..random_completeness import COMPLETENESS, HASTENING
from .assumptions import (
    DELTA_SLIP,
    ON_FIXED_POINTS,
    Calibrate,
    Tolerances,
    calibrated,
    require_contraction,
    sample_quantities,
)

_HASTENING = COMPLETENESS.with_axes(types=ec.among(HASTENING))


def rate_gap(sample: Quantities, setting: ec.Setting) -> Array:
    """|Γ̄ₙ/V̄ₙ − κ̄|. Without the clipping of (25), an upper bound on it is not true by design."""
    return np.where(sample.nu > 0, np.abs(sample.gamma / sample.nu - setting.oracle.kappa), np.inf)


def near_kappa(
    rng: Generator, size: int, tolerances: Tolerances, n: int, searched: bool = False
) -> ec.Comparison:
    """(34), with and without the clipping."""
    setting, oracle = tolerances.setting, tolerances.setting.oracle
    ec.require(tolerances.nu < oracle.nu / 2, "ε₂ < ν̄/2")
    sample = sample_quantities(rng, size, setting, n, searched)
    bound = 2 / oracle.nu * (tolerances.gamma + oracle.kappa * tolerances.nu)
    return ec.all_of(
        clipped=ec.at_most(np.abs(tolerances.clipped_rate(sample) - oracle.kappa), bound),
        unclipped=ec.at_most(rate_gap(sample, setting), bound),
    )


@ec.about(
    id="theorem-3.4/coverage",
    expect={COMPLETENESS.name: "refuted"},
    certificate="../certificates/union_bound.py",
    title="Concentration of the rate",
    needs="protocol",
    models=[*COVERED, _HASTENING],
    uses=["proposition-3.4"],
    corrected_by="theorem-3.4-corrected",
    impact="result",
    consequence=DELTA_SLIP,
    note=ON_FIXED_POINTS,
    cases=16,
)
@ec.with_probability(n=ec.integers(500, 5000, log=True), delta=ec.among(0.2))
def rate_near_kappa(
    rng: Generator,
    size: int,
    calibrate: Calibrate,
    setting: ec.Setting,
    n: int,
    delta: float,
    searched: bool = False,
) -> ec.Comparison:
    r"""If $\varepsilon_2 < \bar\nu/2$, then with probability $1 - \delta$,

    $$|\bar K_n - \bar\kappa| \le \frac{2}{\bar\nu}(\varepsilon_1 + \bar\kappa\varepsilon_2).$$

    The same holds for $\bar\Gamma_n/\bar V_n$, without the clipping of (25).
    """
    require_contraction(setting)
    return near_kappa(rng, size, calibrated(calibrate, setting, n, delta, searched), n, searched)


@rate_near_kappa.repair(
    "Concentration of the rate, at δ/3",
    needs="",
    models=[*COVERED_AT_A_THIRD, _HASTENING],
    uses=["proposition-3.4-corrected"],
)
def rate_near_kappa_at_a_third(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Theorem 3.4 holds if each $\varepsilon$ is taken at $\delta/3$."""
    require_contraction(setting)
    return near_kappa(rng, size, calibrated(calibrate, setting, n, delta / 3), n)


_SPREAD = {"delta": ec.among(0.5), "sigma": ec.among(1.0), "outer": ec.among(math.inf)}


@ec.about(
    id="theorem-3.4/spread",
    title="The rate's spread falls like 1/√n",
    needs="protocol",
    models=[
        COVERED[0].with_axes(**_SPREAD, snr=ec.reals(1.6, 2.2)),
        *(model.with_axes(**_SPREAD) for model in COVERED[1:3]),
        COVERED[3].with_axes(separation=ec.reals(6, 8), reach=ec.reals(0.1, 0.3)),
    ],
    note="The theorem says only that the gap vanishes; this rate and its premise are ours. Where "
    "κ̄ is tiny, it is made of observations so rare that no sample in this range holds one, and the "
    "trend has not begun. The corollaries of §4 follow the same gap in p and δ.",
    cases=4,
)
@ec.up_to_constant(sample_size=ec.integers(48, 12_288, log=True), delta=ec.among(0.25))
def rate_gap_le_root_n(
    rng: Generator, size: int, setting: ec.Setting, sample_size: int
) -> ec.Comparison:
    r"""$|\bar\Gamma_n/\bar V_n - \bar\kappa| \le C/\sqrt{n}$ with probability $1 - \delta$."""
    require_contraction(setting)
    ec.require(setting.oracle.kappa > 0.05, "κ̄ > 0.05")
    sample = sample_quantities(rng, size, setting, sample_size)
    return ec.at_most(rate_gap(sample, setting), 1 / math.sqrt(sample_size))
