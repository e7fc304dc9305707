"""What §1 and Figure 1 say about the rates that one sees."""

import numpy as np
from numpy.random import Generator

import emcheck as ec
from emcheck.engine import suprema
from emcheck.engine.em import local_rate
from emcheck.numerics.arrays import Array

from ..families import FIGURE_1, MIXTURE


def observed_rate(setting: ec.Setting, data: Array, steps: int) -> Array:
    """The factor by which EM's last steps shrink: the slope of a line in Figure 1."""
    limit = setting.sample_em(data, np.zeros(setting.p), steps)[:, -1]
    return local_rate(setting.surface(data), limit)


@ec.about(
    id="figure-1-spread/varies",
    title="Rates vary between data sets",
    source="Figure 1(a)",
    models=FIGURE_1,
    cases=4,
    replicates=1,
)
@ec.sometimes(n=ec.among(300))
def rates_differ(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""Among 20 data sets from one mixture, the slowest rate is a tenth above the fastest."""
    rates = observed_rate(setting, setting.draw(rng, n, 20), steps=40)
    return ec.below(1.1 * rates.min(), rates.max())


@ec.about(
    id="figure-1-spread/shrinks",
    title="Rates vary less as n grows",
    source="Figure 1(b)",
    models=FIGURE_1,
    uses=["theorem-3.4"],
    cases=4,
)
@ec.up_to_constant(n=ec.integers(100, 25_600, log=True), delta=ec.among(0.5))
def rate_spread_le_root_n(rng: Generator, size: int, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""EM's rate is within $C/\sqrt{n}$ of the population's with probability $1 - \delta$."""
    rates = observed_rate(setting, setting.draw(rng, n, size), steps=10)
    limit = local_rate(setting.population, np.zeros((1, setting.p)))[0]
    return ec.at_most(np.abs(rates - limit), 1 / np.sqrt(n))


@ec.about(
    id="figure-1-slopes",
    expect="refuted",
    certificate="../certificates/figure_slopes.py",
    title="The slopes in Figure 1 are K̄ₙ",
    source="§1.2 and Figure 1",
    models=FIGURE_1,
    uses=["theorem-3.2"],
    impact="none",
    consequence=r"$\bar K_n$ bounds the slope, and is about twice it. The figure's samples are "
    "also far too "
    "small for (28). No theorem changes; the figure does not show the quantity that they bound.",
    note="The left side is the lesser of a searched Γ̄ₙ/V̄ₙ and κ̄, which is at most K̄ₙ for any δ.",
    cases=8,
    replicates=4,
)
@ec.always(n=ec.among(300, 100, 1000, 10_000))
def adaptive_rate_le_slope(rng: Generator, size: int, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""The rate seen on a data set is its realisation of $\bar K_n$, here to within a quarter."""
    data = setting.draw(rng, n, size)
    gamma = suprema.gamma_bar(setting.surface(data), setting.radius).value
    adaptive = np.minimum(gamma / setting.oracle.nu, setting.oracle.kappa)
    return ec.at_most(adaptive, observed_rate(setting, data, steps=60), rtol=0.25)


@ec.about(
    id="faster-than-population",
    title="A sample can beat the population",
    source="§1.2",
    models=MIXTURE.with_axes(p=ec.among(1, 2), snr=ec.reals(1, 3), omega=ec.among(0.25)),
    uses=["theorem-3.4"],
    note="Γ̄ₙ is bounded from above by branch and bound, so the example does not rest on a search.",
    cases=20,
    replicates=1,
)
@ec.sometimes(n=ec.integers(100, 1000, log=True))
def adaptive_rate_lt_kappa(rng: Generator, setting: ec.Setting, n: int) -> ec.Comparison:
    r"""Some data sets have $\bar K_n < \bar\kappa$."""
    surface = setting.surface(setting.draw(rng, n, 1))
    ceiling = surface.gamma_ceiling(
        setting.radius, suprema.gamma_bar(surface, setting.radius).at[0]
    )
    assert ceiling is not None
    return ec.below(ceiling[0] / setting.oracle.nu, setting.oracle.kappa)
