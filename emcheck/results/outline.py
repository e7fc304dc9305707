"""What a run stores about the paper that its claims come from: an outline, and figures."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..figures import Figure
from .run import Run
from .serialising import from_json


def named_statements(ids: Iterable[str], cited: Iterable[str]) -> set[str]:
    """What `statement_of` may cut an id down to, given the claims' ids and every id that is cited.

    Several ids that share what comes before their first slash are its parts, unless that slash is
    in brackets, or one of them is cited in full as a statement of its own.
    """
    ids, cited = set(ids), set(cited)
    heads = Counter(id.partition("/")[0] for id in ids)
    apart = {id.partition("/")[0] for id in cited}
    shared = {h for h, count in heads.items() if count > 1 and h.count("(") == h.count(")")}
    return (ids | cited | (shared - apart)) - {""}


def statement_of(id: str, named: Container[str]) -> str:
    """The statement that a claim is a part of, or the claim itself.

    What comes before a slash is a statement only if it is named, so "O(1/n)" stays whole.
    """
    heads = (id[:place] for place, letter in enumerate(id) if letter == "/")
    return next((head for head in heads if head in named), id)


@dataclass(frozen=True)
class Section:
    """A heading in a paper's report, and the ids of the statements under it."""

    title: str
    #: Statements, in the order of the source.
    ids: tuple[str, ...]
    #: What they are statements of, such as "the paper".
    work: str = "the paper"
    introduction: str = ""

    def with_repairs(self, repairs: Mapping[str, str]) -> Section:
        """This section with each statement's repair placed after it."""
        ids = (each for id in self.ids for each in (id, repairs.get(id, id)))
        return replace(self, ids=tuple(dict.fromkeys(ids)))


@dataclass(frozen=True)
class Cause:
    """One slip, and the statements that it makes false. The errata are grouped by these."""

    title: str
    ids: tuple[str, ...]
    explanation: str = ""
    #: Whether it is only loose wording, which is set apart from the errors.
    remark: bool = False


@dataclass(frozen=True)
class Outline:
    title: str = ""
    authors: str = ""
    citation: str = ""
    sections: tuple[Section, ...] = ()
    #: By id: what the source calls each statement, and the ids of all its parts.
    names: dict[str, str] = field(default_factory=dict)
    parts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: By id: the main theorems with the gist of each, and why a statement cannot be checked.
    main: dict[str, str] = field(default_factory=dict)
    unchecked: dict[str, str] = field(default_factory=dict)
    #: Statements that are added to those of the source.
    ours: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()
    #: Whether the statements are paraphrases, so that a refutation is no erratum of the source.
    restated: bool = False


@dataclass(frozen=True)
class FrontMatter:
    """The form of the key ``exhibits`` in ``results.json``."""

    outline: Outline = field(default_factory=Outline)
    figures: tuple[Figure, ...] = ()


def front_matter(run: Run) -> FrontMatter:
    try:
        return from_json(FrontMatter, run.exhibits)
    except ValueError as error:
        raise InputError(f"the key exhibits in results.json is damaged: {error}") from error
