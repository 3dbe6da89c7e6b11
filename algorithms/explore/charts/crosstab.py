"""The rows counted by two columns at once, as a table or as stacked bars."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.explore.charts.bars import HEIGHT
from algorithms.explore.charts.groups import (
    Shown,
    as_counts,
    caption,
    counted,
    groups_of,
    left_out,
    select_group,
    shown,
)
from algorithms.explore.charts.working import labels_test
from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart

COUNTS, OF_ROW, OF_COLUMN = range(3)
MOST_DOWN, MOST_ACROSS = 200, 10


@dataclass(frozen=True, eq=False)
class _Crossed:
    down: Shown
    across: Shown
    counts: Floats
    test: Report


def _crossed(table: Table, x: Column, y: Column, most: int) -> Steps[_Crossed]:
    weights, first, second = counted(table), groups_of(x), groups_of(y)
    yield Step()
    down, across = shown(first, weights, most=most), shown(second, weights, most=MOST_ACROSS)
    shape = len(down.names), len(across.names)
    cells = np.maximum(down.codes * shape[1] + across.codes, 0)
    counts = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(np.float64)
    yield Step()
    return _Crossed(down, across, counts, labels_test(first, second, weights))


def crosstab(table: Table, x: Column, y: Column, cells: int = COUNTS) -> Steps[Report]:
    """With totals in the last row and column. Percentages come with the counts that they are of."""
    crossed = yield from _crossed(table, x, y, MOST_DOWN)
    down, across = crossed.down, crossed.across
    whole = np.column_stack([crossed.counts, crossed.counts.sum(axis=1)])
    whole = np.vstack([whole, whole.sum(axis=0)])
    rows, columns = [*down.names, Text("All")], [*across.names, Text("All")]
    names = {"down": x.name, "across": y.name}
    title, figures = (
        Text("{down} (down) and {across} (across): rows", **names),
        [as_counts(row) for row in whole],
    )
    if cells == OF_ROW:
        title = Text("{down} (down) and {across} (across): % of each row", **names)
        shares = (100 * whole / whole[:, -1:]).tolist()
        figures = [[*row, n] for row, n in zip(shares, as_counts(whole[:, -1]), strict=True)]
        columns.append(Text("Rows"))
    elif cells == OF_COLUMN:
        title = Text("{down} (down) and {across} (across): % of each column", **names)
        figures = [*(100 * whole / whole[-1]).tolist(), as_counts(whole[-1])]
        rows.append(Text("Rows"))
    expected = np.outer(whole[:-1, -1], whole[-1, :-1]) / whole[-1, -1]
    inner = np.s_[: len(down.names), : len(across.names)]
    shape = len(rows), len(columns)
    shade, strong = np.full(shape, np.nan), np.ones(shape, np.bool_)
    shade[inner] = np.clip((crossed.counts - expected) / np.sqrt(expected) / 6, -1, 1)
    strong[inner] = False

    def select(row: int, column: int) -> Reply:
        chosen = table.weights > 0
        for groups, place in ((down, row), (across, column)):
            if place < len(groups.names):
                chosen &= groups.codes == place
        return Reply(rows=table.ids[chosen])

    key = Text("Blue cells have more rows than if the columns were unrelated, and orange fewer.")
    notes = caption(key, *left_out(table, table.weights))
    grid = Grid(title, columns, figures, rows, 1, shade, None, strong, select, notes)
    return grid, *crossed.test


def stacked_bars(table: Table, x: Column, y: Column, shares: bool = False) -> Steps[Report]:
    crossed = yield from _crossed(table, x, y, 20)
    down, across, counts = crossed.down, crossed.across, crossed.counts
    heights = 100 * counts / counts.sum(axis=1, keepdims=True) if shares else counts

    def select(at: float, up: float) -> Reply:
        place = round(up)
        if not (0 <= place < len(heights) and 0 <= at <= heights[place].sum()):
            return select_group(table, down, up)
        part = np.searchsorted(np.cumsum(heights[place]), at)
        return Reply(rows=table.ids[(down.codes == place) & (across.codes == part)])

    chart = Chart(
        Text("{what} by {by}", what=y.name, by=x.name),
        Axis("%" if shares else Text("Rows"), whole=True),
        down.axis(),
        (Bars(down.places, heights.T, 0.7, names=across.names, horizontal=True),),
        caption(*left_out(table, table.weights)),
        on_click=select,
        height=HEIGHT,
    )
    return chart, *crossed.test
