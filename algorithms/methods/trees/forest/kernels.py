"""Growing a forest's tree from histograms.

Each column is coded once, by its quantiles. A node deals the codes that it holds into 63
bins of equal width, so the bins grow finer as the nodes grow smaller, and nothing is ever sorted.
Indices are made unsigned in the inner loops, which spares the check for a negative one.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import inner_kernel, kernel, lean_kernel
from algorithms.compute.machine.bits import lowest_bit
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.groups import ascending
from algorithms.methods.trees.engine.nodes import child_seed
from algorithms.methods.trees.engine.policy import Policy, column_draw
from algorithms.methods.trees.engine.splits import (
    BRANCHES,
    COLUMN,
    CUTS,
    FORM,
    GROUPS,
    HEADER,
    KEYS,
    MISSING,
    OTHER,
    SPREAD,
)
from algorithms.methods.trees.engine.training import EPSILON, Places, as_int

Codes: TypeAlias = NDArray[np.uint16]

CODES, UNKNOWN = 2**15, 2**16 - 1
BINS = 63  # one more holds the missing values
LANES = 8  # columns that are fetched in one pass over the rows
FIRST_CHILD, TEST_AT, TEST_SIZE, CLASS_AT, CLASS_SIZE = range(5)
WAITING, NODES, FLOATS, STORED = range(4)

_BLOCK = 256
_CELLS_A_CALL = 12_000_000
_at: Callable[[Any], int] = np.uint64  # type: ignore[assignment]


class Coded(NamedTuple):
    """`codes` is rows × columns. A label's code is its own; a number's counts the cuts below it,
    which for column c begin at `cuts[starts[c]]`."""

    codes: Codes
    cuts: Floats
    starts: Ints


class Growing(NamedTuple):
    """A tree part way. A node's rows, weights and targets lie in one of two lines, by the parity
    of its depth, and a split deals them into the other. `stack` holds each waiting node's number,
    start, stop, depth and seed. `figures` are a node's weight, value and error."""

    rows: Places
    weights: Floats
    targets: Floats
    lanes: Codes
    labels: Codes
    amounts: Floats
    stack: Ints
    counts: Ints
    links: Ints
    figures: Floats
    tests: Floats
    classes: Ints
    class_weights: Floats


@kernel
def find_codes(values: Floats, cuts: Floats, codes: Codes) -> None:
    """`cuts` are padded with infinity to a power of two. Rows search together, with no jumps."""
    below = np.empty(_BLOCK, np.uint64)
    for top in range(0, len(values), _BLOCK):
        block, step = values[top : top + _BLOCK], _at(len(cuts) >> 1)
        below[:] = 0
        while step:
            for row in range(len(block)):
                below[row] += step * _at(cuts[below[row] + step - _at(1)] < block[row])
            step >>= _at(1)
        for row in range(len(block)):
            codes[top + row] = UNKNOWN if np.isnan(block[row]) else below[row]


