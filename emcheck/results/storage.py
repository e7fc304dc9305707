"""Reading and writing ``results.json``."""

import dataclasses
import json
from pathlib import Path

from ..errors import InputError
from ..files import write_atomically
from .run import FORMAT, Run
from .serialising import dumps, from_json, to_json

RESULTS_FILE = "results.json"


def save_run(run: Run, folder: Path, texts: dict[str, str] | None = None) -> None:
    """Write ``results.json``, one result a line. ``texts`` keeps their JSON for the next call."""
    texts = {} if texts is None else texts
    for result in run.results:
        if result.label not in texts:
            texts[result.label] = dumps(result)
    rest = {"format": run.format, **to_json(dataclasses.replace(run, results=()))}
    del rest["results"]
    lines = ",\n".join(texts[result.label] for result in run.results)
    write_atomically(folder / RESULTS_FILE, f'{dumps(rest)[:-1]}, "results": [\n{lines}\n]}}\n')


def load_run(folder: Path) -> Run:
    """Read ``folder/results.json``, or the file itself. Raises `InputError` with the cause."""
    path = folder if folder.is_file() else folder / RESULTS_FILE
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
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
        return from_json(Run, document)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from error
