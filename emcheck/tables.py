"""The one reader of tables: CSV, TSV and xlsx files, as people save them.

Whatever is left out is said in `Table.notes`, and whatever could mean two things is refused.
"""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from .cells import Column, is_missing, looks_numeric
from .errors import InputError
from .numerics.arrays import Array

MAX_CELLS = 100_000_000
MAX_BYTES = 2 * 10**9
_HEAD_ROWS = 200
_PREAMBLE_ROWS = 30
# Few enough strings to stay in the cache, and to be gone before the garbage collector looks.
_CHUNK_CELLS = 6_000
_INDEX_NAME = re.compile(r"unnamed: \d+|\.\.\.1|index|id|row|rownames|obs|no\.?|#", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)

Row = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True)
class Table:
    """The numeric columns of a file. Empty and ``NA`` cells are NaN; nothing is infinite."""

    columns: tuple[str, ...]
    values: Array
    #: One sentence for each row or column of the file that is not in `values`.
    notes: tuple[str, ...] = ()
    #: False for a file of bare numbers, whose columns are named "column 1" and so on.
    has_header: bool = True


def read_table(path: str | Path, columns: Sequence[str] | None = None) -> Table:
    """Read every numeric column of a file, or just the named ``columns`` in that order."""
    path = Path(path)
    notes: list[str] = []
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES / 1e9:g} GB")
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        with closing(_sheet_rows(path, notes) if is_workbook else _text_rows(path)) as rows:
            return _assemble(_filled(rows, notes), columns, notes, ragged=is_workbook)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8 or as xlsx") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def find_column(names: Sequence[str], wanted: str) -> int:
    """The position of a column. Letter case counts only where it tells two columns apart."""
    found = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if name.casefold() == wanted.strip().casefold()
    ]
    if len(found) != 1:
        known = ", ".join(map(repr, names[:30])) + (", ..." if len(names) > 30 else "")
        problem = "more than one column is" if found else "no column is"
        raise InputError(f"{problem} named {wanted!r}; the columns are {known}")
    return found[0]


def _text_rows(path: Path) -> Generator[Row, None, None]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        head = list(islice(file, _HEAD_ROWS))
        # Commas come last, because they also turn up inside numbers.
        separator = next((s for s in "\t;|" if _splits(head, s)), ",")
        reader = csv.reader(
            chain(head, file), delimiter=separator, skipinitialspace=True, strict=True
        )
        done = 0
        try:
            for cells in reader:
                done = reader.line_num
                yield done, cells
        except csv.Error as error:  # a lenient reader would swallow the rest as one cell
            raise InputError(f"line {done + 1} has a stray or unclosed quote ({error})") from error


def _splits(lines: list[str], separator: str) -> bool:
    """Whether most lines hold the separator outside quotes."""
    bare = re.sub(r'"[^"]*"', "x", "".join(lines)).splitlines()
    split = [separator in line.strip("\t") for line in bare if line.strip()]
    widths = {line.count(separator) for line in bare if line.strip()}
    return 2 * sum(split) > len(split) or (any(split) and len(widths) == 1)


def _sheet_rows(path: Path, notes: list[str]) -> Generator[Row, None, None]:
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some writers record a wrong size
            if not sheets:
                return
            sheet = next((sheet for sheet in sheets if _holds_data(sheet.values)), sheets[0])
            if len(book.worksheets) > 1:
                notes.append(f"Read only the sheet {sheet.title!r}, of {len(book.worksheets)}.")
            for line, values in enumerate(sheet.values, start=1):
                yield line, ["" if value is None else str(value) for value in values]
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise InputError(f"it is not a readable xlsx workbook ({error})") from error


def _holds_data(rows: Iterator[tuple[object, ...]]) -> bool:
    """Whether a sheet has a few rows of numbers near its top, as a cover sheet has not."""
    head = islice(rows, _HEAD_ROWS)
    return sum(any(looks_numeric(str(value)) for value in row) for row in head) >= 3


