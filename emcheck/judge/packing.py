"""Pickle a claim and its tasks for a worker, which may lack the user's code."""

import functools
import io
import marshal
import pickle
import random
import sys
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType, LazyImportType
from typing import Any

import cloudpickle
import numpy as np

from ..errors import WorkerLostError
from .job import Job

#: By id, the objects that forked workers have too, and that need not be pickled.
_INHERITED: dict[int, object] = {}


class UnsendableError(WorkerLostError):
    """A value cannot pass between processes, so its claim has to run within one."""


@contextmanager
def inheritable(jobs: Iterable[Job]) -> Iterator[None]:
    """Workers that are forked in here use their own copy of these jobs, whatever those hold."""
    objects: list[object] = []
    for job in jobs:
        objects += [job, job.claim, job.claim.function, *job.claim.axes.values()]
        if job.family:
            objects += [job.family, job.family.build, *job.family.axes.values()]
    added = {id(each): each for each in objects if id(each) not in _INHERITED}
    _INHERITED.update(added)
    try:
        yield
    finally:
        for key in added:
            del _INHERITED[key]


def _inherited(key: int) -> object:
    return _INHERITED[key]


def _global_generators() -> tuple[object, ...]:
    return np.random.mtrand._rand, np.random.mtrand._rand._bit_generator, random._inst


def _global_generator(index: int) -> object:
    return _global_generators()[index]


def _as_global_generator(value: object) -> Any:
    """The judge seeds a worker's global generators, and would miss a copy.

    Each of scipy's distributions holds numpy's, and so does ``from numpy.random import normal``.
    """
    if isinstance(value, np.random.RandomState | np.random.BitGenerator | random.Random):
        for index, generator in enumerate(_global_generators()):
            if value is generator:
                return _global_generator, (index,)
    return None


class _ByReference(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if id(value) in _INHERITED:
            return _inherited, (id(value),)
        return _as_global_generator(value) or NotImplemented


class _ByValue(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle drops the file's name, and an error has to point at the user's line.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, LazyImportType):
            return _itself, (value.resolve(),)
        if isinstance(value, FunctionType | type):
            _send_by_value_if_unimportable(value.__module__)
        if isinstance(value, FunctionType):
            _quote_unknown_annotations(value)
        # A cached function pickles by name, which a worker without the user's file cannot find.
        by_value = cloudpickle.list_registry_pickle_by_value()
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ in by_value:
            return _cached, (value.__wrapped__, value.cache_parameters())
        return _as_global_generator(value) or super().reducer_override(value)


def _send_by_value_if_unimportable(name: str) -> None:
    """A module that was loaded from its path, as pytest may load one, has no name elsewhere."""
    if getattr(sys.modules.get(name), "__file__", None) and not _is_found(name.partition(".")[0]):
        cloudpickle.register_pickle_by_value(sys.modules[name])


@functools.cache
def _is_found(package: str) -> bool:
    return any(finder.find_spec(package, None) for finder in sys.meta_path)


def _itself(value: object) -> object:
    return value


def _quote_unknown_annotations(function: FunctionType) -> None:
    """cloudpickle evaluates them, though they may name what only a type checker imports."""
    try:
        get_annotations(function)
    except NameError:
        function.__annotations__ = get_annotations(function, format=Format.STRING)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pack(value: Any, forked: bool) -> bytes:
    """Pickle for a worker. One that was not forked gets the user's code too, and needs no disk."""
    buffer = io.BytesIO()
    try:
        (_ByReference if forked else _ByValue)(buffer).dump(value)
    except Exception as error:
        # Locks, open files and ctypes functions each refuse with an exception of another type.
        raise UnsendableError(f"a value cannot be sent to a worker: {error}") from error
    return buffer.getvalue()
