"""The audit's side of the Gaussian chain."""

from dataclasses import dataclass
from functools import cached_property

from ..auditing import Keywords
from ..chain_auditing import CHAIN_OBJECTIVE, ChainAudit, ChainTextbook
from ..covariances import KINDS
from ..gaussian_auditing import (
    GAUSSIAN_OBJECTIVE,
    GaussianComponents,
    GaussianDensities,
    covariance_type,
)


@dataclass(frozen=True)
class GaussianChainTextbook(GaussianDensities, ChainTextbook):
    pass


class GaussianChainAudit(ChainAudit, GaussianComponents):
    name = "gaussian-hmm"
    declarable = (*CHAIN_OBJECTIVE, *GAUSSIAN_OBJECTIVE)
    own_options = tuple({"covariance_type": kind} for kind in KINDS)
    hmmlearn_options = ({}, {"startprob_prior": 2.0, "transmat_prior": 3.0, "covars_prior": 0.0})

    @classmethod
    def variant(cls, options: Keywords) -> str:
        return f"{cls.name}-{covariance_type(options)}"

    @cached_property
    def textbook(self) -> GaussianChainTextbook:
        kind = covariance_type(self.options)
        return GaussianChainTextbook(self.lengths, covariance_type=kind, **self.declared)


AUDIT = GaussianChainAudit
