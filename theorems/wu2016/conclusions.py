"""A corollary of §4 as a whole: its conclusions together, at the least n that it admits."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.random import Generator

import emcheck as ec

from .bounds import bounds_of
from .formulas import sigma_of
from .statistics import Conclusions, shape_of


@dataclass(frozen=True)
class Measured:
    """A part of a corollary, and its constant as the default run measures it, rounded up."""

    claim: ec.Claim
    constant: float

    def __call__(self, setting: ec.Setting, n: int, delta: float) -> float:
        return self.constant * shape_of(self.claim)(setting, n, delta)


Bound = Callable[[ec.Setting, int, float], float]


def least_sample(margin: Bound, setting: ec.Setting, delta: float) -> int:
    """The least n at which what the sample may take from (28) is below σ²(ν − γ)."""
    bounds = bounds_of(setting)
    room, n = sigma_of(setting) ** 2 * (bounds.nu - bounds.gamma), 1
    # The margin falls no faster than 1/√n, so this approaches the root from below.
    while (excess := margin(setting, n, delta) / room) >= 1:
        n = int(n * excess**2) + 1
    return n


def whole_corollary(
    id: str, premise: str, family: ec.Family, *, margin: Bound, rate: Measured, floor: Measured
) -> ec.Claim:
    """The claim that all conclusions hold together, under the corollary's own sample size."""

    def conclusions_hold(
        rng: Generator, size: int, setting: ec.Setting, delta: float
    ) -> ec.Comparison:
        r"""With the measured constants and the least $n$ that the premise admits, with probability
        $1 - \delta$ all at once: $\bar K_n < 1$, the bound on $|\bar K_n - \bar\kappa|$, and the
        bound on EM's error.
        """
        n = least_sample(margin, setting, delta)
        found = Conclusions(setting, setting.draw(rng, n, size))
        return ec.all_of(
            contraction=ec.below(found.rate, 1),
            rate=ec.at_most(found.rate_gap, rate(setting, n, delta)),
            floor=ec.at_most(found.floor, floor(setting, n, delta)),
        )

    return ec.about(
        id=id,
        title=f"All conclusions, under {premise}",
        models=family,
        note=f"The constants are those of the other parts: {rate.constant:g} for the rate and "
        f"{floor.constant:g} for the floor. The ranges keep n small enough to draw.",
        cases=4,
    )(ec.with_probability(delta=ec.among(0.2, 0.05))(conclusions_hold))
