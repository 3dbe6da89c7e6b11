"""A tree in words: the labels of its picture, and its text in WEKA's layout."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text, format_number
from algorithms.methods.trees.engine.splits import COLUMN, Split
from algorithms.methods.trees.engine.training import EPSILON
from algorithms.methods.trees.engine.tree import Tree, sums_at
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Fraction
from algorithms.report.hierarchy import Hierarchy
from algorithms.report.thresholds import cut_words, leaf_counts

_INDENTED_AT_MOST = 100
_SHARES_AT_MOST = 5_000_000
_CLASSES_KEPT = 24


@dataclass(frozen=True, eq=False)
class Wording:
    """`schema` has the tree's input columns, then its target. With `names_missing`, a branch says
    that it takes missing values. With `full_cuts`, the text gives thresholds all their digits.
    With `strict`, a value on a threshold goes above it."""

    tree: Tree
    schema: Table
    names_missing: bool = False
    full_cuts: bool = False
    strict: bool = False

    def column(self, node: int) -> Column:
        return self.schema.columns[int(self.tree.tests[self.tree.test_start[node] + COLUMN])]

    def answer(self, node: int) -> str:
        value = float(self.tree.value[node])
        if self.schema.y.kind == "date":
            return self.schema.y.show(float(round(value)))
        return self.schema.y.labels[int(value)] if self.tree.class_count else format_number(value)

    def leaf_answer(self, node: int) -> Report:
        """What a leaf predicts, and from what."""
        tree, answer = self.tree, self.answer(node)
        weight = float(tree.weight[node])
        if not tree.class_count:
            return (
                Text("This leaf predicts {answer}, the mean of its rows.", answer=answer),
                Formula(Text("mean"), " = ", Fraction("Σy", weight), " = ", answer),
            )
        if tree.weight[node] < EPSILON:
            return (Text("This leaf predicts {answer}.", answer=answer),)
        right = float(tree.counts(node)[int(tree.value[node])])
        return (
            Text(
                "This leaf predicts {answer}, the class of {right} of its {rows} rows.",
                answer=answer,
                right=amount(right),
                rows=amount(weight),
            ),
            Formula("P(", answer, ") = ", Fraction(right, weight), " = ", right / weight),
        )

    def legend(self) -> Text:
        """How to read `text`."""
        return Text(
            "Each line is a branch, indented by its depth. A leaf adds its answer, then in "
            "brackets its training rows and, after a slash, how many of those it gets wrong."
        )

    def condition(self, node: int) -> tuple[Column, Condition]:
        """What a row must meet to come to this node from its parent."""
        parent = self.tree.parent(node)
        column, branch = self.column(parent), node - int(self.tree.first_child[parent])
        split = Split.of(self.tree.test(parent))
        return column, Condition.of(split, branch, column, self.names_missing, self.strict)

    def edge(self, node: int) -> Label:
        return branch_label(*self.condition(node)) if node else ""

    def rule(self, nodes: Iterable[int]) -> str:
        """The conditions into these nodes, those on one column merged."""
        merged: dict[Column, Condition] = {}
        for node in nodes:
            column, condition = self.condition(node)
            merged[column] = merged[column].meet(condition) if column in merged else condition
        return rule_words(merged)

    def hierarchy(self, title: Label, splits: int | None = None) -> Hierarchy:
        """The whole tree, or as it stood after so many splits."""
        tree, counts = self.tree, self.tree.child_count
        if splits is not None and splits < len(inner := tree.inner):
            counts = counts[: tree.first_child[inner[splits]]].copy()
            counts[inner[splits] :] = 0
        size = len(counts)
        shares, names = self._shares if tree.class_count else (None, ())
        return Hierarchy(
            title,
            tree.first_child[:size],
            counts,
            tree.weight[:size],
            lambda node: self.column(node).name if counts[node] else self.answer(node),
            self.edge,
            shares=None if shares is None else shares[:size],
            names=names,
            values=None if tree.class_count else tree.value[:size],
        )

    def text(self) -> str:
        """A line for each branch, as WEKA prints a tree."""
        if self.tree.size == 1:
            return self.leaf_text(0)
        lines = []
        for node, depth, column, condition in self.branches():
            indent = "|   " * min(depth, _INDENTED_AT_MOST)
            indent += f"[{depth + 1}] " if depth > _INDENTED_AT_MOST else ""
            leaf = "" if self.tree.child_count[node] else self.leaf_text(node)
            lines.append(indent + self.branch_text(column, condition) + leaf)
        return "\n".join(lines)

    def branch_text(self, column: Column, condition: Condition) -> str:
        return condition.words(column, in_full if self.full_cuts else cut_words)

    def branches(self) -> Iterator[tuple[int, int, Column, Condition]]:
        """Every branch in reading order: the node it leads to, its depth from 0, and its test."""
        stack = self._below(0, 0)
        while stack:
            yield (branch := stack.pop())
            stack += self._below(branch[0], branch[1] + 1)

    def _below(self, node: int, depth: int) -> list[tuple[int, int, Column, Condition]]:
        if not self.tree.child_count[node]:
            return []
        split, column = Split.of(self.tree.test(node)), self.column(node)
        return [
            (
                child,
                depth,
                column,
                Condition.of(split, branch, column, self.names_missing, self.strict),
            )
            for branch, child in enumerate(self.tree.children(node))
        ][::-1]

    def leaf_text(self, node: int) -> str:
        errors = self.tree.error[node] if self.tree.class_count else 0.0
        return f": {self.answer(node)} {leaf_counts(self.tree.weight[node], errors)}"

    @cached_property
    def _shares(self) -> tuple[Floats, tuple[Label, ...]]:
        tree = self.tree
        names: tuple[Label, ...] = self.schema.y.labels
        if tree.size * len(names) > _SHARES_AT_MOST and len(names) > _CLASSES_KEPT:
            names = (*names[:_CLASSES_KEPT], Text("other classes"))
        cells = tree.owners * len(names) + np.minimum(tree.classes, len(names) - 1)
        shares = sums_at(cells, tree.class_weights, tree.size * len(names))
        return shares.reshape(tree.size, -1), names


def amount(weight: float) -> float:
    """A weight to two decimals, unless that would hide it."""
    return round(float(weight), 2) or float(weight)


def branch_label(column: Column, condition: Condition) -> Label:
    if condition.only_missing:
        return Text("missing")
    outcome = condition.outcome(column)
    return Text("{outcome} or missing", outcome=outcome) if condition.missing else outcome


def rule_words(conditions: dict[Column, Condition]) -> str:
    return "  &  ".join(condition.words(column) for column, condition in conditions.items())


def in_full(column: Column, cut: float) -> str:
    return cut_words(column, cut) if column.kind == "date" else repr(cut)
