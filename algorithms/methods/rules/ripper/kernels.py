"""The search for a rule's next condition.

`order` (columns × rows) lists the covered rows by each column's value, missing values last.
`signed` has every row's weight, negated unless the row is positive.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.compute.machine.cells import cell
from algorithms.core.record import Bools, Floats, Ints
from algorithms.rule_lists.kernels import AT_LEAST, AT_MOST, EQUAL

Order: TypeAlias = NDArray[np.int32]

# A column's best condition. POSITIVE and COVERED are the weights that it would leave covered.
GAIN, SIGN, KEY, POSITIVE, COVERED, FIELDS = range(6)
_BLOCK = 16
_LN2 = float(np.log(2.0))


class Growing(NamedTuple):
    """`positive` and `covered` weigh the rows that the rule covers so far."""

    addresses: Ints
    labelled: Bools
    signed: Floats
    positive: float
    covered: float


class _Column(NamedTuple):
    """The first `size` of `rows` have a value, and `sums[n]` is the positive and the whole weight
    of the first n. `accuracy` is the rule's so far."""

    address: int
    rows: Order
    size: int
    sums: Floats
    accuracy: float


@kernel
def keep_rows(order: Order, kept: Bools, out: Order) -> None:
    """Copy the rows that are `kept`, which fill `out`."""
    for column in range(len(order)):
        filled = 0
        for row in order[column]:
            if filled == out.shape[1]:
                break
            out[column, filled] = row
            filled += kept[row]


@lean_kernel
def _gain(positive: float, covered: float, accuracy: float, best: float) -> float:
    """FOIL's gain, or 0 if it cannot beat `best`. That needs the accuracy to rise by a factor of
    eᵗ ≥ 1 + t + t²/2, with t = best · ln 2 / positive, which is tested without a logarithm."""
    nats = best * _LN2
    needed = accuracy * (covered + 1) * (positive * (positive + nats) + nats * nats / 2)
    if (positive + 1) * positive * positive <= needed * (1 - 1e-9):
        return 0.0
    after = np.log((positive + 1) / (covered + 1)) / _LN2
    return float(positive * (after - np.log(accuracy) / _LN2))


@kernel
def best_conditions(growing: Growing, order: Order, first: int, found: Floats) -> None:
    """Fill `found` (columns × FIELDS) for as many columns, from `first` on. GAIN stays 0 where no
    condition gains anything."""
    accuracy = (growing.positive + 1) / (growing.covered + 1)
    sums = np.zeros((order.shape[1] + 1, 2))
    for line in range(len(found)):
        rows, address = order[first + line], growing.addresses[first + line]
        size, positive, covered = len(rows), 0.0, 0.0
        while size and np.isnan(cell(address, rows[size - 1])):
            size -= 1
        for place in range(size):
            signed = growing.signed[np.uint32(rows[place])]
            positive, covered = positive + (signed + abs(signed)) / 2, covered + abs(signed)
            sums[place + 1, 0], sums[place + 1, 1] = positive, covered
        column = _Column(address, rows, size, sums, accuracy)
        if growing.labelled[first + line]:
            _best_label(column, found[line])
        else:
            _best_bound(column, found[line])


@lean_kernel
def _value(column: _Column, place: int) -> float:
    return cell(column.address, column.rows[place])


@lean_kernel
def _offer(column: _Column, start: int, stop: int, sign: int, key: float, best: Floats) -> None:
    """Keep the condition that covers this run of the column's order, if it is the best so far."""
    positive = column.sums[stop, 0] - column.sums[start, 0]
    covered = column.sums[stop, 1] - column.sums[start, 1]
    gain = _gain(positive, covered, column.accuracy, best[GAIN])
    if gain > best[GAIN] and stop - start < len(column.rows):
        best[GAIN], best[SIGN], best[KEY] = gain, sign, key
        best[POSITIVE], best[COVERED] = positive, covered


@lean_kernel
def _best_label(column: _Column, best: Floats) -> None:
    start = 0
    for stop in range(1, column.size + 1):
        key = _value(column, start)
        if stop == column.size or _value(column, stop) != key:
            _offer(column, start, stop, EQUAL, key, best)
            start = stop


@lean_kernel
def _best_bound(column: _Column, best: Floats) -> None:
    """A few thresholds give a gain to beat. Then a block of rows is looked into only if it would
    beat that with all of its positives on the covered side and none of its negatives."""
    sums, size, accuracy, bar = column.sums, column.size, column.accuracy, 0.0
    positive, covered = sums[size, 0], sums[size, 1]
    for place in range(4 * _BLOCK, size, 4 * _BLOCK):
        if _value(column, place - 1) != _value(column, place):
            below = _gain(sums[place, 0], sums[place, 1], accuracy, bar)
            above = _gain(positive - sums[place, 0], covered - sums[place, 1], accuracy, bar)
            bar = max(bar, below, above)
    for start in range(0, size, _BLOCK):
        stop, least = min(start + _BLOCK, size), max(bar, best[GAIN]) * (1 - 1e-9)
        inside = sums[stop, 0] - sums[start, 0]
        below = _gain(sums[stop, 0], sums[start, 1] + inside, accuracy, least)
        above = _gain(positive - sums[start, 0], covered - sums[stop, 1] + inside, accuracy, least)
        if max(below, above) <= least:
            continue
        for place in range(start, stop):
            key = _value(column, place)
            if place == 0 or _value(column, place - 1) != key:
                _offer(column, place, size, AT_LEAST, key, best)
            if place + 1 == size or _value(column, place + 1) != key:
                _offer(column, 0, place + 1, AT_MOST, key, best)
