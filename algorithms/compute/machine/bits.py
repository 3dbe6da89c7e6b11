"""Sets of up to 64 things, held as the bits of a word."""

from __future__ import annotations

from collections.abc import Callable

from numba.cpython.unsafe.numbers import trailing_zeros

lowest_bit: Callable[[int], int] = trailing_zeros
"""In a kernel: the place of the lowest bit that is set, in one instruction."""
