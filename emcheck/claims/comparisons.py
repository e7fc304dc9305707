"""Comparisons that keep both of their sides."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import ClaimError
from .expectations import Mean

Values = NDArray[np.float64]
Side = ArrayLike | Mean
#: The relative rounding that `at_most` and `close` forgive by default.
ROUNDING = 1e-9
#: The relation of a part that `fails` made.
NO_SIDES = ""


@dataclass(frozen=True)
class Part:
    """``left relation right`` at every index, to within ``slack``. The arrays share one shape."""

    relation: str
    left: Values
    right: Values
    slack: Values
    name: str = ""
    #: Whether the relation is between the expectations of the sides, over their first axis.
    averaged: bool = False

    @property
    def excess(self) -> Values:
        """How far the left side is past the right one, before any slack."""
        gap = self.left - self.right
        return np.abs(gap) if self.relation == "≈" else gap

    @property
    def fails(self) -> NDArray[np.bool_]:
        """Where the relation does not hold. That includes NaN."""
        over = self.excess - self.slack
        return ~(over < 0 if self.relation == "<" else over <= 0)


@dataclass(frozen=True)
class Comparison:
    """The event that all of its parts hold."""

    parts: tuple[Part, ...]

    @property
    def holds(self) -> bool:
        return not any(part.fails.any() for part in self.parts)

    def __bool__(self) -> bool:
        raise ClaimError(
            "a comparison is not true or false by itself: return it, or join several with "
            "ec.all_of(...) instead of `and`"
        )


def _numbers(side: Any) -> Values:
    values = np.asarray(side)
    if values.dtype.kind == "c" or side is None or values.dtype.kind in "SU":
        raise ClaimError(f"the sides of a comparison must be real numbers, not {side!r:.60}")
    return values.astype(float)


def _compare(relation: str, left: Any, right: Any, rtol: float, atol: ArrayLike) -> Comparison:
    averaged = next((side for side in (left, right) if isinstance(side, Mean)), None)
    if averaged is not None:
        left, right = averaged.spread(left), averaged.spread(right)
    first, second = _numbers(left), _numbers(right)
    if first.shape != second.shape:
        shapes = (first.shape, second.shape)
        mismatch = ClaimError(f"the sides have shapes {shapes[0]} and {shapes[1]}, which differ")
        try:
            first, second = np.broadcast_arrays(first, second)
        except ValueError:
            raise mismatch from None
        # (size, 1) against (size,) would silently compare every replicate with every other.
        if first.shape not in shapes and len(shapes[0]) != len(shapes[1]):
            raise mismatch
    if not first.size:
        raise ClaimError("the sides are empty, so the comparison could not fail")
    exact = (np.asarray(side, dtype=object) for side in (left, right))
    if rtol == 0 and (tied := first == second).any() and (tied & np.not_equal(*exact)).any():
        raise ClaimError("the sides differ by less than a float can hold; compare their difference")
    smaller = np.minimum(np.abs(first), np.abs(second))
    slack = np.asarray(rtol * np.where(smaller < np.inf, smaller, 0.0) + np.asarray(atol))
    if slack.shape != first.shape:
        raise ClaimError(f"atol has shape {np.shape(atol)}, but the sides have {first.shape}")
    return Comparison((Part(relation, first, second, slack, averaged=averaged is not None),))


def at_most(
    left: Side, right: Side, *, rtol: float = ROUNDING, atol: ArrayLike = 0.0
) -> Comparison:
    """``left ≤ right`` at every index, up to rounding. NaN is an error, never a pass."""
    return _compare("≤", left, right, rtol, atol)


def below(left: Side, right: Side) -> Comparison:
    """``left < right`` at every index, strictly and with no tolerance."""
    return _compare("<", left, right, 0.0, 0.0)


def close(left: Side, right: Side, *, rtol: float = ROUNDING, atol: ArrayLike = 0.0) -> Comparison:
    """``|left − right| ≤ atol + rtol·min(|left|, |right|)`` at every index."""
    return _compare("≈", left, right, rtol, atol)


def fails(reason: str) -> Comparison:
    """A failure that has no sides to show, such as an exception in the code under test."""
    return Comparison((Part(NO_SIDES, np.array(1.0), np.array(0.0), np.array(0.0), reason),))


def all_of(*unnamed: Comparison, **named: Comparison) -> Comparison:
    """The joint event. A witness says which of the ``named`` comparisons failed."""
    parts: list[Part] = []
    for name, comparison in [*(("", part) for part in unnamed), *named.items()]:
        if not isinstance(comparison, Comparison):
            raise ClaimError(f"all_of() joins comparisons, not {type(comparison).__name__}")
        for part in comparison.parts:
            parts.append(replace(part, name=", ".join(filter(None, [name, part.name]))))
    if not parts:
        raise ClaimError("all_of() of nothing could not fail")
    return Comparison(tuple(parts))
