"""What a check finds."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    """What the judge concluded about a claim. Each equals its name in lower case."""

    #: The search found no counterexample. This is evidence, not proof.
    SUPPORTED = "supported"
    #: A witness was confirmed, and replays.
    REFUTED = "refuted"
    #: The constant that the bound needs keeps growing, but no witness passed the cap.
    DOUBTFUL = "doubtful"
    #: The budget or the numerics ran out first.
    INCONCLUSIVE = "inconclusive"
    #: The premises almost never held.
    VACUOUS = "vacuous"
    #: The claim raised, gave NaN, or is malformed.
    ERROR = "error"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Witness:
    """A case, and the two sides of the comparison on its worst replicate."""

    parameters: dict[str, Any]
    left: float | None = None
    right: float | None = None
    #: What the claim asserts of the two sides: "≤", "<" or "≈".
    relation: str = "≤"
    #: Which part of an `all_of` this is, if it has a name.
    part: str = ""
    #: The stream and the number of replicates that reproduce the two sides.
    stage: str = ""
    replicates: int = 1
    #: Whether the two sides satisfy the relation.
    holds: bool = False


@dataclass(frozen=True)
class Coverage:
    """How often the bound held on fresh data at one case.

    If it is `estimated`, the counts are those of plain draws that would be as precise.
    """

    parameters: dict[str, Any]
    successes: int
    trials: int
    #: 1 − δ.
    target: float
    #: Clopper–Pearson ends, at the error levels of the two stopping rules.
    low: float
    high: float
    #: The chance of this many failures or more, were the coverage exactly the target.
    p_value: float
    #: What `calibrate` returned there, in order.
    calibrated: tuple[float, ...] = ()
    calibrated_names: tuple[str, ...] = ()
    #: Whether it comes from splitting. Then `high` is guaranteed, and `low` is an estimate.
    estimated: bool = False

    @property
    def rate(self) -> float:
        return self.successes / self.trials

    @property
    def failure_rate(self) -> float:
        return (self.trials - self.successes) / self.trials


@dataclass(frozen=True)
class CoveragePoint:
    """The `Coverage` of the worst case at one of the claim's δ."""

    delta: float
    successes: int
    trials: int
    low: float
    high: float
    estimated: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Slack:
    """The right side of ``part`` could be divided by ``factor``, at the case where that is least.

    For a bound up to a constant, 1/``factor`` is the constant that the part needs.
    """

    part: str
    factor: float
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Expectation:
    """The averages of both sides on fresh draws, at the comparison that came closest."""

    parameters: dict[str, Any]
    part: str
    left: float
    right: float
    #: Of left − right.
    standard_error: float
    draws: int
    #: Whether a refutation is guaranteed. If not, it rests on a normal approximation.
    exact: bool


@dataclass(frozen=True)
class Constant:
    """The smallest constant that serves at the worst case found, with its interval."""

    parameters: dict[str, Any]
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class RayPoint:
    at: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Ray:
    """The implied constant as one axis runs to an end of its range."""

    axis: str
    #: "up" or "down". The points are in that order.
    direction: str
    #: "level", "grows", "undecided", or "blocked" if the premises leave too short a range.
    trend: str
    #: At the ray's end the constant goes like axis**slope. For delta, like log(1/δ)**slope.
    slope: float | None
    #: The same exponent for the statistic alone.
    statistic_slope: float | None
    points: tuple[RayPoint, ...]
    #: The part of an `all_of` whose constant this is.
    part: str = ""
    #: The ends of the slope's 99% interval.
    slope_low: float | None = None
    slope_high: float | None = None


@dataclass(frozen=True)
class Premise:
    """What one named premise excluded during the search."""

    name: str
    excluded_cases: int
    excluded_replicates: int


@dataclass(frozen=True)
class Fault:
    """Why a claim's verdict is ``error``."""

    message: str
    #: "file.py:line" in the claim's own code.
    location: str
    traceback: str = ""


@dataclass(frozen=True, repr=False)
class ResultRecord:
    """The fields of a `Result`."""

    id: str
    model: str | None
    verdict: Verdict
    expected: Verdict
    #: The counterexample, the example that supports a ``sometimes``, or the case that raised.
    witness: Witness | None
    kind: str
    #: The evidence in a sentence or two.
    summary: str
    statement: str = ""
    title: str = ""
    source: str = ""
    uses: tuple[str, ...] = ()
    corrected_by: str = ""
    #: For a refuted statement: "result", "proof" or "none", and what that means in words.
    impact: str = ""
    consequence: str = ""
    note: str = ""
    ranges: dict[str, str] = field(default_factory=dict)
    premises: tuple[Premise, ...] = ()
    #: Cases searched, how many of them met the premises, and their replicates.
    cases: int = 0
    admitted: int = 0
    searched_replicates: int = 0
    #: Replicates drawn in every stage, calibration aside.
    replicates: int = 0
    #: The largest left/right in the search, where the right side was positive.
    tightness: float | None = None
    #: The searched case that came closest to failing.
    closest: Witness | None = None
    #: (left, right) on the worst replicate of each searched case, up to 200 of them.
    points: tuple[tuple[float, float], ...] = ()
    coverage: Coverage | None = None
    #: From the largest δ to the smallest.
    coverage_curve: tuple[CoveragePoint, ...] | None = None
    slack: tuple[Slack, ...] = ()
    mean: Expectation | None = None
    constant: Constant | None = None
    rays: tuple[Ray, ...] = ()
    #: Axes along which no ray followed the constant.
    unfollowed: tuple[str, ...] = ()
    fault: Fault | None = None
    #: The allowance for a simulated population, as a share of the sides compared.
    simulation_error: float | None = None
    #: A bound on the chance that sampling noise refutes this claim although it is true.
    false_alarm: float = 0.0
    #: The name of the paper that the id belongs to, if any.
    paper: str = ""
    #: Scripts, relative to the run's folder. A certificate confirms a refutation without emcheck,
    #: and exits 0. An audit's reproducer fails for as long as the fault is there.
    certificate: str | None = None
    reproducer: str | None = None

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def label(self) -> str:
        return f"{self.id}[{self.model}]" if self.model else self.id
