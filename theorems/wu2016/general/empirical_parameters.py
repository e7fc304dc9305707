"""Lemma 3.2, Lemma 3.3 and Proposition 3.4: Γ̄ₙ and V̄ₙ stay near γ̄ and ν̄."""

import math

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.setting import Quantities

from ..families import CONCENTRATED, COVERED, DELTAS, MIXTURE, REGRESSION, SMALL_SAMPLES
from ..random_completeness import COMPLETENESS
from .assumptions import ON_FIXED_POINTS, Calibrate, Tolerances, calibrated, sample_quantities

_RANGES = {
    "p": ec.among(1, 2),
    "snr": ec.reals(1, 4),
    "omega": ec.reals(0.1, 0.5),
    "outer": ec.among(math.inf),
}
_AXES = {"n": ec.integers(50, 200, log=True), "delta": DELTAS}
_MIXTURE, _REGRESSION = (model.with_axes(**_RANGES, **_AXES) for model in (MIXTURE, REGRESSION))
#: Where the originals are run, and the other models.
_REPAIRED_MODELS = [_MIXTURE, _REGRESSION, SMALL_SAMPLES[2], COVERED[3], COMPLETENESS]
_REPAIRED_AXES = {"n": ec.integers(200, 2000, log=True), "delta": ec.among(0.3)}


def within_tolerances(sample: Quantities, tolerances: Tolerances) -> ec.Comparison:
    """The event (24)."""
    return ec.all_of(
        gamma=ec.at_most(sample.gamma, tolerances.gamma_n),
        nu=ec.at_most(tolerances.nu_n, sample.nu),
        error=ec.at_most(sample.error, tolerances.error),
    )


def near_oracle(sample: Quantities, tolerances: Tolerances) -> ec.Comparison:
    oracle = tolerances.setting.oracle
    rounding = tolerances.setting.population.precision * oracle.nu
    return ec.all_of(
        gamma=ec.at_most(np.abs(sample.gamma - oracle.gamma), tolerances.gamma, atol=rounding),
        nu=ec.at_most(np.abs(sample.nu - oracle.nu), tolerances.nu, atol=rounding),
    )


@ec.about(
    id="lemma-3.2",
    expect="refuted",
    certificate="../certificates/union_bound_regression.py",
    title="The empirical parameters are bounded",
    models=_REGRESSION,
    uses=["lemma-d.2"],
    corrected_by="lemma-3.2-corrected",
    impact="proof",
    consequence=r"The proof gives each of three events $\delta/3$, but the tolerances are taken at "
    r"$\delta$. Taking them at $\delta/3$ repairs it and every proof that uses it, and changes "
    "only constants.",
    note=ON_FIXED_POINTS
    + " On the mixture ε₂ = 0, and coverage is too near 1 − δ for a stable verdict.",
    cases=16,
)
@ec.with_probability(**_AXES)
def parameters_bounded(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""With probability $1 - \delta$: $\bar\Gamma_n \le \bar\gamma + \varepsilon_1(\delta)$,
    $\bar V_n \ge \bar\nu - \varepsilon_2(\delta)$ and $\bar E_n \le \varepsilon_s(\delta)$.
    """
    return within_tolerances(
        sample_quantities(rng, size, setting, n), calibrated(calibrate, setting, n, delta)
    )


@ec.about(
    id="lemma-3.2-corrected",
    title="The empirical parameters are bounded, at δ/3",
    source="Ours, repairing Lemma 3.2",
    needs="protocol",
    models=_REPAIRED_MODELS,
    note=ON_FIXED_POINTS,
    cases=10,
)
@ec.with_probability(**_REPAIRED_AXES)
def parameters_bounded_at_a_third(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Lemma 3.2 holds if each $\varepsilon$ is taken at $\delta/3$."""
    ec.require(setting.oracle.nu > 0, "ν̄ > 0")
    return within_tolerances(
        sample_quantities(rng, size, setting, n), calibrated(calibrate, setting, n, delta / 3)
    )


@ec.about(
    id="lemma-3.3",
    title="Enough data keep the floor inside the ball",
    needs="protocol",
    models=[*CONCENTRATED, COMPLETENESS],
    note="Each data set is given the smallest tolerances under which it lies in the event (24).",
    cases=8,
)
@ec.always(n=ec.integers(200, 20_000, log=True))
def error_lt_margin_of_enough_data(
    rng: Generator, size: int, setting: ec.Setting, n: int
) -> ec.Comparison:
    r"""If $\varepsilon_s + r\varepsilon_1 + r\varepsilon_2 < r(\bar\nu - \bar\gamma)$, then
    $\bar E_n < r(\bar V_n - \bar\Gamma_n)$ on the event (24).
    """
    oracle, radius = setting.oracle, setting.radius
    sample = sample_quantities(rng, size, setting, n)
    slippage = np.maximum(sample.gamma - oracle.gamma, 0) + np.maximum(oracle.nu - sample.nu, 0)
    ec.require(
        sample.error + radius * slippage < radius * (oracle.nu - oracle.gamma), "sample size (27)"
    )
    return ec.below(sample.error, radius * (sample.nu - sample.gamma))


@ec.about(
    id="proposition-3.4",
    expect={"symmetric-regression": "refuted"},
    certificate="../certificates/union_bound_regression.py",
    title="The empirical parameters concentrate",
    models=[_MIXTURE, _REGRESSION],
    uses=["lemma-3.2", "lemma-e.1"],
    corrected_by="proposition-3.4-corrected",
    impact="proof",
    consequence=r"Two events that each fail with probability $\delta$ are joined, which matters "
    r"wherever $\varepsilon_2 > 0$. Theorem 3.4 inherits that.",
    note=ON_FIXED_POINTS,
    cases=16,
)
@ec.with_probability(**_AXES)
def parameters_concentrate(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""With probability $1 - \delta$: $|\bar\Gamma_n - \bar\gamma| \le \varepsilon_1(\delta)$ and
    $|\bar V_n - \bar\nu| \le \varepsilon_2(\delta)$.
    """
    return near_oracle(
        sample_quantities(rng, size, setting, n), calibrated(calibrate, setting, n, delta)
    )


@ec.about(
    id="proposition-3.4-corrected",
    title="The empirical parameters concentrate, at δ/3",
    source="Ours, repairing Proposition 3.4",
    needs="protocol",
    models=_REPAIRED_MODELS,
    uses=["lemma-3.2-corrected", "lemma-e.1"],
    note=ON_FIXED_POINTS,
    cases=10,
)
@ec.with_probability(**_REPAIRED_AXES)
def parameters_concentrate_at_a_third(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Proposition 3.4 holds with probability $1 - \delta$ if each $\varepsilon$ is taken at
    $\delta/3$.
    """
    ec.require(setting.oracle.nu > 0, "ν̄ > 0")
    return near_oracle(
        sample_quantities(rng, size, setting, n), calibrated(calibrate, setting, n, delta / 3)
    )
