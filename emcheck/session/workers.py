"""How claims share the workers, so that one which crashes or hangs costs no other its result.

Each running claim has a worker of its own. Only a worker with no claim left to start helps others.
"""

import os
import pickle
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from ..errors import ClaimError, EmcheckError, WorkerLostError
from ..judge.job import Job
from ..judge.packing import UnsendableError, inheritable, pack
from ..judge.runners import ManagedExecutor
from . import processes
from .cluster import cluster_slots
from .slots import OverranError, Slot, Task

#: A call that has run for this many seconds makes way for the next claim, on a spare worker.
STALLED_SECONDS = 10
_SPARES = 3
#: Without a time budget, one call is stopped after this many seconds.
LONGEST_CALL_SECONDS = 600
#: After a time budget, one call may still run for this many seconds, and a whole task for this.
_GRACE_OF_A_CALL = 2
_GRACE_OF_A_TASK = 20


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def workers_for(
    count: int | None, scheduler: str | None = None, jobs: Sequence[Job] = ()
) -> Iterator[Workers]:
    """Workers for ``jobs``. Enter it before any thread starts."""
    with ExitStack() as stack:
        if scheduler is not None:
            yield Workers(stack.enter_context(cluster_slots(scheduler)), isolated=False)
            return
        stack.enter_context(inheritable(jobs))
        count = count or available_cores()
        spares = min(max(len(jobs) - count, 0), _SPARES)
        slots = [
            stack.enter_context(closing(processes.ProcessSlot())) for _ in range(count + spares)
        ]
        yield Workers(slots[:count], slots[count:], forked=processes.start_method() == "fork")


