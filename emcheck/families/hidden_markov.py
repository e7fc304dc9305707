"""The hidden half of a hidden Markov model: the initial law and the transitions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..kernels.chain import maximise_chain, walk
from ..numerics.arrays import Array, dot
from .chain_pass import ChainPass, Expectations
from .constraints import SIMPLEX, Parameter
from .frames import information_in, simplex_frames
from .free import Dataset, Information, Sweep
from .latent import Labels, LatentModel

# With this many sequences, the bootstrap draws whole sequences. With fewer it simulates the fit.
_MANY_SEQUENCES = 30
# Starts are tried on stretches of a long sequence, of this many rows each.
_STRETCH = 1_000


@dataclass(frozen=True)
class HiddenMarkov(LatentModel):
    """The states of each sequence form a Markov chain, whose K states are the ``components``.

    θ begins with every entry of ``initial`` and of ``transitions``, whose row i is the law of the
    state that follows state i. A data set without lengths is one sequence.
    """

    #: What a prior adds to `Expectations.moves`.
    prior_moves: Array | None = field(default=None, kw_only=True, compare=False, repr=False)
    #: The names of the parameters that a step leaves as they are.
    fixed: tuple[str, ...] = field(default=(), kw_only=True)

    noun = "state"

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        declared = (self.hidden_parameters | self.emission_parameters).items()
        return {name: parameter._replace(fixed=name in self.fixed) for name, parameter in declared}

    @cached_property
    def hidden_parameters(self) -> dict[str, Parameter]:
        k = self.components
        return {
            "initial": Parameter((k,), SIMPLEX, closed=True),
            "transitions": Parameter((k, k), SIMPLEX, (0, 1), closed=True),
        }

    def laws(self, theta: Array) -> Array:
        """The initial law, then the rows of the transitions."""
        return theta[..., : self.hidden_size].reshape(*theta.shape[:-1], -1, self.components)

    def describe_hidden(self, name: str, index: tuple[int, ...]) -> str:
        first, last = index[0] + 1, index[-1] + 1
        if name == "initial":
            return f"probability of starting in state {first}"
        if first == last:
            return f"probability of staying in state {first}"
        return f"probability of moving from state {first} to state {last}"

    def draw_labels(self, rng: np.random.Generator, theta: Array, n: int, size: int) -> Labels:
        return self._walk(rng, theta, np.full(size, n)).reshape(size, n)

    def _walk(self, rng: np.random.Generator, theta: Array, lengths: NDArray[np.intp]) -> Labels:
        ends = np.cumsum(lengths, dtype=np.intp)
        labels = np.empty(ends[-1], dtype=np.int64)
        walk(self.laws(theta).cumsum(axis=1), rng.random(len(labels)), ends, labels)
        return labels

    def e_step(self, theta: Array, data: Array) -> Expectations:
        return ChainPass(self, data, None).expect(theta)[0]

    def _with_prior(self, moves: Array) -> Array:
        return moves if self.prior_moves is None else np.maximum(moves + self.prior_moves, 0.0)

    def m_step(self, expectations: Expectations) -> Array:
        moves, emitted = expectations
        theta = np.empty((len(moves), self.size))
        maximise_chain(self._with_prior(moves), self.maximise(emitted), theta)
        return theta

    def q(self, theta: Array, expectations: Expectations) -> Array:
        moves, emitted = expectations
        hidden = (moves * np.log(np.where(moves == 0, 1.0, self.laws(theta)))).sum(axis=(1, 2))
        seen = dot(emitted.mass, self.expected_log_density(theta, emitted))
        return np.asarray((hidden + seen) / moves.sum(axis=(1, 2)))

    def _sweep(self, chains: ChainPass) -> Sweep:
        @np.errstate(all="ignore")  # a collapsed data set turns to NaN, and it alone
        def sweep(theta: Array) -> tuple[Array, Array]:
            expectations, loglik = chains.expect(theta)
            image = self.m_step(expectations)
            if self.fixed:
                np.copyto(image, theta, where=self.boundary.fixed)
            return image, loglik

        return sweep

    def sweeper(self, data: Array) -> Sweep:
        return self._sweep(ChainPass(self, data, None))

    def sweep_on(self, data: Dataset) -> Sweep:
        return self._sweep(ChainPass(self, data.rows[None], data.lengths))

    def information(self, theta: Array, data: Dataset) -> Information:
        chains = ChainPass(self, data.rows[None], data.lengths)
        sweep, (moves, emitted) = self._sweep(chains), chains.expect(theta[None])[0]
        held, masses = self.boundary.edges(sweep, theta).held, self._with_prior(moves)[0].sum(1)
        frames = [
            *simplex_frames(0, self.laws(theta), masses / data.n, held),
            *self.emission_frames(theta, emitted, data.n, held),
        ]
        return information_in(frames, sweep, theta, self.boundary, emitted.mass.min() / data.n)

    def smoothed(self, theta: Array, data: Dataset) -> Array:
        """P(state | all rows) at each row, ``(n, K)``; zeros where nothing was seen."""
        chains = ChainPass(self, data.rows[None], data.lengths)
        chains.expect(theta[None])
        by_row: Array = chains.block.joint[0].swapaxes(1, 2)
        return by_row.reshape(-1, self.components)[: data.n]

    def support(self, theta: Array, data: Dataset) -> Array:
        return np.asarray(self.smoothed(theta, data).sum(axis=0))

    def degeneracy(self, theta: Array, columns: Sequence[str]) -> str | None:
        # The M-step divides 0 by 0 for a state with no expected moves.
        staying = theta[self.components : self.hidden_size : self.components + 1]
        if 0 < np.count_nonzero(np.isnan(staying)) < self.components:
            state = np.isnan(staying).argmax() + 1
            return f"state {state} is never visited before the end of a sequence"
        return self.collapse(theta, columns)

    def initial(self, rng: np.random.Generator, data: Dataset) -> Array:
        """Emissions as for a mixture. Most starts make the states persist, as they usually do."""
        seen = ~np.isnan(data.rows).all(axis=1)
        shares, emissions = self.guess(rng, Dataset(data.rows if seen.all() else data.rows[seen]))
        k = self.components
        persistence = rng.uniform(0.7, 0.95) if rng.random() < 0.6 else rng.uniform(0, 0.3)
        odds = shares * rng.gamma(2.0, size=(k, k))
        moving = odds / odds.sum(axis=1, keepdims=True)
        transitions = persistence * np.eye(k) + (1 - persistence) * moving
        return np.concatenate([np.full(k, 1 / k), transitions.ravel(), emissions])

    def resample(self, rng: np.random.Generator, theta: Array, data: Dataset) -> Dataset:
        lengths = _lengths(data)
        if len(lengths) >= _MANY_SEQUENCES:
            return _sequences(data.rows, lengths, rng.integers(len(lengths), size=len(lengths)))
        rows = self.emit(rng, theta, self._walk(rng, theta, lengths))
        return Dataset(np.where(np.isnan(data.rows), np.nan, rows), None, lengths)

    def subsample(self, rng: np.random.Generator, data: Dataset, rows: int) -> Dataset:
        cuts = np.union1d(np.cumsum(_lengths(data)), np.arange(0, len(data.rows), _STRETCH))
        stretches = np.diff(cuts)
        order = rng.permutation(len(stretches))
        enough = np.searchsorted(np.cumsum(stretches[order]), rows) + 1
        return _sequences(data.rows, stretches, order[:enough])


def _lengths(data: Dataset) -> NDArray[np.intp]:
    return np.array([len(data.rows)]) if data.lengths is None else data.lengths


def _sequences(rows: Array, lengths: NDArray[np.intp], chosen: NDArray[np.intp]) -> Dataset:
    kept = lengths[chosen]
    shifts = np.cumsum(lengths)[chosen] - np.cumsum(kept)
    return Dataset(rows[np.arange(kept.sum()) + np.repeat(shifts, kept)], None, kept)
