"""ROC and precision–recall curves of one class against the rest, with a threshold to drag."""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.contract.views import SCORES, Entry, Option, Pick, Slider, View
from algorithms.core.record import Bools, Floats
from algorithms.core.text import Problem, Text
from algorithms.evaluation.decisions import Curve
from algorithms.evaluation.measures import ratio, scorable
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.summary import first_round_notice, positive_offer, show_rows
from algorithms.evaluation.views.verdict import threshold_sentence
from algorithms.report.blocks import Beside, Grid, Notice, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Handle, Line
from algorithms.report.formula import Formula, Fraction

_UNIT = (-0.03, 1.03)


def curves_view(evaluation: Evaluation) -> View:
    """With two classes the threshold is the run's own. With more, it is only for looking."""
    options: tuple[Option, ...]
    if evaluation.two_classes and (positive := evaluation.positive) is not None:
        threshold = 0.5 if evaluation.threshold is None else evaluation.threshold
        build = partial(_own_curves, evaluation, positive, threshold)
        options = (Entry("typed", Text("Threshold"), f"{threshold:.6g}", _typed_threshold),)
    else:
        hardest = int(np.nan_to_num(evaluation.scores.auc, nan=2.0).argmin())
        first = hardest if evaluation.positive is None else evaluation.positive
        build = partial(threshold_curves, evaluation)
        options = (
            Pick("positive", Text("Class"), evaluation.rows.y.labels, first),
            Slider("threshold", Text("Threshold"), 0.0, 1.0, 0.5),
        )
    return View("roc", Text("ROC"), build, options, explain=explain_curves, group=SCORES)


def _own_curves(evaluation: Evaluation, positive: int, threshold: float, typed: str) -> Report:
    sentence = threshold_sentence(evaluation.rows.y.labels[positive], threshold)
    curves = threshold_curves(evaluation, positive, threshold)
    return sentence, *curves, *positive_offer(evaluation)


def _typed_threshold(text: str) -> Reply:
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise Problem("The threshold must be from 0 to 1, not {value}.", value=text) from None
    return Reply(threshold=number / 100 if "%" in text else number)


def threshold_curves(evaluation: Evaluation, positive: int, threshold: float) -> Report:
    label, curve = evaluation.rows.y.labels[positive], Curve.of(evaluation, positive)
    members, others = curve.hits[-1], curve.false_alarms[-1]
    if not members or not others:
        reason = Text(
            "A curve needs tested rows both of {label} and of other classes.", label=label
        )
        return (Notice(reason),)
    at = int(np.count_nonzero(curve.thresholds >= threshold)) - 1
    drawn = np.union1d(curve.corners(), [at])
    rate, recall, precision = curve.false_positive_rate, curve.recall, curve.precision

    def draggable(x: Floats, y: Floats) -> tuple[Line, Handle]:
        move = partial(_move_threshold, evaluation.two_classes, x, y, curve.thresholds)
        return Line(x[drawn], y[drawn], positive), Handle(x[at], y[at], move, f"{threshold:.3g}")

    diagonal = np.array([0.0, 1.0])
    roc = Chart(
        Text("ROC: area {area:.3f}", area=curve.area),
        Axis(Text("False positive rate"), limits=_UNIT),
        Axis(Text("True positive rate"), limits=_UNIT),
        (Line(diagonal, diagonal, -1, dashed=True, thin=True), *draggable(rate, recall)),
    )
    precision_recall = Chart(
        Text("Precision–recall: average {area:.3f}", area=curve.average_precision),
        Axis(Text("Recall"), limits=_UNIT),
        Axis(Text("Precision"), limits=_UNIT),
        (Guide("y", members / (members + others)), *draggable(recall, precision)),
    )
    hits, alarms = curve.hits[at], curve.false_alarms[at]
    other = evaluation.rows.y.labels[1 - positive] if evaluation.two_classes else None
    sides = label, other or Text("other classes")
    counts = Grid(
        "",
        (
            Text("P({label}) ≥ {threshold}", label=label, threshold=threshold),
            Text("P({label}) < {threshold}", label=label, threshold=threshold),
        ),
        np.array([[hits, members - hits], [alarms, others - alarms]]),
        sides,
        strong=np.eye(2, dtype=bool),
        on_cell=partial(_threshold_cell, evaluation, positive, threshold),
    )
    rates = Formula(
        *(Text("recall"), " = ", Fraction(hits, members), " = ", recall[at], ",   "),
        *(Text("specificity"), " = ", Fraction(others - alarms, others), " = "),
        *(1 - rate[at], ",   "),
        *(Text("precision"), " = ", Fraction(hits, hits + alarms), " = "),
        float(ratio(hits, hits + alarms)),
    )
    return Beside((roc, precision_recall)), counts, rates, *first_round_notice(evaluation)


def explain_curves() -> Report:
    return (
        Text(
            "A row is called positive when its probability reaches the threshold. Drag the point "
            "along either curve: a lower threshold finds more of the class and raises more false "
            "alarms. The dashed lines show guessing."
        ),
        Text(
            "With two classes the threshold belongs to the run: its scores, its report and its "
            "predictions for new rows all follow it."
        ),
        Text(
            "The area under the ROC curve (AUC) is the chance that a row of the class gets a "
            "higher probability than a row of another class."
        ),
    )


def _move_threshold(
    of_run: bool, xs: Floats, ys: Floats, thresholds: Floats, x: float, y: float
) -> Reply:
    nearest = 1 + int(np.hypot(xs[1:] - x, ys[1:] - y).argmin())
    threshold = float(np.clip(thresholds[nearest], 0, 1))
    return Reply(threshold=threshold) if of_run else Reply(options={"threshold": threshold})


def _threshold_cell(
    evaluation: Evaluation, positive: int, threshold: float, row: int, column: int
) -> Reply:
    members: Bools = evaluation.rows.y.values == positive
    called = evaluation.predictions[:, positive] >= threshold
    which = scorable(evaluation.rows) & (members != bool(row)) & (called != bool(column))
    count = which.sum()
    sentences = (
        Text("True positives: {count}.", count=count),
        Text("False negatives: {count}.", count=count),
        Text("False positives: {count}.", count=count),
        Text("True negatives: {count}.", count=count),
    )
    return show_rows(evaluation, which, sentences[2 * row + column])
