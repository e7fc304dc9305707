"""What some replicates of one case came to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..claims.comparisons import Part, Values
from ..errors import ClaimError

_TINY = 1e-300


@dataclass(frozen=True)
class Sides:
    """One comparison at one index. ``margin`` lies in [−1, 1], and is positive for a hit."""

    margin: float
    left: float
    right: float
    relation: str
    part: str


@dataclass(frozen=True)
class Raised:
    """An exception in a claim, as plain data. Frames are (file, line, function)."""

    message: str
    frames: tuple[tuple[str, int, str], ...]


@dataclass(frozen=True)
class Tally:
    replicates: int = 0
    admitted: int = 0
    #: Admitted replicates on which the claim failed; for ``sometimes``, on which it held.
    hits: int = 0
    excluded: dict[str, int] = field(default_factory=dict)
    worst: Sides | None = None
    #: The largest left/right with a positive right side.
    tightness: float = -math.inf
    #: For ``up_to_constant``: (statistic/shape, statistic) on each admitted replicate.
    ratios: Values = field(default_factory=lambda: np.empty((0, 2)))
    calibrated: tuple[Any, ...] = ()
    #: The allowance for a simulated population, as a share of the sides. None if it is exact.
    simulation_error: float | None = None
    #: Whether that allowance is large, and is what decided the comparison.
    unresolved: bool = False
    #: The values of one batch, where a stage asks whether they repeat.
    pattern: bytes = b""
    raised: Raised | None = None
    #: Whether the budget ran out before all the replicates were drawn.
    cut_short: bool = False

    @property
    def margin(self) -> float:
        return self.worst.margin if self.worst else -2.0


def combine(tallies: Sequence[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    excluded: dict[str, int] = {}
    for tally in tallies:
        for name, count in tally.excluded.items():
            excluded[name] = excluded.get(name, 0) + count
    errors = [tally.simulation_error for tally in tallies if tally.simulation_error is not None]
    return Tally(
        replicates=sum(tally.replicates for tally in tallies),
        admitted=sum(tally.admitted for tally in tallies),
        hits=sum(tally.hits for tally in tallies),
        excluded=excluded,
        worst=max(tallies, key=lambda tally: tally.margin).worst,
        tightness=max(tally.tightness for tally in tallies),
        ratios=np.concatenate([tally.ratios for tally in tallies]),
        calibrated=max((tally.calibrated for tally in tallies), key=len),
        simulation_error=max(errors, default=None),
        unresolved=any(tally.unresolved for tally in tallies),
        raised=next((tally.raised for tally in tallies if tally.raised), None),
        cut_short=any(tally.cut_short for tally in tallies),
    )


def excess(part: Part) -> Values:
    """How far the left side is past the right one, before any slack."""
    gap = part.left - part.right
    return np.abs(gap) if part.relation == "≈" else gap


def margins(part: Part) -> Values:
    """Signed relative distances from failing, which are positive exactly where the part fails."""
    over = excess(part) - part.slack
    sides = excess(part) if part.relation == "≈" else np.abs(part.left) + np.abs(part.right)
    scale = sides + np.abs(part.slack)
    # 0 ≤ 0 says nothing about where a failure may be, and an infinite side says everything.
    distance = np.where((scale > 0) & (scale < np.inf), np.abs(over) / scale, 1.0)
    fails = over >= 0 if part.relation == "<" else over > 0
    return np.where(fails, 1.0, -1.0) * np.maximum(distance, _TINY)


def _reject_undefined(part: Part) -> None:
    if not np.isnan(excess(part) - part.slack).any():
        return
    where = f" in {part.name!r}" if part.name else ""
    for name, values in (
        ("left side", part.left),
        ("right side", part.right),
        ("atol", part.slack),
    ):
        if np.isnan(values).any():
            raise ClaimError(f"the {name} is NaN{where}")
    raise ClaimError(f"the comparison{where} is between infinities, so it has no answer")


def score(
    parts: Sequence[Part], admitted: NDArray[np.bool_], *, seeking: bool, cap: float | None
) -> Tally:
    """Tally parts whose first axis runs over replicates.

    A hit is a failure, or a success if ``seeking``. With ``cap``, right sides are shapes, which
    fail only at that multiple.
    """
    count = int(np.count_nonzero(admitted))

    def rows(values: Values) -> Values:
        return values.reshape(len(admitted), -1)[admitted]

    parts = [Part(p.relation, rows(p.left), rows(p.right), rows(p.slack), p.name) for p in parts]
    for part in parts:
        _reject_undefined(part)
    ratios = np.empty((0, 2)) if cap is None else _implied_constants(parts)
    if cap is not None:
        parts = [replace(part, right=cap * part.right) for part in parts]
    left, right, margin = (
        np.concatenate(arrays, axis=1)
        for arrays in zip(*((p.left, p.right, margins(p)) for p in parts), strict=True)
    )
    by_replicate = margin.max(axis=1) * (-1 if seeking else 1)
    row = int(by_replicate.argmax())
    column = int(margin[row].argmax())
    owner = parts[int(np.searchsorted(np.cumsum([p.left.shape[1] for p in parts]), column + 1))]
    tightness = max(
        np.max(
            p.left / p.right, where=(p.right > 1e3 * p.slack) & (p.relation != "≈"), initial=-np.inf
        )
        for p in parts
    )
    sides = float(by_replicate[row]), float(left[row, column]), float(right[row, column])
    return Tally(
        replicates=len(admitted),
        admitted=count,
        hits=int(np.count_nonzero(by_replicate > 0)),
        worst=Sides(*sides, owner.relation, owner.name),
        tightness=-math.inf if seeking or cap else float(tightness),
        ratios=ratios,
    )


def _implied_constants(parts: Sequence[Part]) -> Values:
    if any(part.relation != "≤" for part in parts):
        raise ClaimError("an up_to_constant claim returns at_most(statistic, shape)")
    statistic = np.concatenate([np.maximum(p.left - p.slack, 0.0) for p in parts], axis=1)
    shape = np.concatenate([part.right for part in parts], axis=1)
    if (shape < 0).any():
        raise ClaimError("the shape of an up_to_constant claim cannot be negative")
    ratios = np.where(statistic > 0, statistic / shape, 0.0)
    return np.column_stack([ratios.max(axis=1), statistic.max(axis=1)])
