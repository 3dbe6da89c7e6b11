"""Finished trees, as parallel arrays over the nodes of them all."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.compute.kernels import kernel
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.methods.trees.binning.kernels import Bytes
from algorithms.methods.trees.boosting.kernels import (
    CHILD,
    CURVATURE,
    FEATURE,
    RESIDUAL,
    STEP,
    WEIGHT,
)

Grown: TypeAlias = tuple[Ints, Floats, Bytes]
"""The links, sums and sides of one tree, as the grower leaves them."""


class Trees(Record):
    """Tree t has the nodes from `starts[t]` to `starts[t + 1]`, in the order of their birth, and
    adds to the outcome t % outcomes.

    `child` counts from the tree's root, and is 0 in a leaf. A row goes to that child, or to the
    next node if the bit of its bin of `feature` is set in `sides`. A leaf adds its `step`.
    `weight`, `residual` and `curvature` are sums over the training rows in a node.
    """

    kind: ClassVar[str] = "boosted-trees"
    starts: Ints
    feature: Ints
    child: Ints
    sides: Bytes
    step: Floats
    weight: Floats
    residual: Floats
    curvature: Floats

    @model_validator(mode="after")
    def _safe_to_walk(self) -> Self:
        size, starts = self.child.size, self.starts
        forms: list[tuple[np.ndarray, tuple[int, ...], type]] = [(self.sides, (size, 32), np.uint8)]
        forms += [(starts, (starts.size,), np.int64)]
        forms += [(array, (size,), np.int64) for array in (self.feature, self.child)]
        real = self.step, self.weight, self.residual, self.curvature
        forms += [(array, (size,), np.float64) for array in real]
        if any(array.shape != shape or array.dtype != dtype for array, shape, dtype in forms):
            raise ValueError("shapes")
        sizes = np.diff(starts)
        if not len(sizes) or starts[0] != 0 or starts[-1] != size or sizes.min() < 1:
            raise ValueError("starts")
        own, end = np.arange(size) - np.repeat(starts[:-1], sizes), np.repeat(sizes, sizes)
        sound = (self.child == 0) | ((own < self.child) & (self.child < end - 1))
        if not sound.all() or self.feature.min() < 0:
            raise ValueError("structure")
        return self

    @staticmethod
    def of(grown: Sequence[Grown]) -> Trees:
        links, sums, sides = (np.concatenate(part) for part in zip(*grown, strict=True))
        return Trees(
            starts=np.cumsum([0, *(len(tree[0]) for tree in grown)]),
            feature=links[:, FEATURE].copy(),
            child=links[:, CHILD].copy(),
            sides=sides,
            step=sums[:, STEP].copy(),
            weight=sums[:, WEIGHT].copy(),
            residual=sums[:, RESIDUAL].copy(),
            curvature=sums[:, CURVATURE].copy(),
        )

    @property
    def count(self) -> int:
        return len(self.starts) - 1

    def nodes(self, tree: int) -> slice:
        return slice(int(self.starts[tree]), int(self.starts[tree + 1]))

    def goes_second(self, node: int) -> Bools:
        """For each of the 256 bins, whether its rows go to the node's second child."""
        return np.unpackbits(self.sides[node], bitorder="little").astype(np.bool_)

    def add(self, trees: range, bins: Bytes, scores: Floats) -> None:
        """Add some trees' steps to `scores` (outcomes × rows). `bins` are as `binned` gives."""
        starts, feature, child, sides, step = self._walked
        add_trees(starts, feature, child, sides, step, trees.start, trees.stop, bins, scores)

    def gains(self, penalty: float) -> Floats:
        """Each split's R²/(H + λ) summed over its children, less its own. A leaf has 0."""
        worth = self.residual**2 / (self.curvature + penalty)
        first = self.child + np.repeat(self.starts[:-1], np.diff(self.starts))
        second = np.minimum(first + 1, len(worth) - 1)
        return np.where(self.child > 0, worth[first] + worth[second] - worth, 0.0)

    @cached_property
    def _walked(self) -> list[np.ndarray]:
        """In the one form that the kernel is compiled for; a project file's are read-only."""
        arrays = self.starts, self.feature, self.child, self.sides, self.step
        return [np.require(array, requirements=["C", "W"]) for array in arrays]


@kernel
def add_trees(
    starts: Ints,
    feature: Ints,
    child: Ints,
    sides: Bytes,
    step: Floats,
    first: int,
    last: int,
    bins: Bytes,
    scores: Floats,
) -> None:
    """A block of rows goes down a tree together, a level at a time, with no jump that depends on
    a row. Those that have reached a leaf drop out of `moving`."""
    reached, moving = np.empty(512, np.uint64), np.empty(512, np.uint64)
    for top in range(0, scores.shape[1], 512):
        size, offset = min(512, scores.shape[1] - top), np.uint64(top)
        for tree in range(first, last):
            outcome, root = tree % len(scores), np.uint64(starts[tree])
            layer, out = bins[outcome % len(bins)], scores[outcome, top:]
            for row in range(size):
                reached[row], moving[row] = root, row
            count = np.uint64(size * (child[root] > 0))
            while count:
                waiting, count = count, np.uint64(0)
                for place in range(waiting):
                    at = moving[place]
                    node = reached[at]
                    found = np.uint64(layer[np.uint64(feature[node]), offset + at])
                    side = np.uint64(sides[node, found >> np.uint64(3)]) >> (found & np.uint64(7))
                    node = root + np.uint64(child[node]) + (side & np.uint64(1))
                    reached[at], moving[count] = node, at
                    count += np.uint64(child[node] > 0)
            for row in range(size):
                out[row] += step[reached[row]]
