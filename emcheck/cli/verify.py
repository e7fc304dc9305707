"""``emcheck verify``."""

from typing import Any

import click

from .checking import check_and_report, paper_option, run_options
lazy from ..session.loading import select


@click.command(short_help="Check the catalogue, or your own claims, and write a report.")
@click.argument("targets", nargs=-1, metavar="[ID or FILE]...")
@paper_option
@run_options
def verify(targets: tuple[str, ...], paper: str | None, **options: Any) -> int:
    """Check a paper of the catalogue, its claims with the given IDs, or those in a Python FILE.

    An ID selects its ID/part claims too. The exit status is 0 if every verdict is the expected
    one, 1 if one is not, and 2 for bad usage or input.
    """
    return max(check_and_report(part, **options) for part in select(targets, paper))
