"""The trees of a forest on a large table, grown from histograms of coded columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute.pacing import paced
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats
from algorithms.core.text import Text
from algorithms.methods.trees.binning.features import quantile_cuts
from algorithms.methods.trees.engine.nodes import MAX_CELLS
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.shape import Shape, rearranged, runs
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.forest import kernels
from algorithms.methods.trees.forest.kernels import CODES, UNKNOWN, Coded, Growing
from algorithms.report.blocks import Report

EXACT_ROWS = 50_000


def suits(training: Training) -> bool:
    """Whether a table is large enough for histograms, and its labels fit their codes."""
    rows, columns = training.table.rows, training.columns
    fits = all(len(column.labels) < (CODES if column.ordered else UNKNOWN) for column in columns)
    return fits and rows > EXACT_ROWS and 0 < rows * len(columns) <= MAX_CELLS


def coding(training: Training, policy: Policy) -> Steps[Coded]:
    rows = training.table.rows
    codes = np.empty((rows, len(training.columns)), np.uint16)

    def code(place: int) -> Floats:
        values = training.columns[place].values
        if policy.labels[place]:
            codes[:, place] = np.fmin(values, UNKNOWN)
            return np.empty(0)
        cuts, own = _cuts(values), np.empty(rows, np.uint16)
        padding = np.full(2 ** len(cuts).bit_length() - len(cuts), np.inf)
        kernels.find_codes(values, np.append(cuts, padding), own)
        codes[:, place] = own
        return cuts

    cuts = yield from paced(code, range(len(training.columns)))
    return Coded(codes, np.concatenate(cuts), np.cumsum([0, *map(len, cuts)]))


def _cuts(values: Floats) -> Floats:
    """Quantiles, of which those in the tails are repeated most. Bins of equal width in the codes
    are then narrow at both ends, where a rare class or an extreme target tends to lie."""
    cuts = quantile_cuts(values, CODES // 2)
    if len(cuts) < kernels.BINS:
        return cuts
    shares = (1 - np.cos(np.linspace(0, np.pi, CODES - 1))) / 2
    return np.asarray(cuts[np.rint(shares * (len(cuts) - 1)).astype(np.int64)])


def grown(coded: Coded, policy: Policy, bag: Training, seed: int) -> Steps[Tree]:
    """A whole tree on the rows that have some weight in `bag`."""
    tree, classes = _planted(bag, seed), bag.data.classes
    most_labels = int(policy.labels.max())
    while tree.counts[kernels.WAITING]:
        tree = tree._replace(
            tests=_with_room(tree.tests, tree.counts[kernels.FLOATS] + 2 * most_labels + 8),
            classes=_with_room(tree.classes, tree.counts[kernels.STORED] + classes),
            class_weights=_with_room(tree.class_weights, tree.counts[kernels.STORED] + classes),
        )
        kernels.grow_some(coded, policy, classes, most_labels, tree)
        yield Step()
    return _level_by_level(tree, bag)


def _planted(bag: Training, seed: int) -> Growing:
    rows = bag.rows
    size = len(rows)
    tree = Growing(
        rows=np.empty((2, size), np.int32),
        weights=np.empty((2, size)),
        targets=np.empty((2, size)),
        lanes=np.empty((kernels.LANES, size), np.uint16),
        labels=np.zeros(size, np.uint16),
        amounts=np.empty(size),
        stack=np.empty((64, 5), np.int64),
        counts=np.array([1, 1, 0, 0], np.int64),
        links=np.empty((2 * size, 5), np.int64),
        figures=np.empty((2 * size, 3)),
        tests=np.empty(2 * size),
        classes=np.empty(size, np.int64),
        class_weights=np.empty(size),
    )
    tree.rows[0], tree.weights[0], tree.targets[0] = rows, bag.weights[rows], bag.data.target[rows]
    tree.stack[0] = 0, 0, size, 0, seed
    return tree


def _with_room(array: np.ndarray, needed: int) -> np.ndarray:
    return array if needed <= len(array) else np.resize(array, 2 * needed)


def _level_by_level(tree: Growing, bag: Training) -> Tree:
    size = int(tree.counts[kernels.NODES])
    first = tree.links[:size, kernels.FIRST_CHILD].copy()
    bare = Shape(first, 2 * (first > 0), np.zeros(size + 1, np.int64), np.empty(0))
    shape, old = rearranged(bare, np.arange(size))
    _, test_at, test_size, class_at, class_size = tree.links.take(old, axis=0).T
    weight, value, error = tree.figures.take(old, axis=0).T
    stored = runs(class_at, class_size)
    return Tree(
        width=len(bag.columns),
        class_count=bag.data.classes,
        first_child=shape.first_child,
        child_count=shape.child_count,
        test_start=np.append(0, np.cumsum(test_size)),
        tests=tree.tests[runs(test_at, test_size)],
        weight=weight.copy(),
        value=value * bag.scale,
        error=error.copy(),
        class_start=np.append(0, np.cumsum(class_size)),
        classes=tree.classes[stored],
        class_weights=tree.class_weights[stored],
    )


@dataclass(frozen=True, eq=False)
class HistogramReasons(GainReasons):
    """The candidates are scored again exactly, which the histograms only came close to."""

    def verdict(self, node: int) -> Report:
        if not self.tree.child_count[node]:
            return super().verdict(node)
        sentence = Text(
            "{name} gave the best split among {bins} bins of each column that this node drew. "
            "The candidates are listed with their exact gains, so their order may differ a little.",
            name=self.training.columns[self.contest(node).winner].name,
            bins=kernels.BINS,
        )
        return (sentence,)
