"""Gather the results of a pytest run, and write them as ``emcheck verify`` would."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from ..errors import InputError
from ..files import ensure_writable


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.folder: Path = config.invocation_params.dir / config.getoption("emcheck_report")
        self.outcomes: list[dict[str, Any]] = []
        try:
            ensure_writable(self.folder)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if outcome := getattr(report, "emcheck_outcome", None):
            self.outcomes.append(json.loads(outcome) | {"test": report.nodeid})

    def pytest_sessionfinish(self) -> None:
        if not self.outcomes:
            return
        from dataclasses import replace

        from ..claims.paper import Collection
        from ..judge.job import jobs_of
        from ..results import Result, from_json
        from .loading import catalogue
        from .publishing import publish
        from .pytest_items import options_of
        from .running import new_run, with_result
        from .workers import Workers

        options, planned = options_of(self.config), self.outcomes[0]["planned"]
        files = {each["result"]["id"]: Path(each["file"]) for each in self.outcomes if each["file"]}
        whole = not files and planned == len(jobs_of(catalogue().claims, options.profile))
        scope = "catalogue" if whole else "claims" if files else "selection"
        run = new_run(options, scope, planned, files, self.folder)
        results = [from_json(Result, each["result"]) for each in self.outcomes]
        labels = Counter(result.label for result in results)
        for result, each in zip(results, self.outcomes, strict=True):
            # Two test files may each have a claim of one name, and neither result may be lost.
            if labels[result.label] > 1:
                result = replace(result, id=f"{result.id} ({each['test'].partition('::')[0]})")
            run = with_result(run, result, each["fingerprint"], each["seconds"])
        publish(run, self.folder, Workers(), Collection(()) if files else catalogue())

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.outcomes:
            from .pytest_items import options_of

            seed = options_of(self.config).seed
            terminalreporter.write_line(
                f"emcheck report (seed {seed}): {self.folder / 'index.html'}"
            )
