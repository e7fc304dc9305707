"""The lecture note's mixture of two normals, iteration by iteration."""

import numpy as np
from numpy.random import Generator

from emcheck.engine.em import run_em
from emcheck.figures import Figure, Plot, PlotAxis, Rule, series

from ..two_normals.example import LABELLED_FIT, MODEL, POINTS

_START, _SHOWN, _N = np.array([0.8, 0.0, 0.04, 0.04]), (0, 1, 2, 5, 10, 40), 400


def iterations(rng: Generator) -> Figure:
    x = np.linspace(-0.3, 1.3, 129)
    data = MODEL.sample(rng, LABELLED_FIT, _N, 1)
    path = run_em(MODEL, data[0], _START, _SHOWN[-1]).iterates
    counts, edges = np.histogram(data, bins=32, range=(x[0], x[-1]))
    heights = counts / (_N * np.diff(edges))
    densities = np.exp(MODEL.log_joint(path, x))
    truth = np.exp(MODEL.log_joint(LABELLED_FIT, x)).sum(axis=0)
    top = 1.05 * float(max(heights.max(), truth.max(), densities[list(_SHOWN)].max()))
    bars = np.repeat(edges, 2)[1:-1], np.repeat(heights, 2)
    sides, panels = (
        (PlotAxis("$x$", low=x[0], high=x[-1]), PlotAxis("density", low=0, high=top)),
        [],
    )
    for step in _SHOWN:
        names = ("data", "truth", "first", "second") if step == _SHOWN[0] else ("",) * 4
        drawn = (
            series(*bars, "grey", names[0], "medium", "band", 0 * bars[1]),
            series(x, truth, "ink", names[1], "dotted thin"),
            series(x, densities[step, 0], "blue", names[2]),
            series(x, densities[step, 1], "orange", names[3], "dashed"),
        )
        likelihood = MODEL.log_likelihood(path[step][None], data)[0]
        panels.append(Plot(*sides, drawn, (), f"Iteration {step}: $L = {likelihood:.3f}$", 170))
    return Figure(
        "The note’s mixture, iteration by iteration",
        f"EM on {_N} points drawn from the mixture that the note’s four labelled points give, with "
        r"$\lambda = 1/2$. The curves are the two components, each times its weight, and $L$ is "
        rf"the mean log-likelihood. After {_SHOWN[-1]} iterations $\theta$ is "
        f"({', '.join(f'{value:.3g}' for value in path[-1])}); the truth is "
        f"({', '.join(f'{value:.3g}' for value in LABELLED_FIT)}).",
        tuple(panels),
    )


def collapse() -> Figure:
    with np.errstate(all="ignore"):
        path = run_em(MODEL, POINTS, LABELLED_FIT, 60).iterates
    # Below this the deviation is rounding, and one step later it is zero.
    path = path[np.logical_and.accumulate(path[:, 2:].min(axis=1) > 1e-24)]
    steps, deviations = np.arange(len(path)), np.sqrt(path[:, 2:])
    components = [(0, "blue", "first component", ""), (1, "orange", "second component", "dashed")]
    low, high = path[:, :2] - deviations, path[:, :2] + deviations
    means = (
        *(series(steps, high[:, k], c, mark="band", base=low[:, k]) for k, c, _, _ in components),
        *(series(steps, path[:, k], c, name, style) for k, c, name, style in components),
    )
    rules = tuple(Rule(y=y, label="the four points", style="dotted thin") for y in POINTS[:, 0])
    likelihood = MODEL.log_likelihood(path, np.repeat(POINTS[None], len(path), axis=0))
    ascent = tuple(series(steps, likelihood, "ink", mark=mark) for mark in ("line", "points"))
    across, spread = PlotAxis("iteration $t$"), PlotAxis("mean, and one standard deviation")
    return Figure(
        "On the note’s own four points, EM collapses",
        f"From the labelled fit, the first component closes on the point {path[-1, 0]:.2f}. After "
        f"{steps[-1]} iterations its standard deviation is {deviations[-1, 0]:.2g}, and the next "
        "step leaves nothing of it but rounding. The likelihood has no upper bound there, so this "
        "is ascent without a maximum.",
        (
            Plot(across, spread, means, rules, "(a) The components", 180),
            Plot(across, PlotAxis("mean log-likelihood"), ascent, (), "(b) The likelihood", 180),
        ),
    )
