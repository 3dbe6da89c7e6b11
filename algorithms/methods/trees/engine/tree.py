"""A fitted tree: parallel arrays over its nodes, numbered level by level."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.kernels import kernel
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.methods.trees.engine.shape import LEAF, Shape, rearranged, runs, well_formed
from algorithms.methods.trees.engine.splits import COLUMN, SPREAD, branch_of, distribute
from algorithms.methods.trees.engine.training import EPSILON, MAX_CLASSES, Data, Places, Training

Arrival: TypeAlias = tuple[int, Places, Floats]
"""A node, the rows that reach it, and their weights."""

ROWS_A_CALL = 30_000


class _Answers(NamedTuple):
    """The fields of a `Tree` that prediction reads. `shares` is empty where they go by weight."""

    weight: Floats
    value: Floats
    class_start: Ints
    classes: Ints
    class_weights: Floats
    shares: Floats
    numeric: bool


class Tree(Record):
    """`value` is a node's class or mean. `error` is its misclassified weight, or its sum of squares
    in the units of `Training.scale`. Only the classes present in a node are stored, from
    `class_start`, so that a thousand classes cost little. `width` counts the input columns.

    A row with a missing value is shared among the children by their weights, unless `shares` gives
    each node's part of its parent.
    """

    kind: ClassVar[str] = "tree"
    width: int
    class_count: int
    first_child: Ints
    child_count: Ints
    test_start: Ints
    tests: Floats
    weight: Floats
    value: Floats
    error: Floats
    class_start: Ints
    classes: Ints
    class_weights: Floats
    shares: Floats | None = None

    @model_validator(mode="after")
    def _safe_to_walk(self) -> Self:
        size, stored = self.child_count.size, self.classes.size
        whole = [(self.first_child, size), (self.child_count, size), (self.classes, stored)]
        whole += [(self.test_start, size + 1), (self.class_start, size + 1)]
        real = [(array, size) for array in (self.weight, self.value, self.error)]
        real += [(self.tests, self.tests.size), (self.class_weights, stored)]
        real += [] if self.shares is None else [(self.shares, size)]
        for arrays, dtype in ((whole, np.int64), (real, np.float64)):
            if any(array.shape != (length,) or array.dtype != dtype for array, length in arrays):
                raise ValueError("shapes")
        if not (
            size and 0 <= self.class_count <= MAX_CLASSES and well_formed(self.shape, self.width)
        ):
            raise ValueError("structure")
        starts = self.class_start
        if starts[0] != 0 or starts[-1] != stored or (starts[1:] < starts[:-1]).any():
            raise ValueError("class starts")
        for codes in (self.classes, self.value) if self.class_count else (self.classes,):
            if not ((codes >= 0) & (codes < self.class_count)).all():
                raise ValueError("classes")
        return self

    @property
    def shape(self) -> Shape:
        return Shape(*_plain(self.first_child, self.child_count, self.test_start, self.tests))

    @property
    def size(self) -> int:
        return len(self.weight)

    @property
    def leaves(self) -> int:
        return int(np.count_nonzero(self.child_count == 0))

    @property
    def inner(self) -> Ints:
        return np.flatnonzero(self.child_count)

    @property
    def parents(self) -> Ints:
        """Each node's parent; the root is its own."""
        return np.append(0, np.repeat(np.arange(self.size), self.child_count))

    @property
    def tested(self) -> Ints:
        """The column of each node in `inner`."""
        return self.tests[self.test_start[self.inner] + COLUMN].astype(np.int64)

    @property
    def owners(self) -> Ints:
        """The node of each entry in `classes`."""
        return np.repeat(np.arange(self.size), np.diff(self.class_start))

    def test(self, node: int) -> Floats:
        return self.tests[self.test_start[node] : self.test_start[node + 1]].copy()

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.child_count[node])

    def parent(self, node: int) -> int:
        return int(np.searchsorted(self.first_child, node, "right")) - 1

    def line(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        nodes = [node]
        while nodes[-1]:
            nodes.append(self.parent(nodes[-1]))
        return nodes[::-1]

    def counts(self, node: int) -> Floats:
        """The weight of every class in a node."""
        stored = slice(self.class_start[node], self.class_start[node + 1])
        return sums_at(self.classes[stored], self.class_weights[stored], self.class_count)

    def cut_back(self, leaves: Bools) -> tuple[Tree, Ints]:
        """The tree with these nodes made leaves, and each remaining node's old number."""
        shape, kept = rearranged(self.shape, np.where(leaves, LEAF, np.arange(self.size)))
        sizes = np.diff(self.class_start)[kept]
        stored = runs(self.class_start[kept], sizes)
        tree = self.changed(
            **shape._asdict(),
            weight=self.weight[kept],
            value=self.value[kept],
            error=self.error[kept],
            class_start=np.append(0, np.cumsum(sizes)),
            classes=self.classes[stored],
            class_weights=self.class_weights[stored],
            shares=None if self.shares is None else self.shares[kept],
        )
        return tree, kept

    def add_predictions(
        self, addresses: Ints, rows: Places, out: Floats, vote: float = 1.0
    ) -> None:
        """Add each row's class proportions, or its number, times `vote` to its line of `out`
        (rows × classes, or rows × 1)."""
        if len(addresses) != self.width or out.shape != (len(rows), max(self.class_count, 1)):
            raise ValueError("The tree was grown on other columns.")
        arrays = (self.weight, self.value, self.class_start, self.classes, self.class_weights)
        plain = _plain(*arrays, np.empty(0) if self.shares is None else self.shares)
        answers = _Answers._make([*plain, self.class_count == 0])
        _predict(self.shape, answers, addresses, rows, out, vote)

    def reached(self, addresses: Ints, row: int) -> list[tuple[int, float]]:
        """The nodes that a row passes through, with the share of it that gets to each."""
        found, stack, shape = [], [(0, 1.0)], self.shape
        while stack:
            node, share = stack.pop()
            found.append((node, share))
            if not self.child_count[node]:
                continue
            start, stop = shape.test_start[node : node + 2]
            branch = branch_of(shape.tests, start, stop, addresses, row)
            if branch != SPREAD:
                stack.append((self.children(node)[branch], share))
                continue
            for child in reversed(self.children(node)):
                part = self.weight[child] / self.weight[node]
                part = part if self.shares is None else self.shares[child]
                if self.weight[child] >= EPSILON and part:
                    stack.append((child, share * part))
        return found

    def rows_at(self, training: Training, node: int) -> tuple[Places, Floats]:
        """The training rows that reach a node, ascending, and their weights there."""
        rows = training.rows
        weights, line = training.weights[rows], self.line(node)
        for above, below in pairwise(line):
            rows, weights, starts = distribute(
                self.test(above), training.data.addresses, rows, weights
            )
            branch = below - self.first_child[above]
            part = slice(starts[branch], starts[branch + 1])
            rows, weights = rows[part], weights[part]
        order = np.argsort(rows)
        return rows[order], weights[order]


def counted(shape: Shape, training: Training) -> Steps[Tree]:
    """Send the training rows down a shape, and count them in every node."""
    data, size, rows = training.data, len(shape.child_count), training.rows
    figures, sizes = np.zeros((3, size)), np.zeros(size, np.int64)
    count = partial(_count, shape, data, figures, sizes)
    stack, small, found = [(0, rows, training.weights[rows])], [], []
    while stack:
        arrival = stack.pop()
        if len(arrival[1]) <= ROWS_A_CALL:
            small.append(arrival)
        else:
            found.append(count(*arrival, False))
            stack.extend(arrivals_below(shape, data.addresses, arrival[0], *arrival[1:]))
            yield Step()
        if not stack or sum(len(rows) for _, rows, _ in small) > 10 * ROWS_A_CALL:
            found += yield from pool.stepping(lambda arrival: count(*arrival, True), small)
            small = []
    nodes, classes, class_weights = (np.concatenate(part) for part in zip(*found, strict=True))
    class_start = np.append(0, np.cumsum(sizes))
    order = np.empty(len(classes), np.int64)
    order[runs(class_start[nodes], sizes[nodes])] = np.arange(len(classes))
    return Tree(
        width=len(training.columns),
        class_count=data.classes,
        **shape._asdict(),
        weight=figures[0],
        value=figures[1] * training.scale,
        error=figures[2],
        class_start=class_start,
        classes=classes[order],
        class_weights=class_weights[order],
    )


def sums_at(places: Ints, amounts: Floats, size: int) -> Floats:
    """`size` sums, each of the amounts that have its place."""
    return np.asarray(np.bincount(places, amounts, size), np.float64)


def _plain(*arrays: np.ndarray) -> list[np.ndarray]:
    """Arrays in the one form that the kernels are compiled for."""
    return [a if a.flags.writeable and a.flags.c_contiguous else a.copy() for a in arrays]


@kernel
def arrivals_below(
    shape: Shape, addresses: Ints, node: int, rows: Places, weights: Floats
) -> list[Arrival]:
    """Send rows through a node's test. The arrays may be reordered in place."""
    below = [(node, rows, weights) for _ in range(0)]
    if shape.child_count[node]:
        test = shape.tests[shape.test_start[node] : shape.test_start[node + 1]]
        rows, weights, starts = distribute(test, addresses, rows, weights)
        for branch in range(shape.child_count[node]):
            start, stop = starts[branch], starts[branch + 1]
            below.append((shape.first_child[node] + branch, rows[start:stop], weights[start:stop]))
    return below


@kernel
def _count(
    shape: Shape,
    data: Data,
    figures: Floats,
    sizes: Ints,
    root: int,
    root_rows: Places,
    root_weights: Floats,
    descend: bool,
) -> tuple[Ints, Ints, Floats]:
    """Fill in weight, value and error. Gives the nodes in the order met, and their class counts."""
    stack, totals = [(root, root_rows, root_weights)], np.zeros(data.classes)
    nodes, stored = [root for _ in range(0)], [(root, 0.0) for _ in range(0)]
    while stack:
        node, rows, weights = stack.pop()
        if not len(rows):
            continue
        weight, value, error = 0.0, 0.0, 0.0
        for slot in range(len(rows)):
            weight += weights[slot]
            if data.classes:
                totals[int(data.target[rows[slot]])] += weights[slot]
            else:
                value += weights[slot] * (data.target[rows[slot]] - data.target[rows[0]])
        if data.classes:
            most = 0.0
            for label in range(data.classes):
                if totals[label] > 0:
                    stored.append((label, totals[label]))
                    sizes[node] += 1
                    if totals[label] - most > EPSILON:
                        most, value = totals[label], label
                    totals[label] = 0.0
            error = max(weight - most, 0.0)
        else:
            value = value / weight + data.target[rows[0]]
            for slot in range(len(rows)):
                error += weights[slot] * (data.target[rows[slot]] - value) ** 2
        figures[0, node], figures[1, node], figures[2, node] = weight, value, error
        nodes.append(node)
        for branch in range(shape.child_count[node]):
            figures[1, shape.first_child[node] + branch] = value  # for a child that stays empty
        if descend and shape.child_count[node]:
            for arrival in arrivals_below(shape, data.addresses, node, rows, weights):
                stack.append(arrival)
    met, classes = np.empty(len(nodes), np.int64), np.empty(len(stored), np.int64)
    class_weights = np.empty(len(stored))
    for place in range(len(nodes)):
        met[place] = nodes[place]
    for place in range(len(stored)):
        classes[place], class_weights[place] = stored[place]
    return met, classes, class_weights


@kernel
def _predict(
    shape: Shape, answers: _Answers, addresses: Ints, rows: Places, out: Floats, vote: float
) -> None:
    weight, value, class_start, classes, class_weights, parts, numeric = answers
    first_child, child_count, test_start, tests = shape
    nodes, shares = np.empty(len(weight), np.int64), np.empty(len(weight))
    for place in range(len(rows)):
        nodes[0], shares[0], waiting = 0, vote, 1
        while waiting:
            waiting -= 1
            node, share = nodes[waiting], shares[waiting]
            ends = True
            while child_count[node]:
                branch = branch_of(
                    tests, test_start[node], test_start[node + 1], addresses, rows[place]
                )
                if branch == SPREAD:
                    for child in range(first_child[node], first_child[node] + child_count[node]):
                        if weight[child] >= EPSILON:
                            nodes[waiting] = child
                            part = parts[child] if len(parts) else weight[child] / weight[node]
                            shares[waiting] = share * part
                            waiting += 1
                            ends = False
                    break
                if weight[first_child[node] + branch] < EPSILON:
                    break  # an empty leaf answers as its parent does
                node = first_child[node] + branch
            if ends and numeric:
                out[place, 0] += share * value[node]
            elif ends:
                for at in range(class_start[node], class_start[node + 1]):
                    out[place, classes[at]] += share * (class_weights[at] / weight[node])
