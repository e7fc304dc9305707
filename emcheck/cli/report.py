"""``emcheck report``."""

from pathlib import Path

import click


@click.command(short_help="Draw a report again from its results.")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def report(folder: Path) -> int:
    """Write DIR/index.html from DIR/results.json alone. No claim is run.

    In place of DIR, the results file of an earlier run gives that run's page.
    """
    from ..files import write_atomically
    from ..report.verification import render_report
    from ..results import RESULTS_FILE, load_run
    from ..session.folder import page_of

    page = page_of(folder if folder.is_file() else folder / RESULTS_FILE)
    write_atomically(page, render_report(load_run(folder)))
    click.echo(f"Report: {page}")
    return 0
