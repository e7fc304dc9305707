"""Claims as pytest items."""

import importlib
import os
import shlex
import time
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from ..claims.claim import Claim
from ..errors import InputError
from ..judge.job import Job, jobs_of
from ..judge.options import Options
from ..results.serialising import dumps
from ..results.text import describe, replay_command

_COLLECTED = pytest.StashKey[set[Claim]]()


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


def items_for(collector: pytest.Collector, claims: Iterable[Claim]) -> list["ClaimItem"]:
    """One item for each model of each claim that has not been collected under another name."""
    collected = collector.config.stash.setdefault(_COLLECTED, set())
    fresh = [claim for claim in dict.fromkeys(claims) if claim not in collected]
    collected.update(fresh)
    jobs = jobs_of(fresh, options_of(collector.config).profile)
    return [ClaimItem.from_parent(collector, name=job.label, job=job) for job in jobs]


class ClaimItem(pytest.Item):
    def __init__(self, *, job: Job, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.job = job

    def runtest(self) -> None:
        from ..judge.api import judge

        options, start = options_of(self.config), time.perf_counter()
        result = judge(self.job, options)
        if folder := self.config.getoption("emcheck_report"):
            from .fingerprint import fingerprint

            # A string, which xdist can carry to the controller.
            self.emcheck_outcome = dumps(
                {
                    "result": result,
                    "fingerprint": fingerprint(self.job, options),
                    "seconds": time.perf_counter() - start,
                    "file": None if isinstance(self.parent, CatalogueModule) else str(self.path),
                    "planned": sum(isinstance(item, ClaimItem) for item in self.session.items),
                }
            )
        if result.as_expected:
            return
        again = [
            "pytest",
            f"{os.path.relpath(self.path)}::{self.name}",
            f"--emcheck-seed={options.seed}",
        ]
        again += [f"--emcheck-profile={options.profile}"] * (options.profile != "default")
        command = replay_command(result, folder) if folder and result.witness else shlex.join(again)
        pytest.fail(f"{describe(result)}\n  {'replay:':<14}{command}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.job.claim.function.__code__.co_firstlineno - 1, self.name
