"""The audit's side of the Gaussian mixture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from ..auditing import Keywords
from ..covariances import KINDS
from ..gaussian_auditing import (
    GAUSSIAN_OBJECTIVE,
    GaussianComponents,
    GaussianDensities,
    covariance_type,
)
from ..textbook import MixtureTextbook
from .hmmlearn_driver import OneStateHMM
from .sklearn_driver import mixture_class


@dataclass(frozen=True)
class GaussianTextbook(GaussianDensities, MixtureTextbook):
    pass


class GaussianAudit(GaussianComponents):
    name = "gaussian-mixture"
    declarable = ("weight_count", *GAUSSIAN_OBJECTIVE)
    own_options = tuple({"covariance_type": k, "reg_covar": r} for k in KINDS for r in (0.0, 0.1))
    inverses: ClassVar = {"precisions": "covariances"}

    @classmethod
    def variant(cls, options: Keywords) -> str:
        return covariance_type(options)

    @classmethod
    def driver(cls, estimator: type) -> Any:
        if any(base.__name__ == "GMMHMM" for base in estimator.__mro__):
            return OneStateHMM(estimator)
        return mixture_class(estimator)

    @cached_property
    def textbook(self) -> GaussianTextbook:
        return GaussianTextbook(covariance_type=self.variant(self.options), **self.declared)


AUDIT = GaussianAudit
