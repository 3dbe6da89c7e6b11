"""The classes' models, and how they judge a sequence."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, finish
from algorithms.contract.views import Pick, Slider, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.sequence import pictures
from algorithms.methods.sequence.grouping import (
    Sequences,
    sequence_numbers,
)
from algorithms.methods.sequence.observations import Observations, Observer
from algorithms.methods.sequence.parameters import Parameters
from algorithms.methods.sequence.passes import forward, logs
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Chart, Line
from algorithms.report.formula import Formula

_DRAWN_CLASSES = 8


class ClassModels(Predictor):
    """`classes` are the codes, among `labels`, of the classes that training met."""

    kind = "hmm-class-models"
    observer: Observer
    labels: tuple[str, ...]
    classes: Ints
    priors: Floats
    models: tuple[Parameters, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.models or not self.classes.shape == self.priors.shape == (len(self.models),):
            raise ValueError("shapes")
        if not all(model.suits(self.observer) for model in self.models):
            raise ValueError("tables")
        if not np.isin(self.classes, np.arange(len(self.labels))).all():
            raise ValueError("classes")
        return self

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        sequences = Sequences.of(table, self.observer.sequence)
        data, numbers = (yield from self.observer.reading(table, sequences)), sequences.numbers
        scores = np.empty((int(sequences.first.sum()), len(self.models)))
        for place, model in enumerate(self.models):
            _, gains = yield from forward(model, data)
            scores[:, place] = np.bincount(numbers, gains)
            yield Step((place + 1) / len(self.models))
        shares = np.zeros((len(scores), len(self.labels)))
        shares[:, self.classes] = self._shares(scores)
        result: Floats = shares[sequences.in_table_order(numbers)]
        return result

    def explain_row(self, row: Table, table: Table) -> Report:
        """A training row is judged with its sequence, and any other as a sequence of one."""
        same = table.ids == row.ids[0]
        for name in self.observer.used:
            values, value = table[name].values, row[name].values[0]
            same &= np.isnan(values) if np.isnan(value) else values == value
        if same.any():
            numbers = sequence_numbers(table, self.observer.sequence)
            row = table.take(numbers == numbers[same.argmax()])
        return *self.verdict(self.observer.read(row)), *self.notices_for(row)

    def verdict(self, sequence: Observations) -> Report:
        """How the evidence for each class builds up along one sequence."""
        drawn = np.unique(np.linspace(0, len(sequence) - 1, 500).astype(np.int64))
        running = np.column_stack(
            [np.cumsum(finish(forward(model, sequence))[1])[drawn] for model in self.models]
        )
        shares, log_priors = self._shares(running), logs(self.priors)
        ranked = np.argsort(-(running[-1] + log_priors), kind="stable")[:_DRAWN_CLASSES]
        names = [self.labels[self.classes[place]] for place in ranked]
        best = ranked[0]
        sentence = Text(
            "The sequence of {length:step|steps} that begins at row {row} scores highest under "
            "the model of {label}.",
            length=len(sequence),
            row=sequence.ids[0],
            label=names[0],
        )
        formula = Formula(
            *(f"ln P({names[0]})", " + ", "ln P(", Text("sequence"), f" | {names[0]})", " = "),
            *(log_priors[best], " + (", running[-1, best], ") = "),
            log_priors[best] + running[-1, best],
        )
        x, few = np.append(0.0, drawn + 1), len(drawn) <= 40
        lines = [
            Line(
                x, np.append(self.priors[k], shares[:, k]), int(self.classes[k]), name, markers=few
            )
            for k, name in zip(ranked, names, strict=True)
        ]
        chart = Chart(
            Text("Probability of each class as the sequence is read"),
            Axis(Text("Time step"), whole=True),
            Axis(Text("Probability"), limits=(-0.03, 1.03)),
            lines,
        )
        headings = [Text("Prior"), Text("Log-likelihood"), Text("Probability")]
        cells = np.column_stack([self.priors, running[-1], shares[-1]])[ranked]
        return sentence, formula, chart, Grid(Text("Score of each class"), headings, cells, names)

    def pictured(self, place: int) -> Report:
        model = self.models[place]
        title = Text("States of the class {label}", label=self.labels[self.classes[place]])
        return (
            pictures.state_diagram(title, model.names, model.transitions),
            Beside(pictures.table_grids(model, self.observer)),
        )

    def views(self, table: Table) -> tuple[View, ...]:
        def scored(row: float) -> Report:
            return self.explain_row(table.take(slice(int(row) - 1, int(row))), table)

        pick = Pick("place", Text("Class"), [self.labels[code] for code in self.classes])
        slider = Slider("row", Text("Row"), 1, max(table.rows, 1), 1, whole=True)
        about = Text("Each class has its own states, learned from its own sequences alone.")
        bayes = Text(
            "Each class's model gives the likelihood of the steps read so far. Times the prior, "
            "and scaled to sum to 1, that is the class's probability."
        )
        return (
            View("states", Text("States"), self.pictured, [pick], explain=lambda: (about,)),
            View("evidence", Text("Evidence"), scored, [slider], explain=lambda: (bayes,)),
        )

    def notices_for(self, table: Table) -> tuple[Text, ...]:
        return self.observer.strangers(table)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.observer.used

    def size(self) -> int:
        return sum(model.states for model in self.models)

    def facts(self) -> dict[str, Any]:
        classes = {
            self.labels[code]: {"prior": float(prior), **model.facts(self.observer)}
            for code, prior, model in zip(self.classes, self.priors, self.models, strict=True)
        }
        return {"sequence": self.observer.sequence, "classes": classes}

    def _shares(self, log_likelihoods: Floats) -> Floats:
        scores = log_likelihoods + logs(self.priors)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares: Floats = odds / odds.sum(axis=1, keepdims=True)
        return shares
