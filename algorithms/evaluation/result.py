"""What a test of a learner found."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.measures import Scores, ratio, scorable
from algorithms.evaluation.protocols import Protocol


class Evaluation(Record):
    """`scores` pool every repetition; `rows` and `predictions` are those of the first.

    `rows` holds the tested rows in the file's order: their target alone, or every column when they
    come from a test file. `baseline` is ZeroR on the same folds. `fold_scores` has a line for each
    fold: the learner's accuracy or RMSE, then the baseline's. `test_ratio` is test rows over
    training rows, and evaluations with one `signature` were made on the very same folds.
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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        classes = len(self.rows.y.labels)
        if (
            self.predictions.shape != (self.rows.rows, max(classes, 1))
            or not len(self.scores.auc) == len(self.baseline.auc) == classes
            or self.fold_scores.shape[1:] != (2,)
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
        return np.asarray(self.predictions.argmax(axis=1))

    @property
    def wrong(self) -> Bools:
        return np.asarray(scorable(self.rows) & (self.guesses != self.rows.y.values))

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
            return facts | {
                "correlation": scores.correlation,
                "baseline": {"mae": baseline.mae, "rmse": baseline.rmse},
            }
        return facts | {
            "classes": list(self.rows.y.labels),
            "correct": whole_if_possible(scores.correct),
            "accuracy": scores.accuracy,
            "kappa": scores.kappa,
            "confusion": whole_if_possible(scores.confusion),
            "auc": scores.auc.tolist(),
            "precision": scores.precision.tolist(),
            "recall": scores.recall.tolist(),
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
