"""What a test of a learner found."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.measures import Scores, decided, ratio, scorable
from algorithms.evaluation.protocols import Protocol
from algorithms.pipeline.folds import MAX_FOLDS


class Repetition(Record):
    """The scored rows of one round with two classes: all that another threshold needs.
    `chances` are of the positive class, and `folds` number the lines of its fold scores.
    `thresholds` are those that each row's fold chose, if any."""

    kind: ClassVar[str] = "repetition"
    members: Bools
    chances: Floats
    weights: Floats
    folds: Ints
    thresholds: Floats | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.members.shape == self.chances.shape == self.weights.shape == self.folds.shape:
            raise ValueError("shapes")
        if not 0 <= self.folds.min(initial=0) <= self.folds.max(initial=0) <= MAX_FOLDS:
            raise ValueError("folds")
        if self.thresholds is not None and self.thresholds.shape != self.chances.shape:
            raise ValueError("thresholds")
        return self

    @staticmethod
    def of(
        truth: Table,
        predictions: Floats,
        folds: Ints,
        positive: int,
        thresholds: Floats | None = None,
    ) -> Repetition:
        known = scorable(truth)
        return Repetition(
            members=truth.y.values[known] == positive,
            chances=predictions[known, positive],
            weights=truth.weights if known.all() else truth.weights[known],
            folds=folds[known],
            thresholds=None if thresholds is None else thresholds[known],
        )


