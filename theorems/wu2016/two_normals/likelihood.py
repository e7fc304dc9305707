"""What the lecture note says about the likelihood of two normals."""

from functools import partial

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine.fixed_point import Ending
from emcheck.numerics.arrays import Array

from ..families import TWO_NORMALS
from ..latent import complete
from ..points import in_ball
from .example import LABELLED_FIT, LABELS, MODEL, POINTS

_about = partial(ec.about, models="two-normals")


def labelled_fit(x: Array, labels: Array) -> Array:
    """Each component's mean and variance, from its own points alone."""
    groups = [x[labels == component] for component in (0, 1)]
    return np.array([group.mean() for group in groups] + [group.var() for group in groups])


@_about(
    id="note-labelled-fit",
    title="Labels make the fit separable",
    source="Lecture note",
    cases=60,
    replicates=2,
)
@ec.always(extra=ec.integers(0, 50))
def labelled_fit_is_maximiser(rng: Generator, extra: int) -> ec.Comparison:
    r"""With the labels observed, each component's own mean and variance maximise the likelihood.

    The note's four points give $(0.505, 0.17, 0.060025, 0.0036)$.
    """
    x, labels = np.append(POINTS, rng.random(extra)), np.append(LABELS, rng.integers(2, size=extra))
    fit = labelled_fit(x, labels)
    rivals = fit * np.exp(10 ** rng.uniform(-4, 0, (32, 1)) * rng.standard_normal((32, 4)))
    heights = MODEL.log_joint(np.vstack([fit, rivals]), x)[:, labels, np.arange(len(x))].mean(
        axis=1
    )
    return ec.all_of(
        maximiser=ec.at_most(heights[1:], heights[0], rtol=0, atol=1e-13),
        example=ec.close(labelled_fit(POINTS[:, 0], LABELS), LABELLED_FIT),
    )


@_about(
    id="note-jensen",
    title="Q − H is a lower bound that touches",
    source="Lecture note",
    models=TWO_NORMALS,
    uses=["lemma-e.3"],
    cases=60,
    replicates=2,
)
@ec.always(n=ec.integers(2, 200, log=True))
def surrogate_le_likelihood(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""$L(\theta) \ge Q(\theta \mid \theta^t) - H(\theta^t \mid \theta^t)$, with equality at
    $\theta = \theta^t$.
    """
    model, data = setting.model, setting.draw(rng, n, 1)
    thetas = setting.theta_star + in_ball(rng, (8,), 4, setting.reach)
    entropy = complete(model, thetas[0], data[0]).h(thetas[0]).mean()
    lower = model.q(thetas, model.e_step(thetas[:1], data)) - entropy
    heights = model.log_likelihood(thetas, data)
    return ec.all_of(
        bound=ec.at_most(lower[1:], heights[1:]), touches=ec.close(lower[0], heights[0])
    )


_CHORD = {"means": ec.vectors(4, 0, 1), "variances": ec.vectors(4, 0.003, 1, log=True)}


def _chord(means: Array, variances: Array) -> tuple[float, float]:
    """L midway between two θ, each with two of the means and variances, and L's mean at the two."""
    start, end = np.hstack([means.reshape(2, 2), variances.reshape(2, 2)])
    first, middle, last = MODEL.log_likelihood(np.linspace(start, end, 3), POINTS[None])
    return middle, (first + last) / 2


@_about(
    id="note-nonconvex/not-convex",
    title="The likelihood is not convex",
    source="Lecture note, exercise",
)
@ec.sometimes(**_CHORD)
def above_a_chord(means: Array, variances: Array) -> ec.Comparison:
    r"""On the note's four points, $L$ rises above one of its chords."""
    middle, chord = _chord(means, variances)
    return ec.below(chord + 0.01, middle)


@_about(
    id="note-nonconvex/not-concave",
    title="The likelihood is not concave",
    source="Lecture note, exercise",
)
@ec.sometimes(**_CHORD)
def below_a_chord(means: Array, variances: Array) -> ec.Comparison:
    r"""On the note's four points, $L$ dips below one of its chords."""
    middle, chord = _chord(means, variances)
    return ec.below(middle + 0.01, chord)


@_about(
    id="note-collapse",
    title="EM collapses on the note's four points",
    source="Ours, on the lecture note",
    cases=20,
)
@ec.always(nudge=ec.vectors(4, -0.02, 0.02))
def labelled_start_collapses(nudge: Array) -> ec.Comparison:
    r"""From the labelled fit, or within 2% of it, EM shrinks the first component onto the point
    0.75.

    The likelihood has no maximum, and the engine reports a collapse.
    """
    end = ec.fixed_point(MODEL, POINTS, LABELLED_FIT * (1 + nudge))
    return ec.all_of(
        reported=ec.close(float(end.status is Ending.COLLAPSED), 1.0),
        mean=ec.close(end.theta[0], 0.75, atol=0.01),
        variance=ec.at_most(end.theta[2], 0.01),
    )
