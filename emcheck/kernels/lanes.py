"""Short vectors that a kernel keeps in registers, with +, - and * lane by lane.

numba vectorises only an innermost loop, and here the innermost loops run over a few columns or
states. Lanes let each pass of such a loop handle many rows at once.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from ..numerics.arrays import Array
from .compiler import Compiled
lazy from . import lanes_code

#: A constant; or a tuple of that length, and then the kernel is compiled for each length.
Width = int | tuple[int, ...]


class Lanes(Protocol):
    def __add__(self, other: Lanes | float) -> Lanes: ...
    def __sub__(self, other: Lanes | float) -> Lanes: ...
    def __mul__(self, other: Lanes | float) -> Lanes: ...
    def __truediv__(self, other: Lanes | float) -> Lanes: ...


class _Intrinsic(Compiled):
    """Stands for the function of the same name in `lanes_code`, which imports numba."""

    @cached_property
    def source_files(self) -> set[str]:
        return {__file__, str(Path(__file__).with_name("lanes_code.py"))}

    @cached_property
    def dispatcher(self) -> Any:
        return getattr(lanes_code, self.function.__name__)


def _intrinsic[**Arguments, Returned](
    function: Callable[Arguments, Returned],
) -> Callable[Arguments, Returned]:
    return _Intrinsic(function, {}, cached=False)


@_intrinsic
def filled(value: float, width: Width) -> Lanes:
    """The same value in every lane."""
    raise NotImplementedError


@_intrinsic
def load(array: Array, index: tuple[int, ...], width: Width) -> Lanes:
    """``width`` consecutive cells from ``index``, whose missing last entries are 0. Unchecked."""
    raise NotImplementedError


@_intrinsic
def store(array: Array, index: tuple[int, ...], lanes: Lanes) -> None:
    """The reverse of `load`."""
    raise NotImplementedError


@_intrinsic
def lane(lanes: Lanes, place: int) -> float:
    """One of the lanes."""
    raise NotImplementedError


@_intrinsic
def larger(first: Lanes, second: Lanes) -> Lanes:
    """The larger in each lane; the first where either is NaN."""
    raise NotImplementedError


@_intrinsic
def total(lanes: Lanes) -> float:
    """The sum over the lanes."""
    raise NotImplementedError
