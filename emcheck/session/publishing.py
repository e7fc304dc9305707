"""What a command writes: each result as it finishes, and at the end the report."""

import hashlib
import pickle
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..claims import paper as papers
from ..errors import ClaimError, InputError
from ..figures import Figure
from ..files import write_atomically
from ..judge.job import jobs_of
from ..judge.options import Options
from ..judge.packing import pack
from ..results import Run, Verdict, to_json
from ..results.merging import CheckKey, Entry, merged
from ..results.outline import statement_of
from ..signatures import parameters_of
from .fingerprint import versions
from .folder import Folder
from .workers import Lane, Workers
lazy from ..report.verification import render_report

Draw = Callable[..., Figure]

#: A save that takes more seconds than this may wait for further results.
_QUICK_SAVE = 0.01


class Publisher:
    """One command's results on one subject, on their way into a folder."""

    def __init__(self, folder: Folder, options: Options, scope: str, subject: str) -> None:
        self.folder = folder
        self.plan = Run(
            seed=options.seed,
            profile=options.profile,
            complete=False,
            results=(),
            scope=scope,
            subject=subject,
            max_seconds=options.max_seconds,
            max_replicates=options.max_replicates,
            versions=versions(),
            started=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        self.entries: list[Entry] = []
        self.pending: set[CheckKey] = set()
        self._saved, self._next_save = 0, 0.0

    @property
    def run(self) -> Run:
        """This command's results alone."""
        return merged(None, self.plan, self.entries, self.pending)

    def add(self, entry: Entry, certificate: Path | None) -> None:
        """Take a result, and the script that confirms it if it is a refutation."""
        if certificate and entry.result.verdict == Verdict.REFUTED:
            entry = replace(
                entry, result=replace(entry.result, certificate=self._ship(certificate))
            )
        self.entries.append(entry)
        self.pending.discard(entry.key)

    def amend(self, change: Callable[[Run], Run | None]) -> None:
        """Let ``change`` write files beside this command's results, and note them in those."""
        with self.folder.locked():
            if run := change(self.run):
                results = {result.label: result for result in run.results}
                self.entries = [replace(e, result=results[e.result.label]) for e in self.entries]
                self.plan = replace(self.plan, unchecked=run.unchecked)

    def save(self) -> Run:
        return self.folder.add(self.plan, self.entries, self.pending)

    def save_if_due(self) -> None:
        """Rewriting a large run after each of many quick claims would take quadratic time."""
        if len(self.entries) > self._saved and time.monotonic() >= self._next_save:
            start = time.thread_time()
            self.save()
            seconds = time.thread_time() - start
            self._saved = len(self.entries)
            self._next_save = time.monotonic() + (30 * seconds if seconds > _QUICK_SAVE else 0)

    def publish(
        self, source: papers.Collection, workers: Workers | None, *, interrupted: bool = False
    ) -> Run:
        """Save the run and draw its report, with a front page if its claims have a paper.

        The paper's figures take some seconds, which a run that was cut short does not wait for.
        """
        figures = source.paper.figures if source.paper else {}
        outdated = {
            draw: about
            for draw, about in figures.items()
            if any(statement_of(entry.result.id, about) in about for entry in self.entries)
        }
        drawn: dict[str, Figure | ClaimError] = {}
        if outdated and not self.pending and not interrupted:
            drawn = _figures(outdated.items(), self.save(), workers)
        with self.folder.locked():
            run = merged(self.folder.stored(self.plan.name), self.plan, self.entries, self.pending)
            kept = {figure["id"]: figure for figure in run.exhibits.get("figures", ())}
            shown = [(drawn if draw in outdated else kept).get(_id_of(draw)) for draw in figures]
            run = _with_front_page(run, source, [f for f in shown if isinstance(f, Figure | dict)])
            run = self.folder.save(run)
            self.folder.show(run, render_report(run))
        for id, figure in drawn.items():
            if isinstance(figure, ClaimError):
                raise InputError(f"the report lacks the figure {id}, which failed: {figure}")
        return run

    def _ship(self, script: Path) -> str:
        try:
            text = script.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the certificate {script}: {error.strerror}") from error
        # Named by its content, so that each result in the folder keeps the script it came with.
        name = f"certificates/{script.stem}-{hashlib.sha256(text).hexdigest()[:8]}.py"
        with self.folder.locked():
            write_atomically(self.folder.path / name, text, ours=True)
        return name


def _with_front_page(run: Run, source: papers.Collection, figures: list[Any]) -> Run:
    if source.paper is None:
        return run
    jobs = jobs_of(source.claims, run.profile)
    outline = source.paper.outline(list(dict.fromkeys(job.claim for job in jobs)))
    if not {job.label for job in jobs} <= {result.label for result in run.results}:
        outline = replace(outline, unchecked={})
    elif source.name:
        run = replace(run, scope="catalogue")
    return replace(run, exhibits=to_json({"outline": outline, "figures": figures}))


def _id_of(draw: Draw) -> str:
    return draw.__name__.replace("_", "-")


def _figures(
    wanted: Iterable[tuple[Draw, Collection[str]]], run: Run, workers: Workers | None
) -> dict[str, Figure | ClaimError]:
    def compute(
        figure: tuple[Draw, Collection[str]], lane: Lane | None = None
    ) -> tuple[str, Figure | ClaimError]:
        draw, about = figure
        results = [result for result in run.results if statement_of(result.id, about) in about]
        try:
            task = pack((draw, tuple(about), results, run.seed), forked=False)
            return _id_of(draw), lane.call(_draw, task) if lane else _draw(task)
        except ClaimError as error:
            return _id_of(draw), error
        except Exception as error:
            return _id_of(draw), ClaimError(f"{type(error).__name__}: {error}")

    return dict(workers.each(wanted, compute) if workers else map(compute, wanted))


def _draw(task: bytes) -> Figure:
    draw, about, results, seed = pickle.loads(task)
    id = _id_of(draw)
    # Each figure has its own stream, so that it is the same in any selection and on any worker.
    supplied = {"rng": np.random.default_rng(list(f"{id} {seed}".encode())), "results": results}
    with threadpool_limits(1):
        figure: Figure = draw(**{name: supplied[name] for name in parameters_of(draw)})
    return replace(figure, id=id, about=about)
