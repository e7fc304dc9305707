"""From the comparisons that a claim returned to a tally."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..claims.comparisons import Part, Values
from ..errors import ClaimError
from .calling import Call
from .tally import Sides, Tally, combine

Mask = NDArray[np.bool_]
_TINY = 1e-300


def ratio(part: Part) -> Values:
    """left/right, extended to any signs: it rises with left, falls with right, and fails past 1.

    It is at most zero where no factor on the right side would make the part fail.
    """
    if part.relation == "≈":
        left, right = part.excess, part.slack
    else:
        left, right = part.left - part.slack, part.right
    if left.min() > 0 and right.min() > 0:
        found = left / right
    else:
        beyond = np.where(right > 0, left / right, np.inf)
        within = np.where(right < 0, np.where(left < 0, right / left, np.inf), left - right)
        found = np.where(left > 0, beyond, within)
    if part.relation == "<":
        return np.where(left == right, np.nextafter(1, 2), found)
    return found


def margins(part: Part) -> Values:
    """Signed relative distances from failing, which are positive exactly where the part fails."""
    excess = part.excess
    sides = excess if part.relation == "≈" else np.abs(part.left) + np.abs(part.right)
    scale = sides + np.abs(part.slack)
    # 0 ≤ 0 says nothing about where a failure may be, and an infinite side says everything.
    distance = np.where((scale > 0) & (scale < np.inf), np.abs(excess - part.slack) / scale, 1.0)
    return np.where(part.fails, 1.0, -1.0) * np.maximum(distance, _TINY)


def stacked(calls: Sequence[Call]) -> Iterator[tuple[dict[str, Part], Mask]]:
    """For each run of like calls: its parts by name, a row for each admitted replicate."""
    for _, run in itertools.groupby(calls, key=_layout):
        alike = list(run)
        admitted = np.concatenate([call.premises.admitted for call in alike])
        columns = zip(*(call.parts for call in alike), strict=True)
        parts = [_admitted_rows(column, admitted) for column in columns]
        yield dict(zip(_names(parts), parts, strict=True)), admitted


def _layout(call: Call) -> list[object]:
    return [(part.relation, part.name, part.left.shape) for part in call.parts]


def _names(parts: Sequence[Part]) -> list[str]:
    """A name for each part that no other has."""
    given = [part.name for part in parts]
    return [
        name
        if given.count(name) == 1 and (name or len(given) == 1)
        else f"{name or 'part'} {given[: place + 1].count(name)}"
        for place, name in enumerate(given)
    ]


def _admitted_rows(parts: Sequence[Part], admitted: Mask) -> Part:
    rows = slice(None) if admitted.all() else admitted
    sides = zip(*((part.left, part.right, part.slack) for part in parts), strict=True)
    left, right, slack = (
        (np.array(side) if len(side) > 1 else side[0]).reshape(len(admitted), -1)[rows]
        for side in sides
    )
    first = parts[0]
    part = Part(first.relation, left, right, slack, first.name, first.averaged)
    if np.isnan(left - right - slack).any():
        where = f" in {part.name!r}" if part.name else ""
        for name, values in (("left side", left), ("right side", right), ("atol", slack)):
            if np.isnan(values).any():
                raise ClaimError(f"the {name} is NaN{where}")
        raise ClaimError(f"the comparison{where} is between infinities, so it has no answer")
    return part


def ratios_of(calls: Sequence[Call]) -> dict[str, Values]:
    """Each part's largest `ratio` on each replicate."""
    runs = [Tally(len(mask), ratios=_ratios(parts, mask)) for parts, mask in stacked(calls)]
    return combine(runs).ratios


def _ratios(parts: dict[str, Part], admitted: Mask) -> dict[str, Values]:
    found = {name: np.full(len(admitted), -np.inf) for name in parts}
    for name, part in parts.items():
        found[name][admitted] = ratio(part).max(axis=1)
    return found


def score(calls: Sequence[Call], *, seeks: bool, cap: float | None, keep: bool) -> Tally:
    """Tally some calls, with their ratios if ``keep``.

    A hit is a failure, or a success if ``seeks``. With ``cap``, right sides are shapes, which
    fail only at that multiple.
    """
    tallies = []
    for parts, admitted in stacked(calls):
        if cap is not None:
            _require_shapes(list(parts.values()))
        plain = {name: part for name, part in parts.items() if not part.averaged}
        hits, worst = _hits(list(plain.values()), seeks, cap) if plain else (0, None)
        bounds = {name: part for name, part in parts.items() if part.relation != "≈"}
        measured = [] if seeks or cap else [part for part in bounds.values() if not part.averaged]
        tallies.append(
            Tally(
                replicates=len(admitted),
                admitted=int(np.count_nonzero(admitted)),
                hits=hits,
                worst=worst,
                tightness=max(map(_tightness, measured), default=-math.inf),
                ratios=_ratios(plain, admitted) if keep else {},
                bounds={name: _single_value(part.right) for name, part in bounds.items()},
                averaged={name: part for name, part in parts.items() if part.averaged},
            )
        )
    excluded: Counter[str] = Counter()
    for call in calls:
        excluded.update(call.premises.excluded)
    return replace(combine(tallies), excluded=dict(excluded))


def _require_shapes(parts: Sequence[Part]) -> None:
    if any(part.relation != "≤" for part in parts):
        raise ClaimError("an up_to_constant claim returns at_most(statistic, shape)")
    if any((part.right.mean(axis=0) if part.averaged else part.right).min() < 0 for part in parts):
        raise ClaimError("the shape of an up_to_constant claim cannot be negative")


def _hits(parts: list[Part], seeks: bool, cap: float | None) -> tuple[int, Sides]:
    """How many replicates are hits, and the sides on the one that is most nearly so."""
    if cap is not None:
        parts = [replace(part, right=cap * part.right) for part in parts]
    by_part = [margins(part) for part in parts]
    largest = np.array([margin.max(axis=1) for margin in by_part])
    by_replicate = largest.max(axis=0) * (-1 if seeks else 1)
    row = int(by_replicate.argmax())
    place = int(largest[:, row].argmax())
    owner, column = parts[place], by_part[place][row].argmax()
    sides = by_replicate[row], owner.left[row, column], owner.right[row, column]
    margin, left, right = map(float, sides)
    hits = int(np.count_nonzero(by_replicate > 0))
    return hits, Sides(margin, left, right, owner.relation, owner.name)


def _tightness(part: Part) -> float:
    clear = part.right > 1e3 * part.slack
    return float(np.max(part.left / part.right, where=clear, initial=-np.inf))


def _single_value(values: Values) -> float:
    first = float(values.flat[0])
    return first if (values == first).all() else math.nan
