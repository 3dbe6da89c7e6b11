"""Gives the points of a report the names of their rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.report.blocks import Beside, Block, Report
from algorithms.report.chart import Chart, Labels, Points

MOST_LABELS = 50


def with_row_names(report: Sequence[Block], table: Table) -> Report:
    """Each point whose id is a row of `table` can tell its name, and few points are labelled."""
    if table.row_names is None:
        return tuple(report)
    return tuple(_named(block, table) for block in report)


def _named(block: Block, table: Table) -> Block:
    if isinstance(block, Beside):
        return Beside([_named(inner, table) for inner in block.blocks])
    if not isinstance(block, Chart):
        return block
    layers = [
        replace(layer, row_name=partial(_name, table, layer.ids))
        if isinstance(layer, Points) and layer.ids is not None
        else layer
        for layer in block.layers
    ]
    clouds = [each for each in layers if isinstance(each, Points) and each.style != "ring"]
    rows = [(cloud, cloud.row_name) for cloud in clouds if cloud.row_name is not None]
    few = sum(len(cloud.x) for cloud, _ in rows) <= MOST_LABELS
    if rows and few and not any(isinstance(layer, Labels) and layer.beside for layer in layers):
        x = np.concatenate([cloud.x for cloud, _ in rows])
        y = np.concatenate([cloud.y for cloud, _ in rows])
        names = [name(place) for cloud, name in rows for place in range(len(cloud.x))]
        layers.append(Labels(x, y, names, beside=True))
    return replace(block, layers=layers)


def _name(table: Table, ids: Ints, place: int) -> str:
    column, found = table.row_names, np.flatnonzero(table.ids == ids[place])
    return "" if column is None or not len(found) else column.show(column.values[found[0]])
