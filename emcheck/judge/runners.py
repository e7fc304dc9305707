"""Where an evaluator's work runs: in this process, or on any `concurrent.futures.Executor`."""

import functools
import os
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

from ..errors import ClaimError, WorkerLostError
from .evaluator import Evaluator
from .packing import UnsendableError, pack

#: A function of the evaluator, and its other arguments.
Task = tuple[Callable[..., Any], tuple[Any, ...]]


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
