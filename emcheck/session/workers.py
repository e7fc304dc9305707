"""The executors that the command line offers: local processes, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from ..errors import InputError
from .fingerprint import own_digest

_CONNECTION_SECONDS = 4


@dataclass(frozen=True)
class Workers:
    """An executor and how many tasks it runs at once. No executor means this process."""

    executor: Executor | None = None
    count: int = 1


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def workers_for(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    if scheduler is not None:
        return _cluster(scheduler)
    count = jobs or available_cores()
    return nullcontext(Workers()) if count == 1 else _processes(count)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def follow() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def _processes(count: int) -> Iterator[Workers]:
    # Forked workers inherit the imports, and start at once. Only Linux forks safely.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, context, initializer=_serve_parent)
    try:
        # The first task forks every worker, and must do so before any thread starts.
        pool.submit(int).result()
        yield Workers(pool, count)
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown()


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask; install it with: pip install 'dask[distributed]'"
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=3 * _CONNECTION_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        digests = client.run(own_digest, on_error="return")
        if strangers := [worker for worker, digest in digests.items() if digest != own_digest()]:
            raise InputError(f"the worker {strangers[0]} does not have this version of emcheck")
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
