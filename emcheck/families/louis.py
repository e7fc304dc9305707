"""The missing information of a mixture: the posterior covariance of the complete-data score."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array, blocks
from .free import Dataset

# An observation this surely assigned holds no missing information worth a digit.
_CERTAIN = 1 - 1e-15


class ComponentScores(NamedTuple):
    """The columns of a frame that bear on one component, and its rows' scores along them."""

    columns: NDArray[np.intp]
    #: From rows laid out as ``(d, m)``.
    at: Callable[[Array], Array]


def missing_information(
    data: Dataset, posterior: Array, of_weights: Array, parts: Sequence[ComponentScores], size: int
) -> Array:
    """By Louis's (1982) identity, in a frame of ``size`` columns, the weights' first.

    ``posterior`` is ``(K, n)``, and ``of_weights`` has each component's score in the weights.
    """
    free, missing = of_weights.shape[1], np.zeros((size, size))
    places = [np.concatenate([np.arange(free), part.columns]) for part in parts]
    squares = [np.zeros((len(place), len(place))) for place in places]
    uncertain = np.flatnonzero(posterior.max(axis=0) < _CERTAIN)
    for cut in blocks(len(uncertain), 1, max(1024, 2**17 // max(1, size))):
        chosen = uncertain[cut]
        rows, roots = data.rows.T[:, chosen], np.sqrt(posterior[:, chosen])
        weighted = roots if data.counts is None else roots * np.sqrt(data.counts[chosen])
        mean_score = np.zeros((size, len(chosen)))
        for k, part in enumerate(parts):
            scores = np.empty((len(places[k]), len(chosen)))
            scores[:free], scores[free:] = of_weights[k, :, None], part.at(rows)
            scores *= weighted[k]
            squares[k] += scores @ scores.T
            scores *= roots[k]
            mean_score[places[k]] += scores
        missing -= mean_score @ mean_score.T
    for place, square in zip(places, squares, strict=True):
        missing[np.ix_(place, place)] += square
    return missing / data.n
