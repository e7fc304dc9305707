"""A claim: a function, its kind, its axes, and what is known about it."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError
from ..results import Verdict
from .comparisons import Comparison

Statement = Callable[..., Comparison]
#: The variable in which a module collects the claims that it defines, by their functions.
DEFINED = "__emcheck_claims__"
_IMPACTS = ("", "result", "proof", "none")


@dataclass(frozen=True)
class Family:
    """A model to run claims on: a name, axes, and a function that builds one setting from them.

    A claim's ``setting`` parameter receives what ``build`` returns. An axis with the name of one
    of the claim's own replaces it, which lets a model ask for larger samples.
    """

    name: str
    build: Callable[..., Any] | None = None
    axes: Mapping[str, Any] = field(default_factory=dict)
    #: Whether the default profile leaves this model out, for its cost.
    thorough_only: bool = False

    def with_axes(self, **axes: Any) -> Family:
        """This family with some ranges replaced."""
        return replace(self, axes={**self.axes, **axes})


def family(name: str, /, **axes: Any) -> Callable[[Callable[..., Any]], Family]:
    """Make a `Family` of the decorated function, which builds a setting from these axes."""
    return lambda build: Family(name, build, axes)


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """A statement that the judge can check. Write one with `always` and its siblings."""

    function: Statement
    #: The name of a module in `emcheck.judge.kinds`.
    kind: str
    axes: Mapping[str, Any]
    id: str
    expect: Verdict | Mapping[str, Verdict] = Verdict.SUPPORTED
    models: tuple[Family, ...] = ()
    title: str = ""
    source: str = ""
    uses: tuple[str, ...] = ()
    corrected_by: str = ""
    impact: str = ""
    consequence: str = ""
    note: str = ""
    cases: int | None = None
    replicates: int | None = None
    needs: str = ""
    #: A script that confirms the refutation without emcheck.
    certificate: Path | None = None

    def __post_init__(self) -> None:
        # A later function of the same name would otherwise hide this claim without a trace.
        if inspect.isfunction(self.function) and "<" not in self.function.__qualname__:
            variables = getattr(inspect.unwrap(self.function), "__globals__", {})
            variables.setdefault(DEFINED, {})[self.function] = self

    @property
    def statement(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "")

    def expected(self, model: str | None) -> Verdict:
        if isinstance(self.expect, Verdict):
            return self.expect
        return self.expect.get(model or "", Verdict.SUPPORTED)

    def on(self, *models: Family) -> Claim:
        """The same statement on other models, where it is expected to be supported."""
        return replace(self, models=models, expect=Verdict.SUPPORTED, certificate=None)

    def repair(self, title: str = "", **changes: Any) -> Callable[[Statement], Claim]:
        """Decorate the function that is this claim's ``corrected_by``.

        It has the same kind, models and ranges, so it is checked wherever this one fails.
        """
        if not self.corrected_by:
            raise InputError(f"to repair {self.id}, give it corrected_by= with the repair's id")
        own = {"id": self.corrected_by, "source": f"Ours, repairing {self.source or self.id}"}
        own |= {"title": title, "corrected_by": "", "impact": "", "consequence": ""}
        fields: dict[str, Any] = own | changes | {"uses": tuple(changes.get("uses", ()))}
        return lambda function: replace(self.on(*self.models), function=function, **fields)

    def __repr__(self) -> str:
        return f"<claim {self.id}>"


Decorator = Callable[[Statement], Claim]


def of_kind(kind: str, axes: Mapping[str, Any]) -> Decorator:
    def decorate(function: Statement) -> Claim:
        if not inspect.isfunction(function):
            raise InputError(f"@ec.{kind}(...) goes directly above a function, not {function!r}")
        return Claim(function, kind, axes, id=function.__name__)

    return decorate


def in_words(id: str) -> str:
    """A numbered id as a reader would say it, such as "Lemma C.1, sharp". Others give nothing."""
    if not (numbered := re.fullmatch(r"([a-z]+)[-_]((?:[a-z]\.)?[0-9.]+)(?:[-_]([a-z]+))?", id)):
        return ""
    kind, number, variant = numbered.groups()
    return ", ".join(filter(None, [f"{kind.capitalize()} {number.upper()}", variant]))


def _verdict(name: str) -> Verdict:
    try:
        return Verdict(name)
    except ValueError:
        raise InputError(f"expect={name!r} is not one of {', '.join(Verdict)}") from None


def _script(path: str | Path, claim: Claim) -> Path:
    script = (Path(inspect.unwrap(claim.function).__code__.co_filename).parent / path).resolve()
    if not script.is_file():
        raise InputError(f"the certificate {path} was not found; it should be at {script}")
    return script


def about(
    *,
    id: str | None = None,
    expect: str | Mapping[str, str] = "supported",
    models: Sequence[Family | str] | Family | str = (),
    title: str = "",
    source: str = "",
    uses: Sequence[str] = (),
    corrected_by: str = "",
    impact: str = "",
    consequence: str = "",
    note: str = "",
    cases: int | None = None,
    replicates: int | None = None,
    needs: Literal["", "protocol", "quadratic"] = "",
    certificate: str | Path | None = None,
) -> Callable[[Claim], Claim]:
    """Say what is known about a claim. It goes above the decorator that gives the kind.

    Parameters
    ----------
    id
        By default the function's name. ``ID/part`` makes the claim a part of ``ID``.
    expect
        The verdict that lets a run pass, or one for each model's name. The judge never sees it.
    models
        Families, or plain names. Each gets a result of its own.
    title, source, note
        For the report: a few words, where the statement is printed, and how it was read.
        An id such as ``lemma-2`` is its own source.
    uses, corrected_by
        Ids of the claims that its proof relies on, and of the claim that repairs it.
    impact, consequence
        If it is refuted: whether a stated "result" changes, a "proof" needs repair, or "none"
        of these; and the same in words.
    cases, replicates
        Cases to search, and data sets in each case of an ``always`` or ``sometimes`` claim.
        For a coverage claim, ``replicates`` is the least number of draws that confirm each δ.
    needs
        For `general_claims`: it holds on any model with the "protocol", or with a "quadratic" Q.
    certificate
        A script, relative to the claim's file, that confirms a refutation without emcheck. If the
        claim is refuted, a copy goes with the report. emcheck does not run it.
    """
    listed = [models] if isinstance(models, Family | str) else models
    if not all(isinstance(model, Family | str) for model in listed):
        raise InputError("models must be names, or families made with @ec.family")
    families = tuple(Family(model) if isinstance(model, str) else model for model in listed)
    if isinstance(expect, Mapping) and (stray := set(expect) - {model.name for model in families}):
        raise InputError(f"expect names {min(stray)!r}, which is not one of the claim's models")
    if impact not in _IMPACTS:
        raise InputError(f"impact={impact!r} is not one of {', '.join(_IMPACTS[1:])}")
    if any(count is not None and count < 1 for count in (cases, replicates)):
        raise InputError("cases and replicates must be at least 1")
    expected = (
        {model: _verdict(verdict) for model, verdict in expect.items()}
        if isinstance(expect, Mapping)
        else _verdict(expect)
    )

    def decorate(claim: Claim) -> Claim:
        if not isinstance(claim, Claim):
            raise InputError("@ec.about(...) goes above @ec.always(...) or another kind of claim")
        return replace(
            claim,
            id=str(id or claim.id),
            expect=expected,
            models=families,
            title=title,
            source=source or in_words(str(id or claim.id).partition("/")[0]),
            uses=(uses,) if isinstance(uses, str) else tuple(uses),
            corrected_by=corrected_by,
            impact=impact,
            consequence=consequence,
            note=note,
            cases=cases,
            replicates=replicates,
            needs=needs,
            certificate=_script(certificate, claim) if certificate else None,
        )

    return decorate


def claims_in(value: object) -> list[Claim]:
    """The claims that a module's variable holds: itself, or the members of a list of claims."""
    members: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    return list(members) if all(isinstance(member, Claim) for member in members) else []
