"""ZeroR (Witten and Frank, *Data Mining*): the majority class or the mean, whatever the row.

It stands here, below the families, because every evaluation is shown beside it.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Bars, Chart, Guide
from algorithms.report.formula import Formula, Fraction


class ZeroR(Learner):
    kind = "zero-r"
    title = N_("ZeroR (baseline)")
    about = N_(
        "Ignores the inputs and always predicts the commonest class, or the mean. "
        "A method that cannot beat it has learned nothing."
    )
    suits = N_("Finding the score that any useful method must beat.")
    source = "Witten and Frank, Data Mining: Practical Machine Learning Tools and Techniques"
    order = 39
    regresses = True
    schemes = (weka.Scheme("weka.classifiers.rules.ZeroR"),)

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.target is not None and not table.inputs:
            table = table.put(Column(table.free_name("x"), np.zeros(table.rows)))  # needs none
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Constant]:
        table = learnable_rows(table.with_columns([table.y]))
        yield Step(explain=partial(_explain_counting, table))
        model = Constant(target=table.schema(), guess=constant_guess(table.y, table.weights))
        yield WHOLE.step(partial(model.describe, table))
        return model


def learnable_rows(table: Table) -> Table:
    """`labelled_rows`, for a learner that needs at least one and a finite target."""
    table = table.labelled_rows()
    if not table.rows:
        raise Problem("No row has both a value for the target and a weight above zero.")
    if not table.y.span[1] - table.y.span[0] < 1e150:
        raise Problem("{name} holds values too large to compute with.", name=table.y.name)
    return table


def constant_guess(target: Column, weights: Floats) -> Floats:
    """Class shares with one added to each count, or the mean."""
    known = np.isfinite(target.values)
    if target.labelled:
        counts = np.bincount(target.codes[known], weights[known], len(target.labels)) + 1.0
        return np.asarray(counts / counts.sum())
    return np.array([(weights[known] / weights[known].sum() * target.values[known]).sum()])


class Constant(Predictor):
    kind = "constant-guess"
    target: Table
    guess: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.guess.shape != (max(len(self.target.y.labels), 1),):
            raise ValueError("shapes")
        return self

    @property
    def answer(self) -> str | float:
        y = self.target.y
        return y.labels[int(self.guess.argmax())] if y.labelled else float(self.guess[0])

    def predict(self, table: Table) -> Floats:
        return np.tile(self.guess, (table.rows, 1))

    def used(self, table: Table) -> tuple[str, ...]:
        return ()

    def size(self) -> int:
        return 1

    def headline(self) -> Text:
        return Text("always {answer}", answer=self.answer)

    def facts(self) -> dict[str, Any]:
        return {"prediction": self.answer, "text": f"ZeroR predicts class value: {self.answer}"}

    def views(self, table: Table) -> tuple[View, ...]:
        return (View("model", Text("Model"), partial(self.describe, table)),)

    def explain_row(self, row: Table, table: Table) -> Report:
        return self.describe(table)[:2]

    def describe(self, table: Table) -> Report:
        table = table.with_columns([table.y]).labelled_rows()
        total = float(table.weights.sum())
        if table.y.labelled:
            best, labels = int(self.guess.argmax()), table.y.labels
            count = float(table.weights[table.y.values == best].sum())
            share = Fraction((count, " + 1"), (total, " + ", len(labels)))
            return (
                Text(
                    "Every row is predicted to be {label}, the commonest class. "
                    "One is added to each count, so that no class is ruled out.",
                    label=labels[best],
                ),
                Formula("P(", labels[best], ") = ", share, " = ", self.guess[best]),
                class_bars(Text("Probability"), table.y, self.guess),
            )
        mean = float(self.guess[0])
        return (
            Text("Every row is predicted to be {mean}, the mean of the target.", mean=mean),
            Formula(Text("mean"), " = ", Fraction(mean * total, total), " = ", mean),
            target_histogram(table, Guide("x", mean, Text("mean"))),
        )


def class_bars(title: Text, target: Column, heights: Floats) -> Chart:
    """A bar for each class, in its colour."""
    places = np.arange(len(heights))
    bars = Bars(places.astype(np.float64), heights, groups=places)
    return Chart(title, Axis.of(target), Axis(title), (bars,))


def target_histogram(table: Table, *guides: Guide) -> Chart:
    low, high = table.y.span
    width = (high - low) / 20 or 1.0
    bins = np.minimum((table.y.values - low) / width, 19).astype(np.int64)
    heights = np.bincount(bins, table.weights, 20).astype(np.float64)
    bars = Bars(low + width * (np.arange(20) + 0.5), heights, width)
    return Chart(table.y.name, Axis.of(table.y), Axis(Text("Rows")), (bars, *guides))


def _explain_counting(table: Table) -> Report:
    total = float(table.weights.sum())
    sentence = Text("Look at the target {name} alone, and ignore every input.", name=table.y.name)
    if not table.y.labelled:
        return sentence, Formula("n = ", total), target_histogram(table)
    counts = np.bincount(table.y.codes, table.weights, len(table.y.labels)).astype(np.float64)
    return sentence, Formula("n = ", total), class_bars(Text("Rows"), table.y, counts)
