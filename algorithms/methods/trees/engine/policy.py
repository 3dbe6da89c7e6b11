"""What makes the one grower ID3, C4.5, C5.0, CART or a tree of a forest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Column
from algorithms.methods.trees.engine.nodes import C45_GAP, Summary, child_seed
from algorithms.methods.trees.engine.training import EPSILON

# Impurity. With a numeric target, SQUARES is the variance; with a class it is Gini's index.
ENTROPY, SQUARES = range(2)
# How a nominal column is split.
EACH_LABEL, ONE_LABEL, TWO_GROUPS, MERGED_GROUPS = range(4)
# Where rows with a missing value go.
EVERY_BRANCH, SURROGATES, BEST_BRANCH = range(3)
# Why a node is a leaf.
GROWS, PURE, SMALL, DEEP, NO_GAIN = range(5)

UNLIMITED = 2**40


class Policy(NamedTuple):
    """`labels` counts each column's labels, and is 0 for a column that is split by cuts.

    `cautious` turns on C4.5's safeguards: the least size of a side, and the rule that a winner has
    at least the average gain. `many_valued` columns stay out of that average. With `charges_cuts`,
    a gain pays for the choice of its threshold.
    With `counts_rows`, a column is cut only if it is known in enough rows
    for both sides, however much they weigh. A node scores `drawn` columns at a time. Up to
    `exhaustive` labels, every division into two groups is tried. Surrogates are found above
    `surrogate_depth`.
    """

    labels: Ints
    costs: Floats
    many_valued: Bools
    drawn: int
    impurity: int = ENTROPY
    by_ratio: bool = False
    cautious: bool = False
    charges_cuts: bool = False
    counts_rows: bool = False
    nominal: int = EACH_LABEL
    missing: int = EVERY_BRANCH
    min_split: float = 0.0
    min_leaf: float = 0.0
    max_depth: int = UNLIMITED
    intervals: int = 2
    exhaustive: int = 12
    surrogate_depth: int = 0

    @staticmethod
    def plain(columns: Sequence[Column], max_depth: int | None, *, order: bool = False) -> Policy:
        """Information gain with no safeguards. With `order`, ordered labels are cut too."""
        labels = [
            max(len(c.labels), 1) if c.labelled and not (order and c.ordered) else 0
            for c in columns
        ]
        count = len(columns)
        return Policy(
            np.array(labels, np.int64),
            np.ones(count),
            np.zeros(count, np.bool_),
            count,
            max_depth=UNLIMITED if max_depth is None else min(max_depth, UNLIMITED),
        )

    @property
    def gap(self) -> float:
        """The least distance between two values that a cut may part."""
        return C45_GAP if self.cautious else 0.0


@kernel
def leaf_reason(policy: Policy, summary: Summary, classes: int, depth: int) -> int:
    """PURE, SMALL or DEEP if the node must stay a leaf, and otherwise GROWS."""
    if summary.error <= 0 or (classes > 0 and summary.error < EPSILON):
        return PURE
    if policy.min_split - summary.weight > EPSILON:
        return SMALL
    return DEEP if depth >= policy.max_depth else GROWS


@kernel
def column_draw(policy: Policy, seed: int) -> Ints:
    """The columns in the order that a node tries them."""
    count = len(policy.labels)
    columns = np.empty(count, np.int64)
    for place in range(count):
        other = child_seed(~seed, place) % (place + 1) if policy.drawn < count else place
        columns[place] = columns[other]
        columns[other] = place
    return columns


@lean_kernel
def plogp(weight: float) -> float:
    """w·log₂w, the term of which entropies in bits are made."""
    return weight * np.log2(weight) if weight >= EPSILON else 0.0


@lean_kernel
def purity(impurity: int, amounts: Floats, weight: float) -> float:
    """Weight times impurity, negated, and up to a term that no split changes. So a split gains
    the purities of its branches less that of their union."""
    total = 0.0
    if impurity == ENTROPY:
        for amount in amounts:
            total += plogp(amount)
        return total - plogp(weight)
    for amount in amounts:
        total += amount * amount
    return total / weight if weight > 0 else 0.0
