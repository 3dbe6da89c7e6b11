"""The before-and-after pictures that filters share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Option, View
from algorithms.core.record import Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.plots.histogram import histogram, histogram_chart
from algorithms.report.blocks import Beside, Cell, Grid, Report
from algorithms.report.chart import Layer
from algorithms.report.formula import Formula

SHOWN_ROWS = 12
SHOWN_COLUMNS = 8


class Previewed(Transform):
    """A result whose one view, and whose filter's last step, is `preview`."""

    def preview(self, table: Table) -> Report:
        """A sentence, a formula, and a picture of `table` before and after."""
        raise NotImplementedError

    def views(self, table: Table) -> tuple[View, ...]:
        return (preview_view(partial(self.preview, table)),)

    def shown(self, table: Table) -> Steps[Transform]:
        """The end of a filter's `fit`: one explained step, then this result."""
        yield Step(1.0, partial(self.preview, table))
        return self


def preview_view(build: Callable[..., Report], *options: Option) -> View:
    return View("preview", Text("Before and after"), build, options)


def histograms(
    before: Column,
    after: Column,
    table: Table,
    table_after: Table | None = None,
    marks: Sequence[Layer] = (),
) -> Beside:
    """`marks` are drawn over the first. Labels in other rows are counted on one scale."""
    sides = (histogram(before), table), (histogram(after), table_after or table)
    charts = [
        histogram_chart(Text("Before"), *sides[0], *marks),
        histogram_chart(Text("After"), *sides[1], legend=False),
    ]
    if table_after is not None and before.labelled:
        top = max(float(counted.heights(rows.weights).max()) for counted, rows in sides) or 1.0
        charts = [replace(chart, y=replace(chart.y, limits=(0.0, top))) for chart in charts]
    return Beside(charts)


def cells(title: Label, table: Table, columns: Sequence[Column], rows: Ints | None = None) -> Grid:
    """The first few of `rows`, under their numbers in the file."""
    shown = (np.arange(table.rows) if rows is None else rows)[:SHOWN_ROWS]
    columns = columns[:SHOWN_COLUMNS]
    return Grid(
        title,
        [column.name for column in columns],
        [[_cell(column, column.values[row]) for column in columns] for row in shown],
        [str(number) for number in table.ids[shown]],
    )


def first_rows(transform: Transform, table: Table) -> Report:
    """The preview of a result that has none of its own."""
    sides = (Text("Before"), table), (Text("After"), transform.apply(table))
    return (Beside([cells(title, each, each.columns[:4]) for title, each in sides]),)


def count_formula(name: Text, before: int, after: int) -> Formula:
    sign = " + " if after > before else " − "
    return Formula(name, " = ", before, sign, abs(after - before), " = ", after)


def _cell(column: Column, value: float) -> Cell:
    return float(value) if column.kind == "numeric" and np.isfinite(value) else column.show(value)
