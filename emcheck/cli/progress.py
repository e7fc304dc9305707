"""How far a run has come: a bar on a terminal, and lines where the output is piped."""

import os
import sys
import time
from typing import Any

import click
from rich import progress
from rich.console import Console

from ..results import Result

#: A claim that has run for this many seconds is named, and then at the longer interval.
_NOTICE_SECONDS = 10
_REPEAT_SECONDS = 60


class Progress:
    """Counts finished checks, and names those that take long, which may be hanging."""

    def __init__(self, done: int, planned: int) -> None:
        self.done, self.planned = done, planned
        errors = Console(stderr=True)
        self.piped = not (errors.is_terminal and sys.stdout.isatty())
        self.bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=errors,
            transient=True,
            refresh_per_second=4,
            disable=self.piped,
        )
        self.task = self.bar.add_task("", total=planned, completed=done)
        self.named: dict[str, float] = {}

    def __enter__(self) -> Progress:
        self.bar.start()
        return self

    def __exit__(self, *_: Any) -> None:
        if not self.piped:  # Older versions of rich print an empty line even so.
            self.bar.stop()

    def advance(self, result: Result, seconds: float) -> None:
        self.done += 1
        self.bar.advance(self.task)
        self._line(f"{result.label}: {result.verdict} ({seconds:.1f} s)")

    def name_slow_checks(self, running: list[tuple[str, float]]) -> None:
        """``running`` has the label of each check in progress, and its seconds so far."""
        slow = [(label, seconds) for label, seconds in running if seconds > _NOTICE_SECONDS]
        self.bar.update(self.task, description=", ".join(label for label, _ in slow))
        for label, seconds in slow:
            if time.monotonic() >= self.named.get(label, 0):
                self.named[label] = time.monotonic() + _REPEAT_SECONDS
                self._line(f"still checking {label} ({seconds:.0f} s)")

    def _line(self, text: str) -> None:
        if not self.piped:
            return
        try:
            click.echo(f"[{self.done}/{self.planned}] {text}")
        except BrokenPipeError:
            # The reader has left, as `head` does. The run goes on, for its report.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
