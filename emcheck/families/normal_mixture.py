"""The exact information of a mixture of normals or of normal regressions, by Louis's identity."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array, blocks
from .free import Dataset, Information
from .mixture import Mixture
from .normal import NormalDensities
from .strips import Strips

# An observation this surely assigned holds no missing information worth a digit.
_CERTAIN = 1 - 1e-15


class Scores(NamedTuple):
    """One component's part of θ, which may be shared with others, and its `Information.frame`."""

    positions: NDArray[np.intp]
    frame: Array
    #: The complete-data scores in that frame, from rows' offsets and whitened offsets ``(d, m)``.
    at: Callable[[Array, Array], Array]


@dataclass(frozen=True)
class NormalMixture(Mixture):
    """A mixture whose components have `NormalDensities`."""

    @abstractmethod
    def densities(self, theta: Array, data: Strips) -> NormalDensities: ...

    @abstractmethod
    def component_scores(self, theta: Array, data: Strips) -> list[Scores]:
        """Each component's parameters, other than its weight, at one θ."""

    def information(self, theta: Array, data: Dataset) -> Information:
        """The missing information is the posterior covariance of the complete-data score."""
        strips, free = self.strips(data.rows[None], data.counts), self.components - 1
        weights, parts = self.weights(theta), self.component_scores(theta, strips)
        frame, missing = np.zeros((2, self.size, self.size))
        simplex = self.weight_frame(theta).changes
        frame[:free, :free], weight_scores = simplex[:-1], simplex / weights[:, None]
        for part in parts:
            frame[np.ix_(part.positions, part.positions)] = part.frame
        places = [np.concatenate([np.arange(free), part.positions]) for part in parts]
        squares = [np.zeros((len(place), len(place))) for place in places]

        normals = self.densities(self.for_each(theta[None], strips), strips)
        posterior = self.posterior(theta[None], data.rows[None])[0].T
        uncertain = np.flatnonzero(posterior.max(axis=0) < _CERTAIN)
        for cut in blocks(len(uncertain), 1, max(1024, 2**17 // self.size)):
            chosen = uncertain[cut]
            columns, roots = data.rows.T[:, chosen], np.sqrt(posterior[:, chosen])
            weighted = roots if data.counts is None else roots * np.sqrt(data.counts[chosen])
            mean_score = np.zeros((self.size, len(chosen)))
            for k, part in enumerate(parts):
                offsets = columns - normals.centre[0, k, :, None]
                scores = np.empty((len(places[k]), len(chosen)))
                scores[:free] = weight_scores[k, :, None]
                scores[free:] = part.at(offsets, normals.whitened(k, offsets))
                scores *= weighted[k]
                squares[k] += scores @ scores.T
                scores *= roots[k]
                mean_score[places[k]] += scores
            missing -= mean_score @ mean_score.T
        for place, square in zip(places, squares, strict=True):
            missing[np.ix_(place, place)] += square
        return Information(frame, missing / strips.n)
