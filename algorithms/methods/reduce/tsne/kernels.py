"""The forces on a t-SNE map: neighbours pull, and all rows push.

The push uses the tree of Barnes and Hut (1986), as in van der Maaten (2014), with two departures.
The tree is walked once for each leaf rather than each row, which lets the sums vectorise. And
since 1 / (1 + d²) is smooth near 0, a small enough box counts as one body even from close by.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import kernel, reordered_kernel
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.methods.reduce.tsne.affinities import Affinities, Rows

_LEAF = 24
_ANGLE = 0.5
_SMOOTH = 0.25
_TIES_A_PART = 200_000
_X, _Y, _LEFT, _RIGHT, _BOTTOM, _TOP = range(6)
_BEGIN, _END, _NEXT = range(3)


@dataclass(frozen=True, eq=False)
class Forces:
    """`total` is Z, the sum of 1 / (1 + d²) over all ordered pairs."""

    pull: Floats
    push: Floats
    total: float


def forces(places: Floats, ties: Affinities) -> Steps[Forces]:
    rows = len(places)
    order, boxes, links = _tree(places)
    yield Step()
    x, y = places[order, 0], places[order, 1]
    pushes, count = np.empty((rows, 2)), min(2 ** (len(ties.ties) // _TIES_A_PART).bit_length(), 16)

    def share(part: int) -> tuple[Floats, float]:
        pull = np.zeros((rows, 2))
        edges = part * rows // count, (part + 1) * rows // count
        _pull(places, ties.starts, ties.others, ties.ties, *edges, pull)
        return pull, _push(x, y, order, boxes, links, *edges, pushes)

    parts = yield from paced(share, range(count))
    # Each row was also measured against itself, which added 1.
    total = max(sum(total for _, total in parts) - rows, 1e-12)
    return Forces(sum((pull for pull, _ in parts[1:]), parts[0][0]), pushes / total, total)


def divergence(places: Floats, ties: Affinities, total: float) -> float:
    """KL(P ‖ Q) = Σ p ln p + Σ p ln(1 + d²) + ln Z."""
    stretch = partial(_stretch, places, ties.starts, ties.others, ties.ties)
    parts = pool.each(lambda rows: stretch(rows.start, rows.stop), pool.chunks(len(places), 4096))
    return max(2 * sum(parts) + float(np.log(total)) - ties.entropy, 0.0)


@kernel
def _pull(
    places: Floats, starts: Ints, others: Rows, ties: Floats, start: int, stop: int, pull: Floats
) -> None:
    for row in range(start, stop):
        x, y, sum_x, sum_y = places[row, 0], places[row, 1], 0.0, 0.0
        for tie in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            other = others[tie]
            dx, dy = places[other, 0] - x, places[other, 1] - y
            strength = ties[tie] / (1.0 + dx * dx + dy * dy)
            sum_x, sum_y = sum_x + strength * dx, sum_y + strength * dy
            pull[other, 0] -= strength * dx
            pull[other, 1] -= strength * dy
        pull[row, 0] += sum_x
        pull[row, 1] += sum_y


@kernel
def _stretch(
    places: Floats, starts: Ints, others: Rows, ties: Floats, start: int, stop: int
) -> float:
    total = 0.0
    for row in range(start, stop):
        for tie in range(starts[row], starts[row + 1]):
            dx = places[others[tie], 0] - places[row, 0]
            dy = places[others[tie], 1] - places[row, 1]
            total += ties[tie] * np.log(1.0 + dx * dx + dy * dy)
    return total


@reordered_kernel
def _push(
    x: Floats,
    y: Floats,
    order: Ints,
    boxes: Floats,
    links: Ints,
    start: int,
    stop: int,
    push: Floats,
) -> float:
    """For the leaves that begin in this range of slots. Gives their part of Z."""
    body_x, body_y, mass = np.empty(len(x)), np.empty(len(x)), np.empty(len(x))
    total = 0.0
    for leaf in range(len(links)):
        if links[leaf, _NEXT] != leaf + 1 or not start <= links[leaf, _BEGIN] < stop:
            continue
        left, right = boxes[leaf, _LEFT], boxes[leaf, _RIGHT]
        bottom, top = boxes[leaf, _BOTTOM], boxes[leaf, _TOP]
        node = bodies = 0
        while node < len(links):
            mean_x, mean_y = boxes[node, _X], boxes[node, _Y]
            dx = mean_x - min(max(mean_x, left), right)
            dy = mean_y - min(max(mean_y, bottom), top)
            size = max(
                boxes[node, _RIGHT] - boxes[node, _LEFT], boxes[node, _TOP] - boxes[node, _BOTTOM]
            )
            if size * size < _ANGLE**2 * (dx * dx + dy * dy + _SMOOTH):
                body_x[bodies], body_y[bodies] = mean_x, mean_y
                mass[bodies] = links[node, _END] - links[node, _BEGIN]
                node, bodies = links[node, _NEXT], bodies + 1
                continue
            if links[node, _NEXT] == node + 1:
                for slot in range(links[node, _BEGIN], links[node, _END]):
                    body_x[bodies], body_y[bodies], mass[bodies] = x[slot], y[slot], 1.0
                    bodies += 1
            node += 1
        for slot in range(links[leaf, _BEGIN], links[leaf, _END]):
            own_x, own_y, sum_x, sum_y, near = x[slot], y[slot], 0.0, 0.0, 0.0
            for body in range(bodies):
                dx, dy = own_x - body_x[body], own_y - body_y[body]
                closeness = 1.0 / (1.0 + dx * dx + dy * dy)
                weight = mass[body] * closeness
                near += weight
                sum_x += weight * closeness * dx
                sum_y += weight * closeness * dy
            push[order[slot], 0], push[order[slot], 1] = sum_x, sum_y
            total += near
    return total


@kernel
def _tree(places: Floats) -> tuple[Ints, Floats, Ints]:
    """Halve each box across its longer side. Nodes are in preorder; `links` holds a node's range
    of slots in `order` and the next node that is not beneath it."""
    rows = len(places)
    order, boxes, links = (
        np.arange(rows),
        np.empty((2 * rows, 6)),
        np.empty((2 * rows, 3), np.int64),
    )
    ends, waiting, begin, nodes = np.empty(rows + 1, np.int64), 1, 0, 0
    ends[0] = rows
    while waiting:
        end = ends[waiting - 1]
        left, right, bottom, top, sum_x, sum_y = np.inf, -np.inf, np.inf, -np.inf, 0.0, 0.0
        for slot in range(begin, end):
            x, y = places[order[slot], 0], places[order[slot], 1]
            left, right, bottom, top = min(left, x), max(right, x), min(bottom, y), max(top, y)
            sum_x, sum_y = sum_x + x, sum_y + y
        boxes[nodes, _X], boxes[nodes, _Y] = sum_x / (end - begin), sum_y / (end - begin)
        boxes[nodes, _LEFT], boxes[nodes, _RIGHT] = left, right
        boxes[nodes, _BOTTOM], boxes[nodes, _TOP] = bottom, top
        links[nodes, _BEGIN], links[nodes, _END] = begin, end
        nodes += 1
        if end - begin <= _LEAF:
            begin, waiting = end, waiting - 1
            continue
        axis = int(top - bottom > right - left)
        middle, edge = (bottom + top) / 2 if axis else (left + right) / 2, begin
        for slot in range(begin, end):
            row = order[slot]
            order[slot], order[edge] = order[edge], row
            edge += int(places[row, axis] < middle)
        ends[waiting] = edge if begin < edge < end else (begin + end) // 2
        waiting += 1
    for node in range(nodes - 1, -1, -1):
        leaf = links[node, _END] - links[node, _BEGIN] <= _LEAF
        links[node, _NEXT] = node + 1 if leaf else links[links[node + 1, _NEXT], _NEXT]
    return order, boxes[:nodes], links[:nodes]
