"""For each failure, a script that shows it with only numpy and the audited code."""

import inspect
from collections.abc import Iterable, Mapping
from contextvars import copy_context
from itertools import product
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ..claims.claim import Claim
from ..errors import InputError
from ..families.auditing import audited_families
from ..files import ensure_writable, write_atomically
from ..judge.job import jobs_of
from ..judge.options import Options
from ..judge.replay import replay
from ..numerics.arrays import Array
from ..results import Result, Run, Verdict
from ..results.text import format_sides
from . import calling
from .case import Case
from .checks import LAWS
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
    # Like results.json, the scripts of an earlier run are replaced, and nothing else is touched.
    variants = [f.variant(each) for f in audited_families().values() for each in f.own_options]
    for law, variant, suffix in product(LAWS, variants, (".py", ".npz")):
        if (stale := _path(out, law.id, variant).with_suffix(suffix)).is_file():
            stale.unlink()
    for result in run.results:
        if result.verdict != Verdict.REFUTED or result.witness is None:
            continue
        context, failures = copy_context(), list[tuple[Case, Assertion]]()
        context.run(FAILURES.set, failures)
        context.run(replay, jobs[result.label], result, Options(run.seed, run.profile))
        if failures:  # Code whose answers vary from call to call may not fail again.
            same = (each for each in failures if each[1].sides[0] == result.witness.left)
            ensure_writable(out / FOLDER)
            scripts.append(path := _path(out, result.id, result.model))
            write_atomically(path, _script(target, result, *next(same, failures[0]), path))
    return scripts


def _path(out: Path, law: str, model: str | None) -> Path:
    return out / FOLDER / f"{law.replace('/', '-')}-{model}.py"


def _script(target: Target, result: Result, case: Case, failed: Assertion, path: Path) -> str:
    transcript, needed, large = case.transcript, dict[str, str | None](), dict[str, Array]()
    found, expected = (transcript.code(side, needed) for side in (failed.found, failed.expected))
    variables = {name: value for name, value in transcript.variables.items() if name in needed}
    inputs = {n: _literal(value, n, large) for n, value in variables.items() if not needed[n]}
    if large:
        _save(path.with_suffix(".npz"), large)
    adapter, audited = case.recipe.implementation.adapter, target.load()
    driven = audited not in (adapter, type(adapter))
    carried: list[Any] = [calling.call, calling.as_numbers]
    carried += [calling.is_refusal, calling.correlations]
    carried += _ancestry(adapter) if driven else []
    carried += _ancestry(case.textbook) if "textbook" in needed else []
    assert result.witness is not None
    return _TEMPLATES.get_template("reproducer.py.jinja").render(
        target=target,
        home=target.home_from(path.parent),
        result=result,
        sides=format_sides(result.witness),
        definitions=map(inspect.getsource, carried),
        driver=type(adapter).__name__ if driven else None,
        is_class=type(adapter) is audited,
        inputs={"options": repr(dict(case.family.options)), **inputs},
        stored=bool(large),
        steps={n: needed[n] for n in variables if needed[n]}
        | {"found": found, "expected": expected},
        refusable=case.refusable,
        failed=failed,
        repr=repr,
    )


def _ancestry(instance: object) -> list[type]:
    """Its class and our own bases of that, in the order in which a script must define them."""
    return [base for base in type(instance).__mro__[::-1] if base.__module__.startswith("emcheck.")]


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
