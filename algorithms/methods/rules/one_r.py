"""OneR (Holte 1993): one rule for each column, and the one that is right most often wins.

Numbers are cut into intervals as WEKA cuts them. Unlike there, row weights count.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Label, Problem, Text, format_number
from algorithms.evaluation.baseline import learnable_rows
from algorithms.evaluation.result import whole_if_possible
from algorithms.plots.scatter import column_points
from algorithms.report.blocks import Beside, Cell, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Field, Layer, Line
from algorithms.report.formula import Formula, Fraction, joined
from algorithms.report.question import Choice, Number, Question

_LISTED = 1000
_BARS = 15


class OneR(Learner):
    kind = "one-r"
    title = N_("OneR")
    about = N_(
        "Builds a rule from each column alone, and keeps the one with the fewest errors. "
        "It shows how far a single column can get."
    )
    source = "Holte (1993), Very simple classification rules perform well on most datasets"
    suits = N_("A first look at any table with a class, and a baseline for other learners.")
    order = 22
    schemes = (weka.Scheme("weka.classifiers.rules.OneR", weka.Value("B", "min_bucket")),)

    min_bucket: int = setting(
        6,
        N_("Rows in an interval"),
        help=N_("An interval of numbers grows until its commonest class has this many rows."),
        ge=1,
        le=10**9,
    )

    def fit(self, table: Table) -> Steps[OneRule]:
        table = learnable_rows(table)
        columns = [column for column in table.inputs if column.missing < table.rows]
        codes = table.y.codes
        jobs = [self._rule(table, codes, column) for column in columns or table.inputs[:1]]
        rules = yield from pool.together(jobs)
        names = tuple(rule.column.name for rule in rules)
        scores = np.array([rule.right.sum() for rule in rules])
        for rule in rules:
            yield WHOLE.step(
                partial(_explain_candidate, rule, table), ask=partial(_ask_score, rule)
            )
        best = rules[int(scores.argmax())].changed(candidates=names, scores=scores)
        yield WHOLE.step(partial(_explain_winner, best), ask=partial(_ask_winner, best))
        return best

    def _rule(self, table: Table, codes: Ints, column: Column) -> Steps[OneRule]:
        classes, cuts = len(table.y.labels), np.zeros(0)
        yield Step()
        if column.labelled:
            branches = _branches(column, cuts)
        else:
            order = np.argsort(column.values)[: table.rows - column.missing]
            yield Step()
            values, ordered = column.values[order], (codes[order], table.weights[order])
            yield Step()
            cuts = _cuts(values, *ordered, classes, float(self.min_bucket))
            yield Step()
            # Values in order find their intervals several times faster.
            branches = np.full(table.rows, _branch_count(column, cuts) - 1)
            branches[order] = np.searchsorted(cuts, values, "right")
        yield Step()
        count = _branch_count(column, cuts)
        if count * classes > 200_000_000:
            raise Problem(
                "{name} has too many values for {classes} classes. Set it aside.",
                name=column.name,
                classes=classes,
            )
        counts = np.bincount(branches * classes + codes, table.weights, count * classes)
        counts = counts.reshape(count, classes)
        return OneRule(
            schema_table=table.with_columns([column, table.y]).schema(),
            cuts=cuts,
            answers=counts.argmax(axis=1),
            covered=counts.sum(axis=1),
            right=counts.max(axis=1),
            scores=np.zeros(0),
        )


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
        shape = (_branch_count(self.column, self.cuts),)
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
        answers = self.answers[_branches(table[self.column.name], self.cuts)]
        probabilities[np.arange(table.rows), answers] = 1.0
        return probabilities

    def used(self, table: Table) -> tuple[str, ...]:
        return (self.column.name,)

    def size(self) -> int:
        return len(self._listed())

    def headline(self) -> Text:
        return Text("by {name}", name=self.column.name)

    def facts(self) -> dict[str, Any]:
        """`rule` is as WEKA prints it."""
        cuts = [repr(cut) for cut in self.cuts.tolist()]
        tests = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        tests = [*(self.column.labels if self.column.labelled else tests), "?"]
        lines = [f"\t{tests[branch]}\t-> {self._answer(branch)}" for branch in self._listed()]
        right, rows = (whole_if_possible(counts.sum()) for counts in (self.right, self.covered))
        text = [f"{self.column.name}:", *lines, f"({right}/{rows} instances correct)"]
        return {"attribute": self.column.name, "rule": "\n".join(text)}

    def views(self, table: Table) -> tuple[View, ...]:
        def build() -> Report:
            return self.picture(table), Beside((self.grid(table), self.ranking()))

        return (View("model", Text("Model"), build, explain=lambda: _explain_winner(self)[:2]),)

    def explain_row(self, row: Table, table: Table) -> Report:
        column = row[self.column.name]
        branch = int(_branches(column, self.cuts)[0])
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
                rows=table.ids[_branches(table[self.column.name], self.cuts) == listed[line]]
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
            answers = self.answers[_branches(column.changed(values=probes), self.cuts)]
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


def _branch_count(column: Column, cuts: Floats) -> int:
    return len(column.labels) + 1 if column.labelled else len(cuts) + 2


def _branches(column: Column, cuts: Floats) -> Ints:
    known = column.codes if column.labelled else np.searchsorted(cuts, column.values, "right")
    return np.where(np.isnan(column.values), _branch_count(column, cuts) - 1, known)


def _explain_candidate(rule: OneRule, table: Table) -> Report:
    right, rows = float(rule.right.sum()), float(rule.covered.sum())
    facts = {"name": rule.column.name, "right": right, "rows": rows}
    if rule.column.labelled:
        sentence = Text(
            "Each label of {name} predicts its commonest class. That gets {right} of {rows} "
            "rows right.",
            **facts,
        )
    else:
        sentence = Text(
            "{name} is cut into intervals, and each predicts its commonest class. That gets "
            "{right} of {rows} rows right.",
            **facts,
        )
    total = joined(" + ", rule.right[rule.covered > 0].tolist(), 6)
    formula = Formula(Text("accuracy"), " = ", Fraction(total, rows), " = ", right / rows)
    return sentence, formula, rule.picture(table), rule.grid(table)


def _explain_winner(rule: OneRule) -> Report:
    right, rows = float(rule.right.sum()), float(rule.covered.sum())
    return (
        Text(
            "The rule on {name} gets the most training rows right, so it is the whole model.",
            name=rule.column.name,
        ),
        Formula(Text("accuracy"), " = ", Fraction(right, rows), " = ", right / rows),
        rule.ranking(),
    )


def _ask_score(rule: OneRule) -> tuple[Question, ...]:
    right = float(rule.right.sum())
    prompt = Text("How many rows does the rule on {name} get right?", name=rule.column.name)
    hint = Text("In each branch, count the rows of the commonest class. Then add the counts.")
    return (Question(prompt, Number(right, 0 if right.is_integer() else 2), hint),)


def _ask_winner(rule: OneRule) -> tuple[Question, ...]:
    best = np.flatnonzero(rule.scores == rule.scores.max()).tolist()
    answer = Choice(rule.candidates, best[0], best[1:])
    return (Question(Text("Which column's rule does OneR keep?"), answer),)


@inline_kernel
def _count(counts: Floats, best: int, codes: Ints, weights: Floats, start: int, end: int) -> int:
    """Add rows to `counts`, and give its commonest class; ties go to the first."""
    for row in range(start, end):
        code = codes[row]
        counts[code] += weights[row]
        if counts[code] > counts[best] or (counts[code] == counts[best] and code < best):
            best = code
    return best


@kernel
def _cuts(values: Floats, codes: Ints, weights: Floats, classes: int, enough: float) -> Floats:
    """The boundaries between intervals of different classes, for values in ascending order."""
    cuts, found = np.empty(len(values)), 0
    interval, alone = np.zeros(classes), np.zeros(classes)
    first, start, best, previous = 0, 0, 0, -1
    while first < len(values):
        end, own = start, -1
        if start < len(values):
            while end < len(values) and values[end] == values[start]:
                end += 1
            own = _count(alone, 0, codes, weights, start, end)
            for row in range(start, end):
                alone[codes[row]] = 0.0
        if own >= 0 and (interval[best] < enough or own == best):
            best, start = _count(interval, best, codes, weights, start, end), end
            continue
        if previous >= 0 and best != previous:
            middle = values[first - 1] / 2 + values[first] / 2
            cuts[found] = middle if values[first - 1] < middle else values[first]
            found += 1
        for row in range(first, start):
            interval[codes[row]] = 0.0
        first, previous, best = start, best, 0
    return cuts[:found].copy()
