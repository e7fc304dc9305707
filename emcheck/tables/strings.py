"""Changes to whole columns of text that are several times quicker on Arrow's own buffers.

An array of strings has three: which cells are present, where each starts, and their bytes.
"""

import pyarrow as pa
import pyarrow.compute as pc

# A space, a tab, and the last byte of a no-break space.
PADDING = b" \t\xa0"


def may_hold(cells: pa.ChunkedArray, marks: bytes) -> bool:
    """False only if no cell holds any of these bytes."""
    stores = (store.to_pybytes() for chunk in cells.chunks if (store := chunk.buffers()[2]))
    return any(mark in store for store in stores for mark in marks)


def with_points_for_commas(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = []
    for chunk in cells.chunks:
        present, starts, store = chunk.buffers()
        store = store and pa.py_buffer(store.to_pybytes().replace(b",", b"."))
        buffers = [present, starts, store]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
    return pa.chunked_array(chunks, cells.type)


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without spaces at either end. A cell of spaces alone becomes null."""
    if not may_hold(cells, PADDING):
        return cells
    cells = pc.utf8_trim_whitespace(cells)
    return without(cells, pc.equal(cells, ""))


def without(cells: pa.ChunkedArray, unwanted: pa.ChunkedArray) -> pa.ChunkedArray:
    """With nulls where ``unwanted`` is true."""
    return pc.if_else(unwanted, None, cells) if pc.any(unwanted).as_py() else cells
