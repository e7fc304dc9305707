"""A table as the rest of emcheck sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..numerics.arrays import Array

#: Which columns hold categories: none, every column of text, or those named.
Categorical = bool | Sequence[str]


@dataclass(frozen=True)
class Table:
    """The columns of a file as numbers. Empty and ``NA`` cells are NaN; nothing is infinite."""

    columns: tuple[str, ...]
    values: Array
    #: One sentence for each row or column of the file that is not in `values`.
    notes: tuple[str, ...] = ()
    #: False for a file of bare numbers, whose columns are named "column 1" and so on.
    has_header: bool = True
    #: The sorted categories of each categorical column, whose values are positions among them.
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Whether the columns were asked for by name, so that none is there by accident.
    chosen: bool = False
