"""A model tree in words, its equations, and why each split won."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from algorithms.compute.machine.cells import addresses
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text, format_number
from algorithms.methods.trees.engine.splits import cut_test
from algorithms.methods.trees.engine.tables import Tabled
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.methods.trees.explain.contest import ScannedContest
from algorithms.methods.trees.explain.listings import path_grid
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.explain.wording import Wording, amount
from algorithms.methods.trees.explain.working import Measure, fixed
from algorithms.methods.trees.m5.kernels import best_cut
from algorithms.methods.trees.m5.rows import rows_of
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.formula import Formula, Part, Sup
from algorithms.report.thresholds import short

LEAST_DEVIATION = 0.05
"""A node whose deviation is below this share of the root's is not split."""


@dataclass(frozen=True, eq=False)
class M5Wording(Wording):
    """`equations` and `errors` are those of `ModelTree`."""

    equations: Floats = field(kw_only=True)
    errors: Floats = field(kw_only=True)

    @cached_property
    def numbers(self) -> dict[int, int]:
        """The leaves from left to right, each with the number of its equation."""
        leaves = [node for node, *_ in self.branches() if not self.tree.child_count[node]] or [0]
        return {leaf: number for number, leaf in enumerate(leaves, 1)}

    def answer(self, node: int) -> str:
        return f"LM{self.numbers[node]}" if node in self.numbers else super().answer(node)

    def terms(self, node: int) -> list[tuple[str, float]]:
        """The columns that a node's equation uses, with their coefficients."""
        pairs = zip(self.schema.names, self.equations[node, 1:].tolist(), strict=False)
        return [(name, coefficient) for name, coefficient in pairs if coefficient]

    def leaf_answer(self, node: int) -> Report:
        parts: list[Part] = [self.schema.y.name, " = ", self.equations[node, 0]]
        for name, coefficient in self.terms(node):
            parts += [" − " if coefficient < 0 else " + ", _digits(abs(coefficient)), " × ", name]
        sentence = Text(
            "This leaf predicts by the equation {name}. It holds {rows} training rows.",
            name=self.answer(node),
            rows=amount(self.tree.weight[node]),
        )
        return sentence, Formula(*parts)

    def text(self) -> str:
        lines = []
        for node, depth, column, condition in self.branches():
            leaf = "" if self.tree.child_count[node] else self.leaf_text(node)
            lines.append(f"{'|   ' * depth}{self.branch_text(column, condition)} : {leaf}")
        return "\n".join(lines) or self.leaf_text(0)

    def branch_text(self, column: Column, condition: Condition) -> str:
        if condition.high is not None:
            return f"{column.name} <= {short(column, condition.high, 3)}"
        return f"{column.name} >  {short(column, condition.low or 0.0, 3)}"

    def leaf_text(self, node: int) -> str:
        rows, error = (
            short(None, self.tree.weight[node], 2),
            short(None, 100 * self.errors[node], 3),
        )
        return f"{self.answer(node)} ({rows}/{error}%)"

    def equations_text(self) -> str:
        lines = []
        for leaf, number in self.numbers.items():
            lines += [f"LM num: {number}", f"{self.schema.y.name} ="]
            terms = [(f" * {name}", value) for name, value in self.terms(leaf)]
            for name, value in [*terms, ("", self.equations[leaf, 0])]:
                shown = short(None, abs(value), 4) if abs(value) >= 5e-5 else f"{abs(value):.3g}"
                lines.append(f"    {'-' if value < 0 else '+'} {shown}{name}")
            lines.append("")
        return "\n".join(lines).rstrip()

    def legend(self) -> Text:
        return Text(
            "Each line is a branch, indented by its depth. A leaf names its equation, then in "
            "brackets its training rows and their RMSE before smoothing, as a percentage of the "
            "target's standard deviation."
        )


class FifthRoot(Measure):
    """M5P's impurity. Beside the variance itself, it favours splits that leave one side pure."""

    @property
    def name(self) -> Text:
        return Text("spread")

    def values(self, sums: Floats) -> Floats:
        return np.asarray(sums[:, 2] ** 0.2)

    def formula(self, whole: Floats) -> Formula:
        general, root = Sup(Text("variance"), "1/5"), Sup(whole[2], "1/5")
        return Formula(self.name, " = ", general, " = ", root, " = ", fixed(whole[2] ** 0.2))


