"""A fitted logistic regression: probabilities, coefficients and odds ratios."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from algorithms.compute.linear.design import Design
from algorithms.compute.linear.design_matrix import softmax
from algorithms.compute.linear.shapley import class_shapley
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Shapley
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.linear.logistic import views
from algorithms.methods.linear.plane import Plane
from algorithms.methods.linear.terms import Estimates, references, worked_terms
from algorithms.plots.weighted_sum import signed, written_sum
from algorithms.report.blocks import Report
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula, Fraction, Part, Sup, joined


class LogisticModel(Predictor):
    """`weights` are standardised, a row for each of `classes` but the last, as in WEKA. Of two
    classes, all but WEKA's listing speaks of the `positive` one. `errors` are the weights' standard
    errors for the columns' own values, row after row, or empty. Only format 1 wrote `shown`."""

    kind = "logistic-model"
    design: Design
    target: Table
    classes: Ints
    weights: Floats
    history: Floats
    errors: Floats
    positive: int | None = None
    shown: Ints = Field(default_factory=lambda: np.zeros(0, np.int64))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (
            self.weights.shape != (len(self.classes) - 1, self.design.width + 1)
            or not np.isin(self.classes, np.arange(len(self.target.y.labels))).all()
            or self.errors.shape not in ((0,), (self.weights.size,))
        ):
            raise ValueError("shapes")
        return self

    @property
    def labels(self) -> list[str]:
        return [self.target.y.labels[code] for code in self.classes]

    @property
    def coefficients(self) -> Floats:
        """WEKA's: of each class but the last against the last, intercept first."""
        return self.design.unscaled(self.weights)

    def odds(self, unit: int = 0) -> views.Odds:
        """The model of one row of `weights`, turned round if the last class is the positive one."""
        errors = self.design.per_unit(self.errors).reshape(-1, self.design.width + 1)
        values, pair = self.coefficients[unit], (self.labels[unit], self.labels[-1])
        if self._turned:
            values, pair = -values, (pair[1], pair[0])
        return views.Odds(self.design, Estimates.of(values, errors[unit : unit + 1]), *pair)

    def predict(self, table: Table) -> Floats:
        probabilities = np.zeros((table.rows, len(self.target.y.labels)))
        probabilities[:, self.classes] = softmax(self._scores(table))
        return probabilities

    def shapley(self, table: Table) -> Shapley:
        weights = np.pad(self.weights, ((0, 1), (0, 0)))
        return class_shapley(self.design, weights, self.classes, table, odds=True)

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
        facts = {
            "terms": names,
            "classes": self.labels[:-1],
            "reference": self.labels[-1],
            "coefficients": coefficients,
            "standard_errors": None,
            "loss": float(self.history[-1]),
            "iterations": len(self.history) - 1,
            "text": "\n".join(aligned([["Coefficients", *self.labels[:-1]], *lines])),
        }
        return facts | self.odds().facts() if len(self.classes) == 2 else facts

    def views(self, table: Table) -> tuple[View, ...]:
        model, several = self._facing(table), len(self.classes) > 2
        options = [Pick("unit", Text("Class"), self.labels[:-1])] * several
        explain = partial(model._explain, table)
        return (
            View("model", Text("Model"), partial(model._describe, table), options, explain=explain),
            View("learning", Text("Learning"), partial(views.learning, self.history)),
        )

    def explain_row(self, row: Table, table: Table) -> Report:
        if len(self.classes) == 1:
            return (Text("Training met only the class {label}.", label=self.labels[0]),)
        scores = self._scores(row)[0]
        best, unit = int(scores.argmax()), int(scores[:-1].argmax())
        model = self._facing(table)
        odds, z = model.odds(unit), float(-scores[unit] if model._turned else scores[unit])
        if len(self.classes) == 2:
            sentence = Text(
                "The weighted sum is the log-odds of {label}, and gives its probability.",
                label=odds.label,
            )
            label, share = odds.label, Fraction(1, ("1 + ", Sup("e", signed(-z))))
            chance = softmax(np.array([[z, 0.0]]))[0, 0]
        else:
            sentence = Text(
                "Each class gets a weighted sum, its log-odds against {reference}, whose own sum "
                "is 0. This is the sum for {label}.",
                reference=odds.against,
                label=odds.label,
            )
            powers: list[Part] = [Sup("e", float(score)) for score in scores]
            label, share = self.labels[best], Fraction(powers[best], joined(" + ", powers, 4))
            chance = softmax(scores[None])[0, best]
        weights = odds.estimates.values
        return (
            sentence,
            Formula("z = ", *written_sum(weights, self.design.raw(row)), " = ", z),
            Formula("P(", label, ") = ", share, " = ", chance),
            *worked_terms(self.design, weights, row),
        )

    def picture(self, title: Label, table: Table) -> Chart:
        """The rows as the model parts them."""
        weights = np.zeros((len(self.classes), self.design.encoder.width + 1))
        weights[:-1, np.append(0, self.design.kept + 1)] = self.weights
        classes = self.classes
        if len(classes) == 2:
            weights, classes = (
                (-weights[:1], classes) if self._turned else (weights[:1], classes[::-1])
            )
        return Plane(self.design.encoder, table, classes).chart(title, weights, log_odds=True)

    @property
    def _turned(self) -> bool:
        return len(self.classes) == 2 and self.classes[1] == self.positive

    def _facing(self, table: Table) -> Self:
        """A project of format 1 holds no positive class, so the table names it."""
        return self.model_copy(update={"positive": table.positive})

    def _scores(self, table: Table) -> Floats:
        nets = self.design.matrix(table).net_inputs(self.weights)
        return np.column_stack([nets, np.zeros(table.rows)])

    def _describe(self, table: Table, unit: int = 0) -> Report:
        rows = self.picture(Text("The rows as the model sees them"), table.labelled_rows())
        return (rows,) if len(self.classes) == 1 else self.odds(unit).report(rows)

    def _explain(self, table: Table) -> Report:
        if len(self.classes) == 1:
            return (Text("Training met only the class {label}.", label=self.labels[0]),)
        label = self.odds().label if len(self.classes) == 2 else "y"
        meaning = views.meaning(label, self.odds().against)
        return *meaning, *references(self.design, table.labelled_rows())
