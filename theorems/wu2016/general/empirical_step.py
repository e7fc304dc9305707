"""Proposition 3.3: one step of EM on a sample."""

from numpy.random import Generator

import emcheck as ec
from emcheck.engine.fluctuation import quantities_on
from emcheck.engine.numeric_surface import NumericSurface
from emcheck.numerics.arrays import norm

from ..families import SMALL_SAMPLES, TWO_NORMALS, for_any_model
from ..points import generalised_steps, in_ball, worst_start
from ..random_completeness import COMPLETENESS
from .assumptions import DELTA_SLIP, Calibrate, Tolerances, calibrated, require_contraction


def step_le(rng: Generator, size: int, tolerances: Tolerances, n: int) -> ec.Comparison:
    """(26) from the worst θ, for generalised steps."""
    setting = tolerances.setting
    ec.require(tolerances.nu_n > 0, "νₙ > 0")
    surface = setting.surface(setting.draw(rng, n, size))
    old = surface.spread(worst_start(setting)[None].repeat(3, axis=0))
    new = generalised_steps(rng, surface.given(old), setting.outer_radius)
    sample = quantities_on(surface, old, new)
    bound = tolerances.clipped_rate(sample) * setting.radius + sample.error / sample.nu
    return ec.at_most(norm(new).max(axis=1), bound, rtol=surface.precision)


@ec.about(
    id="proposition-3.3/coverage",
    expect={COMPLETENESS.name: "refuted"},
    certificate="../certificates/union_bound.py",
    title="The empirical contraction inequality, with its clipped rate",
    models=[*SMALL_SAMPLES, COMPLETENESS],
    uses=["lemma-3.2"],
    corrected_by="proposition-3.3-corrected",
    impact="result",
    consequence=DELTA_SLIP,
    note="The suprema are taken over the tested points, which is the harder test.",
    cases=12,
)
@ec.with_probability(n=ec.integers(50, 200, log=True), delta=ec.among(0.2))
def step_error_le_clipped_rate_plus_drift(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""If $\nu_n > 0$, then with probability $1 - \delta$, every $\theta \in B_r$ and
    $\theta' \in B_R$ with $Q_n(\theta' \mid \theta) \ge Q_n(\theta^* \mid \theta)$ have

    $$\|\theta' - \theta^*\| \le \bar K_n\|\theta - \theta^*\| + \bar E_n/\bar V_n,$$

    where $\bar K_n$ is the lesser of $\bar\Gamma_n/\bar V_n$ and $\gamma_n/\nu_n$.
    """
    require_contraction(setting)
    return step_le(rng, size, calibrated(calibrate, setting, n, delta), n)


@step_error_le_clipped_rate_plus_drift.repair(
    "The empirical contraction inequality, at δ/3", uses=["lemma-3.2-corrected"]
)
def step_error_le_at_a_third(
    rng: Generator, size: int, calibrate: Calibrate, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""Proposition 3.3 holds if each $\varepsilon$ is taken at $\delta/3$."""
    require_contraction(setting)
    return step_le(rng, size, calibrated(calibrate, setting, n, delta / 3), n)


@for_any_model(
    id="proposition-3.3",
    title="The empirical contraction inequality, on each data set",
    note="This is the step that the proof takes before it uses any probability: K̄ₙ is Γ̄ₙ/V̄ₙ, "
    "unclipped. The suprema are taken over the tested points.",
    cases=50,
)
@ec.always(n=ec.integers(20, 2000, log=True))
def step_error_le_rate_plus_drift(
    rng: Generator, size: int, setting: ec.Setting, n: int
) -> ec.Comparison:
    r"""Let $\theta \in B_r$ and $\theta' \in B_R$ with
    $Q_n(\theta' \mid \theta) \ge Q_n(\theta^* \mid \theta)$. If $\bar V_n > 0$, then

    $$\|\theta' - \theta^*\| \le (\bar\Gamma_n\|\theta - \theta^*\| + \bar E_n)/\bar V_n.$$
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
    title="Γₙ, Vₙ and ℰₙ of the models that the paper lacks",
    source="Definitions (8) to (10)",
    models=[TWO_NORMALS, COMPLETENESS],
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
