"""Check many claims, writing each result as it finishes."""

import importlib
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ..errors import WorkerLostError
from ..judge import search  # noqa: F401  (loaded before workers fork, so that they share it)
from ..judge.api import judge
from ..judge.job import Job, jobs_of
from ..judge.options import Options
from ..results import RESULTS_FILE, Result, Run, Verdict, load_run, save_run
from .fingerprint import fingerprint, versions
from .loading import Selection
from .workers import Workers

_MOST_CLAIMS_AT_ONCE = 64


def new_run(
    options: Options, scope: str, planned: int, origins: Mapping[str, Path | str], folder: Path
) -> Run:
    """A run with no results yet. Files are named relative to ``folder``, so that both can move."""
    return Run(
        seed=options.seed,
        profile=options.profile,
        complete=False,
        results=(),
        scope=scope,
        planned=planned,
        origins={
            id: os.path.relpath(origin.resolve(), folder.resolve())
            if isinstance(origin, Path)
            else origin
            for id, origin in origins.items()
        },
        versions=versions(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def with_result(run: Run, result: Result, digest: str, seconds: float) -> Run:
    results = sorted([*run.results, result], key=lambda each: (each.id, each.model or ""))
    return replace(
        run,
        results=tuple(results),
        complete=len(results) == run.planned,
        fingerprints=run.fingerprints | {result.label: digest},
        seconds=run.seconds | {result.label: round(seconds, 3)},
    )


class Session:
    """One run into one folder. `run` holds what has finished, also after an interruption."""

    def __init__(self, selection: Selection, options: Options, folder: Path, resume: bool) -> None:
        self.options, self.folder = options, folder
        jobs = jobs_of(selection.claims, options.profile)
        self.run = new_run(options, selection.scope, len(jobs), selection.origins, folder)
        self._digests = {job.label: fingerprint(job, options) for job in jobs}
        if resume and (folder / RESULTS_FILE).exists():
            self._reuse(load_run(folder))
        self.reused = len(self.run.results)
        self._pending = [job for job in jobs if job.label not in self.run.fingerprints]

    def _reuse(self, earlier: Run) -> None:
        for result in earlier.results:
            digest = earlier.fingerprints.get(result.label)
            # An error may have been the machine's, and a time budget buys more on a quiet one.
            settled = result.verdict not in (Verdict.ERROR, Verdict.INCONCLUSIVE)
            if settled and digest is not None and digest == self._digests.get(result.label):
                self.run = with_result(
                    self.run, result, digest, earlier.seconds.get(result.label, 0)
                )

    def check_all(self, workers: Workers, on_result: Callable[[Result], None]) -> None:
        texts: dict[str, str] = {}
        for result, seconds in _results(self._pending, self.options, workers):
            self.run = with_result(self.run, result, self._digests[result.label], seconds)
            save_run(self.run, self.folder, texts)
            on_result(result)


def _results(
    jobs: Iterable[Job], options: Options, workers: Workers
) -> Iterator[tuple[Result, float]]:
    """Each job's result and time, as they finish.

    A thread steers each claim, and only waits while the workers run its tasks. With one claim
    more than there are workers, they have work also while a claim decides its next step. A serial
    run has its thread too: Ctrl-C then meets a waiting main thread, and no claim can swallow it.
    """

    def timed(job: Job) -> tuple[Result, float]:
        start = time.perf_counter()
        return judge(job, options, workers.executor), time.perf_counter() - start

    waiting = deque(jobs)
    count = len(waiting)
    needs_statistics = any("delta" in job.claim.axes for job in waiting)
    finished: queue.SimpleQueue[tuple[Result, float] | BaseException] = queue.SimpleQueue()

    def steer() -> None:
        while True:
            try:
                job = waiting.popleft()
            except IndexError:
                return
            try:
                finished.put(timed(job))
            except WorkerLostError as error:
                finished.put(WorkerLostError(f"{error} while {job.label} was being checked"))
            except BaseException as error:
                finished.put(error)

    # Daemon threads, unlike a thread pool, do not hold up the exit after Ctrl-C.
    for _ in range(min(count, workers.count + bool(workers.executor), _MOST_CLAIMS_AT_ONCE)):
        threading.Thread(target=steer, daemon=True).start()
    try:
        if workers.executor and needs_statistics:
            # This takes a second, which is better spent while the workers search.
            importlib.import_module("statsmodels.stats.proportion")
        while count:
            try:
                # An untimed wait would sleep through a Ctrl-C that another thread received.
                outcome = finished.get(timeout=0.2)
            except queue.Empty:
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            count -= 1
            yield outcome
    finally:
        waiting.clear()
