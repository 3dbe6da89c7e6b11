"""Growing one tree from histograms, the best leaf first.

Each row brings a pair: its residual and its curvature, both times its weight. A histogram sums the
pairs by bin, and only the smaller child's is counted, because the other is the parent's less that.
The rows are dealt once into shards, and a node holds a run of each shard's rows. So threads can
share a large node, shard by shard, and the sums do not depend on how many threads there are.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.compute.machine.pairs import add_pair
from algorithms.compute.machine.prefetch import prefetch_row
from algorithms.core.record import Bools, Floats, Ints
from algorithms.methods.trees.binning.kernels import Bytes
from algorithms.methods.trees.engine.training import as_int

Rows: TypeAlias = NDArray[np.uint32]

# The columns of `Nodes.links`. A leaf's CHILD is 0. PAGE is the place of a leaf's histogram.
FEATURE, CHILD, PAGE = range(3)
# The columns of `Nodes.sums`. The last three describe a leaf's best split.
RESIDUAL, CURVATURE, WEIGHT, STEP, MERIT, LEFT_RESIDUAL, LEFT_CURVATURE = range(7)

SHARED_ROWS = 40_000
"""A node with so many rows is worth sharing among threads."""
_LEAST_CURVATURE = 1e-3
_CHARGE = 0.6
"""Grouping the labels of a useless column gains about 2/π of the noise for each label."""


class Bins(NamedTuple):
    """The same bins twice: `by_row` to count, and `by_feature` to part rows. A feature's bins
    lie in a histogram from its entry in `starts`."""

    by_row: Bytes
    by_feature: Bytes
    starts: Rows
    ordered: Bools
    weights: Floats


class Rules(NamedTuple):
    """`penalty` is λ. A node tries each feature with the probability `share`, and every
    `stride`-th cut from a random start."""

    leaves: int
    rate: float
    penalty: float
    share: float
    stride: int


class Nodes(NamedTuple):
    """A tree as it grows. Bit b of a node's `sides` is set if bin b goes to its second child.
    `spans[node, shard]` bounds its run in `rows`. `state` holds the number of nodes and the state
    of the random numbers. `pages` are histograms."""

    links: Ints
    sums: Floats
    sides: Bytes
    spans: Ints
    rows: Rows
    spare: Rows
    pages: Floats
    state: Ints
    keys: Floats
    queue: Ints


@lean_kernel
def _count(bins: Bins, pairs: Floats, rows: Rows, start: int, stop: int, page: Floats) -> None:
    by_row, starts, address = bins.by_row, bins.starts, page.ctypes.data
    place, end, two = np.uint64(start), np.uint64(stop), np.uint64(2)
    while place + np.uint64(1) < end:
        if place + np.uint64(16) < end:
            for ahead in (rows[place + np.uint64(14)], rows[place + np.uint64(15)]):
                prefetch_row(by_row, ahead)  # type: ignore[arg-type]
                prefetch_row(pairs, ahead)
        one, other = rows[place], rows[place + np.uint64(1)]
        a, b, c, d = pairs[one, 0], pairs[one, 1], pairs[other, 0], pairs[other, 1]
        for feature in range(np.uint64(len(starts) - 1)):
            first = np.uint64(starts[feature])
            add_pair(address, first + by_row[one, feature], a, b)
            add_pair(address, first + by_row[other, feature], c, d)
        place += two
    if place < end:
        row = rows[place]
        for feature in range(len(starts) - 1):
            add_pair(address, starts[feature] + by_row[row, feature], pairs[row, 0], pairs[row, 1])


@lean_kernel
def _clear(page: Floats) -> None:
    for place in range(len(page)):
        page[place] = 0.0


@lean_kernel
def _lighter_side(nodes: Nodes, node: int) -> int:
    return int(2 * nodes.sums[node, LEFT_CURVATURE] > nodes.sums[node, CURVATURE])


@lean_kernel
def _divide(bins: Bins, pairs: Floats, nodes: Nodes, node: int, shard: int, page: Floats) -> None:
    """Part a shard's rows between the node's children, and add the lighter child's to `page`."""
    rows, spare, spans, sides = nodes.rows, nodes.spare, nodes.spans, nodes.sides[node]
    start, stop, child = spans[node, shard, 0], spans[node, shard, 1], nodes.state[0]
    column = bins.by_feature[nodes.links[node, FEATURE]]
    left, right = np.uint64(start), np.uint64(start)
    for place in range(np.uint64(start), np.uint64(stop)):
        row = rows[place]
        found = np.uint64(column[row])
        side = np.uint64(sides[found >> np.uint64(3)] >> (found & np.uint64(7))) & np.uint64(1)
        rows[left], spare[right] = row, row
        left += np.uint64(1) - side
        right += side
    for place in range(right - np.uint64(start)):
        rows[left + place] = spare[np.uint64(start) + place]
    spans[child, shard, 0], spans[child, shard, 1] = start, left
    spans[child + 1, shard, 0], spans[child + 1, shard, 1] = left, stop
    if child + 2 < len(nodes.links):  # the last two leaves will not be split
        child += _lighter_side(nodes, node)
        _count(bins, pairs, rows, spans[child, shard, 0], spans[child, shard, 1], page)


