"""The replay of a cross-validation or a split: who trains, who is tested, and how it adds up."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.measures import Scores, pooled, scorable
from algorithms.plots.scatter import column_points, plottable, row_points, scatter, telling_pair
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Bars, Chart, Guide, Layer, Points, marked
from algorithms.report.formula import Formula, Fraction, Root

_ROWS_SHOWN = 60
_FOLDS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Round:
    """One pass over the folds. `fold_of` is the fold that tested each row, or -1; `guesses` is
    ZeroR's prediction in each fold, and `thresholds` the one that it chose, if any."""

    predictions: Floats
    fold_of: Ints
    guesses: Floats
    fold_scores: Floats
    thresholds: dict[int, float] = field(default_factory=dict)
    notices: list[Text] = field(default_factory=list)

    @property
    def tested(self) -> Bools:
        return self.fold_of >= 0


def explain_fold(done: Round, table: Table, place: int) -> Report:
    held = done.fold_of == place
    test, predictions = table.take(held), done.predictions[held]
    counts = {"train": table.rows - test.rows, "test": test.rows, "rows": test.ids[:2000]}
    if table.units is not None and table.units.in_order:
        sentence = Text(
            "A model learns from the earliest {train:row|rows} and is tested on the later "
            "{test}: rows {rows}.",
            **counts,
        )
    elif len(done.guesses) == 1:
        sentence = Text(
            "The rows are shuffled. A model learns from {train} of them and is tested on the "
            "other {test}: rows {rows}.",
            **counts,
        )
    else:
        sentence = Text(
            "Fold {fold} of {folds}: a fresh model learns from {train:row|rows} and is tested on "
            "the other {test}: rows {rows}.",
            fold=place + 1,
            folds=len(done.guesses),
            **counts,
        )
    known = scorable(test)
    total, value = float(test.weights[known].sum()), float(done.fold_scores[place, 0])
    if not total:
        formula = Formula(Text("rows with a target"), " = ", 0)
    elif table.y.labelled:
        formula = _accuracy(round(value * total, 9), total)
    else:
        formula = _rmse(value, total)
    wrong = known & (predictions.argmax(axis=1) != test.y.values) & table.y.labelled
    return sentence, formula, _strip(done, table, place), _scatter(table, held, wrong)


def explain_pooling(fold_scores: Floats, rounds: tuple[Scores, ...]) -> Report:
    scores = pooled(rounds)
    if len(rounds) == 1:
        sentence = Text(
            "Every row has now been tested once, by a model that never saw it. The predictions "
            "are pooled. The model shown elsewhere is trained on all the rows."
        )
    else:
        sentence = Text(
            "Repetition {number} shuffles the rows anew. Its predictions join those before.",
            number=len(rounds),
        )
    if len(scores.auc):
        title, value = Text("Accuracy"), scores.accuracy
        formula = _accuracy(scores.correct, scores.tested)
    else:
        title, value, formula = Text("RMSE"), scores.rmse, _rmse(scores.rmse, scores.tested)
    bars = Bars(np.arange(1.0, len(fold_scores) + 1), np.nan_to_num(fold_scores[:, 0]))
    layers = bars, Guide("y", value, Text("pooled"))
    across = Axis(Text("Fold"), whole=True)
    return sentence, formula, Chart(Text("The score in each fold"), across, Axis(title), layers)


def _accuracy(correct: float, total: float) -> Formula:
    return Formula(Text("accuracy"), " = ", Fraction(correct, total), " = ", correct / total)


def _rmse(rmse: float, total: float) -> Formula:
    return Formula("RMSE = ", Root(Fraction(rmse * rmse * total, total)), " = ", rmse)


def _strip(done: Round, table: Table, place: int) -> Chart:
    """A line of marks for each fold so far, with a mark for each row."""
    shown = spread_sample(table.rows, _ROWS_SHOWN)
    first = max(0, place + 1 - _FOLDS_SHOWN)
    folds, across = (grid.ravel() for grid in np.mgrid[first : place + 1, : len(shown)])
    held = done.fold_of[shown[across]] == folds
    x, y = across + 1.0, folds + 1.0
    layers = (
        Points(x[~held], y[~held], groups=-1, name=Text("training"), style="small"),
        row_points(table.with_columns([table.y]).take(shown[across[held]]), x[held], y[held]),
    )
    last = first + min(len(done.guesses), _FOLDS_SHOWN)
    whole = len(shown) == table.rows
    return Chart(
        Text("Tested rows are in colour"),
        Axis(
            Text("Rows in order") if whole else Text("{count} sampled rows", count=len(shown)),
            whole=True,
            limits=(0.0, len(shown) + 1.0),
        ),
        Axis(Text("Fold"), limits=(first + 0.3, last + 0.7), whole=True, reverse=True),
        layers,
    )


def _scatter(table: Table, held: Bools, wrong: Bools) -> Chart:
    x, y = (plottable(table)[place] for place in telling_pair(table))
    every = column_points(table, x, y)
    test = row_points(table.with_columns([table.y]).take(held), every.x[held], every.y[held])
    layers: list[Layer] = [
        Points(every.x[~held], every.y[~held], table.ids[~held], -1, style="small"),
        replace(test, names=()),
    ]
    if wrong.any():
        layers.append(marked(test, wrong, Text("wrong")))
    return scatter("", x, y, layers)
