"""How an adapter is called, by the laws and by the reproducer scripts that carry this code."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..numerics.arrays import Array


def call(method: Any, data: Array, start: Any, *rest: Any, **options: Any) -> Any:
    """One call, on copies of the input, with the numbers in its answer as float64 arrays."""
    if isinstance(start, Mapping):
        start = {name: np.array(values) for name, values in start.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        answer = method(data.copy(), start, *rest, **options)
    if isinstance(answer, Mapping):
        return {name: np.array(values, dtype=float) for name, values in answer.items()}
    return answer if answer is None else np.array(answer, dtype=float)


def is_refusal(error: BaseException) -> bool:
    """Whether an exception says no to the input, as opposed to being an accident in the code."""
    accidents = (LookupError, TypeError, AttributeError, NameError, ZeroDivisionError)
    return not isinstance(error, accidents)
