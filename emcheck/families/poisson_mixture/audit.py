"""The audit's side of the Poisson mixture."""

from dataclasses import dataclass
from functools import cached_property

from ..poisson_auditing import POISSON_OBJECTIVE, PoissonComponents, PoissonDensities
from ..textbook import MixtureTextbook


@dataclass(frozen=True)
class PoissonTextbook(PoissonDensities, MixtureTextbook):
    pass


class PoissonAudit(PoissonComponents):
    name = "poisson-mixture"
    declarable = ("weight_count", *POISSON_OBJECTIVE)

    @cached_property
    def textbook(self) -> PoissonTextbook:
        return PoissonTextbook(**self.declared)


AUDIT = PoissonAudit
