"""For each failure, a script that shows it with only numpy and the audited code."""

import inspect
from collections.abc import Iterable, Mapping
from contextvars import copy_context
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ..claims.claim import Claim
from ..errors import InputError
from ..files import ensure_writable, write_atomically
from ..judge.job import jobs_of
from ..judge.options import Options
from ..judge.replay import replay
from ..numerics.arrays import Array
from ..results import Result, Run, Verdict
from . import calling
from .case import Case
from .law import FAILURES
from .targets import Target
from .transcript import Assertion

FOLDER = "reproducers"
#: A larger array goes in a file beside the script.
_LARGEST_LITERAL = 500
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), trim_blocks=True, keep_trailing_newline=True
)


def write_reproducers(target: Target, claims: Iterable[Claim], run: Run, out: Path) -> list[Path]:
    """Replay each refuted law's witness, and write down what it did. Gives the scripts' paths."""
    jobs, scripts = {job.label: job for job in jobs_of(claims, run.profile)}, []
    for result in run.results:
        path = out / FOLDER / f"{result.id.replace('/', '-')}-{result.model}.py"
        # An earlier run's script for this law is replaced, and nothing else is touched.
        for stale in filter(Path.is_file, (path, path.with_suffix(".npz"))):
            stale.unlink()
        if result.verdict != Verdict.REFUTED or result.witness is None:
            continue
        context, failures = copy_context(), list[tuple[Case, Assertion]]()
        context.run(FAILURES.set, failures)
        context.run(replay, jobs[result.label], result, Options(run.seed, run.profile))
        if failures:  # Code whose answers vary from call to call may not fail again.
            same = (each for each in failures if each[1].sides[0] == result.witness.left)
            ensure_writable(out / FOLDER)
            scripts.append(path)
            write_atomically(path, _script(target, result, *next(same, failures[0]), path))
    return scripts


def _script(target: Target, result: Result, case: Case, failed: Assertion, path: Path) -> str:
    transcript, needed, large = case.transcript, dict[str, str | None](), dict[str, Array]()
    found, expected = (transcript.code(side, needed) for side in (failed.found, failed.expected))
    variables = {name: value for name, value in transcript.variables.items() if name in needed}
    inputs = {n: _literal(value, n, large) for n, value in variables.items() if not needed[n]}
    if large:
        _save(path.with_suffix(".npz"), large)
    adapter, audited = case.recipe.implementation.adapter, target.load()
    driven = audited not in (adapter, type(adapter))
    carried: list[Any] = [
        calling.call,
        calling.as_numbers,
        calling.is_refusal,
        calling.correlations,
    ]
    for each in filter(None, [driven and adapter, "textbook" in needed and case.textbook]):
        carried += [base for base in type(each).__mro__[::-1] if "emcheck." in base.__module__]
    steps = {name: needed[name] for name in variables if needed[name]}
    return _TEMPLATES.get_template("reproducer.py.jinja", globals={"repr": repr}).render(
        target=target,
        home=target.home_from(path.parent),
        result=result,
        definitions=map(inspect.getsource, carried),
        driver=type(adapter).__name__ if driven else None,
        is_class=type(adapter) is audited,
        inputs={"options": repr(dict(case.family.options)), **inputs},
        stored=bool(large),
        steps=steps | {"found": found, "expected": expected},
        refusable=case.refusable,
        failed=failed,
    )


def _literal(value: Any, name: str, large: dict[str, Array]) -> str:
    if isinstance(value, Mapping):
        items = (f"    {k!r}: {_literal(v, f'{name}_{k}', large)},\n" for k, v in value.items())
        return "{\n" + "".join(items) + "}"
    if isinstance(value, np.ndarray) and value.size > _LARGEST_LITERAL:
        large[name] = value
        return f"stored[{name!r}]"
    with np.printoptions(floatmode="unique", linewidth=96, threshold=_LARGEST_LITERAL):
        return repr(value)


def _save(path: Path, arrays: dict[str, Array]) -> None:
    try:
        np.savez(path, **arrays)  # type: ignore[arg-type]
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
