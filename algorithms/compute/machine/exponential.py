"""An exponential of plain arithmetic. Unlike the library's, a loop over it is vectorised."""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.kernels import lean_kernel

_ROUNDER = 1.5 * 2.0**52 + 1023
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13))


@lean_kernel
def exponential(x: float) -> float:
    """e to the power x, to fifteen digits. x is held between −600 and 600."""
    x = x if x > -600.0 else -600.0
    x = x if x < 600.0 else 600.0
    # Adding 1.5 × 2⁵² rounds to a whole number and leaves it in the low bits, as an exponent.
    rounded = x * 1.4426950408889634 + _ROUNDER
    twos = rounded - _ROUNDER
    r = x - twos * 0.6931471803691238 - twos * 1.9082149292705877e-10
    t, square = _TAYLOR, r * r
    fourth = square * square
    low = (t[0] + r) + square * (t[2] + t[3] * r)
    middle = (t[4] + t[5] * r) + square * (t[6] + t[7] * r)
    high = (t[8] + t[9] * r) + square * (t[10] + t[11] * r) + fourth * t[12]
    scale = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return float((low + fourth * (middle + fourth * high)) * scale)
