from dataclasses import replace
from itertools import combinations

import pytest

from emcheck.report.entries import Contents, anchor
from emcheck.report.errata import errata_of
from emcheck.report.graph import NODE_HEIGHT, graph_of, in_one_column
from emcheck.report.summary import dependants, findings, overview
from emcheck.results.outline import Cause, Outline, Section, front_matter

OUTLINE = Outline(
    sections=(Section("One", ("l", "m", "k", "l-fix", "t", "u"), "the paper"),),
    names={"t": "Theorem T", "u": "Theorem U"},
    parts={"t": ("t/a", "t/b"), "u": ("u",)},
    main={"t": "", "u": ""},
    ours=("l-fix",),
)


@pytest.fixture
def results(result):
    return {
        each.id: each
        for each in [
            result("l", "refuted", impact="none", corrected_by="l-fix"),
            result("m", uses=("l",)),
            result("k", "refuted", impact="result"),
            result("l-fix"),
            result("t/a", uses=("m", "l")),
            result("t/b"),
            result("u", uses=("l-fix", "absent")),
        ]
    }


def test_the_findings_count_the_source_apart_from_our_additions(results):
    assert findings(Contents(results.values(), OUTLINE)) == [
        "Both main theorems are supported.",
        "Of 5 statements checked as printed in the paper, 3 are supported and 2 are refuted.",
        "Of those refuted, 1 changes a stated result and 1 is harmless; "
        "1 has a corrected form that is supported.",
        "The one statement added here is supported.",
    ]


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("refuted", "is refuted as printed"),
        ("error", "ended in an error"),
        ("vacuous", "is vacuous"),
    ],
)
def test_one_bad_part_changes_what_is_said_of_a_main_theorem(results, result, verdict, words):
    results["t/b"] = result("t/b", verdict)
    first = findings(Contents(results.values(), OUTLINE))[0]
    assert first == f"Theorem T {words}. Theorem U is supported."


def test_a_theorem_with_a_part_not_run_is_not_called_supported_outright(results):
    del results["t/b"]
    assert (
        "Theorem T is supported in the parts that were run"
        in findings(Contents(results.values(), OUTLINE))[0]
    )


def test_a_correction_counts_only_if_it_is_supported(results, result):
    results["l-fix"] = result("l-fix", "inconclusive")
    assert "corrected form" not in " ".join(findings(Contents(results.values(), OUTLINE)))


def test_a_correction_with_a_part_not_run_does_not_count(results):
    outline = replace(OUTLINE, parts=OUTLINE.parts | {"l-fix": ("l-fix", "l-fix/coverage")})
    assert "corrected form" not in " ".join(findings(Contents(results.values(), outline)))


def test_main_results_that_fare_alike_are_named_together_with_their_repairs(result):
    outline = Outline(names={id: f"Theorem {id}" for id in "1234"}, main=dict.fromkeys("1234", ""))
    found = [result(id, "refuted", corrected_by=f"{id}-fix") for id in "234"]
    found += [result("1"), result("2-fix"), result("3-fix"), result("4-fix", "inconclusive")]
    assert findings(Contents(found, outline))[0] == (
        "Theorem 1 is supported. Theorems 2 and 3 are refuted as printed, and supported after "
        "repair. Theorem 4 is refuted as printed."
    )


def test_a_model_is_named_under_the_gravest_verdict_that_it_has(result):
    found = [result("t", model="x"), result("t", model="y"), result("t/a", "refuted", model="y")]
    assert Contents(found, Outline())["t"].models_by_verdict == {
        "refuted": ["y"],
        "supported": ["x"],
    }


def headed(contents):
    return [(group.title, [entry.id for entry in group.entries]) for group in errata_of(contents)]


def test_errata_come_gravest_first(results):
    assert headed(Contents(results.values(), OUTLINE)) == [
        ("A stated result changes", ["k"]),
        ("Harmless to the results", ["l"]),
    ]


def test_a_cause_holds_only_what_was_refuted_and_loose_remarks_come_last(results, result):
    causes = (Cause("Wording", ("l",), remark=True), Cause("A slip", ("k", "m")), Cause("No", ()))
    contents = Contents(
        [*results.values(), result("z", "refuted")], replace(OUTLINE, causes=causes)
    )
    assert headed(contents) == [("A slip", ["k"]), ("Refuted", ["z"]), ("Wording", ["l"])]
    assert "1 changes a stated result and 1 is only a loose remark" in findings(contents)[2]


def test_a_refuted_restatement_is_no_erratum(results):
    contents = Contents(results.values(), replace(OUTLINE, restated=True))
    assert errata_of(contents) == []
    assert "printed" not in " ".join(findings(contents))
    assert "The fault is presumed to lie in the restatement." in findings(contents)


