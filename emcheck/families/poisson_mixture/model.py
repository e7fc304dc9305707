"""A mixture of K components, in each of which the d columns are independent Poisson counts."""

from dataclasses import dataclass

from ...numerics.arrays import Array
from ..discrete_mixture import DiscreteMixture
from ..poisson_emissions import PoissonEmissions


@dataclass(frozen=True)
class PoissonMixture(PoissonEmissions, DiscreteMixture):
    """A mixture of K components, each with d independent Poisson counts.

    θ is K − 1 ``weights``, then the ``rates``, which are K × d.
    """

    name = "poisson-mixture"

    def log_gradients(self, own: Array, rows: Array) -> Array:
        return rows - own[:, None]
