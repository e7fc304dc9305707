"""Gather the results of a pytest run, and write them as ``emcheck verify`` would."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from ..claims.paper import Collection
from ..errors import InputError
from ..files import path_from
from ..results import Result, from_json
from ..results.merging import Entry
from ..results.run import OWN_CLAIMS
from .folder import Folder
from .loading import VARIANT, catalogue, load_file
from .publishing import Publisher
from .pytest_items import PAPERS, Subject, options_of


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.options = config, options_of(config)
        try:
            self.folder = Folder(config.invocation_params.dir / config.getoption("emcheck_report"))
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        self.publishers: dict[Subject, Publisher] = {}
        self.finished: Counter[Subject] = Counter()
        self.recorded: set[str] = set()
        self.errors: list[InputError] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not (text := getattr(report, "emcheck_outcome", None)):
            return
        outcome = json.loads(text)
        subject = Subject(**outcome["subject"])
        publisher = self._publisher(subject)
        self.finished[subject] += 1
        # Under xdist this process knows how many claims are to come, but not which.
        left = outcome["planned"] - self.finished[subject]
        publisher.pending = {("", str(place), None) for place in range(left)}
        try:
            if "result" in outcome:
                self._record(publisher, subject, outcome)
        except InputError as error:
            self.errors.append(error)

    def _publisher(self, subject: Subject) -> Publisher:
        if subject not in self.publishers:
            scope = "selection" if subject.paper else "claims"
            name = self._origin(subject.file) if subject.file else subject.paper or OWN_CLAIMS
            self.publishers[subject] = Publisher(self.folder, self.options, scope, name)
        return self.publishers[subject]

    def _origin(self, file: str) -> str:
        return str(path_from(self.folder.path, Path(file)))

    def _record(self, publisher: Publisher, subject: Subject, outcome: dict[str, Any]) -> None:
        # A claim that two test files import is reported once, if both give the same result.
        identity = json.dumps([outcome[k] for k in ("subject", "definition", "variant", "result")])
        if identity in self.recorded:
            return
        self.recorded.add(identity)
        result = replace(from_json(Result, outcome["result"]), paper=subject.paper)
        parts = filter(None, [self._origin(outcome["file"]), outcome["variant"]])
        # With no fingerprint: fixtures may bear on a result, so `--resume` must not reuse it.
        entry = Entry(result, None if subject.paper else VARIANT.join(parts), outcome["seconds"])
        publisher.add(entry, Path(outcome["certificate"]) if outcome["certificate"] else None)
        publisher.save()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # The largest goes last, and so becomes index.html.
        for subject, publisher in sorted(self.publishers.items(), key=lambda p: len(p[1].entries)):
            try:
                if publisher.entries:
                    publisher.publish(self._source(subject), None)
            except InputError as error:
                self.errors.append(error)
        if self.errors:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _source(self, subject: Subject) -> Collection:
        if subject.file:
            # Under xdist this process has collected nothing.
            collected = self.config.stash.get(PAPERS, {})
            return collected.get(subject.file) or load_file(Path(subject.file))
        return catalogue(subject.paper) if subject.paper else Collection(())

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for message in dict.fromkeys(map(str, self.errors)):
            terminalreporter.write_line(f"emcheck: {message}", red=True)
        if self.recorded:
            terminalreporter.write_line(
                f"emcheck report (seed {self.options.seed}): {self.folder.page}"
            )
