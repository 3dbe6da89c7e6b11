"""Predictions as columns to show or export, and the reasons for one of them."""

from __future__ import annotations

import numpy as np

from algorithms.core.contract import Predictor
from algorithms.core.record import Floats
from algorithms.core.report import Grid, Heading, Report
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.evaluation.result import Evaluation
from algorithms.preprocess.fitted import Fitted

_CLASSES_LISTED = 6


def predicted_columns(target: Column, predictions: Floats) -> tuple[Column, ...]:
    """`prediction`, then the probability of each class. A row of NaN gives missing cells."""
    if not target.labelled:
        return (Column("prediction", predictions[:, 0], target.kind),)
    codes = np.where(np.isnan(predictions[:, 0]), np.nan, predictions.argmax(axis=1))
    return (
        Column("prediction", codes, "nominal", target.labels, target.ordered),
        *(
            Column(f"probability_{label}", predictions[:, code])
            for code, label in enumerate(target.labels)
        ),
    )


def explain_prediction(fitted: Fitted, row: Table, evaluation: Evaluation | None = None) -> Report:
    """What the model says of one prepared row, and why. Give `evaluation` for a row of the
    dataset, to add what was said of it when it was held out."""
    assert isinstance(fitted.model, Predictor)
    target, number = fitted.table.y, int(row.ids[0])
    prediction = fitted.model.predict(row)[0]
    report: Report = (
        Heading(Text("Row {row}: {answer}", row=number, answer=_answer(target, prediction))),
    )
    if target.name in row and not row[target.name].missing:
        actual = row[target.name].show(row[target.name].values[0])
        report += (Text("Its actual {target} is {actual}.", target=target.name, actual=actual),)
    if evaluation is not None and evaluation.protocol.method not in ("training", "file"):
        report += tuple(
            Text(
                "Held out for testing, it was predicted as {answer}. What follows is the model "
                "trained on all rows.",
                answer=_answer(target, held_out),
            )
            for held_out in evaluation.predictions[evaluation.ids == number]
        )
    report += fitted.model.explain_row(row, fitted.table)
    if not target.labelled:
        return report
    likeliest = np.argsort(-prediction, kind="stable")[:_CLASSES_LISTED]
    labels = [target.labels[code] for code in likeliest]
    return (*report, Grid("", (Text("Probability"),), prediction[likeliest, None], labels))


def _answer(target: Column, prediction: Floats) -> str | float:
    if target.kind == "date":
        return target.show(round(prediction[0]))
    return target.labels[int(prediction.argmax())] if target.labelled else float(prediction[0])
