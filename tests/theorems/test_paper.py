"""`ec.Paper` and `Claim.repair`, as the author of a claims file meets them."""

from types import SimpleNamespace

import pytest

import emcheck as ec
from emcheck.claims.paper import Collection


@ec.about(id="lemma-1/upper", expect="refuted", corrected_by="lemma-1-fixed", cases=20)
@ec.always(x=ec.reals(0, 2))
def square_le(x):
    return ec.at_most(x * x, x)


def collected(**fields):
    @square_le.repair("With a factor")
    def square_le_twice(x):
        return ec.at_most(x * x, 2 * x)

    paper = ec.Paper(title="Squares", **fields)
    return Collection.of([SimpleNamespace(paper=paper, claims=[square_le, square_le_twice])])


def test_a_repair_follows_its_original_and_runs_on_its_ranges():
    found = collected(authors=["A", "B"], main=["lemma-1"])
    outline, repair = found.paper.outline(found.claims), found.claims[1]
    assert outline.sections[0].ids == ("lemma-1", "lemma-1-fixed")
    assert (outline.authors, outline.names["lemma-1-fixed"]) == ("A, B", "Lemma 1, corrected")
    assert (repair.axes, repair.source) == (square_le.axes, "Ours, repairing Lemma 1")
    assert ec.check(repair).as_expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"main": ["lema-1"]}, "main of the paper names 'lema-1'.*did you mean lemma-1"),
        ({"main": "lemma-1"}, "main must list ids"),
        ({"authors": None}, "must be text"),
        ({"sections": ["lemma-1"]}, "list of ec.Section"),
        ({"sections": [ec.Section("One", ["lemma-2"])]}, "section 'One'.*'lemma-2'"),
        ({"causes": [ec.Cause("A slip", "lemma-1")]}, "cause 'A slip' must list ids"),
        ({"figures": [len]}, "must be a dict"),
        ({"figures": {lambda seed: None: ["lemma-1"]}}, "takes rng, results"),
        ({"figures": {lambda rng: None: []}}, "needs the ids"),
        ({"figures": {lambda: 1: ["lemma-1"], lambda: 2: ["lemma-1"]}}, "same name"),
    ],
)
def test_a_mistake_in_a_paper_is_named_before_anything_runs(fields, message):
    with pytest.raises(ec.InputError, match=message):
        collected(**fields)


def test_a_certificate_is_found_beside_the_claims_file_and_not_passed_on():
    claim = ec.about(certificate="test_catalogue.py", corrected_by="fixed")(square_le)
    assert claim.certificate.is_file()
    assert claim.repair()(square_le.function).certificate is None
    with pytest.raises(ec.InputError, match=r"certificate absent\.py was not found"):
        ec.about(certificate="absent.py")(square_le)
