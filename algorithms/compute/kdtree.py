"""A k-d tree (Bentley, 1975) whose leaves are full blocks of rows, measured all at once.

No search lists its neighbours, so memory does not depend on the radius. Each search kernel
returns when it has done its share of work, saying how far it got.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from algorithms.compute import pool
from algorithms.compute.distances import BLOCK, WORK, measure_block
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints

DEPTH = 64
_PARTS = 16


class Tree(NamedTuple):
    """Nodes are in preorder, so a left child follows its parent; `right` is 0 at a leaf.

    A node covers the leaves from `first` up to `last`, inside the box from `low` to `high`. Row
    `order[slot]` is held in `blocks[slot // BLOCK, :, slot % BLOCK]`; spare slots are infinite.
    """

    order: Ints
    blocks: Floats
    low: Floats
    high: Floats
    first: Ints
    last: Ints
    right: Ints
    parent: Ints


def build(points: Floats, only: Ints | None = None) -> Steps[Tree]:
    """A tree of all the points, or `only` of these."""
    order = np.arange(len(points)) if only is None else only.copy()
    rows, width = len(order), points.shape[1]
    leaves = -(-rows // BLOCK)
    nodes = 2 * leaves - 1
    first, last, right, parent = np.zeros((4, nodes), np.int64)
    low, high = np.empty((2, nodes, width))
    blocks = np.empty((leaves, width, BLOCK))
    tree = Tree(order, blocks, low, high, first, last, right, parent)
    last[0], parent[0] = leaves, -1
    keys, node = np.empty(rows), 0
    while node < nodes:
        node = _grow(tree, points, keys, node)
        yield Step(node / nodes)
    _bound(tree)
    return tree


def neighbour_weights(
    tree: Tree, points: Floats, weights: Floats, radius: float, enough: float
) -> Steps[Floats]:
    """The weight within `radius` of each row, itself included. Counting stops at `enough`."""
    held = np.zeros(len(tree.blocks) * BLOCK)
    held[: len(points)] = weights[tree.order]
    found = np.empty(len(points))
    yield from _resuming(
        partial(_weigh, tree, points, held, squared(radius), enough, found), len(points)
    )
    return found


def kth_distances(tree: Tree, points: Floats, rows: Ints, k: int) -> Steps[Floats]:
    """The distance from each of `rows` to its kth nearest row, counting itself as the first."""
    slots = np.empty_like(tree.order)
    slots[tree.order] = np.arange(len(slots))
    found = np.empty(len(rows))
    yield from _resuming(partial(_kth, tree, points, slots[rows], k, found), len(rows))
    return np.sqrt(found)


def any_within(tree: Tree, points: Floats, rows: Ints, radius: float) -> Steps[Ints]:
    """For each of `rows`, one of the tree's rows within `radius` of it, or -1."""
    found = np.full(len(rows), -1)
    yield from _resuming(partial(_find_any, tree, points, rows, squared(radius), found), len(rows))
    return found


def squared(radius: float) -> float:
    """Kept finite, so that it never reaches a spare slot."""
    return min(radius * radius, 1e300)


