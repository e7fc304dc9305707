"""The pytest plugin: one test for each claim and model.

pytest loads this file in every run of the environment, so it imports nothing until it meets a
claim. `lazy` imports would not do, because pytest looks at every name in a plugin.
"""

import json
import sys
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("emcheck")
    group.addoption(
        "--emcheck-report", metavar="DIR", help="write results.json and index.html to DIR"
    )
    group.addoption("--emcheck-seed", type=int, metavar="N", help="the seed of every claim")
    group.addoption("--emcheck-profile", choices=["default", "thorough"], help="how much to search")
    group.addoption(
        "--emcheck-max-seconds", type=float, metavar="S", help="a time budget for each claim"
    )
    group.addoption(
        "--emcheck-max-replicates", type=int, metavar="N", help="a replicate budget for each claim"
    )
    parser.addini("emcheck_catalogue", "the folder that is installed as emcheck.theorems")


def pytest_configure(config: pytest.Config) -> None:
    # Under xdist the results travel with the test reports, and the controller writes them.
    if config.getoption("emcheck_report") and not hasattr(config, "workerinput"):
        from .session.pytest_report import Reporter

        config.pluginmanager.register(Reporter(config))


def _may_have_claims() -> bool:
    return "emcheck.claims.claim" in sys.modules


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> Any:
    made = yield
    if not _may_have_claims():
        return made
    from .session.pytest_items import items_inside, items_named

    nodes = made if isinstance(made, list) else [made] if made else []
    claims = items_named(collector, name, obj)
    if issubclass(type(obj), type):
        claims += items_inside(collector, obj, nodes)
    return [*nodes, *claims] if claims else made


@pytest.hookimpl(tryfirst=True, specname="pytest_pycollect_makeitem")
def pytest_pycollect_marked_claim(obj: object) -> list[pytest.Item] | None:
    """pytest would warn that a marked claim with a test's name is not a function."""
    return [] if _may_have_claims() and type(obj) is pytest.MarkDecorator else None


def _catalogue_name(path: Path, config: pytest.Config) -> str | None:
    folder = config.getini("emcheck_catalogue")
    if not folder or not path.is_relative_to(root := config.rootpath / folder):
        return None
    return ".".join(["emcheck.theorems", *path.relative_to(root).parts]).removesuffix(".py")


@pytest.hookimpl(tryfirst=True, optionalhook=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """As plain folders, or pytest would import the catalogue again under another name."""
    return (
        pytest.Dir.from_parent(parent, path=path) if _catalogue_name(path, parent.config) else None
    )


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> pytest.Module | None:
    if (name := _catalogue_name(module_path, parent.config)) is None:
        return None
    from .session.pytest_items import CatalogueModule

    module = CatalogueModule.from_parent(parent, path=module_path)
    module.installed_name = name.removesuffix(".__init__")
    return module


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
    report = yield
    if call.when == "teardown" and _may_have_claims() and item.config.getoption("emcheck_report"):
        from .session.pytest_items import outcome_of

        if outcome := outcome_of(item):
            report.emcheck_outcome = json.dumps(outcome)
    return report
