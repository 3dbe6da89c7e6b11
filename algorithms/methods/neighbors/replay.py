"""The replay of nearest neighbours: the scaling, then the search and the vote for a few rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import WHOLE, Step
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.baseline import class_bars
from algorithms.methods.neighbors.instances import Instances
from algorithms.methods.neighbors.views import (
    class_votes,
    distance_working,
    links_chart,
    vote_working,
    voters_grid,
)
from algorithms.plots.distances import (
    gap_term,
    row_name,
)
from algorithms.plots.scatter import column_points, plottable, scatter, telling_pair
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula

_EXAMPLES = 6


def steps(model: Instances, table: Table) -> Iterator[Step]:
    yield WHOLE.step(partial(_scaling, model, table))
    for place in spread_sample(table.rows, _EXAMPLES if table.rows > 1 else 0).tolist():
        yield WHOLE.step(partial(_search, model, table, place))
        yield WHOLE.step(partial(_vote, model, table, place))


def _scaling(model: Instances, table: Table) -> Report:
    sentence = Text(
        "There is nothing to train: all {rows} rows are kept, to be compared with each new row.",
        rows=table.rows,
    )
    formula = Formula("n = ", table.rows)
    for column, low, spread in zip(table.inputs, model.lows, model.ranges, strict=True):
        if not column.labelled and spread > 0 and not np.isnan(value := column.values[0]):
            scaled = gap_term(value, low, spread), " = ", (value - low) / spread
            formula = formula if model.scale == "none" else Formula(column.name, ": ", *scaled)
            break
    x, y = (plottable(table)[place] for place in telling_pair(table))
    return (
        sentence,
        model.scaler.statement(),
        formula,
        scatter(Text("The training rows"), x, y, (column_points(table, x, y),)),
    )


def _search(model: Instances, table: Table, place: int) -> Report:
    row = table.take(slice(place, place + 1))
    places, _ = model.nearest(row, without=place)
    sentence = Text(
        "Suppose that row {row} is new. Its distance to every other row is measured, and row "
        "{nearest} is the nearest.",
        row=row_name(table, place),
        nearest=row_name(table, places[0]),
    )
    chart = links_chart(table, place, places[:1], *telling_pair(table))
    return sentence, *distance_working(model, row, table.take(places[:1])), chart


def _vote(model: Instances, table: Table, place: int) -> Report:
    places, distances = model.nearest(table.take(slice(place, place + 1)), without=place)
    chart = links_chart(table, place, places, *telling_pair(table))
    grid = voters_grid(model, table, places, distances)
    if not table.y.labelled:
        return *vote_working(model, places, distances), Beside((chart, grid))
    bars = class_bars(Text("Votes"), table.y, class_votes(model, places, distances))
    return *vote_working(model, places, distances), Beside((replace(chart, width=1.8), bars)), grid
