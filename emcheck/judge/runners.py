"""Where an evaluator's work runs: in this process, or on any `concurrent.futures.Executor`."""

import functools
import io
import marshal
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from types import CodeType
from typing import Any, Protocol

import cloudpickle
from threadpoolctl import ThreadpoolController

from ..errors import WorkerLostError
from .evaluator import Evaluator

#: A function of the evaluator, and its other arguments.
Task = tuple[Callable[..., Any], tuple[Any, ...]]

_TASKS_PER_SUBMISSION = 64


class Runner(Protocol):
    def run(self, tasks: Sequence[Task]) -> list[Any]:
        """The tasks' results, in order."""


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding the pools takes milliseconds, so look again only after an import."""
    return ThreadpoolController()


def run_tasks(evaluator: Evaluator, tasks: Sequence[Task]) -> list[Any]:
    # Threaded BLAS would fight the other workers, and round differently from machine to machine.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return [function(evaluator, *arguments) for function, arguments in tasks]


class InlineRunner:
    # Claims share the process's global generators, so they take turns.
    _turn = threading.RLock()

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def run(self, tasks: Sequence[Task]) -> list[Any]:
        with self._turn:
            return run_tasks(self.evaluator, tasks)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle drops the file's name, and an error has to point at the user's line.
            return marshal.loads, (marshal.dumps(value),)
        # A cached function pickles by name, which a worker without the user's file cannot find.
        by_value = cloudpickle.list_registry_pickle_by_value()
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ in by_value:
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _pack(value: Any) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


_unpack_evaluator = functools.lru_cache(maxsize=8)(pickle.loads)


def _run_packed(evaluator: bytes, tasks: bytes) -> bytes:
    return _pack(run_tasks(_unpack_evaluator(evaluator), pickle.loads(tasks)))


class ExecutorRunner:
    """Sends the claim's code along with its tasks, so workers need no shared disk."""

    def __init__(self, evaluator: Evaluator, executor: Executor) -> None:
        self.packed, self.executor = _pack(evaluator), executor

    def run(self, tasks: Sequence[Task]) -> list[Any]:
        length = -(-len(tasks) // _TASKS_PER_SUBMISSION) or 1
        try:
            futures = [
                self.executor.submit(_run_packed, self.packed, _pack(tasks[start : start + length]))
                for start in range(0, len(tasks), length)
            ]
            return [result for future in futures for result in pickle.loads(future.result())]
        except (BrokenExecutor, CancelledError) as error:
            raise WorkerLostError("a worker died") from error
        except Exception as error:
            # A claim's own exceptions come back as tallies, so this one is the executor's.
            raise WorkerLostError(f"a worker failed with {error!r}") from error


def runner_for(evaluator: Evaluator, executor: Executor | None) -> Runner:
    """A claim that cannot be pickled, for holding a lock or an open file, runs in this process."""
    if executor is not None:
        try:
            return ExecutorRunner(evaluator, executor)
        except (TypeError, pickle.PicklingError, RecursionError):
            pass
    return InlineRunner(evaluator)
