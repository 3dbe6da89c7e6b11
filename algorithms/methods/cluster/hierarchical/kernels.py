"""Agglomeration by the nearest-neighbour chain (Murtagh, 1983; Müllner, 2011), with distances
updated by the formula of Lance and Williams (1967). A row's weight is its cluster's first size."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np

from algorithms.compute.distances import (
    WORK,
    in_slices,
)
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.space.metric import (
    effort,
)
from algorithms.compute.space.norms import fill_reduced
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Floats, Ints
from algorithms.core.text import N_
from algorithms.methods.cluster.space import Space

Linkage: TypeAlias = Literal["ward", "average", "complete", "single"]
_WARD, _AVERAGE, _COMPLETE = range(3)
_MEASURING, _MERGING = stages({N_("Measuring the distances"): 3, N_("Merging the clusters"): 7})


@dataclass(frozen=True, eq=False)
class Merges:
    """Nodes below `leaves` are rows; merge m joins `pairs[m]` at `heights[m]` into node
    `leaves` + m. Heights never fall."""

    pairs: Ints
    heights: Floats

    @property
    def leaves(self) -> int:
        return len(self.heights) + 1

    @cached_property
    def sizes(self) -> Ints:
        sizes = [1] * self.leaves
        for left, right in self.pairs.tolist():
            sizes.append(sizes[left] + sizes[right])
        return np.array(sizes)

    @cached_property
    def starts(self) -> Ints:
        """Where each node's rows begin when the leaves are laid out from left to right."""
        starts, sizes = [0] * len(self.sizes), self.sizes.tolist()
        for node, (left, right) in reversed(list(enumerate(self.pairs.tolist(), self.leaves))):
            starts[left], starts[right] = starts[node], starts[node] + sizes[left]
        return np.array(starts)

    def rows(self, node: int) -> Ints:
        places = self.starts[: self.leaves] - self.starts[node]
        return np.flatnonzero((places >= 0) & (places < self.sizes[node]))

    def tops(self, k: int) -> Ints:
        """The nodes that stand when k clusters are left, from left to right."""
        done = self.leaves - k
        nodes = np.setdiff1d(np.arange(self.leaves + done), self.pairs[:done])
        return nodes[np.argsort(self.starts[nodes])]

    def cut(self, k: int) -> Ints:
        """Each row's cluster, numbered from left to right."""
        edges = self.starts[self.tops(k)]
        return np.searchsorted(edges, self.starts[: self.leaves], "right") - 1


def agglomerate(space: Space, linkage: Linkage) -> Steps[Merges]:
    """Merge the two nearest clusters until one is left."""
    points, weights = space.points, space.weights
    rows, rule = len(points), get_args(Linkage).index(linkage)
    # The distance between rows i < j is at `offsets[i] + j`.
    places = np.arange(rows)
    offsets = places * rows - places * (places + 1) // 2 - places - 1
    distances, sizes = np.empty(rows * (rows - 1) // 2), np.array(weights)

    def fill(part: slice) -> None:
        reduced = np.empty((part.stop - part.start, rows - part.start))
        fill_reduced(space.norm, points[part], points[part.start :], reduced)
        given = reduced if linkage == "ward" else space.metric.distances(reduced)
        _store(given, part.start, sizes, rule, offsets, distances)

    cells = rows * (points.shape[1] * effort(space.norm) + 20)
    yield from _MEASURING.run(in_slices(fill, rows, cells))
    pairs, heights = np.empty((rows - 1, 2), np.int64), np.empty(rows - 1)
    standing, chain = np.arange(rows), np.empty(rows, np.int64)
    done = length = 0
    while done < rows - 1:
        done, length = _chain(
            distances, offsets, sizes, rule, standing, chain, pairs, heights, done, length
        )
        # The work that is left falls with the square of the clusters that are left.
        yield _MERGING.part(rows**2 - (rows - done) ** 2, rows**2).step()
    order = np.argsort(heights, kind="stable")
    return Merges(_as_nodes(pairs[order]), heights[order])


@kernel
def _store(
    given: Floats, start: int, sizes: Floats, rule: int, offsets: Ints, distances: Floats
) -> None:
    """`given` holds distances, or for Ward's rule their squares."""
    for row in range(start, start + len(given)):
        for other in range(row + 1, len(sizes)):
            value = given[row - start, other - start]
            if rule == _WARD:
                share = sizes[other] / (sizes[row] + sizes[other])
                value = np.sqrt(value * (2 * sizes[row] * share))
            distances[offsets[row] + other] = value


@inline_kernel
def _between(offsets: Ints, one: int, other: int) -> int:
    return int(offsets[min(one, other)] + max(one, other))


@kernel
def _chain(
    distances: Floats,
    offsets: Ints,
    sizes: Floats,
    rule: int,
    standing: Ints,
    chain: Ints,
    pairs: Ints,
    heights: Floats,
    done: int,
    length: int,
) -> tuple[int, int]:
    """Follow nearest neighbours until two clusters are each other's, and merge them."""
    work = 0
    while done < len(heights) and work < WORK:
        count = len(sizes) - done
        work += 40 * count
        if length == 0:
            chain[0], length = standing[0], 1
        last = chain[length - 1]
        # On a tie the previous link wins, or the chain could run in a circle.
        nearest = chain[length - 2] if length > 1 else standing[int(standing[0] == last)]
        least = distances[_between(offsets, last, nearest)]
        for other in standing[:count]:
            if other != last and distances[_between(offsets, last, other)] < least:
                nearest, least = other, distances[_between(offsets, last, other)]
        if length == 1 or nearest != chain[length - 2]:
            chain[length], length = nearest, length + 1
            continue
        gone, kept, length = min(last, nearest), max(last, nearest), length - 2
        pairs[done, 0], pairs[done, 1], heights[done] = gone, kept, least
        done, left = done + 1, 0
        for place in range(count):
            other = standing[left] = standing[place]
            left += int(other != gone)
            if other != gone and other != kept:
                a, at = distances[_between(offsets, gone, other)], _between(offsets, kept, other)
                distances[at] = _merged(
                    rule, a, distances[at], least, sizes[gone], sizes[kept], sizes[other]
                )
        sizes[kept] += sizes[gone]
    return done, length


@inline_kernel
def _merged(
    rule: int, a: float, b: float, gap: float, size_a: float, size_b: float, size: float
) -> float:
    """The distance to the union of two clusters that lie at a and b, and `gap` apart."""
    if rule == _WARD:
        part = 1.0 / (size_a + size_b + size)
        square = (size + size_a) * part * a * a + (size + size_b) * part * b * b
        return float(np.sqrt(max(square - size * part * gap * gap, 0.0)))
    if rule == _AVERAGE:
        return (size_a * a + size_b * b) / (size_a + size_b)
    return max(a, b) if rule == _COMPLETE else min(a, b)


@kernel
def _as_nodes(pairs: Ints) -> Ints:
    """Turn pairs of rows into the pairs of nodes that hold them, by union–find."""
    above = np.arange(2 * len(pairs) + 1)
    for merge in range(len(pairs)):
        for side in range(2):
            node = pairs[merge, side]
            while above[node] != node:
                above[node] = above[above[node]]
                node = above[node]
            pairs[merge, side] = node
        one, other = pairs[merge, 0], pairs[merge, 1]
        pairs[merge, 0], pairs[merge, 1] = min(one, other), max(one, other)
        above[one] = above[other] = len(pairs) + 1 + merge
    return pairs
