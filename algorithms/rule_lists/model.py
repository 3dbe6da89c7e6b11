"""A decision list: the first rule that covers a row answers for it."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.machine.cells import addresses
from algorithms.contract.models import Predictor
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.report.blocks import Cell, Grid, Reply, Report, Verbatim
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, Fraction
from algorithms.rule_lists.kernels import (
    AT_LEAST,
    EPSILON,
    EQUAL,
    FIELDS,
    Rules,
    add_answers,
    uncovered,
)
from algorithms.rule_lists.pictures import condition_words, if_then, rule_chart, rule_words


class DecisionList(Predictor):
    """`schema_table` has the columns that the rules number, then the target; kernels.py describes
    `tests` and `starts`. `counts` (rules × classes) weighs the training rows that each rule was
    the first to cover, and `answers` is its class. The last rule has no conditions."""

    base_only = True
    schema_table: Table
    tests: Floats
    starts: Ints
    counts: Floats
    answers: Ints

    @model_validator(mode="after")
    def _safe_to_apply(self) -> Self:
        schema, starts, count = self.schema_table, self.starts, self.answers.size
        if not schema.columns or schema.target != schema.columns[-1].name:
            raise ValueError("schema")
        shapes = [array.shape for array in (self.answers, starts, self.counts)]
        if not count or shapes != [(count,), (count + 1,), (count, len(schema.y.labels))]:
            raise ValueError("shapes")
        if starts.dtype != np.int64 or self.answers.dtype != np.int64:
            raise ValueError("types")
        if starts[0] or (np.diff(starts) < 0).any() or self.tests.shape != (starts[-2], FIELDS):
            raise ValueError("starts")
        if starts[-1] != starts[-2] or not np.isin(self.answers, range(shapes[2][1])).all():
            raise ValueError("answers")
        for place, relation, value, share in self.tests.tolist():
            if not (
                0 <= place < len(self.columns) and 0 <= relation <= AT_LEAST and 0 <= share <= 1
            ):
                raise ValueError("tests")
            column = self.columns[int(place)]
            if column.labelled and not (relation == EQUAL and 0 <= value < len(column.labels)):
                raise ValueError("labels")
        return self

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.schema_table.columns[:-1]

    def rule(self, number: int) -> Floats:
        """Conditions × FIELDS. Rules count from 0 here, and from 1 wherever they are shown."""
        return np.array(self.tests[self.starts[number] : self.starts[number + 1]], np.float64)

    def label(self, number: int) -> str:
        return self.schema_table.y.labels[int(self.answers[number])]

    def conditions(self, number: int) -> list[str]:
        return [condition_words(self.columns, test) for test in self.rule(number)]

    def tally(self, number: int) -> tuple[float, float]:
        """The weight of a rule's own rows, and of those among them that it gets wrong."""
        weight = float(self.counts[number].sum())
        return weight, weight - float(self.counts[number, self.answers[number]])

    def text(self) -> str:
        """As WEKA prints the list."""
        raise NotImplementedError

    def legend(self) -> Text:
        return Text(
            "The rules are tried from the top. Each ends with its class, then in brackets the "
            "training rows that it takes and, after a slash, how many of those it gets wrong."
        )

    def predict(self, table: Table) -> Floats:
        sums = self.counts.sum(axis=1, keepdims=True)
        proportions = np.array(self.counts / np.maximum(sums, 1e-300), np.float64, order="C")
        proportions[sums[:, 0] == 0, self.answers[sums[:, 0] == 0]] = 1.0
        out = np.zeros((table.rows, self.counts.shape[1]))
        add_answers(self._rules(0, self.size()), proportions, self._addresses(table), out)
        return out

    def left_by(self, table: Table, weights: Floats, first: int, last: int) -> Floats:
        """What is left of the rows' `weights` after the rules from `first` up to `last`."""
        return uncovered(self._rules(first, last), self._addresses(table), weights.copy())

    def size(self) -> int:
        return len(self.answers)

    def headline(self) -> Text:
        return Text("{count:rule|rules}", count=self.size())

    def facts(self) -> dict[str, Any]:
        return {"rules": self.text(), "rule_count": self.size()}

    def explain_row(self, row: Table, table: Table) -> Report:
        answer, left = self.predict(row)[0], np.ones(1)
        names: list[Label] = []
        cells: list[list[Cell]] = []
        while left[0] > EPSILON:
            number = len(names)
            before, left = left, self.left_by(row, left, number, number + 1)
            names.append(str(number + 1))
            words = rule_words(self.columns, self.rule(number))
            cells.append([words, self.label(number), float(before[0] - left[0])])
        taken = np.array([line[2] != 0 for line in cells])
        grid = Grid(
            Text("Rules tried"),
            [Text("If"), Text("Then"), Text("Covers")],
            cells,
            names,
            faded=np.outer(~taken, np.ones(3, np.bool_)),
            formats={2: "percent"},
        )
        if taken.sum() == 1:
            first = Text("Rule {number} is the first that covers this row.", number=len(cells))
            return first, *self.working(len(cells) - 1), grid
        shared = Text(
            "This row lacks a value that a rule tests, so {count} rules each cover a part of it. "
            "Together they give {label} a probability of {share:.3f}.",
            count=int(taken.sum()),
            label=self.schema_table.y.labels[int(answer.argmax())],
            share=answer.max(),
        )
        return shared, grid

    def views(self, table: Table) -> tuple[View, ...]:
        which = Pick("number", Text("Rule"), [str(number + 1) for number in range(self.size())])
        return (
            View("rules", Text("Rules"), partial(self._listing, table), explain=_about_lists),
            View(
                "coverage",
                Text("Rule on a scatter"),
                partial(self._coverage, table),
                [which],
                explain=_about_lists,
            ),
            View(
                "rules-text",
                Text("Rules as text"),
                lambda: (Verbatim(self.text()),),
                explain=lambda: (self.legend(),),
            ),
        )

    def working(self, number: int) -> Report:
        """What a rule predicts, and how sure it is."""
        weight, errors = self.tally(number)
        named = {"number": number + 1, "label": self.label(number)}
        if not weight:
            return (
                Text("Rule {number} predicts {label}. No training row is left for it.", **named),
            )
        right, rows = round(weight - errors, 2), round(weight, 2) or weight
        return (
            Text(
                "Rule {number} predicts {label}, the class of {right} of the {rows} rows that it "
                "is the first to cover.",
                right=right,
                rows=rows,
                **named,
            ),
            Formula(Text("confidence"), " = ", Fraction(right, rows), " = ", right / rows),
        )

    def grid(self, table: Table, count: int | None = None) -> Grid:
        """The first `count` rules, or all."""
        cells: list[list[Cell]] = []
        for number in range(self.size() if count is None else count):
            weight, errors = self.tally(number)
            words = rule_words(self.columns, self.rule(number))
            confidence = 1 - errors / weight if weight else None
            cells.append([words, self.label(number), round(weight, 3), confidence])
        return Grid(
            Text("Rules"),
            [Text("If"), Text("Then"), Text("Rows"), Text("Confidence")],
            cells,
            [str(number + 1) for number in range(len(cells))],
            on_cell=lambda number, _: self._clicked(table, number),
            caption=Text(
                "The first rule that covers a row answers for it. Click a rule to select its rows."
            ),
            formats={3: "percent"},
        )

    def chart(self, table: Table, number: int) -> Chart:
        """A rule among the training rows that the rules before it leave."""
        table = table.labelled_rows()
        left = self.left_by(table, table.weights, 0, number)
        title = Text("Rule {number}", number=number + 1)
        return rule_chart(title, table, self.rule(number), left > 0)

    def _rules(self, first: int, last: int) -> Rules:
        return Rules(
            np.array(self.tests, np.float64, order="C"), self.starts[first : last + 1].copy()
        )

    def _addresses(self, table: Table) -> Ints:
        return addresses([table[column.name] for column in self.columns], table.rows)

    def _clicked(self, table: Table, number: int) -> Reply:
        before = self.left_by(table, np.ones(table.rows), 0, number)
        taken = self.left_by(table, before, number, number + 1) < before
        return Reply(explain=(self._in_full(number), *self.working(number)), rows=table.ids[taken])

    def _listing(self, table: Table) -> Report:
        return self.grid(table), self._bars(table)

    def _bars(self, table: Table) -> Chart:
        places, last = np.arange(1.0, self.size() + 1), self.size()
        return Chart(
            Text("Rows that each rule takes"),
            Axis(Text("Rule"), whole=True),
            Axis(Text("Rows")),
            [Bars(places, self.counts.T, names=self.schema_table.y.labels)],
            on_click=lambda x, _: self._clicked(table, int(np.clip(round(x), 1, last)) - 1),
        )

    def _coverage(self, table: Table, number: int) -> Report:
        return self._in_full(number), self.chart(table, number)

    def _in_full(self, number: int) -> Text:
        return if_then(rule_words(self.columns, self.rule(number)), self.label(number))


def _about_lists() -> Report:
    return (
        Text(
            "The rules are tried in order, and the first that covers a row answers for it. So a "
            "rule speaks only of the rows that the rules above it have left."
        ),
    )
