"""For each failure, a script that shows it with only numpy and the audited code."""

import ast
import inspect
import pprint
import textwrap
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ..claims.claim import Claim
from ..diagnosis.problem import MODELS
from ..errors import InputError
from ..families.covariances import KINDS
from ..files import ensure_writable, write_atomically
from ..judge.job import jobs_of
from ..judge.options import Options
from ..judge.replay import replay
from ..numerics.arrays import Array
from ..results import Result, Run, Verdict
from ..results.text import format_sides
from . import calling, textbook
from .adapters.hmm import OneStateHMM
from .adapters.mixture_class import MixtureClass
from .bench import Bench, collecting_failures
from .catalogue import LAWS
from .targets import Target
from .transcript import Check, names_in

FOLDER = "reproducers"
#: A larger array goes in a file beside the script.
_LARGEST_LITERAL = 500
_ASSERTIONS = {
    "≈": "abs(found - expected) <= {slack!r}",
    "≤": "found <= expected + {slack!r}",
    "<": "found < expected",
}
_IMPORTS = {
    "inspect": "import inspect",
    "logging": "import logging",
    "sys": "import sys",
    "warnings": "import warnings",
    "Mapping": "from collections.abc import Mapping",
    "Path": "from pathlib import Path",
    "NamedTuple": "from typing import NamedTuple",
}


def write_reproducers(target: Target, claims: Iterable[Claim], run: Run, out: Path) -> list[Path]:
    """Replay each refuted law's witness, and write down what it did. Gives the scripts' paths."""
    jobs, scripts = {job.label: job for job in jobs_of(claims, run.profile)}, []
    # Like results.json, the scripts of an earlier run are replaced, and nothing else is touched.
    for law, model, suffix in product(LAWS, (*KINDS, *MODELS), (".py", ".npz")):
        if (stale := _path(out, law.id, model).with_suffix(suffix)).is_file():
            stale.unlink()
    for result in run.results:
        if result.verdict != Verdict.REFUTED:
            continue
        path = _path(out, result.id, result.model)
        with collecting_failures() as failures:
            replay(jobs[result.label], result, Options(run.seed, run.profile))
        if failures:  # Code whose answers vary from call to call may not fail again.
            assert result.witness is not None
            left = result.witness.left
            bench, check = next((each for each in failures if each[1].found == left), failures[0])
            ensure_writable(path.parent)
            write_atomically(path, _script(target, result, bench, check, path))
            scripts.append(path)
    return scripts


def _path(out: Path, law: str, model: str | None) -> Path:
    return out / FOLDER / f"{law.replace('/', '-')}-{model}.py"


def _script(target: Target, result: Result, bench: Bench, check: Check, path: Path) -> str:
    transcript, large = bench.transcript, dict[str, Array]()
    expected = check.expected_code or repr(float(check.expected))
    inputs, steps = [f"options = {dict(bench.recipe.keywords)!r}"], []
    for name in transcript.needed_by([check.found_code, expected]):
        if name in transcript.code:
            steps.append(f"{name} = {transcript.code[name]}")
        else:
            inputs.append(f"{name} = {_literal(transcript.values[name], name, large)}")
    if large:
        _save(path.with_suffix(".npz"), large)
        inputs.insert(0, 'stored = np.load(Path(__file__).with_suffix(".npz"))')
    if bench.refusable:
        steps = [
            "try:",
            *(f"    {step}" for step in steps),
            "except Exception as error:",
            "    if is_refusal(error):",
            "        sys.exit()  # the law allows a refusal here",
            "    raise",
        ]
    assertion = _ASSERTIONS[check.relation].format(slack=float(check.slack))
    steps += [
        f"found = {check.found_code}",
        f"expected = {expected}",
        'print("found", found, "against", expected)',
        f"assert {assertion}, {check.complaint!r}",
    ]
    loading, making = _adapter_code(target, bench.recipe.subject.adapter, path.parent)
    body = "\n".join([making, *inputs, "", *steps])
    body = "\n\n\n".join([*_definitions(body), body])
    imports = [line for name, line in _IMPORTS.items() if name in names_in(loading + " " + body)]
    head = [_docstring(target, result), "from __future__ import annotations", "\n".join(imports)]
    return "\n\n".join([*head, "import numpy as np\n" + loading]) + f"\n\n\n{body}\n"


