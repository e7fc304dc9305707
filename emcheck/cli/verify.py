"""``emcheck verify``."""

from typing import Any

import click

from .checking import check_and_report, run_options


@click.command(short_help="Check the catalogue, or your own claims, and write a report.")
@click.argument("targets", nargs=-1, metavar="[ID or FILE]...")
@run_options
def verify(targets: tuple[str, ...], **options: Any) -> int:
    """Check the whole catalogue, the claims with the given IDs, or those in a Python FILE.

    An ID selects its ID/part claims too. The exit status is 0 if every verdict is the expected
    one, 1 if one is not, and 2 for bad usage or input.
    """
    from ..session.loading import select

    return check_and_report(select(targets), **options)
