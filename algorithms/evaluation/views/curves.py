"""ROC and precision–recall curves of one class against the rest, with a threshold to drag."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Text
from algorithms.evaluation.measures import ratio, scorable
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.summary import first_round_notice, show_rows
from algorithms.report.blocks import Beside, Grid, Notice, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Handle, Line
from algorithms.report.formula import Formula, Fraction

_CORNERS_DRAWN = 2000
_UNIT = (-0.03, 1.03)


@dataclass(frozen=True, eq=False)
class Curve:
    """The members and others that score at least each threshold, from infinity downwards."""

    thresholds: Floats
    hits: Floats
    false_alarms: Floats

    @staticmethod
    def of(evaluation: Evaluation, code: int) -> Curve:
        known = scorable(evaluation.rows)
        order = np.flatnonzero(known)[np.argsort(-evaluation.predictions[known, code])]
        scores, weights = evaluation.predictions[order, code], evaluation.rows.weights[order]
        members = evaluation.rows.y.values[order] == code
        last_of_ties = np.diff(scores, append=-np.inf) != 0
        return Curve(
            np.append(np.inf, scores[last_of_ties]),
            np.append(0.0, np.cumsum(weights * members)[last_of_ties]),
            np.append(0.0, np.cumsum(weights * ~members)[last_of_ties]),
        )

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.hits[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.false_alarms, self.false_alarms[-1])

    @property
    def precision(self) -> Floats:
        """With no row called positive it is undefined; the curve starts level."""
        known = ratio(self.hits, self.hits + self.false_alarms)[1:]
        return np.append(known[:1], known)

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        return float((np.diff(self.recall) * self.precision[1:]).sum())

    def corners(self) -> Ints:
        """Enough of the points to draw the curve to within a pixel."""
        count = len(self.thresholds)
        return np.linspace(0, count - 1, min(count, _CORNERS_DRAWN)).round().astype(np.int64)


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
        move = partial(_move_threshold, x, y, curve.thresholds)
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
    sides = label, Text("other classes")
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
        *(Text("false positive rate"), " = ", Fraction(alarms, others), " = ", rate[at], ",   "),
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
            "The area under the ROC curve (AUC) is the chance that a row of the class gets a "
            "higher probability than a row of another class."
        ),
    )


def _move_threshold(xs: Floats, ys: Floats, thresholds: Floats, x: float, y: float) -> Reply:
    nearest = 1 + int(np.hypot(xs[1:] - x, ys[1:] - y).argmin())
    return Reply(options={"threshold": float(thresholds[nearest])})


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
