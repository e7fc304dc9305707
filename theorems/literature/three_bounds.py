"""EM's true error under three bounds, on the same data sets, and how often each one applies."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import emcheck as ec
from emcheck.figures import Figure, Plot, PlotAxis, series

from .settings import Array, contraction, deviation, length, missing_covariates, mixture, regression

_STEPS, _DATA_SETS, _SIZES = np.arange(9), 50, (25, 50, 100, 200, 400, 800, 1600)
_DIRECTION, _OMEGA = np.array([0.8, 0.6]), 0.3
_BWY, _PRINTED, _SHARP = "Balakrishnan et al.", "Theorem 3.2", "its sharp form"
_STYLES = {_BWY: ("purple", "dotted"), _PRINTED: ("orange", "dashed"), _SHARP: ("green", "")}


@dataclass(frozen=True)
class Bound:
    """``rate``ᵗ times the first error, plus ``floor``, on the data sets where its premise holds."""

    rate: Array
    floor: Array
    applies: NDArray[np.bool_]

    @classmethod
    def unrolled(cls, rate: Array, drift: Array, radius: float) -> Bound:
        """From one step that multiplies the error by at most ``rate``, and adds ``drift``."""
        with np.errstate(divide="ignore"):
            return cls(rate, drift / (1 - rate), drift < (1 - rate) * radius)

    def along(self, first_error: float) -> Array:
        return self.rate[:, None] ** _STEPS * first_error + self.floor[:, None]


def disc(setting: ec.Setting) -> Array:
    """Points on three circles around θ*, the outermost being the edge of the ball."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets: Array = setting.radius * np.concatenate([circle, circle / 2, circle / 10])
    return setting.theta_star + offsets


def bounds_on(setting: ec.Setting, data: Array) -> dict[str, Bound]:
    points, sample = disc(setting), setting.quantities(data)
    kappa = np.full(len(data), contraction(setting, points).max())
    steps = {
        _BWY: (kappa, deviation(setting, data, points)),
        _PRINTED: (sample.gamma / sample.nu, sample.error / sample.nu),
        _SHARP: (sample.gamma / (2 * sample.nu), sample.error / (2 * sample.nu)),
    }
    return {name: Bound.unrolled(*step, setting.radius) for name, step in steps.items()}


def errors_on(setting: ec.Setting, data: Array) -> Array:
    """EM's errors, from the point of the ball's edge that the population's step leaves furthest."""
    points = disc(setting)
    start = points[length(setting.population_step(points) - setting.theta_star).argmax()]
    path = ec.run_em(setting.model, data, start[None], int(_STEPS[-1])).iterates
    return length(path - setting.theta_star)


def _panels(rng: Generator, title: str, setting: ec.Setting) -> tuple[Plot, Plot, str]:
    samples = [setting.draw(rng, n, _DATA_SETS) for n in _SIZES]
    found = [bounds_on(setting, data) for data in samples]
    shared = np.all([bound.applies for bound in found[-1].values()], axis=0)
    errors = errors_on(setting, samples[-1])[shared]
    curves = {name: bound.along(setting.radius)[shared] for name, bound in found[-1].items()}
    medians, shares = [], []
    for name, (colour, style) in _STYLES.items():
        medians.append(series(_STEPS, np.median(curves[name], axis=0), colour, name, style))
        held = [bounds[name].applies.mean() for bounds in found]
        shares.append(series(_SIZES, held, colour, name, style))
    medians.append(series(_STEPS, np.median(errors, axis=0), "ink", "EM", mark="points"))
    excess = [f"{np.median(curve[:, -1] / errors[:, -1]):.2f}" for curve in curves.values()]
    return (
        Plot(
            PlotAxis("iteration $t$"),
            PlotAxis(r"$\|\theta^t - \theta^*\|$", "log"),
            tuple(medians),
            title=title,
        ),
        Plot(
            PlotAxis("sample size $n$", "log"),
            PlotAxis("share of data sets that meet the premise", low=0, high=1),
            tuple(shares),
        ),
        f"{', '.join(excess[:-1])} and {excess[-1]} ({title.lower()}, {shared.sum()} data sets)",
    )


def three_bounds(rng: Generator) -> Figure:
    settings = {
        "Mixture": mixture(_DIRECTION, snr=1.5, sigma=1, omega=_OMEGA),
        "Regression": regression(_DIRECTION, snr=3, sigma=1, omega=_OMEGA),
        "Missing covariates": missing_covariates(_DIRECTION, 1.5, 1, _OMEGA, missing=0.1),
    }
    panels = [_panels(rng, title, setting) for title, setting in settings.items()]
    errors, premises, excess = zip(*panels, strict=True)
    return Figure(
        "EM’s error under three bounds, on the same data sets",
        r"Balakrishnan, Wainwright and Yu’s bound has the population’s rate $\kappa$ and the floor "
        r"$\varepsilon/(1 - \kappa)$. Theorem 3.2 of Wu, Yang, Zhao and Zhu has the sample’s rate "
        r"$\overline{\Gamma}_n/\overline{V}_n$ and the floor "
        r"$\overline{E}_n/(\overline{V}_n - \overline{\Gamma}_n)$. Our sharp form has "
        r"$2\overline{V}_n$ for $\overline{V}_n$. Each is given a data set’s own quantities, and "
        "its premise there is a rate below 1 and a floor below $r$. "
        f"The upper panels have medians at $n = {_SIZES[-1]}$, over the data sets that meet all "
        "three premises. At the last step the bounds, in that order, exceed EM’s error by median "
        f"factors of {'; '.join(excess)}. The lower panels show how many of {_DATA_SETS} data sets "
        rf"meet each premise. Here $p = 2$, $\sigma = 1$ and $r = {_OMEGA}\|\theta^*\|$, with "
        r"$\|\theta^*\|$ at 1.5, 3 and 1.5, and a tenth of the covariates missing. $\kappa$ and "
        r"$\varepsilon$ are maxima over 72 points of the ball; the other suprema are searched.",
        (*errors, *premises),
        opening=True,
    )
