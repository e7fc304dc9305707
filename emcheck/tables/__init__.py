"""The one reader of tables: files as people save them, turned into an array.

Whatever is left out is said in `Table.notes`, and whatever could mean two things is refused.
"""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from .names import find_column
from .table import Categorical, Table
lazy from .columns import choose_columns
lazy from .formats import read_sheet

__all__ = ["Categorical", "Table", "find_column", "read_table"]


def read_table(
    path: str | Path, columns: Sequence[str] | None = None, *, categorical: Categorical = False
) -> Table:
    """Read every numeric column of a file, or just the named ``columns`` in that order.

    The path ``-`` is standard input. ``categorical=True`` keeps the text columns too, as codes of
    `Table.levels`. A list of names codes just those columns, even if they hold numbers.
    """
    # Imported here, so that a caller who has an array never waits for the parsers.
    name = "standard input" if str(path) == "-" else path
    try:
        return choose_columns(read_sheet(Path(path)), columns, categorical)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
