"""``emcheck diagnose``: fit a table, and report on EM's convergence."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os.path import realpath
from pathlib import Path
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TimeElapsedColumn

from ..errors import InputError
from ..families import family_names
from ..files import prepare_output, write_atomically
lazy from ..audit.targets import Target
lazy from ..diagnosis import api
lazy from ..diagnosis.fits import Document
lazy from ..report.diagnosis_html import diagnosis_html
lazy from ..report.diagnosis_text import diagnosis_text
lazy from ..tables import read_table

_PATH = click.Path(dir_okay=False, path_type=Path)


@click.command(short_help="Fit real data, and report on EM's convergence.")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--model",
    metavar="NAME",
    help=f"{', '.join(family_names())}; or your own, as MODULE:OBJECT. A --fit may imply it.",
)
@click.option("--components", metavar="K", help="Or a range to compare, as 1-6.  [default: 2]")
@click.option(
    "--covariance",
    "covariance_type",
    type=click.Choice(["full", "tied", "diag", "spherical"]),
    help="The form of the normal components' covariances.  [default: full]",
)
@click.option("--reg-covar", type=float, help="What each step adds to variances.  [default: 0]")
@click.option("--columns", metavar="A,B", help="The columns to use.  [default: all numeric ones]")
@click.option("--response", metavar="COLUMN", help="The column to regress on the others.")
@click.option("--counts", metavar="COLUMN", help="How many times each row was seen.")
@click.option("--sequence", metavar="COLUMN", help="Which sequence each row is in.")
@click.option("--lengths", metavar="N,M", help="Or the lengths of the sequences, in order.")
@click.option("--drop-incomplete", is_flag=True, help="Let a mixture skip rows with empty cells.")
@click.option("--fit", type=_PATH, help="Diagnose the parameters in this JSON file.")
@click.option("--structural-zeros", is_flag=True, help="The fit's zeros are part of the model.")
@click.option("--starts", type=int, metavar="N", help="Random starts.  [default: 5 to 40, by size]")
@click.option("--bootstrap", default=0, metavar="N", help="Resamples for intervals; try 200.")
@click.option("--max-steps", type=int, metavar="N", help="Accelerated steps before giving up.")
@click.option("--seed", default=1, show_default=True, metavar="N", help="Fixes the random draws.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option("--html", type=_PATH, help="Also write a page with charts.")
def diagnose(
    file: Path,
    model: str | None,
    components: str | None,
    columns: str | None,
    sequence: str | None,
    lengths: str | None,
    fit: Path | None,
    as_json: bool,
    html: Path | None,
    **options: Any,
) -> int:
    """Fit the table in FILE by EM, and say how fast and how surely it converges.

    The exit status is 0 if the status is converged, and 1 for any other.
    """
    if html:
        if realpath(html) in (realpath(file), fit and realpath(fit)):
            raise InputError(f"--html would overwrite {html}")
        prepare_output(html)
    parameters = _read_fit(fit) if fit else None
    if sequence and lengths:
        raise InputError("give --sequence or --lengths, not both")
    if components is not None:
        several = _numbers(components, "--components", ranges=True)
        options["components"] = several if len(several) > 1 else several[0]
    options["lengths"] = _numbers(lengths, "--lengths", ranges=False) if lengths else sequence
    has_categories = False
    if model and ":" in model:
        options["model"] = Target.named(model).load()
    elif model or parameters:
        document = Document.of(parameters or {}, model)
        options |= {name: role for name, role in document.roles.items() if options[name] is None}
        options["model"], has_categories = model, "categories" in document.family.accepts
    else:
        raise InputError(f"give --model: {', '.join(family_names())}, or MODULE:OBJECT")
    sequence = options["lengths"] if isinstance(options["lengths"], str) else None
    with _progress_bar() as progress:
        progress("Reading", 0, 1)
        wanted = _wanted(columns, options["response"], options["counts"], sequence)
        categorical = has_categories or ([sequence] if sequence else False)
        table = read_table(file, wanted, categorical=categorical)
        found = api.diagnose(parameters, table, progress=progress, **options)
    if html:
        source = "standard input" if str(file) == "-" else file.name
        write_atomically(html, diagnosis_html(found, source))
        click.echo(f"Wrote {html}", err=True)
    click.echo(json.dumps(found.to_json(), indent=2) if as_json else diagnosis_text(found))
    return 0 if found.status == "converged" else 1


def _numbers(text: str, option: str, ranges: bool) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,12})(?:\s*[-–:]\s*(\d{1,4}))?\s*", part)
        if not found or (found[2] and (not ranges or int(found[2]) < int(found[1]))):
            example = "3, or 1-6" if ranges else "50,57"
            raise InputError(f"{option} takes whole numbers such as {example}, not {text!r}")
        numbers += range(int(found[1]), int(found[2] or found[1]) + 1)
    return numbers


def _wanted(columns: str | None, *also: str | None) -> list[str] | None:
    if columns is None:
        return None
    names = [name.strip() for row in csv.reader(columns.splitlines()) for name in row]
    known = [name.casefold() for name in names]
    return names + [name for name in also if name is not None and name.casefold() not in known]


def _read_fit(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold a JSON object of named parameters")
    return document


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    console = Console(stderr=True)
    parts = "{task.description}", BarColumn(), TimeElapsedColumn()
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("")
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )
