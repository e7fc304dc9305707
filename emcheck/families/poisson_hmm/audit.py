"""The audit's side of the Poisson chain."""

from dataclasses import dataclass
from functools import cached_property

from ..chain_auditing import CHAIN_OBJECTIVE, ChainAudit, ChainTextbook
from ..poisson_auditing import POISSON_OBJECTIVE, PoissonComponents, PoissonDensities


@dataclass(frozen=True)
class PoissonChainTextbook(PoissonDensities, ChainTextbook):
    pass


class PoissonChainAudit(ChainAudit, PoissonComponents):
    name = "poisson-hmm"
    declarable = (*CHAIN_OBJECTIVE, *POISSON_OBJECTIVE)

    @cached_property
    def textbook(self) -> PoissonChainTextbook:
        return PoissonChainTextbook(self.lengths, **self.declared)


AUDIT = PoissonChainAudit
