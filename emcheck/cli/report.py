"""``emcheck report``."""

from pathlib import Path

import click

lazy from ..files import write_atomically
lazy from ..report.verification import render_report
lazy from ..results import RESULTS_FILE, load_run
lazy from ..session.folder import page_of


@click.command(short_help="Draw a report again from its results.")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def report(folder: Path) -> int:
    """Write DIR/index.html from DIR/results.json alone. No claim is run.

    In place of DIR, the results file of an earlier run gives that run's page.
    """
    page = page_of(folder if folder.is_file() else folder / RESULTS_FILE)
    write_atomically(page, render_report(load_run(folder)))
    click.echo(f"Report: {page}")
    return 0
