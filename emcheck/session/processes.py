"""A local worker that may crash or hang at no cost to any other.

Forking is safe only before threads start. So each slot has a keeper: a process with no threads,
which passes tasks to the worker, and starts a new worker when that one dies or is stopped.
"""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from types import FrameType
from typing import Any

from ..errors import EmcheckError, WorkerLostError
from .inputs import inputs_read, watch
from .slots import CrashError, Task, execute

_TICK = 0.25
_STOP = b""


def start_method() -> str:
    """Forked workers inherit the claims and the imports. Only Linux forks safely."""
    return "fork" if sys.platform == "linux" else "spawn"


class ProcessSlot:
    usable = True

    def __init__(self) -> None:
        context: Any = multiprocessing.get_context(start_method())
        self.opened: frozenset[str] = frozenset()
        #: The worker counts up for as long as it is not caught in one call of a claim.
        self._pulse = context.RawValue(ctypes.c_long)
        self._pipe, far_end = context.Pipe()
        self._keeper = context.Process(target=_keep, args=(far_end, self._pulse, start_method()))
        self._keeper.start()
        far_end.close()

    def run(self, task: Task) -> object:
        try:
            self._pipe.send((task.call, task.files))
            self._supervise(task)
            value, error, self.opened = self._pipe.recv()
        except (EOFError, OSError) as lost:
            raise WorkerLostError("a worker was killed from outside") from lost
        if error:
            raise error
        return value

    def _supervise(self, task: Task) -> None:
        # Ticks are counted, since a clock would run on while the whole command is suspended.
        pulse, silent_ticks = self._pulse.value, 0
        while not self._pipe.poll(_TICK):
            silent_ticks = silent_ticks + 1 if pulse == self._pulse.value else 0
            pulse = self._pulse.value
            try:
                task.supervise(silent_ticks * _TICK)
            except EmcheckError:
                self._pipe.send_bytes(_STOP)
                self._pipe.recv_bytes()
                raise

    def close(self) -> None:
        self._keeper.terminate()
        self._keeper.join()


def _keep(session: Connection, pulse: ctypes.c_long, method: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the session's to handle.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    context: Any = multiprocessing.get_context(method)
    parent = context.parent_process()
    worker = None
    try:
        while parent.sentinel not in wait([session, parent.sentinel]):
            if (task := session.recv_bytes()) == _STOP:
                continue  # The reply had crossed it.
            if worker is None or not worker.is_alive():
                pipe, far_end = context.Pipe()
                worker = context.Process(target=_work, args=(far_end, pulse))
                worker.start()
                far_end.close()
            reply = _reply_to(task, pipe, worker, [session, parent.sentinel])
            session.send_bytes(reply)
    except EOFError, OSError:
        pass  # The session has gone.
    finally:
        for child in multiprocessing.active_children():
            child.kill()
            child.join()


def _reply_to(task: bytes, pipe: Connection, worker: Any, interruptions: list[Any]) -> bytes:
    with suppress(EOFError, OSError):
        pipe.send_bytes(task)
        # A process that the claim started may hold the pipe open after the worker has died.
        while not (ready := wait([pipe, *interruptions], _TICK)) and worker.is_alive():
            pass
        if pipe in ready:
            return pipe.recv_bytes()
    worker.join(_TICK)
    worker.kill()
    worker.join()
    code = worker.exitcode
    cause = f"exit status {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"
    error = CrashError(f"the process that ran it crashed ({cause})")
    return pickle.dumps((None, error, frozenset()))


def _work(keeper: Connection, pulse: ctypes.c_long) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    watch()
    files: set[str] = set()
    threading.Thread(target=_beat, args=(threading.get_ident(), files, pulse), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            call, claim_files = keeper.recv()
            files.clear()
            files.update(claim_files)
            value, error = None, None
            try:
                value = execute(call)
            except EmcheckError as raised:
                error = raised
            except Exception as raised:
                error = WorkerLostError(f"a worker could not load its task: {raised!r}")
            with suppress(OSError):
                sys.stdout.flush()  # The worker ends by being killed.
            keeper.send((value, error, inputs_read()))


def _beat(thread: int, files: set[str], pulse: ctypes.c_long) -> None:
    """Code that hangs without releasing the GIL stops this thread, and so the pulse as well."""
    keeper = multiprocessing.parent_process()
    previous = None
    while keeper and keeper.is_alive():
        call = _outermost_call(sys._current_frames().get(thread), files)
        if call is None or call is not previous:
            pulse.value += 1
        previous = call
        time.sleep(_TICK)
    os._exit(1)


def _outermost_call(frame: FrameType | None, files: set[str]) -> FrameType | None:
    found = None
    while frame and frame.f_code is not _work.__code__:
        if frame.f_globals.get("__name__") == "numba.core.compiler":
            return None  # Compiling is slow only once, if it is let finish.
        if frame.f_code.co_filename in files:
            found = frame
        frame = frame.f_back
    return found
