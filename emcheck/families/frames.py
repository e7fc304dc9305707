"""Frames in which the complete information is the identity, and a step's differences in them.

There the Jacobian of an exact EM step is the missing information. So q free parameters cost 2q
steps, and no second difference loses digits.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array, Mask
from .boundary import Boundary
from .free import Information, Sweep

# A difference moves a parameter by this part of its own scale, which leaves about eight digits.
_STEP = 1e-4
_SYMMETRIC = 1e-7


class Frame(NamedTuple):
    """Some entries of θ, and changes of them, as columns, with unit complete information each."""

    places: NDArray[np.intp]
    changes: Array


def simplex_frames(start: int, laws: Array, masses: Array, held: Mask) -> Iterator[Frame]:
    """For rows of probabilities from ``start`` in θ, each drawn from ``masses`` times a row."""
    places = start + np.arange(laws.size).reshape(laws.shape)
    for own, law, mass in zip(places, laws, masses, strict=True):
        roots = np.sqrt(law[~held[own]])
        # In the roots of the probabilities the law lies on a sphere, where information is distance.
        tangents = np.linalg.qr(roots[:, None], mode="complete")[0][:, 1:]
        yield Frame(own[~held[own]], roots[:, None] * tangents / np.sqrt(mass))


def side_by_side(frames: Sequence[Frame], size: int) -> Array:
    """One frame for all ``size`` entries of θ."""
    edges = np.cumsum([0, *(part.changes.shape[1] for part in frames)])
    whole = np.zeros((size, edges[-1]))
    for (places, changes), first, last in zip(frames, edges, edges[1:], strict=False):
        whole[places, first:last] = changes
    return whole


def _dual(frame: Frame) -> Frame:
    """Its columns read off the coordinates of a change in ``frame``."""
    sizes = np.linalg.norm(frame.changes, axis=1, keepdims=True)
    return Frame(frame.places, np.linalg.pinv(frame.changes / sizes).T / sizes)


def information_in(
    frames: Iterable[Frame], sweep: Sweep, theta: Array, boundary: Boundary, least_mass: float
) -> Information:
    """``least_mass`` is the share of the rows that the smallest component has."""
    kept = [part for part in frames if part.changes.size and not boundary.fixed[part.places].any()]
    frame = side_by_side(kept, len(theta))
    dual = side_by_side([_dual(part) for part in kept], len(theta)).T
    room = np.where(frame != 0, boundary.gaps(theta)[:, None] / np.abs(frame), np.inf)
    lengths = _STEP * room.min(axis=0, initial=np.sqrt(least_mass))
    moves = np.empty(frame.shape)
    for column, shift in enumerate((frame * lengths).T):
        moves[:, column] = sweep((theta + shift)[None])[0][0] - sweep((theta - shift)[None])[0][0]
    jacobian = dual @ moves / (2 * lengths)
    missing = (jacobian + jacobian.T) / 2
    if not np.abs(jacobian - missing).max(initial=0.0) > _SYMMETRIC:
        return Information(frame, missing)
    # A prior tilts the frame a little, which must not pass for a direction slower than EM's rate.
    fractions, axes = np.linalg.eigh(missing)
    fractions = np.minimum(fractions, np.abs(np.linalg.eigvals(jacobian)).max())
    return Information(frame, (axes * fractions) @ axes.T, jacobian)
