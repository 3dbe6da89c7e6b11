"""A tree grown by hand: the user picks each split from the ranked candidates."""

from __future__ import annotations

import json
import zlib
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from pydantic import TypeAdapter, ValidationError

from algorithms.contract.methods import Objection
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.trees.engine.policy import ENTROPY, SQUARES, Policy
from algorithms.methods.trees.engine.scoring import BRANCHES_AT_MOST
from algorithms.methods.trees.engine.shape import level_shape
from algorithms.methods.trees.engine.splits import (
    BRANCHES,
    EACH,
    HEADER,
    SPREAD,
    cut_test,
    new_test,
)
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.method import Member, depth_setting
from algorithms.methods.trees.single import SingleTree
from algorithms.report.blocks import Heading, Offer, Reply, Report

Choices: TypeAlias = dict[str, tuple[str, float | None]]
"""For a node's path, its column and threshold. The root is "", and its second child "1/"."""


class ManualTree(SingleTree):
    kind = "manual-tree"
    title = N_("Grow a tree by hand")
    about = N_(
        "You choose the splits. Click a leaf to rank its candidates, then click a candidate to "
        "split on it. You see only a training part of the rows, and the rest score your tree."
    )
    source = "Ware, Frank, Holmes, Hall and Witten, Interactive machine learning (2001)"
    suits = N_("Trying your own idea of the splits, and seeing how it scores on other rows.")
    order = 19
    regresses = True
    grown_by_hand = True

    criterion: Literal["gain", "gain-ratio", "gini"] = setting(
        "gain",
        N_("Rank splits by"),
        choices={
            "gain": N_("Information gain"),
            "gain-ratio": N_("Gain ratio"),
            "gini": N_("Gini"),
        },
        help=N_("A numeric target always uses the variance."),
    )
    max_depth: int | None = depth_setting(advanced=True)
    splits: str = setting("", N_("Splits"), editor="hidden")
    chosen_on: str = setting("", N_("Rows that the splits were chosen on"), editor="hidden")

    def grow(self, training: Training) -> Steps[Tree]:
        choices, policy = self._choices(), self.policy(training)
        places = {column.name: place for place, column in enumerate(training.columns)}
        tests: list[Floats | None] = []
        queue = deque([""])
        while queue:
            path = queue.popleft()
            name, cut = choices.get(path, (None, None))
            test = None
            if name in places and path.count("/") < policy.max_depth:
                test = _test(places[name], training.table[name], cut)
            tests.append(test)
            queue.extend(
                f"{path}{branch}/" for branch in range(0 if test is None else int(test[BRANCHES]))
            )
            yield Step()
        return (yield from counted(level_shape(tests), training))

    def policy(self, training: Training) -> Policy:
        entropy = self.criterion != "gini" and training.data.classes > 0
        return Policy.plain(training.columns, self.max_depth)._replace(
            impurity=ENTROPY if entropy else SQUARES,
            by_ratio=entropy and self.criterion == "gain-ratio",
        )

    def reasons(self, training: Training, grown: Tree, seed: int) -> GainReasons:
        return _Choosing(
            training,
            self.policy(training),
            grown,
            choices=self._choices(),
            chosen_on=self.chosen_on,
        )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        try:
            self._choices()
        except Problem as problem:
            return (Objection(problem.text),)
        return super().objections(table)

    def notices(self, training: Training, member: Member) -> tuple[Text, ...]:
        tree = member.tree
        if tree.size == 1 and not self._choices():
            return (
                Text(
                    "Click the leaf, then a candidate in the Explain pane, to make the first split."
                ),
            )
        if self._choices() and self.chosen_on not in ("", _fingerprint(training)):
            return (
                Text(
                    "These splits were chosen while other training rows were in view. If the test "
                    "now uses some of those rows, its score is too good: remove the first split "
                    "and grow the tree again."
                ),
            )
        if len(tree.inner) < len(self._choices()):
            return (
                Text(
                    "Some of the chosen splits do not fit these columns or this depth, and "
                    "are left out."
                ),
            )
        return ()

    def _choices(self) -> Choices:
        try:
            return TypeAdapter(Choices).validate_json(self.splits) if self.splits else {}
        except ValidationError:
            raise Problem(
                "The splits cannot be read. Choose them by clicking in the tree."
            ) from None


