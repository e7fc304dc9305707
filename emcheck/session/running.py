"""Check many claims, saving each result as it finishes."""

import importlib
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import ClaimError
from ..judge import search  # noqa: F401  (loaded before workers fork, so that they share it)
from ..judge.api import judge
from ..judge.job import Job, jobs_of
from ..judge.options import Options
from ..judge.packing import UnsendableError
from ..results import Result, Run, Verdict
from ..results.merging import CheckKey, Entry, entries_of
from .fingerprint import Fingerprints
from .folder import Folder
from .loading import Selection
from .publishing import Publisher
from .slots import CrashError, OverranError
from .workers import Lane, Workers


def judge_in(lane: Lane, job: Job, options: Options) -> Result:
    """Judge a claim on a lane's workers. A crash or a hang becomes its verdict."""
    functions = [job.claim.function, job.family and job.family.build]
    codes = [getattr(function, "__code__", None) for function in functions]
    lane.files = frozenset(code.co_filename for code in codes if code)
    lane.max_seconds = options.max_seconds
    result = None
    # One forked worker is quickest alone, and can keep values that cannot be pickled.
    if not lane.forked or lane.workers.count > 1:
        with suppress(UnsendableError):
            result = judge(job, options, lane)
    if result is None:
        try:
            result = lane.call(judge, job, options)
        except ClaimError:
            # The lane now refuses every task with this error, which the judge puts into words.
            result = judge(job, options, lane)
    if isinstance(lane.failure, OverranError):
        return replace(result, verdict=Verdict.INCONCLUSIVE, summary=str(lane.failure), fault=None)
    return result


class Session:
    """One selection of claims, checked into one folder. Make it just after they are loaded."""

    def __init__(
        self,
        selection: Selection,
        options: Options,
        path: Path,
        resume: bool,
        versions: Mapping[str, str],
    ) -> None:
        self.selection, self.options = selection, options
        self._origins = selection.origins_from(path)
        jobs = jobs_of(selection.claims, options.profile)
        self._fingerprints = Fingerprints(path, jobs, selection.files)
        self.publisher = Publisher(
            Folder(path), options, selection.scope, selection.subject_from(path)
        )
        plan = self.publisher.plan
        self.publisher.plan = replace(plan, versions={**plan.versions, **versions})
        self.planned = len(jobs)
        self.publisher.pending = set(map(self._key, jobs))
        if resume and (stored := self.publisher.folder.stored(plan.name)):
            self._reuse(jobs, stored)
        self.reused = len(self.publisher.entries)
        #: The jobs that are left to check.
        self.jobs = [job for job in jobs if self._key(job) in self.publisher.pending]

    def _key(self, job: Job) -> CheckKey:
        return self._origins.get(job.claim.id, self.selection.paper), job.claim.id, job.model

    def _reuse(self, jobs: list[Job], stored: Run) -> None:
        earlier = {entry.key: entry for entry in entries_of(stored)}
        for job in jobs:
            entry = earlier.get(self._key(job))
            # An error may have been the machine's, and a time budget buys more on a quiet one.
            if entry is None or entry.result.verdict in (Verdict.ERROR, Verdict.INCONCLUSIVE):
                continue
            inputs = self._fingerprints.inputs(entry.origin, entry.inputs)
            if entry.fingerprint == self._fingerprints.of(job, inputs):
                self.publisher.add(replace(entry, provenance=None), job.claim.certificate)

    def check_all(
        self,
        workers: Workers,
        on_result: Callable[[Result, float], None],
        meanwhile: Callable[[], None],
    ) -> None:
        def check(job: Job, lane: Lane) -> tuple[Job, Lane, Result, float]:
            result = judge_in(lane, job, self.options)
            return job, lane, result, time.monotonic() - lane.started

        steered_here = workers.count > 1 and any("delta" in job.claim.axes for job in self.jobs)

        def idle() -> None:
            meanwhile()
            self.publisher.save_if_due()
            if steered_here:  # This takes a second, which is best spent while the workers search.
                importlib.import_module("statsmodels.stats.proportion")

        suspects = []
        for job, lane, result, seconds in workers.each(self.jobs, check, idle):
            if isinstance(lane.failure, CrashError) and not workers.isolated:
                suspects.append(job)
            else:
                self._record(job, lane, result, seconds)
                on_result(result, seconds)
        # A neighbour may have brought the worker down, so each of these gets a turn alone.
        for job in suspects:
            ((_, lane, result, seconds),) = workers.each([job], check, idle)
            self._record(job, lane, result, seconds)
            on_result(result, seconds)
        self.publisher.save()

    def _record(self, job: Job, lane: Lane, result: Result, seconds: float) -> None:
        origin = self._origins.get(job.claim.id)
        result = result if origin else replace(result, paper=self.selection.paper)
        inputs = self._fingerprints.inputs(origin, self._fingerprints.names(lane.opened))
        entry = Entry(result, origin, seconds, self._fingerprints.of(job, inputs), inputs)
        self.publisher.add(entry, job.claim.certificate)
        self.publisher.save_if_due()
