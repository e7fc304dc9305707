"""Proposition 3.1 and Lemma 3.1: the best constants γ̄ and ν̄."""

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine import suprema
from emcheck.numerics.arrays import dot, norm
from emcheck.numerics.derivatives import hessian

from ..families import MISSING, for_any_model
from ..points import in_ball


@for_any_model(
    id="proposition-3.1",
    title="Positive information gives strong concavity",
    uses=["equation-85", "lemma-e.4"],
    note="That ν̄ is positive for some radii could not fail on these models, so this checks the "
    "limit from which the proof gets it, at radii of r/1000.",
    cases=20,
)
@ec.always()
def nu_tends_to_complete_information(setting: ec.Setting) -> ec.Comparison:
    r"""If $I(\theta^*) \succ 0$, then $\bar\nu > 0$ for small radii.

    Indeed $2\bar\nu \to \lambda_{\min}(I_c) \ge \lambda_{\min}(I)$ as $r, R \to 0$.
    """
    population, centre = setting.population, np.zeros((1, 1, setting.p))
    step = population.step * (15 if population.exact else 1)
    observed = np.linalg.eigvalsh(-hessian(population.log_likelihood, setting.p, step))[0]
    ec.require(observed > 0, "the Fisher information is positive definite")
    curvature = population.given(centre).curvature(centre, population.step)[0, 0]
    complete = np.linalg.eigvalsh(curvature)[0]
    nu = suprema.nu_bar(population, setting.radius / 1000, setting.radius / 1000, suprema.ROUGH)
    return ec.all_of(
        limit=ec.close(2 * nu.value[0], complete, rtol=0.02),
        order=ec.at_most(observed, complete, rtol=1e-4),
    )


@for_any_model(
    id="lemma-3.1",
    title="γ̄ and ν̄ are the best constants",
    cases=14,
    replicates=1,
)
@ec.always()
def best_constants_are_feasible_and_attained(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""$\|\mathbb{E}\Gamma(\theta)\| \le \gamma\|\theta - \theta^*\|$ on $B_r$ exactly when
    $\gamma \ge \bar\gamma$.

    $\mathbb{E}V(\theta' \mid \theta) \le -\nu\|\theta' - \theta^*\|^2$ on $B_R \times B_r$ exactly
    when $\nu \le \bar\nu$.
    """
    oracle, population = setting.oracle, setting.population
    ec.require(oracle.nu > 0, "ν̄ > 0")
    assert oracle.nu_bar.new is not None
    old = np.concatenate(
        [oracle.gamma_bar.at, oracle.nu_bar.at, in_ball(rng, (64,), setting.p, setting.radius)]
    )
    new = np.concatenate([oracle.nu_bar.new] * 2 + [in_ball(rng, (64,), setting.p, setting.reach)])
    gamma = norm(population.gamma(old[None]))[0] / np.maximum(norm(old), 1e-300)
    nu = -population.given(old[None]).concavity(new[None])[0] / dot(new, new)
    return ec.all_of(
        gamma=ec.close(gamma.max(), oracle.gamma, rtol=population.precision),
        nu=ec.close(nu.min(), oracle.nu, rtol=population.precision),
        inside=ec.at_most([norm(old).max(), norm(new).max()], [setting.radius, setting.reach]),
    )


@ec.about(
    id="lemma-3.1/edge",
    expect="refuted",
    certificate="../certificates/nothing_hidden.py",
    title="γ̄ belongs to the set of constants",
    models=MISSING.with_axes(p=ec.among(1, 2)),
    corrected_by="lemma-3.1-corrected",
    impact="none",
    consequence=r"(13) admits only $\gamma > 0$. Where nothing is hidden, as at $\epsilon = 0$, "
    r"$\bar\gamma = 0$ and the set is open. Admitting $\gamma = 0$ repairs it.",
    cases=8,
    replicates=1,
)
@ec.always()
def best_gamma_is_positive(setting: ec.Setting) -> ec.Comparison:
    r"""$\mathcal{G}(r) = [\bar\gamma, \infty)$, which by (13) needs $\bar\gamma > 0$."""
    return ec.below(0.0, setting.oracle.gamma)


@best_gamma_is_positive.repair("γ̄ is the least constant, if zero is admitted")
def best_gamma_is_feasible(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""With $\gamma \ge 0$ in (13), $\mathcal{G}(r) = [\bar\gamma, \infty)$."""
    return best_constants_are_feasible_and_attained.function(rng, setting)
