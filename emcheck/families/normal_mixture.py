"""What mixtures of normals and of normal regressions share: scores from whitened rows."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from .free import Dataset
from .louis import ComponentScores
from .mixture import Mixture
from .normal import NormalDensities
from .strips import Strips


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

    def scores(self, theta: Array, data: Dataset) -> tuple[Array, list[ComponentScores]]:
        strips = self.strips(data.rows[None], data.counts)
        normals = self.densities(self.for_each(theta[None], strips), strips)
        parts, frame = self.component_scores(theta, strips), np.zeros((self.size, self.size))
        for part in parts:
            frame[np.ix_(part.positions, part.positions)] = part.frame

        def at(k: int, rows: Array) -> Array:
            offsets = rows - normals.centre[0, k, :, None]
            return parts[k].at(offsets, normals.whitened(k, offsets))

        return frame, [ComponentScores(p.positions, partial(at, k)) for k, p in enumerate(parts)]
