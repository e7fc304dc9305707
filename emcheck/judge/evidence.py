"""What a check has learnt so far. It is kept if the budget runs out, and ends up in the result."""

from dataclasses import dataclass, field

from ..results import Fault, Premise, Slack, Witness


@dataclass
class Evidence:
    """What the search gives every kind. A kind adds its own fields; `Result` describes them all."""

    ranges: dict[str, str] = field(default_factory=dict)
    premises: tuple[Premise, ...] = ()
    cases: int = 0
    admitted: int = 0
    searched_replicates: int = 0
    tightness: float | None = None
    closest: Witness | None = None
    points: tuple[tuple[float, float], ...] = ()
    slack: tuple[Slack, ...] = ()
    witness: Witness | None = None
    fault: Fault | None = None
    simulation_error: float | None = None
