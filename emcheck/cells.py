"""From the text of a table's cells to numbers, keeping the evidence for a precise complaint."""

import re
from collections.abc import Sequence

import numpy as np

from .errors import InputError
from .numerics.arrays import Array

_MISSING = dict.fromkeys(
    ["", ".", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "NaN", "nan"],
    "nan",
)
# Also what is plainly meant as a number but cannot be read safely, such as 1,234.5 or 12%.
_NUMERIC = re.compile(
    r"(?!\d+\.\d+\.\d+$)[-+−(<>]?[$€£]?\s?[-−]?([.,]?\d(?:[\d.,']|\s(?=\d{3}\b(?!\.\d{3})))*(e[-+]?\d+)?|inf(inity)?)[-%$€£)]?",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Sighting = tuple[int, str]  # a line number and the cell found there


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell.strip()) is not None


class Column:
    """One column, read a chunk of rows at a time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._chunks: list[Array] = []
        self._numbers = self._words = 0
        self._first: dict[str, Sighting] = {}

    def extend(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        joined = "".join(cells)
        self._note_marks(joined, cells, lines)
        plain = [cell.replace(",", ".") for cell in cells] if "," in joined else cells
        try:
            if "_" in joined:  # float() would read the label 2020_01 as a number
                raise ValueError
            values = np.fromiter(map(float, map(_MISSING.get, plain, plain)), float, len(cells))
        except ValueError:
            values = np.array([self._read(*pair) for pair in zip(lines, cells, strict=True)])
        if len(infinite := np.flatnonzero(np.isinf(values))):
            self._first.setdefault("infinite", (lines[infinite[0]], cells[infinite[0]]))
        self._numbers += int(np.count_nonzero(~np.isnan(values)))
        self._chunks.append(values)

    def _note_marks(self, joined: str, cells: Sequence[str], lines: Sequence[int]) -> None:
        """Remember a decimal point, a comma, and a comma that cannot be marking thousands."""
        for kind, mark in (("point", "."), ("comma", ","), ("decimal comma", ",")):
            if kind in self._first or mark not in joined:
                continue
            for line, cell in zip(lines, cells, strict=True):
                unclear = kind == "decimal comma" and _THOUSANDS.fullmatch(cell.strip())
                if mark in cell and not unclear and looks_numeric(cell):
                    self._first[kind] = line, cell
                    break

    def _read(self, line: int, cell: str) -> float:
        if is_missing(cell):
            return np.nan
        try:
            return float(cell.replace(",", ".").replace("−", "-").replace("_", "x"))
        except ValueError:
            self._first.setdefault("unreadable", (line, cell))
            if looks_numeric(cell):
                self._numbers += 1
            else:
                self._words += 1
            return np.nan

    @property
    def is_text(self) -> bool:
        return self._words > self._numbers

    def values(self) -> Array:
        return np.concatenate(self._chunks)

    @staticmethod
    def check(columns: Sequence["Column"]) -> None:
        """Raise `InputError` unless every cell was a finite number, written one way, or missing."""
        seen: dict[str, str] = {}
        for column in columns:
            for kind, (line, cell) in column._first.items():
                seen.setdefault(kind, f"{cell[:40]!r} on line {line}, column {column.name!r}")
        if "unreadable" in seen:
            raise InputError(
                f"{seen['unreadable']}, is not a plain number; remove words, units and "
                "thousands separators, and leave a missing value empty"
            )
        if "infinite" in seen:
            raise InputError(f"{seen['infinite']}, is infinite")
        if "comma" in seen and "point" in seen:
            raise InputError(
                f"numbers are written both with a comma ({seen['comma']}) and with a point "
                f"({seen['point']}); use one decimal mark and no thousands separators"
            )
        if "comma" in seen and "decimal comma" not in seen:
            raise InputError(
                f"the comma in {seen['comma']}, could mark decimals or thousands; "
                "use decimal points and no thousands separators"
            )
