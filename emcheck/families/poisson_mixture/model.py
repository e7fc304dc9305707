"""A mixture of K components, in each of which the d columns are independent Poisson counts."""

from dataclasses import dataclass

from ..mixture import Mixture
from ..poisson_emissions import PoissonEmissions


@dataclass(frozen=True)
class PoissonMixture(PoissonEmissions, Mixture):
    """θ is K − 1 ``weights``, then the ``rates``, which are K × d."""

    name = "poisson-mixture"
