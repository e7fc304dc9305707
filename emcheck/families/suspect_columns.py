"""Columns that a model would take for measurements, and that are something else."""

import re

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from ..tables.names import quoted

_IDENTIFIER = re.compile(
    r"(.*[ _.])?(id|index|row|obs|case|record|subject|patient|participant|respondent)"
    r"([ _.]?(id|no|nr|number))?|unnamed: \d+",
    re.IGNORECASE,
)
_SCREEN = 2_000


def is_named_as_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def numbers_the_rows(column: Array, name: str) -> bool:
    """Whether a column gives each row a whole number of its own, as no measurement would."""
    for values in (column[:_SCREEN], column):
        if not (values == np.round(values)).all():
            return False
        if not (gaps := np.diff(np.sort(values))).all():
            return False
    # However they were distributed over their range, measurements would give this many ties.
    expected_ties = len(gaps) ** 2 / (2 * gaps.sum())
    evenly_spaced = len(gaps) >= 9 and (gaps == gaps[0]).all()
    return bool(is_named_as_identifier(name) or evenly_spaced or expected_ties > 12)


def keeps_time(column: Array, lengths: NDArray[np.intp] | None) -> bool:
    """Whether a column rises in even steps through each sequence, or through all the rows."""
    steps = np.diff(column)
    if lengths is not None:
        steps = np.delete(steps, lengths.cumsum()[:-1] - 1)
    return len(steps) >= 9 and bool(steps[0] > 0 and np.ptp(steps) < 1e-6 * steps[0])


def rounding_note(column: Array, name: str, seen: Array | None) -> str | None:
    """A warning if the values lie on a grid that is coarse enough to bias a fitted variance."""
    for stride in (max(1, len(column) // _SCREEN), 1):
        rows = np.flatnonzero(~np.isnan(column[::stride])) * stride
        points, which = np.unique(column[rows], return_inverse=True)
        counts = np.bincount(which, None if seen is None else seen[rows])
        if len(points) < 2 or (n := int(counts.sum())) < 5 * len(points):
            return None
    gaps = np.diff(points)
    step = gaps.min()
    if np.abs(gaps / step - np.round(gaps / step)).max() > 0.01:
        return None
    # Two rows of a normal tie with chance step/(2σ√π), so that step²/12 is this share of σ², if
    # there are two such components. It matters at 1%, or at half a standard error.
    share = 4 * np.pi / 3 * ((counts / n) ** 2).sum() ** 2
    if share < min(0.01, n**-0.5):
        return None
    return (
        f"Column {quoted(name)} is rounded or discrete: its {n:,} rows hold only {len(points):,} "
        f"values, in steps of {step:.6g}. Rounding adds a twelfth of the squared step, "
        f"{step**2 / 12:.3g}, to each variance and its interval, and a component can collapse onto "
        "one value."
    )
