"""The one grower. It works from an explicit stack, and no kernel call runs for long.

A large node is split here, its columns shared among the cores. A small node goes to a kernel that
grows its whole subtree by the same steps, several subtrees at once. The nodes are numbered
afterwards, level by level, so the tree does not depend on who grew what.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import inner_kernel, kernel
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column
from algorithms.methods.trees.engine.missing import rate_surrogates, settle_missing, with_surrogates
from algorithms.methods.trees.engine.nodes import (
    Node,
    Summary,
    child_node,
    column_pieces,
    marked_slots,
    partition,
    summarise,
)
from algorithms.methods.trees.engine.policy import (
    EVERY_BRANCH,
    GROWS,
    Policy,
    column_draw,
    leaf_reason,
)
from algorithms.methods.trees.engine.scoring import (
    FIELDS,
    RACE,
    choose,
    score_columns,
    winning_test,
)
from algorithms.methods.trees.engine.shape import Shape, grafted, level_shape, runs
from algorithms.methods.trees.engine.splits import (
    BRANCHES,
    COLUMN,
    CUTS,
    FORM,
    HEADER,
    KEYS,
    deal,
    route,
)
from algorithms.methods.trees.engine.training import Data, as_int

Subtree: TypeAlias = tuple[Shape, list[tuple[int, Node]]]
"""A part of the tree, and those of its leaves that are still to grow."""

_SMALL_CELLS = 300_000
_BATCH_CELLS = 3_000_000
_CELLS_A_CALL = 10_000_000


def grow(data: Data, policy: Policy, waiting: list[Node]) -> Steps[Shape]:
    """Grow the one node in `waiting`. It is taken out, so that its memory goes once it is split."""
    total, done = float(waiting[0].weights.sum()), 0.0
    stack = [((-1, 0), waiting.pop())]
    parts: list[Shape] = []
    grafts: list[tuple[int, int]] = []
    small: list[tuple[tuple[int, int], Node]] = []
    while stack or small:
        if stack and stack[-1][1].order.size <= _SMALL_CELLS:
            small.append((stack[-1][0], _detached(stack.pop()[1])))
            if sum(node.order.size for _, node in small) < _BATCH_CELLS:
                continue
        if stack and sum(node.order.size for _, node in small) < _BATCH_CELLS:
            batch = [stack.pop()]
            growths = [(yield from aside(_split_large(data, policy, batch[0][1])))]
        else:
            batch, small = sorted(small, key=lambda item: -item[1].order.size), []
            work = pool.stepping(partial(_grow_small, data, policy), [node for _, node in batch])
            growths = yield from aside(work)
        for place, (part, leaves) in enumerate(growths):
            done += batch[place][1].weights.sum() - sum(leaf.weights.sum() for _, leaf in leaves)
            # The smallest child is split first, which keeps few large arrays alive.
            leaves.sort(key=lambda item: -len(item[1].rows))
            stack.extend(((len(parts), number), leaf) for number, leaf in leaves)
            grafts.append(batch[place][0])
            parts.append(part)
        del batch, growths, leaves
        yield Step(min(done / total, 1.0))
    return grafted(parts, grafts[1:])


def scored(
    data: Data, policy: Policy, node: Node, summary: Summary, purpose: int
) -> Steps[tuple[Ints, Floats, int]]:
    """The columns tried, the scores of all columns, and the winner or -1."""
    columns, scores = column_draw(policy, node.seed), np.zeros((len(node.order), FIELDS))
    tried, winner = 0, -1

    def score(some: Ints) -> None:
        score_columns(data, policy, node, summary, some, scores, np.empty(0), purpose)

    while winner < 0 and tried < len(columns):
        drawn = columns[tried : tried + policy.drawn]
        yield from pool.stepping(
            score, [drawn[p] for p in column_pieces(len(drawn), len(node.rows))]
        )
        tried += len(drawn)
        winner = choose(policy, summary, drawn, scores)
    return columns[:tried], scores, winner


def lower_cuts(shape: Shape, columns: Sequence[Column]) -> Steps[None]:
    """Move each threshold down to a value that occurs in training, as C4.5 does."""
    starts = shape.test_start[:-1][shape.child_count > 0]
    starts = starts[shape.tests[starts + FORM] == CUTS]
    tested, counts = shape.tests[starts + COLUMN], shape.tests[starts + KEYS].astype(np.int64)

    def lower(column: int) -> None:
        places = runs(starts[tested == column] + HEADER, counts[tested == column])
        shape.tests[places] = lowered(columns[column], shape.tests[places])

    yield from pool.stepping(lower, np.unique(tested).astype(np.int64).tolist())


def lowered(column: Column, cuts: Floats) -> Floats:
    """For each cut, the greatest value of the column that is not above it."""
    values = np.sort(column.values)
    return values[np.searchsorted(values, cuts, "right") - 1]


def best_test(data: Data, policy: Policy, node: Node) -> Steps[Floats | None]:
    """The packed test that a node splits by, or None if it stays a leaf."""
    summary = summarise(data, node.rows, node.weights)
    if leaf_reason(policy, summary, data.classes, node.depth) != GROWS:
        return None
    _, scores, winner = yield from scored(data, policy, node, summary, RACE)
    if winner < 0:
        return None
    test = winning_test(data, policy, node, summary, winner, scores)
    if policy.missing == EVERY_BRANCH:
        return test
    votes = settle_missing(policy, node, summary, test, route(test, data.addresses, node.rows))
    if node.depth >= policy.surrogate_depth:
        return test
    rates = np.zeros(len(node.order))
    yield from pool.stepping(
        lambda p: rate_surrogates(data, policy, node, votes, p.start, p.stop, rates),
        column_pieces(*node.order.shape),
    )
    return with_surrogates(data, policy, node, votes, rates, test)


def children(data: Data, node: Node, test: Floats) -> Steps[dict[int, Node]]:
    """The node of each branch that some row takes, by the number of the branch."""
    branches = route(test, data.addresses, node.rows)
    rows, weights, starts, slots = deal(branches, int(test[BRANCHES]), node.rows, node.weights)
    slots, orders = marked_slots(branches, slots), np.empty(len(node.order) * len(rows), np.uint32)
    yield from pool.stepping(
        lambda p: partition(node.order, p.start, p.stop, branches, slots, starts, orders),
        column_pieces(*node.order.shape),
    )
    taken = np.flatnonzero(np.diff(starts)).tolist()
    return {branch: child_node(node, branch, rows, weights, starts, orders) for branch in taken}


def _split_large(data: Data, policy: Policy, node: Node) -> Steps[Subtree]:
    if (test := (yield from best_test(data, policy, node))) is None:
        return level_shape([None]), []
    below = yield from children(data, node, test)
    growing = [(1 + branch, child) for branch, child in below.items() if len(child.rows) > 1]
    return level_shape([test, *[None] * int(test[BRANCHES])]), growing


def _detached(node: Node) -> Node:
    """A copy, since a child that waits would keep the arrays of all its siblings alive."""
    if not node.depth:
        return node
    return node._replace(
        rows=node.rows.copy(), weights=node.weights.copy(), order=node.order.copy()
    )


@kernel
def _grow_small(data: Data, policy: Policy, root: Node) -> Subtree:
    stack, no_trace, race = [(0, root)], np.empty(0), as_int(RACE)
    splits = [(0, 0, no_trace) for _ in range(0)]
    size, floats, work, zero = 1, 0, 0, as_int(0)
    while stack and work < _CELLS_A_CALL:
        number, node = stack.pop()
        summary = summarise(data, node.rows, node.weights)
        if leaf_reason(policy, summary, data.classes, node.depth) != GROWS:
            continue
        width = len(node.order)
        work += (node.order.size + 20 * width) * (1 if summary.unweighted else 4)
        columns, scores = column_draw(policy, node.seed), np.zeros((width, FIELDS))
        tried, winner = 0, -1
        while winner < 0 and tried < width:
            drawn = columns[tried : tried + policy.drawn]
            score_columns(data, policy, node, summary, drawn, scores, no_trace, race)
            tried += len(drawn)
            winner = choose(policy, summary, drawn, scores)
        if winner < 0:
            continue
        test = winning_test(data, policy, node, summary, winner, scores)
        branches = route(test, data.addresses, node.rows)
        if policy.missing != EVERY_BRANCH:
            votes = settle_missing(policy, node, summary, test, branches)
            if node.depth < policy.surrogate_depth:
                rates = np.zeros(width)
                rate_surrogates(data, policy, node, votes, zero, width, rates)
                test = with_surrogates(data, policy, node, votes, rates, test)
            branches = route(test, data.addresses, node.rows)
        count = int(test[BRANCHES])
        rows, weights, starts, slots = deal(branches, count, node.rows, node.weights)
        orders = np.empty(width * len(rows), np.uint32)
        partition(node.order, zero, width, branches, marked_slots(branches, slots), starts, orders)
        for branch in range(count):
            if starts[branch + 1] - starts[branch] > 1:
                stack.append(
                    (size + branch, child_node(node, branch, rows, weights, starts, orders))
                )
        splits.append((number, size, test))
        size += count
        floats += len(test)
    return _packed(splits, size, floats), stack


@inner_kernel
def _packed(splits: list[tuple[int, int, Floats]], size: int, floats: int) -> Shape:
    first_child, child_count = np.zeros(size, np.int64), np.zeros(size, np.int64)
    test_start, tests = np.zeros(size + 1, np.int64), np.empty(floats)
    for number, first, test in splits:
        first_child[number], child_count[number] = first, int(test[BRANCHES])
        test_start[number + 1] = len(test)
    for number in range(size):
        test_start[number + 1] += test_start[number]
    for number, _, test in splits:
        for place in range(len(test)):
            tests[test_start[number] + place] = test[place]
    return Shape(first_child, child_count, test_start, tests)
