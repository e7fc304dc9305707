"""A hidden Markov model with categories."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import Array
from ..categorical_emissions import CategoricalEmissions, CategoryCounts
from ..constraints import Parameter
from ..hidden_markov import HiddenMarkov


@dataclass(frozen=True)
class CategoricalHMM(CategoricalEmissions, HiddenMarkov):
    """A hidden Markov model in which each state emits categories.

    With one column, ``probabilities`` is K × categories.
    """

    #: What a prior adds to the expected count of each category in each state, K × categories.
    prior: Array | None = field(default=None, kw_only=True, compare=False, repr=False)

    name = "categorical-hmm"

    @cached_property
    def emission_parameters(self) -> dict[str, Parameter]:
        [(name, parameter)] = super().emission_parameters.items()
        shape = parameter.shape[::2] if self.width == 1 else parameter.shape
        return {name: parameter._replace(shape=shape)}

    def counts_of(self, tally: CategoryCounts) -> Array:
        if self.prior is None:
            return tally.counts
        return np.maximum(tally.counts + self.prior[:, None], 0.0)

    def standard_order(self, theta: Array) -> NDArray[np.intp]:
        """By the mean code that each state emits."""
        return np.argsort(self.probabilities(theta).sum(axis=1) @ np.arange(self.sizes.max()))
