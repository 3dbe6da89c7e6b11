"""The decision stump (Iba and Langley, 1992), as WEKA's: a tree of one test."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from algorithms.contract import weka
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.core.table import Table
from algorithms.core.text import N_
from algorithms.methods.trees.engine.nodes import SLOT, sorted_node
from algorithms.methods.trees.engine.policy import ENTROPY, SQUARES, Policy
from algorithms.methods.trees.engine.shape import level_shape
from algorithms.methods.trees.engine.splits import Split
from algorithms.methods.trees.engine.tables import Tabled, summed
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.model import TreeModel
from algorithms.methods.trees.single import SingleTree
from algorithms.methods.trees.stump.candidates import Candidate, three_way_test
from algorithms.methods.trees.stump.kernels import FAILS, HOLDS, LACKS
from algorithms.methods.trees.stump.model import StumpModel
from algorithms.methods.trees.stump.views import StumpContest, StumpReasons, StumpWording


class Stump(SingleTree):
    kind = "stump"
    title = N_("Decision stump")
    about = N_(
        "Makes the one test that parts the target best, with a third branch for the rows that "
        "lack the tested value. It is the usual member of a boosted committee."
    )
    suits = N_("Finding the single most telling question, or serving as the base of AdaBoost.")
    source = "Iba and Langley, Induction of one-level decision trees (1992)"
    order = 15
    regresses = True
    schemes = (weka.Scheme("weka.classifiers.trees.DecisionStump"),)

    def grow(self, training: Training) -> Steps[Tree]:
        """Each numeric column sorts the rows, and they stay so for the next, as in WEKA."""
        tabled, rows = Tabled.of(training), training.rows
        best: tuple[int, Candidate] | None = None
        for place, turn in enumerate(WHOLE.split(len(training.columns))):
            column, alone = training.columns[place], slice(place, place + 1)
            data = tabled.data._replace(addresses=tabled.data.addresses[alone])
            one = replace(training, columns=(column,))
            sorting = sorted_node(one, rows, training.weights[rows], 0.0, weka_ties=True)
            node = yield from turn.quietly(sorting)
            yield Step()
            found = Candidate.of(data, node, 0, column.labelled, np.empty(0))
            if found and (best is None or found.impurity < best[1].impurity):
                best = place, found
            if not column.labelled:
                rows = rows[node.order[0] & SLOT]
        yield Step()
        if best is None:
            return (yield from counted(level_shape([None]), training))
        return _tree(tabled, *best)

    def policy(self, training: Training) -> Policy:
        impurity = ENTROPY if training.data.classes else SQUARES
        return Policy.plain(training.columns, 1)._replace(impurity=impurity)

    def reasons(self, training: Training, grown: Tree, seed: int) -> GainReasons:
        return StumpReasons(training, self.policy(training), grown, contests=StumpContest)

    def wording(self, tree: Tree, schema: Table) -> StumpWording:
        return StumpWording(tree, schema, names_missing=True)

    def model(self, training: Training, **fields: Any) -> Steps[TreeModel]:
        yield Step()
        return StumpModel(**fields)


def _tree(tabled: Tabled, column: int, best: Candidate) -> Tree:
    table = best.table
    test = three_way_test(column, tabled.training.columns[column].labelled, best.key)
    if tabled.data.classes and not table[FAILS].any():
        # Only one label is known, so any other is taken to be as good as missing.
        test = replace(Split.of(test), branches=2, missing=FAILS).packed()
        table = table[[HOLDS, LACKS]]
    return tabled.tree(level_shape([test, *[None] * len(table)]), np.vstack([summed(table), table]))
