"""``emcheck replay``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import InputError

if TYPE_CHECKING:
    from ..judge.replay import Replay
    from ..results import Result


@click.command(short_help="Run a stored witness again, and print both sides.")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("id")
@click.option("--model", help="Only this model's witness.")
def replay(folder: Path, id: str, model: str | None) -> int:
    """Run the witnesses of ID, and of its parts, that DIR/results.json holds.

    A claim from a Python file is loaded from that file, as it is now. The exit status is 0 if
    every witness reproduces, and 1 if one does not.
    """
    from ..judge.job import jobs_of
    from ..judge.options import Options
    from ..judge.replay import replay as replay_witness
    from ..results import load_run
    from ..session.loading import claims_from

    run = load_run(folder)
    named = [
        r for r in run.results if id in (r.id, r.id.partition("/")[0]) and model in (None, r.model)
    ]
    if not named:
        raise InputError(f"{folder} has no result for {id}" + (f" on {model}" if model else ""))
    if not (stored := [result for result in named if result.witness]):
        raise InputError(f"{id} is {named[0].verdict}, and has no witness to replay")
    outcomes = []
    for result in stored:
        claims = claims_from(
            run.origins.get(result.id), folder.parent if folder.is_file() else folder
        )
        jobs = {job.label: job for job in jobs_of(claims, "thorough")}
        if result.label not in jobs:
            raise InputError(f"the claim {result.label} no longer exists")
        outcomes.append(replay_witness(jobs[result.label], result, Options(run.seed, run.profile)))
        click.echo(_describe(result, outcomes[-1]))
    return int(not all(outcome.reproduces for outcome in outcomes))


def _describe(stored: "Result", outcome: "Replay") -> str:
    from ..results.text import format_case, format_coverage, format_sides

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
    return "\n".join([f"{stored.label}: the witness {verdict}", *lines])
