"""Section 2: the likelihood, Q, and what EM does to them."""

from functools import partial

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.em import run_em
from emcheck.numerics.derivatives import hessian

from ..families import EVERY_MODEL
from ..latent import complete, cubature
from ..points import anywhere, in_ball

_about = partial(ec.about, models=EVERY_MODEL, cases=50)


@_about(
    id="proposition-2.1/maximiser",
    title="θ* maximises the expected log-likelihood",
    needs="protocol",
    uses=["lemma-e.3"],
    replicates=1,
)
@ec.always()
def expected_likelihood_le_at_truth(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""$L_*(\theta) \le L_*(\theta^*)$ for every $\theta$."""
    points = np.concatenate([np.zeros((1, 1, setting.p)), anywhere(rng, (1, 24), setting)], axis=1)
    at_truth, *elsewhere = setting.population.log_likelihood(points)[0]
    return ec.at_most(np.array(elsewhere) - at_truth, 0.0, atol=1e-12 * (1 + abs(at_truth)))


@_about(
    id="proposition-2.1/sample-mean",
    title="The expected log-likelihood is the mean of the sample's",
    source="Definition (4)",
    needs="protocol",
    models=[model.with_axes(p=ec.among(1, 2, 3)) for model in EVERY_MODEL],
    note="This ties the sampler and the density to the population integral.",
    cases=12,
)
@ec.up_to_constant(sample_size=ec.integers(16, 1024, log=True), delta=ec.among(0.25))
def sample_likelihood_near_expected(
    rng: Generator, size: int, setting: ec.Setting, sample_size: int
) -> ec.Comparison:
    r"""$|L_n(\theta^*) - L_*(\theta^*)| \le C\sqrt{p/n}$ with probability $1 - \delta$."""
    theta = np.tile(setting.theta_star, (size, 1))
    sample = setting.model.log_likelihood(theta, setting.draw(rng, sample_size, size))
    expected = setting.population.log_likelihood(np.zeros((1, 1, setting.p)))[0, 0]
    return ec.at_most(np.abs(sample - expected), np.sqrt(setting.p / sample_size))


def _at_strict_maximum(snr: float) -> ec.Setting:
    setting = ec.Setting(ec.SymmetricMixture(), [snr], radius=min(0.1, snr or 0.1))
    likelihoods = setting.population.log_likelihood(
        setting.radius * np.linspace(-1, 1, 5)[None, :, None]
    )[0]
    ec.require(np.all(np.delete(likelihoods, 2) < likelihoods[2]), "θ* is a strict local maximum")
    return setting


@_about(
    id="remark-2.1",
    expect="refuted",
    certificate="../certificates/flat_maximum.py",
    title="A unique maximum has a negative definite Hessian",
    source="Remark after Proposition 2.1",
    models="symmetric-mixture",
    uses=["proposition-2.1"],
    corrected_by="remark-2.1-corrected",
    impact="none",
    consequence=r"At $\theta^* = 0$ the mixture's $L_*$ is quartic. Nothing relies on the remark: "
    "Proposition 3.1 assumes a positive definite information outright.",
    note="The Hessian is computed as minus the variance of the score, by (86), which rounding "
    "cannot move off zero.",
)
@ec.always(snr=ec.reals(0, 2))
def information_positive_of_unique_maximum(snr: float) -> ec.Comparison:
    r"""If $\theta^*$ is a strict local maximum of $L_*$, then $\nabla^2 L_*(\theta^*) \prec 0$."""
    setting = _at_strict_maximum(snr)
    rows, weights = cubature(setting)
    scores = setting.surface(rows[:, None]).error[:, 0]
    return ec.below(0.0 - weights @ scores**2, 0.0)


@information_positive_of_unique_maximum.repair("At a maximum the Hessian is semi-definite", note="")
def information_nonnegative_of_maximum(snr: float) -> ec.Comparison:
    r"""At a strict local maximum, $\nabla^2 L_*(\theta^*) \preceq 0$."""
    population = _at_strict_maximum(snr).population
    return ec.at_most(hessian(population.log_likelihood, 1, 1e-3), 0.0, atol=1e-8)


@_about(
    id="equation-5/identity",
    title="L = Q − H",
    source="Equation (5)",
    note="Q and H are integrated from the complete density, and L and Q come from the engine.",
    replicates=1,
)
@ec.always(n=ec.integers(2, 200, log=True))
def likelihood_eq_q_minus_h(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""$L(\theta'; y) = Q(\theta' \mid \theta; y) - H(\theta' \mid \theta; y)$ for all $\theta$ and
    $\theta'$.
    """
    model, data = setting.model, setting.draw(rng, n, 1)
    theta, new = setting.theta_star + anywhere(rng, (2,), setting)
    latent = complete(model, theta, data[0])
    q = model.q(new[None], model.e_step(theta[None], data))[0]
    rounding = 1e-10 * (1 + abs(q))
    return ec.all_of(
        q=ec.close(q, latent.q(new).mean(), atol=rounding),
        likelihood=ec.close(
            model.log_likelihood(new[None], data)[0], q - latent.h(new).mean(), atol=rounding
        ),
    )


@_about(
    id="equation-5/entropy",
    title="H is largest where it is conditioned",
    source="Equation (5) with Lemma E.3",
    needs="protocol",
    uses=["lemma-e.3"],
)
@ec.always(n=ec.integers(20, 500, log=True))
def h_le_at_condition(rng: Generator, size: int, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""$H = Q - L$ satisfies $H(\theta' \mid \theta) \le H(\theta \mid \theta)$.

    So $Q$ cannot rise by more than $L$ does.
    """
    model, data = setting.model, setting.draw(rng, n, size)
    old, other = in_ball(rng, (2, size), setting.p, setting.reach)
    theta = setting.theta_star + old
    # Short moves expose a wrong gradient, and long ones a wrong curvature.
    new = theta + (other - old) * 10 ** rng.uniform(-3, 0, (size, 1))
    expectations, start = model.e_step(theta, data), model.log_likelihood(theta, data)
    rise = model.q(new, expectations) - model.q(theta, expectations)
    return ec.at_most(
        rise, model.log_likelihood(new, data) - start, atol=1e-11 * (1 + np.abs(start))
    )


@_about(
    id="note-ascent",
    title="EM never lowers the likelihood",
    source="Lecture note",
    needs="protocol",
    uses=["note-jensen"],
)
@ec.always(n=ec.integers(20, 1000, log=True))
def likelihood_rises(rng: Generator, size: int, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""Each step maximises $Q(\cdot \mid \theta^t)$, and $L_n(\theta^{t+1}) \ge L_n(\theta^t)$."""
    model, data = setting.model, setting.draw(rng, n, size)
    path = run_em(
        model, data, setting.theta_star + anywhere(rng, (size,), setting), steps=8
    ).iterates
    likelihoods = np.column_stack(
        [model.log_likelihood(theta, data) for theta in path.swapaxes(0, 1)]
    )
    ec.require(np.isfinite(likelihoods).all(axis=1), "no component collapses")
    rounding = 1e-11 * (1 + np.abs(likelihoods[:, :1]))
    expectations, first = model.e_step(path[:, 0], data), path[:, 1]
    nudges = 1e-4 * np.concatenate([np.eye(setting.p), -np.eye(setting.p)])
    rivals = np.column_stack([model.q(first * (1 + nudge), expectations) for nudge in nudges])
    # A maximiser on the edge of the parameter space has rivals outside it.
    rivals[np.isnan(rivals)] = -np.inf
    return ec.all_of(
        maximiser=ec.at_most(rivals, model.q(first, expectations)[:, None], rtol=0, atol=rounding),
        ascent=ec.at_most(likelihoods[:, :-1], likelihoods[:, 1:], rtol=0, atol=rounding),
    )
