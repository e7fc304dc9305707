"""The population EM step of the symmetric models, in units of σ, by one-dimensional quadrature.

Write θ* = a·e + b, with e the direction of θ. If a ≥ 0, M(θ) − θ* = pull·e − shortfall·b.
That difference is integrated directly, since it drowns in rounding from an SNR of about 8.
Trapezoid rules are used because Gauss–Hermite fails once tanh is nearly a step.
"""

import math
from functools import cache

import numpy as np
lazy from scipy.special import k0e, k1e

from ..numerics.arrays import Array
from .compiler import inline, kernel
from .elementary import exp, logistic_tail
from .tiles import normalise

#: What `integrate` finds: M(θ) − θ*, M(θ), or the part of L*(θ) that has no closed form.
ERROR, STEP, LIKELIHOOD = range(3)

_ROOT_2_PI = math.sqrt(2 * math.pi)
# The regression's nodes are evenly spaced in log w, the argument of the Bessel functions.
_LOG_SPACING, _LEAST_LOG, _GREATEST_LOG = 0.125, -120.0, 60.0
# Within this of ‖θ‖ = 0 or of θ·θ* = 0, M is linear in either, and the integrals mostly cancel.
_LINEAR = 1e-6


@cache
def bessel_nodes() -> Array:
    """The rows w, w·K₀(w)·eʷ and w²·K₁(w)·eʷ, the last two times the spacing in log w over π."""
    w = np.exp(np.arange(_LEAST_LOG, _GREATEST_LOG, _LOG_SPACING))
    widths = w * _LOG_SPACING / math.pi
    return np.stack([w, widths * k0e(w), widths * w * k1e(w)])


@inline
def _mixture(length: float, along: float, likelihood: bool) -> tuple[float, float, float]:
    """The pull, the shortfall and E log(1 + e^(−2t)), where t = θ·u ~ N(a‖θ‖, ‖θ‖²).

    The shortfall is E(1 − tanh t), and the pull is ‖θ‖·E sech²t − a·shortfall.
    """
    # The nodes cover the mass of e^(−2t) ∧ 1, however far in the tail. Around t = 0 the
    # integrand falls at least like e^(tilt·t) and e^(−(2 − tilt)·t).
    tilt, mode = along / length, length * max(0.0, along - 2 * length)
    below, above = min(9.5 * length, mode + 42 / tilt), 9.5 * length
    above = min(above, 42 / max(2 - tilt, 1e-9) - mode)
    # For a long θ, integration by parts leaves a factor sech²t, which needs only |t| ≤ 21.
    by_parts = below - mode > 100
    below = 21.0 if by_parts else below
    count = int(min((below + above) / min(0.22, length / 2), 1e4)) + 1
    spacing = (below + above) / count
    first, centre = mode - below, mode / length - along - below / length
    pull = shortfall = softplus = 0.0
    for k in range(count + 1):
        t, standard = first + k * spacing, centre + k * spacing / length
        small = exp(-2 * abs(t))
        large, density = 1 / (1 + small), exp(-standard * standard / 2) / _ROOT_2_PI
        pull += density * 4 * small * large * large
        shortfall += density * 2 * large * (small if t > 0 else 1.0) / length
    if by_parts:
        shortfall = 0.0
    for k in range(count + 1 if by_parts or likelihood else 0):
        t, standard = first + k * spacing, centre + k * spacing / length
        density = math.exp(-standard * standard / 2) / _ROOT_2_PI
        if by_parts:
            chance, bump = math.erfc(-standard / math.sqrt(2)) / 2, 1 / math.cosh(t) ** 2
            shortfall += bump * chance
            softplus += bump * length * (standard * chance + density)
        else:
            softplus += density * (max(-2 * t, 0.0) + math.log1p(math.exp(-2 * abs(t)))) / length
    return (pull - along * shortfall) * spacing, shortfall * spacing, softplus * spacing