class Evaluation(Record):
    """`scores` pool every repetition; `rows` and `predictions` are those of the first.

    `rows` holds the tested rows in the file's order: their target alone, or every column when they
    come from a test file. `baseline` is ZeroR on the same folds. `fold_scores` has a line for each
    fold: the learner's accuracy or RMSE, then the baseline's. `test_ratio` is test rows over
    training rows, and evaluations with one `signature` were made on the very same folds.

    `reason` says why the test was chosen. A test in time order has `times` for its rows, scores its
    one model on successive stretches as its folds, and has `last_time` as a second baseline.

    Where each fold chose its own threshold, `row_thresholds` are those that `rows` were scored
    with, and `threshold` is the one for new rows.
    """

    kind: ClassVar[str] = "evaluation"
    protocol: Protocol
    rows: Table
    predictions: Floats
    scores: Scores
    baseline: Scores
    fold_scores: Floats
    test_ratio: float
    signature: str
    notices: tuple[Text, ...] = ()
    reason: Text | None = None
    threshold: float | None = None
    row_thresholds: Floats | None = None
    repetitions: tuple[Repetition, ...] = ()
    times: Column | None = None
    last_time: Scores | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        classes = len(self.rows.y.labels)
        if (
            self.predictions.shape != (self.rows.rows, max(classes, 1))
            or not len(self.scores.auc) == len(self.baseline.auc) == classes
            or self.fold_scores.shape[1:] != (2,)
            or (self.row_thresholds is not None and self.row_thresholds.shape != self.ids.shape)
            or (self.times is not None and self.times.values.shape != self.ids.shape)
        ):
            raise ValueError("shapes")
        return self

    @property
    def ids(self) -> Ints:
        return self.rows.ids

    @property
    def of_dataset(self) -> bool:
        """Whether `ids` are rows of the open dataset. Those of a test file are not."""
        return self.protocol.method != "file"

    @property
    def classifies(self) -> bool:
        return self.rows.y.labelled

    @property
    def guesses(self) -> Ints:
        if self.row_thresholds is None or (positive := self.positive) is None:
            return decided(self.predictions, self.positive, self.threshold)
        return np.where(
            self.predictions[:, positive] >= self.row_thresholds, positive, 1 - positive
        )

    @cached_property
    def positive(self) -> int | None:
        return self.rows.positive

    @property
    def two_classes(self) -> bool:
        return len(self.rows.y.labels) == 2

    @property
    def cost(self) -> float | None:
        """The total under the protocol's cost matrix."""
        return self.cost_of(self.scores)

    def cost_of(self, scores: Scores) -> float | None:
        if not self.protocol.costs:
            return None
        costs = np.array(self.protocol.costs)
        # A test file's class that training never met costs as much as the dearest mistake.
        costs = np.pad(costs, (0, len(scores.auc) - len(costs)), constant_values=costs.max())
        return float((scores.confusion * costs).sum())

    def at_threshold(self, threshold: float | None, *, chosen: bool = False) -> Evaluation:
        """Scored again with the positive class predicted from this probability up. If it was
        `chosen` for least cost, folds that chose their own are scored with those."""
        if threshold == self.threshold:
            return self
        positive = self.positive
        if positive is None or not self.two_classes:
            raise Problem("A threshold needs a target with two classes.")
        one_fold = np.zeros(self.rows.rows, np.int64)
        rounds = self.repetitions or [
            Repetition.of(self.rows, self.predictions, one_fold, positive)
        ]
        # The likeliest class wins a tie if it is the first.
        usual = 0.5 if positive == 0 else float(np.nextafter(0.5, 1))
        counts, accuracies = np.zeros(4), []
        for each in rounds:
            own = each.thresholds if chosen and each.thresholds is not None else threshold
            called = each.chances >= (usual if own is None else own)
            counts += np.bincount(2 * each.members + called, each.weights, 4)
            totals = np.bincount(each.folds, each.weights)
            right = np.bincount(each.folds, each.weights * (called == each.members))
            accuracies += (right[totals > 0] / totals[totals > 0]).tolist()
        confusion = (counts if positive else counts[::-1]).reshape(2, 2).copy()
        fold_scores = np.zeros((0, 2))
        if len(accuracies) == len(self.fold_scores):
            fold_scores = np.column_stack([accuracies, self.fold_scores[:, 1]])
        scores = self.scores.changed(confusion=confusion)
        return self.changed(
            threshold=threshold,
            row_thresholds=self.row_thresholds if chosen else None,
            protocol=self.protocol.changed(least_cost=chosen),
            scores=scores,
            fold_scores=fold_scores,
        )

    @property
    def wrong(self) -> Bools:
        return np.asarray(scorable(self.rows) & (self.guesses != self.rows.y.values))

    @property
    def loss(self) -> float:
        """What runs are ranked by, least first: the cost, the share wrong, or RMSE."""
        if (loss := self.cost) is None:
            loss = 1 - self.scores.accuracy if self.classifies else self.scores.rmse
        return float(np.nan_to_num(loss, nan=np.inf))

    @property
    def spreads(self) -> Floats:
        """The standard deviation over the folds, of the learner and of the baseline."""
        if len(self.fold_scores) < 2:
            return np.full(2, np.nan)
        unit = np.abs(self.fold_scores).max() or 1.0
        return np.asarray(unit * (self.fold_scores / unit).std(axis=0, ddof=1))

    @property
    def rae(self) -> float:
        return float(100 * ratio(self.scores.mae, self.baseline.mae))

    @property
    def rrse(self) -> float:
        return float(100 * ratio(self.scores.rmse, self.baseline.rmse))

    def facts(self) -> dict[str, Any]:
        """The `evaluation` object of the command's JSON."""
        scores, baseline = self.scores, self.baseline
        facts = {
            "test": self.protocol.argument(),
            "tested": whole_if_possible(scores.tested),
            "mae": scores.mae,
            "rmse": scores.rmse,
            "rae": self.rae,
            "rrse": self.rrse,
            "spread": float(self.spreads[0]),
        }
        if not self.classifies:
            if self.last_time is not None:
                facts["last_time"] = {"mae": self.last_time.mae, "rmse": self.last_time.rmse}
            return facts | {
                "correlation": scores.correlation,
                "r2": scores.r2,
                "baseline": {"mae": baseline.mae, "rmse": baseline.rmse},
            }
        if self.last_time is not None:
            facts["last_time"] = {"accuracy": self.last_time.accuracy}
        if self.cost is not None:
            facts["cost"] = self.cost
        return facts | {
            "classes": list(self.rows.y.labels),
            "correct": whole_if_possible(scores.correct),
            "accuracy": scores.accuracy,
            "kappa": scores.kappa,
            "confusion": whole_if_possible(scores.confusion),
            "auc": scores.auc.tolist(),
            "precision": scores.precision.tolist(),
            "recall": scores.recall.tolist(),
            "specificity": scores.specificity.tolist(),
            "f1": scores.f1.tolist(),
            "baseline": {"accuracy": baseline.accuracy},
        }

    def headline(self) -> Text:
        if not self.scores.tested:
            return Text("no row could be scored")
        if self.protocol.method == "training":
            return Text("{result} on training rows", result=self.figure())
        return self.figure()

    def figure(self) -> Text:
        if self.classifies:
            return Text("{accuracy:.1%} correct", accuracy=self.scores.accuracy)
        return Text("RMSE {rmse}", rmse=self.scores.rmse)


def whole_if_possible(counts: Floats | float) -> Any:
    """Counts as plain ints, unless row weights made them fractional."""
    array = np.asarray(counts)
    whole = (array == array.round()).all() and (array < 2**53).all()
    return (array.astype(np.int64) if whole else array).tolist()
