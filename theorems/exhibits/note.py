"""The lecture note's mixture of two normals, iteration by iteration."""

import numpy as np
from numpy.random import Generator

from emcheck.engine.em import run_em
from emcheck.models.two_normals import TwoNormals

from .drawing import Data, axis, band, figure, panel, series

_POINTS = np.array([[0.26, 0.75], [0.23, 0.11]])
#: The fit to the note's four points with their labels.
_LABELLED = np.concatenate([_POINTS.mean(axis=1), _POINTS.var(axis=1)])
_START, _SHOWN, _N = np.array([0.8, 0.0, 0.04, 0.04]), (0, 1, 2, 5, 10, 40), 400


def iterations(rng: Generator) -> Data:
    model, x = TwoNormals(), np.linspace(-0.3, 1.3, 129)
    data = model.sample(rng, _LABELLED, _N, 1)
    path = run_em(model, data[0], _START, _SHOWN[-1]).iterates
    counts, edges = np.histogram(data, bins=32, range=(x[0], x[-1]))
    heights = counts / (_N * np.diff(edges))
    densities = np.exp(model.log_joint(path, x))
    truth = np.exp(model.log_joint(_LABELLED, x)).sum(axis=0)
    top = 1.05 * float(max(heights.max(), truth.max(), densities[list(_SHOWN)].max()))
    panels = []
    for step in _SHOWN:
        named = step == _SHOWN[0]
        drawn = [
            band(
                np.repeat(edges, 2)[1:-1],
                0,
                np.repeat(heights, 2),
                "grey",
                "data" * named,
                "medium",
            ),
            series(x, truth, "ink", "truth" * named, style="dotted thin"),
            series(x, densities[step, 0], "blue", "first" * named),
            series(x, densities[step, 1], "orange", "second" * named, style="dashed"),
        ]
        likelihood = model.log_likelihood(path[step][None], data)[0]
        title = f"Iteration {step}: $L = {likelihood:.3f}$"
        sides = axis("", low=x[0], high=x[-1]), axis("", low=0, high=top)
        panels.append(panel(title, *sides, drawn, height=170))
    return figure(
        "The note’s mixture, iteration by iteration",
        f"EM on {_N} points drawn from the mixture that the note’s four labelled points give, with "
        r"$\lambda = 1/2$. The curves are the two components, each times its weight, and $L$ is "
        rf"the mean log-likelihood. After {_SHOWN[-1]} iterations $\theta$ is "
        f"({', '.join(f'{value:.3g}' for value in path[-1])}); the truth is "
        f"({', '.join(f'{value:.3g}' for value in _LABELLED)}).",
        panels,
    )


def collapse() -> Data:
    model, data = TwoNormals(), _POINTS.reshape(1, -1, 1)
    with np.errstate(all="ignore"):
        path = run_em(model, data[0], _LABELLED, 60).iterates
    # Below this the deviation is rounding, and one step later it is zero.
    path = path[np.logical_and.accumulate(path[:, 2:].min(axis=1) > 1e-24)]
    steps, deviations = np.arange(len(path)), np.sqrt(path[:, 2:])
    components = [(0, "blue", "first component", ""), (1, "orange", "second component", "dashed")]
    means = [
        band(steps, path[:, k] - deviations[:, k], path[:, k] + deviations[:, k], colour)
        for k, colour, _, _ in components
    ] + [
        series(steps, path[:, k], colour, name, style=style)
        for k, colour, name, style in components
    ]
    rules = [
        {"y": y, "label": "the four points", "style": "dotted thin"}
        for y in _POINTS.ravel().tolist()
    ]
    likelihood = model.log_likelihood(path, np.repeat(data, len(path), axis=0))
    return figure(
        "On the note’s own four points, EM collapses",
        f"From the labelled fit, the first component closes on the point {path[-1, 0]:.2f}. After "
        f"{steps[-1]} iterations its standard deviation is {deviations[-1, 0]:.2g}, and the next "
        "step leaves nothing of it but rounding. The likelihood has no upper bound there, so this "
        "is ascent without a maximum.",
        [
            panel(
                "(a) The components",
                axis("iteration $t$"),
                axis("mean, and one standard deviation"),
                means,
                rules=rules,
                height=180,
            ),
            panel(
                "(b) The likelihood",
                axis("iteration $t$"),
                axis("mean log-likelihood"),
                [series(steps, likelihood, "ink", mark=mark) for mark in ("line", "points")],
                height=180,
            ),
        ],
    )
