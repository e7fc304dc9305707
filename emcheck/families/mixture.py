"""The hidden half of a mixture: weights, and the E-step, a cache-sized block of rows at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..kernels.posterior import STRIP, exponentiate, normalise
from ..numerics.arrays import BLOCK_ELEMENTS, Array, dot
from .constraints import SIMPLEX, Parameter
from .frames import simplex_frames
from .free import Dataset, Information, Sweep
from .latent import Labels, LatentModel
from .louis import ComponentScores, missing_information
from .strips import Block, Strips

#: A weight below this is a component that EM has emptied.
_EMPTY = 1e-10
# Each block costs a few calls from Python, so it has at least this many strips.
_FEWEST_STRIPS = 2048 // STRIP
# A component with many more rows than this is found without their help.
_WORST_ROWS = 250


@dataclass(frozen=True)
class Mixture(LatentModel):
    """Each row picks its component on its own. θ begins with the first K − 1 ``weights``."""

    @cached_property
    def hidden_parameters(self) -> dict[str, Parameter]:
        return {"weights": Parameter((self.components,), SIMPLEX)}

    def describe_hidden(self, name: str, index: tuple[int, ...]) -> str:
        return f"weight of {self.noun} {index[0] + 1}"

    def weights(self, theta: Array) -> Array:
        return SIMPLEX.unpack(theta[..., : self.components - 1])

    def draw_labels(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Labels:
        return rng.choice(self.components, (size, n), p=self.weights(theta))

    def support(self, theta: Array, data: Dataset) -> Array:
        return self.weights(theta) * data.n

    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        free = theta[: self.components - 1].tolist()
        if min([*free, 1 - sum(free)]) < _EMPTY:
            return f"{self.noun} {self.weights(theta).argmin() + 1} loses all its weight"
        return self.collapse(theta, columns)

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        weights, emissions = self.guess(rng, data)
        return np.concatenate([weights[:-1], emissions])

    def strips(self, data: Array, counts: Array | None = None) -> Strips:
        length = BLOCK_ELEMENTS // (STRIP * len(data) * (self.components + data.shape[2]))
        return Strips(data, counts, self.components, max(_FEWEST_STRIPS, length))

    def _posteriors(self, theta: Array, data: Strips, loglik: Array) -> Iterator[Block]:
        """Each block in turn, holding its posterior times its counts. ``loglik`` adds up."""
        theta = self.for_each(theta, data)
        densities, log_weights = self.densities(theta, data), np.log(self.weights(theta))
        for block in data.blocks:
            densities.write(block)
            exponentiate(block.joint, log_weights, block.counts, loglik)
            normalise(block.joint, block.counts, data.counted, loglik)
            yield block

    def posterior(self, theta: Array, data: Array) -> Array:
        """P(component | observation), shape ``(batch, n, K)``."""
        batch, n, _ = data.shape
        found = self._posteriors(theta, self.strips(data), np.zeros(batch))
        pieces = [block.joint.swapaxes(1, 2).copy() for block in found]
        by_component = np.concatenate(pieces, axis=2).reshape(batch, self.components, -1)
        return by_component[..., :n].swapaxes(1, 2)

    def row_log_likelihoods(self, theta: Array, rows: Array) -> Array:
        strips = self.strips(rows[None])
        densities = self.densities(self.for_each(theta[None], strips), strips)
        log_weights, pieces = np.log(self.weights(theta))[:, None], []
        for block in strips.blocks:
            densities.write(block)
            pieces.append(np.logaddexp.reduce(block.joint[0] + log_weights, axis=1).ravel())
        return np.asarray(np.concatenate(pieces)[: len(rows)] + self.log_base(rows[:, None], None))

    def with_worst_rows(
        self, rng: np.random.Generator, theta: Array, data: Dataset, rows: int
    ) -> Dataset:
        order = np.argpartition(self.row_log_likelihoods(theta, data.rows), _WORST_ROWS)
        worst = order[:_WORST_ROWS]
        counts = np.ones(len(order)) if data.counts is None else data.counts
        others = counts.copy()
        others[worst] = 0
        drawn = self.subsample(rng, Dataset(data.rows, others), rows).rows
        # Each row that was drawn stands for its share of the others.
        shares = np.full(rows, np.ceil(others.sum() / rows))
        return Dataset(np.vstack([data.rows[worst], drawn]), np.r_[counts[worst], shares])

    def expect(self, theta: Array, data: Strips) -> tuple[Any, Array]:
        """The emissions' tally, and the total log-likelihood without `log_base`."""
        tally, loglik = self.tally(data.batch), np.zeros(data.batch)
        for block in self._posteriors(theta, data, loglik):
            tally.add(block)
        return tally, loglik

    def e_step(self, theta: Array, data: Array) -> Any:
        return self.expect(theta, self.strips(data))[0]

    def m_step(self, expectations: Any) -> Array:
        weights = expectations.mass[:, :-1] / np.add.reduce(expectations.mass, 1, keepdims=True)
        return np.concatenate([weights, self.maximise(expectations)], axis=1)

    def q(self, theta: Array, expectations: Any) -> Array:
        terms = np.log(self.weights(theta)) + self.expected_log_density(theta, expectations)
        return np.asarray(dot(expectations.mass, terms) / expectations.mass.sum(axis=1))

    def sweeper(self, data: Array, counts: Array | None = None) -> Sweep:
        strips, base = self.strips(data, counts), self.log_base(data, counts)

        @np.errstate(all="ignore")  # a collapsed data set turns to NaN, and it alone
        def sweep(theta: Array) -> tuple[Array, Array]:
            tally, loglik = self.expect(theta, strips)
            return self.m_step(tally), (loglik + base) / strips.n

        return sweep

    def sweep_on(self, data: Dataset) -> Sweep:
        return self.sweeper(data.rows[None], data.counts)

    @abstractmethod
    def scores(self, theta: Array, data: Dataset) -> tuple[Array, list[ComponentScores]]:
        """`Information.frame`, with zeros in the weights' columns, and the scores in it."""

    def information(self, theta: Array, data: Dataset) -> Information:
        (frame, parts), weights, free = (
            self.scores(theta, data),
            self.weights(theta),
            self.hidden_size,
        )
        [(_, changes)] = simplex_frames(
            0, weights[None], np.ones(1), np.zeros(free + 1, dtype=bool)
        )
        frame[:free, :free] = changes[:-1]
        posterior = self.posterior(theta[None], data.rows[None])[0].T
        of_weights = changes / weights[:, None]
        return Information(
            frame, missing_information(data, posterior, of_weights, parts, len(frame.T))
        )
