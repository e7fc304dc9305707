"""An upper bound on Γ̄ₙ for the symmetric models, tightened by branch and bound.

For θ − θ* = ρ·v with ‖v‖ = 1, the ratio ‖Γₙ‖/ρ is the norm of h = mean(ψ·u), where
ψ = (tanh(a + ρz) − tanh a)/ρ and z = v·u. A cell is a cone of directions times a range of ρ.
The bounds are computed in floating point, without directed rounding.
"""

import numpy as np

from ...numerics.arrays import BLOCK_ELEMENTS, Array, blocks, dot, logistic_tail, norm, unit
from ..surface import Surface

_RELATIVE_GAP = 1e-8
# Covers the rounding of the bound, and of the values that it must not fall below.
_PADDING = 1 + 1e-9
# Budgets in cells × (observations + a cell's overhead). Few dimensions can close the gap.
_BUDGET_TO_CLOSE, _BUDGET_TO_TIGHTEN = 150_000_000, 3_000_000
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
    cost = (n + 30) * max(1, p // 4)
    settled = best

    while len(ceilings) and (count := min(len(ceilings), 4096, budget // (2 * cost))):
        budget -= 2 * count * cost
        order = np.argsort(-ceilings)
        worst, rest = order[:count], order[count:]
        new_centres, new_halves = _split(centres[worst], halves[worst])
        pieces = [
            bounds.over_cells(new_centres[run], new_halves[run])
            for run in blocks(2 * count, n, budget=BLOCK_ELEMENTS // 4)
        ]
        new_ceilings, values = (np.concatenate(part) for part in zip(*pieces, strict=True))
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


def _sech_squared(x: Array) -> Array:
    tail = logistic_tail(2 * np.abs(x))
    return 4 * tail * (1 - tail)


def _peak_sech_squared(low: Array, high: Array) -> Array:
    return _sech_squared(np.clip(0.0, low, high))


class _CellBounds:
    """Two bounds on ‖h‖ over a cell: a spectral one for large cells, Taylor's for small ones."""

    def __init__(self, vectors: Array, scores: Array) -> None:
        self.vectors, self.scores = vectors, scores
        self.n = int(vectors.shape[1])
        self.squares = np.einsum("pn,pn->n", vectors, vectors)
        self.minus = logistic_tail(2 * scores)
        # The chord's slope c(s) is largest where it equals the slope of tanh at its far end.
        low, high = -2 * scores, -scores
        for _ in range(40):
            middle = (low + high) / 2
            beyond = _sech_squared(scores + middle) < self._chord(middle)
            low, high = np.where(beyond, middle, low), np.where(beyond, high, middle)
        self.steepest = (low + high) / 2

    def _chord(self, shift: Array) -> Array:
        """c(s) = (tanh(a + s) − tanh a)/s."""
        short = np.abs(shift) < 1e-5
        slope = 2 * (self.minus - logistic_tail(2 * (self.scores + shift)))
        slope /= np.where(short, 1.0, shift)
        if short.any():
            slope[short] = _sech_squared((self.scores + shift / 2)[short])
        return slope

    def _spectral(self, low: Array, high: Array) -> Array:
        """λmax(mean(c·uuᵀ)), with each c at its largest for s between ``low`` and ``high``."""
        weights = self._chord(np.clip(self.steepest, low, high)) / self.n
        matrices = (weights[:, None] * self.vectors) @ self.vectors.T
        return np.asarray(np.linalg.eigvalsh(matrices)[:, -1])

    def over_ball(self, radius: float) -> float:
        reach = radius * np.sqrt(self.squares)[None]
        return float(self._spectral(-reach, reach)[0])

    def over_cells(self, centres: Array, halves: Array) -> tuple[Array, Array]:
        """An upper bound on each cell, and ‖h‖ at its centre."""
        rho, half = centres[:, -1:], halves[:, -1:]
        direction = unit(centres[:, :-1])
        # The box of directions lies in a ball around its centre, and so in the cone over that.
        sine = (norm(halves[:, :-1]) / norm(centres[:, :-1]))[:, None]
        versine = np.where(sine < 1, sine**2 / (1 + np.sqrt(np.maximum(1 - sine**2, 0))), 2.0)
        sine = np.minimum(sine, 1.0)
        z = direction @ self.vectors
        lengths = np.sqrt(self.squares)
        swing = versine * np.abs(z) + sine * np.sqrt(np.maximum(self.squares - z**2, 0.0))
        z_low, z_high = np.maximum(z - swing, -lengths), np.minimum(z + swing, lengths)
        low = rho * z_low - half * np.abs(z_low)
        high = rho * z_high + half * np.abs(z_high)

        shift = rho * z
        chord, tangent = self._chord(shift), _sech_squared(self.scores + shift)
        h = (chord * z) @ self.vectors.T / self.n
        by_radius = (z * (tangent - chord)) @ self.vectors.T * (half / rho / self.n)
        by_direction = (tangent[:, None] * self.vectors) @ self.vectors.T / self.n

        # |tanh″| ≤ 2·sech² and |tanh‴| ≤ 4·sech², which bounds ψ's second derivatives.
        at_end = np.minimum(2 * _peak_sech_squared(self.scores + low, self.scores + high), 0.77)
        on_path = _peak_sech_squared(
            self.scores + np.minimum(low, 0.0), self.scores + np.maximum(high, 0.0)
        )
        far = np.maximum(-z_low, z_high)
        remainder = at_end * swing * ((rho + half) * swing + 2 * half * far)
        remainder += np.minimum(4 * on_path, 2.0) * far**2 * far * (half**2 / 3)

        size, pull = norm(h), unit(h)
        turn = (by_direction @ pull[..., None])[..., 0]
        inward = dot(turn, direction)
        linear = sine[:, 0] * norm(turn - inward[:, None] * direction)
        linear += versine[:, 0] * np.maximum(-inward, 0.0) + np.abs(dot(pull, by_radius))
        reach = np.sqrt(2 * versine[:, 0]) * norm(by_direction.reshape(len(h), -1))
        reach += norm(by_radius)
        # ‖h + y‖ ≤ ‖h‖ + ĥ·y + ‖y‖²/(2‖h‖), for the linear part y of the change in h.
        with np.errstate(all="ignore"):
            taylor = size + np.fmin(linear + reach * (reach / (2 * size)), reach)
        taylor += remainder @ lengths / (2 * self.n)
        return np.fmin(taylor, self._spectral(low, high)), size
