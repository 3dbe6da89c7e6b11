"""The bare structure of a tree, before any rows are counted in it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import checked_kernel, kernel
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.splits import (
    BRANCHES,
    COLUMN,
    CUTS,
    EACH,
    FORM,
    GROUPS,
    HEADER,
    KEYS,
    MISSING,
    OTHER,
    SPREAD,
)

LEAF = -1


class Shape(NamedTuple):
    """Node 0 is the root, and a node's children stand together after it. The test of a node is
    tests[test_start[node]:test_start[node + 1]]."""

    first_child: Ints
    child_count: Ints
    test_start: Ints
    tests: Floats


def level_shape(tests: Sequence[Floats | None]) -> Shape:
    """From the test of every node, level by level; a leaf has None."""
    counts = np.array([0 if test is None else test[BRANCHES] for test in tests], np.int64)
    lengths = [0, *(0 if test is None else len(test) for test in tests)]
    packed = np.concatenate([np.empty(0), *(test for test in tests if test is not None)])
    return Shape(1 + np.cumsum(counts) - counts, counts, np.cumsum(lengths), packed)


def grafted(parts: Sequence[Shape], grafts: Sequence[tuple[int, int]]) -> Shape:
    """Join subtrees. Part n + 1 replaces the leaf that grafts[n] names by its part and node."""
    nodes = np.cumsum([0, *(len(part.child_count) for part in parts)])
    floats = np.cumsum([0, *(len(part.tests) for part in parts)])
    starts = [part.test_start[:-1] + floats[place] for place, part in enumerate(parts)]
    whole = Shape(
        np.concatenate([part.first_child + nodes[place] for place, part in enumerate(parts)]),
        np.concatenate([part.child_count for part in parts]),
        np.concatenate([*starts, floats[-1:]]),
        np.concatenate([part.tests for part in parts]),
    )
    sources = np.arange(nodes[-1])
    for place, (part, node) in enumerate(grafts, 1):
        sources[nodes[part] + node] = nodes[place]
    return rearranged(whole, sources)[0]


def runs(starts: Ints, sizes: Ints) -> Ints:
    """The ranges from each start, one after another."""
    shifts: Ints = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return shifts + np.arange(len(shifts))


@checked_kernel
def rearranged(shape: Shape, sources: Ints) -> tuple[Shape, Ints]:
    """The tree in which each node has the test and children of its source, or is a LEAF, numbered
    level by level. Also gives each new node's old number."""
    size = len(sources)
    places, first_child = np.zeros(size, np.int64), np.empty(size, np.int64)
    child_count, test_start = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
    tests = np.empty(len(shape.tests))
    node, count, filled = 0, 1, 0
    while node < count:
        source = sources[places[node]]
        first_child[node] = count
        if source != LEAF:
            child_count[node] = shape.child_count[source]
            for branch in range(child_count[node]):
                places[count] = shape.first_child[source] + branch
                count += 1
            for at in range(shape.test_start[source], shape.test_start[source + 1]):
                tests[filled] = shape.tests[at]
                filled += 1
        node += 1
        test_start[node] = filled
    kept = Shape(first_child[:count], child_count[:count], test_start[: count + 1], tests[:filled])
    return kept, places[:count]


@kernel
def well_formed(shape: Shape, columns: int) -> bool:
    """Whether kernels may walk a shape that came from a file. Its lengths are known to agree."""
    tests, count = shape.tests, 1
    for node in range(len(shape.child_count)):
        children = shape.child_count[node]
        at, stop = shape.test_start[node], shape.test_start[node + 1]
        if node >= count or shape.first_child[node] != count or not 0 <= at <= stop <= len(tests):
            return False
        if not 0 <= children < len(shape.child_count) or (children == 0) != (at == stop):
            return False
        count += children
        while at < stop:
            if at + HEADER > stop or not 0 <= tests[at + KEYS] <= (stop - at - HEADER) // 2:
                return False
            keys, form = int(tests[at + KEYS]), tests[at + FORM]
            if not 0 <= tests[at + COLUMN] < columns or tests[at + BRANCHES] != children:
                return False
            if form != CUTS and form != GROUPS and form != EACH:
                return False
            lowest = 0 if form == CUTS else SPREAD
            if not (
                SPREAD <= tests[at + MISSING] < children and lowest <= tests[at + OTHER] < children
            ):
                return False
            for key in range(keys):
                if not lowest <= tests[at + HEADER + keys + key] < children:
                    return False
            at += HEADER + 2 * keys
    return count == len(shape.child_count)
