"""The growth of DBSCAN's clusters. A row leaves the k-d tree once a cluster has claimed it, so
a circle only ever looks at rows that are still free, however crowded the place."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.compute.distances import BLOCK, WORK
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.space.kdtree import DEPTH, Tree, build, within_count
from algorithms.compute.space.norms import Norm, box_distance, measure
from algorithms.compute.space.search import any_within
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Bools, Floats, Ints

_LONG_QUEUE = 1000


@dataclass(frozen=True, eq=False)
class Expansion:
    """`visits` lists the rows as the circle met them; one first taken for noise may come twice.
    `claimed_at` is the visit at which each row joined its cluster, or beyond the last for noise."""

    labels: Ints
    core: Bools
    visits: Ints
    claimed_at: Ints


class _Claims(NamedTuple):
    """`free` counts the unclaimed rows under each node, and `waiting` marks them by slot."""

    free: Ints
    waiting: Bools
    labels: Ints
    claimed_at: Ints
    visits: Ints

    @staticmethod
    def none(tree: Tree) -> _Claims:
        rows = len(tree.order)
        never = np.full(rows, 2 * rows)
        return _Claims(*_all_free(tree), np.full(rows, -1), never, np.empty(2 * rows, np.int64))


def _all_free(tree: Tree) -> tuple[Ints, Bools]:
    free = np.minimum(tree.last * BLOCK, len(tree.order)) - tree.first * BLOCK
    return free, np.arange(len(tree.blocks) * BLOCK) < len(tree.order)


def expand(
    tree: Tree, points: Floats, core: Bools, lonely: Bools, limit: float
) -> Steps[Expansion]:
    """Go through the rows in order, and grow a cluster from each core row that has none.
    `lonely` rows have no neighbour and are not cores, so no cluster will claim them.
    `limit` is the radius as a reduced distance."""
    claims, rows, norm = _Claims.none(tree), len(points), tree.norm
    row = head = tail = clusters = spent = 0
    while row < rows or head < tail:
        row, head, tail, clusters = _expand(
            tree, claims, points, core, limit, row, head, tail, clusters
        )
        yield Step(min(head / rows, 1.0))
        # The last free rows keep many leaves alive, so a tree of them alone soon pays for itself.
        spent += WORK
        if spent > 100 * len(tree.order) * points.shape[1]:
            spent, left = 0, tree.order[((claims.labels < 0) & ~lonely)[tree.order]]
            if not len(left) or not (_long(tail - head, left) or len(left) < 0.6 * len(tree.order)):
                continue
            del tree
            while len(left) and _long(tail - head, left):
                visiting = _visit_queue(claims, points, norm, core, left, limit, head, tail)
                head, (tail, left) = tail, (yield from aside(visiting))
            # A tree needs a row, so with none left it gets one that is not free.
            held = left if len(left) else claims.visits[:1]
            tree = yield from aside(build(points, norm, held))
            claims = _Claims(*_all_free(tree), claims.labels, claims.claimed_at, claims.visits)
            claims.free[0] = len(left)
    return Expansion(claims.labels, core, claims.visits[:tail], claims.claimed_at)


def _long(queued: int, free: Ints) -> bool:
    return queued > max(len(free) / 8, _LONG_QUEUE)


def _visit_queue(
    claims: _Claims,
    points: Floats,
    norm: Norm,
    core: Bools,
    free: Ints,
    limit: float,
    head: int,
    tail: int,
) -> Steps[tuple[int, Ints]]:
    """Visit a long queue all at once, from the other side: each free row looks for one queued core
    and stops there. Gives the new end of the queue, and the rows that are still free."""
    queue = claims.visits[head:tail]
    if not core[queue].any():
        return tail, free
    tree = yield from build(points, norm, queue[core[queue]])
    claimers = yield from any_within(tree, points, free, limit)
    visit_of = np.empty(len(points), np.int64)
    visit_of[queue] = np.arange(head, tail)
    taken, claimers = free[claimers >= 0], claimers[claimers >= 0]
    claims.labels[taken], claims.claimed_at[taken] = claims.labels[claimers], visit_of[claimers]
    claims.visits[tail : tail + len(taken)] = taken
    return tail + len(taken), free[claims.labels[free] < 0]


def reached(tree: Tree, batches: Iterable[tuple[Floats, Ints]], limit: float) -> Steps[Ints]:
    """For the tree's rows, the cluster of the first core within the radius, or -1. Each batch
    holds some cores and their clusters."""
    claims = _Claims.none(tree)
    for cores, clusters in batches:
        done = 0
        while done < len(cores):
            done = _reach(tree, claims, cores, clusters, limit, done)
            yield Step()
    return claims.labels


@kernel
def _expand(
    tree: Tree,
    claims: _Claims,
    points: Floats,
    core: Bools,
    limit: float,
    row: int,
    head: int,
    tail: int,
    clusters: int,
) -> tuple[int, int, int, int]:
    labels, visits = claims.labels, claims.visits
    stack, reduced, work = np.empty(DEPTH, np.int64), np.empty(BLOCK), 0
    while work < WORK:
        if head == tail:
            while row < len(points) and labels[row] >= 0:
                row += 1
            if row == len(points):
                break
            visits[tail] = row
            clusters += int(core[row])
            row, tail = row + 1, tail + 1
        if tail - head > _LONG_QUEUE:
            # The newest row lies beside free ones; claiming those early shrinks the tree sooner.
            visits[head], visits[tail - 1] = visits[tail - 1], visits[head]
        visited = visits[head]
        if core[visited]:
            tail, cost = _claim(
                tree, claims, points, visited, limit, clusters - 1, head, tail, stack, reduced
            )
            work += cost
        head, work = head + 1, work + 10
    return row, head, tail, clusters


@kernel
def _reach(
    tree: Tree, claims: _Claims, cores: Floats, clusters: Ints, limit: float, start: int
) -> int:
    stack, reduced, work = np.empty(DEPTH, np.int64), np.empty(BLOCK), 0
    for row in range(start, len(cores)):
        work += _claim(tree, claims, cores, row, limit, clusters[row], -1, 0, stack, reduced)[1]
        if work > WORK:
            return row + 1
    return len(cores)


@inline_kernel
def _claim(
    tree: Tree,
    claims: _Claims,
    points: Floats,
    row: int,
    limit: float,
    cluster: int,
    visit: int,
    tail: int,
    stack: Ints,
    reduced: Floats,
) -> tuple[int, int]:
    """Claim the free rows within reach of `points[row]`, and queue them for a visit.
    Gives the new end of the queue and the work done."""
    order, blocks, low, high, first, _, right, parent, norm = tree
    free, waiting, labels, claimed_at, visits = claims
    stack[0], top, work = 0, 1, 0
    while top:
        top -= 1
        node = stack[top]
        work += 8 * points.shape[1] + 32
        if not free[node] or box_distance(norm, low, high, node, points, row) > limit:
            continue
        if right[node]:
            stack[top], stack[top + 1] = right[node], node + 1
            top += 2
            continue
        measure(norm, blocks, first[node], points, row, reduced)
        taken = 0
        for place in range(BLOCK if within_count(reduced, limit) else 0):
            slot = first[node] * BLOCK + place
            if waiting[slot] & (reduced[place] <= limit):
                waiting[slot], taken = False, taken + 1
                other = order[slot]
                labels[other], claimed_at[other] = cluster, visit
                # A cluster's first row claims itself, and is already in the queue.
                if visit < 0 or other != row:
                    visits[tail] = other
                    tail += 1
        while taken and node >= 0:
            free[node] -= taken
            node = parent[node]
    return tail, work
