"""The decorators that compile a loop. numba is imported when a kernel is first called.

numba compiles a kernel again for each layout of its arrays, so pass inputs through `dense`.
"""

import hashlib
import sys
import time
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import numba
lazy from filelock import FileLock
lazy from numba.core import event

# Sums vectorise only if they may be reordered. No flag assumes that values are finite.
_REORDER = {"fastmath": {"contract", "reassoc"}}
_IN_ORDER = {"fastmath": {"contract"}}
_INLINE = {"forceinline": True, "no_cpython_wrapper": True}

_NOTICE = "emcheck: compiling its numerical loops, which takes up to 20 seconds"
# Workers that compile within this many seconds of a notice do not repeat it.
_QUIET_SECONDS = 60


def kernel[**Arguments, Returned](
    function: Callable[Arguments, Returned],
) -> Callable[Arguments, Returned]:
    """Compile a function that Python calls, and cache the machine code on disk."""
    return Compiled(function, _REORDER, cached=True)


def inline[**Arguments, Returned](
    function: Callable[Arguments, Returned],
) -> Callable[Arguments, Returned]:
    """Compile a function into the kernels that call it. Python must not call it."""
    return Compiled(function, _REORDER | _INLINE, cached=False)


def inline_in_order[**Arguments, Returned](
    function: Callable[Arguments, Returned],
) -> Callable[Arguments, Returned]:
    """Like `inline`, for arithmetic whose accuracy depends on the order in which it is written."""
    return Compiled(function, _IN_ORDER | _INLINE, cached=False)


def dense(values: ArrayLike) -> NDArray[np.float64]:
    """The values as writable float64 in C order, copied only if they are not that already."""
    array = np.asarray(values, dtype=np.float64, order="C")
    return array if array.flags.writeable else array.copy()


class Compiled:
    """A function that becomes a numba dispatcher when it is first needed."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], cached: bool) -> None:
        self.function, self.options, self.cached = cast(FunctionType, function), options, cached
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not self.cached:
            raise TypeError(f"{self.function.__name__} is inline, so only a kernel can call it")
        return self.dispatcher(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self.function.__name__

    @cached_property
    def named(self) -> dict[str, object]:
        return {
            name: self.function.__globals__.get(name) for name in self.function.__code__.co_names
        }

    @cached_property
    def callees(self) -> dict[str, Compiled]:
        return {name: value for name, value in self.named.items() if isinstance(value, Compiled)}

    @cached_property
    def constants(self) -> list[object]:
        """The global numbers that numba freezes into the machine code."""
        own = [value for value in self.named.values() if isinstance(value, int | float | tuple)]
        return [*own, *(callee.constants for callee in self.callees.values())]

    @cached_property
    def source_files(self) -> set[str]:
        inherited = (callee.source_files for callee in self.callees.values())
        return {__file__, self.function.__code__.co_filename}.union(*inherited)

    @cached_property
    def dispatcher(self) -> Any:
        callees = {name: callee.dispatcher for name, callee in self.callees.items()}
        function = FunctionType(self.function.__code__, self.function.__globals__ | callees)
        # numba watches only the kernel's own file. The name keys its cache on all the rest.
        sources = b"".join(Path(file).read_bytes() for file in sorted(self.source_files))
        key = hashlib.sha256(sources + repr(self.constants).encode())
        function.__qualname__ += "_" + key.hexdigest()[:12]
        options = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True, **self.options}
        dispatcher: Any = numba.njit(**options)(function)
        if self.cached:
            _share_between_processes(dispatcher)
        return dispatcher


def _share_between_processes(dispatcher: Any) -> None:
    """Let one process compile and cache the kernel, while the others wait and then load it."""
    try:
        # numba uses the user's cache folder where the package's own is read-only.
        dispatcher.enable_caching()
    except RuntimeError:
        _say_that_nothing_is_cached()
        return
    folder, compile_or_load = Path(dispatcher.stats.cache_path), dispatcher.compile

    class Announcer(event.Listener):
        def on_start(self, _: object) -> None:
            _announce(folder / "announced")

        def on_end(self, _: object) -> None:
            pass

    def compile_in_turn(signature: object) -> object:
        lock = FileLock(folder / f"{dispatcher.__name__}.lock")
        with lock, event.install_listener("numba:compile", Announcer()):
            return compile_or_load(signature)

    dispatcher.compile = compile_in_turn


@cache
def _announce(stamp: Path) -> None:
    with FileLock(stamp.with_suffix(".lock")):
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > _QUIET_SECONDS:
            stamp.touch()
            print(f"{_NOTICE}. Later runs reuse them.", file=sys.stderr, flush=True)


@cache
def _say_that_nothing_is_cached() -> None:
    print(f"{_NOTICE}. To keep them, set NUMBA_CACHE_DIR to a writable folder.", file=sys.stderr)
