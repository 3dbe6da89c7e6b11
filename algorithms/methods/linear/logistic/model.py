"""A fitted logistic regression: probabilities, coefficients and odds ratios."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Predictor
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import ratio
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.linear.plane import Plane
from algorithms.methods.linear.terms import Design, net_inputs, softmax, sum_grid, written_sum
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Chart, Line
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined


class LogisticModel(Predictor):
    """`weights` are standardised, a row for each of `classes` but the last. `errors` are the
    standard errors of a settled two-class model in original units, and otherwise empty."""

    kind = "logistic-model"
    design: Design
    target: Table
    classes: Ints
    weights: Floats
    shown: Ints
    history: Floats
    errors: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (
            self.weights.shape != (len(self.classes) - 1, len(self.design.kept) + 1)
            or not np.isin(self.classes, np.arange(len(self.target.y.labels))).all()
            or self.errors.shape not in ((0,), self.weights.shape[1:])
        ):
            raise ValueError("shapes")
        return self

    @property
    def labels(self) -> list[str]:
        return [self.target.y.labels[code] for code in self.classes]

    @property
    def coefficients(self) -> Floats:
        return self.design.unscaled(self.weights)

    def predict(self, table: Table) -> Floats:
        probabilities = np.zeros((table.rows, len(self.target.y.labels)))
        probabilities[:, self.classes] = softmax(self._scores(table))
        return probabilities

    def used(self, table: Table) -> tuple[str, ...]:
        return self.design.encoder.schema_table.names

    def size(self) -> int:
        return self.weights.size

    def headline(self) -> Text:
        return Text("loss {loss}", loss=self.history[-1])

    def facts(self) -> dict[str, Any]:
        names, coefficients = ["intercept", *self.design.names], self.coefficients
        lines = [
            [n, *(f"{w:.4f}" for w in ws)] for n, ws in zip(names, coefficients.T, strict=True)
        ]
        return {
            "terms": names,
            "classes": self.labels[:-1],
            "reference": self.labels[-1],
            "coefficients": coefficients,
            "standard_errors": self.errors if len(self.errors) else None,
            "loss": float(self.history[-1]),
            "iterations": len(self.history) - 1,
            "text": "\n".join(aligned([["Coefficients", *self.labels[:-1]], *lines])),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        return (
            View("model", Text("Model"), partial(self._describe, table), explain=self._explain),
            View("learning", Text("Learning"), lambda: (self.curve(),)),
        )

    def explain_row(self, row: Table, table: Table) -> Report:
        if len(self.classes) == 1:
            return (Text("Training met only the class {label}.", label=self.labels[0]),)
        scores, values = self._scores(row), self.design.raw(row)
        best, shown = int(scores[0].argmax()), int(scores[0, :-1].argmax())
        weights = self.coefficients[shown]
        powers: list[Part] = [Sup("e", float(score)) for score in scores[0]]
        share = Fraction(powers[best], joined(" + ", powers, 4))
        return (
            Text(
                "Each class gets a weighted sum, its log-odds against {reference}, whose own sum "
                "is 0. This is the sum for {label}.",
                reference=self.labels[-1],
                label=self.labels[shown],
            ),
            Formula("z = ", *written_sum(weights, values), " = ", scores[0, shown]),
            Formula("P(", self.labels[best], ") = ", share, " = ", softmax(scores)[0, best]),
            sum_grid(Text("intercept"), self.design.names, weights, values),
        )

    def picture(self, title: Label, table: Table) -> Chart:
        encoder, two = self.design.encoder, len(self.classes) == 2
        weights = np.zeros((len(self.classes), encoder.width + 1))
        weights[:-1, np.append(0, self.design.kept + 1)] = self.weights
        plane = Plane(encoder, table, self.classes, self.shown)
        return plane.chart(title, -weights[:1] if two else weights, lines=two)

    def curve(self) -> Chart:
        line = Line(
            np.arange(float(len(self.history))), self.history, markers=len(self.history) < 60
        )
        return Chart(
            Text("Learning curve"), Axis(Text("Iteration"), whole=True), Axis(Text("Loss")), (line,)
        )

    def _scores(self, table: Table) -> Floats:
        nets = net_inputs(self.weights, self.design.matrix(table))
        return np.column_stack([nets, np.zeros(table.rows)])

    def _describe(self, table: Table) -> Report:
        from scipy.special import ndtr

        chart = self.picture(Text("Decision regions"), table.labelled_rows())
        if len(self.classes) == 1:
            return (chart,)
        titles: list[Label] = [*self.labels[:-1]]
        cells = self.coefficients.T
        if len(self.classes) == 2:
            titles = [Text("Coefficient"), Text("Odds ratio")]
            cells = np.column_stack([cells, np.exp(np.clip(cells, -700, 700))])
        if len(self.errors):
            titles += [Text("Standard error"), "p"]
            p = 2 * ndtr(-np.abs(ratio(cells[:, 0], self.errors)))
            cells = np.column_stack([cells, self.errors, p])
        title = Text(
            "Log-odds of {labels} against {reference}",
            labels=self.labels[:-1][:3] + ["…"] * (len(self.labels) > 4),
            reference=self.labels[-1],
        )
        return (
            Beside((chart, Grid(title, titles, cells, [Text("intercept"), *self.design.names]))),
        )

    def _explain(self) -> Report:
        odds = Fraction("P(y)", ("P(", self.labels[-1], ")"))
        return (
            Text(
                "A coefficient is the change in the log-odds when its input rises by one of its "
                "own units. A label is compared with the first label of its column."
            ),
            Formula("ln ", odds, " = ", Sub("b", 0), " + Σ ", Sub("b", "j"), " ", Sub("x", "j")),
        )
