"""Each observation's part in the bounds of `models.symmetric.enclosure`, summed for each cell.

An observation has the score a = θ*·u ≥ 0, and ``minus`` is (1 − tanh a)/2.
"""

import math

from ..numerics.arrays import Array
from .compiler import inline, kernel
from .elementary import logistic_tail
from .tiles import add_products, add_weighted, normalise, project

#: A cell's ``sums``: h at its centre; the middle of the linear model of h, and its slope in ρ.
VALUE, MIDDLE, BY_RADIUS = range(3)
#: Its ``matrices``: that model's slope in the direction; mean(c·uuᵀ) with each c at its largest.
BY_DIRECTION, SPECTRAL = range(2)


@inline
def _slopes(score: float, minus: float, shift: float) -> tuple[float, float]:
    """The slopes of tanh's chord from a to a + s, c(s), and of its tangent at a + s."""
    there = logistic_tail(2 * (score + shift))
    short = 4 * minus * (1 - minus) * (1 - shift * (1 - 2 * minus))
    chord = short if abs(shift) < 1e-5 else 2 * (minus - there) / shift
    return chord, 4 * there * (1 - there)


@kernel
def steepest_chords(observations: Array) -> None:
    """Fill the last two rows with where c(s) is largest and its value, which is the tangent's."""
    scores, minus, shifts, chords = (
        observations[0],
        observations[1],
        observations[3],
        observations[4],
    )
    for i in range(len(scores)):
        shifts[i] = -1.5 * scores[i]
    for halving in range(2, 42):
        share = 0.5**halving
        for i in range(len(scores)):
            chords[i], tangent = _slopes(scores[i], minus[i], shifts[i])
            shifts[i] += share * scores[i] if tangent < chords[i] else -share * scores[i]


@kernel
def sum_over_cells(
    vectors: Array,
    observations: Array,
    directions: Array,
    extents: Array,
    sums: Array,
    matrices: Array,
    errors: Array,
    work: Array,
    weighted: Array,
) -> None:
    """Add to ``sums`` and ``matrices``, and bound the model's error along its middle and in norm.

    The rows of ``observations`` are a, minus, ‖u‖ and the two of `steepest_chords`. Each cell's
    ``extents`` are its ρ, the half-width of that, and the sine and versine of its cone's angle.
    """
    p, n = vectors.shape
    scores, minus, lengths = observations[0], observations[1], observations[2]
    steepest, peak_chord = observations[3], observations[4]
    projections, remainders, pull = work[5, :n], work[6, :n], work[7, :p]
    for cell in range(len(directions)):
        rho, half, sine, versine = extents[cell]
        inner, outer = max(rho - half, 1e-100), rho + half
        project(vectors, directions[cell], projections)
        for i in range(n):
            a, z, length = scores[i], projections[i], lengths[i]
            swing = versine * abs(z) + sine * math.sqrt(max(length * length - z * z, 0.0))
            z_low, z_high = max(z - swing, -length), min(z + swing, length)
            low, high = rho * z_low - half * abs(z_low), rho * z_high + half * abs(z_high)
            chord, tangent = _slopes(a, minus[i], rho * z)
            chord_low, tangent_low = _slopes(a, minus[i], low)
            chord_high, tangent_high = _slopes(a, minus[i], high)
            rise_low, rise_high = low * chord_low, high * chord_high

            # |tanh″| ≤ 2·sech² and |tanh‴| ≤ 4·sech², which bounds ψ's second derivatives.
            peak = 1.0 if (a + low < 0) & (a + high > 0) else max(tangent_low, tangent_high)
            on_path = 1.0 if a + low < 0 else max(peak, 4 * minus[i] * (1 - minus[i]))
            at_end, far = min(2 * peak, 0.77), max(-z_low, z_high)
            terms = (
                far * far * at_end + 2 * (far * peak + max(-rise_low, rise_high) / inner) / inner
            )
            bend = min(min(4 * on_path, 2.0) * far * far * far / 3, terms / inner)
            remainder = (at_end * swing * (outer * swing + 2 * half * far) + bend * half * half) / 2

            # Where tanh turns within the cell, the range of ψ is narrower than that remainder.
            least = rise_low / (inner if rise_low < 0 else outer)
            most = rise_high / (inner if rise_high > 0 else outer)
            smooth = (remainder < (most - least) / 2) | (rho <= half)
            remainders[i] = remainder if smooth else (most - least) / 2
            work[VALUE, i] = chord * z
            work[MIDDLE, i] = chord * z if smooth else (least + most) / 2
            work[BY_RADIUS, i] = z * (tangent - chord) / rho if smooth else 0.0
            work[3 + BY_DIRECTION, i] = tangent if smooth else 0.0
            inside = (low < steepest[i]) & (steepest[i] < high)
            work[3 + SPECTRAL, i] = peak_chord[i] if inside else max(chord_low, chord_high)

        for row in range(3):
            add_weighted(vectors, work[row, :n], sums[cell, row])
        for row in range(2):
            for j in range(p):
                for i in range(n):
                    weighted[j, i] = work[3 + row, i] * vectors[j, i]
            add_products(weighted, vectors, n, matrices[cell, row])
        normalise(sums[cell, MIDDLE], pull)
        project(vectors, pull, projections)
        along = in_norm = 0.0
        for i in range(n):
            along += remainders[i] * abs(projections[i])
            in_norm += remainders[i] * lengths[i]
        errors[cell, 0], errors[cell, 1] = along, in_norm
