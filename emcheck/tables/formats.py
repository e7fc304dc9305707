"""From a path to a `Sheet`: the bytes, and the reader that the file's extension names."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from xopen import xopen

from ..errors import InputError
from .arrays import read_npy, read_parquet
from .delimited import read_delimited
from .sheet import Sheet
from .workbook import read_workbook

MAX_BYTES = 2 * 10**9
_READERS: dict[str, Callable[[bytes], Sheet]] = {
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".npy": read_npy,
    ".parquet": read_parquet,
    ".pq": read_parquet,
}


def read_sheet(path: Path) -> Sheet:
    # The last but one is the format's, in a name such as data.npy.gz.
    known = [_READERS[s] for s in map(str.lower, path.suffixes[-2:]) if s in _READERS]
    is_text = not known or path.suffix.lower() in (".csv", ".tsv", ".txt")
    return (read_delimited if is_text else known[-1])(_contents(path))


def _contents(path: Path) -> bytes:
    """Decompressed, and never much more than the limit."""
    too_large = InputError(f"it is larger than the limit of {MAX_BYTES / 1e9:g} GB")
    piped = str(path) == "-"
    stored = 0 if piped else path.stat().st_size
    if stored > MAX_BYTES:
        raise too_large
    pieces, size = [], 0
    with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
        try:
            stream = xopen(file, "rb", threads=0)
            while size <= MAX_BYTES and (piece := stream.read(max(stored, 2**22))):
                pieces.append(piece)
                size += len(piece)
        except Exception as error:  # each compression library has exceptions of its own
            raise InputError(f"it is damaged or cut short ({error})") from error
    if size > MAX_BYTES:
        raise too_large
    return b"".join(pieces)
