"""A paper: what a report says about the work that a set of claims comes from."""

import difflib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType

from ..errors import InputError
from ..figures import Figure
from ..results.outline import Cause, Outline, Section, named_statements, statement_of
from ..signatures import parameters_of
from .claim import Claim, claims_in, in_words

_SUPPLIED = {"rng", "results"}


@dataclass(frozen=True, eq=False)
class Paper:
    """A paper's front page, for the report of the claims file that has it at its top level.

    ``main`` lists the ids of the main results, ``sections`` orders the statements, and ``causes``
    groups the errata. docs/refereeing.md describes every argument.
    """

    title: str
    authors: str | Sequence[str] = ""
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

    def __post_init__(self) -> None:
        authors = self.authors if isinstance(self.authors, list | tuple) else [self.authors]
        if not all(isinstance(text, str) for text in (self.title, self.citation, *authors)):
            raise InputError("a paper's title, authors and citation must be text")
        for name, items, kind in [
            ("sections", self.sections, Section),
            ("causes", self.causes, Cause),
        ]:
            if not isinstance(items, list | tuple) or not all(isinstance(x, kind) for x in items):
                raise InputError(f"{name} must be a list of ec.{kind.__name__}(title, ids)")
        for name in ("names", "unchecked", "figures"):
            if not isinstance(getattr(self, name), Mapping):
                shape = "{function: [ids]}" if name == "figures" else "{id: text}"
                raise InputError(f"{name} must be a dict, {shape}")
        for place, ids in self._listed_ids():
            if not isinstance(ids, list | tuple | Mapping) or not all(
                isinstance(i, str) for i in ids
            ):
                raise InputError(f'{place} must list ids, as in ["lemma-1"], and not be {ids!r}')
        self._check_figures()

    def _check_figures(self) -> None:
        for draw, ids in self.figures.items():
            if not inspect.isfunction(draw) or set(parameters_of(draw)) - _SUPPLIED:
                raise InputError("a figure is a function that takes rng, results, both or neither")
            if not ids:
                raise InputError(f"the figure {draw.__name__} needs the ids that it illustrates")
        if len({draw.__name__ for draw in self.figures}) < len(self.figures):
            raise InputError("two figures' functions have the same name; rename one")

    def _listed_ids(self) -> list[tuple[str, Iterable[str]]]:
        """Each list of ids, and what to call it in a message."""
        return [
            *((name, getattr(self, name)) for name in ("main", "added", "names")),
            *((f"the section {each.title!r}", each.ids) for each in self.sections),
            *((f"the cause {each.title!r}", each.ids) for each in self.causes),
            *(("a figure", ids) for ids in self.figures.values()),
        ]

    def check_ids(self, claims: Sequence[Claim]) -> None:
        """Refuse a misspelt id before the run, since the page would silently leave it out."""
        known = [*self.outline(claims).parts, *self.unchecked]
        for place, ids in self._listed_ids():
            for id in (id for id in ids if id not in known):
                close = difflib.get_close_matches(id, known, n=1)
                hint = f"; did you mean {close[0]}?" if close else ""
                raise InputError(
                    f"{place} of the paper names {id!r}, which is no statement's id{hint}"
                )

    def outline(self, claims: Sequence[Claim]) -> Outline:
        cited = {id for claim in claims for id in (claim.corrected_by, *claim.uses)}
        cited |= {id for _, ids in self._listed_ids() for id in ids}
        named = named_statements((claim.id for claim in claims), cited)
        parts: dict[str, list[str]] = {}
        for id in dict.fromkeys(claim.id for claim in claims):
            parts.setdefault(statement_of(id, named), []).append(id)
        repairs = {statement_of(c.id, named): c.corrected_by for c in claims if c.corrected_by}
        in_order = tuple(id for id in [*parts, *self.unchecked] if id not in repairs.values())
        names = {id: self.names.get(id) or in_words(id) or id for id in [*parts, *self.unchecked]}
        names |= {repair: f"{names[id]}, corrected" for id, repair in repairs.items()}
        return Outline(
            self.title,
            self.authors if isinstance(self.authors, str) else ", ".join(self.authors),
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
    def of(cls, modules: Iterable[ModuleType], name: str = "") -> Collection:
        values = [value for module in modules for value in vars(module).values()]
        papers = list(dict.fromkeys(value for value in values if isinstance(value, Paper)))
        if len(papers) > 1:
            raise InputError("there are two ec.Paper objects; give each paper a file of its own")
        claims = dict.fromkeys(claim for value in values for claim in claims_in(value))
        if papers and claims:
            papers[0].check_ids(list(claims))
        return cls(tuple(claims), papers[0] if papers else None, name)
