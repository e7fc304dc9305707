"""Results grouped as a reader meets them: sections of statements, each with parts and models."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..results import Result, Verdict
from ..results.outline import Outline, Section, named_statements, statement_of
from ..results.text import natural_order

NOT_RUN, NOT_CHECKABLE = "not-run", "not-checkable"
#: A statement takes the first of these that any of its checks has.
SEVERITY = (
    Verdict.REFUTED,
    Verdict.ERROR,
    Verdict.DOUBTFUL,
    Verdict.INCONCLUSIVE,
    Verdict.VACUOUS,
    Verdict.SUPPORTED,
)
SIGNS: dict[str, str] = {
    Verdict.SUPPORTED: "✓",
    Verdict.REFUTED: "✕",
    Verdict.DOUBTFUL: "?",
    Verdict.INCONCLUSIVE: "…",
    Verdict.VACUOUS: "∅",
    Verdict.ERROR: "!",
    NOT_RUN: "–",
    NOT_CHECKABLE: "–",
}
IMPACTS = ("result", "proof", "none", "")


def anchor(id: str) -> str:
    """A fragment for any id, different for different ids. The page's own start with a colon."""
    return re.sub(r"[^A-Za-z0-9._/-]", lambda odd: f"~{ord(odd[0]):x}~", id) or "~"


def distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


@dataclass(frozen=True, eq=False)
class Entry:
    """One statement, with the results of all its parts on all their models."""

    id: str
    name: str
    results: tuple[Result, ...] = ()
    #: Why it cannot be checked, if so.
    obstacle: str = ""
    ours: bool = False
    #: Ids of its parts that this run has no result for.
    missing: tuple[str, ...] = ()

    @cached_property
    def verdict(self) -> str:
        found = {result.verdict for result in self.results}
        absent = NOT_CHECKABLE if self.obstacle else NOT_RUN
        return next((verdict.value for verdict in SEVERITY if verdict in found), absent)

    @property
    def present(self) -> bool:
        return self.verdict != NOT_RUN

    @property
    def parts(self) -> list[list[Result]]:
        ids = dict.fromkeys(result.id for result in self.results)
        return [[result for result in self.results if result.id == id] for id in ids]

    @property
    def title(self) -> str:
        """The title of the whole, if it has one apart from those of its parts."""
        own = distinct(result.title for result in self.results if result.id == self.id)
        titles = own or distinct(result.title for result in self.results)
        return titles[0] if len(titles) == 1 else ""

    @property
    def erratum(self) -> Result:
        """The result that says most about what follows from a refutation."""
        return min(
            self.results,
            key=lambda result: (
                IMPACTS.index(result.impact if result.impact in IMPACTS else ""),
                not result.consequence,
                result.verdict != self.verdict,
            ),
        )

    @property
    def models_by_verdict(self) -> dict[str, list[str]]:
        """The models that it ran on, each under the gravest verdict that it has there."""
        grouped = defaultdict(list)
        for model in distinct(result.model or "" for result in self.results):
            found = (result.verdict for result in self.results if result.model == model)
            grouped[min(found, key=SEVERITY.index)].append(model)
        return {verdict.value: grouped[verdict] for verdict in SEVERITY if verdict in grouped}

    @property
    def statements(self) -> list[str]:
        return distinct(result.statement for result in self.results)

    @property
    def refutations(self) -> list[Result]:
        """One refuted result for each part that has any."""
        refuted = [result for result in self.results if result.verdict == Verdict.REFUTED]
        return [next(r for r in refuted if r.id == id) for id in distinct(r.id for r in refuted)]


class Contents:
    """The statements of one run, and how they depend on each other."""

    def __init__(self, results: Iterable[Result], outline: Outline) -> None:
        self.outline = outline
        results = list(results)
        cited = [id for result in results for id in (result.corrected_by, *result.uses)]
        ids = (result.id for result in results)
        self._named = named_statements(ids, [*cited, *outline.parts, *outline.main])
        grouped = defaultdict(list)
        for result in sorted(results, key=lambda each: (natural_order(each.id), each.model or "")):
            grouped[statement_of(result.id, self._named)].append(result)
        self._entries: dict[str, Entry] = {}
        for id in [*grouped, *outline.unchecked]:
            self._entries[id] = self._entry(id, grouped.get(id, []))
        placed = {id for section in outline.sections for id in section.ids}
        rest = Section(
            "Other claims" if placed else "", tuple(id for id in grouped if id not in placed), ""
        )
        listed = [
            (section, [self._entries[id] for id in section.ids if id in self._entries])
            for section in [*outline.sections, rest]
        ]
        self.sections = [(section, entries) for section, entries in listed if entries]
        self.entries = [entry for _, entries in self.sections for entry in entries]
        self._users = defaultdict(list)
        for entry in self.entries:
            for used in self.uses(entry):
                self._users[used.id].append(entry)

    def _entry(self, id: str, results: list[Result]) -> Entry:
        outline, found = self.outline, {result.id for result in results}
        parts = outline.parts.get(id, ())
        places = {part: place for place, part in enumerate(parts)}
        return Entry(
            id,
            outline.names.get(id, id),
            tuple(sorted(results, key=lambda result: places.get(result.id, len(places)))),
            outline.unchecked.get(id, ""),
            id in outline.ours,
            tuple(part for part in parts if part not in found),
        )

    def __getitem__(self, id: str) -> Entry:
        """The statement that this id belongs to. One that is not in the run has no results."""
        id = statement_of(id, self._named)
        if id not in self._entries:
            self._entries[id] = self._entry(id, [])
        return self._entries[id]

    def _others(self, entry: Entry, ids: Iterable[str]) -> list[Entry]:
        return [other for other in dict.fromkeys(self[id] for id in ids if id) if other != entry]

    def uses(self, entry: Entry) -> list[Entry]:
        return self._others(entry, (id for result in entry.results for id in result.uses))

    def used_by(self, entry: Entry) -> list[Entry]:
        return self._users[entry.id]

    def corrections(self, entry: Entry) -> list[Entry]:
        return self._others(entry, (result.corrected_by for result in entry.results))

    def corrects(self, entry: Entry) -> list[Entry]:
        return [other for other in self.entries if entry in self.corrections(other)]

    def repaired(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those that have corrections, all of them run in full and supported."""
        return [
            entry
            for entry in entries
            if {each.verdict for each in self.corrections(entry)} == {Verdict.SUPPORTED}
            and not any(each.missing for each in self.corrections(entry))
        ]

    def refuted_premises(self, entry: Entry) -> list[Entry]:
        """The refuted statements that its proof rests on, directly or through others."""
        return [each for each in _reached(entry, self.uses) if each.verdict == Verdict.REFUTED]

    def used_indirectly_by(self, entry: Entry) -> list[Entry]:
        return [each for each in _reached(entry, self.used_by) if each not in self.used_by(entry)]

    def present(self, ids: Iterable[str]) -> list[Entry]:
        return [self[id] for id in ids if self[id].present]


def _reached(start: Entry, neighbours: Callable[[Entry], list[Entry]]) -> list[Entry]:
    reached = [start]
    for current in reached:
        reached += [each for each in neighbours(current) if each not in reached]
    return reached[1:]
