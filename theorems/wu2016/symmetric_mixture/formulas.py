"""§4.1 and Appendix A.2: the mixture's printed formulas."""

import math

import numpy as np
from numpy.random import Generator
from scipy.special import expit

import emcheck as ec
from emcheck.numerics.arrays import Array, dot

from ..families import GRIDDED, MIXTURE
from ..formulas import Printed, match_definitions, match_population, q_matches_definition, sigma_of


def weight(theta: Array, sigma: float, y: Array) -> Array:
    """w_θ(y)."""
    return np.asarray(expit(2 * (y @ theta) / sigma**2))


def printed(truth: Array, sigma: float, y: Array, theta: Array, new: Array) -> Printed:
    at_theta, at_truth = weight(theta, sigma, y)[:, None], weight(truth, sigma, y)[:, None]
    return Printed(
        gamma=2 / sigma**2 * (at_theta - at_truth) * y,
        concavity=np.full(len(y), -dot(new - truth, new - truth) / (2 * sigma**2)),
        error=((2 * at_truth - 1) * y - truth) / sigma**2,
    )


@ec.about(
    id="formulas-4.1/sample",
    title="The mixture's Q, Γ, V and ℰ",
    source="§4.1, (35) to (37) and (40)",
    models=MIXTURE,
    uses=["lemma-e.2"],
    cases=40,
    replicates=1,
)
@ec.always(n=ec.integers(1, 200, log=True))
def printed_eq_definitions(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""With $w_\theta(y) = 1/(1 + e^{-2\theta^\top y/\sigma^2})$, the printed $Q$ is right, and

    $$\Gamma = \frac{2}{\sigma^2}(w_\theta - w_{\theta^*})Y, \quad V = -\frac{\|\theta'
    - \theta^*\|^2}{2\sigma^2}, \quad \mathcal{E} = \frac{(2w_{\theta^*} - 1)Y
    - \theta^*}{\sigma^2}.$$
    """
    sigma = sigma_of(setting)

    def printed_q(y: Array, theta: Array, new: Array) -> Array:
        w = weight(theta, sigma, y)
        squares = w * dot(y - new, y - new) + (1 - w) * dot(y + new, y + new)
        return -squares / (2 * sigma**2) - math.log(
            2 * (math.sqrt(2 * math.pi) * sigma) ** setting.p
        )

    return ec.all_of(
        match_definitions(rng, setting, n, printed), q=q_matches_definition(rng, setting, printed_q)
    )


@ec.about(
    id="formulas-4.1/population",
    title="The mixture's EΓ and EV",
    source="§4.1.1",
    models=GRIDDED[0],
    cases=30,
    replicates=2,
)
@ec.always()
def population_eq_mean_of_printed(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""The population quantities that the engine integrates are the means of (35) and (36)."""
    return match_population(rng, setting, printed)


@ec.about(
    id="display-a.2",
    expect="refuted",
    certificate="../certificates/mean_value.py",
    title="The mean value bound on Γ",
    source="Appendix A.2",
    models="symmetric-mixture",
    uses=["formulas-4.1"],
    corrected_by="display-a.2-corrected",
    impact="proof",
    consequence=r"A factor $2/\sigma^2$ from the line above is dropped. That is where Lemma 4.2 "
    r"gets the wrong power of $\sigma$.",
)
@ec.always(
    p=ec.integers(1, 4),
    sigma=ec.reals(0.1, 10, log=True),
    y=ec.vectors("p", -3, 3),
    truth=ec.vectors("p", -2, 2),
    theta=ec.vectors("p", -2, 2),
    u=ec.directions("p"),
)
def gamma_le_mean_value_bound(
    sigma: float, y: Array, truth: Array, theta: Array, u: Array
) -> ec.Comparison:
    r"""$|u^\top\Gamma(\theta; Y)| \le \frac{1}{2\sigma^2}|(\theta - \theta^*)^\top Y \cdot u^\top
    Y|$ for each unit vector $u$.
    """
    gamma = printed(truth, sigma, y[None], theta, theta).gamma[0]
    return ec.at_most(
        abs(u @ gamma), abs((theta - truth) @ y * (u @ y)) / (2 * sigma**2), atol=1e-12
    )


@gamma_le_mean_value_bound.repair("The mean value bound, with its factor", uses=["formulas-4.1"])
def gamma_le_full_mean_value_bound(
    sigma: float, y: Array, truth: Array, theta: Array, u: Array
) -> ec.Comparison:
    r"""$|u^\top\Gamma(\theta; Y)| \le \frac{1}{\sigma^4}|(\theta - \theta^*)^\top Y \cdot u^\top
    Y|$ for each unit vector $u$.
    """
    gamma = printed(truth, sigma, y[None], theta, theta).gamma[0]
    return ec.at_most(abs(u @ gamma), abs((theta - truth) @ y * (u @ y)) / sigma**4, atol=1e-12)
