"""The last step of a run: ``results.json`` and the report."""

import importlib
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from pathlib import Path

from ..errors import WorkerLostError
from ..report.verification import write_report
from ..results import Run, save_run, to_json
from .workers import Workers


def publish(run: Run, folder: Path, workers: Workers, *, interrupted: bool = False) -> None:
    """Save the run and draw its report, with the paper's outline if it checked the catalogue.

    The paper's figures take some seconds, which a run that was cut short does not wait for.
    """
    if run.scope in ("catalogue", "selection"):
        paper = importlib.import_module("emcheck.theorems.exhibits")
        ids = {result.id for result in run.results}
        exhibits = {"outline": paper.outline(ids)}
        if run.complete and not interrupted:
            try:
                exhibits["figures"] = paper.figures(ids, run.seed, workers.executor)
            except BrokenExecutor as error:
                raise WorkerLostError("a worker died while the figures were computed") from error
        run = replace(run, exhibits=to_json(exhibits))
    save_run(run, folder)
    write_report(run, folder)
