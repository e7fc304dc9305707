"""EM's error under the paper's bounds, and under the sharp ones."""

import numpy as np
from numpy.random import Generator

from emcheck.engine import suprema
from emcheck.engine.em import confined_em
from emcheck.figures import Figure, Plot, PlotAxis, series
from emcheck.numerics.arrays import Array, norm

from ..families import mixture

_STEPS, _N = np.arange(11), 20_000
#: The sharp form is the paper's with twice the curvature.
_CURVATURES = {"the paper’s bound": 1, "the sharp bound": 2}


def _panel(title: str, label: str, errors: Array, bounds: dict[str, Array]) -> Plot:
    styles = {"the paper’s bound": ("orange", "dashed"), "the sharp bound": ("green", "")}
    drawn = [
        series(_STEPS, y, styles[name][0], name, styles[name][1]) for name, y in bounds.items()
    ]
    drawn.append(series(_STEPS, errors, "ink", "EM", mark="points"))
    return Plot(PlotAxis("iteration $t$"), PlotAxis(label, "log"), tuple(drawn), title=title)


def bounds(rng: Generator) -> Figure:
    setting = mixture(np.eye(5)[0], snr=1.5, sigma=1, omega=0.25)
    radius, kappa, start = setting.radius, setting.oracle.kappa, setting.oracle.gamma_bar.at
    oracle = norm(confined_em(setting.population, start[None], _STEPS[-1], np.inf)[0, 0])
    geometric = {name: oracle[0] * (kappa / k) ** _STEPS for name, k in _CURVATURES.items()}

    data = setting.draw(rng, _N, 1)
    surface, errors = setting.surface(data), norm(setting.sample_em(data, start[0], _STEPS[-1])[0])
    gamma = suprema.gamma_bar(surface, radius).value[0]
    nu, error = setting.oracle.nu, norm(surface.error)[0]
    # Each bound is drawn only if its premise holds.
    curves = {
        name: errors[0] * (gamma / (k * nu)) ** _STEPS + error / (k * nu - gamma)
        for name, k in _CURVATURES.items()
        if error < radius * (k * nu - gamma)
    }
    ends = [f"{name} at {bound[-1]:.3g}" for name, bound in curves.items()]
    return Figure(
        "How close the bounds come",
        r"The symmetric mixture with $p = 5$, $\eta = 1.5$ and $r = \|\theta^*\|/4$, from the "
        "start at which the oracle step contracts least. (a) Theorem 3.1 gives the rate "
        rf"$\overline{{\kappa}} = {kappa:.3f}$, which allows for any step that does not lower $Q$. "
        "An exact M-step contracts at half of it; here the first one multiplies the error by "
        f"{oracle[1] / oracle[0]:.3f}. (b) One data set of {_N:,} points, under (29) and under its "
        r"sharp form, which has $2\overline{V}_n$ in place of $\overline{V}_n$. "
        + ", ".join([f"EM’s error ends at {errors[-1]:.3g}", *ends])
        + ".",
        (
            _panel("(a) Infinite data", r"$\|\theta^t - \theta^*\|$", oracle, geometric),
            _panel("(b) One data set", r"$\|\Theta_n^t - \theta^*\|$", errors, curves),
        ),
    )
