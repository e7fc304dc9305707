"""The audit's side of the categorical chain."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from ..categorical_auditing import CategoricalComponents, CategoricalDensities
from ..chain_auditing import CHAIN_OBJECTIVE, ChainAudit, ChainTextbook


@dataclass(frozen=True)
class CategoricalChainTextbook(CategoricalDensities, ChainTextbook):
    pass


class CategoricalChainAudit(ChainAudit, CategoricalComponents):
    name = "categorical-hmm"
    declarable = (*CHAIN_OBJECTIVE, "category_count")
    ranges: ClassVar = {**ChainAudit.ranges, "dimensions": (1, 1), "levels": (2, 100)}
    axes: ClassVar = {**ChainAudit.axes, "levels": (3, 2, 12, 4)}
    hmmlearn_options = (
        {},
        {"startprob_prior": 2.0, "transmat_prior": 3.0, "emissionprob_prior": 1.5},
    )

    @cached_property
    def textbook(self) -> CategoricalChainTextbook:
        shape = self.model.shapes["probabilities"]
        return CategoricalChainTextbook(self.lengths, shape=shape, **self.declared)


AUDIT = CategoricalChainAudit
