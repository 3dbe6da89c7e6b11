"""C4.5's pruning (Quinlan, 1993): collapsing, then pessimistic errors with subtree raising."""

from __future__ import annotations

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import inner_kernel, kernel, lean_kernel
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.pruning import (
    COLLAPSED,
    FIGURES,
    KEPT,
    RAISED,
    REPLACED,
    PruningLog,
    least_above,
    sums_below,
)
from algorithms.methods.trees.engine.shape import LEAF, Shape
from algorithms.methods.trees.engine.training import EPSILON, Data, Places, Training
from algorithms.methods.trees.engine.tree import ROWS_A_CALL, Tree, arrivals_below

LENIENCE = 0.1
_COUNTS_AT_MOST = 8_000_000


class _Pruner(NamedTuple):
    """`estimates` and `weights` are those of each node as it now stands. Where no row is ever
    spread, `counts` keeps each leaf's classes, so that trying a raise moves only the rows of the
    other branches; otherwise it has no rows."""

    shape: Shape
    data: Data
    sources: Ints
    estimates: Floats
    weights: Floats
    counts: Floats
    confidence: float
    z: float
    raising: bool


def collapse(grown: Tree) -> PruningLog:
    """Undo the splits that do not lower the training error."""
    below = sums_below(grown.shape, grown.error.copy())
    useless = (grown.child_count > 0) & (below >= grown.error - 1e-3)
    reachable = least_above(grown.shape, np.where(useless, 0.0, 1.0))[grown.parents] > 0
    reachable[0] = True
    nodes = np.flatnonzero(useless & reachable)
    return PruningLog.of_leaves(nodes, COLLAPSED, grown.error[nodes], below[nodes])


def prune(
    grown: Tree, log: PruningLog, training: Training, confidence: float, raising: bool
) -> Steps[PruningLog]:
    """Judge each node after its children. Small subtrees are left to a kernel with this loop."""
    size, data = grown.size, training.data
    complete = not any(training.columns[column].missing for column in set(grown.tested.tolist()))
    remembered = size if complete and size * data.classes <= _COUNTS_AT_MOST else 0
    pruner = _Pruner(
        grown.shape,
        data,
        np.where(grown.child_count > 0, log.sources_after(len(log), size), LEAF),
        np.zeros(size),
        np.zeros(size),
        np.zeros((remembered, data.classes)),
        confidence,
        deviate(confidence),
        raising,
    )
    rows, done = training.rows, 0.0
    stack = [(0, rows, training.weights[rows], False)]
    entries = []
    while stack:
        node, rows, weights, ready = stack.pop()
        if len(rows) <= ROWS_A_CALL // 3 or pruner.sources[node] == LEAF:
            entries.append(_prune_small(pruner, node, rows, weights))
            done += weights.sum() / grown.weight[0]
        elif ready:
            entries.append(_judge(pruner, node, rows, weights)[np.newaxis])
            if entries[-1][0, 2] == RAISED:
                stack.append((node, rows, weights, False))
        else:
            below = arrivals_below(
                pruner.shape, data.addresses, pruner.sources[node], rows, weights
            )
            stack += [(node, rows, weights, True), *((*arrival, False) for arrival in below[::-1])]
        yield Step(min(done, 1.0))
    return log.then(PruningLog.of(np.concatenate(entries)))


def deviate(confidence: float) -> float:
    """z, the standard normal quantile at 1 − confidence."""
    return -NormalDist().inv_cdf(confidence)


