"""The random numbers behind WEKA's folds: a 48-bit linear congruential generator."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.core.record import Floats, Ints

_MULTIPLIER = 25214903917
_MASK = 2**48 - 1


class Shuffler:
    """Successive shuffles continue one stream, as the folds of a cross-validation need."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def shuffled(self, items: Ints) -> Ints:
        result = np.array(items, dtype=np.int64)
        self._state = _shuffle(result, self._state)
        return result

    def word(self) -> int:
        """A signed 32-bit number."""
        self._state = (_MULTIPLIER * self._state + 11) & _MASK
        return ((self._state >> 16) + 2**31) % 2**32 - 2**31

    def seed(self) -> int:
        """A word as the seed of another generator, which is never negative."""
        return self.word() & _MASK

    def below(self, bound: int) -> int:
        """A whole number from 0 to `bound` - 1."""
        drawn, self._state = _below(bound, self._state)
        return drawn

    def fractions(self, count: int) -> Floats:
        """`count` numbers from 0 up to but not including 1."""
        result = np.empty(count)
        self._state = _fill_fractions(result, self._state)
        return result


def spread_sample(count: int, at_most: int, seed: int = 1) -> Ints:
    """Ascending positions: all of them, or a repeatable random `at_most`."""
    if count <= at_most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, at_most, replace=False))


@kernel
def _below(bound: int, state: int) -> tuple[int, int]:
    while True:
        state = (_MULTIPLIER * state + 11) & _MASK
        bits = state >> 17
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31, state
        if bits - bits % bound + bound <= 2**31:
            return bits % bound, state


@kernel
def _shuffle(items: Ints, state: int) -> int:
    for last in range(len(items) - 1, 0, -1):
        other, state = _below(last + 1, state)
        items[last], items[other] = items[other], items[last]
    return state


@kernel
def _fill_fractions(result: Floats, state: int) -> int:
    for place in range(len(result)):
        first = (_MULTIPLIER * state + 11) & _MASK
        state = (_MULTIPLIER * first + 11) & _MASK
        result[place] = (((first >> 22) << 27) + (state >> 21)) / 2.0**53
    return state
