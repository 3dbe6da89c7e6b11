"""Where a model goes wrong: marked on a scatter, or as predicted against actual and residuals."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.measures import scorable
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.summary import first_round_notice, wrong_rows_offer
from algorithms.plots.scatter import column_points, plottable, scatter
from algorithms.report.blocks import Beside, Grid, Offer, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Line, Points, marked

_WORST = 10


def class_errors(evaluation: Evaluation, rows: Table, x: int, y: int) -> Report:
    """`rows` are the tested rows with all their prepared columns."""
    across, up = plottable(rows)[x], plottable(rows)[y]
    points = column_points(rows, across, up)
    if not evaluation.of_dataset:
        points = replace(points, ids=None)
    wrong = evaluation.wrong
    title = Text(
        "{wrong} of {tested} tested rows are wrong",
        wrong=wrong.sum(),
        tested=scorable(evaluation.rows).sum(),
    )
    chart = scatter(title, across, up, (points, marked(points, wrong, Text("wrong"))))
    return chart, *first_round_notice(evaluation), *wrong_rows_offer(evaluation)


def explain_class_errors() -> Report:
    return (
        Text(
            "Each point is a tested row in the colour of its actual class, and a ring marks a "
            "wrong prediction. Select one row to see why it gets its prediction."
        ),
    )


def numeric_errors(evaluation: Evaluation) -> Report:
    known = scorable(evaluation.rows)
    actual, predicted = evaluation.rows.y.values[known], evaluation.predictions[known, 0]
    ids = evaluation.ids[known] if evaluation.of_dataset else None
    ends = np.array([min(actual.min(), predicted.min()), max(actual.max(), predicted.max())])
    dates = evaluation.rows.y.kind == "date"
    against = Chart(
        Text("Predicted against actual"),
        Axis(Text("Actual"), dates=dates),
        Axis(Text("Predicted"), dates=dates),
        (Line(ends, ends, None, dashed=True, thin=True), Points(actual, predicted, ids)),
    )
    residuals = Chart(
        Text("Residuals"),
        Axis(Text("Predicted"), dates=dates),
        Axis(Text("Actual − predicted")),
        (Guide("y", 0.0), Points(predicted, actual - predicted, ids)),
    )
    offer = Offer(Text("Show the largest errors"), partial(_largest_errors, evaluation))
    return Beside((against, residuals)), *first_round_notice(evaluation), offer


def over_time(evaluation: Evaluation) -> Report:
    """Actual and predicted values along the tested rows. Rows of one moment are averaged."""
    known, times = scorable(evaluation.rows), evaluation.times
    when = evaluation.ids.astype(np.float64) if times is None else times.values
    known &= ~np.isnan(when)
    moments, places = np.unique(when[known], return_inverse=True)
    weights, target = evaluation.rows.weights[known], evaluation.rows.y
    lines = [
        Line(
            moments,
            np.bincount(places, weights * values[known]) / np.bincount(places, weights),
            group,
            name,
        )
        for values, group, name in (
            (target.values, None, Text("Actual")),
            (evaluation.predictions[:, 0], 1, Text("Predicted")),
        )
    ]
    shared = Text("Where rows share a time, the lines show their mean.")
    across = Axis(Text("Row"), whole=True) if times is None else Axis.of(times)
    caption = shared if len(moments) < known.sum() else None
    return (Chart(Text("The forecast of the later rows"), across, Axis.of(target), lines, caption),)


def explain_numeric_errors() -> Report:
    return (
        Text(
            "Perfect predictions would lie on the dashed lines. A curve or a funnel in the "
            "residuals means that the model misses a pattern."
        ),
    )


def _largest_errors(evaluation: Evaluation) -> Reply:
    known = np.flatnonzero(scorable(evaluation.rows))
    actual, predicted = evaluation.rows.y.values, evaluation.predictions[:, 0]
    worst = known[np.argsort(-np.abs(actual - predicted)[known], kind="stable")[:_WORST]]
    grid = Grid(
        Text("The largest errors"),
        (Text("Actual"), Text("Predicted"), Text("Residual")),
        np.column_stack([actual[worst], predicted[worst], actual[worst] - predicted[worst]]),
        [str(number) for number in evaluation.ids[worst]],
    )
    return Reply(explain=(grid,), rows=evaluation.ids[worst] if evaluation.of_dataset else None)
