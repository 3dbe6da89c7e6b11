"""A tree to draw, with its labels and explanations computed only for the nodes looked at."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Label

_Reply: TypeAlias = Any  # a `blocks.Reply`, which may hold blocks like these in its turn


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Node 0 is the root, and a node's children are contiguous and come after it.

    `shares[node]` fills the node's bar, one number for each of `names`. `on_node` answers a
    click and `path` gives the nodes that a row id passes through; both run in a worker thread.
    `label` and `edge` (the branch into a node) run while painting, so they must be quick.

    A tree of a number gives each node's mean in `values` instead of `shares`. `faded` marks nodes
    that are drawn as ghosts, such as those that pruning removes. `focus` is kept in view.
    """

    title: Label
    first_child: Ints
    child_count: Ints
    weights: Floats
    label: Callable[[int], Label]
    edge: Callable[[int], Label]
    shares: Floats | None = None
    names: Sequence[Label] = ()
    on_node: Callable[[int], _Reply] | None = None
    path: Callable[[int], Sequence[int]] | None = None
    focus: int | None = None
    values: Floats | None = None
    faded: Bools | None = None

    def __post_init__(self) -> None:
        # A hierarchy is made in a worker, so this spares the window the passes over all nodes.
        _ = self.depths, self.sizes, self.attached

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.child_count[node]))

    def lineage(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        nodes = [node]
        while self.parents[nodes[-1]] >= 0:
            nodes.append(int(self.parents[nodes[-1]]))
        return nodes[::-1]

    @cached_property
    def parents(self) -> Ints:
        """-1 for the root, and for the top of a branch that was cut off but left in the arrays."""
        counts = self.child_count
        owners = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        parents = np.full(len(counts), -1, np.int64)
        parents[self.first_child[owners] + places] = owners
        return parents

    @cached_property
    def depths(self) -> Ints:
        return self.sum_from_root(self.parents >= 0).astype(np.int64)

    @cached_property
    def sizes(self) -> Ints:
        """The number of nodes in each node's branch, itself included."""
        return self.sum_over_branch(np.ones(len(self.parents))).astype(np.int64)

    @cached_property
    def attached(self) -> Bools:
        """Which nodes can be reached from the root."""
        tops = self.parents < 0
        tops[0] = False
        return np.logical_not(self.sum_from_root(tops))

    def sum_from_root(self, amounts: Floats | Bools) -> Floats:
        """For each node, the sum over its ancestors and itself."""
        sums = np.append(amounts, 0.0)
        for ancestors in self._jumps:
            sums += sums[ancestors]
        return sums[:-1]

    def sum_over_branch(self, amounts: Floats | Bools) -> Floats:
        """For each node, the sum over its descendants and itself."""
        sums = np.append(amounts, 0.0)
        for ancestors in self._jumps:
            sums += np.bincount(ancestors, sums, len(sums))
        return sums[:-1]

    @cached_property
    def _jumps(self) -> list[Ints]:
        """Each node's 1st, 2nd, 4th, … ancestor, so a thousand levels take ten array passes.
        One extra node stands for everything above the root."""
        beyond = len(self.parents)
        ancestors = np.append(np.where(self.parents < 0, beyond, self.parents), beyond)
        jumps: list[Ints] = []
        while ancestors.min() < beyond and len(jumps) < beyond.bit_length():
            jumps.append(ancestors)
            ancestors = ancestors[ancestors]
        return jumps
