"""The workers of a Dask cluster as slots."""

import logging
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

lazy from distributed import KilledWorker

from ..errors import EmcheckError, InputError, WorkerLostError
from .fingerprint import own_digest
from .inputs import INSTALLED, UNSEEN, inputs_read, keep_watching
from .slots import CrashError, Task, execute

_CONNECTION_SECONDS = 4
#: How long a cluster may be without workers, as when a nanny restarts the only one.
_EMPTY_SECONDS = 30
#: A worker's threads share its global generators, so their tasks take turns.
_TURN = threading.Lock()


@contextmanager
def cluster_slots(address: str) -> Iterator[list[DaskSlot]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask; install it with: pip install 'dask[distributed]'"
        ) from error
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        # Dask's table of versions that differ would bury a refusal, so it waits.
        with warnings.catch_warnings(record=True) as mismatches:
            client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=3 * _CONNECTION_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        # Dask reports versions without running any code of ours.
        reported: Any = client.get_versions()
        for worker, found in reported["workers"].items():
            _require_python(f"the worker {worker}", found["host"]["python"], _python())
        digests = client.run(own_digest, on_error="return")
        if strangers := [worker for worker, digest in digests.items() if digest != own_digest()]:
            raise InputError(f"the worker {strangers[0]} does not have this version of emcheck")
        for mismatch in mismatches:
            warnings.warn(mismatch.message, stacklevel=1)
        yield [DaskSlot(client) for _ in client.nthreads()]


def _python() -> str:
    return ".".join(map(str, sys.version_info[:3]))


def _require_python(worker: str, theirs: str, ours: str) -> None:
    """Claims travel as bytecode, which crashes any other minor version."""
    theirs, ours = (".".join(version.split(".")[:2]) for version in (theirs, ours))
    if theirs != ours:
        raise InputError(f"{worker} runs Python {theirs}, and this command runs Python {ours}")


def _execute_if_alike(python: str, digest: str, call: bytes) -> tuple[object, frozenset[str]]:
    """The result, and the inputs read. A worker may join after the cluster was checked."""
    try:
        _require_python("a worker that joined", _python(), python)
    except InputError as error:
        raise WorkerLostError(str(error)) from None
    if digest != own_digest():
        raise WorkerLostError("a worker that joined does not have this version of emcheck")
    with _TURN:
        keep_watching()
        value = execute(call)
        # The client cannot tell whether a file on this disk has changed.
        return value, frozenset(n if n.startswith(INSTALLED) else UNSEEN for n in inputs_read())


class DaskSlot:
    opened: frozenset[str] = frozenset()

    def __init__(self, client: Any) -> None:
        self.client, self.usable = client, True

    def run(self, task: Task) -> object:
        try:
            future = self.client.submit(
                _execute_if_alike, _python(), own_digest(), task.call, pure=False
            )
            value, self.opened = self._result(future, task)
            return value
        except KilledWorker as error:
            raise CrashError("each Dask worker that ran it crashed") from error
        except EmcheckError:
            raise
        except (Exception, CancelledError) as error:
            raise WorkerLostError(f"a worker failed with {error!r}") from error

    def _result(self, future: Any, task: Task) -> Any:
        staffed = time.monotonic()
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if self.client.nthreads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > _EMPTY_SECONDS:
                raise WorkerLostError("the Dask cluster has no workers left")
            try:
                task.supervise(None)
            except EmcheckError as reason:
                # Dask cannot stop a thread, so one that hangs is lost to the run.
                future.cancel()
                self.usable = isinstance(reason, CrashError)
                raise
