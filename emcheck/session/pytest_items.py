"""Claims as ordinary pytest functions, so that marks, fixtures and every plugin treat them so."""

import importlib
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any

import pytest

from ..claims.paper import Collection
from ..errors import InputError
from ..files import path_from
from ..judge.job import Job, jobs_of
from ..judge.options import Options
from ..results import Result
from ..results.commands import replay_command, shell_command
from ..results.serialising import to_json
from ..results.text import describe
from .discovery import Found, found_in
lazy from ..judge.api import judge
lazy from .processes import start_method
lazy from .running import judge_in
lazy from .workers import Lane, workers_for


@dataclass(frozen=True)
class Subject:
    """What a claim's result is reported under: a paper of ours, a file's paper, or neither."""

    paper: str = ""
    file: str = ""


_FOUND = pytest.StashKey[list[Found]]()
_SUBJECT = pytest.StashKey[Subject]()
_OUTCOME = pytest.StashKey[dict[str, Any]]()
_PLANNED = pytest.StashKey[Counter[Subject | None]]()
#: The collection of each user's file that has a paper, for the report.
PAPERS = pytest.StashKey[dict[str, Collection]]()


def options_of(config: pytest.Config) -> Options:
    names = ("seed", "profile", "max_seconds", "max_replicates")
    given = {name: config.getoption(f"emcheck_{name}") for name in names}
    try:
        return Options(**{name: value for name, value in given.items() if value is not None})
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


class CatalogueModule(pytest.Module):
    """A catalogue file, imported under its installed name so that it loads only once."""

    installed_name: str

    def _getobj(self) -> ModuleType:
        return importlib.import_module(self.installed_name)


def items_named(collector: Any, name: str, value: object) -> list[pytest.Item]:
    """The tests for the claims that a variable of a module or of a test class holds."""
    if type(value) is FunctionType and value.__module__ == __name__:
        return []  # One of the functions below.
    owner = collector.obj if isinstance(collector, pytest.Class) else None
    found = [each for each in _found(collector) if (each.owner, each.name) == (owner, name)]
    return _items(collector, found)


def items_inside(collector: Any, cls: type, collected: Iterable[object]) -> list[pytest.Item]:
    """The tests for the claims in a class, if pytest will not look for them there itself."""
    plain = all(getattr(cls, name) is getattr(object, name) for name in ("__init__", "__new__"))
    entered = plain and any(type(node) is pytest.Class for node in collected)
    if entered or not getattr(cls, "__test__", True):
        return []
    inside = [
        each
        for each in _found(collector)
        if each.owner and f"{each.owner.__qualname__}.".startswith(f"{cls.__qualname__}.")
    ]
    return _items(collector, inside)


def _marks_of(holder: object) -> list[pytest.Mark]:
    marks: Any = getattr(holder, "pytestmark", [])
    listed = marks if isinstance(marks, list) else [marks]
    return [mark.mark if isinstance(mark, pytest.MarkDecorator) else mark for mark in listed]


def _found(collector: Any) -> list[Found]:
    module = collector.getparent(pytest.Module)
    if _FOUND not in module.stash:
        try:
            found = found_in(module.obj)
            module.stash[_SUBJECT] = _subject(module, found) if found else Subject()
        except InputError as error:
            raise module.CollectError(f"{module.path.name}: {error}") from None
        module.stash[_FOUND] = found
    known: list[Found] = module.stash[_FOUND]
    return known


def _subject(module: pytest.Module, found: list[Found]) -> Subject:
    if isinstance(module, CatalogueModule):
        return Subject(paper=module.installed_name.split(".")[2])
    if (source := Collection.of([module.obj])).paper is None:
        return Subject()
    source = replace(source, claims=tuple(each.claim for each in found))
    module.config.stash.setdefault(PAPERS, {})[str(module.path)] = source
    return Subject(file=str(module.path))


