"""Γ̄ₙ, V̄ₙ and the deviations of (A1) to (A3), taken on a fixed set of points.

Lemma 3.2, Proposition 3.4 and Theorem 3.4 hold on any set of points that the sample and the
population share. Mixing a searched supremum with an exact one would break them.
"""

from functools import lru_cache

import numpy as np

from ..models.surface import QuadraticSurface, Surface
from ..numerics.arrays import Array, norm
from ..numerics.ball import scan_points
from ..numerics.spectra import eigenvalue_range
from .setting import Quantities, Setting
from .suprema import gamma_ratios, nu_ratios


def quantities_on(surface: Surface, offsets: Array, new: Array) -> Quantities:
    """Γ̄ₙ over the points θ* + ``offsets``, and V̄ₙ over their pairs with θ* + ``new``."""
    return Quantities(
        gamma_ratios(surface, offsets).max(axis=1),
        nu_ratios(surface, offsets, new).min(axis=1),
        norm(surface.error),
    )


class PointSet:
    """Offsets ``(points, p)`` of θ in B_r, each paired with a θ′ in B_R, and the population."""

    def __init__(self, population: Surface, offsets: Array, new: Array) -> None:
        self.population, self.offsets, self.new = population, offsets, new
        self._gamma = population.gamma(offsets[None])

    def quantities(self, sample: Surface) -> Quantities:
        return quantities_on(sample, sample.spread(self.offsets), sample.spread(self.new))

    def gamma_deviation(self, sample: Surface) -> Array:
        """max ‖Γₙ(θ) − EΓ(θ)‖/‖θ − θ*‖, the statistic of (A1)."""
        gaps = norm(sample.gamma(sample.spread(self.offsets)) - self._gamma)
        return np.asarray((gaps / np.maximum(norm(self.offsets), 1e-300)).max(axis=1))

    def jacobian_deviation(self, sample: Surface) -> Array:
        """The same ratio's limit at θ*, over every direction."""
        gap = sample.gamma_jacobian - self.population.gamma_jacobian
        return np.asarray(np.sqrt(eigenvalue_range(gap.swapaxes(1, 2) @ gap)[1]))

    def nu_deviation(self, sample: Surface) -> Array:
        """max |Vₙ − EV|/‖θ′ − θ*‖², the statistic of (A2). If Q is quadratic, over all θ′."""
        offsets, new = sample.spread(self.offsets), sample.spread(self.new)
        if isinstance(sample, QuadraticSurface) and isinstance(self.population, QuadraticSurface):
            gap = sample.curvature(offsets) - self.population.curvature(offsets[:1])
            gaps = np.hstack(eigenvalue_range(gap)) / 2
        else:
            gaps = nu_ratios(sample, offsets, new) - nu_ratios(
                self.population, offsets[:1], new[:1]
            )
        return np.broadcast_to(np.abs(gaps).max(axis=1), sample.batch)

    def deviations(self, sample: Surface) -> Array:
        """The statistics that ε₁, ε₂ and ε_s bound, as the columns of ``(batch, 3)``."""
        columns = [self.gamma_deviation(sample), self.nu_deviation(sample), norm(sample.error)]
        return np.column_stack(columns)


@lru_cache(maxsize=32)
def point_set(setting: Setting, scattered: int = 4) -> PointSet:
    """A scatter, and the points that attain γ̄ and ν̄: those are then the same as on the ball."""
    oracle, scatter = setting.oracle, scan_points(scattered, setting.p)
    new = oracle.nu_bar.new
    assert new is not None
    offsets = np.concatenate([oracle.gamma_bar.at, oracle.nu_bar.at, setting.radius * scatter])
    partners = np.concatenate([new, new, setting.reach * np.roll(scatter, 3, axis=0)])
    return PointSet(setting.population, offsets, partners)
