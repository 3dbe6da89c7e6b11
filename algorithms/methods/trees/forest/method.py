"""Random forests (Breiman, 2001): unpruned trees on bootstrap samples, with columns drawn by node.

The trees' class proportions are averaged, where Breiman counts their votes. A missing value takes
the side that suited the training rows. The trees of a large table are grown from histograms.
"""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract import weka
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Bools, Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Remark, Text
from algorithms.methods.trees.engine.grow import grow
from algorithms.methods.trees.engine.nodes import Node, child_seed, sampled_node, sorted_node
from algorithms.methods.trees.engine.policy import BEST_BRANCH, SQUARES, TWO_GROUPS, Policy
from algorithms.methods.trees.engine.training import Places, Training
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.forest import histograms
from algorithms.methods.trees.forest.kernels import Coded
from algorithms.methods.trees.forest.model import Bootstrapped, Forest, row_losses
from algorithms.methods.trees.method import (
    Member,
    at_end,
    column_notices,
    depth_setting,
    least_sizes,
    weka_count,
)

SCORED_AT_MOST = 20_000
MOST_NODES = 20_000_000  # a little over 2 GB

SORTING, GROWING, SCORING = stages(
    {N_("Sorting the columns"): 2, N_("Growing the trees"): 91, N_("Scoring out of bag"): 7}
)


class RandomForest(Bootstrapped):
    kind = "random-forest"
    title = N_("Random forest")
    about = N_(
        "Averages many trees, each grown on a random sample of the rows and choosing among a few "
        "random columns at every node. Rows that a tree never saw give a free estimate "
        "of the error."
    )
    source = "Breiman, Random forests (2001)"
    suits = N_("Accuracy with no tuning, on almost any table, when nobody has to read the model.")
    order = 14
    schemes = (
        weka.Scheme(
            "weka.classifiers.trees.RandomForest",
            weka.Fixed("P", "100"),
            weka.Value("I", "trees"),
            weka.Value("K", "drawn", {"0": None}),
            weka.Value("M", "min_leaf", read=weka_count),
            weka.Fixed("V", "0.001"),
            weka.Value("S", "seed"),
            weka.Value("depth", "max_depth", {"0": None}),
            weka.Flag("O"),
            weka.Flag("attribute-importance"),
            seed=1,
        ),
    )
    regresses = True

    trees: int = setting(100, N_("Trees"), ge=1, le=2000)
    drawn: int | None = setting(
        None,
        N_("Columns drawn at a node"),
        help=N_(
            "Automatic takes about the square root of their number, or a third for a "
            "numeric target."
        ),
        ge=1,
    )
    min_leaf: int = setting(1, N_("Least rows in a branch"), ge=1, le=10**9)
    max_depth: int | None = depth_setting()

    def fit(self, table: Table) -> Steps[Forest]:
        training = Training.of(table)
        policy, notices = self.policy(training), list(column_notices(training))
        source: Coded | Node
        if binned := histograms.suits(training):
            source = yield from SORTING.quietly(histograms.coding(training, policy))
            least = yield from aside(self._least_split(training, policy, source))
            if least > policy.min_split:
                policy = policy._replace(min_split=least)
                notices.append(
                    Text(
                        "To keep the forest within about {limit} nodes, a node of fewer than "
                        "{least} rows is not split.",
                        limit=MOST_NODES,
                        least=least,
                    )
                )
        else:
            sorting = sorted_node(training, training.rows, training.weights, 0.0)
            source = yield from SORTING.quietly(sorting)
        scored = _scored_rows(training, self.seed)
        jobs = [self._tree(training, policy, source, n, scored) for n in range(self.trees)]
        grown = yield from GROWING.quietly(pool.together(jobs))
        errors = yield from SCORING.quietly(_out_of_bag(training, grown, scored))
        if not len(scored):
            notices.append(
                Remark(
                    "The rows run in time, so no out-of-bag error is given: a row left out lies "
                    "between rows that the tree learned from."
                )
            )
        elif len(scored) < training.table.rows:
            notices.append(
                Remark(
                    "The out-of-bag error is measured on a sample of {count} rows.",
                    count=len(scored),
                )
            )
        forest = Forest(
            method=self,
            schema_table=training.schema(),
            members=tuple(Member.unpruned(tree) for tree, _ in grown),
            errors=errors,
            binned=binned,
            least_split=policy.min_split,
            drawn_at_most=None,
            notices=tuple(notices),
        )
        yield from at_end(forest.replay(training))
        return forest

    def policy(self, training: Training) -> Policy:
        count = len(training.columns)
        usual = max(math.isqrt(count), count.bit_length()) if training.data.classes else count // 3
        return Policy.plain(training.columns, self.max_depth, order=True)._replace(
            drawn=min(self.drawn or max(usual, 1), count),
            impurity=SQUARES,
            nominal=TWO_GROUPS,
            missing=BEST_BRANCH,
            exhaustive=6,
            **least_sizes(2, self.min_leaf),
        )

    def _tree(
        self, training: Training, policy: Policy, source: Coded | Node, number: int, scored: Places
    ) -> Steps[tuple[Tree, Bools]]:
        """A tree, and which of the `scored` rows it did not draw."""
        yield Step()
        bag, seed = self.bag(training, number), child_seed(self.seed, number)
        if isinstance(source, Coded):
            tree = yield from histograms.grown(source, policy, bag, seed)
        else:
            root = [(yield from aside(sampled_node(source, bag.weights, seed)))]
            tree = yield from aside(counted((yield from grow(training.data, policy, root)), bag))
        return tree, bag.weights[scored] == 0

    def _least_split(self, training: Training, policy: Policy, coded: Coded) -> Steps[float]:
        """The least weight to split at which the forest keeps to its nodes, judged by one tree."""
        splits = MOST_NODES // (2 * self.trees)
        if training.table.rows <= splits:
            return 0.0
        tree, _ = yield from self._tree(training, policy, coded, 0, np.empty(0, np.int32))
        weights = np.sort(tree.weight[tree.inner])[::-1]
        return float(np.floor(weights[splits]) + 1) if len(weights) > splits else 0.0


