"""A mixture of K classes, within each of which the items are independent categories."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import Array
from ..categorical_emissions import CategoricalEmissions
from ..mixture import Mixture


@dataclass(frozen=True)
class LatentClass(CategoricalEmissions, Mixture):
    """θ is K − 1 ``weights``, then all of the ``probabilities``, K × items × categories."""

    name = "latent-class"
    noun = "class"

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        return np.argsort(-self.weights(theta))
