"""Nearest neighbours written out: the neighbours of a row, one distance, and one vote."""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Entry, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.neighbors import kernels
from algorithms.methods.neighbors.instances import Instances
from algorithms.plots.distances import (
    TERMS,
    find_row,
    gap_term,
    matrix_view,
    minkowski_formula,
    row_heading,
    row_name,
    working,
)
from algorithms.plots.scatter import axis_picks, column_points, plottable, scatter
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.chart import Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, joined

_LISTED = 100


def views(model: Instances, table: Table) -> tuple[View, ...]:
    options = (*axis_picks(table), Entry("number", Text("Row")))
    build = partial(neighbourhood, model, table)
    about = model.metric.title, model.scaler.statement()
    return (
        View("model", Text("Model"), build, options, explain=explain_model),
        matrix_view(
            table.labelled_rows, *about, partial(_among, model), partial(distance_working, model)
        ),
    )


def explain_model() -> Report:
    return (
        Text(
            "The model is the training rows themselves. Lines join one row to its nearest others, "
            "by all inputs, not only the two drawn. Type a row number to see another."
        ),
    )


def explain_row(model: Instances, row: Table, table: Table) -> Report:
    places, distances = model.nearest(row)
    return (
        *vote_working(model, places, distances),
        voters_grid(model, table, places, distances),
        Text("The distance to row {row}:", row=row_name(table, places[0])),
        *distance_working(model, row, table.take(places[:1])),
        model.scaler.statement(),
    )


def neighbourhood(model: Instances, table: Table, x: int, y: int, number: str) -> Report:
    table, wanted = table.labelled_rows(), number.strip()
    place = find_row(table, wanted) if wanted else table.rows // 2
    places, distances = model.nearest(table.take(slice(place, place + 1)), without=place)
    return links_chart(table, place, places, x, y), voters_grid(model, table, places, distances)


def class_votes(model: Instances, places: Ints, distances: Floats) -> Floats:
    codes, classes = model.targets[places].astype(np.int64), len(model.schema_table.y.labels)
    return np.bincount(codes, model.votes(places, distances), classes).astype(np.float64)


def vote_working(model: Instances, places: Ints, distances: Floats) -> Report:
    target, votes = model.schema_table.y, model.votes(places, distances)
    total = float(votes.sum())
    if target.labelled:
        tally, rows = class_votes(model, places, distances), len(model.targets)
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
        if not model.smoothed:
            sentence = Text(
                "The nearest rows vote, and {label} wins with {votes} of {total}.",
                label=target.labels[best],
                votes=tally[best],
                total=total,
            )
            share, value = Fraction(tally[best], total), tally[best] / total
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


def distance_working(model: Instances, one: Table, other: Table) -> Report:
    """The distance between two tables of one row each. Where a cell is missing or a label, its
    gap is given as one number."""
    if model.encoder is not None:
        return working(model.metric, model.encoder, one, other)
    stored, x, y = model.stored, model.scaled(one), model.scaled(other)
    gaps = np.zeros(len(stored.nominal))
    terms: list[Part] = []
    for place, column in enumerate(model.schema_table.inputs):
        alone = kernels.Stored(y[:, [place]], stored.nominal[[place]], stored.bounds[[place]], 1.0)
        gaps[place] = kernels.reduced_distances(alone, x[:, [place]])[0, 0]
        a, b = one[column.name].values[0], other[column.name].values[0]
        plain = not column.labelled and model.ranges[place] > 0 and np.isfinite([a, b]).all()
        terms.append(gap_term(a, b, model.ranges[place]) if plain else gaps[place])
    return (minkowski_formula(model.metric, terms[:TERMS], gaps),)


def _among(model: Instances, rows: Table) -> Steps[Floats]:
    x = model.scaled(rows)
    yield Step()
    reduced = kernels.reduced_distances(model.stored._replace(columns=x.T.copy()), x)
    return model.metric.distances(reduced)


def voters_grid(model: Instances, table: Table, places: Ints, distances: Floats) -> Grid:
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
        [row_heading(table, place) for place in places[:_LISTED]],
        on_cell=lambda _line, _column: Reply(rows=ids),
        caption=cut if len(cells) < len(places) else None,
    )


def links_chart(table: Table, place: int, neighbours: Ints, x: int, y: int) -> Chart:
    across, up = plottable(table)[x], plottable(table)[y]
    points, linked = column_points(table, across, up), neighbours[:_LISTED]

    def spokes(values: Floats) -> Floats:
        ends = np.full((len(linked), 3), np.nan)
        ends[:, 0], ends[:, 1] = values[place], values[linked]
        return ends.ravel()

    name = row_heading(table, place)
    layers = (
        points,
        Line(spokes(points.x), spokes(points.y), None),
        Points(points.x[linked], points.y[linked], name=Text("neighbours"), style="ring"),
        Points(points.x[[place]], points.y[[place]], groups=-1, name=name, style="centre"),
    )
    return scatter(
        Text("The neighbours of row {row}", row=row_name(table, place)), across, up, layers
    )