@lean_kernel
def _chance(state: Ints) -> float:
    """The next random number, above 0 and below 1."""
    state[1] = state[1] * 6364136223846793005 + 1442695040888963407
    return float(((state[1] >> 33) & 0x7FFFFFFF) + 0.5) / 2.0**31


@lean_kernel
def _queue_labels(nodes: Nodes, page: Floats, size: int, tiny: float, mean: float) -> int:
    """List the bins that hold rows by their mean residual, and give their number."""
    keys, queue, count = nodes.keys, nodes.queue, 0
    for found in range(size):
        if page[2 * found + 1] > tiny:
            key = (page[2 * found] - mean * page[2 * found + 1]) / (page[2 * found + 1] + 1.0)
            place = count
            while place and keys[place - 1] > key:
                keys[place], queue[place] = keys[place - 1], queue[place - 1]
                place -= 1
            keys[place], queue[place] = key, found
            count += 1
    return count


@lean_kernel
def _best_cut(
    rules: Rules, page: Floats, size: int, offset: int, sums: Floats, tiny: float, best: float
) -> tuple[float, int, bool, float, float]:
    """The cut whose two sides' R²/(H + λ) add up to the most, if that beats `best`: the sum, the
    last bin on the left or else -1, whether missing values go left, and the left's R and H."""
    total, curvature, penalty = sums[RESIDUAL], sums[CURVATURE], rules.penalty
    least, stride = max(_LEAST_CURVATURE, tiny), _stride(rules, size)
    cut, missing_left, best_r, best_h = -1, False, 0.0, 0.0
    for way in range(1 + (page[1] > tiny)):
        r, h, due = page[0] * way, page[1] * way, offset
        for found in range(1, size):
            r += page[np.uint64(2 * found)]
            h += page[np.uint64(2 * found + 1)]
            if found != due and found != size - 1:
                continue
            due += stride
            rest = curvature - h
            if rest < least:
                break
            top = r * r * (rest + penalty) + (total - r) ** 2 * (h + penalty)
            bottom = (h + penalty) * (rest + penalty)
            if top > best * bottom and h >= least:
                best, cut, best_r, best_h = top / bottom * (1 + 1e-12), found, r, h
                missing_left = way == 1 if page[1] > tiny else h > rest
    return best, cut, missing_left, best_r, best_h