class Lane(ManagedExecutor):
    """One claim's access to the workers. The first failure of a task ends all its others."""

    def __init__(self, workers: Workers, slot: Slot) -> None:
        self.workers, self.slot, self.forked = workers, slot, workers.forked
        self.started = time.monotonic()
        self.max_seconds: float | None = None
        #: See `Task.files`.
        self.files: frozenset[str] = frozenset()
        self.opened: set[str] = set()
        self.failure: EmcheckError | None = None
        self.stalled = False
        self.queued: deque[tuple[bytes, Future[Any]]] = deque()

    def submissions(self) -> int:
        alone = self.workers.waiting or self.workers.count == 1
        return 1 if alone else min(8 * self.workers.count, 256)

    def call[Value](self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Run one function on this lane's own worker."""
        value: Value = self._results([pack((function, arguments), self.forked)])[0]
        return value

    def map(self, fn: Callable[..., Any], *iterables: Iterable[Any], **_: Any) -> Any:
        calls = [pickle.dumps((fn, arguments)) for arguments in zip(*iterables, strict=True)]
        return self._results(calls)

    def _results(self, calls: list[bytes]) -> list[Any]:
        tasks = [(call, Future[Any]()) for call in calls]
        # The first is kept from the helpers: this lane's own worker has the claim's caches.
        with self.workers.changed:
            self.queued.extend(tasks[1:])
            self.workers.changed.notify_all()
        task = tasks[0] if tasks else None
        while task:
            self.run(self.slot, *task)
            task = self.take()
        for _, future in tasks:
            future.exception()
        return [future.result() for _, future in tasks]

    def take(self) -> tuple[bytes, Future[Any]] | None:
        with self.workers.changed:
            return self.queued.popleft() if self.queued else None

    def run(self, slot: Slot, call: bytes, future: Future[Any]) -> None:
        try:
            if self.failure:
                raise self.failure
            value = slot.run(Task(call, self.files, self._supervise))
            self.opened |= slot.opened
            future.set_result(value)
        except BaseException as error:
            if isinstance(error, EmcheckError) and not isinstance(error, UnsendableError):
                self.failure = self.failure or error
            future.set_exception(self.failure or error)
        finally:
            self.stalled = False

    def _supervise(self, call_seconds: float | None) -> None:
        if self.failure:
            raise self.failure
        call_seconds = call_seconds or 0
        self.stalled = self.stalled or call_seconds > STALLED_SECONDS
        if self.max_seconds is None:
            if call_seconds > LONGEST_CALL_SECONDS:
                raise ClaimError(
                    f"one call had not returned after {LONGEST_CALL_SECONDS} seconds, and was "
                    "stopped; a time budget of your own replaces that limit"
                )
            return
        late = time.monotonic() - self.started - self.max_seconds
        if late > _GRACE_OF_A_TASK or min(late, call_seconds) > _GRACE_OF_A_CALL:
            raise OverranError(
                f"The budget of {self.max_seconds:g} seconds ran out during a call that did not "
                "return, and the claim was stopped."
            )


class Workers:
    """Slots, and a thread for each that steers one claim after another."""

    def __init__(
        self,
        slots: Sequence[Slot],
        spares: Sequence[Slot] = (),
        *,
        forked: bool = False,
        isolated: bool = True,
    ) -> None:
        self.slots, self.spares, self.count, self.forked = slots, spares, len(slots), forked
        #: Whether a worker that dies was running only the task that is blamed for it.
        self.isolated = isolated
        self.changed = threading.Condition()
        self.waiting: deque[Any] = deque()
        self._lanes: dict[Lane, Any] = {}

    def running(self) -> list[tuple[Any, float]]:
        """The items in progress, and for how many seconds they have been."""
        with self.changed:
            return [(item, time.monotonic() - lane.started) for lane, item in self._lanes.items()]

    def each[Item, Value](
        self,
        items: Iterable[Item],
        work: Callable[[Item, Lane], Value],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Iterator[Value]:
        """What ``work`` gives for each item, as they finish. This thread only waits for them."""
        self.waiting.extend(items)
        count = len(self.waiting)
        finished: queue.SimpleQueue[tuple[Value] | BaseException] = queue.SimpleQueue()
        ranked = [(slot, 0) for slot in self.slots if slot.usable]
        ranked += [(slot, rank) for rank, slot in enumerate(self.spares, start=1)]
        # Daemon threads, unlike a thread pool, do not hold up the exit after Ctrl-C.
        threads = [
            threading.Thread(target=self._serve, args=(*each, work, finished), daemon=True)
            for each in ranked
        ]
        for thread in threads:
            thread.start()
        try:
            while count:
                meanwhile()
                served = any(thread.is_alive() for thread in threads)
                try:
                    # An untimed wait would sleep through a Ctrl-C that another thread received.
                    outcome = finished.get(timeout=0.2)
                except queue.Empty:
                    if not served:
                        raise WorkerLostError("calls that hang hold every worker") from None
                    continue
                if isinstance(outcome, BaseException):
                    raise outcome
                count -= 1
                yield outcome[0]
            for thread in threads:
                thread.join()
        finally:
            self.waiting.clear()

    def _serve(
        self,
        slot: Slot,
        spare_rank: int,
        work: Callable[[Any, Lane], Any],
        finished: queue.SimpleQueue[Any],
    ) -> None:
        while slot.usable and (turn := self._next_turn(slot, spare_rank)):
            lane, task = turn
            if task:
                lane.run(slot, *task)
                continue
            try:
                finished.put((work(self._lanes[lane], lane),))
            except BaseException as error:
                finished.put(error)
            with self.changed:
                del self._lanes[lane]
                self.changed.notify_all()

    def _next_turn(
        self, slot: Slot, spare_rank: int
    ) -> tuple[Lane, tuple[bytes, Future[Any]] | None] | None:
        """A new lane to steer, or else a task of another's to help with, or None at the end."""
        with self.changed:
            while self.waiting or (self._lanes and not spare_rank):
                if self.waiting and sum(lane.stalled for lane in self._lanes) >= spare_rank:
                    self._lanes[lane := Lane(self, slot)] = self.waiting.popleft()
                    return lane, None
                for lane in [] if spare_rank else self._lanes:
                    if task := lane.take():
                        return lane, task
                self.changed.wait(timeout=1)
        return None
