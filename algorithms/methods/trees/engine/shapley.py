"""A grown tree as a game among its columns."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.compute.tree_shapley import Game, add_tree_parts
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.shape import Shape
from algorithms.methods.trees.engine.splits import SPREAD, branch_of
from algorithms.methods.trees.engine.training import EPSILON
from algorithms.methods.trees.engine.tree import Tree, sums_at


def add_parts(tree: Tree, code: int, addresses: Ints, places: Ints, parts: Floats) -> Steps[None]:
    """Add the Shapley values of one class's proportion, or of the number. `places` gives each of
    the tree's columns its place in `parts`. A surrogate acts for the column that is missing."""
    shape, parents, empty = tree.shape, tree.parents, tree.weight < EPSILON
    weight = np.maximum(tree.weight, EPSILON)
    value = tree.value
    if tree.class_count:
        value = sums_at(tree.owners, tree.class_weights * (tree.classes == code), tree.size)
        value /= weight
    place = np.zeros(tree.size, np.int64)
    place[tree.inner] = places[tree.tested]
    cover = np.where(empty, 0.0, weight / weight[parents])
    spread = cover if tree.shares is None else np.where(empty, 0.0, tree.shares)
    # An empty node is a leaf that answers as its parent does.
    children, value = shape.child_count * ~empty, np.where(empty, value[parents], value)
    yield from add_tree_parts(
        Game(shape.first_child, children, place, cover, value),
        lambda rows: _taken(shape, spread, addresses, rows.start, rows.stop),
        parts,
    )


@kernel
def _taken(shape: Shape, spread: Floats, addresses: Ints, start: int, stop: int) -> Floats:
    first_child, child_count, test_start, tests = shape
    taken = np.zeros((stop - start, len(spread)))
    for node in range(len(spread)):
        if not child_count[node]:
            continue
        for row in range(start, stop):
            branch = branch_of(tests, test_start[node], test_start[node + 1], addresses, row)
            if branch != SPREAD:
                taken[row - start, first_child[node] + branch] = 1.0
                continue
            for child in range(first_child[node], first_child[node] + child_count[node]):
                taken[row - start, child] = spread[child]
    return taken
