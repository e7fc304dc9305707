"""Rows of whole numbers often repeat, and a mixture's step needs each only once."""

from dataclasses import replace
from math import prod

import numpy as np

from .observations import Observations


def with_repeats_counted(observations: Observations) -> Observations:
    """Each distinct row once, with its count, unless few repeat. Cells are from 0, or missing."""
    cells = np.nan_to_num(observations.values + 1).astype(np.int64)
    sizes = (cells.max(axis=0) + 1).tolist()
    if prod(sizes) >= 2**63:
        return observations
    keys = cells @ np.cumprod([1, *sizes[:-1]])
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    if 2 * len(first) > len(keys):
        return observations
    counts = np.bincount(places, observations.counts).astype(float)
    return replace(observations, values=observations.values[first], counts=counts)
