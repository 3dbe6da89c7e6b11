"""How good predictions are, by WEKA's definitions: test rows are pooled and weights count."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.table import Table


class Scores(Record):
    """An undefined measure is NaN. For a numeric target `confusion` and `auc` are empty."""

    kind: ClassVar[str] = "scores"
    tested: float
    mae: float
    rmse: float
    correlation: float
    confusion: Floats
    auc: Floats
    r2: float = np.nan

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.auc.ndim != 1 or self.confusion.shape != self.auc.shape * 2:
            raise ValueError("shapes")
        return self

    @property
    def correct(self) -> float:
        return float(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return float(ratio(self.correct, self.tested))

    @property
    def support(self) -> Floats:
        """The rows that each class really has."""
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def chance(self) -> float:
        """The accuracy of guessing each class as often as the model does."""
        guessed = ratio(self.confusion.sum(axis=0), self.tested)
        return float(ratio(self.support, self.tested) @ guessed)

    @property
    def kappa(self) -> float:
        return 1.0 if self.chance >= 1 else (self.accuracy - self.chance) / (1 - self.chance)

    @property
    def recall(self) -> Floats:
        return ratio(self.confusion.diagonal(), self.support)

    @property
    def precision(self) -> Floats:
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def false_positive_rate(self) -> Floats:
        false = self.confusion.sum(axis=0) - self.confusion.diagonal()
        return ratio(false, self.tested - self.support)

    @property
    def specificity(self) -> Floats:
        return 1 - self.false_positive_rate

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.confusion.diagonal(), self.support + self.confusion.sum(axis=0))

    @property
    def matthews(self) -> Floats:
        actual, guessed = (ratio(self.confusion.sum(axis), self.tested) for axis in (1, 0))
        covariance = ratio(self.confusion.diagonal(), self.tested) - actual * guessed
        return ratio(covariance, np.sqrt(np.abs(actual * (1 - actual) * guessed * (1 - guessed))))

    def averaged(self, by_class: Floats) -> float:
        """A measure over all classes, each weighted by its rows; NaN if one of them lacks it."""
        present = self.support > 0
        return float(ratio(by_class[present] @ self.support[present], self.tested))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """A quotient that is NaN where the divisor is zero."""
    with np.errstate(all="ignore"):
        return np.where(np.equal(bottom, 0), np.nan, np.divide(top, bottom))


def decided(predictions: Floats, positive: int | None, threshold: float | None) -> Ints:
    """Each row's class: the likeliest, or of two classes the positive one from a threshold up."""
    if threshold is None or positive is None:
        return np.asarray(predictions.argmax(axis=1))
    return np.where(predictions[:, positive] >= threshold, positive, 1 - positive)


def scorable(table: Table) -> Bools:
    return np.isfinite(table.y.values) & (table.weights > 0)


