"""The search for a rule's next condition.

`order` (columns × rows) lists the covered rows by each column's value, missing values last.
`signed` has every row's weight, negated unless the row is positive.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.cells import cell
from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.core.record import Bools, Floats, Ints
from algorithms.rule_lists.kernels import AT_LEAST, AT_MOST, EQUAL

Order: TypeAlias = NDArray[np.int32]

# A column's best condition. POSITIVE and COVERED are the weights that it would leave covered.
GAIN, SIGN, KEY, POSITIVE, COVERED, FIELDS = range(6)
_LN2 = float(np.log(2.0))


class Growing(NamedTuple):
    """`positive` and `covered` weigh the rows that the rule covers so far."""

    addresses: Ints
    labelled: Bools
    signed: Floats
    positive: float
    covered: float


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
    signed, accuracy = growing.signed, (growing.positive + 1) / (growing.covered + 1)
    for line in range(len(found)):
        rows, address = order[first + line], growing.addresses[first + line]
        size, all_positive, all_covered = len(rows), growing.positive, growing.covered
        while size and np.isnan(cell(address, rows[size - 1])):
            size -= 1
            all_positive -= max(signed[rows[size]], 0.0)
            all_covered -= abs(signed[rows[size]])
        labelled, place, positive, covered, best = growing.labelled[first + line], 0, 0.0, 0.0, 0.0
        while place < size:
            start, positive_before, covered_before = place, positive, covered
            key = cell(address, rows[place])
            while place < size and cell(address, rows[place]) == key:
                positive += max(signed[rows[place]], 0.0)
                covered += abs(signed[rows[place]])
                place += 1
            for turn in range(1 if labelled else 2):
                if labelled:
                    sign, count = EQUAL, place - start
                    good, weight = positive - positive_before, covered - covered_before
                elif turn == 0:
                    sign, count = AT_LEAST, size - start
                    good, weight = all_positive - positive_before, all_covered - covered_before
                else:
                    sign, count, good, weight = AT_MOST, place, positive, covered
                gain = _gain(good, weight, accuracy, best)
                if gain > best and count < len(rows):
                    best = found[line, GAIN] = gain
                    found[line, SIGN], found[line, KEY] = sign, key
                    found[line, POSITIVE], found[line, COVERED] = good, weight
