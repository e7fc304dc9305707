"""What some replicates of one case came to."""

import math
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..claims.comparisons import Part, Values
from ..errors import EmcheckError
from .calibration import Calibration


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


def capture(error: BaseException) -> Raised:
    plain = isinstance(error, EmcheckError)
    frames = traceback.walk_tb(error.__traceback__)
    return Raised(
        str(error) if plain else f"{type(error).__name__}: {error}",
        tuple((frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames),
    )


@dataclass(frozen=True)
class Tally:
    """Counts and extremes over replicates. Dictionaries other than `excluded` are by part."""

    replicates: int = 0
    admitted: int = 0
    #: Admitted replicates on which the claim failed; for ``sometimes``, on which it held.
    hits: int = 0
    #: Replicates by the premise that excluded them.
    excluded: dict[str, int] = field(default_factory=dict)
    worst: Sides | None = None
    #: The largest left/right with a positive right side.
    tightness: float = -math.inf
    #: `scoring.ratio` on each replicate, if the request asked for it. An excluded one has −∞.
    ratios: dict[str, Values] = field(default_factory=dict)
    #: The right side of each inequality, or NaN if it has several values.
    bounds: dict[str, float] = field(default_factory=dict)
    #: Comparisons of expectations, with a row for each replicate.
    averaged: dict[str, Part] = field(default_factory=dict)
    #: Random words that one replicate takes from ``rng``: a measure of cost that has no clock.
    words: int = 0
    calibrated: tuple[Calibration, ...] = ()
    #: The allowance for a simulated population, as a share of the sides. None if it is exact.
    simulation_error: float | None = None
    #: Whether that allowance is large, and is what decided the comparison.
    unresolved: bool = False
    raised: Raised | None = None
    #: Whether the budget ran out before all the replicates were drawn.
    cut_short: bool = False

    @property
    def margin(self) -> float:
        return self.worst.margin if self.worst else -2.0


def combine(tallies: Sequence[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    excluded: Counter[str] = Counter()
    bounds: dict[str, float] = {}
    for tally in tallies:
        excluded.update(tally.excluded)
        for name, bound in tally.bounds.items():
            bounds[name] = bound if bounds.get(name, bound) == bound else math.nan
    errors = [tally.simulation_error for tally in tallies if tally.simulation_error is not None]
    return Tally(
        replicates=sum(tally.replicates for tally in tallies),
        admitted=sum(tally.admitted for tally in tallies),
        hits=sum(tally.hits for tally in tallies),
        excluded=dict(excluded),
        worst=max(tallies, key=lambda tally: tally.margin).worst,
        tightness=max(tally.tightness for tally in tallies),
        ratios={
            name: np.concatenate([_ratios_of(tally, name) for tally in tallies])
            for name in dict.fromkeys(name for tally in tallies for name in tally.ratios)
        },
        bounds=bounds,
        averaged={
            name: _joined([tally.averaged[name] for tally in tallies if name in tally.averaged])
            for name in dict.fromkeys(name for tally in tallies for name in tally.averaged)
        },
        words=max(tally.words for tally in tallies),
        calibrated=max((tally.calibrated for tally in tallies), key=len),
        simulation_error=max(errors, default=None),
        unresolved=any(tally.unresolved for tally in tallies),
        raised=next((tally.raised for tally in tallies if tally.raised), None),
        cut_short=any(tally.cut_short for tally in tallies),
    )


def _ratios_of(tally: Tally, name: str) -> Values:
    return tally.ratios[name] if name in tally.ratios else np.full(tally.replicates, -np.inf)


def _joined(parts: Sequence[Part]) -> Part:
    sides = zip(*((part.left, part.right, part.slack) for part in parts), strict=True)
    left, right, slack = map(np.concatenate, sides)
    return replace(parts[0], left=left, right=right, slack=slack)
