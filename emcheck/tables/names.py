"""Names that users gave their columns: how to find one, and how to show one."""

import unicodedata
from collections.abc import Sequence

from ..errors import InputError

# The joiners and direction marks that Persian, Indic scripts and emoji are spelt with.
_PART_OF_SPELLING = "\u200c\u200d\u200e\u200f\u061c"


def find_column(names: Sequence[str], wanted: str) -> int:
    """The position of a column. Letter case counts only where it tells two columns apart."""
    found = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if folded(name) == folded(wanted)
    ]
    if len(found) != 1:
        known = ", ".join(map(quoted, names[:30])) + (", ..." if len(names) > 30 else "")
        problem = "more than one column is" if found else "no column is"
        raise InputError(f"{problem} named {quoted(wanted)}; the columns are {known}")
    return found[0]


def folded(name: str) -> str:
    """The same for names that differ only in case, spacing or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def printable(text: str) -> str:
    """With an escape for whatever could move the cursor, colour a terminal or reverse a line."""
    return "".join(c if _is_shown(c) else ascii(c)[1:-1] for c in text)


def quoted(name: str) -> str:
    return f"'{printable(name)}'"


def _is_shown(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in _PART_OF_SPELLING
