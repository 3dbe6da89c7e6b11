"""The course of a method that grows one tree: grow, prune, replay."""

from __future__ import annotations

from typing import Any

from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.trees.engine.pruning import PruningLog
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.replay import replay
from algorithms.methods.trees.method import Member, TreeMethod, at_end, column_notices
from algorithms.methods.trees.model import TreeModel

GROWING, PRUNING = stages({N_("Growing the tree"): 4, N_("Pruning the tree"): 1})


class SingleTree(TreeMethod):
    def fit(self, table: Table) -> Steps[TreeModel]:
        training = Training.of(table)
        member = yield from self.member(training)
        yield from at_end(replay(self.growth(training, member)))
        return (
            yield from self.model(
                training,
                method=self,
                schema_table=training.schema(),
                members=(member,),
                notices=(*column_notices(training), *self.notices(training, member)),
            )
        )

    def model(self, training: Training, **fields: Any) -> Steps[TreeModel]:
        yield Step()
        return TreeModel(**fields)

    def member(self, training: Training) -> Steps[Member]:
        grown = yield from GROWING.run(self.grow(training))
        log = yield from PRUNING.run(self.pruning(grown, training))
        return (yield from aside(Member.after(grown, log, training)))

    def pruning(self, grown: Tree, training: Training) -> Steps[PruningLog]:
        yield Step()
        return PruningLog.of()

    def notices(self, training: Training, member: Member) -> tuple[Text, ...]:
        if member.tree.size > 1:
            return ()
        if member.grown.size > 1:
            return (Text("Pruning removed every split. Tick Unpruned to see what was grown."),)
        return (Text("No split was worth making, so the tree is one leaf. Click it to see why."),)