@kernel
def grow_some(coded: Coded, policy: Policy, classes: int, most_labels: int, tree: Growing) -> None:
    """Split waiting nodes for a while, or until `tests` or `classes` may lack room."""
    stack, counts, links, lanes = tree.stack, tree.counts, tree.links, tree.lanes
    labels, amounts, width = tree.labels, tree.amounts, len(policy.labels)
    totals, sums = np.zeros(max(classes, 2)), np.zeros((2, max(classes, 2)))
    histogram, numbers = np.zeros((BINS + 1) * len(totals)), np.zeros(classes, np.uint16)
    of_label, met = np.zeros((most_labels, 2)), np.empty(most_labels)
    work = 0
    while counts[WAITING] and work < _CELLS_A_CALL:
        if counts[FLOATS] + HEADER + 2 + 2 * most_labels > len(tree.tests):
            return
        if counts[STORED] + classes > len(tree.classes):
            return
        counts[WAITING] -= 1
        top = counts[WAITING]
        node, start, stop = stack[top, 0], stack[top, 1], stack[top, 2]
        depth, seed, size = stack[top, 3], stack[top, 4], stop - start
        rows, weights = tree.rows[depth & 1, start:stop], tree.weights[depth & 1, start:stop]
        targets = tree.targets[depth & 1, start:stop]

        links[node, FIRST_CHILD] = links[node, TEST_AT] = links[node, TEST_SIZE] = 0
        links[node, CLASS_AT], kinds = counts[STORED], 0
        if classes:
            kinds, weight, value, error = _count_classes(
                targets, weights, labels, numbers, totals, tree.classes[counts[STORED] :]
            )
            for kind in range(kinds):
                tree.class_weights[counts[STORED] + kind] = totals[kind]
        else:
            weight, value, error = _deviations(targets, weights, amounts, totals)
        links[node, CLASS_SIZE] = kinds
        counts[STORED] += kinds
        tree.figures[node, 0], tree.figures[node, 1], tree.figures[node, 2] = weight, value, error
        if error <= 0 or (classes and error < EPSILON) or depth >= policy.max_depth:
            continue
        if policy.min_split - weight > EPSILON:
            continue

        # Labels are ranked by the share of one class: that of a row taken at random.
        columns, favoured = column_draw(policy, seed), as_int(labels[seed % size])
        best, winner, lane, tried = -1.0, -1, 0, 0
        low = scale = last = unknown_side = 0
        while tried < width and (winner < 0 or tried % policy.drawn):
            drawn = columns[tried : tried + min(LANES, policy.drawn - tried % policy.drawn)]
            _fetch(coded.codes, rows, drawn, lanes)
            tried, lane = tried + len(drawn), -1
            for place in range(len(drawn)):
                codes = lanes[place, :size]
                if policy.labels[drawn[place]]:
                    _rank_labels(codes, weights, labels, amounts, kinds, favoured, of_label, met)
                least, most = _span(codes)
                if least >= most:
                    continue
                factor = (BINS << 16) // (most - least + 1)
                filled = _fill(codes, least, factor, weights, labels, amounts, kinds, histogram)
                purity, end, side = _best_cut(
                    histogram, filled, kinds, totals, weight, policy.min_leaf - EPSILON, sums
                )
                if purity > best:
                    best, winner, lane = purity, drawn[place], place
                    low, scale, last, unknown_side = least, factor, end, side
        work += (size + 20) * (tried + 2) + width
        if winner < 0:
            continue
        if lane < 0:
            lane, columns[0] = 0, winner
            _fetch(coded.codes, rows, columns[:1], lanes)
            if policy.labels[winner]:
                own = lanes[0, :size]
                _rank_labels(own, weights, labels, amounts, kinds, favoured, of_label, met)

        codes, other = lanes[lane, :size], 1 - (depth & 1)
        above = low + (((last + 1) << 16) + scale - 1) // scale  # the first code past the bin
        lefts = _deal(
            codes,
            above,
            unknown_side,
            (rows, weights, targets),
            tree.rows[other, start:stop],
            tree.weights[other, start:stop],
            tree.targets[other, start:stop],
        )
        test = tree.tests[counts[FLOATS] :]
        test[COLUMN], test[BRANCHES], test[MISSING] = winner, 2, unknown_side
        if policy.labels[winner]:
            _name_groups(coded.codes, winner, rows, codes, above, of_label, met, test)
        else:
            test[FORM], test[OTHER], test[KEYS], test[HEADER + 1] = CUTS, 1, 1, 0
            test[HEADER] = coded.cuts[coded.starts[winner] + _middle(codes, above)]
        links[node, FIRST_CHILD], links[node, TEST_AT] = counts[NODES], counts[FLOATS]
        links[node, TEST_SIZE] = HEADER + 2 * int(test[KEYS])
        counts[FLOATS] += links[node, TEST_SIZE]
        for side in range(2):  # the smaller child goes on top, so the stack stays short
            slot = top + (side ^ (2 * lefts < size))
            stack[slot, 0], stack[slot, 3] = counts[NODES] + side, depth + 1
            stack[slot, 1] = start + lefts if side else start
            stack[slot, 2] = stop if side else start + lefts
            stack[slot, 4] = child_seed(seed, side)
        counts[WAITING] += 2
        counts[NODES] += 2


