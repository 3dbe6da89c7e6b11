"""A fitted linear regression: its equation, its coefficients and their significance."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Predictor
from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import ratio
from algorithms.methods.linear.plane import ROWS_DRAWN
from algorithms.methods.linear.terms import Design, net_inputs, sum_grid, weight_bars, written_sum
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Chart, Line, Points
from algorithms.report.formula import Formula, Part

_TERMS_IN_EQUATION = 10
_ERRORS_DRAWN = 300


class LinearModel(Predictor):
    """`weights` are for standardised inputs, intercept first. `errors` are standard errors in
    original units: 0 for an input left out, and empty with a ridge or no `freedom`."""

    kind = "linear-model"
    design: Design
    weights: Floats
    errors: Floats = Field(default_factory=lambda: np.zeros(0))
    freedom: int = 0
    rows: int = 0
    r_squared: float = 0.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shape = (len(self.design.kept) + 1,)
        if self.weights.shape != shape or self.errors.shape not in ((0,), shape):
            raise ValueError("shapes")
        return self

    @property
    def coefficients(self) -> Floats:
        return self.design.unscaled(self.weights)

    @property
    def adjusted_r_squared(self) -> float:
        return float(1 - (1 - self.r_squared) * ratio(self.rows - 1, self.freedom))

    def significance(self) -> tuple[Floats, Floats]:
        """Each coefficient's t and two-sided p."""
        from scipy.special import stdtr

        t = ratio(self.coefficients, self.errors)
        return t, 2 * stdtr(self.freedom, -np.abs(t))

    def predict(self, table: Table) -> Floats:
        return net_inputs(self.weights[None], self.design.matrix(table))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.design.encoder.schema_table.names

    def size(self) -> int:
        return len(self.weights)

    def headline(self) -> Text:
        return Text("R² {share:.3f}", share=self.r_squared)

    def facts(self) -> dict[str, Any]:
        coefficients, names = self.coefficients, self.design.names
        terms = [f"{w:12.4f} * {name} +" for w, name in zip(coefficients[1:], names, strict=True)]
        tested = len(self.errors) > 0
        return {
            "terms": ["intercept", *names],
            "coefficients": coefficients,
            "standard_errors": self.errors if tested else None,
            "p_values": self.significance()[1] if tested else None,
            "r_squared": self.r_squared,
            "adjusted_r_squared": self.adjusted_r_squared,
            "text": "\n".join(["Linear Regression Model", "", *terms, f"{coefficients[0]:12.4f}"]),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        explain = partial(self._explain, table)
        return (View("model", Text("Model"), partial(self.describe, table), explain=explain),)

    def explain_row(self, row: Table, table: Table) -> Report:
        values, weights = self.design.raw(row), self.coefficients
        return (
            Text("Each input is multiplied by its coefficient, and the products are added up."),
            Formula("ŷ = ", *written_sum(weights, values), " = ", float(self.predict(row)[0, 0])),
            sum_grid(Text("intercept"), self.design.names, weights, values),
        )

    def describe(self, table: Table) -> Report:
        titles: list[Label] = [Text("Coefficient")]
        columns = [self.coefficients]
        if len(self.errors):
            titles += [Text("Standard error"), "t", "p"]
            columns += [self.errors, *self.significance()]
        caption = Text(
            "R² is {share:.4f}, and adjusted R² {adjusted:.4f}.",
            share=self.r_squared,
            adjusted=self.adjusted_r_squared,
        )
        names: list[Label] = [Text("intercept"), *self.design.names]
        grid = Grid("", titles, np.column_stack(columns), names, 4, caption=caption)
        picture = self.picture(table.labelled_rows())
        if len(names) <= 2:
            return picture, grid
        title = Text("Weights of the standardised inputs")
        return Beside((picture, weight_bars(title, self.design.names, self.weights[1:]))), grid

    def picture(self, table: Table) -> Chart:
        """The line through the rows if there is one input, else actual against fitted. Thin
        strokes are the errors."""
        at_most = min(ROWS_DRAWN, 2_000_000 // max(self.design.encoder.width, 1))
        sample = table.take(spread_sample(table.rows, at_most))
        actual, fitted = sample.y.values, self.predict(sample)[:, 0]
        columns = self.design.encoder.columns
        if len(columns) == 1 and not columns[0].labelled:
            values = sample[columns[0].name].values
            x = np.where(np.isnan(values), self.design.encoder.fill[0], values)
            across, ends = Axis.of(columns[0]), [x.argmin(), x.argmax()]
            line = Line(x[ends], fitted[ends], None)
        else:
            x, across = fitted, Axis(Text("Fitted"))
            span = np.array([min(x.min(), actual.min()), max(x.max(), actual.max())])
            line = Line(span, span, None)
        few = spread_sample(sample.rows, _ERRORS_DRAWN)
        strokes = np.column_stack([actual[few], fitted[few], np.full(len(few), np.nan)]).ravel()
        return Chart(
            Text("The fit and its errors"),
            across,
            Axis.of(table.y),
            (
                Line(np.repeat(x[few], 3), strokes, -1, thin=True),
                line,
                Points(x, actual, sample.ids),
            ),
            Text("{count} sampled rows", count=sample.rows) if sample.rows < table.rows else None,
        )

    def _explain(self, table: Table) -> Report:
        coefficients, names = self.coefficients, self.design.names
        parts: list[Part] = [table.y.name, " = ", float(coefficients[0])]
        for weight, name in list(zip(coefficients[1:], names, strict=True))[:_TERMS_IN_EQUATION]:
            parts += [" − " if weight < 0 else " + ", (abs(float(weight)), " × ", name)]
        return (
            Text(
                "A coefficient is the change in the prediction when its input rises by one and "
                "the others stay. A small p says that it is unlikely to be 0. A label is compared "
                "with the first label of its column."
            ),
            Formula(*parts, *[" + …"] * (len(names) > _TERMS_IN_EQUATION)),
        )
