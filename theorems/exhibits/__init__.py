"""What a report shows of the paper beside the verdicts, as plain JSON data.

Its form is that of `emcheck.report.exhibits`, which draws it.
"""

from collections.abc import Collection
from concurrent.futures import Executor
from typing import Any

from .outline import outline

__all__ = ["figures", "outline"]


def figures(checked: Collection[str], seed: int, executor: Executor | None) -> list[dict[str, Any]]:
    return []