def score(truth: Table, predictions: Floats) -> Steps[Scores]:
    """Compare predictions with the target of `truth`, leaving out rows that have none."""
    known = scorable(truth)
    if not known.all():
        truth, predictions = truth.with_columns([truth.y]).take(known), predictions[known]
    if not truth.y.labelled:
        yield Step(1.0)
        return _numeric_scores(truth.y.values, predictions[:, 0], truth.weights)

    classes, codes, weights = len(truth.y.labels), truth.y.codes, truth.weights
    guesses, absolute, squared = np.empty_like(codes), 0.0, 0.0
    for rows in pool.chunks(truth.rows, 1 + 2**19 // classes):
        gaps = predictions[rows].copy()
        guesses[rows] = gaps.argmax(axis=1)
        gaps[np.arange(len(gaps)), codes[rows]] -= 1.0
        absolute += np.einsum("ij,i->", np.abs(gaps), weights[rows])
        squared += np.einsum("ij,ij,i->", gaps, gaps, weights[rows])
        yield Step(0.0)
    confusion = np.bincount(codes * classes + guesses, weights, classes**2).astype(np.float64)
    auc = np.full(classes, np.nan)
    for code in np.flatnonzero(np.bincount(codes)):
        auc[code] = area_under_roc(predictions[:, code], codes == code, weights)
        yield Step((code + 1) / classes)
    tested = float(weights.sum())
    return Scores(
        tested=tested,
        mae=float(ratio(absolute, tested * classes)),
        rmse=float(np.sqrt(ratio(squared, tested * classes))),
        correlation=np.nan,
        confusion=confusion.reshape(classes, classes),
        auc=auc,
    )


def main_score(truth: Table, predictions: Floats) -> float:
    """The one figure that folds and settings are compared by: accuracy, or RMSE."""
    known = scorable(truth)
    actual, weights = truth.y.values[known], truth.weights[known]
    if truth.y.labelled:
        right = predictions.argmax(axis=1)[known] == actual
        return float(ratio(weights[right].sum(), weights.sum()))
    return _numeric_scores(actual, predictions[known, 0], weights).rmse


def area_under_roc(scores: Floats, members: Bools, weights: Floats) -> float:
    """The share of (member, other) pairs in which the member scores higher; a tie counts half."""
    if members.all() or not members.any():
        return np.nan
    own, own_weights = _ascending(scores[members], weights[members])
    others, other_weights = _ascending(scores[~members], weights[~members])
    below = np.append(0.0, np.cumsum(other_weights))
    beaten = below[others.searchsorted(own, "left")] + below[others.searchsorted(own, "right")]
    return float((beaten / below[-1] * own_weights).sum() / (2 * own_weights.sum()))


def pooled(rounds: Sequence[Scores]) -> Scores:
    """Repetitions together: counts add up, and the other measures are averaged."""
    if len(rounds) == 1:
        return rounds[0]
    tested = np.array([scores.tested for scores in rounds])
    shares = ratio(tested, tested.sum())
    areas = np.array([scores.auc for scores in rounds])
    return Scores(
        tested=float(tested.sum()),
        mae=float(shares @ [scores.mae for scores in rounds]),
        rmse=float(np.hypot.reduce(np.sqrt(shares) * [scores.rmse for scores in rounds])),
        correlation=float(shares @ [scores.correlation for scores in rounds]),
        r2=float(shares @ [scores.r2 for scores in rounds]),
        confusion=sum((scores.confusion for scores in rounds[1:]), rounds[0].confusion),
        auc=ratio(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0)),
    )


def _ascending(scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    if weights.min() == weights.max():
        return np.sort(scores), weights  # several times faster than finding the order
    order = np.argsort(scores)
    return scores[order], weights[order]


def _numeric_scores(actual: Floats, predicted: Floats, weights: Floats) -> Scores:
    mae = rmse = correlation = r2 = np.nan
    if len(actual):
        shares = weights / weights.sum()
        # Scaling by the largest value keeps the squares of huge and tiny numbers in range.
        unit = float(max(np.abs(actual).max(), np.abs(predicted).max())) or 1.0
        actual, predicted = actual / unit, predicted / unit
        gaps = predicted - actual
        mae = unit * float((shares * np.abs(gaps)).sum())
        rmse = unit * float(np.sqrt((shares * gaps * gaps).sum()))
        spread = (shares * (actual - (shares * actual).sum()) ** 2).sum()
        correlation, r2 = 0.0, float(1 - ratio((shares * gaps * gaps).sum(), spread))
        if np.ptp(actual) > 0 and np.ptp(predicted) > 0:
            a, p = (values - (shares * values).sum() for values in (actual, predicted))
            spread = np.sqrt((shares * a * a).sum()) * np.sqrt((shares * p * p).sum())
            correlation = float(np.clip(ratio((shares * a * p).sum(), spread), -1, 1))
    return Scores(
        tested=float(weights.sum()),
        mae=mae,
        rmse=rmse,
        correlation=correlation,
        confusion=np.zeros((0, 0)),
        auc=np.zeros(0),
        r2=r2,
    )
