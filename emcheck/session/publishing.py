"""The last step of a run: ``results.json`` and the report."""

import inspect
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from pathlib import Path

import cloudpickle
import numpy as np
from threadpoolctl import threadpool_limits

from ..claims.paper import Collection, Paper
from ..errors import WorkerLostError
from ..figures import Figure
from ..report.verification import write_report
from ..results import Run, save_run, to_json
from ..results.outline import statement_of
from .workers import Workers


def publish(
    run: Run, folder: Path, workers: Workers, source: Collection, *, interrupted: bool = False
) -> None:
    """Save the run and draw its report, with a front page if its claims have a paper.

    The paper's figures take some seconds, which a run that was cut short does not wait for.
    """
    if source.paper:
        outline = source.paper.outline(source.claims)
        if not {claim.id for claim in source.claims} <= {result.id for result in run.results}:
            outline = replace(outline, unchecked={})
        finished = run.complete and not interrupted
        figures = figures_for(source.paper, run, workers) if finished else []
        run = replace(run, exhibits=to_json({"outline": outline, "figures": figures}))
    save_run(run, folder)
    write_report(run, folder)


def figures_for(paper: Paper, run: Run, workers: Workers) -> list[Figure]:
    """The figures that illustrate the statements which this run checked."""
    tasks = [
        cloudpickle.dumps((draw, tuple(about), results, run.seed))
        for draw, about in paper.figures.items()
        if (
            results := [result for result in run.results if statement_of(result.id, about) in about]
        )
    ]
    try:
        return list(workers.executor.map(_draw, tasks) if workers.executor else map(_draw, tasks))
    except BrokenExecutor as error:
        raise WorkerLostError("a worker died while the figures were computed") from error


def _draw(task: bytes) -> Figure:
    draw, about, results, seed = cloudpickle.loads(task)
    id = draw.__name__.replace("_", "-")
    # Each figure has its own stream, so that it is the same in any selection and on any worker.
    supplied = {"rng": np.random.default_rng(list(f"{id} {seed}".encode())), "results": results}
    with threadpool_limits(1):
        figure: Figure = draw(
            **{name: supplied[name] for name in inspect.signature(draw).parameters}
        )
    return replace(figure, id=id, about=about)
