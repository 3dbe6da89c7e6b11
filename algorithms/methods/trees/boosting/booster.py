"""Boosting under way on one set of rows: their scores so far, and the next round's trees."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.methods.trees.binning.features import BINS, Feature, binned, binning
from algorithms.methods.trees.binning.kernels import Bytes
from algorithms.methods.trees.boosting import kernels, losses
from algorithms.methods.trees.boosting.kernels import (
    CHILD,
    FEATURE,
    STEP,
    Bins,
    Nodes,
    Rules,
)
from algorithms.methods.trees.boosting.trees import Grown, add_trees

_SHARD_ROWS = 25_000
_MOST_SHARDS = 16
_BRIEF_ROUND = 40_000_000
"""Cells times outcomes, in a round that takes about 100 ms."""


class Booster:
    """`table` has only rows to learn from, and a numeric target of a size that can be squared."""

    def __init__(
        self, table: Table, features: tuple[Feature, ...], bins: Bytes, rules: Rules, seed: int
    ) -> None:
        self.features, self.rules = features, rules
        self.classes, self.weights = len(table.y.labels), table.weights.copy()
        self.outcomes = losses.outcomes_of(table.y.values, self.classes)
        self.start = losses.first_scores(self.outcomes, self.weights, self.classes)
        self.scores = np.repeat(self.start[:, None], table.rows, axis=1)
        self._pairs = np.empty((*self.scores.shape, 2))
        self._random = np.random.default_rng(seed)
        starts = np.cumsum([0, *(feature.size for feature in features)]).astype(np.uint32)
        ordered = np.array([feature.ordered for feature in features])
        self._bins = [Bins(layer.T.copy(), layer, starts, ordered, self.weights) for layer in bins]
        shards = 2 ** int(np.log2(np.clip(table.rows // _SHARD_ROWS, 1, _MOST_SHARDS)))
        self._edges = np.arange(shards + 1) * table.rows // shards
        self._idle: list[tuple[Nodes, Floats]] = []

    @staticmethod
    def of(table: Table, rules: Rules, seed: int) -> Steps[Booster]:
        return Booster(table, *(yield from training_bins(table, seed)), rules, seed)

    def round(self) -> Steps[list[Grown]]:
        """Fit a tree to each outcome's residuals, and add it to the scores."""
        pool.each(self._fill_pairs, range(len(self._edges) - 1))
        seeds = self._random.integers(0, 2**63, len(self.scores)).tolist()
        jobs = [self._tree(outcome, seed) for outcome, seed in enumerate(seeds)]
        cells = self._bins[0].by_row.size
        if cells * len(jobs) < _BRIEF_ROUND // 1000:
            return list(map(finish, jobs))
        if cells * len(jobs) < _BRIEF_ROUND:
            return pool.each(finish, jobs)
        if len(jobs) >= 4 * pool.workers() or len(self._edges) <= 2:
            return (yield from pool.together(jobs))
        grown = []
        for job in jobs:
            grown.append((yield from job))
        return grown

    def _fill_pairs(self, shard: int) -> None:
        start, stop = self._edges[shard : shard + 2]
        losses.fill_pairs(
            self.scores, self.outcomes, self.weights, self.classes, start, stop, self._pairs
        )

    def _tree(self, outcome: int, seed: int) -> Steps[Grown]:
        bins, pairs = self._bins[outcome % len(self._bins)], self._pairs[outcome]
        try:
            nodes, parts = self._idle.pop()
        except IndexError:
            nodes, parts = self._workspace()
        nodes.state[1] = seed
        if len(parts) == 1 and bins.by_row.size < _BRIEF_ROUND:
            kernels.grow_alone(bins, pairs, self.rules, nodes, parts, self.scores[outcome])
        else:
            yield from self._by_shards(bins, outcome, nodes, parts)
        size = nodes.state[0]
        grown = (
            nodes.links[:size, : CHILD + 1].copy(),
            nodes.sums[:size, : STEP + 1].copy(),
            nodes.sides[:size].copy(),
        )
        self._idle.append((nodes, parts))
        return grown

    def _by_shards(self, bins: Bins, outcome: int, nodes: Nodes, parts: Floats) -> Steps[None]:
        pairs, shards = self._pairs[outcome], range(len(parts))

        def count(node: int, shard: int) -> float:
            return kernels.count_shard(bins, pairs, nodes, node, shard, parts[shard])

        def add(shard: int) -> Floats:
            return kernels.add_steps(nodes, shard, self.weights, self.scores[outcome])

        squares = sum(pool.each(partial(count, -1), shards))
        node = -1
        while (node := kernels.advance(bins, pairs, self.rules, nodes, node, parts, squares)) >= 0:
            yield Step()
            pool.each(partial(count, node), shards)
        kernels.close_tree(nodes, np.sum(pool.each(add, shards), axis=0))

    def _workspace(self) -> tuple[Nodes, Floats]:
        size, rows, shards = 2 * self.rules.leaves - 1, len(self.weights), len(self._edges) - 1
        cells = 2 * int(self._bins[0].starts[-1])
        spans = np.zeros((size, shards, 2), np.int64)
        spans[0] = np.column_stack([self._edges[:-1], self._edges[1:]])
        nodes = Nodes(
            links=np.zeros((size, 3), np.int64),
            sums=np.zeros((size, 7)),
            sides=np.zeros((size, 32), np.uint8),
            spans=spans,
            rows=np.empty(rows, np.uint32),
            spare=np.empty(rows, np.uint32),
            pages=np.empty((self.rules.leaves, cells)),
            state=np.zeros(2, np.int64),
            keys=np.empty(BINS),
            queue=np.empty(BINS, np.int64),
        )
        return nodes, np.empty((shards, cells))


class Watched:
    """Rows that a booster does not learn from, scored after each of its rounds."""

    def __init__(self, booster: Booster, rows: Table) -> None:
        self.booster, self.weights = booster, rows.weights.copy()
        self._bins = binned(booster.features, rows.inputs, len(booster.start))
        self._outcomes = losses.outcomes_of(rows.y.values, booster.classes)
        self.scores = np.repeat(booster.start[:, None], rows.rows, axis=1)

    def add(self, grown: Sequence[Grown]) -> None:
        links, sums, sides = (np.concatenate(part) for part in zip(*grown, strict=True))
        starts = np.array([0, *accumulate(len(tree[0]) for tree in grown)])
        nodes = links[:, FEATURE].copy(), links[:, CHILD].copy(), sides, sums[:, STEP].copy()
        add_trees(starts, *nodes, 0, len(grown), self._bins, self.scores)

    @property
    def loss(self) -> float:
        """Their weighted total."""
        return losses.total_loss(self.scores, self._outcomes, self.weights, self.booster.classes)


def training_bins(table: Table, seed: int) -> Steps[tuple[tuple[Feature, ...], Bytes]]:
    outcomes = losses.outcomes_of(table.y.values, len(table.y.labels))
    return binning(table, outcomes, table.weights.copy(), seed)
