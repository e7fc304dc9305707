"""A table as the rest of emcheck sees it."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import InputError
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


def find_column(names: Sequence[str], wanted: str) -> int:
    """The position of a column. Letter case counts only where it tells two columns apart."""
    found = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if folded(name) == folded(wanted)
    ]
    if len(found) != 1:
        known = ", ".join(map(repr, names[:30])) + (", ..." if len(names) > 30 else "")
        problem = "more than one column is" if found else "no column is"
        raise InputError(f"{problem} named {wanted!r}; the columns are {known}")
    return found[0]


def folded(name: str) -> str:
    """The same for names that differ only in case, spacing or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
