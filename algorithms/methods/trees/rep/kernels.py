"""Growing a REP tree, and sending rows down it. engine/tables.py describes the tables."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from algorithms.compute.kernels import inner_kernel, kernel
from algorithms.core.record import Bools, Floats, Ints
from algorithms.methods.trees.engine.nodes import (
    SLOT,
    Entries,
    Node,
    child_node,
    marked_slots,
    partition,
)
from algorithms.methods.trees.engine.scoring import BRANCHES_AT_MOST
from algorithms.methods.trees.engine.shape import Shape
from algorithms.methods.trees.engine.splits import (
    BRANCHES,
    CUTS,
    EACH,
    GROUPS,
    HEADER,
    SPREAD,
    branch_of,
    deal,
    new_test,
    route,
)
from algorithms.methods.trees.engine.tables import (
    add_row,
    best_cut,
    impurity,
    known_rows,
    label_lines,
    new_table,
    summed,
    threshold_at,
    weight_of,
)
from algorithms.methods.trees.engine.training import EPSILON, Data, Places, as_int

CELLS_A_CALL = 500_000
_LN2 = float(np.log(2.0))


class Limits(NamedTuple):
    """`labels` counts each column's labels, and is 0 for a number."""

    labels: Ints
    min_leaf: float
    min_variance: float
    max_depth: int


class Division(NamedTuple):
    """A column's best test. `table` and `shares` have a line for each side of the cut at `place`,
    or for each label in `codes`. `gain` is in bits, or a fall in squared error; −∞ for no test."""

    gain: float
    place: int
    codes: Floats
    table: Floats
    shares: Floats


class Dealt(NamedTuple):
    """A node's rows dealt to its branches, as `deal` and `partition` take and give them."""

    branches: Places
    slots: Places
    rows: Places
    weights: Floats
    starts: Ints
    orders: Entries


Waiting: TypeAlias = tuple[int, Node]
"""A node that is still to be split, and its number."""
Made: TypeAlias = tuple[int, int, Floats, Floats, Floats]
"""A node's number, its first child's, its test, and each branch's line and share."""


@inner_kernel
def _undivided(data: Data, table: Floats) -> float:
    """The impurity of all the branches together."""
    whole = summed(table)
    if not data.classes:
        return impurity(data, whole)
    total, weight = 0.0, 0.0
    for amount in whole[0]:
        total -= amount * np.log(amount) if amount > 0 else 0.0
        weight += amount
    return float((total + weight * np.log(weight)) / (weight * _LN2)) if weight > 0 else 0.0


@kernel
def divide(data: Data, labels: Ints, node: Node, column: int, trace: Floats) -> Division:
    """Choose a test on the known rows, then score it with the missing rows shared out."""
    entries, size = node.order[column], known_rows(node, column)
    if labels[column]:
        codes, table = label_lines(data, node, column)
        place, whole, possible = 0, summed(table), len(codes) > 1
    else:
        codes, table = np.empty(0), new_table(data, as_int(2))
        for entry in entries[:size]:
            add_row(
                data, table, as_int(1), node.rows[entry & SLOT], node.weights[entry & SLOT], 1.0
            )
        whole = summed(table)
        before = _undivided(data, table) if data.classes or len(trace) else 0.0
        place, table = best_cut(data, node, column, table, before, trace)
        possible = place > 0
    shares, known = np.empty(len(table)), 0.0
    if not possible:
        return Division(-np.inf, place, codes, table, shares)
    for branch in range(len(table)):
        known += weight_of(data, table, branch)
    for branch in range(len(table)):
        shares[branch] = weight_of(data, table, branch) / known
    for entry in entries[size:]:
        row, weight = node.rows[entry & SLOT], node.weights[entry & SLOT]
        add_row(data, whole, as_int(0), row, weight, 1.0)
        for branch in range(len(table)):
            add_row(data, table, branch, row, weight, shares[branch])
    gain = _undivided(data, table if data.classes else whole) - impurity(data, table)
    return Division(gain, place, codes, table, shares)


@kernel
def strict_cut(column: int, cut: float) -> Floats:
    """The test "below the cut", kept as "at most the float before it"."""
    test = new_test(column, as_int(CUTS), as_int(2), as_int(1), as_int(1))
    test[HEADER] = np.nextafter(cut, -np.inf)
    return test


@kernel
def division_test(
    data: Data, labels: Ints, node: Node, column: int, division: Division
) -> tuple[Floats, Floats, Floats]:
    """The packed test, and a line and a share for every one of its branches."""
    codes, present = division.codes, len(division.codes)
    if not labels[column]:
        test = strict_cut(column, threshold_at(data, node, column, division.place))
        return test, division.table, division.shares
    each = labels[column] <= BRANCHES_AT_MOST
    if each:
        test = new_test(column, as_int(EACH), labels[column], as_int(SPREAD), as_int(0))
    else:  # the labels that are absent share the last branch
        test = new_test(column, as_int(GROUPS), present + 1, present, present)
    table, shares = new_table(data, int(test[BRANCHES])), np.zeros(int(test[BRANCHES]))
    for line in range(present):
        branch = int(codes[line]) if each else line
        shares[branch] = division.shares[line]
        for field in range(table.shape[1]):
            table[branch, field] = division.table[line, field]
        if not each:
            test[HEADER + line], test[HEADER + present + line] = codes[line], line
    return test, table, shares


@kernel
def may_grow(data: Data, limits: Limits, line: Floats, depth: int) -> bool:
    """Whether a node, given as a table of one line, is large and mixed enough to split."""
    weight = weight_of(data, line, as_int(0))
    if weight < 2 * limits.min_leaf or depth >= limits.max_depth:
        return False
    for label in range(data.classes):
        if weight - line[0, label] < EPSILON:
            return False
    return data.classes > 0 or impurity(data, line) / weight >= limits.min_variance