@lean_kernel
def _stride(rules: Rules, size: int) -> int:
    return min(rules.stride, 1 + size // 16)


@lean_kernel
def _best_groups(
    rules: Rules, page: Floats, queue: Ints, count: int, sums: Floats, best: float
) -> tuple[float, int, float, float]:
    """As `_best_cut`, along a queue of labels."""
    total, curvature, penalty = sums[RESIDUAL], sums[CURVATURE], rules.penalty
    cut, best_r, best_h, r, h = -1, 0.0, 0.0, 0.0, 0.0
    for place in range(count - 1):
        r += page[2 * queue[place]]
        h += page[2 * queue[place] + 1]
        both = r * r / (h + penalty) + (total - r) ** 2 / (curvature - h + penalty)
        if both > best and min(h, curvature - h) >= _LEAST_CURVATURE:
            best, cut, best_r, best_h = both, place, r, h
    return best, cut, best_r, best_h


@lean_kernel
def _find_split(bins: Bins, rules: Rules, nodes: Nodes, node: int, noise: float) -> None:
    """Note a leaf's best split. `noise` is the gain that a split on a useless column averages."""
    sums, sides, queue = nodes.sums[node], nodes.sides[node], nodes.queue
    total, curvature, width = sums[RESIDUAL], sums[CURVATURE], len(bins.ordered)
    unsplit = total * total / (curvature + rules.penalty) + 1e-9 * noise
    tiny = 1e-11 * nodes.sums[0, CURVATURE]  # what subtracting histograms leaves in an empty bin
    sums[MERIT] = 0.0
    first = int(_chance(nodes.state) * width) if rules.share < 1 else 0
    for turn in range(width):
        feature = (first + turn) % width
        if sums[MERIT] > 0 and _chance(nodes.state) > rules.share:
            continue
        page = nodes.pages[nodes.links[node, PAGE], 2 * bins.starts[feature] :]
        size = as_int(bins.starts[feature + 1] - bins.starts[feature])
        bar = unsplit + sums[MERIT]
        if bins.ordered[feature]:
            offset = 1 + int(_chance(nodes.state) * _stride(rules, size))
            best, cut, missing_left, r, h = _best_cut(rules, page, size, offset, sums, tiny, bar)
            if cut < 0:
                continue
            for byte in range(32):
                sides[byte] = 255 << min(max(cut + 1 - 8 * byte, 0), 8)
            sides[0] |= 1 - missing_left
        else:
            count = _queue_labels(nodes, page, size, tiny, total / curvature)
            charge = _CHARGE * noise * (count - 2)
            best, cut, r, h = _best_groups(rules, page, queue, count, sums, bar + charge)
            if cut < 0:
                continue
            best -= charge
            others = 2 * h < curvature  # labels that are absent here follow the heavier side
            for byte in range(32):
                sides[byte] = 255 * others
            for place in range(count):
                if (place > cut) != others:
                    sides[queue[place] >> 3] ^= 1 << (queue[place] & 7)
        nodes.links[node, FEATURE] = feature
        sums[MERIT], sums[LEFT_RESIDUAL], sums[LEFT_CURVATURE] = best - unsplit, r, h


@lean_kernel
def _settle(bins: Bins, rules: Rules, nodes: Nodes, node: int, noise: float) -> None:
    """Give a node its children, once the lighter one's histogram is on the first free page."""
    links, sums, child = nodes.links, nodes.sums, nodes.state[0]
    lighter, free = _lighter_side(nodes, node), (child + 1) // 2
    links[node, CHILD], nodes.state[0] = child, child + 2
    links[child + lighter, PAGE], links[child + 1 - lighter, PAGE] = free, links[node, PAGE]
    for own, left in ((RESIDUAL, LEFT_RESIDUAL), (CURVATURE, LEFT_CURVATURE)):
        sums[child, own], sums[child + 1, own] = (
            sums[node, left],
            sums[node, own] - sums[node, left],
        )
    if child + 2 < len(links):
        whole, part = nodes.pages[links[node, PAGE]], nodes.pages[free]
        for place in range(len(whole)):
            whole[place] -= part[place]
    for leaf in range(child, child + 2):
        links[leaf, CHILD], sums[leaf, MERIT] = 0, 0.0
        sums[leaf, STEP] = (
            rules.rate * sums[leaf, RESIDUAL] / (sums[leaf, CURVATURE] + rules.penalty)
        )
        if child + 2 < len(links):
            _find_split(bins, rules, nodes, leaf, noise)


@kernel
def count_shard(
    bins: Bins, pairs: Floats, nodes: Nodes, node: int, shard: int, page: Floats
) -> float:
    """One shard's part in splitting a node, on a page of its own. For node -1 it counts the root,
    and gives the weighted sum of squared residuals."""
    _clear(page)
    squares = 0.0
    if node >= 0:
        _divide(bins, pairs, nodes, node, shard, page)
        return squares
    start, stop = nodes.spans[0, shard, 0], nodes.spans[0, shard, 1]
    rows, weights = nodes.rows, bins.weights
    for row in range(np.uint64(start), np.uint64(stop)):
        rows[row] = row
        squares += pairs[row, 0] * pairs[row, 0] / weights[row]
    _count(bins, pairs, rows, start, stop, page)
    return squares


@kernel
def advance(
    bins: Bins, pairs: Floats, rules: Rules, nodes: Nodes, node: int, parts: Floats, squares: float
) -> int:
    """Take in the shards' `parts` for a node, and grow on. Gives the next node that is large
    enough to share, or -1 when the tree is done."""
    links, sums, spans = nodes.links, nodes.sums, nodes.spans
    page = nodes.pages[0 if node < 0 else (nodes.state[0] + 1) // 2]
    _clear(page)
    for shard in range(len(parts)):
        for place in range(len(page)):
            page[place] += parts[shard, place]
    if node < 0:
        nodes.state[0], links[0, CHILD], links[0, PAGE] = 1, 0, 0
        sums[0, RESIDUAL], sums[0, CURVATURE] = 0.0, 0.0
        for found in range(bins.starts[1]):
            sums[0, RESIDUAL] += page[2 * found]
            sums[0, CURVATURE] += page[2 * found + 1]
        sums[0, STEP] = rules.rate * sums[0, RESIDUAL] / (sums[0, CURVATURE] + rules.penalty)
    noise = squares / sums[0, CURVATURE]
    if node < 0:
        _find_split(bins, rules, nodes, as_int(0), noise)
    while True:
        if node >= 0:
            _settle(bins, rules, nodes, node, noise)
        node, highest, size = -1, 0.0, 0
        for leaf in range(nodes.state[0]):
            if links[leaf, CHILD] == 0 and sums[leaf, MERIT] > highest:
                node, highest = leaf, sums[leaf, MERIT]
        if node < 0 or nodes.state[0] == len(links):
            return -1
        for shard in range(len(parts)):
            size += spans[node, shard, 1] - spans[node, shard, 0]
        if size >= SHARED_ROWS:
            return node
        page = nodes.pages[(nodes.state[0] + 1) // 2]
        _clear(page)
        for shard in range(len(parts)):
            _divide(bins, pairs, nodes, node, shard, page)


@kernel
def add_steps(nodes: Nodes, shard: int, weights: Floats, scores: Floats) -> Floats:
    """Add each leaf's step to the scores of a shard's rows. Gives their weight in every node."""
    links, spans, rows = nodes.links, nodes.spans, nodes.rows
    held = np.zeros(nodes.state[0])
    for node in range(len(held) - 1, -1, -1):
        child, step, weight = links[node, CHILD], nodes.sums[node, STEP], 0.0
        if child:
            held[node] = held[child] + held[child + 1]
            continue
        for place in range(np.uint64(spans[node, shard, 0]), np.uint64(spans[node, shard, 1])):
            scores[rows[place]] += step
            weight += weights[rows[place]]
        held[node] = weight
    return held


@kernel
def close_tree(nodes: Nodes, held: Floats) -> None:
    """Weigh every node, and forget the splits that the leaves had in store."""
    for node in range(len(held)):
        nodes.sums[node, WEIGHT] = held[node]
        if nodes.links[node, CHILD] == 0:
            nodes.links[node, FEATURE] = 0
            for byte in range(32):
                nodes.sides[node, byte] = 0


@kernel
def grow_alone(
    bins: Bins, pairs: Floats, rules: Rules, nodes: Nodes, parts: Floats, scores: Floats
) -> None:
    """The whole tree of a single shard. On a small table, each call costs more than its work."""
    root, shard = as_int(-1), as_int(0)
    squares = count_shard(bins, pairs, nodes, root, shard, parts[0])
    node = advance(bins, pairs, rules, nodes, root, parts, squares)
    while node >= 0:
        count_shard(bins, pairs, nodes, node, shard, parts[0])
        node = advance(bins, pairs, rules, nodes, node, parts, squares)
    close_tree(nodes, add_steps(nodes, shard, bins.weights, scores))
