"""Exact Shapley values of a boosted model's score."""

from __future__ import annotations

import numpy as np

from algorithms.compute.tree_shapley import Game, add_tree_parts
from algorithms.contract.shapley import Places, no_parts
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.methods.trees.boosting.ensemble import Ensemble


def boosted_parts(model: Ensemble, rows: Table, code: int, places: Places) -> Steps[Floats]:
    """As `Shapley.parts`. The outcome's trees hang from one new root, which sends the whole of a
    row to each of them, so that one walk adds them all up."""
    trees, outcomes = model.trees, len(model.start)
    outcome = code % outcomes
    owner = np.repeat(np.arange(trees.count), np.diff(trees.starts))
    root, own = trees.starts[owner], np.flatnonzero(owner % outcomes == outcome)
    roots, below = own[own == root[own]], own[own != root[own]]
    nodes = np.concatenate([roots, below])
    number = np.zeros(len(owner), np.int64)
    number[nodes] = np.arange(1, len(nodes) + 1)
    first, inner = root + trees.child, trees.child[nodes] > 0
    parents = nodes[inner]
    seconds, firsts = number[first[parents] + 1], number[first[parents]]
    cover = np.ones(len(nodes) + 1)
    cover[firsts] = trees.weight[first[parents]] / trees.weight[parents]
    cover[seconds] = np.maximum(1 - cover[firsts], 0.0)
    of_feature = np.array([places[model.names[each.column]] for each in model.features])
    game = Game(
        first_child=np.append(1, number[first[nodes]]),
        child_count=np.append(len(roots), 2 * inner),
        place=np.append(0, of_feature[trees.feature[nodes]]),
        cover=cover,
        value=np.append(0.0, trees.step[nodes]),
    )
    layers = model.bins(rows)
    bins = layers[outcome % len(layers)]

    def taken(some: slice) -> Floats:
        found = bins[trees.feature[parents], some].T
        second = (trees.sides[parents, found >> 3] >> (found & 7)) & 1
        shares = np.ones((len(found), len(cover)))
        shares[:, firsts], shares[:, seconds] = 1 - second, second
        return shares

    parts = no_parts(rows, places)
    parts[:, 0] = model.start[outcome]
    yield from add_tree_parts(game, taken, parts)
    # Two classes have one outcome: the log-odds of the second.
    return -parts if model.classes == 2 and code == 0 else parts