@kernel
def score_columns(data: Data, labels: Ints, node: Node, first: int, gains: Floats) -> None:
    """Fill `gains` with those of as many columns, from `first` on."""
    for place in range(len(gains)):
        gains[place] = divide(data, labels, node, first + place, np.empty(0)).gain


@kernel
def chosen_test(
    data: Data, limits: Limits, node: Node, gains: Floats
) -> tuple[Floats, Floats, Floats]:
    """As `division_test`, for the column of most gain. The test is empty if the node is a leaf."""
    column = 0
    for other in range(len(gains)):
        column = other if gains[other] > gains[column] else column
    if not gains[column] > EPSILON:
        return np.empty(0), new_table(data, as_int(0)), np.empty(0)
    division = divide(data, limits.labels, node, column, np.empty(0))
    test, table, shares = division_test(data, limits.labels, node, column, division)
    heavy = 0
    for branch in range(len(table)):
        heavy += weight_of(data, table, branch) >= limits.min_leaf
    return test if heavy >= 2 else np.empty(0), table, shares


@kernel
def dealt(data: Data, node: Node, test: Floats, shares: Floats) -> Dealt:
    """The children's rows. Their `orders` are still to be filled, by `deal_columns`."""
    branches = route(test, data.addresses, node.rows)
    rows, weights, starts, slots = deal(branches, len(shares), node.rows, node.weights)
    for slot in range(len(branches)):  # the table's shares differ from those in the last bit
        for branch in range(len(shares) if branches[slot] == SPREAD else 0):
            if shares[branch] > EPSILON:
                weights[starts[branch + 1] + slots[slot]] = shares[branch] * node.weights[slot]
    orders = np.empty(len(node.order) * len(rows), np.uint32)
    return Dealt(branches, marked_slots(branches, slots), rows, weights, starts, orders)


@kernel
def deal_columns(node: Node, below: Dealt, first: int, last: int) -> None:
    partition(node.order, first, last, below.branches, below.slots, below.starts, below.orders)


@kernel
def growing_children(
    data: Data, limits: Limits, node: Node, table: Floats, below: Dealt, size: int
) -> list[Waiting]:
    """The children that may be split in turn. All the children are numbered from `size`."""
    waiting = [(size, node) for _ in range(0)]
    for branch in range(len(table)):
        if may_grow(data, limits, table[branch : branch + 1], node.depth + 1):
            child = child_node(node, branch, below.rows, below.weights, below.starts, below.orders)
            waiting.append((size + branch, child))
    return waiting


@kernel
def grow_from(
    data: Data, limits: Limits, number: int, root: Node, gains: Floats, size: int
) -> tuple[list[Made], list[Waiting]]:
    """Split a node whose columns are scored, and go on below it for some milliseconds. New nodes
    are numbered from `size`. Gives the splits made, and the nodes left waiting."""
    stack, work = [(number, root)], 0
    made = [(0, 0, gains, new_table(data, size), gains) for _ in range(0)]
    while stack and (not work or work + stack[-1][1].order.size < CELLS_A_CALL):
        number, node = stack.pop()
        if work:
            score_columns(data, limits.labels, node, as_int(0), gains)
        work += node.order.size + 10 * len(gains)
        test, table, shares = chosen_test(data, limits, node, gains)
        if not len(test):
            continue
        below = dealt(data, node, test, shares)
        deal_columns(node, below, as_int(0), len(gains))
        stack.extend(growing_children(data, limits, node, table, below, size))
        made.append((number, size, test, table, shares))
        size += len(table)
    return made, stack


@kernel
def send_down(
    shape: Shape,
    shares: Floats,
    answers: Floats,
    data: Data,
    rows: Places,
    weights: Floats,
    lines: Floats,
    errors: Floats,
) -> None:
    """Add rows to the `lines` of the nodes that they reach, and to the `errors` of those nodes'
    `answers`. `weights` has one entry for each of `rows`."""
    nodes, amounts = np.empty(len(shares), np.int64), np.empty(len(shares))
    for slot in range(len(rows)):
        row, nodes[0], amounts[0], waiting = rows[slot], 0, weights[slot], 1
        while waiting:
            waiting -= 1
            node, weight = nodes[waiting], amounts[waiting]
            add_row(data, lines, node, row, weight, 1.0)
            miss = answers[node] - data.target[row]
            errors[node] += weight * (miss != 0) if data.classes else miss * miss * weight
            if not shape.child_count[node]:
                continue
            start, stop = shape.test_start[node], shape.test_start[node + 1]
            taken = branch_of(shape.tests, start, stop, data.addresses, row)
            if taken != SPREAD:
                nodes[waiting] = shape.first_child[node] + taken
                waiting += 1
                continue
            for branch in range(shape.child_count[node]):
                child = shape.first_child[node] + branch
                if shares[child] > 0:
                    nodes[waiting], amounts[waiting] = child, weight * shares[child]
                    waiting += 1


@kernel
def reduce_errors(shape: Shape, errors: Floats) -> tuple[Bools, Floats]:
    """From the leaves up, whether each node does as well as its subtree, and that one's error."""
    cut, below = np.zeros(len(errors), np.bool_), np.zeros(len(errors))
    for node in range(len(errors) - 1, -1, -1):
        for branch in range(shape.child_count[node]):
            child = shape.first_child[node] + branch
            below[node] += errors[child] if cut[child] else below[child]
        cut[node] = not shape.child_count[node] or errors[node] <= below[node]
    return cut, below
