"""What all tree methods share: their checks, their growth and the way they explain it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Label, Text
from algorithms.methods.trees.engine.grow import grow, lower_cuts
from algorithms.methods.trees.engine.nodes import sorted_node
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.pruning import PruningLog
from algorithms.methods.trees.engine.training import MAX_CLASSES, Training, too_many_classes
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.explain.reasons import GainReasons, Reasons
from algorithms.methods.trees.explain.wording import Wording

MANY_LABELS = 256


class Member(Record):
    """One tree as it was grown, and as its pruning left it."""

    kind: ClassVar[str] = "tree-member"
    grown: Tree
    log: PruningLog
    pruned: Tree | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.log) and max(self.log.nodes.max(), self.log.sources.max()) >= self.grown.size:
            raise ValueError("log")
        return self

    @staticmethod
    def unpruned(grown: Tree) -> Member:
        return Member(grown=grown, log=PruningLog.of())

    @staticmethod
    def after(grown: Tree, log: PruningLog, training: Training) -> Steps[Member]:
        pruned = (yield from log.stage(grown, training, len(log)))[0] if len(log) else None
        return Member(grown=grown, log=log, pruned=pruned)

    @property
    def tree(self) -> Tree:
        return self.pruned or self.grown


class TreeMethod(Learner):
    grows_trees = True

    def policy(self, training: Training) -> Policy:
        raise NotImplementedError

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.classes is not None and len(table.classes.labels) > MAX_CLASSES:
            return (Objection(too_many_classes(table)),)
        return super().objections(table)

    def grow(self, training: Training) -> Steps[Tree]:
        policy, rows = self.policy(training), training.rows
        sorting = sorted_node(training, rows, training.weights[rows], policy.gap)
        waiting = [(yield from within(sorting, 0.0, 0.15))]
        shape = yield from within(grow(training.data, policy, waiting), 0.15, 0.9)
        if policy.cautious:
            yield from within(lower_cuts(shape, training.columns), 0.9, 0.92)
        return (yield from within(counted(shape, training), 0.92, 0.92))

    def reasons(self, training: Training, grown: Tree, seed: int) -> Reasons:
        return GainReasons(training, self.policy(training), grown, seed)

    def wording(self, tree: Tree, schema: Table) -> Wording:
        return Wording(tree, schema)

    def growth(
        self, training: Training, member: Member, title: Label | None = None, seed: int = 0
    ) -> Growth:
        return Growth(
            title or Text(self.title),
            training,
            self.reasons(training, member.grown, seed),
            self.wording(member.grown, training.schema()),
            member.log,
            member.tree,
        )


def depth_setting(default: int | None = None, *, advanced: bool = False) -> int | None:
    explained = N_("The most tests on the way to a leaf. Automatic sets no limit.")
    return setting(default, N_("Greatest depth"), help=explained, advanced=advanced, ge=0)


def at_end(steps: Iterable[Step]) -> Steps[None]:
    """A replay is told from the finished tree, so its steps all stand at full progress."""
    for step in steps:
        yield replace(step, progress=1.0)


def column_notices(training: Training) -> tuple[Text, ...]:
    columns, notices = training.columns, list(training.notices)
    if idle := [column.name for column in columns if not column.varies]:
        notices.append(
            Text("No split can use these constant or empty columns: {names}.", names=idle)
        )
    if wide := [column.name for column in columns if len(column.labels) > MANY_LABELS]:
        notices.append(
            Text(
                "These columns have very many labels, so a split on them may only memorise the "
                "training rows: {names}.",
                names=wide,
            )
        )
    if training.data.classes:
        counts = np.bincount(training.data.target.astype(np.int64))
        if lone := [training.table.y.labels[code] for code in np.flatnonzero(counts == 1)]:
            notices.append(
                Text("These classes have one row each to learn from: {labels}.", labels=lone)
            )
    return tuple(notices)
