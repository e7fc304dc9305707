"""Carry the error of a simulated population into a comparison.

A setting whose population is simulated offers replicas: copies with independent simulations, a
sixteenth of the size. The claim is run on each with the same data, and their spread about the
first run is what the comparison must forgive.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..claims.comparisons import Part
from .calling import Call

# Replicas scatter by four standard errors, so this allows ten.
_SPREADS = 2.5
# A comparison that is forgiven more than this share of its sides has not been tested.
_UNRESOLVED_SHARE = 0.5


def allow_for(
    calls: Sequence[Call], replicas: Sequence[Sequence[Call]], *, seeks: bool
) -> tuple[list[Call], float, bool]:
    """Calls with the allowance added, its share of the sides, and whether it swamps them."""
    widened, largest_share, unresolved = [], 0.0, False
    for place, (parts, premises) in enumerate(calls):
        twins = [run[place].parts for run in replicas if place < len(run)]
        parts, share, undecided = _widen(parts, twins, seeks)
        widened.append(Call(parts, premises))
        largest_share, unresolved = max(largest_share, share), unresolved or undecided
    return widened, largest_share, unresolved


def _widen(
    parts: Sequence[Part], replicas: Sequence[Sequence[Part]], seeks: bool
) -> tuple[list[Part], float, bool]:
    widened, largest_share, unresolved = [], 0.0, False
    for place, part in enumerate(parts):
        gap = part.left - part.right
        twins = [other[place] for other in replicas if len(other) == len(parts)]
        shifts = np.array([t.left - t.right - gap for t in twins if t.left.shape == gap.shape])
        usable = np.isfinite(shifts)
        count = usable.sum(axis=0)
        squares = np.where(usable, shifts, 0.0) ** 2
        scale = np.fmax(np.abs(part.left), np.abs(part.right))
        # With too few replicas inside the premises, nothing is known about the error.
        spread = np.where(count >= 4, np.sqrt(squares.sum(axis=0) / np.maximum(count, 1)), scale)
        allowance = np.nan_to_num(_SPREADS * spread, posinf=0.0)
        share = float(allowance.max() / max(np.nan_to_num(scale, posinf=0.0).max(), 1e-300))
        decides = np.abs(gap) < allowance
        unresolved |= bool(decides.any()) and share > _UNRESOLVED_SHARE
        largest_share = max(largest_share, share)
        widened.append(replace(part, slack=part.slack + (-allowance if seeks else allowance)))
    return widened, largest_share, unresolved
