"""What mixtures of normals and of regressions share: weights, the E-step and Louis's identity."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..models.protocol import Step
from ..numerics.arrays import BLOCK_ELEMENTS, Array, Mask
from .free import FreeModel, Information, Moments, Sweep
from .mixture_pass import Bells, MixturePass

# An observation this surely assigned holds no missing information worth a digit.
_CERTAIN = 1 - 1e-15
#: A weight below this is a component that EM has emptied.
_EMPTY = 1e-10


class Block(NamedTuple):
    """One component's part of θ, which may be shared with others, and its `Information.frame`."""

    positions: NDArray[np.intp]
    frame: Array
    #: The complete-data scores in that frame, from a run's offsets and whitened offsets.
    scores: Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Mixture(FreeModel):
    """θ begins with the first K − 1 weights."""

    components: int

    # The algebra on each component costs as much as a few hundred rows, unless it is batched.
    block_elements = 8 * BLOCK_ELEMENTS

    def __post_init__(self) -> None:
        if not isinstance(self.components, int | np.integer) or self.components < 1:
            raise InputError(f"components must be a whole number from 1, not {self.components!r}")

    @abstractmethod
    def bells(self, theta: Array, data: MixturePass) -> Bells:
        """The components at each row of θ."""

    @abstractmethod
    def component_blocks(self, theta: Array, data: MixturePass) -> list[Block]:
        """Each component's parameters, other than its weight, at one θ."""

    @abstractmethod
    def collapse(self, theta: Array, columns: Sequence[str]) -> str | None:
        """`degeneracy` of anything but the weights."""

    @abstractmethod
    def relabel(self, theta: Array, order: NDArray[np.intp]) -> Array:
        """One θ with its components taken in ``order``."""

    def prepare(self, data: Array) -> MixturePass:
        return MixturePass(data, diagonal=False)

    def weights(self, theta: Array) -> Array:
        free = theta[..., : self.components - 1]
        return np.concatenate([free, 1 - free.sum(axis=-1, keepdims=True)], axis=-1)

    def draw_labels(
        self, rng: np.random.Generator, theta: Array, n: int, size: int
    ) -> NDArray[np.int64]:
        return rng.choice(self.components, (size, n), p=self.weights(theta))

    def admits(self, theta: Array) -> Mask:
        if theta.shape[-1] != self.size:
            raise InputError(f"θ has {theta.shape[-1]} entries where {self} needs {self.size}")
        return np.asarray(super().admits(theta) & (self.weights(theta) > 0).all(axis=-1))

    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        weights = self.weights(theta)
        if weights.min() < _EMPTY:
            return f"component {weights.argmin() + 1} loses all its weight"
        return self.collapse(theta, columns)

    def posterior(self, theta: Array, data: Array) -> Array:
        """P(component | observation), shape ``(batch, n, K)``."""
        prepared = self.prepare(data)
        runs = prepared.runs(self.bells(theta, prepared))
        return np.concatenate([run.posterior for run in runs], axis=-1).swapaxes(1, 2)

    def log_likelihood(self, theta: Array, data: Array) -> Array:
        prepared = self.prepare(data)
        runs = prepared.runs(self.bells(theta, prepared))
        return np.asarray(sum(run.log_likelihood for run in runs) / prepared.n)

    def e_step(self, theta: Array, data: Array) -> Moments:
        prepared = self.prepare(data)
        return prepared.centred(self.bells(theta, prepared))[0]

    def sweeper(self, data: Array, scored: bool = True) -> Sweep:
        prepared = self.prepare(data)

        def sweep(theta: Array) -> tuple[Array, Array]:
            with np.errstate(all="ignore"):  # a collapsed data set turns to NaN, and it alone
                moments, height = prepared.quickest(self.bells(theta, prepared), scored)
                return self.m_step(moments), height

        return sweep

    def stepper(self, data: Array) -> Step:
        sweep = self.sweeper(data, scored=False)
        return lambda theta: sweep(theta)[0]

    def information(self, theta: Array, data: Array) -> Information:
        """The missing information is the posterior covariance of the complete-data score."""
        prepared, free = self.prepare(data[None]), self.components - 1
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
        for run in prepared.runs(self.bells(theta[None], prepared), length):
            doubtful = np.flatnonzero(run.posterior[0].max(axis=0) < _CERTAIN)
            if not len(doubtful):
                continue
            mean_score = np.zeros((self.size, len(doubtful)))
            for k, part in enumerate(parts):
                offsets, white, posterior = (array[0, k].take(doubtful, -1) for array in run[:3])
                scores = np.empty((len(places[k]), len(doubtful)))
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
