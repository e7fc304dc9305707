"""The models of real data. A family is a folder here, and is found by itself.

The folder ``a_b`` is the family ``a-b``, and its ``family.py`` defines ``FAMILY``.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    from .protocol import ModelFamily


def family_names() -> list[str]:
    """This imports nothing, so that ``--help`` stays quick."""
    return sorted(found.name.replace("_", "-") for found in iter_modules(__path__) if found.ispkg)


@cache
def family_named(name: str) -> ModelFamily:
    if name not in family_names():
        raise InputError(f"there is no model {name!r}; choose from {', '.join(family_names())}")
    found: ModelFamily = import_module(f".{name.replace('-', '_')}.family", __name__).FAMILY
    return found
