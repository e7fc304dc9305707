"""What each kind of claim asks of the search: how many replicates, and which case is worse."""

import math
from dataclasses import dataclass

import numpy as np

from ..claims.space import Case
from ..errors import ClaimError
from ..results import Kind
from .evaluator import Evaluator, Request
from .tally import Tally

_LARGEST_DELTA = 0.5
_SMALLEST_DELTA = {Kind.WITH_PROBABILITY: 1e-5, Kind.UP_TO_CONSTANT: 1e-3}
_DATA_SETS = 8


@dataclass(frozen=True)
class Share:
    """The part of a budget that one chain of the search may spend."""

    deadline: float | None
    replicates: float


def delta_of(evaluator: Evaluator, case: Case) -> float | None:
    """The case's failure probability, if the claim has one."""
    if evaluator.kind not in _SMALLEST_DELTA or "delta" not in case:
        return None
    stored, smallest = case["delta"], _SMALLEST_DELTA[evaluator.kind]
    delta = float(stored if isinstance(stored, float) else evaluator.space.realise(case)["delta"])
    if not smallest <= delta <= _LARGEST_DELTA:
        raise ClaimError(
            f"delta = {delta:g} is refused: it must lie between {smallest:g} and {_LARGEST_DELTA}"
        )
    return delta


def replicates_for(evaluator: Evaluator, case: Case, per_delta: int) -> int:
    """``per_delta``/δ replicates. Without a δ, the claim's number of data sets."""
    if (delta := delta_of(evaluator, case)) is not None:
        return round(per_delta / delta)
    return evaluator.job.claim.replicates or (_DATA_SETS if evaluator.asks & {"rng", "size"} else 1)


def search_request(evaluator: Evaluator, case: Case, deadline: float | None) -> Request:
    return Request(case, "search", replicates_for(evaluator, case, 24), deadline=deadline)


def badness(evaluator: Evaluator, case: Case, tally: Tally) -> float:
    """What the search maximises."""
    delta = delta_of(evaluator, case)
    if not tally.admitted:
        return -2.0
    if evaluator.kind == Kind.UP_TO_CONSTANT:
        ratios = np.sort(tally.ratios[:, 0])[::-1]
        rank = math.floor((delta or 0.0) * tally.replicates)
        return float(ratios[rank]) if rank < len(ratios) else 0.0
    if delta is not None and tally.hits:
        return tally.hits / (tally.replicates * delta)
    return tally.margin


def meets_premises(evaluator: Evaluator, tally: Tally) -> bool:
    """Whether a case tested anything. Under a rare per-replicate premise, coverage cannot fail."""
    if evaluator.kind in _SMALLEST_DELTA and not tally.hits:
        return tally.admitted >= 0.1 * tally.replicates > 0
    return tally.admitted > 0
