"""For each failure, a script that shows it with only numpy and the audited code."""

import inspect
import io
from collections.abc import Iterable, Mapping
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ..claims.claim import Claim
from ..files import is_ours, read_output, remove_output, write_atomically
from ..judge.job import Job, jobs_of
from ..judge.options import Options
from ..judge.replay import replay
from ..numerics.arrays import Array
from ..results import Result, Run, Verdict
from . import calling
from .case import Case
from .law import FAILURES
from .targets import Target
from .transcript import Assertion, value_of

FOLDER = "reproducers"
#: A larger array goes in a file beside the script.
_LARGEST_LITERAL = 500
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), trim_blocks=True, keep_trailing_newline=True
)


def with_reproducers(target: Target, claims: Iterable[Claim], run: Run, out: Path) -> Run:
    """Replay each refuted law's witness, write down what it did, and note the script's path."""
    jobs, results = {job.label: job for job in jobs_of(claims, run.profile)}, []
    folder = _folder(target, run, out)
    for result in run.results:
        path = folder / f"{result.id.replace('/', '-')}-{result.model}.py"
        # This run's earlier script for the law is replaced, and nothing else is touched.
        remove_output(path.with_suffix(".npz"), ours=is_ours(path))
        remove_output(path)
        if failure := _replayed(jobs[result.label], result, run):
            write_atomically(path, _script(target, run, result, *failure, path))
        script = path.relative_to(out).as_posix() if failure else None
        results.append(replace(result, reproducer=script))
    return replace(run, results=tuple(results))


def _mark(run: Run) -> str:
    return f"Run: {run.name}\n"


def _folder(target: Target, run: Run, out: Path) -> Path:
    """The common folder, unless it holds scripts that are not this run's."""

    def belongs(script: Path) -> bool:
        head = read_output(script, 2048).decode(errors="replace")
        # Release 0.1 left no mark, and kept one run in a folder.
        unmarked = "\nRun: " not in head and head.startswith(f'"""{target.name} breaks')
        return not head or unmarked or _mark(run) in head

    common, own = out / FOLDER, out / FOLDER / run.name
    return common if all(map(belongs, common.glob("*.py"))) and not own.is_dir() else own


def _replayed(job: Job, result: Result, run: Run) -> tuple[Case, Assertion] | None:
    """The case of a witness. Code whose answers vary from call to call may not fail again."""
    if result.verdict != Verdict.REFUTED or (witness := result.witness) is None:
        return None
    context, failures = copy_context(), list[tuple[Case, Assertion]]()
    context.run(FAILURES.set, failures)
    context.run(replay, job, result, Options(run.seed, run.profile))
    same = (each for each in failures if each[1].complaint == witness.part)
    return max(
        same, key=lambda each: each[1].sides[0] == witness.left, default=next(iter(failures), None)
    )


def _script(
    target: Target, run: Run, result: Result, case: Case, failed: Assertion, path: Path
) -> str:
    transcript, needed, large = case.transcript, dict[str, str | None](), dict[str, Array]()
    found, expected = (transcript.code(side, needed) for side in (failed.found, failed.expected))
    variables = {name: value for name, value in transcript.variables.items() if name in needed}
    inputs = {n: _literal(value, n, large) for n, value in variables.items() if not needed[n]}
    if large:
        np.savez(archive := io.BytesIO(), **large)  # type: ignore[arg-type]
        write_atomically(path.with_suffix(".npz"), archive.getvalue())
    adapter, audited = case.adapter, target.load()
    driven = audited not in (adapter, type(adapter))
    carried: list[Any] = [
        calling.call,
        calling.as_numbers,
        calling.is_refusal,
        calling.correlations,
    ]
    for each in [adapter] * driven + [value_of(value) for value in variables.values()]:
        carried += [
            base for base in type(each).__mro__[::-1] if base.__module__.startswith("emcheck.")
        ]
    steps = {name: needed[name] for name in variables if needed[name]}
    return _TEMPLATES.get_template("reproducer.py.jinja", globals={"repr": repr}).render(
        target=target,
        home=target.home_from(path.parent),
        result=result,
        mark=_mark(run).strip(),
        definitions=map(inspect.getsource, dict.fromkeys(carried)),
        driver=type(adapter).__name__ if driven else None,
        is_class=type(adapter) is audited,
        inputs={"options": repr(dict(case.options)), **inputs},
        stored=bool(large),
        steps=steps
        | {"found": found}
        | ({} if failed.relation == "fails" else {"expected": expected}),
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
