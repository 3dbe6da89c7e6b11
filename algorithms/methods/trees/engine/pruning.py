"""The log of pruning decisions, from which any stage of the tree can be rebuilt."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.kernels import kernel
from algorithms.contract.steps import Steps
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.methods.trees.engine.shape import LEAF, Shape, rearranged
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree, counted

# What was decided, and the figures logged with it.
COLLAPSED = 0  # errors as a leaf, errors of its leaves
KEPT = 1  # pessimistic errors as a leaf, as it stands and raised; weight; errors
REPLACED = 2  # the same
RAISED = 3  # the same
WEAKEST = 4  # loss as a leaf, loss of its leaves, splits, complexity, the root's loss
TRIMMED = 5  # errors as a leaf, errors of its leaves, splits, errors added so far, errors allowed
HELD_OUT = 6  # held-out error as a leaf, and of its leaves; held-out weight
MODELLED = 7  # RMSE of its own equation, and of its subtree; parameters of each; rows
FIGURES = 5


class PruningLog(Record):
    """In decision n, `nodes[n]` of the grown tree took the test and children of `sources[n]`, or
    became a LEAF."""

    kind: ClassVar[str] = "pruning-log"
    nodes: Ints
    sources: Ints
    decisions: Ints
    figures: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = self.nodes.size
        arrays = (self.nodes, self.sources, self.decisions)
        if any(array.shape != (count,) or array.dtype != np.int64 for array in arrays):
            raise ValueError("shapes")
        if self.figures.shape != (count, FIGURES) or (self.nodes < 0).any():
            raise ValueError("figures")
        if ((self.sources != LEAF) & (self.sources < self.nodes)).any():
            raise ValueError("sources")
        return self

    @staticmethod
    def of(entries: Floats | None = None) -> PruningLog:
        """From rows of node, source, decision and figures."""
        rows = np.empty((0, 3 + FIGURES)) if entries is None else entries
        nodes, sources, decisions = (rows[:, place].astype(np.int64) for place in range(3))
        return PruningLog(
            nodes=nodes, sources=sources, decisions=decisions, figures=rows[:, 3:].copy()
        )

    @staticmethod
    def of_leaves(nodes: Ints, decision: int, *figures: Floats | Ints | float) -> PruningLog:
        """Decisions of one kind, each of which makes its node a leaf."""
        entries = np.zeros((len(nodes), 3 + FIGURES))
        for place, values in enumerate((nodes, LEAF, decision, *figures)):
            entries[:, place] = values
        return PruningLog.of(entries)

    @staticmethod
    def of_verdicts(
        nodes: Ints, cut: Bools, decision: int, *figures: Floats | Ints | float
    ) -> PruningLog:
        """Decisions of one kind, in which the nodes that are `cut` become leaves."""
        log = PruningLog.of_leaves(nodes, decision, *figures)
        return log.changed(sources=np.where(cut, LEAF, nodes))

    def __len__(self) -> int:
        return len(self.nodes)

    def then(self, later: PruningLog) -> PruningLog:
        return PruningLog(
            **{name: np.concatenate([value, getattr(later, name)]) for name, value in self}
        )

    def sources_after(self, count: int, size: int) -> Ints:
        """For each of the `size` grown nodes, whose test it has after `count` decisions."""
        sources = np.arange(size)
        nodes, last = np.unique(self.nodes[:count][::-1], return_index=True)
        sources[nodes] = self.sources[:count][::-1][last]
        return sources

    def stage(self, grown: Tree, training: Training, count: int) -> Steps[tuple[Tree, Ints]]:
        """The tree after `count` decisions, and where each of its nodes stood in the grown tree."""
        sources = self.sources_after(count, grown.size)
        if not (self.decisions[:count] == RAISED).any():
            return grown.cut_back(sources == LEAF)
        shape, places = rearranged(grown.shape, sources)
        return (yield from counted(shape, training)), places


@kernel
def sums_below(shape: Shape, values: Floats) -> Floats:
    """For each node, the sum of `values` over its leaves."""
    sums = np.zeros(len(values))
    for node in range(len(values) - 1, -1, -1):
        if not shape.child_count[node]:
            sums[node] = values[node]
        for branch in range(shape.child_count[node]):
            sums[node] += sums[shape.first_child[node] + branch]
    return sums


@kernel
def least_above(shape: Shape, values: Floats) -> Floats:
    """For each node, the least of `values` from the root down to it."""
    least = values.copy()
    for node in range(len(values)):
        for branch in range(shape.child_count[node]):
            child = shape.first_child[node] + branch
            least[child] = min(least[child], least[node])
    return least
