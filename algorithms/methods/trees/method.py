"""What all tree methods share: their checks, their growth and the way they explain it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Label, Remark, Text
from algorithms.methods.trees.engine.grow import grow, lower_cuts
from algorithms.methods.trees.engine.nodes import sorted_node
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.pruning import PruningLog
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.explain.reasons import GainReasons, Reasons
from algorithms.methods.trees.explain.wording import Wording

MANY_LABELS = 256
SORTING, SPLITTING = stages({N_("Sorting the columns"): 1, N_("Growing the tree"): 5})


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
    """A subclass gives a `policy` for the shared grower, or a `grow` of its own."""

    grows_trees = True

    def policy(self, training: Training) -> Policy:
        """How the grower scores, chooses and stops."""
        raise NotImplementedError

    def grow(self, training: Training) -> Steps[Tree]:
        """The whole tree, before any pruning."""
        policy, rows = self.policy(training), training.rows
        sorting = sorted_node(training, rows, training.weights[rows], policy.gap)
        waiting = [(yield from SORTING.quietly(sorting))]
        shape = yield from SPLITTING.quietly(grow(training.data, policy, waiting))
        if policy.cautious:
            yield from aside(lower_cuts(shape, training.columns))
        return (yield from aside(counted(shape, training)))

    def reasons(self, training: Training, grown: Tree, seed: int) -> Reasons:
        """What answers "Why this split?" for the nodes of the grown tree."""
        return GainReasons(training, self.policy(training), grown, seed)

    def wording(self, tree: Tree, schema: Table) -> Wording:
        return Wording(tree, schema)

    def growth(
        self,
        training: Training,
        member: Member,
        title: Label | None = None,
        seed: int = 0,
        reasons: Reasons | None = None,
    ) -> Growth:
        """A member with its history, for its pictures and its replay."""
        return Growth(
            title or Text(self.title),
            training,
            reasons or self.reasons(training, member.grown, seed),
            self.wording(member.grown, training.schema()),
            member.log,
            self.wording(member.tree, training.schema()),
        )


def depth_setting(default: int | None = None, *, advanced: bool = False) -> int | None:
    explained = N_("The most tests on the way to a leaf. Automatic sets no limit.")
    return setting(default, N_("Greatest depth"), help=explained, advanced=advanced, ge=0)


def least_sizes(min_split: int, min_leaf: int) -> dict[str, Any]:
    """Sizes count weight, except that the smallest settings ask only for a row."""
    return {
        "min_split": float(min_split) if min_split > 2 else 0.0,
        "min_leaf": float(min_leaf) if min_leaf > 1 else 0.0,
    }


def weka_count(word: str) -> int:
    """A count of rows that WEKA writes with decimals, as in `-M 4.0`."""
    if not float(word).is_integer():
        raise ValueError(word)
    return int(float(word))


def at_end(steps: Iterable[Step]) -> Steps[None]:
    """A replay is told from the finished tree, so its steps all stand at full progress."""
    for step in steps:
        yield replace(step, progress=1.0)


def column_notices(training: Training) -> tuple[Text, ...]:
    """What any tree says about its columns and classes."""
    columns, notices = training.columns, list(training.notices)
    if idle := [column.name for column in columns if not column.varies]:
        notices.append(
            Remark("No split can use these constant or empty columns: {names}.", names=idle)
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
