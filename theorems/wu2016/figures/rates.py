"""The paper's Figures 1 and 2: rates that vary between data sets, and concentrate as n grows."""

import numpy as np
from numpy.random import Generator

from emcheck.engine import suprema
from emcheck.engine.em import local_rate, run_em
from emcheck.engine.fixed_point import fixed_point
from emcheck.engine.setting import Setting
from emcheck.figures import Figure, Plot, PlotAxis, Rule, series
from emcheck.numerics.arrays import Array, norm

from ..families import mixture

_COLOURS = ("blue", "orange", "green")
_DATA_SETS, _STEPS = 20, 20
_SIZES, _DRAWS = (100, 400, 1600, 6400), 400


def descents(rng: Generator, setting: Setting, n: int) -> tuple[Array, Array]:
    """For each data set: EM's distance from its limit at every step, and its rate there."""
    data = setting.draw(rng, n, _DATA_SETS)
    start = setting.theta_star + setting.radius / np.sqrt(setting.p)
    path = run_em(setting.model, data, start[None], _STEPS).iterates
    limits = np.array(
        [
            fixed_point(setting.model, one, last).theta
            for one, last in zip(data, path[:, -1], strict=True)
        ]
    )
    rates = local_rate(setting.surface(data), limits - setting.theta_star)
    return norm(path - limits[:, None]), rates


def observed_rates(rng: Generator) -> Figure:
    setting, steps = mixture(np.eye(5)[0], snr=1, sigma=1, omega=0.25), np.arange(_STEPS + 1)
    runs = {n: descents(rng, setting, n) for n in (300, 100, 1000, 10_000)}
    lowest = max(min(float(errors.min()) for errors, _ in runs.values()), 1e-13)

    def lines(title: str, sizes: tuple[int, ...]) -> Plot:
        drawn = [
            series(steps, errors, colour, f"$n$ = {n:,}", style="thin faint")
            for n, colour in zip(sizes, _COLOURS, strict=False)
            for errors in runs[n][0]
        ]
        distance = PlotAxis(
            r"distance from EM’s limit, $\|\theta_n^t - \hat\theta_n\|$", "log", low=lowest, high=1
        )
        return Plot(
            PlotAxis("iteration $t$", low=0, high=_STEPS), distance, tuple(drawn), (), title
        )

    spans = {n: f"{rates.min():.2f} to {rates.max():.2f}" for n, (_, rates) in runs.items()}
    population = local_rate(setting.population, np.zeros((1, setting.p)))[0]
    return Figure(
        "Each data set converges at a rate of its own",
        rf"The paper’s Figure 1, redrawn: the symmetric mixture with $p = 5$ and $\eta = 1$, and "
        f"{_DATA_SETS} data sets at each size. A line’s slope is the logarithm of its rate. "
        f"The rates run from {spans[300]} in (a). In (b) they run from {spans[100]} at $n$ = 100, "
        f"from {spans[1000]} at 1,000 and from {spans[10_000]} at 10,000. The population’s rate "
        rf"at $\theta^*$ is {population:.2f}, and its bound $\overline{{\kappa}}$ over the ball of "
        rf"radius $\|\theta^*\|/4$ is {setting.oracle.kappa:.2f}.",
        (
            lines("(a) One sample size", (300,)),
            lines("(b) Three sample sizes", (100, 1000, 10_000)),
        ),
    )


def adaptive_rates(rng: Generator, setting: Setting, n: int, size: int) -> Array:
    """Γ̄ₙ/V̄ₙ on fresh data sets. In the mixture V̄ₙ is ν̄, whatever the data."""
    surface = setting.surface(setting.draw(rng, n, size))
    return suprema.gamma_bar(surface, setting.radius, suprema.ROUGH).value / setting.oracle.nu


def concentration(rng: Generator) -> Figure:
    setting = mixture(np.eye(2)[0], snr=1.5, sigma=1, omega=0.25)
    kappa = setting.oracle.kappa
    rates = np.array([adaptive_rates(rng, setting, n, _DRAWS) for n in _SIZES])
    ridges, ticks = [], {}
    for place, (n, row) in enumerate(zip(_SIZES, rates, strict=True)):
        counts, edges = np.histogram(row, bins=16)
        level = len(_SIZES) - 1 - place
        x, heights = np.repeat(edges, 2)[1:-1], level + 0.85 * np.repeat(counts, 2) / counts.max()
        ridges.append(series(x, heights, "blue", "", "medium", "band", [level] * len(x)))
        outline = [level, *heights, level]
        ridges.append(series(np.repeat(edges, 2), outline, "blue", style="thin"))
        ticks[f"{n:,}"] = float(level)
    gaps = np.quantile(np.abs(rates - kappa), [0.5, 0.9], axis=1)
    slope = np.polyfit(np.log(_SIZES), np.log(gaps[1]), 1)[0]
    guide = 1.6 * gaps[1, 0] * np.sqrt(_SIZES[0] / np.array(_SIZES))
    summaries = [
        series(_SIZES, row, colour, label if mark == "line" else "", mark=mark)
        for row, colour, label in zip(gaps, _COLOURS, ("median", "90% quantile"), strict=False)
        for mark in ("line", "points")
    ]
    return Figure(
        r"The random rate $\overline{K}_n$ closes on $\overline{\kappa}$",
        r"The paper’s Figure 2 is a sketch; this is the distribution itself, over "
        rf"{_DRAWS} data sets at each size from the symmetric mixture with $p = 2$, $\eta = 1.5$ "
        r"and $r = \|\theta^*\|/4$. The rate is $\overline{\Gamma}_n/\overline{V}_n$ before "
        r"definition (25) clips it, and $\overline{\Gamma}_n$ is a searched supremum, so a lower "
        "bound. Each histogram is scaled to its own peak. The 90% quantile of the gap has a fitted "
        f"slope of ${slope:.2f}$ against $n$, on logarithmic axes.",
        (
            Plot(
                PlotAxis(r"$\overline{\Gamma}_n/\overline{V}_n$"),
                PlotAxis("sample size $n$", low=-0.15, high=len(_SIZES), ticks=ticks),
                tuple(ridges),
                (Rule(x=kappa, label=rf"$\overline{{\kappa}} = {kappa:.3f}$"),),
                "(a) The distribution",
            ),
            Plot(
                PlotAxis("sample size $n$", "log", ticks={f"{n:,}": n for n in _SIZES}),
                PlotAxis(r"$|\overline{\Gamma}_n/\overline{V}_n - \overline{\kappa}|$", "log"),
                (*summaries, series(_SIZES, guide, "ink", "slope $-1/2$", "dashed thin")),
                title="(b) Its distance from the oracle rate",
            ),
        ),
    )
