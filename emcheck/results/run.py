"""What one results file holds."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from .result import Result

FORMAT = 2
#: The subject of the claims that belong to no paper and no audit.
OWN_CLAIMS = "claims"


@dataclass(frozen=True)
class Provenance:
    """When a command began, and with which libraries."""

    started: str
    versions: dict[str, str]


@dataclass(frozen=True)
class OtherRun:
    """Another run in the same folder, and the file name of its page."""

    title: str
    page: str


@dataclass(frozen=True)
class Unchecked:
    """A law that an audit left out, and why."""

    id: str
    title: str
    reason: str


@dataclass(frozen=True)
class Run:
    """The results on one subject under one set of options, gathered over any number of commands.

    Whatever varies between machines is outside `results`.
    """

    seed: int
    profile: str
    #: Whether the latest command finished every check.
    complete: bool
    results: tuple[Result, ...]
    format: int = FORMAT
    #: "catalogue" (all of it), "selection" (part of it), "claims" (a user's own) or "audit".
    scope: str = "claims"
    #: A paper's name, the origin of a user's paper or of an audit, or `OWN_CLAIMS`.
    subject: str = OWN_CLAIMS
    max_seconds: float | None = None
    max_replicates: int | None = None
    planned: int = 0
    unchecked: tuple[Unchecked, ...] = ()
    #: Where each claim id outside the catalogue came from, for `emcheck replay`.
    origins: dict[str, str] = field(default_factory=dict)
    #: Where two files share an id: the claim's own id, by the one that its result is shown under.
    renamed: dict[str, str] = field(default_factory=dict)
    #: By result label, for ``--resume``: a digest, and the files and packages that it covers.
    fingerprints: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    #: By label, the results that an earlier command left.
    carried: dict[str, Provenance] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    started: str = ""
    others: tuple[OtherRun, ...] = ()
    #: What the report shows beside the verdicts, such as the data of the paper's figures.
    exhibits: dict[str, Any] = field(default_factory=dict)

    @property
    def false_alarm(self) -> float:
        return sum(result.false_alarm for result in self.results)

    @property
    def name(self) -> str:
        """What tells this run from the others in its folder, fit for a file's name."""
        subject = "-".join(re.findall(r"[a-z0-9_]+", self.subject.lower()))[-60:]
        if subject.replace("-", ":") != self.subject:
            subject += "-" + hashlib.sha256(ascii(self.subject).encode()).hexdigest()[:8]
        parts = [subject, f"seed-{self.seed}"]
        if self.profile != "default":
            parts.append(self.profile)
        if self.max_seconds is not None:
            parts.append(f"{self.max_seconds:g}-seconds")
        if self.max_replicates is not None:
            parts.append(f"{self.max_replicates}-replicates")
        return ".".join(parts)
