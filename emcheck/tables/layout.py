"""Where a table begins among titles and comments, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import InputError
from .cells import is_missing, looks_numeric
from .sheet import Sheet

#: The layout is judged from this many rows.
HEAD_ROWS = 200
_PREAMBLE_ROWS = 30
_YEAR = re.compile(r"(19|20)\d\d")
_COMMENT = re.compile(r"#+( |$)")

Row = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True)
class Layout:
    names: list[str]
    #: The first line of data, and the header's, which is the same if there is no header.
    first_line: int
    header_line: int
    notes: list[str]
    has_row_names: bool = False

    def sheet(self, cells: list[pa.ChunkedArray], lines: NDArray[np.intp]) -> Sheet:
        has_header = self.header_line < self.first_line
        row_names = (0,) if self.has_row_names else ()
        return Sheet(self.names, cells, lines, self.notes, has_header, row_names=row_names)


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def is_comment(cells: list[str]) -> bool:
    return bool(cells and _COMMENT.match(cells[0]))


def find_layout(head: list[Row], separator: str | None, quoted: bool = False) -> Layout:
    """From the first rows that hold anything.

    A workbook has no ``separator``. ``quoted`` says that each row's first cell is in quotes.
    """
    if not head:
        raise InputError("it is empty")
    # A row such as "# 5,1.5,20" is data with an odd label.
    comments = [
        (line, cells)
        for line, cells in head
        if is_comment(cells) and (separator == " " or not any(map(looks_numeric, cells[1:])))
    ]
    head = [row for row in head if row not in comments]
    start = _first_data_row(head)
    if start is None:
        start = _first_row_of_words(head)
    data = head[start:]
    width = max(_extent(cells) for _, cells in data)
    above = head[:start]
    comments = [row for row in comments if row[0] < data[0][0]]
    if comments and (not above or above[-1][0] < comments[-1][0]):
        # np.savetxt writes its header as a comment, and a first column may be named "#".
        line, cells = comments[-1]
        names = _commented_names(cells, separator, width)
        has_header = bool(above) and _extent(above[-1][1]) >= width - 1
        if len(names) == width and not has_header and not any(map(looks_numeric, names)):
            above = [(line, names)]
            comments.pop()
    if not above:
        note = f"There is no header: line {data[0][0]} is read as data."
        return Layout([""] * width, data[0][0], data[0][0], [note])

    line, names = above[-1][0], [" ".join(cell.split()) for cell in above[-1][1]]
    _refuse_two_headers(above, separator)
    notes = []
    if skipped := sorted(above[:-1] + comments):
        title = " ".join(skipped[0][1]).strip()[:40]
        notes.append(f"Skipped what stands above the header on line {line}, from {title!r} on.")
    if separator and _has_row_names(names, data, separator, quoted):
        return Layout(["", *names], data[0][0], line, notes, has_row_names=True)
    # In text, unnamed columns count only where the header line has cells for them.
    width = max(_extent(names), min(width, len(names)) if separator else width)
    return Layout([*names, *[""] * width][:width], data[0][0], line, notes)


def fit_row(row: Row, width: int) -> list[str]:
    """A row's cells, if it has ``width`` of them apart from empty ones at its end."""
    line, cells = row
    if not _extent(cells) or (is_comment(cells) and len(cells) != width):
        return [""] * width
    if _extent(cells) > width:
        raise InputError(
            f"line {line} has {_extent(cells)} cells where {width} were expected; if a comma "
            "or a space is part of a cell, quote the cell or separate the cells with semicolons"
        )
    if len(cells) < width:
        raise InputError(f"line {line} has only {len(cells)} of {width} cells: {cells[0][:40]!r}")
    return cells[:width]


