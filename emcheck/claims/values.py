"""Any value of an axis as JSON, and back where that is possible."""

import dataclasses
import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

_AS_TEXT: dict[str, Callable[[str], Any]] = {
    kind.__name__: kind for kind in (float, complex, Fraction, Decimal)
}
_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    kind.__name__: kind for kind in (tuple, set, frozenset, bytes, dict)
}


class OpaqueValueError(ValueError):
    """The stored form only describes the value, and cannot rebuild it."""


def is_plain(value: Any) -> bool:
    """Whether JSON holds the value as it is."""
    kind = type(value)
    if kind is list:
        return all(map(is_plain, value))
    return value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value))


def encode(value: Any) -> Any:
    """JSON's own types stay as they are. Others become ``{"type": ..., "value": ...}``."""
    if isinstance(value, np.generic):
        value = value.item()
    kind = type(value)
    if kind is list:
        return [encode(item) for item in value]
    if is_plain(value):
        return value
    if kind is np.ndarray:
        tagged = {"type": "array", "value": encode(value.tolist())}
        return {**tagged, "dtype": str(value.dtype), "shape": list(value.shape)}
    if kind in _AS_TEXT.values():
        return {"type": kind.__name__, "value": str(value)}
    if kind in _CONTAINERS.values():
        items = [encode(item) for item in (map(list, value.items()) if kind is dict else value)]
        unordered = kind in (set, frozenset)
        return {"type": kind.__name__, "value": sorted(items, key=str) if unordered else items}
    return {"type": "object", "value": _description(value)}


def _description(value: Any) -> str:
    if hasattr(value, "__name__") and not dataclasses.is_dataclass(value):
        return str(value.__name__)
    # A memory address would differ between two runs with one seed.
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    kind, value = data["type"], decode(data["value"])
    if kind == "array":
        return np.array(value, dtype=data["dtype"]).reshape(data["shape"])
    if rebuild := _AS_TEXT.get(kind) or _CONTAINERS.get(kind):
        return rebuild(value)
    raise OpaqueValueError(value)
