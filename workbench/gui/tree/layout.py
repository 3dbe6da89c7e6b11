"""Where the nodes of a tree go, free of Qt and of recursion.

Positions run *across* a level and *along* the depth. Each node owns a slot on its level that holds
its branch label, its box and its fold tag, and slots never overlap.

`packed` is Reingold and Tilford's tidy layout (1981), for any number of children and any widths.
`spread` gives each leaf a lane of its own: wider, but a few array passes at any size.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.core.record import Bools, Floats, Ints
from algorithms.report.hierarchy import Hierarchy

PACKED_AT_MOST = 2_500
_WALKED_AT_MOST = 300
MARGIN = 10.0
_GAP = 8.0
_LINK = 34.0
_STUB = 6.0


@dataclass(frozen=True, eq=False)
class Layout:
    """The shown nodes in rising order, with one row for each in every array.

    Rectangles are left, top, width and height. `parents` are places in `nodes`. The branch into a
    node bends between the two `bends`, which are positions along the depth.
    """

    nodes: Ints
    parents: Ints
    boxes: Floats
    labels: Floats
    tags: Floats
    bends: Floats
    size: tuple[float, float]
    sideways: bool

    @cached_property
    def centres(self) -> Floats:
        return self.boxes[:, :2] + self.boxes[:, 2:] / 2

    def place(self, node: int) -> int | None:
        place = int(np.searchsorted(self.nodes, node))
        return place if place < len(self.nodes) and self.nodes[place] == node else None


def shown_nodes(tree: Hierarchy, folded: Bools) -> Ints:
    """A walk while few are shown, so that opening a huge tree does not pass over all of it."""
    nodes = [0]
    for node in nodes:
        if not folded[node]:
            nodes.extend(tree.children(node))
        if len(nodes) > _WALKED_AT_MOST:
            break
    else:
        return np.sort(nodes)
    under_fold = tree.sum_from_root(folded) > folded
    return np.flatnonzero(tree.attached & ~under_fold)


def lay_out(
    tree: Hierarchy, nodes: Ints, boxes: Floats, labels: Floats, tags: Floats, sideways: bool
) -> Layout:
    """Place `nodes`, given the width and height of each one's box, branch label and fold tag."""
    across, along = (1, 0) if sideways else (0, 1)
    parents = np.searchsorted(nodes, tree.parents[nodes])
    breadths = np.maximum.reduce([boxes[:, across], labels[:, across], tags[:, across]]) + _GAP
    if len(nodes) <= PACKED_AT_MOST:
        middles = packed(parents, breadths)
    else:
        middles = spread(tree, nodes) * breadths.max()
    middles += MARGIN - (middles - breadths / 2).min()

    depths = tree.depths[nodes]

    def by_level(amounts: Floats) -> Floats:
        most = np.zeros(depths.max() + 1)
        np.maximum.at(most, depths, amounts)
        return most

    leads = by_level(labels[:, along] + _STUB * (labels[:, along] > 0))
    bodies = by_level(boxes[:, along])
    # A wide fan needs a longer drop, or its branches merge into one flat line.
    links = _LINK + np.minimum(by_level(np.abs(middles - middles[parents])) / 25, 60)
    tails = np.maximum(np.roll(links, -1), by_level(boxes[:, along] + tags[:, along]) - bodies + 2)
    lengths = leads + bodies + tails
    starts = MARGIN + np.cumsum(lengths) - lengths
    box_starts = (starts + leads)[depths]
    box_ends = box_starts + boxes[:, along]

    def rectangles(sizes: Floats, start: Floats) -> Floats:
        corners = np.empty_like(sizes)
        corners[:, across], corners[:, along] = middles - sizes[:, across] / 2, start
        return np.hstack([corners, sizes])

    breadth = float((middles + breadths / 2).max()) + MARGIN
    length = float((box_ends + tags[:, along]).max()) + MARGIN
    return Layout(
        nodes,
        parents,
        rectangles(boxes, box_starts),
        rectangles(labels, box_starts - _STUB - labels[:, along]),
        rectangles(tags, box_ends),
        np.column_stack([(starts - np.roll(tails, 1))[depths], starts[depths]]),
        (length, breadth) if sideways else (breadth, length),
        sideways,
    )


class _Contour:
    """One side of a branch, level by level. The deepest level comes first, so that a parent is
    an append, and `shift` moves all levels at once."""

    __slots__ = ("levels", "shift")

    def __init__(self) -> None:
        self.levels: list[float] = []
        self.shift = 0.0

    def cover(self, behind: _Contour) -> _Contour:
        """This side, continued by the other wherever that reaches deeper."""
        if len(self.levels) >= len(behind.levels):
            return self
        moved = self.shift - behind.shift
        behind.levels[-len(self.levels) :] = [edge + moved for edge in self.levels]
        return behind


def packed(parents: Ints, breadths: Floats) -> Floats:
    """Push each branch against its elder siblings, and centre each parent over its children."""
    above, halves = parents.tolist(), (breadths / 2).tolist()
    children: list[list[int]] = [[] for _ in above]
    for node in range(1, len(above)):
        children[above[node]].append(node)

    offsets = [0.0] * len(above)
    sides: dict[int, tuple[_Contour, _Contour]] = {}
    for node in reversed(range(len(above))):
        family = children[node]
        left, right = sides.pop(family[0]) if family else (_Contour(), _Contour())
        for child in family[1:]:
            near, far = sides.pop(child)
            facing = zip(reversed(right.levels), reversed(near.levels), strict=False)
            offsets[child] = max(a - b for a, b in facing) + right.shift - near.shift
            near.shift += offsets[child]
            far.shift += offsets[child]
            left, right = left.cover(near), far.cover(right)
        middle = offsets[family[-1]] / 2 if family else 0.0
        for child in family:
            offsets[child] -= middle
        for side, edge in ((left, -halves[node]), (right, halves[node])):
            side.shift -= middle
            side.levels.append(edge - side.shift)
        sides[node] = left, right

    for node in range(1, len(above)):
        offsets[node] += offsets[above[node]]
    return np.array(offsets)


def spread(tree: Hierarchy, nodes: Ints) -> Floats:
    """Positions in lanes. A parent stands at its middle child, so a long chain stays narrow."""
    ends = np.zeros(len(tree.parents), np.bool_)
    ends[nodes] = True
    inner = tree.parents[nodes[1:]]
    ends[inner] = False
    lanes = tree.sum_over_branch(ends)

    before = np.cumsum(lanes) - lanes
    within_parent = np.zeros(len(lanes))
    within_parent[nodes[1:]] = before[nodes[1:]] - before[tree.first_child[inner]]
    starts = tree.sum_from_root(within_parent)

    positions = starts + 0.5
    middle = tree.first_child[inner] + tree.child_count[inner] // 2
    positions[inner] = starts[middle] + lanes[middle] / 2 * (tree.child_count[inner] % 2)
    return positions[nodes]
