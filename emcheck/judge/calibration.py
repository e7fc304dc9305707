"""``calibrate``: a quantile that a claim's premise or bound is stated in terms of."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtr

from ..claims.comparisons import Values
from ..claims.premises import recording
from ..errors import ClaimError
from .normals import UnsplittableError
from .splitting import Particles, Scorer, pilot
from .streams import batch_sizes, stream, stream_key, words_drawn

CALIBRATION_ERROR = 1e-9
Draw = Callable[[np.random.Generator, int], Any]
_SMALLEST_TAIL, _SMALLEST_PLAIN_TAIL = 1e-14, 1e-6


@dataclass(frozen=True)
class Precision:
    """Draws per unit of tail probability, and whether to bound the quantile or estimate it."""

    draws: int
    guaranteed: bool = False

    def splits(self, tail: float) -> bool:
        """Splitting is far cheaper, but only plain draws can give a guarantee."""
        return tail < (2e-5 if self.guaranteed else 3e-4)


@dataclass(frozen=True)
class Calibration:
    """What one call of ``calibrate`` returned, and a name for each number in it."""

    value: Any
    names: tuple[str, ...]
    #: Whether it is too low with a chance of at most `CALIBRATION_ERROR`.
    guaranteed: bool


def quantile_bounds(values: Values, tail: float, error: float) -> tuple[Any, Any, Any]:
    """The (1 − ``tail``) quantile of each column, and ends that are each wrong w.p. ``error``."""
    descending, count = -np.sort(-values, axis=0), len(values)
    at_most = bdtr(np.arange(min(count, int(2 * tail * count) + 100)), count, tail)
    # The (k + 1)-th largest lies below the quantile only if at most k draws exceed it.
    high = int(np.searchsorted(at_most, error, side="right")) - 1
    low = min(int(np.searchsorted(at_most, 1 - error)), count - 1)
    upper = descending[high] if high >= 0 else np.full(values.shape[1:], np.inf)
    return descending[int(tail * count)], descending[low], upper


class Calibrator:
    """The ``calibrate`` that a claim receives. It draws once for each call site, case and stage."""

    def __init__(self, key: int, precision: Precision, known: tuple[Calibration, ...]) -> None:
        self.key, self.precision = key, precision
        self.found = list(known)
        self.calls = 0

    def __call__(self, draw: Draw, level: float, name: str | Sequence[str] = "") -> Any:
        """An upper quantile of what ``draw(rng, size)`` returns, or of each of its columns.

        ``level`` is 1 − δ or δ: either way, the quantile that a share δ ≤ 1/2 of draws exceed.
        ``name`` labels the value in the result; give one for each column.
        """
        tail = level if level < 0.5 else round(1 - level, 15)
        if not tail >= _SMALLEST_TAIL:
            raise ClaimError(f"calibrate needs a level between 1e-14 and 1 − 1e-14, not {level}")
        self.calls += 1
        if self.calls > len(self.found):
            value, guaranteed = self._quantile(draw, tail)
            self.found.append(Calibration(value, self._names(draw, name, value.size), guaranteed))
        return self.found[self.calls - 1].value.copy()

    def _names(self, draw: Draw, name: str | Sequence[str], count: int) -> tuple[str, ...]:
        if not isinstance(name, str):
            if len(name) != count:
                raise ClaimError(f"calibrate was given {len(name)} names for {count} columns")
            return tuple(map(str, name))
        own = getattr(draw, "__name__", "")
        name = name or (own if own.isidentifier() else f"quantile {self.calls}")
        return tuple(f"{name}[{column}]" for column in range(count)) if count > 1 else (name,)

    def _quantile(self, draw: Draw, tail: float) -> tuple[Any, bool]:
        if self.precision.splits(tail):
            try:
                return self._by_splitting(draw, tail), False
            except UnsplittableError as reason:
                if tail < _SMALLEST_PLAIN_TAIL:
                    raise ClaimError(
                        f"calibrate cannot reach {tail:g} with this function, since {reason}"
                    ) from None
        count, words, batches = math.ceil(self.precision.draws / tail), 0, list[Values]()
        sizes = batch_sizes(count, words)
        while (index := len(batches)) < len(sizes):
            with stream(stream_key(self.key, self.calls, index)) as rng:
                batches.append(_checked(draw, rng, sizes[index]))
            if index == 0:
                sizes = batch_sizes(count, -(-words_drawn(rng) // sizes[0]))
        estimate, _, upper = quantile_bounds(np.concatenate(batches), tail, CALIBRATION_ERROR)
        return (upper if self.precision.guaranteed else estimate)[()], self.precision.guaranteed

    def _by_splitting(self, draw: Draw, tail: float) -> Any:
        def columns(rng: np.random.Generator, size: int) -> dict[str, Values]:
            values = _checked(draw, rng, size).reshape(size, -1)
            return {str(place): column for place, column in enumerate(values.T)}

        count, moves = (2000, 5) if self.precision.draws >= 100 else (100, 3)
        # An estimate that must serve as a bound is given a margin.
        tail = tail / 2 if self.precision.guaranteed else tail
        with stream(stream_key(self.key, self.calls)) as rng:
            scorer, example = Scorer(columns, True, rng), _checked(draw, rng, 1)[0]
            found = [
                pilot(Particles(scorer, str(place), count, rng), tail, moves).quantile(tail)
                for place in range(example.size)
            ]
        return np.reshape(found, example.shape)[()]


def _checked(draw: Draw, rng: np.random.Generator, size: int) -> Values:
    with recording(None):
        values = np.asarray(draw(rng, size), dtype=float)
    if values.shape[:1] != (size,):
        raise ClaimError(
            f"the function given to calibrate returned shape {values.shape} for size = {size}"
        )
    if np.isnan(values).any():
        raise ClaimError("the function given to calibrate returned NaN")
    return values
