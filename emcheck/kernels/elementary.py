"""Elementary functions that vectorise inside a kernel's loop, which numba's own do not."""

import math

import numpy as np

from .compiler import inline_in_order

_LOG2_E = 1 / math.log(2)
# log 2 in two parts. The first ends in zeros, so its product with an exponent is exact.
_LOG_2_HIGH, _LOG_2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
# Adding this rounds a float to an integer, and leaves that integer in the low bits.
_ROUNDER = 1.5 * 2.0**52
# Below this, results would soon be subnormal, and arithmetic on those is slow.
_LOWEST, _HIGHEST = -708.0, 710.0
# Twice the Taylor coefficients: the power of two is halved, so that 2¹⁰²⁴ is never formed.
_C = tuple(2 / math.factorial(k) for k in range(13))


@inline_in_order
def exp(x: float) -> float:
    """eˣ to a relative 5e-16. It is 0 below −708, infinite on overflow, and NaN for NaN."""
    clipped = _HIGHEST if x > _HIGHEST else x
    clipped = _LOWEST if x < _LOWEST else clipped
    shifted = clipped * _LOG2_E + _ROUNDER
    exponent = shifted - _ROUNDER
    r = (clipped - exponent * _LOG_2_HIGH) - exponent * _LOG_2_LOW
    # Two short chains, of the odd and the even terms, run side by side in the processor.
    square = r * r
    odd = _C[3] + square * (_C[5] + square * (_C[7] + square * (_C[9] + square * _C[11])))
    even = _C[4] + square * (_C[6] + square * (_C[8] + square * (_C[10] + square * _C[12])))
    series = _C[0] + r * (_C[1] + r * (_C[2] + r * (odd + r * even)))
    bits = (np.float64(shifted).view(np.int64) + 1022) << 52
    return 0.0 if x < _LOWEST else series * np.int64(bits).view(np.float64)


@inline_in_order
def logistic_tail(x: float) -> float:
    """1/(1 + eˣ), to full relative accuracy, which 1 − tanh would lose."""
    return 1.0 / (1.0 + exp(x))