def _filled(rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    """The rows that hold anything. Empty ones after the last are no part of the table."""
    skipped = pending = 0
    for row in rows:
        if any(map(str.strip, row[1])):
            skipped, pending = skipped + pending, 0
            yield row
        else:
            pending += 1
    if skipped:
        notes.append(f"Skipped {skipped:,} empty row{'s' * (skipped > 1)}.")


def _assemble(
    rows: Iterator[Row], wanted: Sequence[str] | None, notes: list[str], ragged: bool
) -> Table:
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise InputError("it is empty")
    start = _first_data_row(head)
    width = max(_extent(cells) for _, cells in head[max(0, start - 1) :])
    if start:
        names = _header(head[:start], notes)
        # Unnamed columns count only where the header line has cells for them.
        width = width if ragged else min(width, len(names))
        names = [*names, *[""] * width][:width]
    else:
        names = [""] * width
        notes.append(f"There is no header: line {head[0][0]} is read as data.")
    labels = [name or f"column {i + 1}" for i, name in enumerate(names)]
    chosen = range(width) if wanted is None else [find_column(labels, name) for name in wanted]
    read = {i: Column(labels[i]) for i in chosen}
    if len(read) < len(chosen):
        raise InputError("a column is asked for twice")

    count, body = 0, chain(head[start:], rows)
    while chunk := list(islice(body, max(128, _CHUNK_CELLS // width))):
        count += len(chunk)
        if count * len(read) > MAX_CELLS:
            raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")
        lines = [line for line, _ in chunk]
        even = [row[1] if len(row[1]) == width else _fit(row, width, ragged) for row in chunk]
        for i, cells in enumerate(zip(*even, strict=True)):
            if i in read:
                read[i].extend(cells, lines)
        last = chunk[-1]
    if _TOTAL.fullmatch(next(cell for cell in map(str.strip, last[1]) if cell)):
        raise InputError(f"line {last[0]} is a summary, not an observation; remove it")

    kept = list(read.values())
    if wanted is None:
        kept = [c for i, c in read.items() if _is_data(c, names[i], i, start > 0, notes)]
    if not kept:
        raise InputError("it has no column of numbers")
    if repeated := [name for name, k in Counter(c.name for c in kept).items() if k > 1]:
        raise InputError(f"more than one column is named {repeated[0]!r}")
    Column.check(kept)
    values = np.empty((count, len(kept)))
    for i, column in enumerate(kept):
        values[:, i] = column.values()
    return Table(tuple(c.name for c in kept), values, tuple(notes), has_header=start > 0)


def _extent(cells: list[str]) -> int:
    return max(i for i, cell in enumerate(cells, start=1) if cell.strip())


def _first_data_row(head: list[Row]) -> int:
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
    raise InputError(
        "it has no rows of numbers; cells must be separated by commas, semicolons or tabs"
    )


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


def _header(above: list[Row], notes: list[str]) -> list[str]:
    line, cells = above[-1]
    if len(above) > 1:
        counts = [sum(bool(cell.strip()) for cell in row) for _, row in above[-2:]]
        # In a single column, what follows a name may be a spoilt number, and not a header.
        words = " ".join(cells).split()
        nameless = words[0].startswith("#") or not any(map(str.isalpha, "".join(words)))
        rivals = counts[0] > 1 or nameless or any(map(looks_numeric, words))
        if above[-2][0] == line - 1 and counts[0] >= counts[1] and rivals:
            raise InputError(
                f"lines {line - 1} and {line} both look like a header, since neither is all numbers"
            )
        title = " ".join(above[0][1]).strip()[:40]
        notes.append(f"Skipped what stands above the header on line {line}, from {title!r} on.")
    return [" ".join(cell.split()) for cell in cells]


def _fit(row: Row, width: int, ragged: bool) -> list[str]:
    line, cells = row
    if _extent(cells) > width:
        raise InputError(
            f"line {line} has {_extent(cells)} cells where {width} were expected; if its commas "
            "are part of a number, use decimal points or separate the cells with semicolons"
        )
    if len(cells) < width and not ragged:
        raise InputError(f"line {line} has only {len(cells)} of {width} cells: {cells[0][:40]!r}")
    return [*cells, *[""] * width][:width]


def _is_data(column: Column, name: str, position: int, headed: bool, notes: list[str]) -> bool:
    values = column.values()
    if column.is_text:
        notes.append(f"Left out the text column {column.name!r}.")
        return False
    if not name and np.isnan(values).all() and headed:
        return False
    if position == 0 and headed and (not name or _INDEX_NAME.fullmatch(name)):
        whole = np.isfinite(values).all() and (values == np.round(values)).all()
        if whole and (not name or len(np.unique(values)) == len(values)):
            notes.append(f"Left out the index column{f' {name!r}' if name else ''}.")
            return False
    return True