def test_an_id_is_cut_only_after_a_statement_that_is_named_or_shared(result):
    ids = ["O(1/n)", "O(1/p)", "1/n", "smith/lemma", "smith/lemma/upper", "smith/theorem"]
    found = [*map(result, [*ids, "a/b", "b/1", "b/2"]), result("c", uses=("a", "smith/lemma"))]
    contents = Contents(found, Outline())
    assert {entry.id: len(entry.results) for entry in contents.entries} == {
        "1/n": 1,
        "O(1/n)": 1,
        "O(1/p)": 1,
        "a": 1,
        "b": 2,
        "c": 1,
        "smith/lemma": 2,
        "smith/theorem": 1,
    }
    assert [entry.id for entry in contents.uses(contents["c"])] == ["a", "smith/lemma"]


def test_what_rests_on_a_statement_is_said_in_words(results):
    results["t/a"] = replace(results["t/a"], uses=("m",))
    contents = Contents(results.values(), OUTLINE)
    assert dependants(contents["l"], contents) == "m rests on it, and through that Theorem T."
    assert dependants(contents["t"], contents) == "Nothing here rests on it."


def test_the_graph_shows_what_rests_on_a_refuted_lemma_and_its_repair(results):
    results["t/a"] = replace(results["t/a"], uses=("m",))
    contents = Contents(results.values(), OUTLINE)
    graph = graph_of(contents.entries, contents)
    nodes = {node.entry.id: node for node in graph.nodes}
    assert {edge.ends: edge.kind for edge in graph.edges} == {
        ("l", "m"): "broken",
        ("m", "t"): "plain",
        ("l-fix", "u"): "repair",
        ("absent", "u"): "plain",
    }
    assert {id for id, node in nodes.items() if node.exposed} == {"m", "t"}
    assert (nodes["l-fix"].x, nodes["l-fix"].y) == (nodes["l"].x, nodes["l"].y + NODE_HEIGHT)
    assert (nodes["absent"].entry.verdict, nodes["absent"].visitor) == ("not-run", False)
    assert [entry.id for entry in graph.loose] == ["k"]


def test_circular_references_are_drawn(result):
    circle = [
        result("a", uses=("b", "a"), corrected_by="c"),
        result("b", uses=("a",)),
        result("c", corrected_by="a"),
    ]
    contents = Contents(circle, Outline())
    graph = graph_of(contents.entries, contents)
    assert {edge.ends for edge in graph.edges} == {("a", "b"), ("b", "a")}
    assert sorted(node.entry.id for node in graph.nodes) == ["a", "b", "c"]
    assert len(in_one_column(graph).nodes) == 3


def test_the_catalogues_graphs_run_left_to_right_and_nothing_overlaps(catalogue_run):
    contents = Contents(catalogue_run.results, front_matter(catalogue_run).outline)
    graphs = [graph_of(entries, contents) for _, entries in contents.sections]
    assert any(graph.edges for graph in graphs)
    for graph in map(in_one_column, graphs):
        rows = {node.entry.id: node.y for node in graph.nodes}
        assert all(rows[edge.ends[0]] < rows[edge.ends[1]] for edge in graph.edges)
        assert len(set(rows.values())) == len(rows)
    for graph in graphs:
        nodes = {node.entry.id: node for node in graph.nodes}
        assert all(nodes[edge.ends[0]].x < nodes[edge.ends[1]].x for edge in graph.edges)
        assert all(
            a.x != b.x or abs(a.y - b.y) >= NODE_HEIGHT for a, b in combinations(graph.nodes, 2)
        )
        assert all(
            n.x + n.width <= graph.width and 0 <= n.y <= graph.height - NODE_HEIGHT
            for n in graph.nodes
        )


def test_anchors_differ_between_ids_and_from_the_pages_own():
    ids = ["a b", "a_b", "a-b", "a~20~b", ":claims", "", "lemma-3.2/part"]
    assert len(set(map(anchor, ids))) == len(ids)
    assert not any(anchor(id).startswith(":") for id in ids)
    assert anchor("lemma-3.2/part") == "lemma-3.2/part"


def test_the_overview_puts_surprises_first_and_joins_models(result):
    found = [
        result("a", model="x"),
        result("a", model="y"),
        result("b", "refuted"),
        result("c", "vacuous"),
        result("d", expected="refuted"),
    ]
    contents = Contents(found, Outline())
    for everything, expected in [(True, ["d", "b", "c", "aa"]), (False, ["d", "c"])]:
        groups = overview(contents, everything)
        assert ["".join(each.id for each in group) for group in groups] == expected
