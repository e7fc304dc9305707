"""The opening of a report. Every sentence is derived from the verdicts of the run."""

from collections import Counter
from collections.abc import Sequence

from ..results import Result, Run, Verdict
from ..results.outline import Outline
from ..results.wording import counted
from .entries import SEVERITY, Contents, Entry

_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# For one statement, and for several.
_IMPACT_PHRASES = {
    "result": ("changes a stated result", "change a stated result"),
    "proof": ("calls for a repair to a proof", "call for a repair to a proof"),
    "none": ("is harmless", "are harmless"),
    "remark": ("is only a loose remark", "are only loose remarks"),
}
_NUMBERED = ("Theorem", "Lemma", "Proposition")


def _every(count: int) -> str:
    return "Both" if count == 2 else f"All {_WORDS[count] if count < len(_WORDS) else count}"


def listed(phrases: Sequence[str]) -> str:
    if len(phrases) > 2 and any(", " in phrase for phrase in phrases):
        return f"{'; '.join(phrases[:-1])}; and {phrases[-1]}"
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
        (entry,) = entries
        meant = entry.verdict != Verdict.SUPPORTED and all(r.as_expected for r in entry.results)
        return f"The one {noun}{of} {_is(entry.verdict)}{', as expected' if meant else ''}."
    if len(counts) == 1:
        return f"{_every(len(entries))} {noun}s{of} {_is(entries[0].verdict, 2)}."
    return f"Of {subject}, {listed([f'{n} {_is(verdict, n)}' for verdict, n in counts.items()])}."


def _together(entries: Sequence[Entry]) -> str:
    """As in "Theorems 3.2 and 3.3"."""
    names = [entry.name.split(" ") for entry in entries]
    word = names[0][0]
    if len(names) > 1 and word in _NUMBERED and all(name[:-1] == [word] for name in names):
        return f"{word}s {listed([name[-1] for name in names])}"
    return listed([entry.name for entry in entries])


def _main_results(contents: Contents) -> str:
    main = [contents[id] for id in contents.outline.main]
    if len(main) > 1 and all(e.verdict == Verdict.SUPPORTED and not e.missing for e in main):
        noun = "theorems" if all(e.name.startswith("Theorem") for e in main) else "results"
        return f"{_every(len(main))} main {noun} are supported."
    outcomes: dict[tuple[str, str], list[Entry]] = {}
    for entry in (entry for entry in main if entry.results):
        remark = ""
        if entry.verdict == Verdict.REFUTED:
            remark = f" {wording(contents.outline)}"
            if contents.repaired([entry]):
                remark += ", and supported after repair"
        elif entry.missing:
            remark = " in the parts that were run"
        outcomes.setdefault((entry.verdict, remark), []).append(entry)
    return " ".join(
        f"{_together(entries)} {_is(verdict, len(entries))}{remark}."
        for (verdict, remark), entries in outcomes.items()
    )


def wording(outline: Outline) -> str:
    """Whose words were checked."""
    return "as restated" if outline.restated else "as printed"


def _impacts(refuted: Sequence[Entry], contents: Contents) -> str:
    if contents.outline.restated:
        return ""
    remarks = {id for cause in contents.outline.causes if cause.remark for id in cause.ids}
    counts = Counter("remark" if e.id in remarks else e.erratum.impact for e in refuted)
    phrases = [
        f"{counts[impact]} {forms[counts[impact] > 1]}"
        for impact, forms in _IMPACT_PHRASES.items()
        if counts[impact]
    ]
    clauses = [listed(phrases)] if phrases else []
    if repaired := len(contents.repaired(refuted)):
        have = "has" if repaired == 1 else "have"
        clauses.append(f"{repaired} {have} a corrected form that is supported")
    return f"Of those refuted, {'; '.join(clauses)}." if clauses else ""


def findings(contents: Contents) -> list[str]:
    """The whole run in a few sentences, the weightiest first."""
    works: dict[str, list[Entry]] = {}
    for section, entries in contents.sections:
        checked = [entry for entry in entries if entry.results and not entry.ours]
        works.setdefault(section.work, []).extend(checked)
    sentences = [_main_results(contents)]
    for work, entries in works.items():
        if all(entry.id in contents.outline.main for entry in entries):
            continue
        source = "as restated from" if contents.outline.restated else "as printed in"
        noun, of = ("statement", f" checked {source} {work}") if work else ("claim", "")
        first = len(sentences) == 1
        sentences.append(_verdicts(entries, noun, of))
        if first:
            refuted = [entry for entry in entries if entry.verdict == Verdict.REFUTED]
            sentences.append(_impacts(refuted, contents))
    if ours := [entry for entry in contents.entries if entry.ours]:
        sentences.append(_verdicts(ours, "statement", " added here"))
    if contents.outline.restated and any(e.verdict == Verdict.REFUTED for e in contents.entries):
        sentences.append("The fault is presumed to lie in the restatement.")
    return [sentence for sentence in sentences if sentence] or ["This run has no results."]


def audit_findings(run: Run, contents: Contents) -> list[str]:
    """Each law counts for itself, as it does on the command line."""
    laws = [
        Entry(part[0].id, part[0].id, tuple(part)) for e in contents.entries for part in e.parts
    ]
    sentences = [_verdicts(laws, "law", " checked") if laws else "This run has no results."]
    if left := len(run.unchecked):
        sentences[0] += f" {left} more {'was' if left == 1 else 'were'} not checked."
    if any(result.reproducer for result in run.results):
        sentences.append(
            "Each reproducer is a script that fails for as long as its fault is there."
        )
    return sentences


def dependants(entry: Entry, contents: Contents) -> str:
    """What rests on a statement, in a sentence."""
    direct, further = contents.used_by(entry), contents.used_indirectly_by(entry)
    if not direct:
        return "Nothing here rests on it."
    rests, them = ("rests", "that") if len(direct) == 1 else ("rest", "them")
    beyond = f", and through {them} {_together(further)}" if further else ""
    return f"{_together(direct)} {rests} on it{beyond}."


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


def partial_notice(run: Run, contents: Contents) -> str:
    """Why this run does not tell the whole story, or nothing if it does."""
    notices = []
    if not run.complete:
        planned = f" of {run.planned:,}" if run.planned > len(run.results) else ""
        notices.append(
            f"It stopped after {len(run.results):,}{planned} checks. Nothing here says anything "
            "about the rest."
        )
    if run.unchecked:
        notices.append(f"It leaves out {counted(len(run.unchecked), 'law')}, listed below.")
    if run.scope == "selection":
        checked = sum(bool(entry.results) for entry in contents.entries)
        known = len(contents.outline.parts)
        share = f"{checked} of the paper’s {known} statements" if known else "part of the catalogue"
        notices.append(f"It covers {share}, and is no verdict on the others.")
    return " ".join(notices)
