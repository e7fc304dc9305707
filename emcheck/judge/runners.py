"""Where an evaluator's work runs: in this process, or on any `concurrent.futures.Executor`."""

import functools
import io
import marshal
import os
import pickle
import random
import sys
import threading
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager
from types import CodeType, FunctionType, LazyImportType
from typing import Any, Protocol

import cloudpickle
import numpy as np
from threadpoolctl import ThreadpoolController

from ..errors import ClaimError, WorkerLostError
from .evaluator import Evaluator
from .job import Job

#: A function of the evaluator, and its other arguments.
Task = tuple[Callable[..., Any], tuple[Any, ...]]

#: By id, the objects that forked workers have too, and that need not be pickled.
_INHERITED: dict[int, object] = {}


class UnsendableError(WorkerLostError):
    """A value cannot pass between processes, so its claim has to run within one."""


class ManagedExecutor(Executor):
    """An executor of emcheck's own, which knows more about its workers than any other tells."""

    #: Whether the workers were forked inside `inheritable`.
    forked = False

    def submissions(self) -> int:
        """Into how many pieces a list of tasks is best cut."""
        return 64


class Runner(Protocol):
    def run(self, tasks: Sequence[Task]) -> list[Any]:
        """The tasks' results, in order."""


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding the pools takes milliseconds, so look again only after an import."""
    return ThreadpoolController()


class _Turn:
    """Threads share the process's global generators, so their tasks take turns."""

    lock = threading.RLock()

    @classmethod
    def renew(cls) -> None:
        cls.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    # The thread that held the lock does not exist in a forked worker.
    os.register_at_fork(after_in_child=_Turn.renew)


def run_tasks(evaluator: Evaluator, tasks: Sequence[Task]) -> list[Any]:
    # Threaded BLAS would fight the other workers, and round differently from machine to machine.
    with _Turn.lock, _thread_pools(len(sys.modules)).limit(limits=1):
        return [function(evaluator, *arguments) for function, arguments in tasks]


class InlineRunner:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def run(self, tasks: Sequence[Task]) -> list[Any]:
        return run_tasks(self.evaluator, tasks)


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
        if isinstance(value, FunctionType):
            _quote_unknown_annotations(value)
        # A cached function pickles by name, which a worker without the user's file cannot find.
        by_value = cloudpickle.list_registry_pickle_by_value()
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ in by_value:
            return _cached, (value.__wrapped__, value.cache_parameters())
        return _as_global_generator(value) or super().reducer_override(value)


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


_unpack_evaluator = functools.lru_cache(maxsize=8)(pickle.loads)


def _run_packed(evaluator: bytes, forked: bool, tasks: bytes) -> bytes:
    return pack(run_tasks(_unpack_evaluator(evaluator), pickle.loads(tasks)), forked)


class ExecutorRunner:
    """Spreads tasks over an executor. A claim that cannot be pickled runs in this process."""

    def __init__(self, evaluator: Evaluator, executor: Executor) -> None:
        self.evaluator, self.executor = evaluator, executor
        self.hints = executor if isinstance(executor, ManagedExecutor) else ManagedExecutor()
        self.sendable = True

    @functools.cached_property
    def _packed(self) -> bytes:
        return pack(self.evaluator, self.hints.forked)

    def run(self, tasks: Sequence[Task]) -> list[Any]:
        if self.sendable:
            try:
                return self._spread(tasks)
            except UnsendableError:
                if self.hints.forked:  # The session has a safer place for it: one worker.
                    raise
                self.sendable = False
        return InlineRunner(self.evaluator).run(tasks)

    def _spread(self, tasks: Sequence[Task]) -> list[Any]:
        forked, length = self.hints.forked, -(-len(tasks) // self.hints.submissions()) or 1
        work = functools.partial(_run_packed, self._packed, forked)
        pieces = [pack(tasks[at : at + length], forked) for at in range(0, len(tasks), length)]
        try:
            return [each for done in self.executor.map(work, pieces) for each in pickle.loads(done)]
        except ClaimError, WorkerLostError:
            raise
        except (BrokenExecutor, CancelledError) as error:
            raise WorkerLostError("a worker died") from error
        except Exception as error:
            # A claim's own exceptions come back as tallies, so this one is the executor's.
            raise WorkerLostError(f"a worker failed with {error!r}") from error


def runner_for(evaluator: Evaluator, executor: Executor | None) -> Runner:
    return InlineRunner(evaluator) if executor is None else ExecutorRunner(evaluator, executor)
