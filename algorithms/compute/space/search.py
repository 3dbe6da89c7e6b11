"""Searches in a k-d tree: the weight within a radius, and the nearest rows. All are exact.

Queries that lie close together go through the tree as a group, nearest part first. No search
lists the rows within a radius, so memory does not depend on it. Distances are reduced ones.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.compute import pool
from algorithms.compute.distances import BLOCK, WORK
from algorithms.compute.heap import replace_largest
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.space.kdtree import DEPTH, Tree, outwards, within_count
from algorithms.compute.space.metric import effort
from algorithms.compute.space.norms import box_distance, measure
from algorithms.compute.space.screen import (
    AT_ONCE,
    NO_SCREEN,
    Screen,
    passing,
    screen_of,
    threshold,
    write_query,
)
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints

_PARTS = 16
_SCREENED_FROM = 7  # columns
_SCREENED_LEAVES = 16  # a node this small is screened whole
_DONE = -1.0  # the reach of a query that needs nothing more


class _Search(NamedTuple):
    """Query q is `points[rows[q]]`, near the leaf `homes[q]`. It looks as far as `keys[q, 0]`.

    With no `weights`, `keys[q]` and `found[q]` are a heap of its nearest rows. Otherwise it adds
    the weights of the slots within reach to `totals[q]`, notes one such row, and stops at `enough`.
    """

    points: Floats
    rows: Ints
    homes: Ints
    keys: Floats
    found: Ints
    weights: Floats
    totals: Floats
    enough: float


def neighbour_weights(
    tree: Tree, points: Floats, weights: Floats, limit: float, enough: float
) -> Steps[Floats]:
    """For a tree of all `points`, the weight within `limit` of each, itself included.
    Counting stops at `enough`."""
    homes = np.arange(len(points)) // BLOCK
    search = _within(tree, points, tree.order, homes, weights[tree.order], limit, enough)
    yield from _run(tree, search)
    totals = np.empty(len(points))
    totals[tree.order] = search.totals
    return totals


def any_within(tree: Tree, points: Floats, rows: Ints, limit: float) -> Steps[Ints]:
    """For each of `rows`, one of the tree's rows within `limit` of it, or -1."""
    order, homes = yield from _by_home(tree, points, rows)
    search = _within(tree, points, rows[order], homes, np.ones(len(tree.order)), limit, 1.0)
    yield from _run(tree, search)
    return np.asarray(search.found[np.argsort(order), 0])


def nearest_rows(tree: Tree, points: Floats, k: int) -> Steps[tuple[Ints, Floats]]:
    """For each point, the tree's k nearest rows and their distances, both of shape (points, k).
    The farthest comes first, and the rest in no order. A tie for last place falls either way."""
    order, homes = yield from _by_home(tree, points, np.arange(len(points)))
    keys, found = np.full((len(points), k), np.inf), np.zeros((len(points), k), np.int64)
    yield from _run(tree, _Search(points, order, homes, keys, found, np.empty(0), np.empty(0), 0.0))
    back = np.argsort(order)
    return found[back], np.maximum(keys[back], 0.0)


def _within(
    tree: Tree, points: Floats, rows: Ints, homes: Ints, held: Floats, limit: float, enough: float
) -> _Search:
    keys, found = np.full((len(rows), 1), limit), np.full((len(rows), 1), -1)
    weights = np.append(held, np.zeros(-len(held) % BLOCK))
    return _Search(points, rows, homes, keys, found, weights, np.zeros(len(rows)), float(enough))


