"""A node's test, packed into a run of floats, and the kernels that send rows through it.

A test is a header, then ascending keys, then the branch of each key. Keys are cut points or label
codes, which covers binary, interval and grouped splits. Surrogate tests follow the main one.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.machine.cells import cell
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.training import EPSILON, Places, as_int

# The header. OTHER is the branch beyond the last cut, or for a label that is not a key.
COLUMN, FORM, BRANCHES, MISSING, OTHER, KEYS, HEADER = range(7)
# The forms. EACH has one branch for each label, and needs no keys.
CUTS, GROUPS, EACH = range(3)
# In place of a branch: the row goes down all of them, with a share of its weight.
SPREAD = -1


@dataclass(frozen=True, eq=False)
class Split:
    """A test unpacked, for wording it."""

    column: int
    form: int
    branches: int
    missing: int
    other: int
    keys: Floats
    targets: Ints

    @staticmethod
    def of(test: Floats) -> Split:
        column, form, branches, missing, other, keys = map(int, test[:HEADER].tolist())
        targets = test[HEADER + keys : HEADER + 2 * keys].astype(np.int64)
        return Split(column, form, branches, missing, other, test[HEADER : HEADER + keys], targets)

    def packed(self) -> Floats:
        header = [self.column, self.form, self.branches, self.missing, self.other, len(self.keys)]
        return np.concatenate([header, self.keys, self.targets], dtype=np.float64)


def surrogates_of(test: Floats) -> list[Floats]:
    """The packed tests that follow the main one, the best first."""
    found = []
    while len(test := test[HEADER + 2 * int(test[KEYS]) :]):
        found.append(test[: HEADER + 2 * int(test[KEYS])])
    return found


@kernel
def new_test(column: int, form: int, branches: int, other: int, keys: int) -> Floats:
    """A test with its header filled in, and room for so many keys. It spreads missing values."""
    test = np.zeros(HEADER + 2 * keys)
    test[COLUMN], test[FORM], test[BRANCHES] = column, form, branches
    test[MISSING], test[OTHER], test[KEYS] = SPREAD, other, keys
    return test


@kernel
def cut_test(column: int, cuts: Floats) -> Floats:
    """A branch for each interval between ascending cuts. A value on a cut goes below it."""
    count = len(cuts)
    test = new_test(column, as_int(CUTS), count + 1, count, count)
    for place in range(count):
        test[HEADER + place], test[HEADER + count + place] = cuts[place], place
    return test


@kernel
def midpoint(low: float, high: float) -> float:
    """Halfway, without overflow, and always below `high`."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@inline_kernel
def branch_of(tests: Floats, start: int, stop: int, addresses: Ints, row: int) -> int:
    """The branch given by the first test in tests[start:stop] that has an answer for the row."""
    at, branch = start, SPREAD
    while at < stop and branch == SPREAD:
        value = cell(addresses[int(tests[at + COLUMN])], row)
        keys = int(tests[at + KEYS])
        if tests[at + FORM] == EACH:
            if 0 <= value < tests[at + BRANCHES]:
                branch = int(value)
        elif value == value:
            low, high = 0, keys
            while low < high:
                middle = (low + high) >> 1
                if tests[at + HEADER + middle] < value:
                    low = middle + 1
                else:
                    high = middle
            if low < keys and (tests[at + FORM] == CUTS or tests[at + HEADER + low] == value):
                branch = int(tests[at + HEADER + keys + low])
            else:
                branch = int(tests[at + OTHER])
        at += HEADER + 2 * keys
    return int(tests[start + MISSING]) if branch == SPREAD else branch


@kernel
def route(test: Floats, addresses: Ints, rows: Places) -> Places:
    """Each row's branch."""
    branches = np.empty(len(rows), np.int32)
    if test[FORM] == CUTS and test[KEYS] == 1:
        # The common case has no jump that depends on the data, so its loads overlap.
        address, cut = addresses[int(test[COLUMN])], test[HEADER]
        below, above = int(test[HEADER + 1]), int(test[OTHER])
        complete = True
        for slot in range(len(rows)):
            value = cell(address, rows[slot])
            branches[slot] = below + (above - below) * (value > cut)
            complete &= value == value
        if complete:
            return branches
    for slot in range(len(rows)):
        branches[slot] = branch_of(test, 0, len(test), addresses, rows[slot])
    return branches


@kernel
def deal(
    branches: Places, count: int, rows: Places, weights: Floats
) -> tuple[Places, Floats, Ints, Places]:
    """Rows and weights in the order of their branches, where each branch starts, and each row's
    slot within its branch. Spread rows end every branch, and their slots count back from -1."""
    starts, shares, filled = (
        np.zeros(count + 1, np.int64),
        np.zeros(count),
        np.zeros(count, np.int64),
    )
    slots = np.empty(len(rows), np.int32)
    spread, known = 0, 0.0
    for slot in range(len(rows)):
        branch = branches[slot]
        if branch == SPREAD:
            spread += 1
            slots[slot] = -spread
        else:
            slots[slot] = filled[branch]
            filled[branch] += 1
            shares[branch] += weights[slot]
            known += weights[slot]
    takers, taking = np.empty(count, np.int64), 0
    for branch in range(count):
        shares[branch] = shares[branch] / known if known >= EPSILON else 1 / count
        starts[branch + 1] = starts[branch] + filled[branch]
        if shares[branch] > EPSILON:
            starts[branch + 1] += spread
            takers[taking] = branch
            taking += 1
    new_rows, new_weights = np.empty(starts[count], np.int32), np.empty(starts[count])
    for slot in range(len(rows)):
        if branches[slot] != SPREAD:
            place = starts[branches[slot]] + slots[slot]
            new_rows[place], new_weights[place] = rows[slot], weights[slot]
            continue
        for taker in range(taking):
            place = starts[takers[taker] + 1] + slots[slot]
            new_rows[place], new_weights[place] = rows[slot], weights[slot] * shares[takers[taker]]
            if taking == 1:  # spread over one branch is not spread at all
                branches[slot], slots[slot] = takers[0], place - starts[takers[0]]
    return new_rows, new_weights, starts, slots


@kernel
def distribute(
    test: Floats, addresses: Ints, rows: Places, weights: Floats
) -> tuple[Places, Floats, Ints]:
    """Rows and weights by branch. Unless a row is spread they are reordered in place, so a walk
    down a deep tree needs no more memory than its root."""
    branches = route(test, addresses, rows)
    sides = 0
    for branch in branches:
        sides |= branch
    if test[BRANCHES] == 2 and sides >= 0:
        lefts = 0
        for slot in range(len(rows)):
            rows[slot], rows[lefts] = rows[lefts], rows[slot]
            weights[slot], weights[lefts] = weights[lefts], weights[slot]
            lefts += 1 - branches[slot]
        starts = np.zeros(3, np.int64)
        starts[1], starts[2] = lefts, len(rows)
        return rows, weights, starts
    new_rows, new_weights, starts, _ = deal(branches, int(test[BRANCHES]), rows, weights)
    if len(new_rows) != len(rows):
        return new_rows, new_weights, starts
    for slot in range(len(rows)):
        rows[slot], weights[slot] = new_rows[slot], new_weights[slot]
    return rows, weights, starts
