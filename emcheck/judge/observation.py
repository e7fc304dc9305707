"""What a survey of one case shows."""

import math
from dataclasses import dataclass, field

from ..claims.space import Case
from .tally import Tally


@dataclass(frozen=True)
class Observation:
    """A rough measurement of one case. It steers the search, and no guarantee rests on it."""

    case: Case
    tally: Tally
    stage: str = ""
    #: For each part, the factor on its right side that it needs: the 1 − δ quantile of left/right,
    #: its largest value if there is no δ, or the ratio of the expectations.
    factors: dict[str, float] = field(default_factory=dict)
    #: Where a quantile has ties: a value between it and the next lower, which moves without steps.
    smoothed: dict[str, float] = field(default_factory=dict)
    #: The factor for all parts together.
    factor: float = -math.inf
    #: What the search maximises. It is smooth, and unless right sides are shapes, 0 is the edge.
    badness: float = -math.inf
    #: Whether the claim compares expectations.
    averages: bool = False
    #: Evaluations of the claim. With splitting, there are more than the tally's replicates.
    spent: int = 0

    def factor_of(self, part: str | None) -> float:
        return self.factor if part is None else self.factors.get(part, -math.inf)
