"""The best cut of an ordered column, found in one pass that moves rows from right to left.

Each scan gives the fall in weight × impurity, the place of the first row on the right, the number
of admissible cuts and the weight on the left. `entries` are the node's rows whose value is known,
in ascending order; nodes.py explains their bits.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from algorithms.compute.kernels import inner_kernel, lean_kernel
from algorithms.compute.machine.cells import cell
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.nodes import (
    APART,
    C45_GAP,
    DIFFERS,
    SLOT,
    Entries,
    Node,
    Summary,
)
from algorithms.methods.trees.engine.policy import plogp
from algorithms.methods.trees.engine.training import EPSILON

Scan: TypeAlias = tuple[float, int, int, float]

# `scan_squares` counts the classes of a block of rows in one 64-bit integer, a byte for each class:
# a row of class c adds 1 << 8c, and (packed >> 8c) & 255 reads the count back. So the count stays
# in a register. A block is too short to overflow a byte, and the integer has room for 8 classes.
_BLOCK = 16
_PACKED_CLASSES = 8


class Search(NamedTuple):
    """The column at `address` is known for `known` of the weight, and each side of a cut needs
    `least` of it. Only a fall above `bar` counts, and a later one must be `margin` better."""

    address: int
    known: float
    least: float
    bar: float
    margin: float


class Tallies(NamedTuple):
    """`totals` (classes) sums the known rows. `left` (classes) and `sides` (classes × 2) are room
    for a scan to count in. A `trace` (rows) that is not empty gets every cut's fall."""

    totals: Floats
    left: Floats
    sides: Ints
    trace: Floats


@lean_kernel
def scan_squares(
    entries: Entries, node: Node, summary: Summary, search: Search, tallies: Tallies
) -> Scan:
    """Gini impurity or variance, from running sums of squares. Cuts are not counted.

    The fall at a cut is Σ(left − expected)² × known / (left weight × right weight). So the class
    counts of a block of rows bound every fall within it, and most blocks are only counted.
    """
    _, known, least, bar, margin = search
    totals, left, _sides, trace = tallies
    weights = node.weights
    labels, amounts, kinds = summary.labels, summary.amounts, len(totals)
    counted = summary.unweighted and kinds > 1
    skipping = counted and kinds <= _PACKED_CLASSES and not len(trace)
    before, left_weight, share = 0.0, 0.0, 1 / known
    for label in range(kinds):
        left[label] = 0.0
        before += totals[label] * totals[label] * share
    best_place, best_weight, start = 0, 0.0, 1
    least = max(least - EPSILON, known * 1e-12)
    while start < len(entries):
        stop = min(start + _BLOCK, len(entries)) if skipping else len(entries)
        if skipping and stop - start == _BLOCK:
            packed, reach = 0, 0.0
            for offset in range(_BLOCK):
                packed += 1 << (8 * labels[entries[np.uint64(start - 1 + offset)] & SLOT])
            for label in range(kinds):
                count, rate = (packed >> (8 * label)) & 255, totals[label] * share
                highest = left[label] + count - (left_weight + count) * rate
                reach += max(highest, _BLOCK * rate - highest + count - 2 * count * rate) ** 2
            if reach * known < bar * min(start * (known - start), (stop - 1) * (known - stop + 1)):
                for label in range(kinds):
                    left[label] += (packed >> (8 * label)) & 255
                left_weight, start = left_weight + _BLOCK, stop
                continue
        left_squares, right_squares, target = 0.0, 0.0, before + bar
        for label in range(kinds):
            left_squares += left[label] ** 2
            right_squares += (totals[label] - left[label]) ** 2
        for place in range(start, stop):
            slot = entries[np.uint64(place - 1)] & SLOT
            own = labels[slot]
            amount, weight = (1.0, 1.0) if counted else (amounts[slot], weights[slot])
            change = amount * (2 * left[own] + amount)
            left_squares += change
            right_squares += change - 2 * amount * totals[own]
            left[own] += amount
            left_weight += weight
            right_weight = known - left_weight
            after = left_squares * right_weight + right_squares * left_weight
            if after <= target * (left_weight * right_weight) and not len(trace):
                continue
            if entries[np.uint64(place)] & APART and min(left_weight, right_weight) >= least:
                fall = after / (left_weight * right_weight) - before
                if len(trace):
                    trace[place] = fall
                if fall > bar:
                    bar, best_place, best_weight = fall + margin, place, left_weight
                    target = before + bar
        start = stop
    return max(bar - margin, 0.0), best_place, 0, best_weight


@lean_kernel
def _far_enough(address: int, low: int, high: int) -> bool:
    return cell(address, low) + C45_GAP < cell(address, high)


@lean_kernel
def scan_counts(
    entries: Entries, node: Node, summary: Summary, search: Search, tallies: Tallies, rises: Floats
) -> Scan:
    """Entropy where every row weighs 1, so that each logarithm is looked up in `rises`."""
    address, _, least, bar, margin = search
    totals, _left, sides, trace = tallies
    labels, rows, size = summary.labels, node.rows, len(entries)
    for label in range(len(totals)):
        sides[label, 0], sides[label, 1] = 0, int(totals[label] + 0.5) - 1
    fewest = max(int(np.ceil(least - EPSILON)), 1)
    fall, best_place, cuts = 0.0, 0, max(size - 2 * fewest + 1, 0)
    for place in range(1, size - fewest + 1):
        slot, entry = entries[np.uint64(place - 1)] & SLOT, entries[np.uint64(place)]
        own = labels[slot]
        left, right = sides[own, 0], sides[own, 1]
        sides[own, 0], sides[own, 1] = left + 1, right - 1
        fall += (rises[np.uint64(left)] - rises[np.uint64(right)]) + (
            rises[np.uint64(size - place)] - rises[np.uint64(place - 1)]
        )
        if not entry & APART and not (
            entry & DIFFERS and _far_enough(address, rows[slot], rows[entry & SLOT])
        ):
            cuts -= place >= fewest
        elif (fall > bar or len(trace)) and place >= fewest:
            if len(trace):
                trace[place] = fall
            if fall > bar:
                bar, best_place = fall + margin, place
    return max(bar - margin, 0.0), best_place, cuts, float(best_place)


@inner_kernel
def scan_entropy(
    entries: Entries, node: Node, summary: Summary, search: Search, tallies: Tallies
) -> Scan:
    """Entropy with any weights. Logarithms are taken only at cuts, for the classes that moved."""
    address, known, least, bar, margin = search
    totals, trace = tallies.totals, tallies.trace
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


@inner_kernel
def further_cuts(
    entries: Entries,
    node: Node,
    summary: Summary,
    search: Search,
    tallies: Tallies,
    first: int,
    intervals: int,
) -> tuple[Ints, float, float]:
    """Cut the intervals again, best first, while a cut saves more bits than it takes to state
    (after Fayyad and Irani, 1993). Gives the bounds, the net fall, and their Σ w·log₂w."""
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
            inner = Search(search.address, weight, search.least, EPSILON, EPSILON)
            counts = Tallies(totals, tallies.left, tallies.sides, no_trace)
            fall, place, cuts, _ = scan_entropy(part, node, summary, inner, counts)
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