def _docstring(target: Target, result: Result) -> str:
    assert result.witness is not None
    versions = ", ".join(f"{name} {version}" for name, version in target.versions().items())
    paragraphs = [
        f"{target.name} breaks the law {result.label}: {result.title}.",
        f"Found by emcheck audit{f' with {versions}' * bool(versions)}: "
        f"{format_sides(result.witness)}. This script fails for as long as the fault is there.",
    ]
    text = "\n\n".join(textwrap.fill(paragraph, 96) for paragraph in paragraphs)
    return '"""' + text.replace("\\", "\\\\").replace('"', "'") + '\n"""'


def _adapter_code(target: Target, adapter: Any, folder: Path) -> tuple[str, str]:
    """The lines that import what was audited, and the one that makes an adapter of it."""
    lines, audited = [], target.load()
    if home := target.home_from(folder):
        lines.append(f"\nsys.path.insert(0, str(Path(__file__).parent / {str(home)!r}))")
    if all(map(str.isidentifier, target.module.split("."))):
        lines.append(f"import {target.module} as audited")
    else:
        lines.append(f"audited = __import__({target.module!r})")
    making = f"audited.{target.name}"
    if adapter is not audited:
        making = (
            f"{making}()" if type(adapter) is audited else f"{type(adapter).__name__}({making})"
        )
    return "\n".join(lines), f"adapter = {making}"


def _definitions(code: str) -> list[str]:
    """The source of each of our classes and functions that ``code`` needs, directly or not."""
    shared = [
        value
        for module in (calling, textbook)
        for value in vars(module).values()
        if getattr(value, "__module__", None) == module.__name__
    ]
    sources = {
        each.__name__: inspect.getsource(each).rstrip()
        for each in (MixtureClass, OneStateHMM, *shared)
    }
    needed: dict[str, str] = {}
    while fresh := (_mentions([code, *needed.values()]) & sources.keys()) - needed.keys():
        needed |= {name: _without_unused_methods(sources[name], code) for name in fresh}
    return [needed[name] for name in sources if name in needed]


def _mentions(sources: Iterable[str]) -> set[str]:
    """The names that are called, which leaves out those of annotations and docstrings."""
    nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    return {name.id for name in called if isinstance(name, ast.Name)}


def _without_unused_methods(source: str, code: str) -> str:
    (definition,) = ast.parse(source).body
    if not isinstance(definition, ast.ClassDef):
        return source
    lines = source.splitlines()
    methods = {
        method.name: "\n".join(lines[method.lineno - 1 : method.end_lineno])
        for method in definition.body
        if isinstance(method, ast.FunctionDef) and not method.decorator_list
    }
    kept = {name for name in methods if name == "__init__" or f"adapter.{name}" in code}
    while more := {n for n in methods for user in kept if f"self.{n}(" in methods[user]} - kept:
        kept |= more
    for name in methods.keys() - kept:
        source = source.replace(f"\n\n{methods[name]}", "")
    return source


def _literal(value: Any, name: str, large: dict[str, Array]) -> str:
    if isinstance(value, Mapping):
        items = (f"    {k!r}: {_literal(v, f'{name}_{k}', large)},\n" for k, v in value.items())
        return "{\n" + "".join(items) + "}"
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.size > _LARGEST_LITERAL:
        large[name] = value
        return f"stored[{name!r}]"
    # A float's repr gives it back exactly.
    numbers = pprint.pformat(value.tolist(), width=96, compact=True).replace("nan", "np.nan")
    if "\n" in numbers:
        numbers = "\n" + textwrap.indent(numbers, "    ") + "\n"
    return f"np.array({numbers})"


def _save(path: Path, arrays: dict[str, Array]) -> None:
    try:
        np.savez(path, **arrays)  # type: ignore[arg-type]
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
