"""A run as the text of a results file, and back."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from .migration import migrated
from .result import Result
from .run import FORMAT, Run
from .serialising import dumps, from_json, to_json

RESULTS_FILE = "results.json"


def run_text(run: Run, result_text: Callable[[Result], str] = dumps) -> str:
    """Strict JSON, with one result a line."""
    rest = {"format": run.format, **to_json(dataclasses.replace(run, results=()))}
    del rest["results"]
    head = json.dumps(rest, ensure_ascii=False, allow_nan=False)[:-1]
    lines = ",\n".join(map(result_text, run.results))
    return f'{head}, "results": [\n{lines}\n]}}\n'


def load_run(folder: Path) -> Run:
    """Read ``folder/results.json``, or the file itself. Raises `InputError` with the cause."""
    path = folder if folder.is_file() else folder / RESULTS_FILE
    try:
        return parse_run(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def parse_run(text: bytes, path: Path) -> Run:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated or is not JSON ({error})") from error
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is not a results file of emcheck: it has no format number")
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, which is newer than the format {FORMAT} that this "
            "emcheck reads; upgrade emcheck"
        )
    try:
        return from_json(Run, migrated(document))
    except KeyError as error:
        raise InputError(f"{path} is damaged: it has no {error}") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}") from error
