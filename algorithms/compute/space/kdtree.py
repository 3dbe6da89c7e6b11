"""A k-d tree (Bentley, 1975) whose leaves are full blocks of rows, measured all at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.compute.distances import BLOCK, WORK
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.space.norms import Norm
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints

DEPTH = 64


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
    norm: Norm


def build(points: Floats, norm: Norm, only: Ints | None = None) -> Steps[Tree]:
    """A tree of all the points, of shape (rows, columns), or `only` of these."""
    order = np.arange(len(points)) if only is None else only.copy()
    rows, width = len(order), points.shape[1]
    leaves = -(-rows // BLOCK)
    nodes = 2 * leaves - 1
    first, last, right, parent = np.zeros((4, nodes), np.int64)
    low, high = np.empty((2, nodes, width))
    blocks = np.empty((leaves, width, BLOCK))
    tree = Tree(order, blocks, low, high, first, last, right, parent, norm)
    last[0], parent[0] = leaves, -1
    keys, node = np.empty(rows), 0
    while node < nodes:
        node = _grow(tree, points, keys, node)
        yield Step(node / nodes)
    _bound(tree)
    return tree


@inline_kernel
def outwards(first: Ints, right: Ints, leaf: int, stack: Ints) -> int:
    """Stack a leaf and the siblings along its path, the nearest on top, since a crowded row is
    satisfied close to home. Gives the height of the stack."""
    node = top = 0
    while right[node]:
        own, other = node + 1, right[node]
        if leaf >= first[other]:
            own, other = other, own
        stack[top], node = other, own
        top += 1
    stack[top] = node
    return top + 1


@inline_kernel
def within_count(reduced: Floats, limit: float) -> int:
    count = 0
    for place in range(BLOCK):
        count += int(reduced[place] <= limit)
    return count


@kernel
def _grow(tree: Tree, points: Floats, keys: Floats, start: int) -> int:
    order, blocks, low, high, first, last, right, parent, norm = tree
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
            column = _most_spread(points, width - norm.labels, order, begin, end)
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
def _most_spread(points: Floats, numbers: int, order: Ints, begin: int, end: int) -> int:
    """The column that varies most over a sample of these rows."""
    best, most = 0, -1.0
    sample = range(begin, end, max((end - begin) // 48, 1))
    for column in range(points.shape[1]):
        origin, total, squares = points[order[begin], column], 0.0, 0.0
        for slot in sample:
            gap = points[order[slot], column] - origin
            total, squares = total + gap, squares + gap * gap
        spread = squares - total * total / len(sample)
        if column >= numbers:
            spread = min(spread, len(sample) / 4)  # labels are never more than 1 apart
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
