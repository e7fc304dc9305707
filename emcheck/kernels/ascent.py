"""One iteration of BFGS over unit balls, for many starts. The caller evaluates the objective.

A point of a ball is written as a direction and an angle ψ, with the radius
``inner + (1 − inner)·sin²ψ``. That removes the constraint, and keeps off the centre.
"""

import math

from ..numerics.arrays import Array, Mask
from .compiler import inline, kernel

_LONGEST_MOVE = 0.5
#: The rows of a start's ``vectors``: where it is, the slope there, and the move that is on trial.
STATE, SLOPE, MOVE = range(3)
#: Its ``scalars``: the value where it is, and the share of a full move that it dares.
VALUE, TRUST = range(2)


@inline
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inline
def _polar_slope(polar: Array, gradient: Array, inner: float, slope: Array) -> None:
    """Turn the gradient at one ball's point into the slope in its direction and angle."""
    p = len(gradient)
    length, sine = math.sqrt(_dot(polar[:p], polar)), math.sin(polar[p])
    radial = _dot(gradient, polar) / length
    for j in range(p):
        slope[j] = (gradient[j] - radial * polar[j] / length) * (inner + (1 - inner) * sine * sine)
        slope[j] /= length
    slope[p] = radial * (1 - inner) * 2 * sine * math.cos(polar[p])


@inline
def _update_inverse(inverse: Array, move: Array, change: Array, image: Array) -> None:
    """The BFGS update where a move met concavity, and longer steps where it met none."""
    curvature, size = _dot(move, change), len(move)
    growth, weight = 2.0, 0.0
    if curvature > 1e-10 * math.sqrt(_dot(move, move) * _dot(change, change)):
        growth, weight = 1.0, 1 / curvature
    for j in range(size):
        image[j] = _dot(inverse[j], change)
    half = (1 + weight * _dot(change, image)) / 2
    for j in range(size):
        image[j] = weight * (half * move[j] - image[j])
    for j in range(size):
        for k in range(size):
            inverse[j, k] = growth * inverse[j, k] + move[j] * image[k] + image[j] * move[k]


@kernel
def advance(
    inner: float,
    tolerance: float,
    work: Array,
    vectors: Array,
    scalars: Array,
    inverses: Array,
    reached: Array,
    points: Array,
    moving: Mask,
    values: Array,
    gradients: Array,
) -> None:
    """Accept or refuse each moving start's trial point, and put its next one in ``points``.

    ``values`` and ``gradients`` are the objective's at ``points``, and ``reached`` is the last
    point accepted. A start whose value is NaN has not begun. One that expects to gain less than
    ``tolerance`` stops moving.
    """
    starts, balls, p = points.shape
    size = balls * (p + 1)
    trial, new_slope, image = work[0], work[1], work[2]
    for start in range(starts):
        if not moving[start]:
            continue
        state, slope, move = vectors[start, STATE], vectors[start, SLOPE], vectors[start, MOVE]
        value, trust, inverse = scalars[start, VALUE], scalars[start, TRUST], inverses[start]
        for j in range(size):
            trial[j] = state[j] + move[j]
        for ball in range(balls):
            first = ball * (p + 1)
            _polar_slope(trial[first:], gradients[start, ball], inner, new_slope[first:])
        steepness = math.sqrt(_dot(new_slope, new_slope))

        if math.isfinite(values[start] + steepness) and not values[start] <= value:
            if math.isnan(value):
                for j in range(size):
                    inverse[j, j] = 0.25 / max(steepness, 1e-3)
            else:
                for j in range(size):
                    slope[j] -= new_slope[j]
                _update_inverse(inverse, move, slope, image)
            for j in range(size):
                state[j], slope[j] = trial[j], new_slope[j]
            for j in range(balls * p):
                reached[start, j] = points[start, j // p, j % p]
            value, trust = values[start], min(1.0, 4 * trust)
        else:
            trust *= 0.3
        scalars[start, VALUE], scalars[start, TRUST] = value, trust

        for j in range(size):
            move[j] = _dot(inverse[j], slope)
        moving[start] = trust * _dot(move, slope) >= tolerance
        share = trust * min(1.0, _LONGEST_MOVE / math.sqrt(_dot(move, move)))
        for j in range(size):
            move[j] = share * move[j] if moving[start] else 0.0
            trial[j] = state[j] + move[j]
        for ball in range(balls):
            polar = trial[ball * (p + 1) :]
            radius = inner + (1 - inner) * math.sin(polar[p]) ** 2
            radius /= math.sqrt(_dot(polar[:p], polar))
            for j in range(p):
                points[start, ball, j] = radius * polar[j]
