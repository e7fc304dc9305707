"""The extreme eigenvalues of many small symmetric matrices, by Jacobi rotations.

LAPACK takes the matrices one at a time, at a cost that is mostly overhead. Here each rotation
runs along a block of them, where it vectorises.
"""

import math

from ..numerics.arrays import Array
from .compiler import kernel

_MOST_SWEEPS = 30


@kernel
def extreme_eigenvalues(matrices: Array, out: Array, block: Array, work: Array) -> None:
    """Fill ``out`` ``(2, count)`` with the least and the greatest, a ``block`` at a time."""
    p, _, length = block.shape
    scales, cosines, sines = work[0], work[1], work[2]
    for first in range(0, len(matrices), length):
        used = min(length, len(matrices) - first)
        for i in range(used):
            # Entries of about one keep the squares below from underflowing.
            cells, largest = matrices[first + i], 1e-300
            for j in range(p):
                for k in range(j + 1):
                    largest = max(largest, abs(cells[j, k]))
            scales[i] = largest
            for j in range(p):
                for k in range(j + 1):
                    block[j, k, i] = cells[j, k] / largest

        for _ in range(_MOST_SWEEPS):
            remainder = 0.0
            for j in range(p):
                for k in range(j):
                    off, upper, lower = block[j, k], block[k, k], block[j, j]
                    for i in range(used):
                        gap, twice = lower[i] - upper[i], 2 * off[i]
                        remainder += twice * twice
                        root = math.sqrt(gap * gap + twice * twice) + 1e-150
                        tangent = twice / (gap + math.copysign(root, gap))
                        upper[i] -= tangent * off[i]
                        lower[i] += tangent * off[i]
                        off[i], sines[i] = 0.0, tangent
                    for i in range(used):
                        cosines[i] = 1 / math.sqrt(1 + sines[i] * sines[i])
                        sines[i] *= cosines[i]
                    for other in range(p):
                        if other != j and other != k:
                            x = block[max(other, k), min(other, k)]
                            y = block[max(other, j), min(other, j)]
                            for i in range(used):
                                turned = cosines[i] * x[i] - sines[i] * y[i]
                                x[i], y[i] = turned, sines[i] * x[i] + cosines[i] * y[i]
            if remainder < 1e-28:
                break

        for i in range(used):
            least = greatest = block[0, 0, i]
            for j in range(1, p):
                value = block[j, j, i]
                least = value if value < least or math.isnan(value) else least
                greatest = value if value > greatest or math.isnan(value) else greatest
            out[0, first + i], out[1, first + i] = least * scales[i], greatest * scales[i]
