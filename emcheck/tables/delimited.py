"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bs4.dammit import UnicodeDammit
from numpy.typing import NDArray

from ..errors import InputError
from .cells import is_missing, looks_numeric
from .layout import HEAD_ROWS, Row, filled, find_layout, fit_row, is_comment
from .sheet import Sheet, require_size
from .strings import PADDING, trimmed

_LINE = re.compile(rb"[^\r\n]*(\r\n?|\n|$)")
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)
# A row must fit in one of the parser's blocks.
_BLOCK_BYTES = 2**21


def read_delimited(contents: bytes) -> Sheet:
    if not contents:
        raise InputError("it is empty")
    text = _as_utf8(contents)
    top = _top(text, 10 * HEAD_ROWS)
    if b"\0" in top[:64]:
        raise InputError(
            "it is not text. A file named .xlsx, .npy or .parquet is read as such; "
            "save any other as CSV"
        )
    separator = _separator(_top(top, HEAD_ROWS).decode())
    if _without_padding(top, separator) != top:
        text = _without_padding(text, separator)
        top = _top(text, 10 * HEAD_ROWS)
    head = list(islice(filled(_rows(top, separator)), HEAD_ROWS))
    quoted = bool(head) and top.startswith(b'"', len(_top(top, head[-1][0] - 1)))
    layout = find_layout(head, separator, quoted)

    # Some programs end each row with a separator, which adds an empty cell.
    lengths = Counter(len(cells) for line, cells in head if line >= layout.first_line)
    width = len(layout.names)
    parsed_width = max(width, lengths.most_common(1)[0][0])
    cells, lines = _parse(text, separator, layout.first_line, width, parsed_width)
    if any(mark in text for mark in PADDING.replace(separator.encode(), b"")):
        cells = [trimmed(column) for column in cells]
    for extra in cells[width:]:
        if extra.null_count < len(extra):
            row = pc.index(extra.is_valid(), True).as_py()
            fit_row((lines[row], [column[row].as_py() or "" for column in cells]), width)
    return layout.sheet(cells[:width], lines)


def _as_utf8(contents: bytes) -> bytes:
    decoded = UnicodeDammit(contents, user_encodings=["utf-8", "windows-1252"])
    # Encoding again what was UTF-8 already would cost a tenth of the whole time.
    same = decoded.original_encoding == "utf-8" and not decoded.contains_replacement_characters
    return decoded.markup if same else (decoded.unicode_markup or "").encode()


def _top(text: bytes, lines: int) -> bytes:
    return text[: max((line.end() for line in islice(_LINE.finditer(text), lines)), default=0)]


def _separator(top: str) -> str:
    bare = _QUOTED.sub('""', top).splitlines()
    lines = [line for line in bare if line.strip() and not is_comment([line])]
    for separator in "\t;|":
        split = [separator in line.strip("\t") for line in lines]
        same_count = len({line.count(separator) for line in lines}) == 1
        if 2 * sum(split) > len(split) or (any(split) and same_count):
            return separator
    # Commas come last, because they also turn up inside numbers.
    return " " if 2 * sum(map(_is_spaced, lines)) > len(lines) else ","


def _is_spaced(line: str) -> bool:
    """Whether spaces separate the cells of a line, and any commas are decimal marks."""
    words = line.split()
    if len(words) < 2 or "," not in line:
        return len(words) > 1
    return all(
        _DECIMAL_COMMA.fullmatch(word)
        if "," in word
        else word == '""' or is_missing(word) or looks_numeric(word)
        for word in words
    )


def _without_padding(text: bytes, separator: str) -> bytes:
    """Without the spaces that the parser would take for empty cells, or that hide a quote."""
    if separator != " ":
        return text.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    text = text.replace(b"\t", b" ").replace(b'\\"', b'""')  # R escapes a quote with a backslash
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    for end in (b"\n", b"\r"):
        text = text.replace(end + b" ", end).replace(b" " + end, end)
    return text.strip(b" ")


def _rows(text: bytes, separator: str, first_line: int = 1, strict: bool = False) -> Iterator[Row]:
    """Rows of any length, each with the line on which it starts. Too slow for every file."""
    reader = csv.reader(io.StringIO(text.decode(), newline=""), delimiter=separator, strict=strict)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line} has a stray or unclosed quote ({error})") from error


def _count_lines(text: bytes, start: int) -> int:
    end = b"\n" if text.find(b"\n", start) >= 0 else b"\r"
    codes = np.frombuffer(text, np.uint8, offset=start)
    pieces = (codes[i : i + _BLOCK_BYTES] for i in range(0, len(codes), _BLOCK_BYTES))
    ends = sum(int(np.count_nonzero(piece == ord(end))) for piece in pieces)  # beats bytes.count
    return ends + (not text.endswith(end))


def _parse(
    text: bytes, separator: str, first_line: int, width: int, parsed_width: int
) -> tuple[list[pa.ChunkedArray], NDArray[np.intp]]:
    """The cells as text, by columns, and the line of each row."""
    start, has_quotes = len(_top(text, first_line - 1)), b'"' in text
    require_size(line_count := _count_lines(text, start), width)
    names = [str(i) for i in range(parsed_width)]
    uneven: dict[int, bytes] = {}  # rows of another length, by position

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = _without_padding(row.text.encode(), separator) or b" "
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[start:]),
            # Rows are numbered only when one thread reads them.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(f"a quote is never closed, or a row is over 2 MB ({error})") from error

    lines = np.arange(first_line, first_line + line_count)
    if len(table) + len(uneven) != line_count:
        # A cell spans lines. It may be a stray quote that swallows the rows after it.
        rows = _rows(text[start:], separator, first_line, strict=True)
        lines = np.array([line for line, _ in rows])
    if not uneven:
        return table.columns, lines
    rows = (next(_rows(row, separator, lines[at], strict=True)) for at, row in uneven.items())
    mended = [[*fit_row(row, width), *[""] * (parsed_width - width)] for row in rows]
    columns = [[cell.strip() or None for cell in column] for column in zip(*mended, strict=True)]
    table = pa.concat_tables([table, pa.table(columns, schema=table.schema)])
    positions = np.r_[np.delete(np.arange(len(lines)), list(uneven)), list(uneven)]
    return table.take(np.argsort(positions)).columns, lines
