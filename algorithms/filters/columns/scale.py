"""Numbers put on a common scale. Unlike WEKA's, the deviation divides by n unless asked."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from algorithms.compute.moments import known, mean_and_deviation
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import ColumnFilter, Rule
from algorithms.report.blocks import Report
from algorithms.report.chart import Guide, Layer
from algorithms.report.formula import Formula, Fraction, Part


class Standardize(ColumnFilter):
    kind = "standardize"
    title = N_("Standardise")
    about = N_("Shifts and scales each numeric column to a mean of 0 and a deviation of 1.")
    source = "Han, Kamber and Pei, Data Mining: Concepts and Techniques (2011)"
    order = 11
    column_kinds = ("numeric",)
    fact_name = "scaling"

    deviation: Literal["population", "sample"] = setting(
        "population",
        N_("Deviation"),
        choices={"population": N_("Divide by n"), "sample": N_("Divide by n − 1")},
        help=N_("scikit-learn divides by n; WEKA, R and SPSS divide by n − 1."),
        advanced=True,
    )

    def learn(self, column: Column, table: Table) -> Steps[Rule | None]:
        yield Step()
        values, weights = known(column, table.weights)
        if not len(values):
            return None
        mean, deviation = mean_and_deviation(values, weights)
        total = float(weights.sum())
        if self.deviation == "sample" and total > 1 and deviation < 1e300:
            deviation *= math.sqrt(total / (total - 1))
        return ZScore(column=column.name, mean=mean, deviation=deviation, divisor=self.deviation)


class Normalize(ColumnFilter):
    kind = "normalize"
    title = N_("Normalise")
    about = N_("Scales each numeric column so that its least value is 0 and its greatest is 1.")
    source = "Han, Kamber and Pei, Data Mining: Concepts and Techniques (2011)"
    order = 12
    column_kinds = ("numeric",)
    fact_name = "scaling"

    low: float = setting(0.0, N_("Least value"), advanced=True, ge=-1e12, le=1e12)
    high: float = setting(1.0, N_("Greatest value"), advanced=True, ge=-1e12, le=1e12)

    def learn(self, column: Column, table: Table) -> Steps[Rule | None]:
        yield Step()
        values, _ = known(column, table.weights)
        if not len(values):
            return None
        least, greatest = float(values.min()), float(values.max())
        return MinMax(
            column=column.name, least=least, greatest=greatest, low=self.low, high=self.high
        )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if self.low >= self.high:
            return (Objection(Text("The least value must be below the greatest.")),)
        return super().objections(table)


class ZScore(Rule):
    kind = "z-score"
    mean: float
    deviation: float
    divisor: Literal["population", "sample"]

    def applied(self, column: Column) -> Column:
        return _scaled(column, self.mean, self.deviation / 2)

    def marks(self) -> Sequence[Layer]:
        return (Guide("x", self.mean, Text("mean")),)

    def fact(self) -> Any:
        return {"mean": self.mean, "deviation": self.deviation}

    def working(self, column: Column, table: Table) -> Report:
        if not self.deviation:
            return _constant(column, self.mean, 0.0)
        row = int(np.isfinite(column.values).argmax())
        x = float(column.values[row])
        return (
            Text(
                "{name} has mean {mean} and standard deviation {deviation} (dividing by "
                "{divisor}), so row {row} changes as follows.",
                name=column.name,
                mean=self.mean,
                deviation=self.deviation,
                divisor="n" if self.divisor == "population" else "n − 1",
                row=str(table.ids[row]),
            ),
            Formula(
                "z = ",
                Fraction("x − μ", "σ"),
                " = ",
                Fraction(_difference(x, self.mean), self.deviation),
                " = ",
                float(self.applied(column).values[row]),
            ),
        )


class MinMax(Rule):
    kind = "min-max"
    least: float
    greatest: float
    low: float
    high: float

    def applied(self, column: Column) -> Column:
        half_range = self.greatest / 2 - self.least / 2
        return _scaled(column, self.least, half_range, self.high - self.low, self.low)

    def fact(self) -> Any:
        return {"minimum": self.least, "maximum": self.greatest}

    def working(self, column: Column, table: Table) -> Report:
        if self.least == self.greatest:
            return _constant(column, self.least, self.low)
        row = int(np.isfinite(column.values).argmax())
        x = float(column.values[row])
        plain = (self.low, self.high) == (0, 1)
        stretch: Part = "" if plain else (self.low, " + ", self.high - self.low, " × ")
        return (
            Text(
                "{name} runs from {least} to {greatest}, so row {row} changes as follows.",
                name=column.name,
                least=self.least,
                greatest=self.greatest,
                row=str(table.ids[row]),
            ),
            Formula(
                "x′ = ",
                stretch,
                Fraction("x − min", "max − min"),
                " = ",
                stretch,
                Fraction(_difference(x, self.least), _difference(self.greatest, self.least)),
                " = ",
                float(self.applied(column).values[row]),
            ),
        )


def _scaled(
    column: Column, shift: float, half_spread: float, stretch: float = 1.0, start: float = 0.0
) -> Column:
    # Halves, so that the difference of two huge values cannot overflow.
    with np.errstate(all="ignore"):
        values = column.values / 2
        values -= shift / 2
        values /= half_spread or 0.5
        if (stretch, start) != (1.0, 0.0):
            values = values * stretch + start
    values[np.isinf(values)] = np.nan
    return column.changed(values=values)


def _difference(a: float, b: float) -> Part:
    return (a, " − ", b) if b >= 0 else (a, " + ", -b)


def _constant(column: Column, value: float, result: float) -> Report:
    return (
        Text("{name} never varies, so it is only shifted.", name=column.name),
        Formula(value, " → ", result),
    )
