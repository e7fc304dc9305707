"""Every claim that a module defines, wherever it put it. One that is missed would pass."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MethodType, ModuleType
from typing import Any

from ..claims.claim import DEFINED, Claim
from ..errors import InputError
from ..signatures import parameters_of


@dataclass(frozen=True)
class Found:
    claim: Claim
    #: The variable that holds it, and the class which that is in.
    name: str
    owner: type | None = None
    #: The pytest marks that were written above it. Each has the claim as its last argument.
    marks: tuple[Any, ...] = ()

    def bound(self, instance: object = None) -> Claim:
        """The claim, given its ``self`` if it is written as a method."""
        function = self.claim.function
        if self.owner is None or "self" not in parameters_of(function):
            return self.claim
        try:
            instance = self.owner() if instance is None else instance
        except Exception as error:
            raise InputError(
                f"the claim {self.claim.id} needs {self.owner.__name__}(), which raised {error!r}"
            ) from error
        return replace(self.claim, function=MethodType(function, instance))


def found_in(module: ModuleType) -> list[Found]:
    """Raises `InputError` if two of them have one id."""
    variables = dict(vars(module))
    classes = list(dict.fromkeys(_classes_in(variables)))
    found = [each for name, value in variables.items() for each in _held(value, name)]
    for owner in classes:
        found += _members(owner, classes)
    found += _hidden(variables, found)
    distinct: dict[tuple[Claim, type | None], Found] = {}
    for each in found:
        first = distinct.setdefault((each.claim, each.owner), each)
        if first is not each:
            distinct[each.claim, each.owner] = replace(first, marks=first.marks + each.marks)
    return _with_distinct_ids(list(distinct.values()))


def _is(value: object, *kinds: type) -> bool:
    """Unlike `isinstance`, it does not wake a lazy proxy."""
    return issubclass(type(value), kinds)


def _held(
    value: Any, name: str, owner: type | None = None, marks: tuple[Any, ...] = ()
) -> Iterator[Found]:
    if _is(value, Claim):
        yield Found(value, name, owner, marks)
    elif _is(value, staticmethod):
        yield from _held(value.__func__, name, owner, marks)
    elif _is(value, list, tuple):
        # A long list of data is dismissed by its first member.
        if value and (_is(value[0], Claim) or _is_mark(value[0])):
            yield from (each for member in value for each in _held(member, name, owner, marks))
    elif _is_mark(value) and value.args:
        # A mark takes anything but a function for one more of its arguments.
        yield from _held(value.args[-1], name, owner, (*marks, value))


def _is_mark(value: object) -> bool:
    return type(value).__name__ == "MarkDecorator"


def _classes_in(variables: Mapping[str, Any], inside: str = "") -> Iterator[type]:
    for value in variables.values():
        if _is(value, type) and value.__qualname__.startswith(inside):
            yield value
            yield from _classes_in(vars(value), f"{value.__qualname__}.")


def _members(owner: type, classes: list[type]) -> Iterator[Found]:
    """A mixin's claims are left to the classes that inherit them."""
    heirs = [each for each in classes if owner in each.__mro__[1:]]
    is_mixin = not owner.__name__.startswith("Test")
    for name, value in _attributes(owner).items():
        for found in _held(value, name, owner):
            if not (is_mixin and any(_attributes(heir)[name] is value for heir in heirs)):
                yield found


def _attributes(owner: type) -> dict[str, Any]:
    return {name: value for base in owner.__mro__[::-1] for name, value in vars(base).items()}


def _hidden(variables: Mapping[str, Any], found: list[Found]) -> Iterator[Found]:
    """Claims whose name went to something else: a later definition, or a decorator's wrapper."""
    seen = {each.claim.function for each in found}
    for function, claim in variables.get(DEFINED, {}).items():
        first, *inner = function.__qualname__.split(".")
        # A name that was deleted, or that still holds the plain function, hides nothing.
        holder, owner, name = variables.get(first, function), None, first
        for step in inner:
            if _is(holder, type) and step in vars(holder):
                holder, owner, name = vars(holder)[step], holder, step
        if function not in seen and holder is not function:
            yield Found(claim, name, owner)


def _with_distinct_ids(found: list[Found]) -> list[Found]:
    """Classes may share a method's name, so there the class's name goes before it."""
    owners = Counter(id for id, _ in {(each.claim.id, each.owner) for each in found})
    for place, each in enumerate(found):
        if each.owner and owners[each.claim.id] > 1:
            id = f"{each.owner.__qualname__}.{each.claim.id}"
            found[place] = replace(each, claim=replace(each.claim, id=id))
    lines: dict[tuple[str, str], int] = {}
    for claim in (each.claim for each in found):
        line = claim.function.__code__.co_firstlineno
        for model in [family.name for family in claim.models] or [""]:
            if (claim.id, model) in lines:
                first, second = sorted([lines[claim.id, model], line])
                raise InputError(
                    f"two claims have the id {claim.id!r}, at lines {first} and {second}; "
                    "rename one"
                )
            lines[claim.id, model] = line
    return found
