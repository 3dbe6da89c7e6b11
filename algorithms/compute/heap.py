"""A binary heap that keeps the smallest keys offered to it, with the largest of them on top."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from algorithms.compute.kernels import inline_kernel
from algorithms.core.record import Floats


@inline_kernel
def replace_largest(keys: Floats, items: NDArray[Any], heap: int, key: float, item: int) -> None:
    """Put a key and its item in the place of the top, `keys[heap, 0]`, which must be larger.

    `keys` and `items` have shape (heaps, size). An empty heap is full of infinite keys.
    """
    size, place, child = keys.shape[1], 0, 1
    while child < size:
        child += int(keys[heap, min(child + 1, size - 1)] > keys[heap, child])
        if keys[heap, child] <= key:
            break
        keys[heap, place], items[heap, place] = keys[heap, child], items[heap, child]
        place, child = child, 2 * child + 1
    keys[heap, place], items[heap, place] = key, item
