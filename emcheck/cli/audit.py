"""``emcheck audit``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from .checking import check_and_report, run_options

if TYPE_CHECKING:
    from ..results import Run


@click.command(short_help="Check an EM implementation against the laws of EM.")
@click.argument("implementation", metavar="sklearn|hmmlearn|emcheck|MODULE:OBJECT")
@click.option("--law", "ids", multiple=True, metavar="ID", help="Only this law. May be repeated.")
@click.option(
    "--known",
    multiple=True,
    metavar="ID=REASON",
    help="Expect this law, or ID[MODEL], to be refuted. May be repeated.",
)
@run_options
def audit(
    implementation: str, ids: tuple[str, ...], known: tuple[str, ...], out: Path, **options: Any
) -> int:
    """Check an EM implementation against the laws of EM, and write a script for each failure.

    OBJECT is an adapter, or a class with the interface of scikit-learn's GaussianMixture. MODULE
    is looked for in the current folder first. The exit status is 0 if every law is supported or
    fails as --known says, 1 if one does not, and 2 for bad usage or input.
    """
    from ..audit import laws
    from ..audit.checks import LAWS, NEEDS
    from ..audit.reproducers import write_reproducers
    from ..audit.targets import Target
    from ..session.loading import AUDIT, Selection, send_by_value, with_id

    target, loaded_before = Target.named(implementation), set(sys.modules)
    claims = laws(target.load(), known=dict(entry.partition("=")[::2] for entry in known))
    send_by_value(set(sys.modules) - loaded_before, target.folder.resolve())
    unchecked = [law for law in LAWS if not (ids or with_id(claims, law.id))]
    if strangers := [id for id in ids if not with_id(claims, id)]:
        available = ", ".join(claim.id for claim in claims)
        raise InputError(f"this audit has no law {strangers[0]!r}; its laws are {available}")
    claims = list(dict.fromkeys(claim for id in ids for claim in with_id(claims, id))) or claims

    def afterwards(run: "Run") -> None:
        if scripts := write_reproducers(target, claims, run, out):
            click.echo(f"Reproducers: {len(scripts)} in {scripts[0].parent}")
        for law in unchecked:
            needs = " or ".join(NEEDS[law.id])
            click.echo(f"Not checked: {law.id}, which needs the adapter's {needs}.")

    origins = dict.fromkeys((claim.id for claim in claims), AUDIT + target.text_from(out))
    selection = Selection(claims, "audit", {**origins})
    return check_and_report(
        selection, out, versions=target.versions(), afterwards=afterwards, **options
    )
