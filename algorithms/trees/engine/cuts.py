"""The best cut of an ordered column, found in one pass that moves rows from right to left.

Each scan gives the fall in weight × impurity, the place of the first row on the right, the number
of admissible cuts and the weight on the left. A `trace` that is not empty gets every cut's fall.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from algorithms.core.kernels import kernel
from algorithms.core.record import Floats, Ints
from algorithms.trees.engine.nodes import APART, C45_GAP, DIFFERS, SLOT, Entries, Node, Summary
from algorithms.trees.engine.policy import plogp
from algorithms.trees.engine.training import EPSILON, Places, cell

Scan: TypeAlias = tuple[float, int, int, float]


@kernel
def scan_squares(
    entries: Entries,
    summary: Summary,
    weights: Floats,
    totals: Floats,
    known: float,
    least: float,
    margin: float,
    left: Floats,
    trace: Floats,
) -> Scan:
    """Gini impurity or variance, from running sums of squares."""
    labels, amounts = summary.labels, summary.amounts
    counted = summary.unweighted and len(totals) > 1
    left_squares, right_squares, left_weight = 0.0, 0.0, 0.0
    for label in range(len(totals)):
        left[label] = 0.0
        right_squares += totals[label] * totals[label]
    before = right_squares / known
    bar, best_place, cuts, best_weight = -1.0, 0, 0, 0.0
    least = max(least - EPSILON, known * 1e-12)
    for place in range(1, len(entries)):
        slot = entries[np.uint64(place - 1)] & SLOT
        label = labels[slot]
        amount, weight = (1.0, 1.0) if counted else (amounts[slot], weights[slot])
        change = amount * (2 * left[label] + amount)
        left_squares += change
        right_squares += change - 2 * amount * totals[label]
        left[label] += amount
        left_weight += weight
        right_weight = known - left_weight
        if not entries[np.uint64(place)] & APART or left_weight < least or right_weight < least:
            continue
        cuts += 1
        after = left_squares * right_weight + right_squares * left_weight
        if len(trace):
            trace[place] = after / (left_weight * right_weight) - before
        if after > bar * (left_weight * right_weight):
            bar = after / (left_weight * right_weight) + margin
            best_place, best_weight = place, left_weight
    return max(bar - margin - before, 0.0), best_place, cuts, best_weight


@kernel
def _far_enough(address: int, low: int, high: int) -> bool:
    return cell(address, low) + C45_GAP < cell(address, high)


@kernel
def scan_counts(
    entries: Entries,
    summary: Summary,
    rows: Places,
    address: int,
    totals: Floats,
    least: float,
    bar: float,
    margin: float,
    table: Floats,
    sides: Ints,
    trace: Floats,
) -> Scan:
    """Entropy where every row weighs 1, so that each logarithm is looked up in `table`."""
    labels, size = summary.labels, len(entries)
    for label in range(len(totals)):
        sides[label, 0], sides[label, 1] = 0, int(totals[label] + 0.5)
    inside, best_place, cuts = table[size], 0, 0
    fewest = int(np.ceil(least - EPSILON))
    for place in range(1, size):
        slot, entry = entries[np.uint64(place - 1)] & SLOT, entries[np.uint64(place)]
        label = labels[slot]
        left, right = sides[label, 0], sides[label, 1]
        inside += (table[np.uint64(left + 1)] - table[np.uint64(left)]) - (
            table[np.uint64(right)] - table[np.uint64(right - 1)]
        )
        sides[label, 0], sides[label, 1] = left + 1, right - 1
        if place < fewest or size - place < fewest:
            continue
        if not entry & APART and not (
            entry & DIFFERS and _far_enough(address, rows[slot], rows[entry & SLOT])
        ):
            continue
        cuts += 1
        fall = inside - table[np.uint64(place)] - table[np.uint64(size - place)]
        if len(trace):
            trace[place] = fall
        if fall > bar:
            bar, best_place = fall + margin, place
    return max(bar - margin, 0.0), best_place, cuts, float(best_place)


@kernel
def scan_entropy(
    entries: Entries,
    summary: Summary,
    node: Node,
    address: int,
    totals: Floats,
    known: float,
    least: float,
    bar: float,
    margin: float,
    trace: Floats,
) -> Scan:
    """Entropy with any weights. Logarithms are taken only at cuts, for the classes that moved."""
    labels, weights, rows, classes = summary.labels, node.weights, node.rows, len(totals)
    left, terms = np.zeros(classes), np.empty(classes)
    moved, stale, waiting = np.empty(classes + 1, np.int64), np.zeros(classes, np.bool_), 0
    for label in range(classes):
        terms[label] = plogp(totals[label])
    inside, left_weight = plogp(known), 0.0
    best_place, cuts, best_weight = 0, 0, 0.0
    for place in range(1, len(entries)):
        slot, entry = entries[place - 1] & SLOT, entries[place]
        label = labels[slot]
        left[label] += weights[slot]
        left_weight += weights[slot]
        moved[waiting] = label
        waiting += not stale[label]
        stale[label] = True
        if least - left_weight >= EPSILON or least - (known - left_weight) >= EPSILON:
            continue
        if not entry & APART and not (
            entry & DIFFERS and _far_enough(address, rows[slot], rows[entry & SLOT])
        ):
            continue
        cuts += 1
        while waiting:
            waiting -= 1
            changed = moved[waiting]
            term = plogp(left[changed]) + plogp(totals[changed] - left[changed])
            inside += term - terms[changed]
            terms[changed], stale[changed] = term, False
        fall = inside - plogp(left_weight) - plogp(known - left_weight)
        if len(trace):
            trace[place] = fall
        if fall > bar:
            bar, best_place, best_weight = fall + margin, place, left_weight
    return max(bar - margin, 0.0), best_place, cuts, best_weight


@kernel
def further_cuts(
    entries: Entries,
    summary: Summary,
    node: Node,
    address: int,
    first: int,
    intervals: int,
    least: float,
) -> tuple[Ints, float, float]:
    """Cut the intervals again, best first, while a cut saves more bits than it takes to state
    (after Fayyad and Irani, 1993). Gives the bounds, the net fall, and Σ w·log₂w of the intervals."""
    bounds, count = np.zeros(intervals + 1, np.int64), 2
    bounds[1], bounds[2] = first, len(entries)
    gained, no_trace = 0.0, np.empty(0)
    while True:
        best, best_place, sizes = 0.0, 0, 0.0
        for interval in range(count):
            part = entries[bounds[interval] : bounds[interval + 1]]
            totals, weight, present = np.zeros(len(summary.totals)), 0.0, 0
            for entry in part:
                present += totals[summary.labels[entry & SLOT]] == 0
                totals[summary.labels[entry & SLOT]] += node.weights[entry & SLOT]
                weight += node.weights[entry & SLOT]
            sizes += plogp(weight)
            if count == intervals or present < 2:
                continue
            fall, place, cuts, _ = scan_entropy(
                part, summary, node, address, totals, weight, least, EPSILON, EPSILON, no_trace
            )
            net = fall - np.log2(max(cuts, 1))
            if place and net > present * np.log2(3.0) and net > best:
                best, best_place = net, bounds[interval] + place
        if not best_place:
            return bounds[: count + 1], gained, sizes
        at = count + 1
        while bounds[at - 1] > best_place:
            bounds[at] = bounds[at - 1]
            at -= 1
        bounds[at] = best_place
        count += 1
        gained += best
