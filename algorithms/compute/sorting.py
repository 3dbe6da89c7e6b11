"""A median-of-three quicksort. Its order among equal keys is the one behind WEKA's ties."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.core.record import Floats, Ints


@kernel
def ascending(values: Floats) -> Ints:
    """The positions of `values` from the least up, missing ones last. Kernels may call this."""
    keys, order = np.empty(len(values)), np.empty(len(values), np.int64)
    for place in range(len(values)):
        keys[place], order[place] = np.inf if np.isnan(values[place]) else values[place], place
    waiting, depth = np.empty((64, 2), np.int64), 1
    waiting[0, 0], waiting[0, 1] = 0, len(values) - 1
    while depth:
        depth -= 1
        left, right = waiting[depth, 0], waiting[depth, 1]
        while right - left > 2:
            pivot = _partition(keys, order, left, right)
            # The longer side waits, so that the stack stays shallow.
            if pivot - left > right - pivot:
                waiting[depth, 0], waiting[depth, 1], left = left, pivot - 1, pivot + 1
            else:
                waiting[depth, 0], waiting[depth, 1], right = pivot + 1, right, pivot - 1
            depth += 1
        if right > left:
            _settle(keys, order, left, left + 1)
            _settle(keys, order, left, right)
            _settle(keys, order, left + 1, right)
    return order


@lean_kernel
def _partition(keys: Floats, order: Ints, left: int, right: int) -> int:
    centre = (left + right) // 2
    _settle(keys, order, left, centre)
    _settle(keys, order, left, right)
    _settle(keys, order, centre, right)
    _exchange(keys, order, centre, right - 1)
    pivot, low, high = keys[right - 1], left, right - 1
    while True:
        low, high = low + 1, high - 1
        while keys[low] < pivot:
            low += 1
        while keys[high] > pivot:
            high -= 1
        if low >= high:
            _exchange(keys, order, low, right - 1)
            return low
        _exchange(keys, order, low, high)


@lean_kernel
def _settle(keys: Floats, order: Ints, first: int, second: int) -> None:
    if keys[first] > keys[second]:
        _exchange(keys, order, first, second)


@lean_kernel
def _exchange(keys: Floats, order: Ints, first: int, second: int) -> None:
    keys[first], keys[second] = keys[second], keys[first]
    order[first], order[second] = order[second], order[first]
