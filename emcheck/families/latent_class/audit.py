"""The audit's side of latent classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from ..categorical_auditing import CategoricalComponents, CategoricalDensities
from ..textbook import MixtureTextbook


@dataclass(frozen=True)
class LatentClassTextbook(CategoricalDensities, MixtureTextbook):
    pass


class LatentClassAudit(CategoricalComponents):
    name = "latent-class"
    declarable = ("weight_count", "category_count")
    ranges: ClassVar = {"levels": (2, 100)}
    #: Fewer than three items do not determine the classes.
    axes: ClassVar = {"dimensions": (3, 9, 5), "levels": (2, 5, 3)}

    @cached_property
    def textbook(self) -> LatentClassTextbook:
        return LatentClassTextbook(shape=self.model.shapes["probabilities"], **self.declared)


AUDIT = LatentClassAudit