def _resuming(search: Callable[[int, int], int], count: int) -> Steps[None]:
    def job(part: slice) -> Steps[None]:
        done = part.start
        while done < part.stop:
            done = search(done, part.stop)
            yield Step((done - part.start) / (part.stop - part.start))

    yield from pool.together([job(part) for part in pool.chunks(count, count // _PARTS + 64)])


@inline_kernel
def box_distance(low: Floats, high: Floats, node: int, points: Floats, row: int) -> float:
    """Squared, and never above that to any row in the box, even after rounding."""
    total = 0.0
    for column in range(points.shape[1]):
        value = points[row, column]
        gap = value - min(max(value, low[node, column]), high[node, column])
        total += gap * gap
    return total


@inline_kernel
def _outwards(tree: Tree, slot: int, stack: Ints) -> int:
    """Stack a row's own leaf and the siblings along its path, the nearest on top, since a crowded
    row is satisfied close to home. Gives the height of the stack."""
    leaf, node, top = slot // BLOCK, 0, 0
    while tree.right[node]:
        own, other = node + 1, tree.right[node]
        if leaf >= tree.first[other]:
            own, other = other, own
        stack[top], node = other, own
        top += 1
    stack[top] = node
    return top + 1


@inline_kernel
def _next_leaf(
    tree: Tree, points: Floats, row: int, limit: float, stack: Ints, top: int
) -> tuple[int, int, int]:
    """The next leaf within reach or -1, the new height of the stack, and the work done."""
    leaf, work = -1, 0
    while top and leaf < 0:
        top -= 1
        node = stack[top]
        work += 8 * points.shape[1] + 32
        if box_distance(tree.low, tree.high, node, points, row) > limit:
            continue
        if tree.right[node]:
            stack[top], stack[top + 1] = tree.right[node], node + 1
            top += 2
        else:
            leaf = tree.first[node]
    return leaf, top, work


@kernel
def _weigh(
    tree: Tree,
    points: Floats,
    held: Floats,
    limit: float,
    enough: float,
    found: Floats,
    start: int,
    stop: int,
) -> int:
    stack, squares, work = np.empty(DEPTH, np.int64), np.empty(BLOCK), 0
    for slot in range(start, stop):
        row, total, top = tree.order[slot], 0.0, _outwards(tree, slot, stack)
        while top and total < enough:
            leaf, top, cost = _next_leaf(tree, points, row, limit, stack, top)
            work += cost
            if leaf >= 0:
                measure_block(tree.blocks, leaf, points, row, squares)
                for place in range(BLOCK if within_count(squares, limit) else 0):
                    total += held[leaf * BLOCK + place] * (squares[place] <= limit)
        found[row] = total
        if work > WORK:
            return slot + 1
    return stop


@inline_kernel
def within_count(squares: Floats, limit: float) -> int:
    count = 0
    for place in range(BLOCK):
        count += int(squares[place] <= limit)
    return count


@kernel
def _find_any(
    tree: Tree, points: Floats, rows: Ints, limit: float, found: Ints, start: int, stop: int
) -> int:
    stack, squares, work = np.empty(DEPTH, np.int64), np.empty(BLOCK), 0
    for query in range(start, stop):
        row, node = rows[query], 0
        while tree.right[node]:
            left = box_distance(tree.low, tree.high, node + 1, points, row)
            right = box_distance(tree.low, tree.high, tree.right[node], points, row)
            node = node + 1 if left <= right else tree.right[node]
            work += 16 * points.shape[1]
        top = _outwards(tree, tree.first[node] * BLOCK, stack)
        while top and found[query] < 0:
            leaf, top, cost = _next_leaf(tree, points, row, limit, stack, top)
            work += cost
            if leaf >= 0:
                measure_block(tree.blocks, leaf, points, row, squares)
                for place in range(BLOCK if within_count(squares, limit) else 0):
                    if squares[place] <= limit:
                        found[query] = tree.order[leaf * BLOCK + place]
        if work > WORK:
            return query + 1
    return stop


@kernel
def _kth(
    tree: Tree, points: Floats, slots: Ints, k: int, found: Floats, start: int, stop: int
) -> int:
    stack, squares, best, work = np.empty(DEPTH, np.int64), np.empty(BLOCK), np.empty(k), 0
    for query in range(start, stop):
        row, top = tree.order[slots[query]], _outwards(tree, slots[query], stack)
        best[:] = np.inf
        while top and best[0] > 0:
            leaf, top, cost = _next_leaf(tree, points, row, best[0], stack, top)
            work += cost
            if leaf < 0:
                break
            measure_block(tree.blocks, leaf, points, row, squares)
            for place in range(BLOCK):
                if squares[place] < best[0]:
                    _replace_largest(best, squares[place])
                    work += 50
        found[query] = best[0]
        if work > WORK:
            return query + 1
    return stop


@kernel
def _replace_largest(heap: Floats, value: float) -> None:
    place, child = 0, 1
    while child < len(heap):
        child += int(child + 1 < len(heap) and heap[child + 1] > heap[child])
        if heap[child] <= value:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = value


@kernel
def _grow(tree: Tree, points: Floats, keys: Floats, start: int) -> int:
    order, blocks, low, high, first, last, right, parent = tree
    width, work = points.shape[1], 0
    for node in range(start, len(first)):
        begin, end = first[node] * BLOCK, min(last[node] * BLOCK, len(order))
        if last[node] - first[node] == 1:
            for column in range(width):
                least, most = np.inf, -np.inf
                for place in range(BLOCK):
                    value = np.inf
                    if begin + place < end:
                        value = points[order[begin + place], column]
                        least, most = min(least, value), max(most, value)
                    blocks[first[node], column, place] = value
                low[node, column], high[node, column] = least, most
        else:
            column = _most_spread(points, order, begin, end)
            for slot in range(begin, end):
                keys[slot] = points[order[slot], column]
            middle = (first[node] + last[node]) // 2
            _select(keys, order, begin, end, middle * BLOCK)
            other = right[node] = node + 2 * (middle - first[node])
            first[node + 1], last[node + 1], parent[node + 1] = first[node], middle, node
            first[other], last[other], parent[other] = middle, last[node], node
        work += 30 * (end - begin) + 16 * BLOCK * width
        if work > WORK:
            return node + 1
    return len(first)


@kernel
def _most_spread(points: Floats, order: Ints, begin: int, end: int) -> int:
    """The column that varies most over a sample of these rows."""
    best, most = 0, -1.0
    sample = range(begin, end, max((end - begin) // 48, 1))
    for column in range(points.shape[1]):
        origin, total, squares = points[order[begin], column], 0.0, 0.0
        for slot in sample:
            gap = points[order[slot], column] - origin
            total, squares = total + gap, squares + gap * gap
        spread = squares - total * total / len(sample)
        if spread > most:
            best, most = column, spread
    return best


@kernel
def _select(keys: Floats, order: Ints, begin: int, end: int, wanted: int) -> None:
    """Quickselect: no key before slot `wanted` is left above a key after it."""
    state = begin + end
    while end - begin > 1:
        state = (state * 1103515245 + 12345) % 2**31
        pivot = keys[begin + (state >> 4) % (end - begin)]
        edge = _gather_below(keys, order, begin, end, pivot)
        if edge == begin:
            edge = _gather_below(keys, order, begin, end, np.nextafter(pivot, np.inf))
            if edge >= wanted:
                return
        if edge == wanted:
            return
        begin, end = (edge, end) if edge < wanted else (begin, edge)


@kernel
def _gather_below(keys: Floats, order: Ints, begin: int, end: int, pivot: float) -> int:
    # Swapping every time spares a branch that could not be predicted.
    edge = begin
    for slot in range(begin, end):
        key, row = keys[slot], order[slot]
        keys[slot], order[slot] = keys[edge], order[edge]
        keys[edge], order[edge] = key, row
        edge += int(key < pivot)
    return edge


@kernel
def _bound(tree: Tree) -> None:
    low, high, right = tree.low, tree.high, tree.right
    for node in range(len(right) - 1, -1, -1):
        for column in range(low.shape[1] if right[node] else 0):
            low[node, column] = min(low[node + 1, column], low[right[node], column])
            high[node, column] = max(high[node + 1, column], high[right[node], column])
