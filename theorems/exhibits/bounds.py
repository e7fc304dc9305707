"""EM's error under the paper's bounds, and under the sharp ones."""

import numpy as np
from numpy.random import Generator

from emcheck.engine import suprema
from emcheck.engine.em import confined_em
from emcheck.numerics.arrays import Array, norm

from .drawing import Data, axis, figure, panel, series
from .rates import mixture

_STEPS, _N = np.arange(11), 20_000


def _panel(title: str, label: str, errors: Array, bounds: dict[str, Array]) -> Data:
    styles = {"the paper’s bound": ("orange", "dashed"), "the sharp bound": ("green", "")}
    drawn = [
        series(_STEPS, bound, styles[name][0], name, style=styles[name][1])
        for name, bound in bounds.items()
    ]
    drawn.append(series(_STEPS, errors, "ink", "EM", mark="points"))
    return panel(title, axis("iteration $t$"), axis(label, "log"), drawn)


def error_and_bounds(rng: Generator) -> Data:
    setting = mixture(p=5, snr=1.5)
    radius, kappa, start = setting.radius, setting.oracle.kappa, setting.oracle.gamma_bar.at
    oracle = norm(confined_em(setting.population, start[None], _STEPS[-1], np.inf)[0, 0])

    data = setting.draw(rng, _N, 1)
    surface, errors = setting.surface(data), norm(setting.sample_em(data, start[0], _STEPS[-1])[0])
    gamma = suprema.gamma_bar(surface, radius).value[0]
    nu, error = setting.oracle.nu, norm(surface.error)[0]
    # The sharp form is the paper's with 2V̄ₙ for V̄ₙ. Each is drawn only if its premise holds.
    bounds = {
        name: errors[0] * (gamma / curvature) ** _STEPS + error / (curvature - gamma)
        for name, curvature in {"the paper’s bound": nu, "the sharp bound": 2 * nu}.items()
        if error < radius * (curvature - gamma)
    }
    ends = [f"{name} at {bound[-1]:.3g}" for name, bound in bounds.items()]
    return figure(
        "How close the bounds come",
        r"The symmetric mixture with $p = 5$, $\eta = 1.5$ and $r = \|\theta^*\|/4$, from the "
        "start at which the oracle step contracts least. (a) Theorem 3.1 gives the rate "
        rf"$\overline{{\kappa}} = {kappa:.3f}$, which allows for any step that does not lower $Q$. "
        "An exact M-step contracts at half of it; here the first one multiplies the error by "
        f"{oracle[1] / oracle[0]:.3f}. (b) One data set of {_N:,} points, under (29) and under its "
        r"sharp form, which has $2\overline{V}_n$ in place of $\overline{V}_n$. "
        + ", ".join([f"EM’s error ends at {errors[-1]:.3g}", *ends])
        + ".",
        [
            _panel(
                "(a) Infinite data",
                r"$\|\theta^t - \theta^*\|$",
                oracle,
                {
                    "the paper’s bound": oracle[0] * kappa**_STEPS,
                    "the sharp bound": oracle[0] * (kappa / 2) ** _STEPS,
                },
            ),
            _panel("(b) One data set", r"$\|\Theta_n^t - \theta^*\|$", errors, bounds),
        ],
    )
