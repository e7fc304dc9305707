"""Tables of frequencies that come with no word on which column holds the counts."""

import re

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from ..tables.names import quoted
from .inputs import listed
from .observations import Observations
from .suspect_columns import is_named_as_identifier

_COUNTS = re.compile(r"counts?|freq|frequency|n", re.IGNORECASE)
_TIME = re.compile(r"year|quarter|month|week|day|date|time|t", re.IGNORECASE)
_FEWEST_ROWS, _SCREEN = 5, 2_000


def refuse_unnamed_counts(observations: Observations) -> None:
    """Refuse a table that reads as well as values and their frequencies, since the fits differ."""
    names, rows = observations.columns, observations.values[:_SCREEN]
    if observations.counts is not None or observations.chosen or len(names) < 2:
        return
    # A frequency table has no row for each subject or each year.
    if any(is_named_as_identifier(name) or _TIME.fullmatch(name) for name in names):
        return
    named = [i for i, name in enumerate(names) if _COUNTS.fullmatch(name)]
    for i in dict.fromkeys([*named, len(names) - 1, 0]):
        others = [j for j in range(len(names)) if j != i]
        if observations.response == i or others == [observations.response]:
            continue
        if not _could_be_counts(observations, i):
            continue
        if _lists_each_value_once(rows[:, others], expected=i in named):
            raise InputError(
                "this looks like a table of frequencies: no two rows agree in "
                f"{listed(names, others)}, and {quoted(names[i])} may say how often each was seen. "
                "If so, name it (--counts). If not, name the columns to fit (--columns, or "
                "columns= with a data frame)"
            )


def _could_be_counts(observations: Observations, position: int) -> bool:
    if levels := observations.levels.get(observations.columns[position]):
        return len(levels) > 2 and all(level.isdecimal() for level in levels)
    column = observations.values[:, position]
    return bool(((column >= 0) & (column == np.round(column))).all() and column.max() > 1)


def _lists_each_value_once(rows: Array, expected: bool) -> bool:
    """Whether rows all differ, although observations on so few values would have ties."""
    n, rows = len(rows), np.nan_to_num(rows, nan=np.inf)
    if n < (3 if expected else _FEWEST_ROWS) or len(np.unique(rows, axis=0)) < n:
        return False
    if rows.shape[1] == 1:  # neighbouring values, perhaps with gaps in a tail
        gaps = np.diff(np.sort(rows[:, 0]))
        return bool(np.mean(gaps < 1.001 * gaps.min()) > 0.5)
    tallies = [np.unique(column, return_counts=True)[1] for column in rows.T]
    if any(len(tally) == n for tally in tallies):
        return False
    # As many pairs would tie if the columns were independent. A full table has (n − 1)/2.
    ties = n * (n - 1) / 2 * np.prod([((tally / n) ** 2).sum() for tally in tallies])
    return bool(ties > (1 if expected else min(7, n / 3)))
