"""Proposition 3.3 and Theorem 3.2: each data set has a rate of its own."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.fluctuation import quantities_on
from emcheck.engine.numeric_surface import NumericSurface
from emcheck.engine.setting import Quantities
from emcheck.numerics.arrays import Array, norm

from ..families import CONCENTRATED, CONTRACTING, COVERED, TWO_NORMALS, for_any_model
from ..points import generalised_steps, in_ball, worst_start
from .assumptions import Calibrate, calibrated, require_contraction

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


def descend(rng: Generator, size: int, setting: ec.Setting, n: int, start: Array) -> Descent:
    data = setting.draw(rng, n, size)
    path, surface = setting.sample_em(data, start, _STEPS), setting.surface(data)
    return Descent(norm(path), quantities_on(surface, path[:, :-1], path[:, 1:]), surface.precision)


@for_any_model(
    id="proposition-3.3",
    title="The empirical contraction inequality",
    uses=["lemma-3.2"],
    note="It is checked on each data set, with K̄ₙ = Γ̄ₙ/V̄ₙ as on the event (24), and with the "
    "suprema taken over the tested points.",
    cases=50,
)
@ec.always(n=ec.integers(20, 2000, log=True))
def step_error_le_rate_plus_drift(
    rng: Generator, size: int, setting: ec.Setting, n: int
) -> ec.Comparison:
    r"""Let $\theta \in B_r$ and $\theta' \in B_R$ with
    $Q_n(\theta' \mid \theta) \ge Q_n(\theta^* \mid \theta)$. Then

    $$\|\theta' - \theta^*\| \le \bar K_n\|\theta - \theta^*\| + \bar E_n/\bar V_n.$$
    """
    surface = setting.surface(setting.draw(rng, n, size))
    old = in_ball(rng, (size, 4), setting.p, setting.radius)
    new = generalised_steps(rng, surface.given(old), setting.outer_radius)
    sample = quantities_on(surface, old, new)
    ec.require(sample.nu > 0, "V̄ₙ > 0")
    bounds = (sample.gamma[:, None] * norm(old) + sample.error[:, None]) / sample.nu[:, None]
    return ec.at_most(norm(new), bounds, rtol=surface.precision)


@ec.about(
    id="proposition-3.3/definitions",
    title="Γₙ, Vₙ and ℰₙ of two normals",
    source="Definitions (8) to (10)",
    models=TWO_NORMALS,
    note="The paper prints these for its own three models, where the claims on its formulas "
    "check them.",
    cases=30,
)
@ec.always(n=ec.integers(20, 500, log=True))
def closed_forms_eq_definitions(
    rng: Generator, size: int, setting: ec.Setting, n: int
) -> ec.Comparison:
    r"""The engine's closed forms for $\Gamma_n$, $V_n$ and $\mathcal{E}_n$ equal the differences of
    $Q_n$ that define them.
    """
    data = setting.draw(rng, n, size)
    closed, defined = setting.surface(data), NumericSurface(setting.model, setting.theta_star, data)
    old, new = in_ball(rng, (2, size, 1), setting.p, setting.radius)
    return ec.all_of(
        gamma=ec.close(closed.gamma(old), defined.gamma(old), rtol=1e-3, atol=1e-7),
        concavity=ec.close(
            closed.given(old).concavity(new),
            defined.given(old).concavity(new),
            rtol=1e-2,
            atol=1e-9,
        ),
        error=ec.close(closed.error, defined.error, atol=1e-7),
    )


@ec.about(
    id="theorem-3.2/coverage",
    title="The empirical inequality",
    needs="protocol",
    models=COVERED,
    uses=["lemma-3.2", "lemma-3.3", "proposition-3.3"],
    note="The tolerances are calibrated at δ, as printed. " + _ON_ITERATES,
    cases=20,
)
@ec.with_probability(n=ec.integers(500, 5000, log=True), delta=ec.among(0.2))
def error_le_geometric_plus_floor(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""If $\varepsilon_s + r\varepsilon_1 + r\varepsilon_2 < r(\bar\nu - \bar\gamma)$, then with
    probability $1 - \delta$ EM from $B_r$ has

    $$\|\Theta_n^t - \theta^*\| \le \bar K_n^t\|\Theta_n^0 - \theta^*\| + \frac{\bar E_n}{\bar V_n
    - \bar\Gamma_n}.$$

    That is (29). The one-step form (31) holds with it, and so does (32), whose floor is
    $\varepsilon_s/(\nu_n - \gamma_n)$.
    """
    require_contraction(setting)
    tolerances = calibrated(calibrate, setting, n, delta)
    tolerances.require_enough_data()
    run = descend(rng, size, setting, n, worst_start(setting))
    rate = tolerances.clipped_rate(run.sample)
    fixed_floor = {"(32)": run.error_le(rate, tolerances.floor)}
    return ec.all_of(run.contracts(rate, run.sample.nu), **fixed_floor)


@ec.about(
    id="theorem-3.2/pathwise",
    title="The empirical inequality, on each data set",
    needs="protocol",
    models=[*CONTRACTING[:3], CONCENTRATED[3]],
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
    models=CONTRACTING[:3],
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
