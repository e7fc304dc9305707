"""From a `Sheet` to a `Table`: which of its rows and columns are data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError
from .cells import Column, refuse_unclear_commas
from .names import find_column, quoted
from .sheet import Sheet
from .table import Categorical, Table

_INDEX_NAME = re.compile(r"unnamed: \d+|\.\.\.1|index|id|row|rownames|obs|no\.?|#", re.IGNORECASE)
_DATE_NAME = re.compile(r"(.*[ _])?(date|datum)([ _].*)?|day|when", re.IGNORECASE)
# Spreadsheets count days from 1900. These are the years 1954 to 2064.
_SERIAL_DATES = 20_000, 60_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


def choose_columns(sheet: Sheet, wanted: Sequence[str] | None, categorical: Categorical) -> Table:
    sheet = _observed_rows(sheet)
    labels = [name or f"column {i + 1}" for i, name in enumerate(sheet.names)]
    if sheet.row_names == (0,) and not sheet.names[0]:
        labels[0] = "row names"
    columns = [
        Column(label, cells, sheet.lines, sheet.line_word)
        for label, cells in zip(labels, sheet.cells, strict=True)
    ]
    named = [] if isinstance(categorical, bool) else [find_column(labels, c) for c in categorical]
    kept = list(range(len(labels))) if wanted is None else [find_column(labels, c) for c in wanted]
    if len(set(kept)) < len(kept):
        raise InputError("a column is asked for twice")
    if faults := [sheet.faults[i] for i in kept if i in sheet.faults]:
        raise InputError(faults[0])
    coded = {i for i in kept if i in named or (categorical is True and columns[i].is_text)}
    if wanted is None:
        kept = [i for i in kept if i in named or _is_data(sheet, i, columns[i], i in coded)]
    if not kept:
        raise InputError(f"it has no column of numbers; its first row is {_first_row(sheet)}")
    if repeated := [name for name, k in Counter(labels[i] for i in kept).items() if k > 1]:
        raise InputError(f"more than one column is named {quoted(repeated[0])}")

    values, levels = np.empty((len(sheet.lines), len(kept)), order="F"), {}
    for place, i in enumerate(kept):
        if i in coded:
            values[:, place], levels[labels[i]] = columns[i].categories()
        else:
            values[:, place] = columns[i].numbers
    refuse_unclear_commas([columns[i] for i in kept if i not in coded])
    names = tuple(labels[i] for i in kept)
    return Table(names, values, tuple(sheet.notes), sheet.has_header, levels, wanted is not None)


def _observed_rows(sheet: Sheet) -> Sheet:
    """Without empty rows. Those after the last are no part of the table, and get no note."""
    if not sheet.cells or not len(sheet.lines):
        raise InputError("it is empty")
    if all(column.null_count for column in sheet.cells):
        empty = reduce(pc.and_, (column.is_null() for column in sheet.cells)).to_numpy()
        if empty.all():
            raise InputError("it is empty")
        if skipped := int(empty[: np.flatnonzero(~empty)[-1]].sum()):
            sheet.notes.append(f"Skipped {skipped:,} empty {'row' if skipped == 1 else 'rows'}.")
        if empty.any():
            cells = [column.filter(~empty) for column in sheet.cells]
            sheet = replace(sheet, cells=cells, lines=sheet.lines[~empty])
    last = (column[-1].as_py() for column in sheet.cells)
    if _TOTAL.fullmatch(str(next(cell for cell in last if cell is not None))):
        raise InputError(
            f"{sheet.line_word} {sheet.lines[-1]} is a summary, not an observation; remove it"
        )
    return sheet


def _is_data(sheet: Sheet, position: int, column: Column, coded: bool) -> bool:
    """Whether to use a column that nobody asked for by name. If not, the notes say so."""
    name = sheet.names[position]
    if position in sheet.row_names:
        sheet.notes.append("Left out the row names.")
        return False
    if column.is_text and not coded:
        sheet.notes.append(f"Left out the text column {quoted(column.name)}.")
        return False
    if not name and sheet.has_header and column.cells.null_count == len(column.cells):
        return False
    if not coded and _DATE_NAME.fullmatch(name):
        days = column.numbers[~np.isnan(column.numbers)]
        if len(days) and _SERIAL_DATES[0] < days.min() and days.max() < _SERIAL_DATES[1]:
            sheet.notes.append(f"Left out the date column {quoted(name)}.")
            return False
    if position == 0 and sheet.has_header and (not name or _INDEX_NAME.fullmatch(name)):
        values = column.categories()[0] if coded else column.numbers
        whole = (values == np.round(values)).all()
        if whole and (not name or len(np.unique(values)) == len(values)):
            sheet.notes.append(f"Left out the index column {quoted(column.name)}.")
            return False
    return True


def _first_row(sheet: Sheet) -> str:
    return ", ".join(repr(str(column[0].as_py() or "")[:40]) for column in sheet.cells[:5])