@kernel
def pessimistic_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors."""
    if weight < EPSILON:
        return 0.0
    counted = max(errors, 1.0)
    if counted + 0.5 >= weight:
        added = max(weight - counted, 0.0)
    else:
        rate = (counted + 0.5) / weight
        root = np.sqrt(rate / weight - rate * rate / weight + z * z / (4 * weight * weight))
        added = weight * (rate + z * z / (2 * weight) + z * root) / (1 + z * z / weight) - counted
    if errors < 1:
        flawless = weight * (1 - confidence ** (1 / weight))
        added = flawless + errors * (added - flawless)
    return errors + added


@lean_kernel
def _as_leaf(
    pruner: _Pruner, rows: Places, weights: Floats, totals: Floats
) -> tuple[float, float, float]:
    """Add rows to `totals`, and give the pessimistic errors, the weight and the errors."""
    for slot in range(len(rows)):
        totals[int(pruner.data.target[rows[slot]])] += weights[slot]
    weight, most = 0.0, 0.0
    for total in totals:
        weight += total
        most = total if total - most > EPSILON else most
    errors = max(weight - most, 0.0)
    return pessimistic_errors(weight, errors, pruner.confidence, pruner.z), weight, errors


@lean_kernel
def _make_leaf(pruner: _Pruner, node: int, estimate: float, totals: Floats) -> None:
    pruner.sources[node], pruner.estimates[node] = LEAF, estimate
    if len(pruner.counts):
        for label in range(len(totals)):
            pruner.counts[node, label] = totals[label]


@inner_kernel
def _if_raised(pruner: _Pruner, node: int, heaviest: int, rows: Places, weights: Floats) -> float:
    """The pessimistic errors of a child's subtree if all the node's rows went down it."""
    shape, addresses, adding = pruner.shape, pruner.data.addresses, len(pruner.counts) > 0
    stack, estimate = [(heaviest, rows, weights)], 0.0
    if adding:
        stack.pop()
        estimate = pruner.estimates[heaviest]
        for child, some, their in arrivals_below(
            shape, addresses, pruner.sources[node], rows, weights
        ):
            if child != heaviest:
                stack.append((heaviest, some, their))
        if len(stack) > 1:
            stack = [_joined(stack)]
    totals = np.empty(pruner.data.classes)
    while stack:
        node, rows, weights = stack.pop()
        if not len(rows):
            continue
        if pruner.sources[node] != LEAF:
            for arrival in arrivals_below(shape, addresses, pruner.sources[node], rows, weights):
                stack.append(arrival)
            continue
        for label in range(len(totals)):
            totals[label] = pruner.counts[node, label] if adding else 0.0
        estimate += _as_leaf(pruner, rows, weights, totals)[0]
        estimate -= pruner.estimates[node] if adding else 0.0
    return estimate


@inner_kernel
def _joined(arrivals: list[tuple[int, Places, Floats]]) -> tuple[int, Places, Floats]:
    size = 0
    for _, some, _their in arrivals:
        size += len(some)
    rows, weights = np.empty(size, np.int32), np.empty(size)
    for _, some, their in arrivals:
        for slot in range(len(some)):
            size -= 1
            rows[size], weights[size] = some[slot], their[slot]
    return arrivals[0][0], rows, weights


@kernel
def _judge(pruner: _Pruner, node: int, rows: Places, weights: Floats) -> Floats:
    """Keep a node, make it a leaf, or raise its heaviest child. Gives the entry for the log."""
    totals = np.zeros(pruner.data.classes)
    as_leaf, weight, errors = _as_leaf(pruner, rows, weights, totals)
    first = pruner.shape.first_child[pruner.sources[node]]
    standing, heaviest, most = 0.0, first, 0.0
    for child in range(first, first + pruner.shape.child_count[pruner.sources[node]]):
        standing += pruner.estimates[child]
        if most - pruner.weights[child] < EPSILON:
            heaviest, most = child, pruner.weights[child]
    if not pruner.raising:
        raised = np.inf
    elif pruner.sources[heaviest] == LEAF:
        raised = as_leaf
    else:
        raised = _if_raised(pruner, node, heaviest, rows, weights)
    pruner.weights[node], pruner.estimates[node], decision = weight, standing, KEPT
    if as_leaf - (min(standing, raised) + LENIENCE) < EPSILON:
        decision = REPLACED
        _make_leaf(pruner, node, as_leaf, totals)
    elif raised - (standing + LENIENCE) < EPSILON:
        decision, pruner.sources[node] = RAISED, pruner.sources[heaviest]
    entry = np.empty(3 + FIGURES)
    entry[0], entry[1], entry[2], entry[3] = node, pruner.sources[node], decision, as_leaf
    entry[4], entry[5], entry[6], entry[7] = (
        standing,
        raised if pruner.raising else -1,
        weight,
        errors,
    )
    return entry


@kernel
def _prune_small(pruner: _Pruner, root: int, root_rows: Places, root_weights: Floats) -> Floats:
    stack = [(root, root_rows, root_weights, 0)]
    entries = [root_weights for _ in range(0)]
    while stack:
        node, rows, weights, ready = stack.pop()
        if pruner.sources[node] == LEAF:
            totals = np.zeros(pruner.data.classes)
            estimate, pruner.weights[node], _ = _as_leaf(pruner, rows, weights, totals)
            _make_leaf(pruner, node, estimate, totals)
        elif ready:
            entries.append(_judge(pruner, node, rows, weights))
            if entries[-1][2] == RAISED:
                stack.append((node, rows, weights, 0))
        else:
            stack.append((node, rows, weights, 1))
            source = pruner.sources[node]
            below = arrivals_below(pruner.shape, pruner.data.addresses, source, rows, weights)
            while below:
                child, some, their = below.pop()
                stack.append((child, some, their, 0))
    log = np.empty((len(entries), 3 + FIGURES))
    for place in range(len(entries)):
        for field in range(3 + FIGURES):
            log[place, field] = entries[place][field]
    return log