def _scored_rows(training: Training, seed: int) -> Places:
    """None of rows that run in time, whose neighbours would give their answers away."""
    units, most = training.table.units, 3_000_000 // max(training.data.classes, 1)
    most = 0 if units is not None and units.in_order else min(SCORED_AT_MOST, most)
    return spread_sample(training.table.rows, most, seed).astype(np.int32)


def _out_of_bag(
    training: Training, grown: list[tuple[Tree, Bools]], scored: Places
) -> Steps[Floats]:
    """The error after each tree, every row judged only by the trees that did not draw it."""
    data = training.data
    sums, voters = np.zeros((len(scored), max(data.classes, 1))), np.zeros(len(scored))
    losses, errors = np.zeros(len(scored)), np.full(len(grown), np.nan)
    weights = training.weights[scored]

    def answers(number: int) -> tuple[int, Ints, Floats]:
        tree, out = grown[number][0], np.flatnonzero(grown[number][1])
        said = np.zeros((len(out), sums.shape[1]))
        tree.add_predictions(data.addresses, scored[out], said)
        return number, out, said

    for some in pool.chunks(len(grown), pool.workers()):
        for number, out, said in pool.each(answers, range(len(grown))[some]):
            sums[out] = said = said + sums.take(out, axis=0)
            voters[out] += 1
            losses[out] = row_losses(training, said / voters[out, np.newaxis], scored[out])
            if voters.any():
                mean = np.average(losses, weights=weights * (voters > 0))
                errors[number] = mean if data.classes else np.sqrt(mean) * training.scale
        yield Step(some.stop / len(grown))
    return errors
