"""Proposition 3.2 and Theorem 3.1: the population's EM contracts."""

import math

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine import suprema
from emcheck.engine.em import confined_em
from emcheck.numerics.arrays import dot, norm

from ..families import CONTRACTING, for_any_model
from ..points import generalised_steps, in_ball, worst_start
from ..random_completeness import COMPLETENESS
from .assumptions import require_contraction

_STEPS = 6


def _resolution(setting: ec.Setting) -> float:
    """Closed forms keep their digits until they underflow, and a plain M-step only those of θ."""
    return (
        1e-290
        if setting.population.exact
        else 1e-10 * float(norm(setting.theta_star) + setting.radius)
    )


def errors_le_geometric(rng: Generator, setting: ec.Setting, rate: float) -> ec.Comparison:
    """(21) at this rate, for the sequence (20) from the worst start and from random ones."""
    starts = [worst_start(setting), *in_ball(rng, (5,), setting.p, setting.radius)]
    errors = norm(confined_em(setting.population, np.array([starts]), _STEPS, setting.outer_radius))
    bounds = errors[..., :1] * rate ** np.arange(1, _STEPS + 1)
    precision = setting.population.precision
    return ec.at_most(errors[..., 1:], bounds, rtol=_STEPS * precision, atol=_resolution(setting))


@for_any_model(
    id="proposition-3.2",
    title="The oracle contraction inequality",
    uses=["proposition-2.2"],
    cases=14,
    replicates=1,
)
@ec.always()
def step_error_le_kappa_of_no_loss(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""Let $\theta \in B_r$ and $\theta' \in B_R$ with
    $Q_*(\theta' \mid \theta) \ge Q_*(\theta^* \mid \theta)$. Then

    $$\|\theta' - \theta^*\| \le \frac{\bar\gamma}{\bar\nu}\|\theta - \theta^*\|.$$
    """
    oracle, population = setting.oracle, setting.population
    ec.require(oracle.nu > 0, "ν̄ > 0")
    old = np.concatenate(
        [np.tile(oracle.gamma_bar.at, (16, 1)), in_ball(rng, (32,), setting.p, setting.radius)]
    )
    new = generalised_steps(rng, population.given(old[None]), setting.outer_radius)[0]
    return ec.at_most(
        norm(new), oracle.kappa * norm(old), rtol=population.precision, atol=_resolution(setting)
    )


@ec.about(
    id="theorem-3.1",
    title="Oracle contraction",
    needs="protocol",
    models=[*CONTRACTING, COMPLETENESS],
    uses=["proposition-3.2", "lemma-3.1"],
    cases=24,
    replicates=1,
)
@ec.always()
def oracle_error_le_geometric(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""If $r \le R$ are radii of contraction, oracle EM from any $\theta^0 \in B_r$, confined to
    $B_R$, has

    $$\|\theta^t - \theta^*\| \le \bar\kappa^t \|\theta^0 - \theta^*\|, \qquad \bar\kappa
    = \bar\gamma/\bar\nu.$$
    """
    require_contraction(setting)
    return errors_le_geometric(rng, setting, setting.oracle.kappa)


@ec.about(
    id="theorem-3.1-attained",
    title="κ̄ is attained by a generalised step",
    source="Ours, after Theorem 3.1",
    models=[model.with_axes(outer=ec.among(math.inf)) for model in CONTRACTING[:2]],
    uses=["proposition-3.2"],
    cases=20,
)
@ec.always()
def reflected_step_attains_kappa(setting: ec.Setting) -> ec.Comparison:
    r"""The step $\theta' = 2M(\theta) - \theta^*$ does not lower $Q_*$ below
    $Q_*(\theta^* \mid \theta)$.

    At the worst $\theta$ it has $\|\theta' - \theta^*\| = \bar\kappa\|\theta - \theta^*\|$, so
    Proposition 3.2 cannot be improved.
    """
    worst = setting.oracle.gamma_bar.at[None]
    surrogate = setting.population.given(worst)
    new = 2 * surrogate.maximiser()
    return ec.all_of(
        no_loss=ec.at_most(-surrogate.concavity(new), dot(surrogate.slope, new)),
        attained=ec.close(norm(new), setting.oracle.kappa * norm(worst), rtol=1e-8),
    )


@ec.about(
    id="theorem-3.1-sharp/bound",
    title="Exact M-steps contract at κ̄/2",
    source="Ours, after Theorem 3.1",
    needs="quadratic",
    models=[*CONTRACTING[:3], COMPLETENESS],
    uses=["lemma-3.1", "lemma-e.2", "proposition-2.2"],
    cases=20,
    replicates=1,
)
@ec.always()
def oracle_error_le_half_rate(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""If $Q$ is quadratic in $\theta'$ and $\bar\kappa < 2$, oracle EM from any $\theta^0 \in B_r$
    has

    $$\|\theta^t - \theta^*\| \le (\bar\kappa/2)^t \|\theta^0 - \theta^*\|.$$
    """
    ec.require(setting.oracle.kappa < 2, "κ̄ < 2")
    return errors_le_geometric(rng, setting, setting.oracle.kappa / 2)


@ec.about(
    id="theorem-3.1-sharp/equality",
    title="κ̄/2 is EM's true worst factor",
    source="Ours, after Theorem 3.1",
    models=CONTRACTING[:2],
    cases=12,
)
@ec.always()
def worst_step_eq_half_kappa(setting: ec.Setting) -> ec.Comparison:
    r"""In the symmetric models, $\sup_\theta \|M(\theta) - \theta^*\| / \|\theta - \theta^*\| =
    \bar\kappa/2$.
    """
    worst = suprema.worst_step(setting.population, setting.radius).value[0]
    return ec.close(worst, setting.oracle.kappa / 2, rtol=1e-7)