@inline
def _regression(
    length: float, along: float, spread: float, nodes: Array, likelihood: bool
) -> tuple[float, float, float]:
    """The same three, from z = Y·(X·e) given the sign +1.

    With a = ``along``, T = ``spread`` = 1 + ‖θ* − a·e‖² and s² = T + a², z has the density
    exp(az/T)·K₀(w)/(π√T), where w = s·|z|/T.
    """
    s = math.sqrt(spread + along * along)
    length = min(length, 1e10 * s)  # beyond this, tanh is the sign function to every digit
    # The density falls at these rates on the two sides of zero. s − a = T/(s + a).
    right, left, scale = 1 / (s + along), (s + along) / spread, spread / s
    shortest = (1e-17 if likelihood else 1e-9) / max(length, left)
    longest = 48 / min(right + 2 * length, left)
    low = max(0, int((math.log(shortest / scale) - _LEAST_LOG) / _LOG_SPACING))
    high = int((math.log(longest / scale) - _LEAST_LOG) / _LOG_SPACING) + 2
    w, by_k0, by_k1 = nodes[0, low:high], nodes[1, low:high], nodes[2, low:high]
    # Below the first node, the terms of the second sum are a geometric series.
    first, second, softplus = 0.0, -2 * nodes[2, min(low, high) % nodes.shape[1]], 0.0
    second /= math.expm1(_LOG_SPACING)
    for k in range(len(w)):
        z = scale * w[k]
        minus = logistic_tail(2 * length * z)
        positive, negative = -2 * minus * exp(-right * z), -2 * (1 - minus) * exp(-left * z)
        first += by_k0[k] * z * (positive - negative)
        second += by_k1[k] * (positive + negative)
    for k in range(len(w) if likelihood else 0):
        z = scale * w[k]
        tail = math.log1p(math.exp(-2 * length * z))
        both = tail * math.exp(-right * z) + (tail + 2 * length * z) * math.exp(-left * z)
        softplus += by_k0[k] * both
    factor = scale / math.sqrt(spread)
    shortfall = factor * (along * first / spread - second)
    return factor * first, shortfall, factor * softplus


@kernel
def integrate(
    signal: Array, nodes: Array, wanted: int, points: Array, out: Array, direction: Array
) -> None:
    """Fill ``out`` for θ* = ``signal`` and each θ in turn, so it may be ``points`` one row on.

    ``nodes`` are `bessel_nodes` for the regression, and empty for the mixture.
    """
    p = len(signal)
    for row in range(len(out)):
        length, along, across = normalise(points[row], direction), 0.0, 0.0
        for j in range(p):
            along += direction[j] * signal[j]
        for j in range(p):
            across += (signal[j] - along * direction[j]) ** 2

        # M is odd in θ, and its multiple of b is odd in θ·θ*.
        signed, sign, along = along, math.copysign(1.0, along), abs(along)
        at_length, at_along = max(length, 1e-100), along
        if wanted == STEP:
            at_length = max(length, _LINEAR / math.sqrt(1 + across + along * along))
            at_along = max(along, _LINEAR)
        if not math.isfinite(length):
            pull = shortfall = softplus = math.nan
        elif nodes.size:
            pull, shortfall, softplus = _regression(
                at_length, at_along, 1 + across, nodes, wanted == LIKELIHOOD
            )
        else:
            pull, shortfall, softplus = _mixture(at_length, at_along, wanted == LIKELIHOOD)

        share, twice = -sign * shortfall, 1 - sign
        if wanted == STEP:
            pull, twice = (pull + at_along) * (length / at_length), 0.0
            share = sign * (1 - shortfall) * (length / at_length) * (along / at_along)
        if wanted == LIKELIHOOD:
            out[row, 0] = softplus - (across + (length - along) ** 2) / 2
        else:
            for j in range(p):
                b = signal[j] - signed * direction[j]
                out[row, j] = pull * direction[j] + share * b - twice * signal[j]
