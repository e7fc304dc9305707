"""What ``verify`` and ``audit`` share: their options, the run, and the closing table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from ..errors import WorkerLostError
from ..judge.options import DEFAULT_SEED, PROFILES, Options
lazy from ..results import Run
lazy from ..results.text import describe, natural_order
lazy from ..session.loading import Selection
lazy from ..session.replaying import replay_commands
lazy from ..session.running import Session
lazy from ..session.workers import workers_for
lazy from .progress import Progress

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
        help="The folder that the results are added to, with their report.",
    ),
    click.option(
        "--resume",
        is_flag=True,
        help="Keep the results in DIR whose files and options are unchanged.",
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


paper_option = click.option(
    "--paper",
    metavar="NAME",
    help="The paper in the catalogue that the IDs belong to.  [default: wu2016]",
)


def run_options[Command: Callable[..., Any]](command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def check_and_report(
    selection: Selection,
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    versions: Mapping[str, str] | None = None,
    afterwards: Callable[[Run], Run | None] | None = None,
    **chosen: Any,
) -> int:
    """Run the claims, write the report, print the verdicts, and give the exit status.

    The run also records ``versions``. ``afterwards`` may amend this command's results before
    they are drawn.
    """
    options = Options(**chosen)
    session = Session(selection, options, out, resume, versions or {})
    publisher, running = session.publisher, list[tuple[str, float]]()
    console = Console(highlight=False, markup=False, emoji=False)
    try:
        with workers_for(jobs, scheduler, session.jobs) as workers:
            reused = f", {session.reused} kept from the last run" if resume else ""
            console.print(
                f"Checks: {session.planned}{reused}. Seed {options.seed}, "
                f"profile {options.profile}, workers: {workers.count}.",
                soft_wrap=True,
            )
            with Progress(session.reused, session.planned) as progress:

                def meanwhile() -> None:
                    running[:] = [(job.label, seconds) for job, seconds in workers.running()]
                    progress.name_slow_checks(running)

                session.check_all(workers, progress.advance, meanwhile)
                running.clear()
                if afterwards:
                    publisher.amend(afterwards)
                publisher.publish(selection.source, workers)
    except (KeyboardInterrupt, WorkerLostError) as error:
        done = len(publisher.entries)
        if done > session.reused:
            publisher.publish(selection.source, None, interrupted=True)
        labels = ", ".join(label for label, _ in running[:8])
        cause = (str(error) or "interrupted") + (f" while checking {labels}" if labels else "")
        kept = f"{done} of {session.planned} results are kept in {out}; --resume goes on from there"
        click.echo(f"emcheck: {cause}. {kept if done else 'Nothing was written'}.", err=True)
        raise click.exceptions.Exit(130 if isinstance(error, KeyboardInterrupt) else 1) from error
    run = publisher.run
    _print_verdicts(console, run, out)
    return int(not all(result.as_expected for result in run.results))


def _print_verdicts(console: Console, run: Run, folder: Path) -> None:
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

    shown = [result for result in run.results if not result.as_expected or len(run.results) <= 5]
    commands = replay_commands(run, shown, folder)
    for result in shown:
        lines = [describe(result)]
        if result.label in commands:
            lines.append(f"  {'replay:':<14}{commands[result.label]}")
        if result.certificate:
            lines.append(f"  {'certificate:':<14}{folder / result.certificate}")
        console.print("\n" + "\n".join(lines), soft_wrap=True)
    counts = Counter(result.verdict.value for result in run.results)
    surprises = sum(not result.as_expected for result in run.results)
    console.print(
        f"\n{', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}; "
        + (f"{surprises} not as expected." if surprises else "all as expected.")
        + f"\nReport: {folder / 'index.html'}",
        soft_wrap=True,
    )
