"""How a command's results join those that a run already holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from .result import Result
from .run import Provenance, Run

#: Where a claim came from, its own id, and its model. Only an equal check replaces a result.
CheckKey = tuple[str, str, str | None]


@dataclass(frozen=True)
class Entry:
    """A result under its claim's own id, with all that a run keeps beside it."""

    result: Result
    #: See `Run.origins`. None in the catalogue.
    origin: str | None = None
    seconds: float = 0.0
    fingerprint: str = ""
    inputs: tuple[str, ...] = ()
    #: None if the present command checked it.
    provenance: Provenance | None = None

    @property
    def source(self) -> str:
        return self.origin or self.result.paper

    @property
    def key(self) -> CheckKey:
        return self.source, self.result.id, self.result.model


def entries_of(run: Run) -> list[Entry]:
    own_ids = dict(run.renamed)
    return [
        Entry(
            _with_ids(result, own_ids),
            run.origins.get(result.id),
            run.seconds.get(result.label, 0.0),
            run.fingerprints.get(result.label, ""),
            run.inputs.get(result.label, ()),
            run.carried.get(result.label, Provenance(run.started, run.versions)),
        )
        for result in run.results
    ]


def merged(stored: Run | None, plan: Run, fresh: Sequence[Entry], pending: set[CheckKey]) -> Run:
    """``stored``, with the ``fresh`` results of a command that has still to check ``pending``."""
    entries = {entry.key: entry for entry in [*(entries_of(stored) if stored else []), *fresh]}
    shown_ids = _shown_ids(entries.values())
    shown = [(_with_ids(each.result, shown_ids[each.source]), each) for each in entries.values()]
    shown.sort(key=lambda pair: (pair[0].id, pair[0].model or ""))
    was_whole = stored and stored.scope == "catalogue" and len(stored.results) >= stored.planned
    unchecked = {law.id: law for law in [*(stored.unchecked if stored else ()), *plan.unchecked]}
    checked = {entry.result.id for entry in entries.values()}
    return replace(
        plan,
        unchecked=tuple(law for id, law in unchecked.items() if id not in checked),
        complete=not pending,
        scope="catalogue" if was_whole else plan.scope,
        planned=len(entries.keys() | pending),
        results=tuple(result for result, _ in shown),
        origins={result.id: each.origin for result, each in shown if each.origin},
        renamed={new: own for ids in shown_ids.values() for own, new in ids.items()},
        fingerprints={result.label: each.fingerprint for result, each in shown},
        inputs={result.label: each.inputs for result, each in shown if each.inputs},
        seconds={result.label: round(each.seconds, 3) for result, each in shown},
        carried={result.label: each.provenance for result, each in shown if each.provenance},
        exhibits=stored.exhibits if stored else {},
    )


def short_source(source: str) -> str:
    """A source as a reader would name it: without the way up from the report's folder."""
    return re.sub(r"^(audit:)?(\.\.[/\\])*", "", source)


def _shown_ids(entries: Iterable[Entry]) -> dict[str, dict[str, str]]:
    """By source, a longer form of each id that it shares. The latest claim keeps the plain one."""
    sources, fresh = defaultdict(set), defaultdict(set)
    for entry in entries:
        sources[entry.result.id].add(entry.source)
        if entry.provenance is None:
            fresh[entry.result.id].add(entry.source)
    shown: dict[str, dict[str, str]] = defaultdict(dict)
    for id, sharing in sources.items():
        distinct = len(set(map(short_source, sharing))) == len(sharing)
        for source in sharing:
            if len(sharing) > 1 and fresh[id] != {source}:
                shown[source][id] = f"{id} ({short_source(source) if distinct else source})"
    return shown


def _with_ids(result: Result, ids: Mapping[str, str]) -> Result:
    if not ids.keys() & {result.id, result.corrected_by, *result.uses}:
        return result
    return replace(
        result,
        id=ids.get(result.id, result.id),
        uses=tuple(ids.get(id, id) for id in result.uses),
        corrected_by=ids.get(result.corrected_by, result.corrected_by),
    )
