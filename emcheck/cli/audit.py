"""``emcheck audit``."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from .checking import check_and_report, run_options
lazy from ..audit.reproducers import with_reproducers
lazy from ..audit.suite import plan
lazy from ..audit.targets import Target
lazy from ..results import Run
lazy from ..results.run import Unchecked
lazy from ..session.loading import AUDIT, Selection, send_by_value, with_id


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

    OBJECT is an adapter, an emcheck.Model, a class with the interface of scikit-learn's
    GaussianMixture, or one of hmmlearn's, such as hmmlearn.hmm:GaussianHMM. MODULE is looked for in
    the current folder first. The exit status is 0 if every law is supported or fails as --known
    says, 1 if one does not, and 2 for bad usage or input.
    """
    target, loaded_before = Target.named(implementation), set(sys.modules)
    laws, unchecked = plan(target.load(), dict(entry.partition("=")[::2] for entry in known))
    send_by_value(set(sys.modules) - loaded_before, target.folder.resolve())
    for id in (id for id in ids if not with_id(laws, id)):
        available = "its laws are " + ", ".join(law.id for law in laws)
        reason = next((law.reason for law in unchecked if law.id == id), available)
        raise InputError(f"this audit has no law {id!r}; {reason}")
    claims = list(dict.fromkeys(claim for id in ids for claim in with_id(laws, id))) or laws
    left_out = [Unchecked(c.id, c.title, "it was not selected") for c in laws if c not in claims]
    scripts: list[Path] = []

    def afterwards(run: Run) -> Run:
        run = with_reproducers(target, claims, run, out)
        scripts.extend(out / result.reproducer for result in run.results if result.reproducer)
        return replace(run, unchecked=(*left_out, *unchecked))

    origins = dict.fromkeys((claim.id for claim in claims), AUDIT + target.text_from(out))
    selection = Selection(claims, "audit", {**origins})
    status = check_and_report(
        selection, out, versions=target.versions(), afterwards=afterwards, **options
    )
    if scripts:
        click.echo(f"Reproducers: {len(scripts)} in {scripts[0].parent}")
    for reason in () if ids else dict.fromkeys(law.reason for law in unchecked):
        names = ", ".join(law.id for law in unchecked if law.reason == reason)
        click.echo(f"Not checked: {names} ({reason}).")
    return status
