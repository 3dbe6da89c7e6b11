"""Predictions as columns to show or export, and the reasons for one of them."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.baseline import target_histogram
from algorithms.evaluation.measures import decided
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.verdict import threshold_sentence
from algorithms.pipeline.fitted import Fitted
from algorithms.report.blocks import Grid, Heading, Report
from algorithms.report.chart import Axis, Bars, Chart, Guide

_CLASSES_LISTED = 6


def predicted_columns(fitted: Fitted, predictions: Floats) -> tuple[Column, ...]:
    """`prediction`, then the probability of each class. A row of NaN gives missing cells."""
    target = fitted.table.y
    if not target.labelled:
        return (Column("prediction", predictions[:, 0], target.kind),)
    codes = np.where(np.isnan(predictions[:, 0]), np.nan, _classes(fitted, predictions))
    return (
        Column("prediction", codes, "nominal", target.labels, target.ordered),
        *(
            Column(f"probability_{label}", predictions[:, code])
            for code, label in enumerate(target.labels)
        ),
    )


def rows_by_id(table: Table, ids: Ints) -> Table:
    """The rows with these ids, in this order. An id that the table lacks is passed over."""
    if np.array_equal(table.ids, ids):
        return table
    places = np.full(max(table.ids.max(initial=0), ids.max(initial=0)) + 1, -1)
    places[table.ids] = np.arange(table.rows)
    return table.take(places[ids][places[ids] >= 0])


def prepared_rows(fitted: Fitted, source: Table, ids: Ints) -> Table:
    """Rows of the dataset as the model sees them, even those that a step left out of training."""
    rows = rows_by_id(fitted.table, ids)
    if rows.rows == len(ids) and all(link.scope != "sampling" for link in fitted.chain.links):
        return rows
    links = fitted.chain.links
    start = max(
        (place + 1 for place, link in enumerate(links) if link.scope == "reshape"), default=0
    )
    for link in links[:start]:  # ids number the rows that the last reshaping made
        source = link.transform.apply(source.with_target(link.target))
    return fitted.chain.changed(links=links[start:]).held_out(rows_by_id(source, ids))


def explain_prediction(
    fitted: Fitted,
    rows: Table,
    number: int,
    evaluation: Evaluation | None = None,
    reasons: Report = (),
) -> Report:
    """What the model says of the row with this id among prepared `rows`, and why. Give
    `evaluation` for a row of the dataset, to add what was said of it when it was held out.
    `reasons` stand before the model's own working."""
    assert isinstance(fitted.model, Predictor)
    target, row = fitted.table.y, rows.take(rows.ids == number).take(slice(1))
    group = _with_its_group(fitted, rows, row)
    prediction = fitted.model.predict(group)[int((group.ids == number).argmax())]
    report: Report = (
        Heading(Text("Row {row}: {answer}", row=number, answer=_answer(fitted, prediction))),
    )
    if target.name in row and not row[target.name].missing:
        actual = row[target.name].show(row[target.name].values[0])
        report += (Text("Its actual {target} is {actual}.", target=target.name, actual=actual),)
    if evaluation is not None and evaluation.protocol.method not in ("training", "file"):
        held = evaluation.ids == number
        own = np.empty(0) if evaluation.row_thresholds is None else evaluation.row_thresholds[held]
        as_tested = fitted.changed(threshold=float(own[0])) if len(own) else fitted
        report += tuple(
            Text(
                "Held out for testing, it was predicted as {answer}. What follows is the model "
                "trained on all rows.",
                answer=_answer(as_tested, held_out),
            )
            for held_out in evaluation.predictions[held]
        )
    if fitted.threshold is not None and (positive := fitted.table.positive) is not None:
        report += (threshold_sentence(target.labels[positive], fitted.threshold),)
    report += reasons + fitted.model.explain_row(group, fitted.table)
    if not target.labelled:
        return report
    likeliest = np.argsort(-prediction, kind="stable")[:_CLASSES_LISTED]
    labels = [target.labels[code] for code in likeliest]
    return (*report, Grid("", (Text("Probability"),), prediction[likeliest, None], labels))


def prediction_chart(fitted: Fitted, row: Table) -> Report:
    """One row's prediction: its likeliest classes, or its place among the training targets."""
    assert isinstance(fitted.model, Predictor)
    target, prediction = fitted.table.y, fitted.model.predict(row)[0]
    heading = Heading(Text("Prediction: {answer}", answer=_answer(fitted, prediction)))
    if not target.labelled:
        known = fitted.table.with_columns([target]).labelled_rows()
        return heading, target_histogram(known, Guide("x", prediction[0], Text("prediction")))
    codes = np.sort(np.argsort(-prediction, kind="stable")[: 2 * _CLASSES_LISTED])
    bars = Bars(np.arange(float(len(codes))), prediction[codes], groups=codes, horizontal=True)
    names = Axis("", [target.labels[code] for code in codes], reverse=True)
    return heading, Chart("", Axis(Text("Probability"), limits=(0.0, 1.0)), names, (bars,))


def _with_its_group(fitted: Fitted, rows: Table, row: Table) -> Table:
    """Rows that stay together in the folds, such as a sequence, are judged together too."""
    assert isinstance(fitted.algorithm, Learner)
    with suppress(Problem):  # rows that could not be learned from, such as those with no target
        if (groups := fitted.algorithm.fold_groups(rows)) is not None:
            return rows.take(groups == groups[(rows.ids == row.ids[0]).argmax()])
    return row


def _classes(fitted: Fitted, predictions: Floats) -> Ints:
    positive = None if fitted.threshold is None else fitted.table.positive
    return decided(predictions, positive, fitted.threshold)


def _answer(fitted: Fitted, prediction: Floats) -> str | float:
    target = fitted.table.y
    if target.labelled:
        return target.labels[int(_classes(fitted, prediction[None])[0])]
    if target.kind == "date":
        return target.show(round(prediction[0]))
    return float(prediction[0])
