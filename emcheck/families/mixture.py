"""What mixtures share: weights and, for normal components, the E-step and Louis's identity."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..numerics.arrays import BLOCK_ELEMENTS, Array
from .constraints import SIMPLEX
from .free import Dataset, FreeModel, Information, Sweep
from .mixture_pass import MixturePass, NormalComponents
from .normal import Moments

# An observation this surely assigned holds no missing information worth a digit.
_CERTAIN = 1 - 1e-15
#: A weight below this is a component that EM has emptied.
_EMPTY = 1e-10


class Block(NamedTuple):
    """One component's part of θ, which may be shared with others, and its `Information.frame`."""

    positions: NDArray[np.intp]
    frame: Array
    #: The complete-data scores in that frame, from a chunk's offsets and whitened offsets.
    scores: Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Mixture(FreeModel):
    """A mixture of K components. Its first parameter is ``weights``, on the simplex."""

    components: int = 2

    def __post_init__(self) -> None:
        if not isinstance(self.components, int | np.integer) or self.components < 1:
            raise InputError(f"components must be a whole number from 1, not {self.components!r}")

    @abstractmethod
    def posterior(self, theta: Array, data: Array) -> Array:
        """P(component | observation), shape ``(batch, n, K)``."""

    @abstractmethod
    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        """`degeneracy` of anything but the weights."""

    def weights(self, theta: Array) -> Array:
        return SIMPLEX.unpack(theta[..., : self.components - 1])

    def draw_labels(
        self, rng: np.random.Generator, theta: Array, n: int, size: int
    ) -> NDArray[np.int64]:
        return rng.choice(self.components, (size, n), p=self.weights(theta))

    def support(self, theta: Array, data: Dataset) -> Array:
        return self.weights(theta) * data.n

    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        weights = self.weights(theta)
        if weights.min() < _EMPTY:
            return f"component {weights.argmin() + 1} loses all its weight"
        return self.collapse(theta, columns)


@dataclass(frozen=True)
class NormalMixture(Mixture):
    """A mixture of normal densities or normal regressions, whose E-step is a `MixturePass`."""

    # The algebra on each component costs as much as a few hundred rows, unless it is batched.
    block_elements = 8 * BLOCK_ELEMENTS

    @abstractmethod
    def normal_components(self, theta: Array, data: MixturePass) -> NormalComponents:
        """The components at each row of θ."""

    @abstractmethod
    def component_blocks(self, theta: Array, data: MixturePass) -> list[Block]:
        """Each component's parameters, other than its weight, at one θ."""

    def prepare(self, data: Array) -> MixturePass:
        return MixturePass(data, diagonal=False)

    def posterior(self, theta: Array, data: Array) -> Array:
        prepared = self.prepare(data)
        chunks = prepared.posteriors(self.normal_components(theta, prepared))
        return np.concatenate([chunk.posterior for chunk in chunks], axis=-1).swapaxes(1, 2)

    def e_step(self, theta: Array, data: Array) -> Moments:
        prepared = self.prepare(data)
        return prepared.moments(self.normal_components(theta, prepared))[0]

    def sweeper(self, data: Array) -> Sweep:
        prepared = self.prepare(data)

        def sweep(theta: Array) -> tuple[Array, Array]:
            with np.errstate(all="ignore"):  # a collapsed data set turns to NaN, and it alone
                moments, loglik = prepared.moments(self.normal_components(theta, prepared))
                return self.m_step(moments), loglik

        return sweep

    def information(self, theta: Array, data: Dataset) -> Information:
        """The missing information is the posterior covariance of the complete-data score."""
        prepared, free = self.prepare(data.rows[None]), self.components - 1
        weights, parts = self.weights(theta), self.component_blocks(theta, prepared)
        frame, missing = np.zeros((2, self.size, self.size))
        simplex = np.linalg.cholesky((np.diag(weights) - np.outer(weights, weights))[:-1, :-1])
        weight_scores = np.vstack([simplex, -simplex.sum(axis=0)]) / weights[:, None]
        frame[:free, :free] = simplex
        for part in parts:
            frame[np.ix_(part.positions, part.positions)] = part.frame
        places = [np.concatenate([np.arange(free), part.positions]) for part in parts]
        squares = [np.zeros((len(place), len(place))) for place in places]

        length = max(1024, 2**17 // self.size)
        for chunk in prepared.posteriors(self.normal_components(theta[None], prepared), length):
            uncertain = np.flatnonzero(chunk.posterior[0].max(axis=0) < _CERTAIN)
            if not len(uncertain):
                continue
            mean_score = np.zeros((self.size, len(uncertain)))
            for k, part in enumerate(parts):
                offsets, white, posterior = (array[0, k].take(uncertain, -1) for array in chunk[:3])
                scores = np.empty((len(places[k]), len(uncertain)))
                scores[:free] = weight_scores[k, :, None]
                scores[free:] = part.scores(offsets, white)
                root = np.sqrt(posterior)
                scores *= root
                squares[k] += scores @ scores.T
                scores *= root
                mean_score[places[k]] += scores
            missing -= mean_score @ mean_score.T
        for place, square in zip(places, squares, strict=True):
            missing[np.ix_(place, place)] += square
        missing /= prepared.n
        return Information(frame, missing)
