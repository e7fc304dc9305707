"""A paper: what a report says about the work that a set of claims comes from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType

from ..errors import InputError
from ..figures import Figure
from ..results.outline import Cause, Outline, Section, statement_of
from .claim import Claim, claims_in, in_words


@dataclass(frozen=True, eq=False)
class Paper:
    """At the top level of a claims file, it gives that file's report a paper's front page."""

    title: str
    authors: str = ""
    #: The ids of the main results, or the gist of each by its id.
    main: Sequence[str] | Mapping[str, str] = ()
    citation: str = ""
    #: The statements in order. A repair that is not listed follows its original.
    sections: Sequence[Section] = ()
    #: By id: what the paper calls a statement, and why one cannot be checked.
    names: Mapping[str, str] = field(default_factory=dict)
    unchecked: Mapping[str, str] = field(default_factory=dict)
    #: Statements other than repairs that are not the paper's own.
    added: Sequence[str] = ()
    #: Functions that draw a figure from `rng` or `results`, and the ids that call for each.
    figures: Mapping[Callable[..., Figure], Sequence[str]] = field(default_factory=dict)
    #: The slips behind the errata, by which the report groups them.
    causes: Sequence[Cause] = ()
    #: Whether the claims paraphrase the paper. The report then says so, and lists no errata.
    restated: bool = False

    def outline(self, claims: Sequence[Claim]) -> Outline:
        named = {id for claim in claims for id in (claim.id, claim.corrected_by, *claim.uses)}
        named |= {id for section in self.sections for id in section.ids}
        named |= {id for cause in self.causes for id in cause.ids}
        named |= {*self.main, *self.names, *self.added}
        parts: dict[str, list[str]] = {}
        for id in dict.fromkeys(claim.id for claim in claims):
            parts.setdefault(statement_of(id, named), []).append(id)
        repairs = {statement_of(c.id, named): c.corrected_by for c in claims if c.corrected_by}
        in_order = tuple(id for id in [*parts, *self.unchecked] if id not in repairs.values())
        names = {id: self.names.get(id) or in_words(id) or id for id in [*parts, *self.unchecked]}
        names |= {repair: f"{names[id]}, corrected" for id, repair in repairs.items()}
        return Outline(
            self.title,
            self.authors,
            self.citation,
            tuple(
                section.with_repairs(repairs)
                for section in self.sections or [Section("", in_order)]
            ),
            names | dict(self.names),
            {id: tuple(sorted(ids, key=lambda part: part != id)) for id, ids in parts.items()},
            dict(self.main) if isinstance(self.main, Mapping) else dict.fromkeys(self.main, ""),
            dict(self.unchecked),
            (*self.added, *repairs.values()),
            tuple(self.causes),
            self.restated,
        )


@dataclass(frozen=True)
class Collection:
    """The claims of one file, or of one folder of the catalogue, and their paper if any."""

    claims: tuple[Claim, ...]
    paper: Paper | None = None
    #: The folder's name, as ``--paper`` takes it. A user's file has none.
    name: str = ""

    @classmethod
    def of(cls, modules: Iterable[ModuleType], name: str = "") -> "Collection":
        values = [value for module in modules for value in vars(module).values()]
        papers = list(dict.fromkeys(value for value in values if isinstance(value, Paper)))
        if len(papers) > 1:
            raise InputError("there are two ec.Paper objects; give each paper a file of its own")
        claims = dict.fromkeys(claim for value in values for claim in claims_in(value))
        return cls(tuple(claims), papers[0] if papers else None, name)
