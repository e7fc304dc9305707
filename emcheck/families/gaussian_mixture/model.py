"""A mixture of K normals in d dimensions, with everything estimated."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...numerics.arrays import Array
from ..free import Dataset, Information
from ..gaussian_emissions import GaussianEmissions
from ..normal_mixture import NormalMixture, Scores
from ..strips import Strips


@dataclass(frozen=True)
class GaussianMixture(GaussianEmissions, NormalMixture):
    """A mixture of K normals in d dimensions.

    θ is K − 1 weights, the means, then each covariance's upper triangle by rows.

    The named parameters ``weights``, ``means`` and ``covariances`` have scikit-learn's shapes.
    As there, ``reg_covar`` is added to the variances after Q has been maximised; it may also be
    one number for each column.
    """

    name = "gaussian-mixture"

    def parts(self, theta: Array) -> tuple[Array, Array, Array]:
        """The weights, the means, and a covariance for each component."""
        return self.weights(theta), *self.normals(theta)

    def component_scores(self, theta: Array, data: Strips) -> list[Scores]:
        weights, _, each = self.parts(theta)
        parts = []
        for k, root in enumerate(self.form.roots(each)):
            # A parameter's information is in proportion to the weight that bears on it.
            shares = np.full(self.dimensions + self.form.size_each, weights[k] ** -0.5)
            if self.covariance_type == "tied":
                shares[self.dimensions :] = 1.0
            frame = self.form.normal_frame(root) * shares
            positions = np.concatenate(self.places_of(k))
            parts.append(Scores(positions, frame, partial(self._scores, shares)))
        return parts

    def _scores(self, shares: Array, offsets: Array, white: Array) -> Array:
        scores = np.concatenate([white, self.form.scores(white)])
        scores *= shares[:, None]
        return scores

    def information(self, theta: Array, data: Dataset) -> Information:
        frame, missing, _ = plain = super().information(theta, data)
        if not self.ridge.any() or self.covariance_type == "tied" or self.components == 1:
            return plain
        # The scores are centred on Σₖ, but the step averages about Σₖ − ridge. The difference
        # moves Σₖ by ridge/πₖ for each unit of weight that component k gains.
        gains = frame[: self.components - 1] @ missing
        gains = np.vstack([gains, -gains.sum(axis=0)]) / self.weights(theta)[:, None]
        no_spread = self.tally(1)._replace(mass=np.ones((1, self.components)))
        ridge = self.maximise(no_spread)[0, np.unique(self.places[0])]
        jacobian = missing.copy()
        for k, gain in enumerate(gains):
            own = self.places_of(k)[1]
            jacobian[own] += np.outer(np.linalg.solve(frame[np.ix_(own, own)], ridge), gain)
        return Information(frame, missing, jacobian)
