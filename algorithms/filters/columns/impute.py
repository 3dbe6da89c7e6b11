"""Missing cells filled with the training rows' mean, median or commonest label."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from algorithms.compute.labels import label_code
from algorithms.compute.moments import known, label_weights, mean_and_deviation, quantiles
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import ColumnFilter, Rule
from algorithms.report.blocks import Report
from algorithms.report.chart import Guide, Layer
from algorithms.report.formula import Formula, Fraction


class Impute(ColumnFilter):
    kind = "impute"
    title = N_("Fill missing values")
    about = N_(
        "Fills each missing number with its column's mean or median, "
        "and each missing label with the commonest label."
    )
    source = "Little and Rubin, Statistical Analysis with Missing Data (1987)"
    order = 10
    column_kinds = ("numeric", "date", "nominal", "text")
    fact_name = "fill"

    method: Literal["mean", "median", "constant"] = setting(
        "mean",
        N_("Fill numbers with"),
        choices={"mean": N_("Mean"), "median": N_("Median"), "constant": N_("A fixed number")},
        help=N_("The median is the safer choice when a column has extreme values."),
    )
    value: float = setting(
        0.0, N_("Fixed number"), help=N_("Used when numbers are filled with a fixed number.")
    )

    def learn(self, column: Column, table: Table) -> Steps[Rule | None]:
        # A complete column gets a rule too, because held-out rows may have gaps in it.
        yield Step()
        if column.labelled:
            totals = label_weights(column, table.weights)
            if not totals.any():
                return None
            return FillLabel(column=column.name, label=column.labels[int(totals.argmax())])
        values, weights = known(column, table.weights)
        if self.method == "constant":
            value = self.value
        elif not len(values):
            return None
        elif self.method == "median":
            (value,) = quantiles(values, weights, (0.5,))
        else:
            value, _ = mean_and_deviation(values, weights)
        return FillNumber(column=column.name, value=value, method=self.method)

    def most_telling(self, rules: Sequence[Rule], table: Table) -> int:
        return max(range(len(rules)), key=lambda i: table[rules[i].column].missing, default=0)


class FillNumber(Rule):
    kind = "fill-number"
    value: float
    method: Literal["mean", "median", "constant"]

    def applied(self, column: Column) -> Column:
        return _filled(column, self.value)

    def marks(self) -> Sequence[Layer]:
        return (Guide("x", self.value),)

    def fact(self) -> Any:
        return self.value

    def working(self, column: Column, table: Table) -> Report:
        shown = column.show(round(self.value)) if column.kind == "date" else self.value
        values, weights = known(column, table.weights)
        total = float(weights.sum())
        if self.method == "mean":
            share = Fraction(self.value * total, total)
            formula = Formula(Text("mean"), " = ", Fraction("Σx", "n"), " = ", share, " = ", shown)
        elif self.method == "median":
            formula = Formula(Text("median of {n} values", n=len(values)), " = ", shown)
        else:
            formula = Formula("? → ", shown)
        return (_sentence(column, shown), formula)


class FillLabel(Rule):
    kind = "fill-label"
    label: str

    def applied(self, column: Column) -> Column:
        column, code = label_code(column, self.label)
        return _filled(column, code)

    def fact(self) -> Any:
        return self.label

    def working(self, column: Column, table: Table) -> Report:
        totals = label_weights(column, table.weights)
        share = Fraction(float(totals.max()), float(totals.sum()))
        return (
            _sentence(column, self.label),
            Formula(Text("commonest label"), " = ", self.label, " (", share, ")"),
        )


def _filled(column: Column, value: float) -> Column:
    if not column.missing:
        return column
    return column.changed(values=np.where(np.isnan(column.values), value, column.values))


def _sentence(column: Column, value: float | str) -> Text:
    if not column.missing:
        return Text(
            "{name} has no missing cells here; one in a new row would become {value}.",
            name=column.name,
            value=value,
        )
    return Text(
        "{name} has {count:missing cell|missing cells}, filled with {value}.",
        name=column.name,
        count=column.missing,
        value=value,
    )
