"""The form of `Run.exhibits`: what a report says about the work that its claims come from."""

from dataclasses import dataclass, field

from ..errors import InputError
from ..results import Run, from_json
from .plots import Plot


@dataclass(frozen=True)
class Section:
    title: str
    #: Statements, in the order of the source.
    ids: tuple[str, ...]
    #: What they are statements of, such as "the paper".
    work: str = ""
    introduction: str = ""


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
    #: Statements that emcheck adds to those of the source.
    ours: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    caption: str
    panels: tuple[Plot, ...]
    #: The statements that it illustrates.
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exhibits:
    outline: Outline = field(default_factory=Outline)
    figures: tuple[Figure, ...] = ()


def exhibits_of(run: Run) -> Exhibits:
    try:
        return from_json(Exhibits, run.exhibits)
    except ValueError as error:
        raise InputError(f"the exhibits in results.json are damaged: {error}") from error