def _items(collector: Any, found: list[Found]) -> list[pytest.Item]:
    items: list[pytest.Item] = []
    for each in found:
        for job in jobs_of([each.claim], options_of(collector.config).profile):
            test = _test_function(each, job, isinstance(collector, pytest.Class))
            # pytest reads a test from its module or class once, while it makes the items.
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(collector.obj, job.label, test, raising=False)
                patch.setattr(test, "__test__", True, raising=False)
                items += collector.ihook.pytest_pycollect_makeitem(
                    collector=collector, name=job.label, obj=test
                )
    for item in items:
        item.stash[_SUBJECT] = collector.getparent(pytest.Module).stash[_SUBJECT]
    return items


def _test_function(found: Found, job: Job, as_method: bool) -> Callable[..., None]:
    def function(request: pytest.FixtureRequest) -> None:
        _check(request.node, replace(job, claim=found.bound()))

    def method(self: object, request: pytest.FixtureRequest) -> None:
        _check(request.node, replace(job, claim=found.bound(self if found.owner else None)))

    test: Callable[..., None] = method if as_method else function
    code = job.claim.function.__code__
    # Editors and reports then point at the claim.
    test.__code__ = test.__code__.replace(
        co_filename=code.co_filename, co_firstlineno=code.co_firstlineno
    )
    above = [
        getattr(pytest.mark, mark.name).with_args(*mark.args[:-1], **mark.kwargs).mark
        for mark in found.marks[::-1]
    ]
    # A class that pytest enters hands its marks down by itself.
    of_class = [] if as_method else _marks_of(found.owner)
    vars(test)["pytestmark"] = [*_marks_of(job.claim.function), *above, *of_class]
    return test


def _check(item: pytest.Function, job: Job) -> None:
    options, start = options_of(item.config), time.perf_counter()
    result = _judge(job, options)
    code = job.claim.function.__code__
    item.stash[_OUTCOME] = {
        "result": to_json(result),
        "seconds": time.perf_counter() - start,
        "file": str(item.path),
        # A parametrised fixture gives a claim several results.
        "variant": item.callspec.id if hasattr(item, "callspec") else "",
        "definition": f"{code.co_filename}:{code.co_firstlineno}",
        "certificate": str(job.claim.certificate or ""),
    }
    if not result.as_expected:
        command = _replay_command(item, result, options)
        pytest.fail(f"{describe(result)}\n  {'replay:':<14}{command}", pytrace=False)


def _judge(job: Job, options: Options) -> Result:
    """In this process, as any test. Only a time budget calls for a worker that can be stopped."""
    if options.max_seconds is None or start_method() != "fork":
        return judge(job, options)
    with workers_for(1, jobs=[job]) as workers:
        return judge_in(Lane(workers, workers.slots[0]), job, options)


def _replay_command(item: pytest.Function, result: Result, options: Options) -> str:
    folder = item.config.getoption("emcheck_report")
    # A fixture's parameters are there only under pytest.
    if folder and result.witness and not hasattr(item, "callspec"):
        return replay_command(result, folder)
    here = item.config.invocation_params.dir
    test = f"{path_from(here, item.path)}::{item.nodeid.partition('::')[2]}"
    profile = [] if options.profile == "default" else [f"--emcheck-profile={options.profile}"]
    return shell_command(["pytest", test, f"--emcheck-seed={options.seed}", *profile])


def outcome_of(item: pytest.Item) -> dict[str, Any] | None:
    """Plain data for the report, which xdist can carry. A claim that was skipped has no result."""
    if (subject := item.stash.get(_SUBJECT, None)) is None:
        return None
    if _PLANNED not in item.session.stash:
        subjects = (each.stash.get(_SUBJECT, None) for each in item.session.items)
        item.session.stash[_PLANNED] = Counter(subjects)
    planned = item.session.stash[_PLANNED][subject]
    return {"subject": vars(subject), "planned": planned, **item.stash.get(_OUTCOME, {})}
