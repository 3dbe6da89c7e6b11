"""Nearest neighbours written out: the scaling, one distance, and one vote."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.baseline import class_bars
from algorithms.methods.neighbors.kernels import squared_distances
from algorithms.plots.scatter import column_points, plottable, scatter, telling_pair
from algorithms.report.blocks import Beside, Cell, Grid, Reply, Report
from algorithms.report.chart import Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Root, Sup, joined

if TYPE_CHECKING:
    from algorithms.methods.neighbors.method import Neighbours

_LISTED = 100


def explain_model() -> Report:
    return (
        Text(
            "The model is the training rows themselves. Lines join one row to its nearest others, "
            "by all inputs, not only the two drawn. Type a row number to see another."
        ),
    )


def explain_scaling(model: Neighbours, table: Table) -> Report:
    sentence = Text(
        "There is nothing to train: all {rows} rows are kept. Numbers are scaled from 0 to 1, so "
        "that no column outweighs the others. Two labels differ by 0 or 1.",
        rows=table.rows,
    )
    formula = Formula("n = ", table.rows)
    usable = np.flatnonzero(~model.nominal & (model.ranges > 0) & ~np.isnan(model.columns[:, 0]))
    for place in usable[:1]:
        column, low = table.inputs[place], float(model.lows[place])
        share = Fraction((column.values[0], " − ", low), (low + model.ranges[place], " − ", low))
        formula = Formula(column.name, ": ", share, " = ", model.columns[place, 0])
    x, y = (plottable(table)[place] for place in telling_pair(table))
    return (
        sentence,
        formula,
        scatter(Text("The training rows"), x, y, (column_points(table, x, y),)),
    )


def explain_search(model: Neighbours, table: Table, place: int) -> Report:
    row = table.take(slice(place, place + 1))
    places, distances = model.nearest(row, without=place)
    sentence = Text(
        "Suppose that row {row} is new. Its distance to every other row is measured, and row "
        "{nearest} is the nearest.",
        row=row.ids[0],
        nearest=table.ids[places[0]],
    )
    chart = _links(table, place, places[:1], *telling_pair(table))
    return sentence, _distance(model, row, places[0], distances[0]), chart


def explain_vote(model: Neighbours, table: Table, place: int) -> Report:
    places, distances = model.nearest(table.take(slice(place, place + 1)), without=place)
    chart = _links(table, place, places, *telling_pair(table))
    grid = _grid(model, table, places, distances)
    if not table.y.labelled:
        return *_vote(model, places, distances), Beside((chart, grid))
    bars = class_bars(Text("Votes"), table.y, _tally(model, places, distances))
    return *_vote(model, places, distances), Beside((replace(chart, width=1.8), bars)), grid


def explain_row(model: Neighbours, row: Table, table: Table) -> Report:
    places, distances = model.nearest(row)
    return (
        *_vote(model, places, distances),
        _grid(model, table, places, distances),
        Text(
            "The distance to row {row}, with numbers scaled from 0 to 1:", row=table.ids[places[0]]
        ),
        _distance(model, row, places[0], distances[0]),
    )


def neighbourhood(model: Neighbours, table: Table, x: int, y: int, number: str) -> Report:
    table, wanted = table.labelled_rows(), number.strip()
    place = table.rows // 2
    if wanted:
        found = np.flatnonzero(table.ids == (int(wanted[:15]) if wanted.isdecimal() else 0))
        if not len(found):
            raise Problem("There is no training row {row}.", row=wanted)
        place = int(found[0])
    places, distances = model.nearest(table.take(slice(place, place + 1)), without=place)
    return _links(table, place, places, x, y), _grid(model, table, places, distances)


def _tally(model: Neighbours, places: Ints, distances: Floats) -> Floats:
    codes, classes = model.targets[places].astype(np.int64), len(model.schema_table.y.labels)
    return np.bincount(codes, model.votes(places, distances), classes).astype(np.float64)


def _vote(model: Neighbours, places: Ints, distances: Floats) -> Report:
    target, votes = model.schema_table.y, model.votes(places, distances)
    total = float(votes.sum())
    if target.labelled:
        tally, rows = _tally(model, places, distances), len(model.targets)
        best = int(tally.argmax())
        sentence = Text(
            "The nearest rows vote, and {label} wins with {votes} of {total}. Each class starts "
            "with 1/{rows} of a vote, so that none is ruled out.",
            label=target.labels[best],
            votes=tally[best],
            total=total,
            rows=rows,
        )
        share = Fraction((tally[best], " + 1/", rows), (total, " + ", len(tally), "/", rows))
        value = (tally[best] + 1 / rows) / (total + len(tally) / rows)
        formula = Formula("P(", target.labels[best], ") = ", share, " = ", value)
    else:
        values = model.targets[places]
        terms: list[Part] = [
            value if vote == 1 else (vote, " × ", value)
            for vote, value in zip(votes[:_LISTED], values[:_LISTED], strict=True)
        ]
        sentence = Text("The prediction is the mean of the nearest rows.")
        mean = float(votes @ values) / total
        formula = Formula("ŷ = ", Fraction(joined(" + ", terms, 5), total), " = ", mean)
    if len(places) <= model.k:
        return sentence, formula
    ties = Text(
        "{count} rows vote, not {k}, because of equal distances.", count=len(places), k=model.k
    )
    return sentence, formula, ties


def _distance(model: Neighbours, row: Table, other: int, distance: float) -> Formula:
    x = model.scaled(row)[0]
    squares = [
        squared_distances(model.columns[[p]][:, [other]].copy(), model.nominal[[p]], x[None, [p]])
        for p in range(min(len(x), 6))
    ]
    terms: list[Part] = [Sup(float(np.sqrt(square[0, 0])), 2) for square in squares]
    terms += ["…"] * (len(x) > len(terms))
    return Formula("d = ", Root(joined(" + ", terms)), " = ", float(distance))


def _grid(model: Neighbours, table: Table, places: Ints, distances: Floats) -> Grid:
    target, votes = model.schema_table.y, model.votes(places, distances)
    cells: list[list[Cell]] = [
        [distance, target.show(value) if target.kind != "numeric" else value, vote]
        for distance, value, vote in zip(
            distances[:_LISTED], model.targets[places], votes, strict=False
        )
    ]
    ids = table.ids[places]
    cut = Text("The first {shown} of {count} rows.", shown=len(cells), count=len(places))
    return Grid(
        "",
        (Text("Distance"), target.name, Text("Vote")),
        cells,
        [Text("row {row}", row=number) for number in ids[:_LISTED]],
        on_cell=lambda _line, _column: Reply(rows=ids),
        caption=cut if len(cells) < len(places) else None,
    )


def _links(table: Table, place: int, neighbours: Ints, x: int, y: int) -> Chart:
    across, up = plottable(table)[x], plottable(table)[y]
    points, linked = column_points(table, across, up), neighbours[:_LISTED]

    def spokes(values: Floats) -> Floats:
        ends = np.full((len(linked), 3), np.nan)
        ends[:, 0], ends[:, 1] = values[place], values[linked]
        return ends.ravel()

    name = Text("row {row}", row=table.ids[place])
    layers = (
        points,
        Line(spokes(points.x), spokes(points.y), None),
        Points(points.x[linked], points.y[linked], name=Text("neighbours"), style="ring"),
        Points(points.x[[place]], points.y[[place]], groups=-1, name=name, style="centre"),
    )
    return scatter(Text("The neighbours of row {row}", row=table.ids[place]), across, up, layers)
