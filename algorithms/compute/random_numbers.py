"""The random numbers behind WEKA's folds: a 48-bit linear congruential generator."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.core.record import Ints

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


def spread_sample(count: int, at_most: int, seed: int = 1) -> Ints:
    """Ascending positions: all of them, or a repeatable random `at_most`."""
    if count <= at_most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, at_most, replace=False))


@kernel
def _shuffle(items: Ints, state: int) -> int:
    for last in range(len(items) - 1, 0, -1):
        bound = last + 1
        while True:
            state = (_MULTIPLIER * state + 11) & _MASK
            bits = state >> 17
            if bound & (bound - 1) == 0:
                other = (bound * bits) >> 31
                break
            other = bits % bound
            if bits - other + bound <= 2**31:
                break
        items[last], items[other] = items[other], items[last]
    return state
