"""What a folder of results holds."""

from dataclasses import dataclass, field
from typing import Any

from .result import Result

FORMAT = 1


@dataclass(frozen=True)
class Run:
    """The content of ``results.json``. Whatever varies between machines is outside `results`."""

    seed: int
    profile: str
    #: Whether every planned check has finished.
    complete: bool
    results: tuple[Result, ...]
    format: int = FORMAT
    #: "catalogue" (all of it), "selection" (part of it), "claims" (a user's own) or "audit".
    scope: str = "claims"
    planned: int = 0
    #: Where each claim id outside the catalogue came from, for `emcheck replay`.
    origins: dict[str, str] = field(default_factory=dict)
    #: By result label: a digest of the claim and its options, for ``--resume``, and the time taken.
    fingerprints: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    started: str = ""
    #: What the report shows beside the verdicts, such as the data of the paper's figures.
    exhibits: dict[str, Any] = field(default_factory=dict)

    @property
    def false_alarm(self) -> float:
        return sum(result.false_alarm for result in self.results)
