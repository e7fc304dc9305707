"""What a sample says about a comparison of expectations."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..claims.comparisons import Part, Values
from ..errors import ClaimError
from .scoring import margins, ratio
from .tally import Sides


class Averages:
    """A part whose sides are expectations. Each array has an entry for each of its columns."""

    def __init__(self, part: Part, cap: float | None) -> None:
        if not (np.isfinite(part.left).all() and np.isfinite(part.right).all()):
            raise ClaimError("an expectation is compared, but a draw or its bound is infinite")
        left, right, slack = (side.mean(axis=0) for side in (part.left, part.right, part.slack))
        self.uncapped = Part(part.relation, left, right, slack, part.name)
        self.part = replace(part, right=part.right * (cap or 1.0))
        self.means = replace(self.uncapped, right=self.uncapped.right * (cap or 1.0))
        self.count = len(part.left)
        #: How far the left expectation is past what is allowed.
        self.excess = self.means.excess - self.means.slack
        self._deviations = self.part.left - self.part.right - (self.means.left - self.means.right)
        self.deviation = np.sqrt(np.mean(self._deviations**2, axis=0))
        self.error = self.deviation / np.sqrt(self.count)

    @property
    def factor(self) -> float:
        return float(ratio(self.uncapped).max())

    @cached_property
    def effect(self) -> Values:
        """The excess in standard deviations of one draw, which sets the cost of a refutation."""
        with np.errstate(all="ignore"):
            return np.asarray(
                np.clip(np.nan_to_num(self.excess / self.deviation, nan=-1e6), -1e6, 1e6)
            )

    @property
    def nonnegative(self) -> NDArray[np.bool_]:
        """Where a variable that was never negative is bounded by a fixed positive number."""
        left, right = self.part.left, self.part.right
        fixed = (right == right[0]).all(axis=0) & (right[0] > 0)
        return np.asarray(fixed & (left.min(axis=0) >= 0) & (self.part.relation != "≈"))

    def normal_to(self, deviations: float) -> NDArray[np.bool_]:
        """Where the sample's own tails let its mean pass for normal, so many deviations out."""
        squares = (scaled := self._deviations / np.where(self.deviation, self.deviation, 1)) ** 2
        skewness, kurtosis = np.mean(squares * scaled, axis=0), np.mean(squares**2, axis=0)
        # The first two terms of Cramér's series, which scale the logarithm of the tail.
        first = np.abs(skewness) * deviations**3 / (6 * np.sqrt(self.count))
        return np.asarray((first <= 1) & (kurtosis * deviations**4 / (24 * self.count) <= 0.1))

    def sides(self, column: int | None = None) -> Sides:
        column = int(self.effect.argmax()) if column is None else column
        means = self.means
        margin, left, right = (float(x[column]) for x in (margins(means), means.left, means.right))
        return Sides(margin, left, right, means.relation, means.name)
