"""What mixtures of counts and of categories share: scores where parameters may rest on 0."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..numerics.arrays import Array
from .frames import side_by_side
from .free import Dataset
from .louis import ComponentScores
from .mixture import Mixture


@dataclass(frozen=True)
class DiscreteMixture(Mixture):
    """After the weights, θ holds each component's parameters in turn, and none is shared."""

    @abstractmethod
    def log_gradients(self, own: Array, rows: Array) -> Array:
        """The derivative of each row's log-density in the logs of a component's parameters.

        The rows are ``(d, m)``, and the result is ``(parameters, m)``.
        """

    def scores(self, theta: Array, data: Dataset) -> tuple[Array, list[ComponentScores]]:
        held = self.boundary.edges(self.sweep_on(data), theta).held
        tally, _ = self.expect(theta[None], self.strips(data.rows[None], data.counts))
        emissions = side_by_side(list(self.emission_frames(theta, tally, data.n, held)), self.size)
        frame = np.hstack([np.zeros((self.size, self.hidden_size)), emissions])
        relative = frame / np.where(held, np.inf, theta)[:, None]

        def at(changes: Array, own: Array, rows: Array) -> Array:
            return changes.T @ self.log_gradients(own, rows)

        parts = []
        for places in np.arange(self.hidden_size, self.size).reshape(self.components, -1):
            columns = np.flatnonzero(frame[places].any(axis=0))
            changes = relative[np.ix_(places, columns)]
            parts.append(ComponentScores(columns, partial(at, changes, theta[places])))
        return frame, parts
