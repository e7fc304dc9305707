"""Formats that store typed columns: NumPy's npy, and parquet."""

import io
from tokenize import TokenError

import numpy as np
import pyarrow as pa
lazy from pyarrow.parquet import ParquetFile

from ..errors import InputError
from .names import quoted
from .sheet import Sheet, require_size


def read_npy(contents: bytes) -> Sheet:
    try:
        array = np.lib.format.read_array(io.BytesIO(contents), allow_pickle=False)
    except (ValueError, MemoryError, TokenError) as error:
        raise InputError(f"it is not a readable npy array of numbers ({error})") from error
    fields = array.dtype.names
    if not array.size or array.ndim not in (1, 2):
        raise InputError(f"its array has shape {array.shape}, and a table has rows and columns")
    require_size(array.size, len(fields or [""]))
    columns = [array[name] for name in fields] if fields else array.reshape(len(array), -1).T
    if any(column.ndim > 1 or column.dtype.kind in "cV" for column in columns):
        raise InputError(f"its cells are of type {array.dtype}, not real numbers")
    plain = (column.astype(float if column.dtype.kind in "iuf" else str) for column in columns)
    cells = [pa.chunked_array([column]) for column in plain]
    names, rows = list(fields or [""] * len(cells)), np.arange(1, len(array) + 1)
    return Sheet(names, cells, rows, has_header=bool(fields), line_word="row")


def read_parquet(contents: bytes) -> Sheet:
    try:
        file = ParquetFile(pa.BufferReader(contents))
        require_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a readable parquet file ({error})") from error
    rows = np.arange(1, len(table) + 1)
    sheet = Sheet(table.column_names, [], rows, line_word="row")
    for position, (name, column) in enumerate(zip(sheet.names, table.columns, strict=True)):
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        try:
            sheet.cells.append(column.cast(pa.float64() if is_number else pa.string(), safe=False))
        except pa.ArrowException:
            sheet.cells.append(pa.chunked_array([pa.nulls(len(table), pa.string())]))
            sheet.faults[position] = (
                f"column {quoted(name)} holds {column.type}; choose other columns"
            )
        if name in index and name.startswith("__index_level_"):
            sheet.row_names += (position,)
    return sheet