@lean_kernel
def _count_classes(
    targets: Floats, weights: Floats, labels: Codes, numbers: Codes, totals: Floats, present: Ints
) -> tuple[int, float, float, float]:
    """How many classes are present, the weight, the commonest class and the weight of the others.
    `labels` and `totals` then number only the classes that are `present`."""
    for label in range(len(numbers)):
        totals[label] = 0.0
    for slot in range(len(targets)):
        labels[slot] = np.int32(targets[slot])
        totals[labels[slot]] += weights[slot]
    kinds, weight, most, commonest = 0, 0.0, 0.0, 0
    for label in range(len(numbers)):
        total = totals[label]
        numbers[label], totals[kinds], present[kinds] = kinds, total, label
        kinds += total > 0
        weight += total
        if total - most > EPSILON:
            most, commonest = total, label
    if 1 < kinds < len(numbers):
        for slot in range(len(targets)):
            labels[slot] = numbers[labels[slot]]
    return kinds, weight, float(commonest), max(weight - most, 0.0) * (kinds > 1)


@lean_kernel
def _deviations(
    targets: Floats, weights: Floats, amounts: Floats, totals: Floats
) -> tuple[float, float, float]:
    """The weight, the mean and the sum of squares. `amounts` get weight × (target − mean)."""
    weight = shift = error = 0.0
    for slot in range(len(targets)):
        weight += weights[slot]
        shift += weights[slot] * (targets[slot] - targets[0])  # equal values give exactly 0
    shift /= weight
    for slot in range(len(targets)):
        deviation = targets[slot] - targets[0] - shift
        amounts[slot] = weights[slot] * deviation
        error += amounts[slot] * deviation
    totals[0], totals[1] = 0.0, weight
    return weight, targets[0] + shift, error


@lean_kernel
def _fetch(codes: Codes, rows: Places, columns: Ints, lanes: Codes) -> None:
    """A block of rows stays in the cache while each of its columns is read."""
    for top in range(0, len(rows), _BLOCK):
        for lane in range(len(columns)):
            column = _at(columns[lane])
            for slot in range(_at(top), _at(min(top + _BLOCK, len(rows)))):
                lanes[lane, slot] = codes[np.uint32(rows[slot]), column]


@lean_kernel
def _span(codes: Codes) -> tuple[int, int]:
    """The least and greatest known code. Adding 1 turns an unknown one into 0."""
    least, past = np.uint16(UNKNOWN), np.uint16(0)
    for slot in range(len(codes)):
        least, past = min(least, codes[slot]), max(past, np.uint16(codes[slot] + np.uint16(1)))
    return as_int(least), as_int(past) - 1


@lean_kernel
def _rank_labels(
    codes: Codes,
    weights: Floats,
    labels: Codes,
    amounts: Floats,
    kinds: int,
    favoured: int,
    of_label: Floats,
    met: Floats,
) -> None:
    """Replace each label's code by one that grows with its mean target, so that a cut parts the
    labels into two groups. `of_label` is all 0 before and after."""
    count = 0
    for slot in range(len(codes)):
        code = as_int(codes[slot])
        if code != UNKNOWN:
            if not of_label[code, 1]:
                met[count] = code
                count += 1
            of_label[code, 0] += (
                weights[slot] * (labels[slot] == favoured) if kinds else amounts[slot]
            )
            of_label[code, 1] += weights[slot]
    low, high = np.inf, -np.inf
    for place in range(count):
        label = int(met[place])
        of_label[label, 0] /= of_label[label, 1]
        low, high = min(low, of_label[label, 0]), max(high, of_label[label, 0])
    for slot in range(len(codes)):
        code = as_int(codes[slot])
        if code != UNKNOWN:
            codes[slot] = (
                int((of_label[code, 0] - low) / (high - low) * (CODES - 1)) if low < high else 0
            )
    for place in range(count):
        of_label[int(met[place]), 0] = of_label[int(met[place]), 1] = 0.0


@lean_kernel
def _fill(
    codes: Codes,
    least: int,
    factor: int,
    weights: Floats,
    labels: Codes,
    amounts: Floats,
    kinds: int,
    histogram: Floats,
) -> int:
    """Add up each bin's classes, or its amount and weight. Gives a bit for each bin with rows."""
    filled, one = _at(0), _at(1)
    if kinds:
        for slot in range(len(codes)):
            found = _at(min((as_int(codes[slot]) - least) * factor >> 16, BINS))
            histogram[found * _at(kinds) + _at(labels[slot])] += weights[slot]
            filled |= one << found
    else:
        for slot in range(len(codes)):
            found = _at(min((as_int(codes[slot]) - least) * factor >> 16, BINS))
            histogram[found + found] += amounts[slot]
            histogram[found + found + one] += weights[slot]
            filled |= one << found
    return as_int(filled)


