"""No files import each other in a circle, or reach into a family, a kind or a paper."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]


def name_of(file):
    parts = file.relative_to(ROOT).with_suffix("").parts
    return ".".join(["emcheck", *parts[parts[0] == "emcheck" :]])


FILES = {name_of(f): f for top in ("emcheck", "theorems") for f in (ROOT / top).rglob("*.py")}


def imports_of(name):
    """Also those inside functions, and those for the type checker."""
    found = set()
    for node in ast.walk(ast.parse(FILES[name].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            for alias in node.names:
                member = f"{base}.{alias.name}"
                options = (member, f"{member}.__init__", base, f"{base}.__init__")
                found.update([each for each in options if each in FILES][:1])
    return found - {name}


GRAPH = {name: imports_of(name) for name in FILES}


def test_no_files_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(FILES)


def test_no_shared_code_imports_a_family_or_a_paper():
    for home in ("emcheck.families.", "emcheck.theorems."):
        members = {name for name in FILES if name.startswith(home) and name.count(".") > 2}
        # Those two only export public names.
        shared = FILES.keys() - members - {"emcheck.__init__", "emcheck.audit.__init__"}
        outside = {name: GRAPH[name] & members for name in shared}
        assert members
        assert {name: found for name, found in outside.items() if found} == {}


def test_nothing_in_the_judge_imports_a_kind():
    for name in FILES:
        if name.startswith("emcheck.judge."):
            assert not [each for each in GRAPH[name] if each.startswith("emcheck.judge.kinds.")]
