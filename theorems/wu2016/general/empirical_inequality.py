"""Theorem 3.2: each data set has a rate of its own."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.fluctuation import quantities_on
from emcheck.engine.setting import Quantities
from emcheck.numerics.arrays import Array, norm

from ..families import CONCENTRATED, CONTRACTING, COVERED, COVERED_AT_A_THIRD
from ..points import in_ball, worst_start
from ..random_completeness import COMPLETENESS
from .assumptions import (
    DELTA_SLIP,
    Calibrate,
    Tolerances,
    calibrated,
    require_contraction,
    with_search,
)

_STEPS = 6
_ON_ITERATES = (
    "Γ̄ₙ and V̄ₙ are taken over the points that the proof visits, which are EM's own iterates. "
    "That gives a bound no larger than the printed one, so it is the harder test."
)


@dataclass(frozen=True)
class Descent:
    """EM's errors ``(batch, steps + 1)``, and Γ̄ₙ, V̄ₙ and Ēₙ along its path."""

    errors: Array
    sample: Quantities
    precision: float

    def step_le(self, rate: Array, drift: Array) -> ec.Comparison:
        """Each error is at most ``rate`` times the last, plus ``drift``."""
        bounds = rate[:, None] * self.errors[:, :-1] + drift[:, None]
        return ec.at_most(self.errors[:, 1:], bounds, rtol=self.precision)

    def geometric(self, rate: Array) -> Array:
        return self.errors[:, :1] * rate[:, None] ** np.arange(1, self.errors.shape[1])

    def error_le(self, rate: Array, floor: Array | float) -> ec.Comparison:
        """The error after t steps is at most ``rate``ᵗ times the first, plus ``floor``."""
        bounds = self.geometric(rate) + np.reshape(floor, (-1, 1))
        return ec.at_most(self.errors[:, 1:], bounds, rtol=self.precision)

    def contracts(self, rate: Array, curvature: Array) -> ec.Comparison:
        """(29) and (31), with ``curvature`` for V̄ₙ."""
        gamma, error = self.sample.gamma, self.sample.error
        unrolled = self.error_le(rate, error / (curvature - gamma))
        return ec.all_of(**{"(29)": unrolled, "(31)": self.step_le(rate, error / curvature)})


def descend(
    rng: Generator, size: int, setting: ec.Setting, n: int, start: Array, searched: bool = False
) -> Descent:
    data = setting.draw(rng, n, size)
    path, surface = setting.sample_em(data, start, _STEPS), setting.surface(data)
    found = quantities_on(surface, path[:, :-1], path[:, 1:])
    sample = with_search(found, setting, surface) if searched else found
    return Descent(norm(path), sample, surface.precision)


def inequalities(
    rng: Generator, size: int, tolerances: Tolerances, n: int, searched: bool = False
) -> ec.Comparison:
    """(29), (31) and (32), from the worst start."""
    tolerances.require_enough_data()
    run = descend(rng, size, tolerances.setting, n, worst_start(tolerances.setting), searched)
    rate = tolerances.clipped_rate(run.sample)
    fixed_floor = {"(32)": run.error_le(rate, tolerances.floor)}
    return ec.all_of(run.contracts(rate, run.sample.nu), **fixed_floor)


@ec.about(
    id="theorem-3.2/coverage",
    expect={COMPLETENESS.name: "refuted"},
    certificate="../certificates/union_bound.py",
    title="The empirical inequality",
    needs="protocol",
    models=[*COVERED, COMPLETENESS],
    uses=["lemma-3.2", "lemma-3.3", "proposition-3.3"],
    corrected_by="theorem-3.2-corrected",
    impact="result",
    consequence=DELTA_SLIP,
    note=_ON_ITERATES + " Under random completeness they are the same at every point.",
    cases=16,
)
@ec.with_probability(n=ec.integers(500, 5000, log=True), delta=ec.among(0.2))
def error_le_geometric_plus_floor(
    rng: Generator,
    size: int,
    calibrate: Calibrate,
    setting: ec.Setting,
    n: int,
    delta: float,
    searched: bool = False,
) -> ec.Comparison:
    r"""If $\varepsilon_s + r\varepsilon_1 + r\varepsilon_2 < r(\bar\nu - \bar\gamma)$, then with
    probability $1 - \delta$ EM from $B_r$ has

    $$\|\Theta_n^t - \theta^*\| \le \bar K_n^t\|\Theta_n^0 - \theta^*\| + \frac{\bar E_n}{\bar V_n
    - \bar\Gamma_n}.$$

    That is (29). The one-step form (31) holds with it, and so does (32), whose floor is
    $\varepsilon_s/(\nu_n - \gamma_n)$.
    """
    require_contraction(setting)
    return inequalities(rng, size, calibrated(calibrate, setting, n, delta, searched), n, searched)


@error_le_geometric_plus_floor.repair(
    "The empirical inequality, at δ/3",
    needs="",
    models=[*COVERED_AT_A_THIRD, COMPLETENESS],
    uses=["lemma-3.2-corrected", "lemma-3.3", "proposition-3.3-corrected"],
)
def error_le_geometric_plus_floor_at_a_third(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Theorem 3.2 holds if each $\varepsilon$ is taken at $\delta/3$."""
    require_contraction(setting)
    return inequalities(rng, size, calibrated(calibrate, setting, n, delta / 3), n)


@ec.about(
    id="theorem-3.2/pathwise",
    title="The empirical inequality, on each data set",
    needs="protocol",
    models=[*CONTRACTING[:3], CONCENTRATED[3], COMPLETENESS],
    note=_ON_ITERATES,
    cases=50,
)
@ec.always(n=ec.integers(50, 10_000, log=True))
def error_le_geometric_plus_floor_of_margin(
    rng: Generator, size: int, setting: ec.Setting, n: int
) -> ec.Comparison:
    r"""(29) and (31) hold on every data set with $\bar E_n < r(\bar V_n - \bar\Gamma_n)$."""
    run = descend(rng, size, setting, n, in_ball(rng, (), setting.p, setting.radius))
    sample = run.sample
    ec.require(sample.error < setting.radius * (sample.nu - sample.gamma), "Ēₙ < r(V̄ₙ − Γ̄ₙ)")
    return run.contracts(sample.gamma / sample.nu, sample.nu)


@ec.about(
    id="theorem-3.2-sharp",
    title="The empirical inequality at half the rate",
    source="Ours, after Theorem 3.2",
    needs="quadratic",
    models=[*CONTRACTING[:3], COMPLETENESS],
    uses=["lemma-e.2"],
    note=_ON_ITERATES,
    cases=50,
)
@ec.always(n=ec.integers(50, 10_000, log=True))
def error_le_half_rate_plus_floor(
    rng: Generator, size: int, setting: ec.Setting, n: int
) -> ec.Comparison:
    r"""If $Q$ is quadratic in $\theta'$, then on every data set with
    $\bar E_n < r(2\bar V_n - \bar\Gamma_n)$,

    $$\|\Theta_n^t - \theta^*\| \le \left(\frac{\bar\Gamma_n}{2\bar V_n}\right)^t\|\Theta_n^0
    - \theta^*\| + \frac{\bar E_n}{2\bar V_n - \bar\Gamma_n}.$$
    """
    run = descend(rng, size, setting, n, in_ball(rng, (), setting.p, setting.radius))
    gamma, nu, error = run.sample.gamma, run.sample.nu, run.sample.error
    ec.require(error < setting.radius * (2 * nu - gamma), "Ēₙ < r(2V̄ₙ − Γ̄ₙ)")
    return run.contracts(gamma / (2 * nu), 2 * nu)
