"""Tables of branches, as the stump and the REP tree score them.

A table has a line for each branch: its class weights, or Σw, Σy·w and Σy·y·w for a number. These
methods compare scores exactly, so a tie is decided by rounding. The order of every sum here is
therefore part of the method, and must not be changed to save time.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute.kernels import inline_kernel, inner_kernel, kernel, lean_kernel
from algorithms.core.record import Floats
from algorithms.methods.trees.engine.nodes import DIFFERS, SLOT, UNKNOWN, Node, value_at
from algorithms.methods.trees.engine.shape import Shape
from algorithms.methods.trees.engine.splits import midpoint
from algorithms.methods.trees.engine.training import Data, Training
from algorithms.methods.trees.engine.tree import Tree

WEIGHT, SUM, SQUARES, MOMENTS = range(4)
_LN2 = float(np.log(2.0))


@dataclass(frozen=True, eq=False)
class Tabled:
    """`data.target` is (y − `origin`) / `unit`. Those are 0 and 1, unless plain sums of squares
    would lose the variance in rounding, or the variance is too small for a fixed tolerance."""

    training: Training
    data: Data
    origin: float
    unit: float

    @staticmethod
    def of(training: Training) -> Tabled:
        data, origin, unit = training.data, 0.0, 1.0
        if not data.classes:
            mean, deviation = float(data.target.mean()), float(data.target.std())
            origin = mean if abs(mean) > 1e3 * deviation else 0.0
            unit = deviation if 0 < deviation < 0.05 else 1.0
            data = data._replace(target=(data.target - origin) / unit)
        return Tabled(training, data, origin, unit)

    def tree(self, shape: Shape, lines: Floats, shares: Floats | None = None) -> Tree:
        """From a line for each node. A node with no weight answers as its parent does."""
        if self.data.classes:
            weight, value, present = lines.sum(axis=1), lines.argmax(axis=1) * 1.0, lines > 0
            error = weight - lines.max(axis=1)
        else:
            weight, present = lines[:, WEIGHT].copy(), np.zeros((len(lines), 0), np.bool_)
            means = lines[:, SUM] / np.maximum(weight, 1e-300)
            value = (means * self.unit + self.origin) * self.training.scale
            error = (lines[:, SQUARES] - means * lines[:, SUM]) * self.unit**2
        parents = np.append(0, np.repeat(np.arange(len(lines)), shape.child_count))
        nodes, classes = np.nonzero(present)
        return Tree(
            width=len(self.training.columns),
            class_count=self.data.classes,
            **shape._asdict(),
            weight=np.maximum(weight, 0.0),
            value=np.where(weight > 0, value, value[parents]),
            error=np.maximum(error, 0.0),
            class_start=np.append(0, np.cumsum(present.sum(axis=1))),
            classes=classes.copy(),
            class_weights=lines[nodes, classes],
            shares=shares,
        )


@kernel
def new_table(data: Data, branches: int) -> Floats:
    return np.zeros((branches, data.classes if data.classes else MOMENTS))


@lean_kernel
def add_row(data: Data, table: Floats, branch: int, row: int, weight: float, share: float) -> None:
    """Count a share of a row in a branch. A share of −1 takes the row out."""
    _add(data.classes, table, branch, data.target[row], weight, share)


@inline_kernel
def _add(classes: int, table: Floats, branch: int, y: float, weight: float, share: float) -> None:
    if classes:
        table[branch, int(y)] += share * weight
    else:
        table[branch, WEIGHT] += share * weight
        table[branch, SUM] += share * y * weight
        table[branch, SQUARES] += share * y * y * weight


@lean_kernel
def weight_of(data: Data, table: Floats, branch: int) -> float:
    weight = 0.0
    for field in range(data.classes if data.classes else 1):
        weight += table[branch, field]
    return weight


@kernel
def summed(table: Floats) -> Floats:
    """A table of one line, for all the branches together."""
    whole = np.zeros((1, table.shape[1]))
    for branch in range(len(table)):
        for field in range(table.shape[1]):
            whole[0, field] += table[branch, field]
    return whole


@lean_kernel
def _xlogx(weight: float) -> float:
    return weight * np.log(weight) if weight > 0 else 0.0


@kernel
def impurity(data: Data, table: Floats) -> float:
    """The mean entropy of the branches in bits, or their summed squared errors."""
    return _entropy(table, _terms(table)) if data.classes else _squares(table)


@inner_kernel
def _terms(table: Floats) -> Floats:
    terms = np.empty(table.shape)
    for branch in range(len(table)):
        for label in range(table.shape[1]):
            terms[branch, label] = _xlogx(table[branch, label])
    return terms


@lean_kernel
def _squares(table: Floats) -> float:
    total = 0.0
    for branch in range(len(table)):
        weight = table[branch, WEIGHT]
        if weight > 0:
            total += table[branch, SQUARES] - table[branch, SUM] * table[branch, SUM] / weight
    return total


@lean_kernel
def _entropy(table: Floats, terms: Floats) -> float:
    """Of class weights whose x·ln x are at hand in `terms`."""
    total, whole = 0.0, 0.0
    for branch in range(len(table)):
        weight = 0.0
        for label in range(table.shape[1]):
            weight += table[branch, label]
            total += terms[branch, label]
        total -= _xlogx(weight)
        whole += weight
    return -total / (whole * _LN2) if abs(whole) >= 1e-6 else 0.0


@inner_kernel
def known_rows(node: Node, column: int) -> int:
    """How many entries of a column's order come before the missing ones."""
    size = len(node.rows)
    while size and node.order[column, size - 1] & UNKNOWN:
        size -= 1
    return size


