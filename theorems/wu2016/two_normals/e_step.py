"""What the lecture note says about the E-step and about Q."""

from functools import partial

import numpy as np

import emcheck as ec
from emcheck.numerics.arrays import Array
from emcheck.numerics.derivatives import hessian

from .example import MEANS, MODEL, POINTS, VARIANCES

_about = partial(ec.about, source="Lecture note", models="two-normals")


@_about(
    id="note-posterior",
    expect="refuted",
    certificate="../certificates/lecture_note.py",
    title="The posterior equals the prior",
    impact="result",
    consequence=r"By Bayes's rule the posterior weighs $\lambda$ by each component's density at "
    r"X. With $\lambda$ in its place, the E-step ignores the data.",
)
@ec.always(means=MEANS, variances=VARIANCES)
def posterior_eq_weight(means: Array, variances: Array) -> ec.Comparison:
    r"""$P(Z = 1 \mid X, \theta) = P(Z = 1) = \lambda$, here at the note's four points."""
    return ec.close(
        MODEL.posterior(np.append(means, variances)[None], POINTS[None])[0, 0], MODEL.weight
    )


@_about(
    id="note-q",
    expect="refuted",
    certificate="../certificates/lecture_note.py",
    title="Q with λ for the responsibilities",
    uses=["note-posterior"],
    impact="result",
    consequence="One step of that Q sends both components to the pooled mean and variance, from "
    "any start. With the posterior as weights, it is EM.",
    note="The maximisers are compared, so that a constant left out of Q does not count.",
)
@ec.always(means=MEANS, variances=VARIANCES)
def weighted_q_gives_em_step(means: Array, variances: Array) -> ec.Comparison:
    r"""$Q(\theta \mid \theta^t) = \lambda\log\phi(X; \mu_1, \sigma_1^2) + (1 - \lambda)\log\phi(X;
    \mu_2, \sigma_2^2)$ gives EM's step.
    """
    # Weights that do not depend on the point cancel from each component's moments.
    pooled = np.repeat([POINTS.mean(), POINTS.var()], 2)
    return ec.close(pooled, ec.run_em(MODEL, POINTS, np.append(means, variances), steps=1).final)


@_about(
    id="note-convex-q",
    expect="refuted",
    certificate="../certificates/lecture_note.py",
    title="Q is a convex surrogate",
    impact="none",
    consequence="In means and variances, Q is neither convex nor concave. It has one maximiser, "
    "in closed form, which is all that EM needs.",
    note="Q is maximised, so the note may mean concave. Either reading is accepted: the sides are "
    "zero and the product of the Hessian's extreme eigenvalues.",
)
@ec.always(means=MEANS, variances=VARIANCES)
def q_bends_one_way(means: Array, variances: Array) -> ec.Comparison:
    r"""The Hessian of $Q(\cdot \mid \theta^t)$ has eigenvalues of one sign, here at the note's four
    points.
    """
    theta = np.append(means, variances)
    expectations = MODEL.e_step(theta[None], POINTS[None])
    curvature = hessian(
        lambda offsets: MODEL.q(theta + offsets[0], expectations)[None], 4, 1e-3 * variances.min()
    )
    least, *_, greatest = np.linalg.eigvalsh(curvature)
    return ec.at_most(0.0, least * greatest, atol=1e-4 * max(least**2, greatest**2))
