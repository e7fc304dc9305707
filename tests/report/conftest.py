from html.parser import HTMLParser

import pytest

from emcheck.results import Result, Run, Verdict, to_json


class Page(HTMLParser):
    """What a browser would make of a report: its elements, and its text outside scripts."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._texts, self._inside = [], [], None
        self.feed(html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._inside = tag

    def handle_endtag(self, tag):
        self._inside = None

    def handle_data(self, data):
        if self._inside not in ("script", "style"):
            self._texts.append(data)

    def values(self, attribute, tag=None):
        chosen = (attrs for name, attrs in self.elements if tag in (None, name))
        return [attrs[attribute] for attrs in chosen if attribute in attrs]


@pytest.fixture(scope="session")
def read():
    return Page


@pytest.fixture(scope="session")
def result():
    def make(id, verdict="supported", **fields):
        defaults = {"model": None, "witness": None, "kind": "always", "summary": "Found."}
        fields["expected"] = Verdict(fields.get("expected", verdict))
        return Result(id=id, verdict=Verdict(verdict), **defaults | fields)

    return make


@pytest.fixture(scope="session")
def run_of():
    def make(*results, **fields):
        return Run(**{"seed": 7, "profile": "default", "complete": True} | fields, results=results)

    return make


@pytest.fixture(scope="session")
def catalogue_run(result, run_of):
    """Every claim of the catalogue with the verdict that it expects, without running any."""
    from emcheck.theorems import catalogue, collection

    copied = (
        "kind",
        "statement",
        "title",
        "source",
        "uses",
        "corrected_by",
        "impact",
        "consequence",
        "note",
    )
    results = [
        result(
            claim.id,
            claim.expected(model),
            model=model,
            **{name: getattr(claim, name) for name in copied},
        )
        for claim in catalogue()
        for model in [family.name for family in claim.models] or [None]
    ]
    exhibits = {"outline": to_json(collection().paper.outline(catalogue()))}
    return run_of(*results, scope="catalogue", exhibits=exhibits)
