"""An upper bound on Γ̄ₙ for the symmetric models, tightened by branch and bound.

For θ − θ* = ρ·v with ‖v‖ = 1, the ratio ‖Γₙ‖/ρ is the norm of h = mean(ψ·u), where
ψ = (tanh(a + ρz) − tanh a)/ρ and z = v·u. A cell is a cone of directions times a range of ρ.
The bounds are computed in floating point, without directed rounding.
"""

import numpy as np

from ...kernels import enclosure as kernels
from ...kernels.compiler import dense
from ...numerics.arrays import Array, apply, dot, logistic_tail, norm, unit
from ...numerics.spectra import eigenvalue_range
from ..surface import Surface

_RELATIVE_GAP = 1e-8
# Covers the rounding of the bound, and of the values that it must not fall below.
_PADDING = 1 + 1e-9
# Budgets in cells × (observations + a cell's overhead). Few dimensions can close the gap.
_BUDGET_TO_CLOSE, _BUDGET_TO_TIGHTEN = 600_000_000, 15_000_000
_CLOSABLE_DIMENSIONS = 3


def enclose(
    surface: Surface, vectors: Array, scores: Array, radius: float, found: Array
) -> tuple[float, Array]:
    """A bound on Γ̄ₙ and the best offset met, for ``vectors`` u/σ² ``(p, n)`` and ``scores`` a ≥ 0.

    Cells are boxes: p − 1 coordinates on a face of the cube give the direction, and the last is ρ.
    """
    p, n = vectors.shape
    bounds = _CellBounds(vectors, scores)

    def ratio(offset: Array) -> float:
        return float(norm(surface.gamma(offset[None, None]))[0, 0] / norm(offset))

    best = ratio(found)
    faces = np.concatenate([np.eye(p), -np.eye(p)])
    centres = np.column_stack([faces, np.full(2 * p, radius / 2)])
    halves = np.column_stack([1 - np.abs(faces), np.full(2 * p, radius / 2)])
    ceilings = np.full(2 * p, bounds.over_ball(radius))
    budget = _BUDGET_TO_CLOSE if p <= _CLOSABLE_DIMENSIONS else _BUDGET_TO_TIGHTEN
    cost = (n + 60) * max(1, p * p // 25)
    settled = best

    while len(ceilings) and (count := min(len(ceilings), 4096, budget // (2 * cost))):
        budget -= 2 * count * cost
        order = np.argsort(-ceilings)
        worst, rest = order[:count], order[count:]
        new_centres, new_halves = _split(centres[worst], halves[worst])
        new_ceilings, values = bounds.over_cells(new_centres, new_halves)
        top = new_centres[values.argmax()]
        if (value := ratio(offset := unit(top[:p]) * top[p])) > best:
            best, found = value, offset
        centres = np.concatenate([centres[rest], new_centres])
        halves = np.concatenate([halves[rest], new_halves])
        inherited = np.tile(ceilings[worst], 2)
        ceilings = np.concatenate([ceilings[rest], np.fmin(new_ceilings, inherited)])
        still_open = ceilings > best * (1 + _RELATIVE_GAP)
        settled = ceilings[~still_open].max(initial=settled)
        centres, halves, ceilings = centres[still_open], halves[still_open], ceilings[still_open]

    return float(ceilings.max(initial=max(settled, best))) * _PADDING, found


def _split(centres: Array, halves: Array) -> tuple[Array, Array]:
    """Halve each cell along the side that is longest in the ball, relative to its radius."""
    sides = halves.copy()
    sides[:, :-1] /= norm(centres[:, :-1])[:, None]
    sides[:, -1] /= np.maximum(
        centres[:, -1] + halves[:, -1], 0.3 * (centres + halves)[:, -1].max()
    )
    shift = np.where(np.arange(sides.shape[1]) == sides.argmax(axis=1)[:, None], halves / 2, 0.0)
    return np.concatenate([centres - shift, centres + shift]), np.tile(halves - shift, (2, 1))


class _CellBounds:
    """Two bounds on ‖h‖ over a cell: a spectral one for large cells, Taylor's for small ones."""

    def __init__(self, vectors: Array, scores: Array) -> None:
        self.vectors, (p, n) = dense(vectors), vectors.shape
        self.observations = np.empty((5, n))
        self.observations[:3] = scores, logistic_tail(2 * scores), norm(vectors.T)
        kernels.steepest_chords(self.observations)
        self.room = np.empty((8, max(n, p))), np.empty((p, n))

    def over_ball(self, radius: float) -> float:
        # A box this wide stands for every direction.
        cell = np.append(np.ones(len(self.vectors)), radius / 2)[None]
        return float(self.over_cells(cell, cell)[0][0])

    def over_cells(self, centres: Array, halves: Array) -> tuple[Array, Array]:
        """An upper bound on each cell, and ‖h‖ at its centre."""
        (p, n), count, direction = self.vectors.shape, len(centres), unit(centres[:, :-1])
        # The box of directions lies in a ball around its centre, and so in the cone over that.
        sine = np.minimum(norm(halves[:, :-1]) / norm(centres[:, :-1]), 1.0)
        versine = np.where(sine < 1, sine**2 / (1 + np.sqrt(1 - sine**2)), 2.0)
        extents = np.column_stack([centres[:, -1], halves[:, -1], sine, versine])
        found = np.zeros((count, 3, p)), np.zeros((count, 2, p, p)), np.empty((count, 2))
        cells = dense(direction), dense(extents)
        kernels.sum_over_cells(self.vectors, self.observations, *cells, *found, *self.room)
        (value, h, by_radius), (by_direction, spectral), (error_along, error) = (
            part.swapaxes(0, 1) / n for part in found
        )

        size, pull = norm(h), unit(h)
        turn, by_radius = apply(by_direction, pull), by_radius * halves[:, -1:]
        inward = dot(turn, direction)
        linear = sine * norm(turn - inward[:, None] * direction) + error_along
        linear += versine * np.maximum(-inward, 0.0) + np.abs(dot(pull, by_radius))
        reach = np.sqrt(2 * versine) * norm(by_direction.reshape(count, -1))
        reach += norm(by_radius) + error
        # ‖h + y‖ ≤ ‖h‖ + ĥ·y + ‖y‖²/(2‖h‖), for the change y in h.
        with np.errstate(all="ignore"):
            taylor = size + np.fmin(linear + reach * (reach / (2 * size)), reach)
        return np.fmin(taylor, eigenvalue_range(spectral)[1]), norm(value)
