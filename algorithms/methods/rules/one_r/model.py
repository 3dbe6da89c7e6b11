"""The rule on one column, with its pictures."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Predictor
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text, format_number
from algorithms.evaluation.result import whole_if_possible
from algorithms.plots.scatter import column_points
from algorithms.report.blocks import Beside, Cell, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Field, Layer, Line
from algorithms.report.formula import Formula, Fraction

_LISTED = 1000

_BARS = 15


class OneRule(Predictor):
    """A branch for each label or interval, and a last one for a missing value. `covered` and
    `right` count each branch's training rows; `scores` are the rows right for all `candidates`."""

    kind = "one-rule"
    schema_table: Table
    cuts: Floats
    answers: Ints
    covered: Floats
    right: Floats
    candidates: tuple[str, ...] = ()
    scores: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shape = (branch_count(self.column, self.cuts),)
        if not self.answers.shape == self.covered.shape == self.right.shape == shape or not (
            0 <= self.answers.min() <= self.answers.max() < len(self.schema_table.y.labels)
        ):
            raise ValueError("shapes")
        return self

    @property
    def column(self) -> Column:
        return self.schema_table.columns[0]

    def predict(self, table: Table) -> Floats:
        probabilities = np.zeros((table.rows, len(self.schema_table.y.labels)))
        answers = self.answers[branches_of(table[self.column.name], self.cuts)]
        probabilities[np.arange(table.rows), answers] = 1.0
        return probabilities

    def used(self, table: Table) -> tuple[str, ...]:
        return (self.column.name,)

    def size(self) -> int:
        return len(self._listed())

    def headline(self) -> Text:
        return Text("by {name}", name=self.column.name)

    def facts(self) -> dict[str, Any]:
        """`rule` is as WEKA prints it, except that dates stay dates."""
        show = self.column.show if self.column.kind == "date" else repr
        cuts = [show(cut) for cut in self.cuts.tolist()]
        tests = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        tests = [*(self.column.labels if self.column.labelled else tests), "?"]
        lines = [f"\t{tests[branch]}\t-> {self._answer(branch)}" for branch in self._listed()]
        right, rows = (whole_if_possible(counts.sum()) for counts in (self.right, self.covered))
        text = [f"{self.column.name}:", *lines, f"({right}/{rows} instances correct)"]
        return {"attribute": self.column.name, "rule": "\n".join(text)}

    def views(self, table: Table) -> tuple[View, ...]:
        def build() -> Report:
            return self.picture(table), Beside((self.grid(table), self.ranking()))

        return (View("model", Text("Model"), build, explain=lambda: explain_winner(self)[:2]),)

    def explain_row(self, row: Table, table: Table) -> Report:
        column = row[self.column.name]
        branch = int(branches_of(column, self.cuts)[0])
        facts = {
            "name": column.name,
            "value": column.show(column.values[0]),
            "test": self._condition(branch),
            "label": self._answer(branch),
        }
        right, covered = float(self.right[branch]), float(self.covered[branch])
        if not covered:
            return (
                Text("No training row has {name} = {value}, so the first class is given.", **facts),
            )
        return (
            Text("{name} is {value}, so this rule applies: {test} → {label}.", **facts),
            Formula(
                Text("right in training"), " = ", Fraction(right, covered), " = ", right / covered
            ),
        )

    def grid(self, table: Table) -> Grid:
        listed = self._listed()[:_LISTED]
        cells: list[list[Cell]] = [
            [self._answer(b), self.right[b], self.covered[b]] for b in listed
        ]

        def select(line: int, _column: int) -> Reply:
            return Reply(
                rows=table.ids[branches_of(table[self.column.name], self.cuts) == listed[line]]
            )

        cut = Text("The first {shown} of {count} rules.", shown=len(listed), count=self.size())
        return Grid(
            "",
            (Text("Predicted"), Text("Correct"), Text("Rows")),
            cells,
            [self._condition(branch) for branch in listed],
            on_cell=select,
            caption=cut if len(listed) < self.size() else None,
        )

    def picture(self, table: Table) -> Chart:
        """Each row at its value and class, over the class that the rule gives there."""
        column, target = table[self.column.name], table.y
        points = column_points(table, column, target)
        low, high = (-0.5, len(column.labels) - 0.5) if column.labelled else column.span
        layers: list[Layer] = [points]
        if 0 < high - low < 1e300:
            low, high = (
                (low, high)
                if column.labelled
                else (low - (high - low) / 30, high + (high - low) / 30)
            )
            probes = (
                np.arange(len(column.labels)) if column.labelled else np.linspace(low, high, 1500)
            )
            answers = self.answers[branches_of(column.changed(values=probes), self.cuts)]
            top = len(target.labels) - 0.5
            heights = np.tile([-0.5, top, np.nan], len(self.cuts[:_LISTED]))
            edges = Line(np.repeat(self.cuts[:_LISTED], 3), heights, None, thin=True)
            pale = np.full((1, len(answers)), 0.5)
            layers = [Field(answers[None], (low, high, -0.5, top), pale), edges, points]
        title = Text("The rule on {name}", name=column.name)
        return Chart(title, Axis.of(column), Axis.of(target), layers)

    def ranking(self) -> Chart:
        best = np.argsort(-self.scores, kind="stable")[:_BARS]
        places = np.arange(len(best))
        groups = np.where(places == 0, 0, -1)
        bars = Bars(places.astype(np.float64), self.scores[best], groups=groups, horizontal=True)
        names = Axis("", [self.candidates[place] for place in best], reverse=True)
        return Chart(Text("The best columns"), Axis(Text("Rows right")), names, (bars,))

    def _listed(self) -> range:
        return range(len(self.answers) - (not self.covered[-1]))

    def _answer(self, branch: int) -> str:
        return self.schema_table.y.labels[int(self.answers[branch])]

    def _condition(self, branch: int) -> Label:
        column = self.column
        if branch == len(self.answers) - 1:
            return Text("{name} is missing", name=column.name)
        if column.labelled:
            return f"{column.name} = {column.labels[branch]}"
        if not len(self.cuts):
            return Text("{name} is known", name=column.name)
        show = column.show if column.kind == "date" else partial(format_number, digits=6)
        above = f"{show(self.cuts[branch - 1])} ≤ " if branch else ""
        below = f" < {show(self.cuts[branch])}" if branch < len(self.cuts) else ""
        return f"{above}{column.name}{below}"


def branch_count(column: Column, cuts: Floats) -> int:
    return len(column.labels) + 1 if column.labelled else len(cuts) + 2


def branches_of(column: Column, cuts: Floats) -> Ints:
    known = column.codes if column.labelled else np.searchsorted(cuts, column.values, "right")
    return np.where(np.isnan(column.values), branch_count(column, cuts) - 1, known)


def explain_winner(rule: OneRule) -> Report:
    right, rows = float(rule.right.sum()), float(rule.covered.sum())
    return (
        Text(
            "The rule on {name} gets the most training rows right, so it is the whole model.",
            name=rule.column.name,
        ),
        Formula(Text("accuracy"), " = ", Fraction(right, rows), " = ", right / rows),
        rule.ranking(),
    )
