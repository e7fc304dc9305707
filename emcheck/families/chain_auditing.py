"""The audit's side of a hidden Markov chain, whatever it emits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..numerics.arrays import Array
from .auditing import FamilyAudit, Keywords, constructor_arguments
from .free import Dataset, Parameters
from .hmmlearn_driver import ChainClass
from .textbook import Emissions

CHAIN_OBJECTIVE = ("initial_count", "transition_count")


@dataclass(frozen=True)
class ChainTextbook(Emissions):
    """The rows are one chain, which starts afresh from the initial law with each sequence."""

    lengths: tuple[int, ...] = ()
    #: Dirichlet priors, in pseudo-observations of each entry.
    initial_count: float = 0.0
    transition_count: float = 0.0

    def firsts(self) -> list[int]:
        return list(np.cumsum([0, *self.lengths[:-1]]))

    def running_products(self, matrices: Array) -> Array:
        """M₁, M₁M₂, M₁M₂M₃ and so on along the first axis, each up to a factor."""
        products = matrices.copy()
        if len(matrices) > 1:
            pairs = matrices[:-1:2] @ matrices[1::2]
            products[1::2] = self.running_products(pairs / pairs.sum((-2, -1), keepdims=True))
            products[2::2] = products[1:-1:2] @ matrices[2::2]
        return np.asarray(products / products.sum((-2, -1), keepdims=True))

    def pairs(self, data: Array, parameters: Parameters) -> tuple[Array, Array]:
        """P(state before, state | all rows), ``(n, K, K)``, and log f(row | earlier rows)."""
        densities = self.log_densities(data, parameters)
        top = densities.max(axis=1)
        moves = np.tile(parameters["transitions"], (len(data), 1, 1))
        moves[self.firsts()] = parameters["initial"]
        moves *= np.exp(densities - top[:, None])[:, None]
        both = self.running_products(np.stack([moves, moves[::-1].swapaxes(1, 2)], axis=1)).sum(2)
        anywhere = np.full((1, len(densities.T)), 1 / len(densities.T))
        before, after = np.vstack([anywhere, both[:-1, 0]]), np.vstack([both[-2::-1, 1], anywhere])
        ahead = before[:, :, None] * moves
        joint = ahead * after[: len(data), None]
        return joint / joint.sum((1, 2), keepdims=True), np.log(ahead.sum((1, 2))) + top

    def e_step(self, data: Array, parameters: Parameters) -> tuple[Array, Array]:
        pairs, densities = self.pairs(data, parameters)
        return pairs.sum(axis=1), densities

    def counts(self, pairs: Array) -> Parameters:
        """The expected number of starts in each state, and of each move within a sequence."""
        starts, moves = pairs[self.firsts()], np.delete(pairs, self.firsts(), axis=0)
        return {"initial": starts.sum(axis=(0, 1)), "transitions": moves.sum(axis=0)}

    def m_step(self, data: Array, start: Parameters, posterior: Array) -> Parameters:
        counts = self.counts(self.pairs(data, start)[0])
        # Libraries differ on whether a prior revives a forbidden move, so that has no answer.
        revived = np.nan if self.transition_count else 0.0
        moves = counts["transitions"] + np.where(
            start["transitions"], self.transition_count, revived
        )
        starts = counts["initial"] + self.initial_count
        chain = {"initial": starts / starts.sum(), "transitions": moves / moves.sum(1)[:, None]}
        return chain | self.fit_components(data, posterior)

    def q(self, data: Array, start: Parameters, parameters: Parameters) -> float:
        pairs = self.pairs(data, start)[0]
        hidden = (
            self.expected_log(v, np.log(parameters[n])) for n, v in self.counts(pairs).items()
        )
        return sum(hidden) + self.expected_log(pairs.sum(1), self.log_densities(data, parameters))

    def log_prior(self, parameters: Parameters) -> float:
        starts = self.expected_log(self.initial_count, np.log(parameters["initial"]))
        return starts + self.expected_log(self.transition_count, np.log(parameters["transitions"]))

    def relabel(self, parameters: Parameters, order: list[int]) -> Parameters:
        moved = super().relabel(parameters, order)
        return moved | {"transitions": moved["transitions"][:, order]}


class ChainAudit(FamilyAudit):
    """It goes before the emissions among a family's bases."""

    ranges: ClassVar = {"components": (1, 6), "dimensions": (1, 4), "rows": (1, 2_000)}
    axes: ClassVar[Mapping[str, tuple[int, ...]]] = {"sequences": (1, 30, 4)}
    flaws = ("forbidden transition",)
    sample_size = 4_000
    #: Constructor arguments under which hmmlearn's class is audited, for each of `own_options`.
    hmmlearn_options: ClassVar[tuple[Keywords, ...]] = (
        {},
        {"startprob_prior": 2.0, "transmat_prior": 3.0},
    )

    @classmethod
    def driver(cls, estimator: type) -> ChainClass | None:
        if ChainClass(estimator).model != cls.name:
            return None
        accepted = constructor_arguments(estimator)
        priors = [each for each in cls.hmmlearn_options if each.keys() <= accepted]
        return ChainClass(
            estimator, [{**own, **each} for own in cls.own_options for each in priors]
        )

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        """Uneven, and with a sequence of one row if there are more than two."""
        tiny = self.recipe.flaw == "tiny sample"
        rows = self.recipe.components + 1 if tiny else self.recipe.rows
        count = max(1, min(self.recipe.sequences, rows // 3))
        lengths = 1 + np.random.default_rng(rows).multinomial(rows - count, _shares(count))
        return tuple(lengths.tolist())

    @property
    def keywords(self) -> Keywords:
        return {"lengths": list(self.lengths)}

    def dataset(self, data: Array) -> Dataset:
        return Dataset(data, None, np.array(self.lengths))

    def support(self, posterior: Array) -> float:
        """The last row of a sequence says nothing of where its state leads."""
        return super().support(np.delete(posterior, np.cumsum(self.lengths) - 1, axis=0))

    def yardsticks(
        self, data: Array, posterior: Array, end: Parameters
    ) -> tuple[Parameters, float]:
        """A forward pass in logarithms sums over a whole sequence, and so loses digits with it."""
        return super().yardsticks(data, posterior, end)[0], max(self.lengths) ** 0.5  # type: ignore[safe-super]

    def draw_hidden(self, rng: np.random.Generator) -> Parameters:
        """Neither symmetric nor stationary, so that a transposed or derived law shows."""
        k = self.recipe.components
        odds = self.draw_weights(rng) * rng.uniform(0.4, 1.6, (k, k))
        transitions = 0.8 * np.eye(k) + 0.2 * odds / odds.sum(axis=1, keepdims=True)
        if self.recipe.flaw in self.flaws and k > 2:
            transitions[0, :2] = transitions[0, :2].sum(), 0.0
        return {"initial": rng.dirichlet(np.full(k, 10.0)), "transitions": transitions}

    def sample(self, rng: np.random.Generator, parameters: Parameters) -> Array:
        theta = self.model.pack(parameters)
        return np.concatenate([self.model.sample(rng, theta, n, 1)[0] for n in self.lengths])

    def flawed(self, data: Array, rng: np.random.Generator) -> Array:
        return data if self.recipe.flaw == "tiny sample" else super().flawed(data, rng)

    def rearrangements(
        self, data: Array, rng: np.random.Generator
    ) -> dict[str, tuple[Array, Keywords]]:
        sequences = np.split(data, np.cumsum(self.lengths)[:-1])
        others = {"the sequences are reordered": sequences[::-1]}
        if not self.has_prior:
            others["every sequence is doubled"] = sequences * 2
        return {
            change: (np.concatenate(each), {"lengths": list(map(len, each))})
            for change, each in others.items()
        }


def _shares(count: int) -> Array:
    shares = 1.0 + np.arange(count) % 3
    shares[1:-1][:1] = 0.0
    return np.asarray(shares / shares.sum())
