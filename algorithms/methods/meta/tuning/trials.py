"""Candidates tried on inner folds of the training rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.evaluation.measures import main_score
from algorithms.pipeline.folds import cross_folds

SEARCHED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Trial:
    """`predictions` are for the bench's `truth`. `score` is accuracy or RMSE, and `loss` the mean
    squared error of the probabilities or numbers, which ranks candidates more steadily. `model` is
    that of the first fold, if it was kept."""

    learner: Learner
    predictions: Floats
    score: float
    loss: float
    model: Predictor | None = None


@dataclass(frozen=True, eq=False)
class Bench:
    """The inner folds that all candidates share. `truth` lists the tested rows, fold by fold."""

    table: Table
    folds: Sequence[tuple[Ints, Ints]]
    truth: Table

    @staticmethod
    def of(
        learner: Learner, table: Table, count: int, seed: int, enough: int = SEARCHED_ROWS
    ) -> Steps[Bench]:
        """Of `count` folds it keeps the last ones, until `enough` rows are tested."""
        table = table.labelled_rows()
        if not table.rows:
            raise Problem("No row has both a target and a weight above zero.")
        if table.rows > SEARCHED_ROWS and not learner.also_reads(table):
            table = table.take(spread_sample(table.rows, SEARCHED_ROWS))
        groups = learner.fold_groups(table)
        if groups is None and table.units is None and table.repeats_rows:
            groups = table.ids  # rows that a step has repeated
        made = yield from aside(cross_folds(table, count, seed, groups))
        folds = [(train, fold.test()) for fold in made if len(train := fold.train())]
        sizes = np.cumsum([len(test) for _, test in folds[::-1]])
        folds = folds[-1 - int(np.searchsorted(sizes, enough)) :]
        tested = np.concatenate([np.empty(0, np.int64), *(test for _, test in folds)])
        return Bench(table, folds, table.with_columns([table.y]).take(tested))

    def tried(self, learner: Learner, *, keep: bool = False) -> Steps[Trial | Problem]:
        """A candidate that refuses these rows gives its reason, and the search goes on."""
        try:
            learner.check(self.table)
            parts = yield from pool.together([self._fold(learner, *fold) for fold in self.folds])
        except Problem as problem:
            return problem
        trial = self.scored(learner, np.concatenate([answers for _, answers in parts]))
        return replace(trial, model=parts[0][0]) if keep else trial

    def scored(self, learner: Learner, predictions: Floats) -> Trial:
        score = main_score(self.truth, predictions)
        return Trial(learner, predictions, score, self.loss(predictions))

    def loss(self, predictions: Floats) -> float:
        return float(np.average(self.squared_errors(predictions), weights=self.truth.weights))

    def squared_errors(self, predictions: Floats) -> Floats:
        target = self.truth.y
        actual = target.values[:, None]
        gaps = predictions - (
            actual == np.arange(len(target.labels)) if target.labelled else actual
        )
        return np.asarray((gaps * gaps).sum(axis=1))

    def _fold(self, learner: Learner, train: Ints, test: Ints) -> Steps[tuple[Predictor, Floats]]:
        model = yield from WHOLE.quietly(learner.fit(self.table.take(train)))
        return model, (yield from aside(model.predicting(self.table.take(test))))
