"""From a column's cells to numbers or categories, with a precise complaint where that fails."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..numerics.arrays import Array
from .categories import code_categories
from .names import quoted
from .strings import may_hold, with_points_for_commas, without

_MISSING = (
    *("", ".", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>"),
    *("NULL", "null", "None", "NaN", "nan"),
)
# Also what is plainly meant as a number but cannot be read safely, such as 1,234.5 or 12%.
_NUMERIC = re.compile(
    r"(?!\d+\.\d+\.\d+$)[-+−(<>]?[$€£]?\s?[-−]?([.,]?\d(?:[\d.,']|\s(?=\d{3}\b(?!\.\d{3})))*(e[-+]?\d+)?|inf(inity)?)[-%$€£)]?",
    re.IGNORECASE,
)
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
_THOUSANDS = r"^[-+−]?[1-9]\d{0,2},\d{3}$"
# A mark between thousands, and the decimal mark that then leaves no doubt about it.
_GROUPINGS = ((",", "."), (".", ","), (" ", ""), ("'", ""))
# This many cells, evenly spread, decide whether a column holds words or numbers.
_SAMPLE = 200


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(unicodedata.normalize("NFKC", cell).strip()) is not None


@dataclass
class Column:
    """One column of a `Sheet`."""

    name: str
    cells: pa.ChunkedArray
    lines: NDArray[np.intp]
    line_word: str
    #: Whether any of its numbers has a comma, once they have been read.
    has_commas: bool = field(default=False, init=False)

    @cached_property
    def is_text(self) -> bool:
        if not self._is_written:
            return False
        sample = _sample(self.cells)
        if len(sample) < _SAMPLE / 2 < len(self.cells):  # most cells are missing
            sample = _sample(self._without(_MISSING).drop_null())
        numeric = [looks_numeric(cell) for cell in sample]
        return 2 * sum(numeric) < len(numeric)

    @property
    def _is_written(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @cached_property
    def numbers(self) -> Array:
        """NaN where a cell is missing."""
        numbers = self._read() if self._is_written else self.cells
        values = np.asarray(numbers.to_numpy(), dtype=float)
        if (infinite := np.isinf(values)).any():
            raise InputError(f"{self._describe(int(infinite.argmax()))}, is infinite")
        return values

    def _read(self) -> pa.ChunkedArray:
        for plain in self._spellings():
            if (numbers := _as_floats(plain)) is not None:
                return numbers
        row = pc.index(pc.match_substring_regex(plain, _PLAIN), False).as_py()
        raise InputError(
            f"{self._describe(row)}, is not a plain number; remove words and units, write a "
            "minus sign first, and leave a missing value empty"
        )

    def _spellings(self) -> Iterator[pa.ChunkedArray]:
        """The cells, made ever plainer. Each step costs time, and most files need none."""
        cells = self.cells
        for mark in set(cells[:_SAMPLE].to_pylist()).intersection(_MISSING):
            cells = without(cells, pc.equal(cells, mark))
        yield cells
        self.has_commas = may_hold(cells, b",")
        if self.has_commas:
            yield with_points_for_commas(cells)
        cells = self._without(_MISSING)
        yield with_points_for_commas(cells) if self.has_commas else cells
        cells = pc.utf8_normalize(pc.replace_substring(cells, "−", "-"), "NFKC")
        if (ungrouped := _without_thousands_marks(cells)) is not None:
            self.cells = cells = ungrouped
        self.has_commas = may_hold(cells, b",")
        yield with_points_for_commas(cells)

    def categories(self) -> tuple[Array, tuple[str, ...]]:
        """Each cell's position among the sorted categories, and their names."""
        # "None" is an answer like any other, where the cells are words.
        missing = [mark for mark in _MISSING if mark != "None" or not self.is_text]
        cells = self._without(missing) if self._is_written else self.cells
        coded = cells.combine_chunks().dictionary_encode()
        return code_categories(coded.indices.fill_null(-1).to_numpy(), coded.dictionary.to_pylist())

    def first_with(self, mark: str, unless: str | None = None) -> str | None:
        """The first number that holds ``mark``, in words."""
        if not self._is_written or not may_hold(self.cells, mark.encode()):
            return None
        for cells in (self.cells[:_SAMPLE], self.cells):  # nearly always, the first few settle it
            found = pc.and_(pc.match_substring(cells, mark), ~np.isnan(self.numbers[: len(cells)]))
            if unless:
                found = pc.and_not(found, pc.match_substring_regex(cells, unless))
            if (row := pc.index(found, True).as_py()) >= 0:
                return self._describe(row)
        return None

    def _without(self, marks: Sequence[str]) -> pa.ChunkedArray:
        return without(self.cells, pc.is_in(self.cells, pa.array(marks)))

    def _describe(self, row: int) -> str:
        cell = str(self.cells[row].as_py())[:40]
        return f"{quoted(cell)} on {self.line_word} {self.lines[row]}, column {quoted(self.name)}"


def refuse_unclear_commas(columns: Sequence[Column]) -> None:
    """Among columns whose numbers have been read, with any comma as the decimal mark."""
    if not (
        commas := [column for column in columns if column.has_commas and column.first_with(",")]
    ):
        return
    if point := next(filter(None, (column.first_with(".") for column in columns)), None):
        raise InputError(
            f"numbers are written both with a comma ({commas[0].first_with(',')}) and with a "
            f"point ({point}); use one decimal mark and no thousands separators"
        )
    if not any(column.first_with(",", unless=_THOUSANDS) for column in commas):
        raise InputError(
            f"the comma in {commas[0].first_with(',')}, could mark decimals or thousands; "
            "use decimal points and no thousands separators"
        )


def _without_thousands_marks(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """For numbers such as 1,234.5, 1.234,5 or 1 234, if the whole column is written one way."""
    for mark, decimal in _GROUPINGS:
        groups = rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+"
        decimals = rf"[{decimal or '.,'}]\d+"
        grouped = pc.match_substring_regex(cells, f"{groups}({decimals})?$")
        if pc.all(pc.or_(grouped, pc.invert(pc.match_substring(cells, mark)))).as_py():
            sure = pc.match_substring_regex(cells, groups + decimals) if decimal else grouped
            if pc.any(sure).as_py():
                return pc.replace_substring(cells, mark, "")
    return None


def _sample(cells: pa.ChunkedArray) -> list[str]:
    rows = np.linspace(0, len(cells) - 1, min(len(cells), _SAMPLE)).astype(int)
    sampled = (cells[int(row)].as_py() or "" for row in rows)
    return [cell for cell in sampled if not is_missing(cell)]


def _as_floats(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        cells[:_SAMPLE].cast(pa.float64())  # a cast that fails is slow, so fail early if at all
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
