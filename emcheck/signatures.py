"""What a user's function or class takes."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Annotations are left as text, since they may name what only a type checker imports."""
    return dict(inspect.signature(function, annotation_format=Format.STRING).parameters)
