"""Which files a process has read, as Python's audit hooks report them."""

import os
import sys
import sysconfig
from functools import cache
from importlib import import_module
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

#: An input that begins so is a whole installed package. Any other is the path of a file.
INSTALLED = "installed:"
#: Stands for what was read out of sight, by another program or machine. It never matches.
UNSEEN = "unseen:"
HYPOTHESIS_STORAGE = "HYPOTHESIS_STORAGE_DIRECTORY"

_CREATES = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_EVENTS = frozenset(["open", "import", "ctypes.dlopen", "sqlite3.connect"])
_LAUNCHES = frozenset(["subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn"])
_SITES = {"site-packages", "dist-packages"}
_NUMBA_CACHES = (".nbi", ".nbc")

_unsorted: list[str] = []
_written: set[str] = set()
_inputs: set[str] = set()


def watch() -> None:
    """Start to note what is read, and forget what was read before."""
    keep_watching()
    for notes in (_unsorted, _written, _inputs):
        notes.clear()


def inputs_read() -> frozenset[str]:
    while _unsorted:
        if name := _input_for(_unsorted.pop()):
            _inputs.add(name)
    return frozenset(_inputs)


@cache
def own_folders() -> list[Path]:
    """emcheck's code and the catalogue's. They are separate folders in a checkout."""
    return [Path(import_module(name).__path__[0]) for name in ("emcheck", "emcheck.theorems")]


@cache
def keep_watching() -> None:
    """Note what is read from now on, and forget nothing."""
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _LAUNCHES:
        _note_launch(sys._getframe(1))
    if event not in _EVENTS:
        return
    # An import names a file only if it is a compiled extension, which Python does not open.
    file = arguments[1 if event == "import" else 0]
    if isinstance(file, str | bytes | os.PathLike):
        path = os.path.abspath(os.fsdecode(file))
        if event == "open" and arguments[2] & _CREATES:
            _written.add(path)
        elif path not in _written:
            _unsorted.append(path)


def _note_launch(frame: FrameType) -> None:
    """Only the user's own launches count: libraries run programs to learn about the machine."""
    while frame.f_back and frame.f_globals.get("__name__") in ("subprocess", "os"):
        frame = frame.f_back
    caller = _input_for(frame.f_code.co_filename)
    if caller and not caller.startswith(INSTALLED):
        _inputs.add(UNSEEN)


@cache
def _input_for(file: str) -> str | None:
    """None for what versions already cover, and for caches."""
    path = Path(source_from_cache(file) if _is_bytecode(file) else file)
    # A syntax error makes Python try to open the likes of <string>.
    if path.suffix in _NUMBA_CACHES or path.name.startswith("<"):
        return None
    for place, part in enumerate(path.parts[:-1]):
        if part in _SITES:
            # A search for plugins reads the metadata of every package, used or not.
            top = path.parts[place + 1]
            return None if top.endswith((".dist-info", ".egg-info")) else INSTALLED + top
    storage = os.environ.get(HYPOTHESIS_STORAGE, os.path.abspath(".hypothesis"))
    ignored: list[Path | str] = [*own_folders(), sysconfig.get_path("stdlib"), storage]
    ignored += ["/proc", "/sys", *(entry for entry in sys.path if _is_stdlib_zip(entry))]
    return None if any(map(path.is_relative_to, ignored)) else str(path)


def _is_stdlib_zip(entry: str) -> bool:
    return entry.endswith(f"python{sys.version_info.major}{sys.version_info.minor}.zip")


def _is_bytecode(file: str) -> bool:
    cached = Path(file).parent.name == "__pycache__" or sys.pycache_prefix is not None
    return cached and file.endswith(f".{sys.implementation.cache_tag}.pyc")