def _fingerprint(training: Training) -> str:
    """A short name for the set of rows in view."""
    return f"{zlib.crc32(np.sort(training.table.ids).tobytes()):08x}"


def _test(place: int, column: Column, cut: float | None) -> Floats | None:
    if not column.labelled:
        return None if cut is None else cut_test(place, np.array([cut]))
    if cut is None and 2 <= len(column.labels) <= BRANCHES_AT_MOST:
        return new_test(place, EACH, len(column.labels), SPREAD, 0)
    return None


@dataclass(frozen=True, eq=False)
class _Choosing(GainReasons):
    """The same working, with clicks that change the tree."""

    choices: Choices = field(default_factory=dict)
    chosen_on: str = ""

    def why(self, node: int, column: int | None = None, test: Floats | None = None) -> Report:
        report = super().why(node, column, test)
        if not self.tree.child_count[node]:
            return (self._score(), *report)
        remove = Offer(Text("Remove this split"), partial(self._regrown, node, None))
        return (self._score(), remove, *report)

    def verdict(self, node: int) -> Report:
        if not self.tree.child_count[node]:
            return (Text("This leaf has not been split. Its candidates are ranked below."),)
        contest = self.contest(node)
        return (
            Text("You chose to split on {name}.", name=self.training.columns[contest.winner].name),
        )

    def caption(self, node: int) -> Text:
        if self.tree.child_count[node]:
            return super().caption(node)
        return Text("Click a candidate to split on it.")

    def picked(self, node: int, column: int) -> Reply:
        test = self.contest(node).test(column)
        if self.tree.child_count[node] or test is None:
            return super().picked(node, column)
        return self._split(node, column, test)

    def working(self, node: int, column: int, test: Floats | None) -> Report:
        report = super().working(node, column, test)
        if test is None or np.array_equal(test, self.tree.test(node)):
            return report
        split = Offer(Text("Split here"), partial(self._split, node, column, test))
        rest = report[1:] if isinstance(report[0], Heading) else report
        return (Heading(self.contest(node).test_name(column, test)), split, *rest)

    def _score(self) -> Text:
        tree = self.tree
        lost = float(tree.error[tree.child_count == 0].sum())
        if tree.class_count:
            return Text(
                "Your tree gets {share:.1%} of the training rows right.",
                share=1 - lost / tree.weight[0],
            )
        return Text(
            "Your tree explains {share:.1%} of the variance.",
            share=1 - lost / (tree.error[0] or 1.0),
        )

    def _split(self, node: int, column: int, test: Floats) -> Reply:
        along = self.training.columns[column]
        cut = None if along.labelled else float(np.nan_to_num(test[HEADER]))
        if _test(column, along, cut) is None:
            raise Problem("{name} has too many labels to give each a branch.", name=along.name)
        return self._regrown(node, (along.name, cut))

    def _regrown(self, node: int, choice: tuple[str, float | None] | None) -> Reply:
        line = self.tree.line(node)
        branches = np.array(line[1:], np.int64) - self.tree.first_child[line[:-1]]
        path = "".join(f"{branch}/" for branch in branches)
        kept = {at: split for at, split in self.choices.items() if not at.startswith(path)}
        here = _fingerprint(self.training)
        seen = here if not kept or self.chosen_on in ("", here) else "several"
        if choice is not None:
            kept[path] = choice
        splits = json.dumps(kept, ensure_ascii=False) if kept else ""
        return Reply(settings={"splits": splits, "chosen_on": seen if kept else ""})
