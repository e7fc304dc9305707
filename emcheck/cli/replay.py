"""``emcheck replay``."""

from pathlib import Path

import click

from ..errors import InputError
lazy from ..judge.replay import Replay
lazy from ..results import Result, Run
lazy from ..results.merging import Entry, short_source
lazy from ..results.text import format_case, format_coverage, format_sides
lazy from ..session.folder import runs_in
lazy from ..session.replaying import replay_entry, stored_as


@click.command(short_help="Run a stored witness again, and print both sides.")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("id")
@click.option("--model", help="Only this model's witness.")
@click.option("--seed", type=int, help="Only the witness that this seed found.")
@click.option("--from", "source", metavar="NAME", help="Only this paper's, file's or target's.")
def replay(folder: Path, id: str, model: str | None, seed: int | None, source: str | None) -> int:
    """Run the witnesses of ID, and of its parts, that any run in DIR holds.

    A claim from a Python file is loaded from that file, as it is now. The exit status is 0 if
    every witness reproduces, and 1 if one does not.
    """
    named = [
        (run, entry)
        for run, entry in stored_as(id, runs_in(folder))
        if model in (None, entry.result.model)
        and seed in (None, run.seed)
        and source in (None, entry.source, short_source(entry.source), Path(entry.source).name)
    ]
    if not named:
        given = {" on": model, " with seed": seed, " from": source}
        wanted = "".join(f"{words} {value}" for words, value in given.items() if value is not None)
        raise InputError(f"{folder} has no result for {id}{wanted}")
    if not (stored := [(run, entry) for run, entry in named if entry.result.witness]):
        raise InputError(f"{id} is {named[0][1].result.verdict}, and has no witness to replay")
    several = len({_place(*each) for each in named}) > 1
    status = 0
    for run, entry in stored:
        label = f"{entry.result.label} ({_place(run, entry)})" if several else entry.result.label
        try:
            outcome = replay_entry(run, entry, folder.parent if folder.is_file() else folder)
        except InputError as error:
            if not several:
                raise
            click.echo(f"emcheck: {label}: {error}", err=True)
            status = 2
        else:
            click.echo(_describe(label, entry.result, outcome))
            status = max(status, int(not outcome.reproduces))
    return status


def _place(run: Run, entry: Entry) -> str:
    return f"{short_source(entry.source)}, seed {run.seed}"


def _describe(label: str, stored: Result, outcome: Replay) -> str:
    assert stored.witness is not None
    verdict = "reproduces" if outcome.reproduces else "does not reproduce"
    verdict += ", with other values than were stored" * (outcome.reproduces > outcome.identical)
    rows = [("case", format_case(stored.witness.parameters))]
    if outcome.fault:
        rows.append(("error", f"{outcome.fault.location}: {outcome.fault.message}"))
    elif outcome.witness is None or outcome.witness.left is None:
        rows.append(("sides", "none: a premise now excludes this case"))
    else:
        rows.append(("sides", format_sides(outcome.witness)))
    if stored.kind == "up_to_constant":
        rows.append(("note", "the right side is the shape times 1000, the largest constant tried"))
    if outcome.coverage:
        rows.append(("coverage", format_coverage(outcome.coverage)))
    lines = (f"  {heading + ':':<10}{text}" for heading, text in rows)
    return "\n".join([f"{label}: the witness {verdict}", *lines])
