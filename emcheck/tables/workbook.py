"""The first sheet of an xlsx workbook that holds numbers."""

import io
import warnings
import zipfile
import zlib
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
lazy from openpyxl import load_workbook

from ..errors import InputError
from .cells import looks_numeric
from .layout import HEAD_ROWS, Row, filled, find_layout, fit_row
from .sheet import Sheet, require_size

Place = tuple[int, int]  # a row and a column, counted from 0


def read_workbook(contents: bytes) -> Sheet:
    notes: list[str] = []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and charts that it drops
            rows, uncomputed = _values(contents, notes)
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError) as error:
        raise InputError(f"it is not a readable xlsx workbook ({error})") from error
    layout = find_layout(list(islice(filled(rows), HEAD_ROWS)), separator=None)
    body = rows[layout.first_line - 1 :]
    width = len(layout.names)
    even = [fit_row((line, cells + [""] * (width - len(cells))), width) for line, cells in body]
    cells = [
        pa.chunked_array([[cell.strip() or None for cell in column]], pa.string())
        for column in zip(*even, strict=True)
    ]
    sheet = layout.sheet(cells, np.array([line for line, _ in body]))
    sheet.notes[:0] = notes
    for (row, column), address in uncomputed.items():
        if row + 1 >= layout.header_line:
            sheet.faults.setdefault(
                column,
                f"cell {address} holds a formula whose value was never computed; open the "
                "workbook in a spreadsheet program, recalculate, and save it",
            )
    return sheet


def _values(contents: bytes, notes: list[str]) -> tuple[list[Row], dict[Place, str]]:
    """Every row as text, and the address of each formula that has no value stored."""
    rows: list[Row] = []
    formulas: dict[Place, str] = {}
    with closing(load_workbook(io.BytesIO(contents), read_only=True)) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if not sheets:
            return rows, formulas
        sheet = next(filter(_holds_data, sheets), sheets[0])
        if len(book.worksheets) > 1:
            notes.append(f"Read only the sheet {sheet.title!r}, of {len(book.worksheets)}.")
        for row, cells in enumerate(_rows(sheet)):
            require_size(row, len(cells))
            rows.append((row + 1, [_text(cell) for cell in cells]))
            for column, cell in enumerate(cells):
                if cell.data_type == "f":
                    formulas[row, column] = cell.coordinate
    if not formulas:
        return rows, formulas

    # openpyxl gives the formulas or their stored values, but not both in one pass.
    with closing(load_workbook(io.BytesIO(contents), read_only=True, data_only=True)) as book:
        stored = {
            (row, column): cell
            for row, cells in enumerate(_rows(book[sheet.title]))
            for column, cell in enumerate(cells)
            if (row, column) in formulas
        }
    # XlsxWriter computes nothing, and stores 0 for every formula.
    placeholders = len(stored) > 1 and all(cell.value == 0 for cell in stored.values())
    for (row, column), cell in stored.items():
        # A formula that gave "" has no value either, but its type says that it gave text.
        computed = not placeholders and (cell.value is not None or cell.data_type == "str")
        rows[row][1][column] = _text(cell) if computed else "0"  # a number, to find the header by
        if computed:
            del formulas[row, column]
    return rows, formulas


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some writers record a wrong size
    return sheet.iter_rows()


def _text(cell: Any) -> str:
    return "" if cell.value is None else str(cell.value)


def _holds_data(sheet: Any) -> bool:
    """Whether a sheet has a few rows of numbers near its top, as a cover sheet has not."""
    head = islice(_rows(sheet), HEAD_ROWS)
    return sum(any(c.data_type == "f" or looks_numeric(_text(c)) for c in row) for row in head) >= 3