@dataclass(frozen=True, eq=False)
class M5Contest(ScannedContest):
    @cached_property
    def _tabled(self) -> Tabled:
        return Tabled.of(self.training)

    @property
    def measure(self) -> Measure:
        return FifthRoot(False, True)

    def scan(self, column: int, trace: Floats) -> tuple[float, int, Floats] | None:
        rows = rows_of(self._tabled, self.node.rows.astype(np.int64))
        fall, place, cut = best_cut(rows, column, 0, len(rows.order), trace)
        factor = self._tabled.unit**0.4
        trace *= factor
        return (fall * factor, place, cut_test(column, np.array([cut]))) if place else None


@dataclass(frozen=True, eq=False)
class M5Reasons(GainReasons):
    min_split: int = field(kw_only=True)

    def stop(self, node: int) -> Text | None:
        tree, rows = self.tree, len(self.tree.rows_at(self.training, node)[0])
        if rows < self.min_split:
            return Text(
                "Growth stops because a split needs at least {least} rows, and only {rows} are "
                "here.",
                least=self.min_split,
                rows=rows,
            )
        here, everywhere = np.sqrt(tree.error[[node, 0]] / tree.weight[[node, 0]])
        if here and here >= LEAST_DEVIATION * everywhere:
            return None
        return Text(
            "Growth stops because the target hardly varies here: its standard deviation is {here}, "
            "against {everywhere} over all rows.",
            here=here,
            everywhere=everywhere,
        )

    def verdict(self, node: int) -> Report:
        if not self.tree.child_count[node]:
            return super().verdict(node)
        return (
            Text(
                "{name} wins: it most lowers the spread, the fifth root of the variance. Each side "
                "of a cut must keep more than a fifth of the rows.",
                name=self.training.columns[self.contest(node).winner].name,
            ),
        )


def equations_grid(words: M5Wording, on_leaf: Callable[[int], Reply]) -> Grid:
    """A column for each leaf, and a line for each term that some leaf uses."""
    leaves = list(words.numbers)
    equations = words.equations[leaves]
    used = [0, *(1 + np.flatnonzero(equations[:, 1:].any(axis=0))).tolist()]
    names: list[Label] = [Text("intercept"), *words.schema.names]
    return Grid(
        Text("Coefficients in each leaf"),
        [words.answer(leaf) for leaf in leaves],
        np.where(equations == 0, np.nan, equations)[:, used].T,
        [names[term] for term in used],
        digits=4,
        on_cell=lambda _, column: on_leaf(leaves[column]),
        by_column=True,
        caption=Text("Click a column to select the rows of its leaf."),
        formats=dict.fromkeys(range(len(leaves)), "mixed"),
    )


def about() -> Report:
    return (
        Text(
            "A row goes down the tree to one leaf. Its prediction is that leaf's intercept, plus "
            "each coefficient times the row's value. A term such as size=medium,large is 1 for "
            "those labels and 0 for the others."
        ),
    )


def row_working(words: M5Wording, row: Table) -> Report:
    """The path of a row that has been made numeric, and its leaf's equation worked out."""
    reached = words.tree.reached(addresses([row[n] for n in words.schema.names[:-1]], 1), 0)
    leaf = reached[-1][0]
    total = float(words.equations[leaf, 0])
    names: list[Label] = [Text("intercept")]
    cells: list[list[Cell]] = [[total, None, total]]
    for name, coefficient in words.terms(leaf):
        value = float(row[name].values[0])
        names.append(name)
        cells.append([coefficient, value, coefficient * value])
        total += coefficient * value
    heads = [Text("Coefficient"), Text("Value"), Text("Product")]
    return (
        Text(
            "The row reaches the leaf {name}, whose terms add up to {answer}.",
            name=words.answer(leaf),
            answer=total,
        ),
        Grid(words.answer(leaf), heads, cells, names, 4, formats={0: "mixed", 1: "mixed"}),
        *path_grid(words, row, reached),
    )


def _digits(coefficient: float) -> str:
    """Enough that a small coefficient of a large value still gives the prediction."""
    return format_number(float(f"{coefficient:.4g}"), 8 if coefficient < 1 else 3)
