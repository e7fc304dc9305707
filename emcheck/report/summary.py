"""The opening of a report. Every sentence is derived from the verdicts of the run."""

from collections import Counter
from collections.abc import Sequence

from ..results import Result, Run, Verdict
from ..results.wording import counted
from .entries import IMPACTS, SEVERITY, Contents, Entry

_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_IMPACT_HEADINGS = {
    "result": "A stated result changes",
    "proof": "A proof needs repair",
    "none": "Harmless to the results",
    "": "Refuted",
}
# For one statement, and for several.
_IMPACT_PHRASES = {
    "result": ("changes a stated result", "change a stated result"),
    "proof": ("calls for a repair to a proof", "call for a repair to a proof"),
    "none": ("is harmless", "are harmless"),
}


def _every(count: int) -> str:
    return "Both" if count == 2 else f"All {_WORDS[count] if count < len(_WORDS) else count}"


def listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def tally(entries: Sequence[Entry]) -> dict[str, int]:
    """Statements by verdict, the supported first."""
    counts = Counter(entry.verdict for entry in entries)
    order = [SEVERITY[-1], *SEVERITY[:-1]]
    return {verdict.value: counts[verdict] for verdict in order if counts[verdict]}


def _is(verdict: str, count: int = 1) -> str:
    return (
        "ended in an error"
        if verdict == Verdict.ERROR
        else f"{'is' if count == 1 else 'are'} {verdict}"
    )


def _verdicts(entries: Sequence[Entry], noun: str, of: str = "") -> str:
    """As in "Of the 12 claims checked, 10 are supported and 2 are refuted."."""
    counts, subject = tally(entries), f"{counted(len(entries), noun)}{of}"
    if len(entries) == 1:
        return f"The one {noun}{of} {_is(entries[0].verdict)}."
    if len(counts) == 1:
        return f"{_every(len(entries))} {noun}s{of} {_is(entries[0].verdict, 2)}."
    return f"Of {subject}, {listed([f'{n} {_is(verdict, n)}' for verdict, n in counts.items()])}."


def _main_theorems(contents: Contents) -> str:
    main = [contents[id] for id in contents.outline.main]
    checked = [entry for entry in main if entry.present]
    if not checked:
        return ""
    if all(entry.verdict == Verdict.SUPPORTED and not entry.missing for entry in main):
        return f"{_every(len(main))} main theorems are supported."
    clauses = [
        f"{entry.name} {_is(entry.verdict)}"
        + " in the parts that were run" * (bool(entry.missing) and entry.verdict != Verdict.REFUTED)
        for entry in checked
    ]
    return f"Of the main theorems, {listed(clauses)}."


def _impacts(refuted: Sequence[Entry], contents: Contents) -> str:
    counts = Counter(entry.erratum.impact for entry in refuted)
    phrases = [
        f"{counts[impact]} {forms[counts[impact] > 1]}"
        for impact, forms in _IMPACT_PHRASES.items()
        if counts[impact]
    ]
    if repaired := len(contents.repaired(refuted)):
        have = "has" if repaired == 1 else "have"
        repair = f"{repaired} {have} a corrected form that is supported"
        return f"Of those refuted, {'; '.join(filter(None, [listed(phrases), repair]))}."
    return f"Of those refuted, {listed(phrases)}." * bool(phrases)


def findings(contents: Contents) -> list[str]:
    """The whole run in a few sentences, the weightiest first."""
    works: dict[str, list[Entry]] = {}
    for section, entries in contents.sections:
        checked = [entry for entry in entries if entry.results and not entry.ours]
        works.setdefault(section.work, []).extend(checked)
    sentences = [_main_theorems(contents)]
    for work, entries in works.items():
        if not entries or (
            sentences[0] and all(each.id in contents.outline.main for each in entries)
        ):
            continue
        noun, of = ("statement", f" checked as printed in {work}") if work else ("claim", "")
        first = len(sentences) == 1
        sentences.append(_verdicts(entries, noun, of))
        if first:
            refuted = [entry for entry in entries if entry.verdict == Verdict.REFUTED]
            sentences.append(_impacts(refuted, contents))
    if ours := [entry for entry in contents.entries if entry.ours]:
        sentences.append(_verdicts(ours, "statement", " added by emcheck"))
    return [sentence for sentence in sentences if sentence] or ["This run has no results."]


def overview(contents: Contents, everything: bool) -> list[list[Result]]:
    """Results that differ only in their model, together. Surprises come first, then the gravest.

    Unless ``everything`` is wanted, what is supported or refuted as expected is left out.
    """
    groups: dict[tuple[bool, int, str], list[Result]] = {}
    for result in (result for entry in contents.entries for result in entry.results):
        settled = result.verdict in (Verdict.SUPPORTED, Verdict.REFUTED) and result.as_expected
        if everything or not settled:
            key = (result.as_expected, SEVERITY.index(result.verdict), result.id)
            groups.setdefault(key, []).append(result)
    return [groups[key] for key in sorted(groups, key=lambda key: key[:2])]


def errata(contents: Contents) -> list[tuple[str, list[Entry]]]:
    """Refuted statements under headings, the gravest first. Later works follow, each as one."""
    groups: dict[str, list[Entry]] = {_IMPACT_HEADINGS[impact]: [] for impact in IMPACTS}
    chief = contents.outline.sections[0].work if contents.outline.sections else ""
    for section, entries in contents.sections:
        for entry in entries:
            if entry.verdict == Verdict.REFUTED:
                apart = section.work not in (chief, "")
                heading = f"In {section.work}" if apart else _IMPACT_HEADINGS[entry.erratum.impact]
                groups.setdefault(heading, []).append(entry)
    return [(heading, entries) for heading, entries in groups.items() if entries]


def partial_notice(run: Run, contents: Contents) -> str:
    """Why this run does not tell the whole story, or nothing if it does."""
    notices = []
    if not run.complete:
        planned = f" of {run.planned:,}" * (run.planned > len(run.results))
        notices.append(
            f"It stopped after {len(run.results):,}{planned} checks. Nothing here says anything "
            "about the rest."
        )
    if run.scope == "selection":
        checked = sum(bool(entry.results) for entry in contents.entries)
        known = len(contents.outline.parts)
        share = (
            f"{checked} of the catalogue’s {known} statements" if known else "part of the catalogue"
        )
        notices.append(f"It covers {share}, and is no verdict on the others.")
    return " ".join(notices)
