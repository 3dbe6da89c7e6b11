"""CHAID (Kass, 1980) and exhaustive CHAID (Biggs, de Ville and Suen, 1991), with SPSS's defaults.

Departures: merged categories are not split again; node sizes shrink with a small table; and more
than 50 categories first go into 50 groups of like ones, while Bonferroni's factor counts them all.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any

from algorithms.contract.steps import Steps, aside, finish, stages
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_
from algorithms.methods.trees.chaid.categories import categorise, merge_all, ranking
from algorithms.methods.trees.chaid.merging import Rules
from algorithms.methods.trees.chaid.model import ChaidModel
from algorithms.methods.trees.chaid.replay import SignificanceReasons
from algorithms.methods.trees.engine.nodes import summarise
from algorithms.methods.trees.engine.policy import GROWS, SQUARES, Policy, leaf_reason
from algorithms.methods.trees.engine.shape import level_shape
from algorithms.methods.trees.engine.splits import distribute
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.explain.wording import Wording
from algorithms.methods.trees.method import depth_setting
from algorithms.methods.trees.model import TreeModel
from algorithms.methods.trees.single import SingleTree

BINNING, SPLITTING = stages({N_("Cutting numbers into intervals"): 3, N_("Growing the tree"): 7})


class CHAID(SingleTree):
    kind = "chaid"
    title = N_("CHAID")
    about = N_(
        "Merges the categories of each column that do not differ significantly, then splits on "
        "the most significant column, by χ² for a class or F for a number. It does not prune."
    )
    source = "Kass, Applied Statistics 29 (1980); Biggs, de Ville and Suen (1991)"
    suits = N_("Dividing customers or respondents into segments that differ significantly.")
    order = 13
    regresses = True

    alpha_split: float = setting(
        0.05,
        N_("Significance to split"),
        help=N_("A split needs an adjusted p of at most this."),
        gt=0.0,
        le=1.0,
    )
    alpha_merge: float = setting(
        0.05,
        N_("Significance to merge"),
        help=N_("Two categories merge when their p is above this."),
        gt=0.0,
        le=1.0,
    )
    max_depth: int | None = depth_setting(3)
    min_split: int | None = setting(
        None,
        N_("Least rows to split"),
        help=N_("Automatic is 100, or a tenth of a small table."),
        ge=1,
        le=10**9,
    )
    min_leaf: int | None = setting(
        None,
        N_("Least rows in a branch"),
        help=N_("Automatic is 50, or a twentieth of a small table."),
        ge=1,
        le=10**9,
    )
    exhaustive: bool = setting(
        False,
        N_("Exhaustive"),
        help=N_("Merge all the way down to two groups, and keep the most significant stage."),
        advanced=True,
    )
    bonferroni: bool = setting(
        True,
        N_("Bonferroni adjustment"),
        help=N_("Multiply p by the number of ways the categories could have been grouped."),
        advanced=True,
    )
    intervals: int = setting(10, N_("Intervals of a number"), advanced=True, ge=2, le=50)

    def grow(self, training: Training) -> Steps[Tree]:
        """Level by level. Merging needs tables of counts, not the grower's sorted columns."""
        data, policy, rules = training.data, self.policy(training), self._rules(training)
        columns = yield from BINNING.quietly(categorise(training, self.intervals))
        tests: list[Floats | None] = []
        queue = deque([(training.rows, training.weights[training.rows], 0)])
        while queue:
            rows, weights, depth = queue.popleft()
            tests.append(None)
            yield SPLITTING.part(depth, depth + 3).step()
            if leaf_reason(policy, summarise(data, rows, weights), data.classes, depth) != GROWS:
                continue
            merged = yield from aside(merge_all(training, columns, rules, rows, weights))
            for place in ranking(merged)[:1]:
                if (best := merged[place]) and best.adjusted <= math.log(self.alpha_split):
                    tests[-1] = test = columns[place].test(place, best)
                    rows, weights, starts = distribute(test, data.addresses, rows, weights)
                    parts = map(slice, starts[:-1], starts[1:])
                    queue.extend((rows[part], weights[part], depth + 1) for part in parts)
        return (yield from aside(counted(level_shape(tests), training)))

    def policy(self, training: Training) -> Policy:
        twentieth = int(min(max(float(training.weights.sum()) / 20, 1), 50))
        min_split = self.min_split or 2 * (self.min_leaf or twentieth)
        min_leaf = self.min_leaf or min(twentieth, max(min_split // 2, 1))
        return Policy.plain(training.columns, self.max_depth)._replace(
            impurity=SQUARES, min_split=float(min_split), min_leaf=float(min_leaf)
        )

    def reasons(self, training: Training, grown: Tree, seed: int) -> SignificanceReasons:
        policy, rules = self.policy(training), self._rules(training)
        return SignificanceReasons(training, policy, rules, self.alpha_split, self.intervals, grown)

    def wording(self, tree: Tree, schema: Table) -> Wording:
        return Wording(tree, schema, names_missing=True)

    def model(self, training: Training, **fields: Any) -> Steps[TreeModel]:
        tree, statistic, log_p = fields["members"][0].tree, None, None
        if tree.size > 1:
            place, rows = int(tree.tested[0]), training.rows
            alone = Training.of(training.table, [training.columns[place].name])
            columns = yield from aside(categorise(alone, self.intervals))
            root = finish(merge_all(alone, columns, self._rules(training), rows, alone.weights))[0]
            assert root is not None
            statistic, log_p = root.statistic, root.adjusted
        return ChaidModel(**fields, root_statistic=statistic, root_log_p=log_p)

    def _rules(self, training: Training) -> Rules:
        min_leaf = self.policy(training).min_leaf
        return Rules(
            not training.data.classes, self.alpha_merge, min_leaf, self.exhaustive, self.bonferroni
        )
