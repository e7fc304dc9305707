"""Calls to the adapter, and what counts as no answer at all."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .transcript import Assertion, record


@dataclass
class BreakdownError(Exception):
    """The implementation raised, or gave something that is no answer."""

    assertion: Assertion
    refusal: bool = False


@contextmanager
def prefixed(circumstance: str) -> Iterator[None]:
    """Say in what circumstance a breakdown happened."""
    try:
        yield
    except BreakdownError as breakdown:
        complaint = f"{circumstance}, {breakdown.assertion.complaint}"
        raise BreakdownError(replace(breakdown.assertion, complaint=complaint)) from breakdown


def raised(method: str, error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = " ".join(str(error).split())
    message = message if len(message) < 160 else message[:159] + "…"
    where = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"{method} raised {type(error).__name__} at {where}: {message}"


def require_numbers(
    method: str, answer: Any, shape: tuple[int, ...], key: str = "", gaps: bool = False
) -> None:
    """Raise `BreakdownError` unless the answer, or its ``key``, is finite and of this shape.

    With ``gaps``, any value will do.
    """
    values, form, what = answer, "{}", key or "result"
    if key:
        values, form = answer.get(key) if isinstance(answer, Mapping) else None, f"{{}}[{key!r}]"
    if not isinstance(values, np.ndarray) or values.shape != shape:
        found = f"shape {values.shape}" if isinstance(values, np.ndarray) else "nothing"
        complaint = f"{method} returned {found} for the {what}, where {shape} is needed"
        form = f"np.shape({form}) != {shape}"
    elif not (gaps or np.isfinite(values).all()):
        complaint = f"{method} returned NaN or infinity in the {what}"
        form = f"not np.isfinite({form}).all()"
    else:
        return
    raise BreakdownError(Assertion.broken(complaint, form, record(answer)))
