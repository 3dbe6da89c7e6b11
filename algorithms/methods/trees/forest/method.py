"""Random forests (Breiman, 2001): unpruned trees on bootstrap samples, with columns drawn by node.

The trees' class proportions are averaged, where Breiman counts their votes. A missing value takes
the side that suited the training rows. In a very large table each tree draws 100,000 rows.
"""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract import weka
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Remark, Text
from algorithms.methods.trees.engine.grow import grow
from algorithms.methods.trees.engine.nodes import Node, child_seed, sampled_node, sorted_node
from algorithms.methods.trees.engine.policy import BEST_BRANCH, SQUARES, TWO_GROUPS, Policy
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import counted
from algorithms.methods.trees.forest.model import DRAWN_AT_MOST, Bootstrapped, Forest, row_losses
from algorithms.methods.trees.method import (
    Member,
    at_end,
    column_notices,
    depth_setting,
    least_sizes,
    weka_count,
)

SCORED_AT_MOST = 20_000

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
        policy, rows = self.policy(training), training.rows
        root = yield from SORTING.quietly(sorted_node(training, rows, training.weights, 0.0))
        jobs = [self._tree(training, policy, root, number) for number in range(self.trees)]
        members = yield from GROWING.quietly(pool.together(jobs))
        errors = yield from SCORING.quietly(self._out_of_bag(training, members))
        notices = list(column_notices(training))
        if len(rows) > DRAWN_AT_MOST:
            notices.append(
                Text("Each tree is grown on a sample of {count} rows.", count=DRAWN_AT_MOST)
            )
        if len(rows) > (scored := _most_scored(training)):
            notices.append(
                Remark(
                    "The out-of-bag error is measured on a sample of {count} rows.",
                    count=scored,
                )
            )
        if table.units is not None and table.units.in_order:
            notices.append(
                Text(
                    "Out-of-bag rows lie among the training rows in time, so their error is no "
                    "measure of a forecast. The test on later rows is."
                )
            )
        forest = Forest(
            method=self,
            schema_table=training.schema(),
            members=tuple(members),
            errors=errors,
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

    def _tree(self, training: Training, policy: Policy, root: Node, number: int) -> Steps[Member]:
        yield Step()
        bag = self.bag(training, number)
        sampling = sampled_node(root, bag.weights, child_seed(self.seed, number))
        shape = yield from grow(training.data, policy, [(yield from aside(sampling))])
        return Member.unpruned((yield from aside(counted(shape, bag))))

    def _out_of_bag(self, training: Training, members: list[Member]) -> Steps[Floats]:
        """The error after each tree, every row judged only by the trees that did not draw it."""
        data = training.data
        scored = spread_sample(training.table.rows, _most_scored(training), self.seed).astype(
            np.int32
        )
        sums, voters = np.zeros((len(scored), max(data.classes, 1))), np.zeros(len(scored))
        losses, errors = np.zeros(len(scored)), np.full(len(members), np.nan)
        for number, member in enumerate(members):
            out = self.bag(training, number).weights[scored] == 0
            answers = sums[out]
            member.tree.add_predictions(data.addresses, scored[out], answers)
            sums[out] = answers
            voters += out
            losses[out] = row_losses(training, answers / voters[out, np.newaxis], scored[out])
            if voters.any():
                mean = np.average(losses, weights=training.weights[scored] * (voters > 0))
                errors[number] = mean if data.classes else np.sqrt(mean) * training.scale
            yield Step((number + 1) / len(members))
        return errors


def _most_scored(training: Training) -> int:
    return min(SCORED_AT_MOST, 3_000_000 // max(training.data.classes, 1))
