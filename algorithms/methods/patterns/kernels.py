"""Counting the baskets that hold each candidate. An item's baskets are the bits of a row."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.core.record import Floats, Ints

Bits: TypeAlias = NDArray[np.uint64]


@inline_kernel
def _ones(word: np.uint64) -> np.uint64:
    """The compiler knows this sum, and makes one instruction of it."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def set_bits(holders: Ints, bits: Bits) -> None:
    for basket in holders:
        bits[basket >> 6] |= np.uint64(1) << np.uint64(basket & 63)


@kernel
def count_sets(bits: Bits, sets: Ints, weights: Floats) -> Floats:
    """`sets` are sorted, so neighbours share the baskets of all but their last item. With no
    `weights`, each basket counts once."""
    size, words = sets.shape[1], bits.shape[1]
    counts, shared = np.zeros(len(sets)), np.empty(words, np.uint64)
    for number in range(len(sets)):
        fresh = number == 0
        for place in range(size - 1):
            fresh = fresh or sets[number, place] != sets[number - 1, place]
        if fresh:
            for word in range(words):
                shared[word] = bits[sets[number, 0], word]
            for place in range(1, size - 1):
                other = bits[sets[number, place]]
                for word in range(words):
                    shared[word] &= other[word]
        last = bits[sets[number, size - 1]]
        if len(weights) == 0:
            count = np.uint64(0)
            for word in range(words):
                count += _ones(shared[word] & last[word])
            counts[number] = count
            continue
        for word in range(words):
            both = shared[word] & last[word]
            while both:
                below = both - np.uint64(1)
                counts[number] += weights[64 * word + np.int64(_ones(below & ~both))]
                both &= below
    return counts


@kernel
def count_pairs(starts: Ints, items: Ints, weights: Floats, counts: Floats) -> None:
    """Adds each basket's pairs to the upper triangle of `counts`. Its items are sorted."""
    for basket in range(len(weights)):
        for first in range(starts[basket], starts[basket + 1]):
            for second in range(first + 1, starts[basket + 1]):
                counts[items[first], items[second]] += weights[basket]
