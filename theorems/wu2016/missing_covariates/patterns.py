"""Lemmas C.1 and C.2: averages over the pattern of missing cells."""

import numpy as np

import emcheck as ec
from emcheck.numerics.arrays import Array, norm

from ..latent import all_patterns
from .formulas import zeta

_AXES = {
    "p": ec.integers(1, 6),
    "x": ec.vectors("p", -3, 3),
    "y": ec.vectors("p", -3, 3),
    "missing": ec.reals(0, 0.99),
}
_MODEL = "missing-covariates"


def _mean_square_overlap(x: Array, y: Array, missing: float) -> float:
    tau, chances = all_patterns(len(x), missing)
    return float(chances @ (tau @ (x * y)) ** 2)


@ec.about(
    id="lemma-c.1/means",
    title="The mean of a masked vector",
    models=_MODEL,
    cases=60,
)
@ec.always(p=_AXES["p"], x=_AXES["x"], missing=_AXES["missing"])
def masked_means(x: Array, missing: float) -> ec.Comparison:
    r"""$\mathbb{E}x_\tau = \epsilon x$ and $\mathbb{E}\|x_\tau\|^2 \le \epsilon\|x\|^2$."""
    tau, chances = all_patterns(len(x), missing)
    return ec.all_of(
        mean=ec.close(chances @ (tau * x), missing * x),
        square=ec.at_most(chances @ tau @ x**2, missing * x @ x),
    )


@ec.about(
    id="lemma-c.1/overlap",
    expect="refuted",
    certificate="../certificates/masked_overlap.py",
    title="The overlap of two masked vectors",
    models=_MODEL,
    corrected_by="lemma-c.1-corrected",
    impact="proof",
    consequence=r"Masking can undo the cancellation in $x^\top y$. The bound holds with "
    r"$\|x\|\|y\|$, which is all that Lemmas 4.8 and 4.9 need.",
)
@ec.always(**_AXES)
def masked_overlap_le_overlap(x: Array, y: Array, missing: float) -> ec.Comparison:
    r"""$\mathbb{E}|x_\tau^\top y_\tau|^2 \le \epsilon|x^\top y|^2$."""
    return ec.at_most(_mean_square_overlap(x, y, missing), missing * (x @ y) ** 2, atol=1e-12)


@masked_overlap_le_overlap.repair("The overlap of two masked vectors, exactly")
def masked_overlap_le_lengths(x: Array, y: Array, missing: float) -> ec.Comparison:
    r"""$\mathbb{E}|x_\tau^\top y_\tau|^2 = \epsilon^2(x^\top y)^2 + \epsilon(1 - \epsilon)\sum_j
    x_j^2 y_j^2 \le \epsilon\|x\|^2\|y\|^2$.
    """
    overlap = _mean_square_overlap(x, y, missing)
    exact = missing**2 * (x @ y) ** 2 + missing * (1 - missing) * x**2 @ y**2
    return ec.all_of(
        value=ec.close(overlap, exact, atol=1e-12),
        bound=ec.at_most(overlap, missing * (x @ x) * (y @ y)),
    )


@ec.about(id="lemma-c.2", title="A bound on ζ", models=_MODEL, uses=["formulas-4.3"])
@ec.always(
    p=ec.integers(1, 5),
    truth=ec.vectors("p", -5, 5),
    theta=ec.vectors("p", -5, 5),
    sigma=ec.reals(0.01, 100, log=True),
)
def zeta_le(truth: Array, theta: Array, sigma: float) -> ec.Comparison:
    r"""For every pattern, with $d = \theta - \theta^*$ and the $\zeta$ of (78),

    $$|\zeta| \le (\sigma^2 + \|\theta_\tau\|^2)\|d_\tau\|^2 + 2\sigma^2\|\theta_\tau\|\|d_\tau\|
    + \|\theta_\tau^*\|\|\theta_\tau\|\|d\|^2.$$
    """
    tau, d = all_patterns(len(truth), 0.5)[0], theta - truth
    own, gap = norm(tau * theta), norm(tau * d)
    bound = (
        (sigma**2 + own**2) * gap**2 + 2 * sigma**2 * own * gap + norm(tau * truth) * own * (d @ d)
    )
    return ec.at_most(np.abs(zeta(truth, theta, sigma, tau)), bound, atol=1e-12 * (1 + sigma**2))