def _by_home(tree: Tree, points: Floats, rows: Ints) -> Steps[tuple[Ints, Ints]]:
    """An order that brings nearby queries together, and their leaves in that order."""
    homes = np.empty(len(rows), np.int64)
    for part in pool.chunks(len(rows), WORK // (200 * points.shape[1] * effort(tree.norm)) + 1):
        _find_homes(tree, points, rows[part], homes[part])
        yield Step()
    order = np.argsort(homes, kind="stable")
    return order, homes[order]


def _run(tree: Tree, search: _Search) -> Steps[None]:
    count, columns = len(search.rows), search.points.shape[1]
    screen, group = NO_SCREEN, min(count // len(tree.blocks) + 1, BLOCK)
    if tree.norm.power == 2 and columns >= _SCREENED_FROM and count >= 64:
        yield Step()
        screen, group = screen_of(tree.blocks, tree.low[0], tree.high[0], tree.norm.labels), 128
    # Even a group that must look at every row has to end soon enough for Stop.
    cost = tree.blocks.size * (effort(tree.norm) if screen is NO_SCREEN else 1 / 8)
    if columns >= _SCREENED_FROM:
        group = min(group, max(int(8 * WORK / cost) // AT_ONCE * AT_ONCE, AT_ONCE))

    def job(part: slice) -> Steps[None]:
        done = part.start
        while done < part.stop:
            done = _sweep(tree, screen, search, group, done, part.stop)
            yield Step((done - part.start) / (part.stop - part.start))

    size = (count // (_PARTS * group) + 1) * group
    yield from pool.together([job(part) for part in pool.chunks(count, max(size, 128))])


@kernel
def _find_homes(tree: Tree, points: Floats, rows: Ints, homes: Ints) -> None:
    _, _, low, high, first, _, right, _, norm = tree
    for query in range(len(rows)):
        node = 0
        while right[node]:
            one = box_distance(norm, low, high, node + 1, points, rows[query])
            other = box_distance(norm, low, high, right[node], points, rows[query])
            node = node + 1 if one <= other else right[node]
        homes[query] = first[node]


@kernel
def _sweep(tree: Tree, screen: Screen, search: _Search, group: int, start: int, stop: int) -> int:
    """Answer groups of queries until a share of the work is done. Gives the next query."""
    order, blocks, low, high, first, last, right, _, norm = tree
    points, rows, homes, keys, found, weights, totals, enough = search
    singles, width, work = screen.blocks, points.shape[1], 0
    screened, mismatch = len(singles) > 0, screen.factor * screen.factor / 2
    stack, reduced = np.empty(DEPTH, np.int64), np.empty(BLOCK)
    active, near = np.empty(group, np.int64), np.empty(group, np.int64)
    asked, squares = np.zeros((AT_ONCE, width + 1), np.float32), np.empty(AT_ONCE)
    while start < stop and work < WORK:
        left = min(group, stop - start)
        for place in range(left):
            active[place] = start + place
        top = outwards(first, right, homes[start + left // 2], stack)
        start += left
        while top and left:
            top -= 1
            node, reaching = stack[top], 0
            small = last[node] - first[node] <= (_SCREENED_LEAVES if screened else 1)
            for place in range(left):
                query = active[place]
                work += 4 * width + 16
                if box_distance(norm, low, high, node, points, rows[query]) <= keys[query, 0]:
                    near[reaching], reaching = query, reaching + 1
                    if not small:
                        break
            if reaching and not small:
                stack[top], stack[top + 1] = right[node], node + 1
                top += 2
                continue
            for begin in range(0, reaching, AT_ONCE):
                count = min(AT_ONCE, reaching - begin)
                waiting = (1 << count) - 1
                for place in range(count if screened else 0):
                    query = near[begin + place]
                    squares[place] = write_query(screen, points, rows[query], asked, place)
                    asked[place, width] = threshold(screen, squares[place], keys[query, 0])
                for leaf in range(first[node], last[node]):
                    passed = waiting
                    if screened and waiting:
                        passed &= passing(singles, leaf, asked, 0, width - norm.labels, mismatch)
                        work += 8 * width
                    for place in range(count if passed else 0):
                        if not passed >> place & 1:
                            continue
                        query = near[begin + place]
                        measure(norm, blocks, leaf, points, rows[query], reduced)
                        work += BLOCK * width
                        if not within_count(reduced, keys[query, 0]):
                            continue
                        if len(weights):
                            _weigh(order, leaf, reduced, keys, found, weights, totals, query)
                            settled = totals[query] >= enough
                        else:
                            work += _keep_nearest(order, leaf, reduced, keys, found, query)
                            settled = keys[query, 0] == 0
                        if settled:
                            waiting &= ~(1 << place)
                            keys[query, 0] = _DONE
                        elif screened:
                            asked[place, width] = threshold(screen, squares[place], keys[query, 0])
            if reaching:
                kept = 0
                for place in range(left):
                    active[kept] = active[place]
                    kept += int(keys[active[place], 0] != _DONE)
                left = kept
    return start


@inline_kernel
def _weigh(
    order: Ints,
    leaf: int,
    reduced: Floats,
    keys: Floats,
    found: Ints,
    weights: Floats,
    totals: Floats,
    query: int,
) -> None:
    limit, total, one = keys[query, 0], totals[query], 0
    for place in range(BLOCK):
        total += weights[leaf * BLOCK + place] * (reduced[place] <= limit)
        one = max(one, place * (reduced[place] <= limit))
    totals[query], found[query, 0] = total, order[leaf * BLOCK + one]


@inline_kernel
def _keep_nearest(
    order: Ints, leaf: int, reduced: Floats, keys: Floats, found: Ints, query: int
) -> int:
    """Gives the work done."""
    work = 0
    for place in range(BLOCK):
        if reduced[place] < keys[query, 0]:
            replace_largest(keys, found, query, reduced[place], order[leaf * BLOCK + place])
            work += 100
    return work