@kernel
def best_cut(
    data: Data, node: Node, column: int, table: Floats, before: float, trace: Floats
) -> tuple[int, Floats]:
    """Move the known rows from line 1 of `table` to line 0, and find the first cut at which
    `before` − impurity is highest. Gives its place in the column's order, or 0, and its table.
    A `trace` that is not empty gets that score at every cut."""
    entries, best_table, size = node.order[column], table.copy(), known_rows(node, column)
    terms, best, best_place = _terms(table), -np.inf, 0
    targets, weights = np.empty(size), np.empty(size)
    for place in range(size):  # in a loop of its own, the waits for memory overlap
        slot = entries[place] & SLOT
        targets[place], weights[place] = data.target[node.rows[slot]], node.weights[slot]
    for place in range(1, size):
        y, weight = targets[place - 1], weights[place - 1]
        for side in range(2):
            _add(data.classes, table, side, y, weight, 1.0 - 2 * side)
            if data.classes:
                terms[side, int(y)] = _xlogx(table[side, int(y)])
        if not entries[place] & DIFFERS:
            continue
        score = before - (_entropy(table, terms) if data.classes else _squares(table))
        if len(trace):
            trace[place] = score
        if score > best:
            best, best_place = score, place
            for side in range(2):
                for field in range(table.shape[1]):
                    best_table[side, field] = table[side, field]
    return best_place, best_table


@kernel
def label_lines(data: Data, node: Node, column: int) -> tuple[Floats, Floats]:
    """The codes of the labels present in a node, and a table with a line for each."""
    entries, size, count = node.order[column], known_rows(node, column), 0
    for place in range(size):
        count += place == 0 or entries[place] & DIFFERS != 0
    codes, table, line = np.empty(count), new_table(data, count), -1
    for place in range(size):
        if place == 0 or entries[place] & DIFFERS:
            line += 1
            codes[line] = value_at(data, node, column, place)
        slot = entries[place] & SLOT
        add_row(data, table, line, node.rows[slot], node.weights[slot], 1.0)
    return codes, table


@kernel
def threshold_at(data: Data, node: Node, column: int, place: int) -> float:
    """Midway between the value at a place in the column's order and the one before."""
    return midpoint(value_at(data, node, column, place - 1), value_at(data, node, column, place))
