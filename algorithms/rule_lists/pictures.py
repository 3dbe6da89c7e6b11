"""A rule in words, and on the scatter of the rows that are still to be covered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.machine.cells import addresses
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.plots.scatter import column_points, plottable, telling_pair
from algorithms.report.blocks import Cell
from algorithms.report.chart import Axis, Chart, Layer, Line
from algorithms.report.thresholds import cut_words
from algorithms.rule_lists.kernels import ABOVE, AT_LEAST, AT_MOST, COLUMN, EQUAL, conditions_met

_SIGNS = {EQUAL: "=", AT_MOST: "<=", ABOVE: ">", AT_LEAST: ">="}
_FAINT = 0.25


def condition_words(columns: Sequence[Column], test: Floats) -> str:
    """In plain characters, as WEKA writes it."""
    place, relation, value, _ = test.tolist()
    column = columns[int(place)]
    shown = column.show(value) if column.labelled else cut_words(column, value)
    return f"{column.name} {_SIGNS[int(relation)]} {shown}"


def rule_words(columns: Sequence[Column], rule: Floats) -> Label:
    return "  &  ".join(condition_words(columns, test) for test in rule) or Text("any row")


def if_then(conditions: Cell, answer: Cell) -> Text:
    """A rule in full, which a narrow table may have cut short."""
    return Text("If {conditions}, then {label}.", conditions=conditions, label=answer)


def rule_chart(
    title: Label, table: Table, rule: Floats, shown: np.ndarray, whole: Floats | None = None
) -> Chart:
    """The `shown` rows, faint where the rule does not cover them, and the rule's box. The axes are
    the first columns of the `whole` rule, so that they stand still while it grows."""
    tested = (rule if whole is None else whole)[:, COLUMN].astype(np.int64).tolist()
    names = [table.inputs[place].name for place in tested]
    names += [plottable(table)[place].name for place in telling_pair(table)]
    x, y = (table[name] for name in (list(dict.fromkeys(names)) * 2)[:2])
    rows = np.arange(table.rows)[shown]
    covered = conditions_met(rule, addresses(table.inputs, table.rows), rows) == len(rule)
    some = table.with_columns({c.name: c for c in (x, y, table.y)}.values()).take(rows)
    points = column_points(some, some[x.name], some[y.name])
    layers: list[Layer] = [replace(points, strength=np.where(covered, 1.0, _FAINT))]
    across, up = _reach(x), _reach(y)
    if len(rule) and across and up:
        left, right = _bounds(table, rule, x, across)
        bottom, top = _bounds(table, rule, y, up)
        box = np.array([[left, right, right, left, left], [bottom, bottom, top, top, bottom]])
        layers.append(Line(box[0], box[1], None))
    caption = Text("The rule covers the strong points. Rows that earlier rules took are gone.")
    if {table.inputs[int(place)].name for place in rule[:, COLUMN]} - {x.name, y.name}:
        caption = Text(
            "The rule covers the strong points. It tests other columns too, so some points in the "
            "box are faint."
        )
    axes = (replace(Axis.of(c), limits=reach) for c, reach in ((x, across), (y, up)))
    return Chart(title, next(axes), next(axes), layers, caption)


def _reach(column: Column) -> tuple[float, float] | None:
    """The column's range with a margin, if it can be drawn."""
    if column.labelled:
        return -0.6, len(column.labels) - 0.4
    low, high = column.span
    margin = (high - low) / 20
    return (low - margin, high + margin) if 0 < margin < 1e290 else None


def _bounds(
    table: Table, rule: Floats, column: Column, reach: tuple[float, float]
) -> tuple[float, float]:
    inset = (reach[1] - reach[0]) / 100
    low, high = reach[0] + inset, reach[1] - inset
    for place, relation, value, _ in rule.tolist():
        if table.inputs[int(place)].name == column.name:
            slack = 0.45 if relation == EQUAL else 0.0
            low = low if relation == AT_MOST else max(low, value - slack)
            high = min(high, value + slack) if relation in (EQUAL, AT_MOST) else high
    return low, high
