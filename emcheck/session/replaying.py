"""Find a stored result among a folder's runs, and run its witness again."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..files import is_stream
from ..judge.job import jobs_of
from ..judge.options import Options
from ..judge.replay import Replay, replay
from ..results import RESULTS_FILE, Result, Run
from ..results.commands import replay_command
from ..results.merging import Entry, entries_of, short_source
from .folder import runs_in
from .loading import claims_from


def stored_as(id: str, runs: Iterable[Run]) -> list[tuple[Run, Entry]]:
    """The results that are shown as ``id``, or whose claim is ``id`` or a part of it."""
    found: list[tuple[Run, Entry]] = []
    for run in runs:
        for shown, entry in zip(run.results, entries_of(run), strict=True):
            if id not in (shown.id, entry.result.id) and not entry.result.id.startswith(f"{id}/"):
                continue
            # Runs with other budgets often hold the very same witness.
            alike = (run.seed, entry.key, entry.result.witness)
            if all(alike != (r.seed, e.key, e.result.witness) for r, e in found):
                found.append((run, entry))
    return found


def replay_commands(run: Run, results: Iterable[Result], folder: Path) -> dict[str, str]:
    """By label, the command that replays each witness, and no other of its id in ``folder``."""
    entries = {entry.result.label: entry for entry in entries_of(run)}
    wanted = [result for result in results if result.witness]
    if not wanted or is_stream(folder / RESULTS_FILE):
        return {}
    runs = runs_in(folder)
    return {
        result.label: replay_command(result, folder, _narrowing(run, entries[result.label], runs))
        for result in wanted
    }


def _narrowing(run: Run, entry: Entry, runs: Iterable[Run]) -> list[str]:
    rivals = stored_as(entry.result.id, runs)
    options = []
    if others := {other.source for _, other in rivals} - {entry.source}:
        short = short_source(entry.source)
        options += ["--from", entry.source if short in map(short_source, others) else short]
    if any(other.seed != run.seed for other, _ in rivals):
        options += ["--seed", str(run.seed)]
    return options


def replay_entry(run: Run, entry: Entry, folder: Path) -> Replay:
    result = entry.result
    jobs = jobs_of(claims_from(entry.origin, result.paper, folder), "thorough")
    for job in jobs:
        if job.label == result.label:
            return replay(job, result, Options(run.seed, run.profile))
    raise InputError(f"the claim {result.label} no longer exists")
