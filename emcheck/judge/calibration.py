"""Quantiles from order statistics: for `calibrate`, and for the constant that a bound implies."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtr

from ..claims.comparisons import Values
from ..claims.premises import recording
from ..errors import ClaimError
from .streams import batch_sizes, stream, stream_key

CALIBRATION_ERROR = 1e-9


@dataclass(frozen=True)
class Precision:
    """Draws per unit of tail probability, and whether to bound the quantile or estimate it."""

    draws: int
    guaranteed: bool = False


def quantile_bounds(values: Values, tail: float, error: float) -> tuple[Any, Any, Any]:
    """The (1 − ``tail``) quantile of each column, and ends that are each wrong w.p. ``error``."""
    descending, count = -np.sort(-values, axis=0), len(values)
    at_most = bdtr(np.arange(count), count, tail)
    # The (k + 1)-th largest lies below the quantile only if at most k draws exceed it.
    high = int(np.searchsorted(at_most, error, side="right")) - 1
    low = min(int(np.searchsorted(at_most, 1 - error)), count - 1)
    upper = descending[high] if high >= 0 else np.full(values.shape[1:], np.inf)
    return descending[int(tail * count)], descending[low], upper


class Calibrator:
    """The ``calibrate`` that a claim receives. It draws once for each call site, case and stage."""

    def __init__(self, key: int, precision: Precision, known: tuple[Any, ...]) -> None:
        self.key, self.precision = key, precision
        self.values = list(known)
        self.calls = 0

    def __call__(self, draw: Callable[[np.random.Generator, int], Any], level: float) -> Any:
        """An upper quantile of what ``draw(rng, size)`` returns, or of each of its columns.

        ``level`` is 1 − δ or δ: either way, the quantile that a share δ ≤ 1/2 of draws exceed.
        """
        tail = round(min(level, 1 - level), 15)
        if not tail >= 1e-6:
            raise ClaimError(f"calibrate needs a level between 1e-6 and 1 − 1e-6, not {level}")
        self.calls += 1
        if self.calls > len(self.values):
            self.values.append(self._quantile(draw, tail))
        return self.values[self.calls - 1].copy()

    def _quantile(self, draw: Callable[[np.random.Generator, int], Any], tail: float) -> Any:
        batches = []
        for index, size in enumerate(batch_sizes(math.ceil(self.precision.draws / tail))):
            with stream(stream_key(self.key, self.calls, index)) as rng, recording(None):
                batches.append(np.asarray(draw(rng, size), dtype=float))
            if batches[-1].shape[:1] != (size,):
                raise ClaimError(
                    f"the function given to calibrate returned shape {batches[-1].shape} for "
                    f"size = {size}"
                )
        values = np.concatenate(batches)
        if np.isnan(values).any():
            raise ClaimError("the function given to calibrate returned NaN")
        estimate, _, upper = quantile_bounds(values, tail, CALIBRATION_ERROR)
        return (upper if self.precision.guaranteed else estimate)[()]
