"""The wrapper (Kohavi and John 1997): a subset is as good as a learner's score with it alone."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.filters.selection.best_first import Subset, grown
from algorithms.pipeline.folds import Fold, cross_folds

_MOST_REPEATS = 5
_SETTLED = 0.01


@dataclass(eq=False)
class Trials:
    """Every subset meets the same `repeats` of a cross-validation. Its merit is 1 less its error
    rate or, for a numeric target, 1 less its root mean squared error over that of the mean."""

    learner: Learner
    table: Table
    repeats: list[list[Fold]]
    _errors: dict[Subset, Floats] = field(default_factory=dict)

    @staticmethod
    def of(learner: Learner, table: Table, folds: int, seed: int) -> Steps[Trials]:
        groups = learner.fold_groups(table) if table.units is None else None
        in_order = table.units is not None and table.units.in_order  # which no seed changes
        shuffler, repeats = Shuffler(seed), []
        for _ in range(1 if in_order else _MOST_REPEATS):
            dealt = yield from aside(cross_folds(table, folds, shuffler, groups))
            repeats.append([fold for fold in dealt if len(fold.train()) and len(fold.test())])
        if not repeats[0]:
            raise Problem("There is too little data to hold any out for testing.")
        return Trials(learner, table, repeats)

    def of_nothing(self) -> Steps[float]:
        return (yield from self._merit(()))

    def of_additions(self, subset: Subset, others: Subset) -> Steps[Floats]:
        merits = yield from pool.together([self._merit(grown(subset, place)) for place in others])
        return np.array(merits)

    def operands(self, subset: Subset) -> Floats:
        """The error in each repeat; for a numeric target, then that of predicting the mean."""
        errors = self._errors[subset]
        return errors if self.table.y.labelled else np.append(errors, self._errors[()].mean())

    def _merit(self, subset: Subset) -> Steps[float]:
        if subset not in self._errors:
            self._errors[subset] = yield from aside(self._repeated(subset))
        unit = 1.0 if self.table.y.labelled else float(self._errors[()].mean()) or 1.0
        return 1 - float(self._errors[subset].mean()) / unit

    def _repeated(self, subset: Subset) -> Steps[Floats]:
        """Two repeats, and more while their errors disagree."""
        table, inputs = self.table, self.table.inputs
        read = {*(inputs[place].name for place in subset), *self.learner.also_reads(table)}
        table = table.with_columns(c for c in table.columns if c.name in read or c is table.y)
        errors: list[float] = []
        for folds in self.repeats:
            if len(errors) >= 2 and np.std(errors) <= _SETTLED * np.mean(errors):
                break
            loss = weight = 0.0
            for fold in folds:
                held = table.take(fold.test())
                said = yield from self._predictions(table.take(fold.train()), held, bool(subset))
                truth = held.y.values
                losses = (
                    said.argmax(axis=1) != truth if held.y.labelled else (said[:, 0] - truth) ** 2
                )
                loss, weight = (
                    loss + float(held.weights @ losses),
                    weight + float(held.weights.sum()),
                )
            errors.append(loss / weight if table.y.labelled else (loss / weight) ** 0.5)
        return np.array(errors)

    def _predictions(self, training: Table, held: Table, learn: bool) -> Steps[Floats]:
        # A subset that the learner cannot use, such as one constant column, is worth no more
        # than no column at all.
        with suppress(Problem):
            if learn and not self.learner.objections(training):
                model = yield from self.learner.fit(training)
                hidden = held.y.changed(values=np.full(held.rows, np.nan))
                return (yield from model.testing(held.put(hidden)))
        target = training.y
        if target.labelled:
            return np.tile(np.bincount(target.codes, training.weights), (held.rows, 1)).astype(
                float
            )
        return np.full((held.rows, 1), np.average(target.values, weights=training.weights))
