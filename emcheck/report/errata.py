"""Refuted statements, grouped for an author who has to mend them."""

from dataclasses import dataclass

from ..results import Verdict
from .entries import IMPACTS, Contents, Entry

_IMPACT_HEADINGS = {
    "result": "A stated result changes",
    "proof": "A proof needs repair",
    "none": "Harmless to the results",
    "": "Refuted",
}


@dataclass(frozen=True)
class Errata:
    """The refuted statements under one heading."""

    title: str
    entries: list[Entry]
    explanation: str = ""
    #: Whether they are loose remarks, which are not counted as errors.
    remark: bool = False


def errata_of(contents: Contents) -> list[Errata]:
    """By the paper's causes, and the rest by consequence. Later works follow, each as one.

    A restatement has no errata: its refutation says nothing about the printed paper.
    """
    outline = contents.outline
    if outline.restated:
        return []
    causes = [Errata(each.title, [], each.explanation, each.remark) for each in outline.causes]
    cause_of = {
        id: group for cause, group in zip(outline.causes, causes, strict=True) for id in cause.ids
    }
    others: dict[str, list[Entry]] = {_IMPACT_HEADINGS[impact]: [] for impact in IMPACTS}
    chief = outline.sections[0].work if outline.sections else ""
    for section, entries in contents.sections:
        for entry in (entry for entry in entries if entry.verdict == Verdict.REFUTED):
            if entry.id in cause_of:
                cause_of[entry.id].entries.append(entry)
            elif section.work not in (chief, ""):
                others.setdefault(f"In {section.work}", []).append(entry)
            else:
                others[_IMPACT_HEADINGS[entry.erratum.impact]].append(entry)
    groups = [*causes, *(Errata(title, entries) for title, entries in others.items())]
    return sorted((group for group in groups if group.entries), key=lambda group: group.remark)
