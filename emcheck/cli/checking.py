"""What ``verify`` and ``audit`` share: options, the progress bar and the closing table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..errors import WorkerLostError
from ..files import ensure_writable
from ..judge.options import DEFAULT_SEED, PROFILES, Options

if TYPE_CHECKING:
    from rich.console import Console

    from ..results import Run
    from ..session.loading import Selection

Command = TypeVar("Command", bound=Callable[..., Any])

_POSITIVE = click.FloatRange(min=0, min_open=True)
_OPTIONS = [
    click.option("--seed", default=DEFAULT_SEED, show_default=True, help="Fixes every result."),
    click.option(
        "--profile",
        type=click.Choice(list(PROFILES)),
        default="default",
        help="How much to search.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Worker processes.  [default: all cores]",
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."
    ),
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        default="reports",
        show_default=True,
        metavar="DIR",
        help="Where results.json and index.html go.",
    ),
    click.option(
        "--resume",
        is_flag=True,
        help="Keep the results in DIR whose claims and options are unchanged.",
    ),
    click.option(
        "--max-seconds", type=_POSITIVE, metavar="S", help="A time budget for each claim."
    ),
    click.option(
        "--max-replicates",
        type=click.IntRange(min=1),
        metavar="N",
        help="A budget of replicates for each claim.",
    ),
]
_COLOURS = {"supported": "green", "refuted": "red", "error": "magenta"}


def run_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def check_and_report(
    selection: "Selection",
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    versions: Mapping[str, str] | None = None,
    afterwards: "Callable[[Run], None] | None" = None,
    **chosen: Any,
) -> int:
    """Run the claims, write the report, print the verdicts, and give the exit status.

    The run also records ``versions``, and is given to ``afterwards`` once it is complete.
    """
    from rich import progress
    from rich.console import Console

    from ..session.publishing import publish
    from ..session.running import Session
    from ..session.workers import Workers, workers_for

    options = Options(**chosen)
    ensure_writable(out)
    session = Session(selection, options, out, resume)
    session.run = replace(session.run, versions={**session.run.versions, **(versions or {})})
    console, errors = Console(highlight=False, markup=False, emoji=False), Console(stderr=True)
    columns = (progress.SpinnerColumn(), progress.BarColumn(), progress.MofNCompleteColumn())
    bar = progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=errors,
        transient=True,
        refresh_per_second=4,
        disable=not errors.is_terminal,
    )
    task = bar.add_task("", total=session.run.planned, completed=session.reused)
    try:
        with workers_for(jobs, scheduler) as workers, bar:
            reused = f", {session.reused} kept from the last run" * resume
            console.print(
                f"Checks: {session.run.planned}{reused}. Seed {options.seed}, "
                f"profile {options.profile}, workers: {workers.count}."
            )
            session.check_all(workers, lambda _: bar.advance(task))
            publish(session.run, out, workers, selection.source)
    except (KeyboardInterrupt, WorkerLostError) as error:
        done = len(session.run.results)
        if done > session.reused:
            publish(session.run, out, Workers(), selection.source, interrupted=True)
        kept = (
            f"{done} of {session.run.planned} results are kept in {out}; --resume goes on from "
            "there"
        )
        click.echo(
            f"emcheck: {str(error) or 'interrupted'}. {kept if done else 'Nothing was written'}.",
            err=True,
        )
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    _print_verdicts(console, session.run, out)
    if afterwards:
        afterwards(session.run)
    return int(not all(result.as_expected for result in session.run.results))


def _print_verdicts(console: "Console", run: "Run", folder: Path) -> None:
    from rich.table import Table
    from rich.text import Text

    from ..results.text import describe, natural_order, replay_command

    rows = defaultdict(list)
    for result in sorted(run.results, key=lambda result: natural_order(result.id)):
        rows[result.id, result.verdict, result.expected].append(result.model or "")
    table = Table(box=None, pad_edge=False)
    for heading in ("Claim", "Model", "Verdict"):
        table.add_column(heading, overflow="fold")
    for (id, verdict, expected), models in rows.items():
        remark = "" if verdict == expected == "supported" else ", as expected"
        remark = remark if verdict == expected else f", expected {expected}"
        cell = Text.assemble((verdict.value, _COLOURS.get(verdict, "yellow")), remark)
        table.add_row(
            Text(id), Text(models[0] if len(models) == 1 else f"{len(models)} models"), cell
        )
    console.print(table)

    for result in run.results:
        if not result.as_expected or len(run.results) <= 5:
            replay = f"\n  {'replay:':<14}{replay_command(result, folder)}" * bool(result.witness)
            console.print(f"\n{describe(result)}{replay}", soft_wrap=True)
    counts = Counter(result.verdict.value for result in run.results)
    surprises = sum(not result.as_expected for result in run.results)
    console.print(
        f"\n{', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}; "
        + (f"{surprises} not as expected." if surprises else "all as expected.")
        + f"\nReport: {folder / 'index.html'}",
        soft_wrap=True,
    )
