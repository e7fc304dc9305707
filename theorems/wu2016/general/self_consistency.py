"""Proposition 2.2: θ* is a fixed point of the population's EM."""

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.numerics.arrays import dot, norm

from ..families import EVERY_MODEL, GRIDDED, for_any_model
from ..latent import cubature
from ..points import anywhere


@for_any_model(
    id="proposition-2.2/maximiser",
    title="Self-consistency",
    uses=["lemma-e.3"],
    cases=50,
    replicates=1,
)
@ec.always()
def oracle_q_le_at_truth(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""$Q_*(\theta' \mid \theta^*) \le Q_*(\theta^* \mid \theta^*)$ for every $\theta'$."""
    surrogate = setting.population.given(np.zeros((1, 16, setting.p)))
    return ec.at_most(surrogate.gain(anywhere(rng, (1, 16), setting)), 0.0)


@ec.about(
    id="proposition-2.2/gradient",
    title="The statistical error has mean zero",
    source="Equations (7) and (12)",
    models=GRIDDED,
    note="The engine's ℰ is integrated over the raw law of Y, on a grid.",
    cases=20,
)
@ec.always()
def mean_error_eq_zero(setting: ec.Setting) -> ec.Comparison:
    r"""$\mathbb{E}\,\mathcal{E}(Y) = \nabla_1 Q_*(\theta^* \mid \theta^*) = 0$."""
    rows, weights = cubature(setting)
    errors = setting.surface(rows[:, None]).error
    return ec.close(weights @ errors, 0.0, atol=1e-4 * weights @ norm(errors))


@ec.about(
    id="proposition-2.2/sample-mean",
    title="The sample's statistical error vanishes",
    source="Equation (12) with Markov's inequality",
    needs="protocol",
    models=[model.with_axes(p=ec.among(1, 2)) for model in EVERY_MODEL],
    cases=12,
)
@ec.with_probability(n=ec.integers(50, 5000, log=True), delta=ec.among(0.3))
def error_le_markov_bound(
    rng: Generator, size: int, setting: ec.Setting, n: int, delta: float
) -> ec.Comparison:
    r"""$\|\mathcal{E}_n\|^2 \le \mathrm{tr}\,I_c/(n\delta)$ with probability $1 - \delta$.

    That is because $\mathcal{E}$ has mean zero, and a variance $I \preceq I_c$.
    """
    population, centre = setting.population, np.zeros((1, 1, setting.p))
    complete_information = population.given(centre).curvature(centre, population.step)[0, 0]
    error = setting.surface(setting.draw(rng, n, size)).error
    return ec.at_most(dot(error, error), np.trace(complete_information) / (n * delta))
