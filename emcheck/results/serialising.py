"""Records to and from strict JSON."""

import dataclasses
import json
import math
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints


def to_json(value: Any) -> Any:
    """Plain JSON data. JSON has no infinities, so those become the strings "inf" and "-inf"."""
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        value = value.tolist()
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {part.name: to_json(getattr(value, part.name)) for part in dataclasses.fields(value)}
    return value


def from_json[Record](kind: type[Record], data: Any) -> Record:
    """The record of this ``kind`` that `to_json` wrote. Raises `ValueError` on anything else."""
    record: Record = _read(kind, data, kind.__name__.lower())
    return record


_hints = cache(get_type_hints)


def _read(kind: Any, data: Any, place: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if data is None else _read(arguments[0], data, place)
    if origin is tuple and isinstance(data, list) and (... in arguments or len(data) == 2):
        return tuple(_read(arguments[0], item, place) for item in data)
    if origin is dict and isinstance(data, dict):
        return {key: _read(arguments[1], item, place) for key, item in data.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(data, dict):
        for part in dataclasses.fields(kind):
            required = part.default is part.default_factory is dataclasses.MISSING
            if required and part.name not in data:
                raise ValueError(f"{place} has no {part.name!r}")
        hints = _hints(kind)
        return kind(**{key: _read(hints[key], data[key], key) for key in data if key in hints})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind(data)
    if kind is float and (type(data) in (int, float) or data in ("inf", "-inf", "nan")):
        return float(data)
    if kind is Any or type(data) is kind:
        return data
    raise ValueError(f"{place} cannot be {json.dumps(data)[:40]}")


def dumps(value: Any) -> str:
    return json.dumps(to_json(value), ensure_ascii=False, allow_nan=False)
