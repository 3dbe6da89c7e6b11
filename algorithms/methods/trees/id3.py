"""ID3 (Quinlan, *Induction of decision trees*, 1986): information gain on nominal columns.

As in Mitchell's *Machine Learning*, a split may gain nothing, so ID3 learns exclusive or. A column
is used once on a path, since below its split it has one label. Missing values, which ID3 does not
provide for, are shared among the branches as in C4.5.
"""

from __future__ import annotations

from algorithms.contract import weka
from algorithms.contract.methods import Objection
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.discretize import Discretize
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.method import depth_setting
from algorithms.methods.trees.single import SingleTree


class ID3(SingleTree):
    kind = "id3"
    title = N_("ID3")
    about = N_(
        "Splits on the nominal column with the highest information gain, one branch for each "
        "label, until every leaf has one class. It does not prune."
    )
    source = "Quinlan, Induction of decision trees (1986)"
    suits = N_("Learning how a tree is grown, on a small table of nominal columns.")
    order = 10
    schemes = (weka.Scheme("weka.classifiers.trees.Id3"),)

    max_depth: int | None = depth_setting()

    def policy(self, training: Training) -> Policy:
        policy = Policy.plain(training.columns, self.max_depth)
        if not any(column.missing for column in training.columns):
            return policy
        # Without a floor, slivers of shared rows would be split until the columns ran out.
        row = float(training.weights.min())
        return policy._replace(min_leaf=row, min_split=2 * row)

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if found := super().objections(table):
            return found
        if numeric := [c.name for c in table.inputs if not c.labelled and c.varies]:
            reason = Text("ID3 needs nominal columns: discretise {names}.", names=numeric)
            return (
                Objection(reason, Discretize(columns=tuple(numeric), method="frequency", bins=3)),
            )
        return ()