@lean_kernel
def _best_cut(
    histogram: Floats,
    filled: int,
    kinds: int,
    totals: Floats,
    weight: float,
    least: float,
    sums: Floats,
) -> tuple[float, int, int]:
    """The greatest purity of two sides, or -1; the last bin of the first side; and the side for
    missing values, which is the heavier if there are none. It leaves the histogram empty."""
    size, gaps, known = kinds if kinds else 2, filled < 0, filled & (2**BINS - 1)
    best, last, side = -1.0, 0, 0
    for unknown_side in range(1 - gaps, 2):
        left = 0.0
        for kind in range(size):
            sums[0, kind] = histogram[BINS * size + kind] * (1 - unknown_side)
            left += sums[0, kind] * (kinds > 0 or kind == 1)
        bins, keep = known, 1.0 - unknown_side
        while bins:
            found = lowest_bit(bins)
            bins &= bins - 1
            at, below, above = _at(found * size), 0.0, 0.0
            if kinds:
                for kind in range(_at(kinds)):
                    amount = histogram[at + kind]
                    histogram[at + kind] = amount * keep
                    total = sums[0, kind] = sums[0, kind] + amount
                    left += amount
                    below += total * total
                    above += (totals[kind] - total) ** 2
            else:
                sums[0, 0] += histogram[at]
                left += histogram[at + _at(1)]
                histogram[at] *= keep
                histogram[at + _at(1)] *= keep
                below = above = sums[0, 0] ** 2
            right = weight - left
            allowed = (bins != 0) & (min(left, right) > max(least, 0.0))
            purity = below / left + above / right if allowed else -1.0
            better = purity > best
            best, last = max(best, purity), found if better else last
            side = (unknown_side if gaps else as_int(right > left)) if better else side
    for kind in range(size):
        histogram[BINS * size + kind] = 0.0
    return best, last, side


@lean_kernel
def _deal(
    codes: Codes,
    above: int,
    unknown_side: int,
    node: tuple[Places, Floats, Floats],
    rows: Places,
    weights: Floats,
    targets: Floats,
) -> int:
    """The first side fills from the front and the second from the back. Gives the first's size."""
    front, back, end = 0, len(codes) - 1, UNKNOWN + unknown_side
    for slot in range(len(codes)):
        code = as_int(codes[slot])
        side = as_int(code >= above) & as_int(code < end)
        place = _at(front + ((back - front) & -side))
        rows[place], weights[place], targets[place] = node[0][slot], node[1][slot], node[2][slot]
        front += 1 - side
        back -= side
    return front


@lean_kernel
def _middle(codes: Codes, above: int) -> int:
    """The cut halfway between the two sides. The differences wrap round for the other side."""
    before = after = np.uint16(UNKNOWN)
    for slot in range(len(codes)):
        before = min(before, np.uint16(np.uint16(above - 1 - codes[slot]) | (codes[slot] & CODES)))
        after = min(after, np.uint16(codes[slot] - np.uint16(above)))
    return above - 1 + ((as_int(after) - as_int(before)) >> 1)


@inner_kernel
def _name_groups(
    table: Codes,
    column: int,
    rows: Places,
    ranks: Codes,
    above: int,
    of_label: Floats,
    met: Floats,
    test: Floats,
) -> None:
    """List the labels of the node's rows, each with its side. Another counts as missing."""
    count = 0
    for slot in range(len(rows)):
        code = table[rows[slot], column]
        if code != UNKNOWN and not of_label[code, 1]:
            of_label[code, 1], met[count] = 1 + (ranks[slot] >= above), code
            count += 1
    test[FORM], test[OTHER], test[KEYS] = GROUPS, SPREAD, count
    for key, place in enumerate(ascending(met[:count])):
        label = int(met[place])
        test[HEADER + key], test[HEADER + count + key] = label, of_label[label, 1] - 1
        of_label[label, 1] = 0.0
