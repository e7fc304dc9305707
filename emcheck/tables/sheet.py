"""What the reader of each format hands over: the cells below the header, column by column."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import InputError

MAX_CELLS = 100_000_000


@dataclass
class Sheet:
    #: Empty where a column has no name.
    names: list[str]
    #: Text, or float64 where the format stores numbers. An empty cell is null.
    cells: list[pa.ChunkedArray]
    #: Where each row stands in the file, counted from 1.
    lines: NDArray[np.intp]
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    #: What a message calls one of `lines`.
    line_word: str = "line"
    #: Why a column cannot be used, by position. It matters only if the column is wanted.
    faults: dict[int, str] = field(default_factory=dict)
    #: The positions of columns that the file itself marks as row names.
    row_names: tuple[int, ...] = ()


def require_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")
