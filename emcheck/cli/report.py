"""``emcheck report``."""

from pathlib import Path

import click


@click.command(short_help="Draw a report again from its results.")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def report(folder: Path) -> int:
    """Write DIR/index.html from DIR/results.json alone. No claim is run."""
    from ..report.verification import write_report
    from ..results import load_run

    page = write_report(load_run(folder), folder.parent if folder.is_file() else folder)
    click.echo(f"Report: {page}")
    return 0
