"""§4.2 and Appendix B.2: the printed formulas of the mixture of regressions."""

import math

import numpy as np
from numpy.random import Generator
from scipy.special import expit

import emcheck as ec
from emcheck.engine import suprema
from emcheck.numerics.arrays import Array, dot, norm

from ..families import GRIDDED, REGRESSION
from ..formulas import Printed, match_definitions, match_population, q_matches_definition, sigma_of


def weight(theta: Array, sigma: float, rows: Array) -> Array:
    """w_θ(y, x)."""
    return np.asarray(expit(2 * rows[:, 0] * (rows[:, 1:] @ theta) / sigma**2))


def printed(truth: Array, sigma: float, rows: Array, theta: Array, new: Array) -> Printed:
    y, x = rows[:, 0], rows[:, 1:]
    at_theta, at_truth = weight(theta, sigma, rows), weight(truth, sigma, rows)
    return Printed(
        gamma=(2 / sigma**2 * (at_theta - at_truth) * y)[:, None] * x,
        concavity=-((x @ (new - truth)) ** 2) / (2 * sigma**2),
        error=(((2 * at_truth - 1) * y - x @ truth) / sigma**2)[:, None] * x,
    )


@ec.about(
    id="formulas-4.2/sample",
    title="The regression's Γ, V and ℰ",
    source="§4.2, (46) to (48) and the remark on V̄ₙ",
    models=REGRESSION,
    uses=["lemma-e.2"],
    cases=40,
    replicates=1,
)
@ec.always(n=ec.integers(1, 200, log=True))
def printed_eq_definitions(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""With $w_\theta = 1/(1 + e^{-2Y\langle X, \theta\rangle/\sigma^2})$,

    $$\Gamma = \frac{2}{\sigma^2}(w_\theta - w_{\theta^*})YX, \quad V = -\frac{\langle X, \theta'
    - \theta^*\rangle^2}{2\sigma^2}, \quad \mathcal{E} = \frac{(2w_{\theta^*} - 1)Y
    - \langle X, \theta^*\rangle}{\sigma^2}X.$$

    So $\bar V_n$ is the least eigenvalue of the mean of $XX^\top$, over $2\sigma^2$.
    """
    data, unit_nu = setting.draw(rng, n + setting.p, 1), 0.5 / sigma_of(setting) ** 2
    least = np.linalg.svd(data[0, :, 1:], compute_uv=False)[-1] ** 2 / data.shape[1]
    nu = suprema.nu_bar(setting.surface(data), setting.radius, setting.outer_radius).value[0]
    return ec.all_of(
        match_definitions(rng, setting, n, printed),
        nu=ec.close(nu, unit_nu * least, atol=1e-12 * unit_nu),
    )


@ec.about(
    id="formulas-4.2/population",
    title="The regression's EΓ and EV",
    source="§4.2.1, (49)",
    models=GRIDDED[1],
    cases=24,
    replicates=1,
)
@ec.always()
def population_eq_mean_of_printed(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""The population quantities that the engine integrates are the means of (46) and (47)."""
    return match_population(rng, setting, printed)


def _q_matches(rng: Generator, setting: ec.Setting, power: int) -> ec.Comparison:
    """The printed Q, with this ``power`` of σ in its constant, against its definition."""
    sigma = sigma_of(setting)

    def printed_q(rows: Array, theta: Array, new: Array) -> Array:
        y, x, w = rows[:, 0], rows[:, 1:], weight(theta, sigma, rows)
        squares = w * (y - x @ new) ** 2 + (1 - w) * (y + x @ new) ** 2
        constant = math.log(2 * math.sqrt(2 * math.pi) ** (setting.p + 1) * sigma**power)
        return np.asarray(-squares / (2 * sigma**2) - dot(x, x) / 2 - constant)

    return q_matches_definition(rng, setting, printed_q)


@ec.about(
    id="q-function-4.2",
    expect="refuted",
    certificate="../certificates/q_constants.py",
    title="The regression's Q",
    source="§4.2",
    models=REGRESSION,
    corrected_by="q-function-4.2-corrected",
    impact="none",
    consequence=r"The covariates have unit variance, so the constant should hold $\sigma$ once, "
    r"not $p + 1$ times. Q is off by $p\log\sigma$, which no step of EM sees.",
    cases=40,
    replicates=1,
)
@ec.always()
def printed_q_eq_definition(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""$$Q = -\frac{w_\theta(y - \langle x, \theta'\rangle)^2 + (1 - w_\theta)(y
    + \langle x, \theta'\rangle)^2}{2\sigma^2} - \frac{\|x\|^2}{2}
    - \log 2(\sqrt{2\pi}\sigma)^{p+1}$$
    """
    return _q_matches(rng, setting, power=setting.p + 1)


@printed_q_eq_definition.repair("The regression's Q, with its constant")
def normalised_q_eq_definition(rng: Generator, setting: ec.Setting) -> ec.Comparison:
    r"""The printed $Q$ is right with $\log(2\sigma\sqrt{2\pi}^{p+1})$ for its last term."""
    return _q_matches(rng, setting, power=1)


@ec.about(
    id="equation-75",
    expect="refuted",
    certificate="../certificates/mean_value.py",
    title="The mean value bound on the regression's Γ",
    source="Equation (75)",
    models="symmetric-regression",
    uses=["formulas-4.2"],
    corrected_by="equation-75-corrected",
    impact="proof",
    consequence=r"A factor $2/\sigma^2$ is dropped, as in Appendix A.2: the bound should be "
    r"$\|\theta - \theta^*\|\|YX\|^2/\sigma^4$. Only the proof of Lemma 4.5 uses it.",
)
@ec.always(
    p=ec.integers(1, 4),
    sigma=ec.reals(0.1, 10, log=True),
    y=ec.reals(-3, 3),
    x=ec.vectors("p", -3, 3),
    truth=ec.vectors("p", -2, 2),
    theta=ec.vectors("p", -2, 2),
)
def gamma_le_mean_value_bound(
    sigma: float, y: float, x: Array, truth: Array, theta: Array
) -> ec.Comparison:
    r"""$|u^\top\Gamma(\theta; (Y, X))| \le \frac{1}{2\sigma^2}\|\theta - \theta^*\|\|YX\|^2$ for
    each unit vector $u$.
    """
    gamma = printed(truth, sigma, np.array([[y, *x]]), theta, theta).gamma[0]
    return ec.at_most(
        norm(gamma), norm(theta - truth) * y**2 * dot(x, x) / (2 * sigma**2), atol=1e-12
    )


@gamma_le_mean_value_bound.repair(
    "The regression's mean value bound, with its factor", uses=["formulas-4.2"]
)
def gamma_le_full_mean_value_bound(
    sigma: float, y: float, x: Array, truth: Array, theta: Array
) -> ec.Comparison:
    r"""$\|\Gamma(\theta; (Y, X))\| \le \|\theta - \theta^*\|\|YX\|^2/\sigma^4$."""
    gamma = printed(truth, sigma, np.array([[y, *x]]), theta, theta).gamma[0]
    return ec.at_most(norm(gamma), norm(theta - truth) * y**2 * dot(x, x) / sigma**4, atol=1e-12)
