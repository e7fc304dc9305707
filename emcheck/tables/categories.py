"""Categories, such as answers or the names of sequences, as numbers."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from .names import folded


def code_categories(
    codes: NDArray[np.intp], values: Sequence[object]
) -> tuple[Array, tuple[str, ...]]:
    """From positions among ``values`` (−1 if missing) to positions among sorted categories.

    "Yes" and "yes" are one category, under the commoner spelling. Numbers sort by value.
    """
    names = [str(value).strip().removesuffix(".0") for value in values]
    keys = [folded(name) for name in names]
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    spellings = {keys[i]: names[i] for i in np.argsort(counts, kind="stable")}
    order = sorted(spellings.keys() - {"", "nan"})
    with suppress(ValueError):
        order = sorted(order, key=float)
    places = {key: place for place, key in enumerate(order)}
    recoded = np.array([*(places.get(key, np.nan) for key in keys), np.nan])
    return recoded[codes], tuple(spellings[key] for key in order)
