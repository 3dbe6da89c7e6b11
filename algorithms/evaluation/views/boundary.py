"""Decision regions of any learner over two columns: of a model of those two, or a slice."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps, stages
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.pipeline.fitted import Fitted
from algorithms.plots.scatter import axis_picks, column_points, positions, row_points
from algorithms.report.blocks import Reply, Report
from algorithms.report.chart import Axis, Chart, Field, Layer, Line

REFITTED_ROWS = 20_000
_CELLS = 8_000_000  # of the table of probes, or of their probabilities
_SIDE = 200
_CURVES = 12
_FITTING, _DRAWING = stages({N_("Fitting the model"): 1, N_("Drawing"): 1})


def boundary_view(fitted: Fitted) -> View | None:
    """None for a learner of sequences or ratings, whose rows are not points in a space."""
    learner, table = fitted.algorithm, fitted.table
    assert isinstance(learner, Learner)
    if not table.inputs or learner.also_reads(table):
        return None
    if learner.fold_groups(table.take(slice(100))) is not None:
        return None
    options = list(axis_picks(table))
    if len(table.inputs) > 2:
        shown = Text("a model of these two columns"), Text("a slice of the full model")
        options.append(Pick("sliced", Text("Show"), shown))
    explain = partial(_explain, table.y.labelled)
    return View("boundary", Text("Boundary"), partial(regions, fitted), options, explain=explain)


def regions(fitted: Fitted, x: int, y: int, sliced: int = 0) -> Steps[Report]:
    table, model = fitted.table, fitted.model
    chosen = [table.inputs[place] for place in dict.fromkeys((x, y))]
    names = [column.name for column in chosen]
    if len(chosen) == len(table.inputs):
        caption = Text("The model itself: it has no other inputs.")
    elif sliced:
        caption = Text(
            "A slice of the full model, with every other input held at its median or commonest "
            "label. The rows differ in those inputs, so they need not match the colours."
        )
    else:
        table = table.with_columns([*chosen, table.y])
        table = table.take(spread_sample(table.rows, REFITTED_ROWS))
        fitted.algorithm.check(table)
        model = yield from _FITTING.quietly(fitted.algorithm.fit(table))
        caption = Text("A new model trained on {names} alone, not the model tested.", names=names)
        if table.rows < fitted.table.rows:
            caption = Text(
                "A new model trained on {names} alone, in a sample of {rows} rows. "
                "It is not the model tested.",
                names=names,
                rows=table.rows,
            )
    assert isinstance(model, Predictor)
    drawing = _profile if len(chosen) == 1 else _map
    chart = yield from _DRAWING.run(drawing(model, table, fitted.table, *chosen))
    if len(chosen) == 2:
        chart = replace(chart, on_click=partial(_explain_point, model, table, chosen))
    return (replace(chart, caption=caption),)


def predictions_chart(model: Predictor, table: Table, columns: list[Column]) -> Steps[Chart]:
    """The predictions of a model that reads only these one or two columns, behind its rows."""
    drawing = _profile if len(columns) == 1 else _map
    return drawing(model, table, table, *columns)


def _map(model: Predictor, taught: Table, table: Table, x: Column, y: Column) -> Steps[Chart]:
    widest = max(len(taught.columns), len(table.y.labels))
    side = int(np.clip(np.sqrt(_CELLS / widest), 20, _SIDE if taught.rows < 50_000 else 80))
    (left, right, xs), (bottom, top, ys) = _cells(x, side), _cells(y, side)
    across, up = np.meshgrid(xs, ys)
    probes = _probes(taught, {x.name: across.ravel(), y.name: up.ravel()})
    predictions = (yield from model.predicting(probes)).reshape(len(ys), len(xs), -1)
    extent = left, right, bottom, top
    if table.y.labelled:
        even = 1 / predictions.shape[2]
        sureness = (predictions.max(axis=2) - even) / max(1 - even, 1e-9)
        field = Field(predictions.argmax(axis=2), extent, np.clip(0.35 + 0.65 * sureness, 0, 1))
    else:
        field = Field(predictions[:, :, 0], extent)
    return Chart(
        Text("Decision regions") if table.y.labelled else Text("Predicted values"),
        replace(Axis.of(x), limits=(left, right)),
        replace(Axis.of(y), limits=(bottom, top)),
        (field, column_points(table, x, y)),
    )


def _profile(model: Predictor, taught: Table, table: Table, x: Column) -> Steps[Chart]:
    """With one column there is room to draw the prediction itself."""
    xs = _cells(x, _SIDE)[2]
    predictions = yield from model.predicting(_probes(taught, {x.name: xs}))
    across, title = positions(x, table, 0), Text("Prediction along {name}", name=x.name)
    if not table.y.labelled:
        line = Line(xs, predictions[:, 0], None, Text("prediction"), markers=x.labelled)
        points = row_points(table, across, table.y.values)
        return Chart(title, Axis.of(x), Axis.of(table.y), (points, line))
    likeliest = np.argsort(-predictions.max(axis=0), kind="stable")[:_CURVES]
    layers: list[Layer] = [
        Line(xs, predictions[:, code], int(code), markers=x.labelled) for code in likeliest
    ]
    layers.append(row_points(table, across, -0.04 - 0.08 * (table.ids * 0.618034 % 1.0)))
    return Chart(title, Axis.of(x), Axis(Text("Probability")), layers)


def _cells(column: Column, count: int) -> tuple[float, float, Floats]:
    """The two ends of an axis, and the value at the middle of each cell along it."""
    if column.labelled:
        labels = max(len(column.labels), 1)
        middles = np.linspace(0, labels - 1, min(labels, count)).round()
        return -0.5, labels - 0.5, middles if column.labels else middles * np.nan
    finite = np.clip(column.values[np.isfinite(column.values)], -1e300, 1e300)
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    margin = 0.05 * (high - low) or max(0.5, 0.05 * abs(low))
    edges = np.linspace(low - margin, high + margin, count + 1)
    return float(edges[0]), float(edges[-1]), (edges[:-1] + edges[1:]) / 2


def _probes(table: Table, varied: dict[str, Floats]) -> Table:
    """Made-up rows: the `varied` columns as given, and a typical value in the others."""
    count = len(next(iter(varied.values())))
    sample = table.take(spread_sample(table.rows, 5000))
    fixed = {column.name: _typical(column) for column in sample.inputs}
    columns = [
        column.changed(values=varied.get(column.name, np.full(count, value)))
        for column in table.columns
        for value in [fixed.get(column.name, np.nan)]
    ]
    return Table.of(columns, table.target)


def _typical(column: Column) -> float:
    known = column.values[np.isfinite(column.values)]
    if not len(known):
        return np.nan
    if column.labelled:
        return float(np.bincount(known.astype(np.int64)).argmax())
    return float(np.sort(known)[len(known) // 2])


def _explain_point(
    model: Predictor, table: Table, columns: list[Column], x: float, y: float
) -> Reply:
    values = {}
    for column, value in zip(columns, (x, y), strict=True):
        if column.labelled:
            value = np.clip(round(value), 0, len(column.labels) - 1) if column.labels else np.nan
        elif column.kind == "numeric":
            value = float(f"{value:.4g}")
        values[column.name] = np.array([value], np.float64)
    cells = [f"{column.name} = {column.show(values[column.name][0])}" for column in columns]
    where = Text("A row with {cells}:", cells=cells)
    return Reply(explain=(where, *model.explain_row(_probes(table, values), table)))


def _explain(classifies: bool) -> Report:
    if not classifies:
        return (Text("The background shows the prediction at each place. Click one to see why."),)
    return (
        Text(
            "The background shows what a row would be predicted as at each place; it is paler "
            "where the model is less sure. Click a place to see why."
        ),
    )
