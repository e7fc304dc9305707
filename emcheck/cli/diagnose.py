"""``emcheck diagnose``: fit a table, and report on EM's convergence."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..families import family_names
from ..files import ensure_writable, write_atomically

_PATH = click.Path(dir_okay=False, path_type=Path)


@click.command(short_help="Fit real data, and report on EM's convergence.")
@click.argument("file", type=_PATH)
@click.option("--model", required=True, type=click.Choice(family_names()))
@click.option("--components", type=int, metavar="K", help="Of a mixture.  [default: 2]")
@click.option(
    "--covariance",
    "covariance_type",
    type=click.Choice(["full", "tied", "diag", "spherical"]),
    help="Of normal components.  [default: full]",
)
@click.option("--reg-covar", type=float, help="Added to its variances.  [default: 0]")
@click.option("--columns", metavar="A,B", help="The columns to use.  [default: all numeric ones]")
@click.option("--response", metavar="COLUMN", help="The column to regress on the others.")
@click.option("--drop-incomplete", is_flag=True, help="Let a mixture skip rows with empty cells.")
@click.option("--fit", type=_PATH, help="Diagnose the parameters in this JSON file.")
@click.option("--starts", type=int, metavar="N", help="Random starts.  [default: 5 to 40, by size]")
@click.option("--bootstrap", default=0, metavar="N", help="Resamples for intervals; try 200.")
@click.option("--max-steps", type=int, metavar="N", help="Accelerated steps before giving up.")
@click.option("--seed", default=1, show_default=True, metavar="N")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option("--html", type=_PATH, help="Also write a page with charts.")
def diagnose(
    file: Path,
    columns: str | None,
    fit: Path | None,
    as_json: bool,
    html: Path | None,
    **options: Any,
) -> int:
    """Fit FILE (CSV, TSV or xlsx) by EM, and say how fast and how surely it converges.

    The exit status is 0 if the status is converged, and 1 for any other.
    """
    from ..diagnosis import api
    from ..report.diagnosis_text import diagnosis_text
    from ..tables import read_table

    if html:
        if html.resolve() in (file.resolve(), fit and fit.resolve()):
            raise InputError(f"--html would overwrite {html}")
        ensure_writable(html.parent)
    parameters = _read_fit(fit) if fit else None
    with _progress_bar() as progress:
        progress("Reading", 0, 1)
        table = read_table(file, _wanted(columns, options["response"]))
        found = api.diagnose(parameters, table, progress=progress, **options)
    if html:
        from ..report.diagnosis_html import diagnosis_html

        write_atomically(html, diagnosis_html(found, file.name))
        click.echo(f"Wrote {html}", err=True)
    click.echo(json.dumps(found.to_json(), indent=2) if as_json else diagnosis_text(found))
    return 0 if found.status == "converged" else 1


def _wanted(columns: str | None, response: str | None) -> list[str] | None:
    if columns is None:
        return None
    names = [name.strip() for row in csv.reader(columns.splitlines()) for name in row]
    if response is not None and response.casefold() not in map(str.casefold, names):
        names.append(response)
    return names


def _read_fit(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error
    if isinstance(document, dict):  # a saved diagnosis serves as well as bare parameters
        document = document.get("parameters", document)
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold a JSON object of named parameters")
    return document


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    parts = "{task.description}", BarColumn(), TimeElapsedColumn()
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("")
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )
