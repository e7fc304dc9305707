"""The last step of a run: ``results.json`` and the report."""

from pathlib import Path

from ..results import Run, save_run
from .workers import Workers


def publish(run: Run, folder: Path, workers: Workers) -> None:
    save_run(run, folder)
