"""From log-densities to the posterior of a mixture.

Rows are held in strips of `STRIP`. Data are ``(batch, strips, columns, STRIP)``, anything that each
component has of each row is ``(batch, strips, K, STRIP)``, and counts are ``(strips, STRIP)``.
"""

import math

import numpy as np

from ..numerics.arrays import Array
from .compiler import kernel
from .elementary import exp
from .lanes import filled, larger, load, store, total

_SIMD = np.show_config(mode="dicts").get("SIMD Extensions", {})
#: The kernels keep three strips in registers, and only AVX-512 has room for three of 32.
STRIP = 32 if "X86_V4" in _SIMD.get("baseline", []) + _SIMD.get("found", []) else 16
# Sums lie between 1 and K, so twice this many can be multiplied before taking one logarithm.
_FACTORS = 32


@kernel
def exponentiate(joint: Array, offsets: Array, counts: Array, shifts: Array) -> None:
    """Overwrite ``joint`` with exp(joint + offsets), scaled so that each row's largest is 1.

    ``offsets`` is ``(batch, K)``. The logs of the scales, times the counts, go into ``shifts``.
    """
    batch, strips, components, _ = joint.shape
    cells = joint.reshape(batch, strips, components * STRIP)
    for b in range(batch):
        shift = filled(0.0, STRIP)
        for s in range(strips):
            top = load(joint, (b, s, 0), STRIP) + offsets[b, 0]
            for k in range(1, components):
                top = larger(top, load(joint, (b, s, k), STRIP) + offsets[b, k])
            for k in range(components):
                store(joint, (b, s, k), load(joint, (b, s, k), STRIP) + offsets[b, k] - top)
            shift += top * load(counts, (s,), STRIP)
            for cell in range(components * STRIP):
                cells[b, s, cell] = exp(cells[b, s, cell])
        shifts[b] += total(shift)


@kernel
def normalise(joint: Array, counts: Array, counted: bool, logs: Array) -> None:
    """Scale each row of ``joint`` to add up to its count. ``logs`` gains Σ count·log(old sum).

    Unless the rows are ``counted``, every count is 0 or 1.
    """
    batch, strips, components, _ = joint.shape
    factors = np.empty(STRIP)
    for b in range(batch):
        product = filled(1.0, STRIP)
        for s in range(strips):
            sums = filled(0.0, STRIP)
            for k in range(components):
                sums += load(joint, (b, s, k), STRIP)
            scales = load(counts, (s,), STRIP) / sums
            for k in range(components):
                store(joint, (b, s, k), load(joint, (b, s, k), STRIP) * scales)
            if counted:
                store(factors, (0,), sums)
                for place in range(STRIP):
                    logs[b] += counts[s, place] * math.log(factors[place])
                continue
            # With counts of 0 and 1, this is the sum to the power of the count.
            product *= (sums - 1.0) * load(counts, (s,), STRIP) + 1.0
            if (s + 1) % _FACTORS == 0 or s + 1 == strips:
                store(factors, (0,), product)
                for place in range(0, STRIP, 2):
                    logs[b] += math.log(factors[place] * factors[place + 1])
                product = filled(1.0, STRIP)
