"""``emcheck list``."""

import click

from .checking import paper_option
lazy from ..results.text import natural_order
lazy from ..session.loading import select


@click.command("list", short_help="Show the claims in the catalogue, or in a file.")
@click.argument("targets", nargs=-1, metavar="[ID or FILE]...")
@paper_option
def list_claims(targets: tuple[str, ...], paper: str | None) -> None:
    """Show each claim's id, kind, expected verdict and title, without checking it."""
    claims = [
        claim
        for part in select(targets, paper)
        for claim in sorted(part.claims, key=lambda claim: natural_order(claim.id))
    ]
    width = max(len(claim.id) for claim in claims)
    click.echo(f"{'Claim':<{width}}  {'Kind':<16}  {'Expected':<9}  Title")
    for claim in claims:
        models = [family.name for family in claim.models] or [""]
        expected = "/".join(sorted({claim.expected(model) for model in models}))
        click.echo(f"{claim.id:<{width}}  {claim.kind:<16}  {expected:<9}  {claim.title}".rstrip())
