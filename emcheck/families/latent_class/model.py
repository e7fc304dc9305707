"""A mixture of K classes, within each of which the items are independent categories."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import Array
from ..categorical_emissions import CategoricalEmissions
from ..discrete_mixture import DiscreteMixture


@dataclass(frozen=True)
class LatentClass(CategoricalEmissions, DiscreteMixture):
    """A mixture of K classes, within each of which the categorical items are independent.

    θ is K − 1 ``weights``, then all of the ``probabilities``, K × items × categories.
    """

    name = "latent-class"
    noun = "class"

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        return np.argsort(-self.weights(theta))

    def log_gradients(self, own: Array, rows: Array) -> Array:
        given = rows[:, None] == np.arange(self.sizes.max())[:, None]
        return np.asarray(given.reshape(len(own), -1), dtype=float)
