"""What a kind of claim is."""

import importlib
from abc import ABC, abstractmethod
from typing import Any

from ..results import Verdict
from .check import Check
from .evidence import Evidence
from .observation import Observation
from .rules import Rules


class Kind[Found: Evidence](Rules, ABC):
    """A way to read a claim: its rules, the record of its evidence, and its decision."""

    evidence: type[Found]

    def validate(self, check: Check[Found]) -> None:
        """Raise `ClaimError`, before any work, if the claim cannot be judged as this kind."""

    @abstractmethod
    def decide(self, check: Check[Found], ranked: list[Observation]) -> tuple[Verdict, str]:
        """The verdict and its summary, given the searched cases with the worst first."""


def kind_named(name: str) -> Kind[Any]:
    kind: Kind[Any] = importlib.import_module(f".kinds.{name}", __package__).KIND
    return kind
