"""A folder of results, which any number of commands add to, also at the same time.

The latest run is ``results.json`` with ``index.html``. Each other one lies beside them, as
``results.NAME.json`` with ``index.NAME.html``, so that its relative paths still hold.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from ..errors import InputError
from ..files import (
    ensure_writable,
    is_ours,
    is_stream,
    prepare_output,
    read_output,
    remove_output,
    write_atomically,
)
from ..results import RESULTS_FILE, Result, Run, load_run
from ..results.merging import CheckKey, Entry, merged
from ..results.run import OtherRun
from ..results.serialising import dumps
from ..results.storage import parse_run, run_text

REPORT_FILE = "index.html"
_EARLIER = "results.*.seed-*.json"


def runs_in(place: Path) -> list[Run]:
    """Every run in a folder, the latest first, or the one in a file."""
    earlier = [load_run(file) for file in sorted(place.glob(_EARLIER)) if read_output(file, 1)]
    latest = [] if earlier and not (place / RESULTS_FILE).exists() else [load_run(place)]
    return latest + [run for run in earlier if run.name not in {each.name for each in latest}]


def page_of(results_file: Path) -> Path:
    """The page that belongs to a results file."""
    if not results_file.match(_EARLIER):
        return results_file.with_name(REPORT_FILE)
    return results_file.with_name(f"index.{_name_in(results_file)}.html")


def _name_in(results_file: Path) -> str:
    return results_file.stem.removeprefix("results.")


class Folder:
    """Raises `InputError` at once if ``path`` holds files of those names that are not ours."""

    def __init__(self, path: Path) -> None:
        self.path, self.results, self.page = path, path / RESULTS_FILE, path / REPORT_FILE
        #: The text that was last read or written, and its run, which is slow to parse again.
        self._known: tuple[bytes, Run | None] = (b"", None)
        #: By the id of a result: itself, so that the id stays taken, and its JSON.
        self._texts: dict[int, tuple[Result, str]] = {}
        ensure_writable(path)
        self._lock = FileLock(path / ".emcheck.lock")
        self._read(self.results)
        prepare_output(self.results, ours=True)
        prepare_output(self.page)

    def locked(self) -> AbstractContextManager[object]:
        return self._lock

    def stored(self, name: str) -> Run | None:
        with self.locked():
            latest = self._read(self.results)
            return latest if latest and latest.name == name else self._read(self._earlier(name))

    def add(self, plan: Run, fresh: Sequence[Entry], pending: set[CheckKey]) -> Run:
        """Merge a command's results into their run, and save it."""
        with self.locked():
            run = merged(self.stored(plan.name), plan, fresh, pending)
            # A pipe is read once, so it gets only the finished run.
            return run if is_stream(self.results) else self.save(run)

    def save(self, run: Run) -> Run:
        """Make ``run`` the latest. The lock must have been held since it was merged."""
        latest = self._read(self.results)
        if latest and latest.name != run.name:
            self._set_aside(latest)
        run = replace(run, others=self._others(run))
        self._texts = {
            id(result): self._texts.get(id(result)) or (result, dumps(result))
            for result in run.results
        }
        text = run_text(run, lambda result: self._texts[id(result)][1])
        self._known = text.encode(errors="backslashreplace"), run
        write_atomically(self.results, self._known[0], ours=True)
        remove_output(self._earlier(run.name), ours=True)
        return run

    def show(self, run: Run, page: str) -> None:
        """Write the page of the run that was just saved."""
        write_atomically(self.page, page)
        # Other pages link to it under a name that stays, whichever run is the latest.
        if run.others or page_of(self._earlier(run.name)).exists():
            write_atomically(page_of(self._earlier(run.name)), page)

    def _earlier(self, name: str) -> Path:
        return self.path / f"results.{name}.json"

    def _read(self, file: Path) -> Run | None:
        text = b"" if is_stream(file) else read_output(file)
        if text and text != self._known[0]:
            try:
                self._known = text, parse_run(text, file)
            except InputError as error:
                raise InputError(
                    f"{error}. It will not be overwritten; move it, or choose another folder"
                ) from error
        return self._known[1] if text else None

    def _set_aside(self, latest: Run) -> None:
        text, file = self._known[0], self._earlier(latest.name)
        self._read(file)  # Refuses a stranger's file of that name.
        write_atomically(file, text, ours=True)
        if is_ours(self.page):
            write_atomically(page_of(file), read_output(self.page))
            remove_output(self.page)

    def _others(self, run: Run) -> tuple[OtherRun, ...]:
        return tuple(
            OtherRun(_name_in(file).replace(".seed-", ", seed "), page_of(file).name)
            for file in sorted(self.path.glob(_EARLIER))
            if _name_in(file) != run.name and page_of(file).exists()
        )
