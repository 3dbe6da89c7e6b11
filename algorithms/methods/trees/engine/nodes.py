"""A node while it grows: its rows, in the order of every column.

Columns are sorted once, at the root, and each split deals those orders out to the children. An
entry of an order is 32 bits: the row's slot in the node, and flags that compare its value with the
one before. So scoring reads no values, and touches less memory the smaller the node.

    bit 31   bit 30    bit 29    bits 28 to 0
    APART    DIFFERS   UNKNOWN   SLOT, an index into the node's `rows` and `weights`
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.kernels import inner_kernel, kernel, lean_kernel
from algorithms.compute.machine.cells import cell
from algorithms.compute.sorting import ascending
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column
from algorithms.core.text import Problem
from algorithms.methods.trees.engine.splits import SPREAD
from algorithms.methods.trees.engine.training import Data, Places, Training, as_int

Entries: TypeAlias = NDArray[np.uint32]

SLOT = (1 << 29) - 1
UNKNOWN = 1 << 29  # the value is missing; such entries come last
DIFFERS = 1 << 30  # the value is above the one before
APART = 1 << 31  # and far enough above it for a cut
FLAGS = UNKNOWN | DIFFERS | APART

C45_GAP = 1e-5
MAX_CELLS = 250_000_000
_CELLS_A_PIECE = 500_000


class Node(NamedTuple):
    """`order` has a row of entries for each column. `seed` drives a forest's draw of columns."""

    rows: Places
    weights: Floats
    order: Entries
    depth: int
    seed: int


class Summary(NamedTuple):
    """The target within a node. `labels` number the classes present, and `totals` sums `amounts`
    by label. A numeric target is one label whose amounts are weight × (value − mean), for then
    the fall in variance has the same form as the fall in Gini impurity."""

    labels: NDArray[np.uint16]
    amounts: Floats
    totals: Floats
    weight: float
    error: float
    unweighted: bool


def sorted_node(
    training: Training,
    rows: Places,
    weights: Floats,
    gap: float,
    depth: int = 0,
    seed: int = 0,
    *,
    weka_ties: bool = False,
) -> Steps[Node]:
    """Sort some rows by every column. Values more than `gap` apart may be parted by a cut. With
    `weka_ties`, equal numbers stand as WEKA's slower sort leaves them, so sums round alike."""
    if len(training.columns) * len(rows) > MAX_CELLS:
        raise Problem(
            "A tree sorts every cell, and {rows} rows by {columns} columns pass the limit of "
            "{limit} cells. Keep fewer words or columns first.",
            rows=len(rows),
            columns=len(training.columns),
            limit=MAX_CELLS,
        )
    order = np.empty((len(training.columns), len(rows)), np.uint32)
    whole = len(rows) == training.table.rows and bool((rows[1:] > rows[:-1]).all())

    def sort(piece: slice) -> None:
        for column, entries in zip(training.columns[piece], order[piece], strict=True):
            _sort(column, column.values if whole else column.values[rows], gap, weka_ties, entries)

    yield from pool.stepping(sort, column_pieces(len(order), len(rows)))
    return Node(rows, weights, order, depth, seed)


def sampled_node(root: Node, weights: Floats, seed: int = 0) -> Steps[Node]:
    """The rows of a root that have some of the new `weights`, without sorting them again."""
    weights = weights[root.rows]
    kept = weights > 0
    slots = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1).astype(np.int32)
    order = np.empty((len(root.order), int(kept.sum())), np.uint32)
    keep = partial(_keep_piece, root.order, slots, order)
    yield from pool.stepping(keep, column_pieces(*root.order.shape))
    return Node(root.rows[kept], weights[kept], order, 0, seed)


