"""Functions that the laws share with reproducer scripts, which carry them. They need numpy only."""

import copy
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..numerics.arrays import Array


def call(method: Any, data: Any, start: Any, *rest: Any, **options: Any) -> Any:
    """One call, on copies of the input, with the numbers in its answer as float64 arrays."""
    if isinstance(start, Mapping):
        start = {name: np.array(values)[()] for name, values in start.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        answer = method(copy.deepcopy(data), start, *rest, **options)
    if isinstance(answer, Mapping):
        return {name: as_numbers(values) for name, values in answer.items() if values is not None}
    return as_numbers(answer)


def as_numbers(values: Any) -> Any:
    """A float64 array, or else the value as it is: an answer may hold more than the laws read."""
    try:
        return np.array(values, dtype=float)
    except TypeError, ValueError:
        return values


def is_refusal(error: BaseException) -> bool:
    """Whether an exception says no to the input, as opposed to being an accident in the code."""
    accidents = (LookupError, TypeError, AttributeError, NameError, ZeroDivisionError)
    return not isinstance(error, accidents)


def correlations(covariances: Array) -> Array:
    spreads = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1))
    return covariances / spreads[..., :, None] / spreads[..., None, :]
