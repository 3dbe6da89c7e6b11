"""Every column as a histogram, coloured by class."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from algorithms.compute import pool
from algorithms.contract.steps import Steps
from algorithms.contract.views import Pick, View
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.plots.histogram import histogram, histogram_chart
from algorithms.report.blocks import Beside, Reply, Report
from algorithms.report.chart import Axis, Chart

PAGE = 24
_NAMED_CLASSES = 6  # more would crowd a small chart; the target's own chart then serves as the key


def distributions_view(table: Table) -> View:
    pages = pool.chunks(len(table.columns), PAGE)
    names = [Text("{first} to {last}", first=page.start + 1, last=page.stop) for page in pages]
    options = (Pick("page", Text("Columns"), names),) if len(pages) > 1 else ()
    build, explain = partial(_build, table), partial(_about, table)
    return View("distributions", Text("Distributions"), build, options, explain=explain)


def _chart(table: Table, column: Column, *, legend: bool) -> Chart:
    """A histogram whose bars select their rows."""
    title = Text("{name} (set aside)", name=column.name) if column.aside else column.name
    chart = histogram_chart(title, histogram(column), table, legend=legend)
    return replace(chart, x=replace(chart.x, title=""), on_click=partial(_select, table, column))


def _build(table: Table, page: int = 0) -> Steps[Report]:
    columns = table.columns[page * PAGE : (page + 1) * PAGE]
    few_classes = table.classes is not None and len(table.classes.labels) <= _NAMED_CLASSES

    def small(column: Column) -> Chart:
        chart = _chart(table, column, legend=few_classes and column is columns[0])
        return replace(chart, y=Axis(whole=True))

    return (Beside((yield from pool.stepping(small, columns))),)


def _select(table: Table, column: Column, x: float, y: float) -> Reply:
    # Counted again, as keeping each row's bar for every chart would double the table's memory.
    counted = histogram(column)
    bar = counted.bar_at(x)
    return Reply() if bar is None else Reply(rows=table.ids[counted.places == bar])


def _about(table: Table) -> Report:
    coloured = Text(
        "Each chart counts the rows by the values of one column, in the colours of the "
        "classes. Where the colours part, the column helps to predict the class."
    )
    plain = Text("Each chart counts the rows by the values of one column.")
    return plain if table.classes is None else coloured, Text("Click a bar to select its rows.")