def column_pieces(columns: int, rows: int) -> list[slice]:
    """Runs of columns that each take a kernel some milliseconds."""
    if columns * rows < _CELLS_A_PIECE // 4:
        return [slice(0, columns)]
    return pool.chunks(columns, max(min(_CELLS_A_PIECE // rows, -(-columns // 4)), 1))


def _sort(column: Column, values: Floats, gap: float, weka_ties: bool, entries: Entries) -> None:
    unknown = np.isnan(values)
    if column.labelled and len(column.labels) < 2**16:
        slots = np.argsort(np.fmin(values, 2**16 - 1).astype(np.uint16), kind="stable")
    elif weka_ties and (unknown.any() or _repeats(values)):
        slots = ascending(np.minimum(values, np.finfo(np.float64).max))  # infinity before missing
    elif unknown.any():
        known = np.flatnonzero(~unknown)  # numpy's fast sort declines arrays that hold NaN
        slots = np.concatenate([known[np.argsort(values[known])], np.flatnonzero(unknown)])
    else:
        slots = np.argsort(values)
    # C4.5's fixed gap would hide the whole of a column measured in very small units.
    fine = column.span[1] - column.span[0] < 100 * gap
    _flag(values[slots], slots, 0.0 if fine else gap, entries)


def _repeats(values: Floats) -> bool:
    rising = np.sort(values)
    return bool((rising[1:] == rising[:-1]).any())


def _keep_piece(order: Entries, slots: Places, kept: Entries, piece: slice) -> None:
    _keep(order[piece], slots, kept[piece])


@kernel
def _flag(values: Floats, slots: Ints, gap: float, entries: Entries) -> None:
    before = -np.inf
    for place in range(len(slots)):
        value = values[place]
        flags = UNKNOWN * (value != value) + DIFFERS * (before < value)
        entries[place] = slots[place] + flags + APART * (before + gap < value)
        before = value


@kernel
def _keep(order: Entries, slots: Places, kept: Entries) -> None:
    size = kept.shape[1]
    for column in range(len(order)):
        filled, flags = 0, 0
        for entry in order[column]:
            if filled == size:
                break
            slot = slots[entry & SLOT]
            flags |= entry & FLAGS
            kept[column, filled] = slot | flags
            filled += slot >= 0
            flags *= slot < 0


@lean_kernel
def value_at(data: Data, node: Node, column: int, place: int) -> float:
    return cell(data.addresses[column], node.rows[node.order[column, place] & SLOT])


@kernel
def summarise(data: Data, rows: Places, weights: Floats) -> Summary:
    """The target of some rows, each with its weight."""
    labels = np.zeros(len(rows), np.uint16)
    weight, unweighted = 0.0, True
    for slot in range(len(rows)):
        weight += weights[slot]
        unweighted &= weights[slot] == 1.0
    if data.classes == 0:
        # Measured from one of the values, so that equal values have an error of exactly 0.
        amounts, mean, error = np.empty(len(rows)), 0.0, 0.0
        for slot in range(len(rows)):
            amounts[slot] = data.target[rows[slot]] - data.target[rows[0]]
            mean += weights[slot] * amounts[slot]
        for slot in range(len(rows)):
            deviation = amounts[slot] - mean / weight
            amounts[slot] = weights[slot] * deviation
            error += amounts[slot] * deviation
        return Summary(labels, amounts, np.zeros(1), weight, error, unweighted)
    totals = np.zeros(data.classes)
    for slot in range(len(rows)):
        labels[slot] = int(data.target[rows[slot]])
        totals[labels[slot]] += weights[slot]
    numbers, present, most = np.zeros(data.classes, np.uint16), 0, 0.0
    for label in range(data.classes):
        if totals[label] > 0:
            numbers[label], totals[present] = present, totals[label]
            most = max(most, totals[present])
            present += 1
    if present < data.classes:
        for slot in range(len(rows)):
            labels[slot] = numbers[labels[slot]]
    return Summary(labels, weights, totals[: max(present, 1)], weight, weight - most, unweighted)


@kernel
def partition(
    order: Entries,
    first: int,
    last: int,
    branches: Places,
    slots: Places,
    starts: Ints,
    out: Entries,
) -> None:
    """Deal the orders of some columns into `out`, which holds the children's one after another."""
    columns, size = order.shape
    if len(starts) == 3 and starts[2] == size:
        _halve(order, first, last, slots, starts[1], out)
        return
    count = len(starts) - 1
    places, latest = np.empty(count, np.int64), np.empty(count, np.int64)
    takers, taking = _takers(branches, starts)
    for column in range(first, last):
        for branch in range(count):
            rows = starts[branch + 1] - starts[branch]
            places[branch], latest[branch] = columns * starts[branch] + column * rows, -1
        differed, parted = -1, -1
        for place in range(size):
            entry = order[column, place]
            differed = place if entry & DIFFERS else differed
            parted = place if entry & APART else parted
            own = branches[entry & SLOT]
            for taker in range(taking if own == SPREAD else 1):
                branch = takers[taker] if own == SPREAD else own
                slot = slots[entry & SLOT] & SLOT
                if own == SPREAD:
                    slot = (slot + starts[branch + 1] - starts[branch]) & SLOT
                flags = DIFFERS * (differed > latest[branch]) + APART * (parted > latest[branch])
                out[places[branch]] = slot + flags + (entry & UNKNOWN)
                places[branch] += 1
                latest[branch] = place


@kernel
def marked_slots(branches: Places, slots: Places) -> Places:
    """Put the side of a binary split in each slot's sign, so that one load gives both."""
    for slot in range(len(slots)):
        slots[slot] = (slots[slot] & SLOT) - ((branches[slot] & 1) << 31)
    return slots


@inner_kernel
def _takers(branches: Places, starts: Ints) -> tuple[Ints, int]:
    """The branches that take a share of the spread rows."""
    takers = np.zeros(len(starts) - 1, np.int64)
    for branch in branches:
        if branch != SPREAD:
            takers[branch] += 1
    taking = 0
    for branch in range(len(takers)):
        if takers[branch] < starts[branch + 1] - starts[branch]:
            takers[taking] = branch
            taking += 1
    return takers, taking


@lean_kernel
def _halve(order: Entries, first: int, last: int, slots: Places, lefts: int, out: Entries) -> None:
    columns, size = order.shape
    for column in range(first, last):
        left, right = column * lefts, columns * lefts + column * (size - lefts)
        entries, shared = order[column], np.uint32(FLAGS)
        for place in range(1, size):
            shared &= entries[np.uint64(place)]
        if (
            shared & APART and not entries[-1] & UNKNOWN
        ):  # no two values are alike, so there are no flags to carry
            for place in range(size):
                slot = as_int(slots[entries[place] & SLOT])
                side = slot >> 63
                out[np.uint64(right if side else left)] = slot | APART | DIFFERS
                left += 1 + side
                right -= side
            continue
        left_flags, right_flags = 0, 0
        for place in range(size):
            entry = entries[place]
            slot = as_int(slots[entry & SLOT])
            side = slot >> 63  # all ones for the right: masks, as a jump here is unpredictable
            left_flags |= entry & FLAGS
            right_flags |= entry & FLAGS
            flags = left_flags ^ ((left_flags ^ right_flags) & side)
            out[np.uint64(left ^ ((left ^ right) & side))] = (slot & SLOT) | flags
            left += 1 + side
            right -= side
            left_flags &= side
            right_flags &= ~side


@kernel
def child_seed(seed: int, branch: int) -> int:
    """A hash of the path, so that a node's draw does not depend on the order of growth."""
    mixed = np.uint64(seed) + np.uint64(branch + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return as_int((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(1))


@kernel
def child_node(
    node: Node, branch: int, rows: Places, weights: Floats, starts: Ints, orders: Entries
) -> Node:
    """One branch's part of the arrays that `deal` and `partition` filled."""
    columns, start, stop = len(node.order), starts[branch], starts[branch + 1]
    order = orders[columns * start : columns * stop].reshape((columns, stop - start))
    seed = child_seed(node.seed, branch)
    return Node(rows[start:stop], weights[start:stop], order, node.depth + 1, seed)
