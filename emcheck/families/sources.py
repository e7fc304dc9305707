"""The forms in which users hand over data: arrays, data frames, counts and sequences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..numerics.arrays import Array
from ..tables import Categorical, Table, find_column
from ..tables.categories import code_categories
from ..tables.names import quoted
from .inputs import as_floats


def as_table(
    data: Any, columns: Sequence[str] | None, categorical: Categorical, what: str = "X"
) -> Table:
    """An array, a data frame or a `Table`, with ``columns`` for its names if they are given."""
    own = data.columns if hasattr(data, "columns") else None
    if hasattr(data, "iloc"):
        data = data.to_frame() if data.ndim == 1 else data
    elif not isinstance(data, Table):
        masked = isinstance(data, np.ma.MaskedArray)
        data = as_floats(data.astype(float).filled(np.nan) if masked else data, what)
        data = data[:, None] if data.ndim == 1 else data
    shape = data.values.shape if isinstance(data, Table) else data.shape
    if len(shape) != 2 or not shape[1] or shape[0] < 2:
        raise InputError(f"{what} needs at least two rows and a column; its shape is {shape}")
    given = own if columns is None else columns
    names = tuple(f"x{i}" for i in range(shape[1])) if given is None else tuple(map(str, given))
    if len(names) != shape[1]:
        raise InputError(f"there are {len(names)} names for {shape[1]} columns")

    # To name columns that have names already is to choose them.
    chosen = own is not None and columns is not None
    if isinstance(data, Table):
        renamed = zip(names, data.columns, strict=True)
        levels = {new: data.levels[old] for new, old in renamed if old in data.levels}
        named, chosen = data.has_header or chosen, data.chosen or chosen
        return replace(data, columns=names, has_header=named, levels=levels, chosen=chosen)
    levels = {}
    if hasattr(data, "iloc"):
        data, levels = _frame_values(data, names, categorical, what)
    return Table(names, data, (), given is not None, levels, chosen)


def _frame_values(
    frame: Any, names: tuple[str, ...], categorical: Categorical, what: str
) -> tuple[Array, dict[str, tuple[str, ...]]]:
    text = [i for i, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"]
    if isinstance(categorical, bool):
        coded = text if categorical else []
    else:
        coded = [find_column(names, name) for name in categorical]
    if other := [i for i in text if i not in coded]:
        raise InputError(f"column {quoted(names[other[0]])} of {what} is not numeric; leave it out")
    if not coded:  # numpy alone cannot convert pandas' own NA
        return frame.to_numpy(dtype=float, na_value=np.nan), {}
    values, levels = np.empty(frame.shape), {}
    for i, name in enumerate(names):
        if i in coded:
            values[:, i], levels[name] = code_categories(*frame.iloc[:, i].factorize())
        else:
            values[:, i] = frame.iloc[:, i].to_numpy(dtype=float, na_value=np.nan)
    return values, levels


def whole_numbers(given: Any, what: str, least: int) -> Array:
    values = np.atleast_1d(as_floats(given, what).squeeze())
    if values.ndim > 1:
        raise InputError(f"{what} must be one list of numbers, and has shape {values.shape}")
    sound = (values >= least) & (values == np.round(values)) & (values < 2**53)
    if not sound.all():
        at = int(sound.argmin())
        raise InputError(
            f"{what} must be whole numbers from {least}, and number {at + 1} is {values[at]:g}"
        )
    return values


def group_sequences(labels: Array, name: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """An order of the rows that puts each sequence together, and the sequences' lengths."""
    if (absent := np.isnan(labels)).any():
        raise InputError(f"row {absent.argmax() + 1} has no sequence in column {quoted(name)}")
    _, first, which, lengths = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(first[which], kind="stable"), lengths[np.argsort(first)]
