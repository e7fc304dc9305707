"""Whether a constant levels off, from repeated estimates at three points of a ray.

Each row of estimates shares its random numbers, and rows are independent. So any contrast between
the points has a Student interval, which is narrow where the noise cancels.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..claims.comparisons import Values

LEVEL, GROWS, UNDECIDED, BLOCKED = "level", "grows", "undecided", "blocked"
# Over a factor of 16, the power 0.05 rises by 15%, and by 7.2% in the second half.
_RISE, _LATE_RISE = 1.09, 1.07
#: A true constant that nears its limit like 1/√n has increments that halve. A logarithm's do not.
_SLOWING = 0.6
#: Along log(1/δ) the range is short, and true constants rise like the power 0.15 or so.
_POWER_OF_LOG = 0.25
_ROUNDING = 1e-9


def interval(estimates: Values, confidence: float = 0.99) -> tuple[float, float, float]:
    """The mean of independent estimates, and the ends of its interval."""
    if not np.isfinite(estimates).all():
        return math.inf, float(estimates.min()), math.inf
    mean, count = float(estimates.mean()), len(estimates)
    half = stdtrit(count - 1, (1 + confidence) / 2) * estimates.std(ddof=1) / math.sqrt(count)
    return mean, mean - float(half), mean + float(half)


@dataclass(frozen=True)
class Window:
    """The last stretch of a ray: three positions evenly spaced in the logarithm."""

    positions: tuple[float, ...]
    #: A row for each repetition, and a column for each position.
    estimates: Values
    #: Whether positions are log(1/δ).
    in_log_delta: bool

    def trend(self) -> str:
        infinite = np.isinf(self.estimates)
        if infinite.any():
            return GROWS if infinite[:, -1].all() else UNDECIDED
        if self.in_log_delta:
            allowed = (self.positions[2] / self.positions[1]) ** _POWER_OF_LOG
            rises = [self._sign(0, -allowed, 1)]
        else:
            rises = [self._sign(-_RISE, 0, 1), self._sign(0, -_LATE_RISE, 1)]
        pace = self._sign(_SLOWING, -1 - _SLOWING, 1)
        if max(rises) < 0 or pace < 0:
            return LEVEL
        return GROWS if max(rises) > 0 and pace > 0 else UNDECIDED

    def rises_late(self) -> bool:
        return not self.in_log_delta and self._sign(0, -_LATE_RISE, 1) > 0

    def keeps_pace(self) -> bool:
        """For a window half as wide: whether it was seen not to slow as a plateau must."""
        slowing = math.sqrt(_SLOWING)
        return self._sign(slowing, -1 - slowing, 1) > 0 and self._sign(-_LATE_RISE, 0, 1) > 0

    def _sign(self, *weights: float) -> int:
        """The sign of a contrast, or 0 if its interval leaves that open."""
        _, low, high = interval(self.estimates @ np.array(weights))
        rounding = _ROUNDING * self.estimates.max()
        return -1 if high <= rounding else 1 if low > rounding else 0

    @property
    def span(self) -> tuple[int, int]:
        """The two positions between which the exponent is measured."""
        return (1 if self.in_log_delta else 0), 2

    def exponent(self) -> tuple[float, float, float] | tuple[None, None, None]:
        """The power of the position that the constant goes like, with its interval."""
        first, last = (self.estimates[:, place] for place in self.span)
        if not all(0 < column.mean() < math.inf for column in (first, last)):
            return None, None, None
        _, _, half = interval(last / last.mean() - first / first.mean())
        distance = math.log(self.positions[self.span[1]] / self.positions[self.span[0]])
        power = math.log(last.mean() / first.mean()) / distance
        return power, power - abs(half / distance), power + abs(half / distance)
