"""What a diagnosis finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from ..errors import EmcheckError, InputError
from ..families.free import Parameters
from ..families.pictures import Picture
from ..numerics.arrays import Array
from ..results import to_json

#: A fit within this many standard errors of its fixed point has converged.
CLOSE_ENOUGH = 0.1


class Status(StrEnum):
    CONVERGED = "converged"
    STOPPED_EARLY = "stopped-early"
    SADDLE = "saddle"
    COLLAPSED = "collapsed"
    UNDETERMINED = "undetermined"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False)
class Mode:
    """A strict local maximum of the likelihood."""

    loglik: float | None
    rate: float | None
    #: How many of the random starts ended here.
    starts: int
    #: Whether it is the fixed point that the diagnosis describes.
    is_this_fit: bool
    parameters: Parameters = field(repr=False)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Refits to resampled rows. If over a fifth reach no maximum, there are no intervals."""

    replicates: int
    failed: int
    rates: Array = field(repr=False)
    rate_interval: tuple[float, float] | None
    #: 95% percentile intervals; the first axis of each is (low, high).
    intervals: Parameters | None = field(repr=False)


@dataclass(frozen=True)
class Candidate:
    """One number of components, among several that were compared."""

    components: int
    status: Status
    loglik: float | None
    free_parameters: int
    #: None where no sound maximum was found.
    bic: float | None


@dataclass(frozen=True)
class ParameterRow:
    """One parameter, as a row of a table."""

    label: str
    value: float
    standard_error: float | None
    #: The bootstrap's if there is one, else the profile likelihood's.
    interval: tuple[float, float] | None
    #: Its value in the given fit, and how many standard errors that is from `value`.
    given: float | None
    offset: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """Whether a fit has converged. Every figure is taken at the fixed point that EM leads to.

    A figure that does not exist is None, never NaN. After a collapse or at the step limit,
    `parameters` and `loglik` are those of the last valid point.
    """

    status: Status
    #: The status and its cause in plain words.
    verdict: str
    #: What to do about any status but ``converged``.
    advice: str | None
    model: str
    components: int | None
    covariance_type: str | None
    reg_covar: float | None
    rows: int
    columns: tuple[str, ...]
    response: str | None
    #: The column of counts; and the column that labels the sequences, or else their lengths.
    counts: str | None
    lengths: str | list[int] | None
    seed: int
    #: Totals over the rows, with all constants: at the fixed point, and at the given fit.
    loglik: float | None
    given_loglik: float | None
    #: −2·loglik + free parameters · log(rows), at a maximum. Lower is better.
    bic: float | None
    comparison: tuple[Candidate, ...]
    #: The factor by which one EM step shrinks the error near the fixed point.
    rate: float | None
    #: The worst distance of any parameter from the fixed point, in standard errors.
    distance: float | None
    #: Plain EM steps until `distance` is below 0.1, and whether each was run and counted.
    steps_remaining: int | None
    steps_counted: bool
    #: Plain EM's `distance` at each step, from the given fit or else from the winning start.
    errors: Array
    slow_direction: dict[str, float]
    parameters: Parameters
    #: An entry that is fixed, or rests on an edge of its range, has none and is masked.
    standard_errors: Parameters | None
    #: 95% profile-likelihood intervals, first axis (low, high); None where they would not cover.
    intervals: Parameters | None
    #: ``intercept``, ``slopes`` and ``variance`` of the regression that a normal implies.
    regression: Parameters | None
    estimates: tuple[ParameterRow, ...]
    modes: tuple[Mode, ...]
    #: Other maxima, in which a component rests on so few rows that it may be their accident.
    spurious_modes: tuple[Mode, ...]
    #: How many random starts ended in each way; ``converged`` means at any maximum.
    starts: dict[Status, int]
    bootstrap: Bootstrap | None
    notes: tuple[str, ...]
    picture: Picture | None
    _rebuild: Callable[[], Any] | None

    def polished(self) -> Any:
        """A new fit at the fixed point: an estimator if one was given, else named parameters."""
        if self._rebuild is None:
            raise EmcheckError(f"there is no fixed point to return. {self.verdict}")
        return self._rebuild()

    def steps_to(self, distance: float) -> int | None:
        """Steps along `errors` until the distance is below this; past their end, by the rate."""
        if not distance > 0:
            raise InputError(f"the distance must be positive, not {distance}")
        return steps_to(distance, self.errors, self.rate)

    def to_json(self) -> dict[str, Any]:
        """Plain lists, numbers and strings, all finite."""
        hidden = ("picture", "_rebuild")
        return {key: to_json(value) for key, value in vars(self).items() if key not in hidden}

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.verdict, self.advice, *self.notes]))

    def __repr__(self) -> str:
        names = ("status", "rate", "distance", "steps_remaining", "loglik")
        return f"Diagnosis({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


def steps_to(distance: float, errors: Array, rate: float | None) -> int | None:
    if not len(errors) or rate is None:
        return None
    if len(inside := np.flatnonzero(errors < distance)):
        return int(inside[0])
    more = math.log(distance / errors[-1]) / math.log(max(rate, 1e-300))
    return len(errors) - 1 + max(1, math.ceil(more))