def _extent(cells: list[str]) -> int:
    return max((i for i, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _first_data_row(head: list[Row]) -> int | None:
    """The first row that looks like the later ones: no words where they have numbers."""
    votes: Counter[int] = Counter()
    for _, cells in head[len(head) // 2 :]:
        for i, cell in enumerate(cells):
            if not is_missing(cell):
                votes[i] += 1 if looks_numeric(cell) else -1
    numeric = [i for i, vote in votes.items() if vote >= 0]
    kinds = [
        [looks_numeric(cells[i]) for i in numeric if i < len(cells) and not is_missing(cells[i])]
        for _, cells in head
    ]
    # A line such as "Rows, 150" above a gap and a header is a detail of the export, not data.
    first = 0
    for position in range(1, min(len(head) - 1, _PREAMBLE_ROWS)):
        after_gap = head[position][0] > head[position - 1][0] + 1
        wordy = len(kinds[position]) == len(numeric) and not any(kinds[position])
        if after_gap and wordy and not any(all(kind) and kind for kind in kinds[:position]):
            first = position
    for position in range(first, len(head)):
        # Under a header, a row with some numbers is data, and its stray words will be reported.
        under_header = position > 0 and _extent(head[position - 1][1]) > max(numeric, default=0)
        if any(kinds[position]) and (all(kinds[position]) or under_header):
            while position > 1 and all(map(is_missing, head[position - 1][1])):
                position -= 1
            return position + _numbers_the_columns(head[position:])
    return None


def _first_row_of_words(head: list[Row]) -> int:
    """In a table with no numbers, the first full row is the header, unless its words recur."""
    width = Counter(_extent(cells) for _, cells in head).most_common(1)[0][0] if head else 0
    top = next((i for i, (_, cells) in enumerate(head) if _extent(cells) >= width - (width > 2)), 0)
    if len(head) - top < 2:
        raise InputError("it has no rows of numbers")
    rest = (cells for _, cells in head[top + 1 :])
    later = {(i, cell) for cells in rest for i, cell in enumerate(cells)}
    return top + (not all(pair in later for pair in enumerate(head[top][1])))


def _numbers_the_columns(rows: list[Row]) -> bool:
    """Whether the first row is years, or the 0, 1, ... that pandas puts above unnamed columns."""
    first = rows[0][1]
    indexed = not first[0]
    labels = first[indexed:]
    later = [cell for _, cells in rows[1:] for cell in cells if looks_numeric(cell)]
    decimals = bool(later) and 2 * sum("." in cell or "," in cell for cell in later) > len(later)
    if later and labels == [str(i) for i in range(len(labels))]:
        return indexed or (decimals and (len(labels) > 1 or all("." in cell for cell in later)))
    numbers = [cell.strip() for cell in first if looks_numeric(cell)]
    if decimals and len(numbers) > 1 and all(_YEAR.fullmatch(cell) for cell in numbers):
        gaps = np.diff([int(cell) for cell in numbers])
        if len(gaps) > 1 and gaps[0] > 0 and (gaps == gaps[0]).all():
            return True  # Evenly spaced years above decimals are names.
        raise InputError(f"line {rows[0][0]} could be a header or data; name columns with words")
    return False


def _commented_names(cells: list[str], separator: str | None, width: int) -> list[str]:
    if cells[0].strip() == "#" and separator != " ":
        return cells
    cells = [cells[0].lstrip("# "), *cells[1:]]
    if separator == " ":
        cells = cells if cells[0] else cells[1:]
        text = " ".join(cells)
        return text.split(",") if "," in text else cells
    return cells if len(cells) == width else re.split(r"\s*,\s*|\s+", " ".join(cells).strip())


def _refuse_two_headers(above: list[Row], separator: str | None) -> None:
    if len(above) < 2 or above[-2][0] != (line := above[-1][0]) - 1:
        return
    upper, lower = (sum(bool(cell.strip()) for cell in cells) for _, cells in above[-2:])
    # In a single column, what follows a name may be a spoilt number, and not a header.
    words = " ".join(above[-1][1]).split()
    nameless = words[0].startswith("#") or not any(map(str.isalpha, "".join(words)))
    rivals = upper > 1 or nameless or any(map(looks_numeric, words))
    # Where spaces separate, a title has a cell for each of its words.
    as_wide = upper == lower if separator == " " else upper >= lower
    under_row_names = upper == lower - 1 > 1 and looks_numeric(above[-1][1][0])
    if rivals and (as_wide or under_row_names):
        raise InputError(
            f"lines {line - 1} and {line} both look like a header, since neither is all numbers"
        )


def _has_row_names(names: list[str], data: list[Row], separator: str, quoted: bool) -> bool:
    """R's write.table gives each row a name of its own, for which the header has no cell."""
    width = len(names) + 1
    if any(len(cells) != width for _, cells in data[:3]) or not any(c[-1] for _, c in data):
        return False
    labels = [cells[0].strip() for _, cells in data]
    if len(set(labels)) < len(labels):
        return False
    if not quoted and (separator == "," or (separator == " " and width == 2)):
        # A decimal comma, or a space between thousands, would add a cell too.
        counted = len(labels) > 2 and labels == [str(i + 1) for i in range(len(labels))]
        return counted or (separator == " " and not any(map(looks_numeric, labels)))
    return quoted or all(label.isdecimal() or not looks_numeric(label) for label in labels)
