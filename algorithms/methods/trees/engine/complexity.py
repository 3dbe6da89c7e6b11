"""Cost-complexity pruning (Breiman et al., 1984): the nested trees that trade error against size.

A node's complexity is found in one pass from the leaves up, as rpart does it: a child that is a
weaker link than its parent counts as already cut. Cutting one weakest link at a time would now and
then join two neighbouring trees of this sequence into one step.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.pruning import least_above
from algorithms.methods.trees.engine.shape import Shape
from algorithms.methods.trees.engine.tree import Tree


@dataclass(frozen=True, eq=False)
class Links:
    """A split survives while its `complexity` is above the price asked, a share of the root's
    error. At the moment it is cut, its branch has `splits` splits and an error of `below`."""

    tree: Tree
    complexity: Floats
    below: Floats
    splits: Floats

    @staticmethod
    def of(tree: Tree) -> Links:
        saved, below, splits = _weigh(tree.shape, tree.error.copy())
        shares = np.maximum(saved / (tree.error[0] or 1.0), 0.0)
        # Rounded, so that links which are equally weak go together.
        mantissas, exponents = np.frexp(np.where(shares > 1e-14, shares, 0.0))
        shares = np.ldexp(mantissas.round(10), exponents)
        return Links(tree, least_above(tree.shape, shares), below, splits)

    def prices(self) -> Floats:
        """The least price that gives each tree of the sequence, from the root alone down to 0."""
        return np.union1d(self.complexity, [0.0])[::-1].copy()

    def cuts(self, price: float) -> Ints:
        """The nodes cut at this price, weakest first."""
        own, above = self.complexity, self._above()
        nodes = np.flatnonzero((self.tree.child_count > 0) & (own <= price) & (own < above))
        return nodes[np.argsort(own[nodes], kind="stable")]

    def over_leaves(self, amounts: Floats, prices: Floats) -> Floats:
        """The sum of the nodes' `amounts` over the leaves of the tree at each falling price."""
        first = np.searchsorted(-prices, -self._above(), "right")
        beyond = np.searchsorted(-prices, -self.complexity, "right")
        size = len(prices) + 1
        changes = np.bincount(first, amounts, size) - np.bincount(beyond, amounts, size)
        return np.maximum(np.cumsum(changes)[:-1], 0.0)

    def _above(self) -> Floats:
        return np.append(np.inf, self.complexity[self.tree.parents[1:]])


@kernel
def _weigh(shape: Shape, errors: Floats) -> tuple[Floats, Floats, Floats]:
    """For each node's branch: the error saved by each split, the error left, and the splits."""
    size = len(errors)
    saved, below, splits = np.zeros(size), errors.copy(), np.zeros(size)
    cut = np.zeros(size, np.bool_)
    for node in range(size - 1, -1, -1):
        first, count = shape.first_child[node], shape.child_count[node]
        while count:
            below[node], splits[node], weakest = 0.0, 1.0, -1
            for child in range(first, first + count):
                below[node] += errors[child] if cut[child] else below[child]
                splits[node] += 0.0 if cut[child] else splits[child]
                if (
                    splits[child]
                    and not cut[child]
                    and (weakest < 0 or saved[child] < saved[weakest])
                ):
                    weakest = child
            saved[node] = (errors[node] - below[node]) / splits[node]
            if weakest < 0 or saved[weakest] >= saved[node]:
                break
            cut[weakest] = True
    return saved, below, splits
