"""Where population EM contracts, against where the paper can show that it does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

import emcheck as ec
from emcheck.engine import suprema
from emcheck.figures import Figure, Plot, PlotAxis, series
from emcheck.numerics.arrays import Array, norm

from ..bounds import paper_bounds
from ..families import missing_covariates, mixture, regression

STATEMENTS = ["lemma-4.1", "corollary-4.1", "lemma-4.4", "corollary-4.3"]
STATEMENTS += ["lemma-4.8", "lemma-4.9", "corollary-4.5"]
# In a plane a polar grid finds each supremum to within a line's width, at a tenth of the cost of
# a search. The settings are symmetric about θ*, so half of the disc will do.
_ANGLES = np.pi / 4 + np.linspace(0, np.pi, 19)
_HALF_DISC = np.concatenate(
    [share * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) for share in (1, 0.7, 0.35, 0.02)]
)
_DIAGONAL = np.full(2, np.sqrt(0.5))
_SNR = r"signal-to-noise ratio $\eta$"


def em_contracts(setting: ec.Setting) -> bool:
    """Whether one step brings every point of the ball nearer to θ*."""
    offsets = setting.radius * _HALF_DISC[None]
    return bool((norm(setting.population.given(offsets).maximiser()) < norm(offsets)).all())


def theorem_applies(setting: ec.Setting) -> bool:
    """Whether γ̄ < ν̄."""
    offsets, population = setting.radius * _HALF_DISC[None], setting.population
    gamma = suprema.gamma_ratios(population, offsets).max()
    return bool(gamma < suprema.nu_ratios(population, offsets, offsets).min())


def lemmas_show_it(setting: ec.Setting) -> bool:
    bounds = paper_bounds(setting)
    return bounds is not None and bounds.kappa < 1


def corollary_applies(setting: ec.Setting) -> bool:
    bounds = paper_bounds(setting)
    return bounds is not None and bounds.corollary_applies


@dataclass(frozen=True)
class Map:
    """A plane of settings: the SNR across, and upwards whatever makes contraction harder."""

    title: str
    build: Callable[[float, float], ec.Setting]
    snr: tuple[float, float]
    label: str
    scale: str
    low: float
    high: float
    #: The legend for the corollary's premise, where that asks for more than the lemmas do.
    premise: str = ""

    def edge(self, holds: Callable[[ec.Setting], bool], snr: float, halvings: int = 10) -> float:
        """The height up to which ``holds`` is true, by bisection."""
        space = np.geomspace if self.scale == "log" else np.linspace
        heights = space(self.low, self.high, 2**halvings + 1)
        below, above = 0, len(heights)
        while above - below > 1:
            middle = (below + above) // 2
            inside = holds(self.build(snr, float(heights[middle])))
            below, above = (middle, above) if inside else (below, middle)
        return float(heights[below])

    def outline(self, holds: Callable[[ec.Setting], bool], count: int) -> tuple[Array, Array]:
        """The edge across the map, with more points where it is steep."""
        edges = {snr: self.edge(holds, snr) for snr in np.geomspace(*self.snr, count).tolist()}
        measure = np.log if self.scale == "log" else np.asarray
        for _ in range(count // 2):
            x = np.array(sorted(edges))
            rises = np.abs(np.diff(measure([edges[snr] for snr in x])))
            widest = np.argmax(rises * np.diff(np.log(x)) ** 0.5)
            snr = float(np.sqrt(x[widest] * x[widest + 1]))
            edges[snr] = self.edge(holds, snr)
        return np.array(sorted(edges)), np.array([edges[snr] for snr in sorted(edges)])


_RADIUS = (r"relative radius $\omega = r/\|\theta^*\|$", "linear", 0.0, 1.02)
MAPS = {
    "symmetric-mixture": Map(
        "Symmetric mixture",
        lambda snr, omega: mixture(_DIAGONAL, snr, 1, omega),
        (0.3, 30),
        *_RADIUS,
    ),
    "symmetric-regression": Map(
        "Symmetric regression",
        lambda snr, omega: regression(_DIAGONAL, snr, 1, omega),
        (0.3, 1000),
        *_RADIUS,
    ),
    "missing-covariates": Map(
        "Missing covariates",
        lambda snr, share: missing_covariates(_DIAGONAL, snr, 1, 0.25, share),
        (0.3, 30),
        r"missing probability $\epsilon$, at $\omega = 1/4$",
        "log",
        1e-6,
        0.999,
        "and (67) holds",
    ),
}


def _panel(model: str) -> Plot:
    plane, drawn = MAPS[model], []
    for holds, count, style, label in [
        (em_contracts, 14, "", "EM contracts"),
        (theorem_applies, 18, "medium", r"Theorem 3.1 shows it: $\overline{\kappa} < 1$"),
        (lemmas_show_it, 40, "solid", "the paper’s bounds show it"),
    ]:
        x, edge = plane.outline(holds, count)
        drawn.append(series(x, edge, "blue", label, style, "band", [plane.low] * len(x)))
        drawn.append(series(x, edge, "blue", style="thin"))
    if plane.premise:
        x, edge = plane.outline(corollary_applies, 40)
        drawn.append(
            series(x, edge, "orange", plane.premise, "solid", "band", [plane.low] * len(x))
        )
    upwards = PlotAxis(plane.label, plane.scale, plane.low, max(plane.high, 1))
    return Plot(PlotAxis(_SNR, "log", *plane.snr), upwards, tuple(drawn), (), plane.title, 270)


def contraction(results: Sequence[ec.Result]) -> Figure:
    models = {result.model for result in results}
    return Figure(
        "Where EM contracts, and where the paper can show it",
        r"With infinite data, $p = 2$, and $\theta^*$ on the diagonal. In the palest region one "
        r"step brings every point of $B_r$ nearer to $\theta^*$. In the next, the exact constants "
        r"have $\overline{\gamma} < \overline{\nu}$. In the darkest, so do the paper’s closed-form "
        r"bounds on them: Lemma 4.1 for the mixture (with $c = 15/32$, which the paper leaves "
        "open), Lemma 4.4 for the regression, and Lemmas 4.8 and 4.9 for missing covariates. The "
        "suprema are taken over a polar grid.",
        tuple(_panel(model) for model in MAPS if model in models),
    )
