"""A fitted linear regression: its equation, its coefficients and their significance."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from algorithms.compute.linear.design import DAY, Design
from algorithms.compute.linear.ranked_labels import RankedLabels
from algorithms.compute.linear.shapley import linear_parts
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Places, Shapley
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.measures import ratio
from algorithms.methods.linear.plane import ROWS_DRAWN
from algorithms.methods.linear.regression import diagnostics, views
from algorithms.methods.linear.terms import Estimates, references, worked_terms
from algorithms.plots.weighted_sum import weight_bars, written_sum
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula


class LinearModel(Predictor):
    """`weights` are for standardised inputs, intercept first. `errors` are standard errors for
    the columns' own values; they are empty with a ridge, with selection, or with no `freedom`.
    With M5 selection, the design reads the columns that `ranked` makes. A `dated` target is
    predicted in seconds, and its coefficients are given in days."""

    kind = "linear-model"
    design: Design
    weights: Floats
    errors: Floats = Field(default_factory=lambda: np.zeros(0))
    freedom: int = 0
    rows: int = 0
    r_squared: float = 0.0
    ranked: RankedLabels | None = None
    ridge: float = 0.0
    dated: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shape = (self.design.width + 1,)
        if self.weights.shape != shape or self.errors.shape not in ((0,), shape):
            raise ValueError("shapes")
        return self

    @property
    def unit(self) -> float:
        return DAY if self.dated else 1.0

    @property
    def coefficients(self) -> Floats:
        return self.design.unscaled(self.weights) / self.unit

    @property
    def estimates(self) -> Estimates:
        errors = self.design.per_unit(self.errors) / self.unit
        return Estimates.of(self.coefficients, errors, self.freedom)

    @property
    def adjusted_r_squared(self) -> float:
        return float(1 - (1 - self.r_squared) * ratio(self.rows - 1, self.freedom))

    def predict(self, table: Table) -> Floats:
        return self.design.matrix(self._ranked(table)).net_inputs(self.weights[None])

    def shapley(self, table: Table) -> Shapley:
        def parts(rows: Table, code: int, places: Places) -> Steps[Floats]:
            if self.ranked is not None:
                sources = self.ranked.sources(rows)
                places = {**places, **{made: places[name] for made, name in sources.items()}}
            return linear_parts(self.design, self.weights, table, self._ranked(rows), places)

        return Shapley("answer", parts)

    def used(self, table: Table) -> tuple[str, ...]:
        ranked = self.ranked.orders if self.ranked else {}
        return tuple(n for n in table.names if n in self.design.encoder.schema_table or n in ranked)

    def size(self) -> int:
        return len(self.weights)

    def headline(self) -> Text:
        return Text("R² {share:.3f}", share=self.r_squared)

    def facts(self) -> dict[str, Any]:
        estimates, names = self.estimates, self.design.names
        intercept, *slopes = estimates.values
        terms = [f"{slope:12.4f} * {name} +" for slope, name in zip(slopes, names, strict=True)]
        return {
            "terms": ["intercept", *names],
            "coefficients": estimates.values,
            "standard_errors": estimates.errors if estimates.tested else None,
            "p_values": estimates.p_values if estimates.tested else None,
            "intervals": estimates.intervals if estimates.tested else None,
            "r_squared": self.r_squared,
            "adjusted_r_squared": self.adjusted_r_squared,
            "text": "\n".join(["Linear Regression Model", "", *terms, f"{intercept:12.4f}"]),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        explain = partial(self._explain, table)
        return (
            View("model", Text("Model"), partial(self.describe, table), explain=explain),
            View(
                "diagnostics",
                Text("Diagnostics"),
                partial(self._diagnose, table),
                explain=diagnostics.explain,
            ),
        )

    def explain_row(self, row: Table, table: Table) -> Report:
        inputs, predicted = self._ranked(row), float(self.predict(row)[0, 0])
        total = written_sum(self.coefficients, self.design.raw(inputs))
        report: Report = (
            Text("Each input is multiplied by its coefficient, and the products are added up."),
            Formula("ŷ = ", *total, " = ", predicted / self.unit),
        )
        if self.dated:
            date = table.y.show(round(predicted))
            report += (Text("That many days after 1970-01-01 is {date}.", date=date),)
        return *report, *worked_terms(self.design, self.coefficients, inputs)

    def describe(self, table: Table) -> Report:
        """The fit, the standardised weights, and the table of coefficients."""
        table = table.labelled_rows()
        caption = Text(
            "R² is {share:.4f}, and adjusted R² {adjusted:.4f}.",
            share=self.r_squared,
            adjusted=self.adjusted_r_squared,
        )
        grid = views.coefficient_grid(self.design, self.estimates, caption)
        if self.design.width <= 1:
            return self.picture(table), grid
        title = Text("Weights of the standardised inputs")
        bars = weight_bars(title, self.design.names, self.weights[1:] / self.unit)
        return Beside((self.picture(table), bars)), grid

    def picture(self, table: Table) -> Chart:
        sample = table.take(spread_sample(table.rows, ROWS_DRAWN))
        return views.fit_chart(self.design, sample, self.predict(sample)[:, 0], table.rows)

    def _ranked(self, table: Table) -> Table:
        return table if self.ranked is None else self.ranked.apply(table)

    def _diagnose(self, table: Table) -> Steps[Report]:
        table = self._ranked(table.labelled_rows())
        return (yield from diagnostics.diagnosing(self.design, self.weights, self.ridge, table))

    def _explain(self, table: Table) -> Report:
        report = views.equation(self.design, self.coefficients, table.y.name)
        if self.dated:
            report += (Text("The target is counted in days after 1970-01-01."),)
        if self.ranked is None:
            return *report, *references(self.design, table.labelled_rows())
        return *report, Text(
            "M5 chose these inputs by looking at the target, so intervals and p-values would "
            "flatter them and none are given. A term that lists labels is 1 for any of them."
        )
