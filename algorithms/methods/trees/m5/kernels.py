"""Splitting, fitting and applying a model tree.

While the tree grows, a node is a span of `Rows.order`. As in WEKA, each column in turn sorts that
span and it stays so, because the rounding of a sum can decide between two splits.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.compute.linear.least_squares import M5_RIDGE, m5_regression
from algorithms.compute.machine.cells import cell
from algorithms.compute.sorting import ascending
from algorithms.core.record import Bools, Floats, Ints
from algorithms.methods.trees.engine.shape import Shape
from algorithms.methods.trees.engine.splits import COLUMN, branch_of, midpoint

EPSILON = 1e-6
# A node's best split so far.
SCORE, TESTED, CUT, FIELDS = range(4)
# What is known of a node's equation, or of the subtree that stands below it.
SQUARES, PARAMETERS, SQUARES_BELOW, PARAMETERS_BELOW, WEIGHT, FIGURES = range(6)


class Rows(NamedTuple):
    """`weights` average 1. Two values of a column may be parted if they are its `gap` apart."""

    addresses: Ints
    gaps: Floats
    target: Floats
    weights: Floats
    order: Ints


class Equations(NamedTuple):
    """A line for each node: its intercept and coefficients, the columns tested at or below it, its
    FIGURES, and whether it ends as a leaf."""

    coefficients: Floats
    tested: Bools
    figures: Floats
    cut: Bools


@lean_kernel
def _variance(weight: float, total: float, squares: float) -> float:
    return abs((weight * squares - total * total) / (weight * weight))


@lean_kernel
def _sums(rows: Rows, start: int, stop: int) -> tuple[float, float, float]:
    weight, total, squares = 0.0, 0.0, 0.0
    for place in range(start, stop):
        y, w = rows.target[rows.order[place]], rows.weights[rows.order[place]]
        weight, total, squares = weight + w, total + w * y, squares + w * y * y
    return weight, total, squares


@kernel
def deviations(rows: Rows, spans: Ints) -> Floats:
    """The standard deviation of the target in each span (nodes × 2)."""
    found = np.empty(len(spans))
    for node in range(len(spans)):
        weight, total, squares = _sums(rows, spans[node, 0], spans[node, 1])
        found[node] = np.sqrt(_variance(weight, total, squares))
    return found


@kernel
def best_cut(
    rows: Rows, column: int, start: int, stop: int, trace: Floats
) -> tuple[float, int, float]:
    """Sort a span by a column, and find the cut that most lowers the fifth root of the variance,
    with over a fifth of the rows on each side. Gives that fall, or −∞; the cut's place in the span;
    and its threshold. A `trace` that is not empty gets every cut's fall."""
    address, size = rows.addresses[column], stop - start
    values, before = np.empty(size), rows.order[start:stop].copy()
    for place in range(size):
        values[place] = cell(address, before[place])
    order = ascending(values)
    for place in range(size):
        rows.order[start + place] = before[order[place]]
    edge = max(size // 5, 1)
    weight, total, squares = _sums(rows, start, stop)
    root = _variance(weight, total, squares) ** 0.2
    left, left_total, left_squares = _sums(rows, start, start + edge)
    right, right_total, right_squares = _sums(rows, start + edge, stop)
    best, best_place, threshold = -np.inf, 0, 0.0
    for place in range(edge + 1, size - edge):
        y, w = rows.target[before[order[place - 1]]], rows.weights[before[order[place - 1]]]
        left, left_total, left_squares = left + w, left_total + w * y, left_squares + w * y * y
        right, right_total = right - w, right_total - w * y
        right_squares -= w * y * y
        low, high = values[order[place - 1]], values[order[place]]
        if high - low < rows.gaps[column] or high == low:
            continue
        fall = root - left / weight * _variance(left, left_total, left_squares) ** 0.2
        fall -= right / weight * _variance(right, right_total, right_squares) ** 0.2
        if len(trace):
            trace[place] = fall
        if fall > best:
            best, best_place, threshold = fall, place, midpoint(low, high)
    return best, best_place, threshold


@kernel
def try_columns(rows: Rows, first: int, last: int, spans: Ints, splits: Floats) -> None:
    """Let some columns improve on the `splits` (nodes × FIELDS) of these nodes."""
    no_trace = np.empty(0)
    for node in range(len(spans)):
        for column in range(first, last):
            fall, _, cut = best_cut(rows, column, spans[node, 0], spans[node, 1], no_trace)
            if fall - splits[node, SCORE] > EPSILON:
                splits[node, SCORE], splits[node, TESTED], splits[node, CUT] = fall, column, cut


@kernel
def halve(rows: Rows, spans: Ints, splits: Floats) -> Ints:
    """Divide each span by its split, keeping the order. Gives the spans of the children."""
    halves = np.empty((2 * len(spans), 2), np.int64)
    for node in range(len(spans)):
        address, filled = rows.addresses[int(splits[node, TESTED])], spans[node, 0]
        before = rows.order[filled : spans[node, 1]].copy()
        for side in range(2):
            halves[2 * node + side, 0] = filled
            for row in before:
                if (cell(address, row) > splits[node, CUT]) == side:
                    rows.order[filled] = row
                    filled += 1
            halves[2 * node + side, 1] = filled
    return halves


@lean_kernel
def _adjusted(squares: float, parameters: float, weight: float, size: int) -> float:
    factor = (size + 2 * parameters) / (size - parameters) if size > parameters else 10.0
    return float(np.sqrt(squares / weight) * factor)


@kernel
def fit_and_judge(
    rows: Rows, shape: Shape, spans: Ints, nodes: Ints, negligible: float, out: Equations
) -> None:
    """Give these nodes their equations, and cut each whose own does as well as its subtree. The
    children of a node must have been judged before it."""
    for node in nodes:
        tested, figures, count = out.tested[node], out.figures[node], 0
        for branch in range(shape.child_count[node]):
            child = shape.first_child[node] + branch
            below = SQUARES if out.cut[child] else SQUARES_BELOW
            figures[SQUARES_BELOW] += out.figures[child, below]
            figures[PARAMETERS_BELOW] += out.figures[child, below + 1] + branch
            for column in range(len(tested)):
                tested[column] |= out.tested[child, column]
            tested[int(shape.tests[shape.test_start[node] + COLUMN])] = True
        columns = np.empty(len(tested), np.int64)
        for column in range(len(tested)):
            columns[count] = column
            count += tested[column]
        start, size = spans[node, 0], spans[node, 1] - spans[node, 0]
        x, y, weights = np.empty((size, count)), np.empty(size), np.empty(size)
        for place in range(size):
            row = rows.order[start + place]
            y[place], weights[place] = rows.target[row], rows.weights[row]
            for term in range(count):
                x[place, term] = cell(rows.addresses[columns[term]], row)
        equation, _ = m5_regression(x, y, weights, M5_RIDGE)
        out.coefficients[node, 0], figures[PARAMETERS] = equation[0], 1
        for term in range(count):
            out.coefficients[node, 1 + columns[term]] = equation[1 + term]
            figures[PARAMETERS] += equation[1 + term] != 0
        for place in range(size):
            error = y[place] - equation[0]
            for term in range(count):
                error -= equation[1 + term] * x[place, term]
            figures[SQUARES] += weights[place] * error * error
            figures[WEIGHT] += weights[place]
        own = _adjusted(figures[SQUARES], figures[PARAMETERS], figures[WEIGHT], size)
        subtree = _adjusted(
            figures[SQUARES_BELOW], figures[PARAMETERS_BELOW], figures[WEIGHT], size
        )
        out.cut[node] = not shape.child_count[node] or own <= subtree or own < negligible


@kernel
def evaluate(shape: Shape, equations: Floats, addresses: Ints, size: int) -> Floats:
    """For each of `size` rows with no gaps, the value of its leaf's equation."""
    answers = np.empty(size)
    for row in range(size):
        node = 0
        while shape.child_count[node]:
            start, stop = shape.test_start[node], shape.test_start[node + 1]
            branch = branch_of(shape.tests, start, stop, addresses, row)
            node = shape.first_child[node] + max(branch, 0)
        answers[row] = equations[node, 0]
        for column in range(len(addresses)):
            answers[row] += equations[node, 1 + column] * cell(addresses[column], row)
    return answers
