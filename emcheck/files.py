"""The one place that writes output. It overwrites only what emcheck wrote."""

import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from .errors import InputError

#: How our pages and scripts begin, in this release and every earlier one.
_SIGNATURE = re.compile(
    rb'<meta name="generator" content="emcheck">|Found\s+by\s+emcheck\s+audit|Written by emcheck'
)
_HEAD_BYTES = 2048


def ensure_writable(folder: Path) -> None:
    """Create ``folder`` if need be, or raise `InputError` with the reason it takes no files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"cannot write to the folder {folder}: {reason}") from error


def read_output(path: Path, size: int = -1) -> bytes:
    """What writing to ``path`` would destroy: nothing, unless it leads to an ordinary file."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def is_ours(path: Path) -> bool:
    """Whether ``path`` holds a page or a script that emcheck wrote."""
    return bool(_SIGNATURE.search(read_output(path, _HEAD_BYTES)))


def is_stream(path: Path) -> bool:
    """Whether ``path`` leads to a pipe, a device, or the file that takes our standard output."""
    return _is_standard_output(path) or (path.exists() and not (path.is_file() or path.is_dir()))


def prepare_output(path: Path, *, ours: bool = False) -> None:
    """Raise `InputError` now, before any long work, if `write_atomically` would refuse."""
    if is_stream(path):
        return
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not (ours or is_ours(path)) and read_output(path, 1):
        raise InputError(
            f"{path} was not written by emcheck, and will not be overwritten; move it, or choose "
            "another place for the output"
        )
    if (target := Path(os.path.realpath(path))).is_symlink():
        raise InputError(f"cannot write {path}: it is a link that leads back to itself")
    ensure_writable(target.parent if path.is_symlink() else path.parent)


def write_atomically(path: Path, content: str | bytes, *, ours: bool = False) -> None:
    """Write so that a reader, or a crash, never meets half a file. Links and pipes stay.

    ``ours`` vouches for an existing file of a kind that bears no signature.
    """
    prepare_output(path, ours=ours)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if _is_standard_output(path):
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif is_stream(path) or (path.exists() and path.stat().st_nlink > 1):
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def remove_output(path: Path, *, ours: bool = False) -> None:
    """Remove a file that emcheck wrote, or empty it if ``path`` is a link. Others are left."""
    if not path.is_file() or not (ours or is_ours(path)):
        return
    if path.is_symlink() or path.stat().st_nlink > 1:
        write_atomically(path, b"", ours=True)
    else:
        path.unlink()


def path_from(folder: Path, path: Path) -> Path:
    """The way from ``folder`` to ``path``, so that both can move together."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve()))
    except ValueError:  # Windows has no relative path to another drive.
        return path.resolve()


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _replace(file: Path, data: bytes) -> None:
    draft = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        with suppress(FileNotFoundError):
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
