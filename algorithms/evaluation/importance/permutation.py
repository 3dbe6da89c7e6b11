"""Permutation importance (Breiman, 2001), on rows that the model did not learn from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps, aside, stages
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.continuing import continued
from algorithms.evaluation.importance.inputs import inputs_of, most_related
from algorithms.evaluation.measures import decided, scorable
from algorithms.evaluation.protocols import Protocol, make_folds
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.prediction import rows_by_id
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted, fit_behind
from algorithms.pipeline.folds import Fold
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart, Guide

MOST_ROWS = 2_000
MOST_INPUTS = 100
SHUFFLES = 5
_MOST_FOLDS = 10
_BARS = 15
_FITTING, _SHUFFLING = stages({N_("Fitting the model"): 1, N_("Shuffling the columns"): 2})


@dataclass(frozen=True)
class Importance:
    """Losses are weighted sums over the tested rows: of the squared error, and of being wrong.
    `rises` has them for each input and shuffle, less those `unshuffled`. `inputs` counts them all,
    of which some may not have been tried. Errors are measured in `unit`."""

    rows: int
    weight: float
    unshuffled: Floats
    rises: dict[str, Floats]
    inputs: int
    unit: float

    def __add__(self, other: Importance) -> Importance:
        both = {name: self.rises.get(name, 0.0) + rise for name, rise in other.rises.items()}
        return Importance(
            self.rows + other.rows,
            self.weight + other.weight,
            self.unshuffled + other.unshuffled,
            self.rises | both,
            max(self.inputs, other.inputs),
            self.unit,
        )

    def figures(self) -> Floats:
        """For each input: the mean rise in RMSE, its deviation, and the rise in the error rate."""
        rises = np.array(list(self.rises.values())).reshape(-1, SHUFFLES, 2) / self.weight
        before = self.unshuffled[0] / self.weight
        rmse = np.sqrt(np.maximum(before + rises[..., 0], 0.0)) - np.sqrt(before)
        mean, spread = self.unit * rmse.mean(1), self.unit * rmse.std(1, ddof=1)
        return np.column_stack([mean, spread, rises[..., 1].mean(1)])


@dataclass(frozen=True)
class Shuffling:
    """A run, as it was tested."""

    fitted: Fitted
    evaluation: Evaluation
    pipeline: Pipeline
    source: Table
    seed: int
    more: Sequence[Table] = ()

    @property
    def protocol(self) -> Protocol:
        """The run's own test, unless that holds nothing out, or too little at a time."""
        protocol = self.evaluation.protocol
        if protocol.method in ("training", "leave-one-out"):
            return Protocol().resolved(self.pipeline.units)
        if protocol.method in ("cv", "group") and protocol.folds > 2 * _MOST_FOLDS:
            protocol = protocol.changed(folds=_MOST_FOLDS)
        return protocol.changed(repeats=1)

    @cached_property
    def unit(self) -> float:
        """It keeps the squares of a very large or very small target in range."""
        y = self.fitted.table.y
        return 1.0 if y.labelled else float(np.abs(y.values[np.isfinite(y.values)]).max()) or 1.0

    def measured(self) -> Steps[Importance]:
        if self.protocol.method == "file":
            rows = self.evaluation.rows
            found = [(yield from self._shuffled(self.fitted, rows, rows))]
        else:
            found = yield from self._in_folds()
        if not (tested := [each for each in found if each is not None]):
            raise Problem("There is too little data to hold any out for testing.")
        return sum(tested[1:], tested[0])

    def _in_folds(self) -> Steps[list[Importance | None]]:
        """The run's folds are fitted again, as many as it takes to test enough rows."""
        learner = self.fitted.algorithm
        assert isinstance(learner, Learner)
        table, steps, whole = yield from aside(self.pipeline.before_splitting(self.source))
        table, known = rows_by_id(table, whole.ids), scorable(whole)
        if known.sum() < 2:
            return []
        groups = learner.fold_groups(whole) if whole.units is None else whole.units.of_id[whole.ids]
        truth = whole.with_columns([whole.y])
        folds = yield from aside(make_folds(truth, self.protocol, self.seed, groups))
        # A fold may hold one subject alone, so values are drawn from the test rows of all folds.
        held = np.concatenate([fold.test() for fold in folds])
        donors = table.take(np.sort(held[spread_sample(len(held), 5 * MOST_ROWS, self.seed)]))

        def one(fold: Fold) -> Steps[Importance | None]:
            train, test = fold.train(), fold.test()
            if not known[train].any() or not known[test].any():
                return None
            fitted = yield from _FITTING.quietly(fit_behind(learner, steps, table.take(train)))
            rows = fitted.chain.held_out(table.take(test))
            fitted = yield from aside(continued(fitted, self.more, rows))
            # The edits were made once, before the folds, and say which columns are indicators.
            edits = self.fitted.chain.links[: len(self.pipeline.leading_edits) - len(shaping)]
            chain = fitted.chain.changed(shaping=(*shaping, *edits))
            others = fitted.chain.held_out(donors)
            shuffling = self._shuffled(fitted.changed(chain=chain), rows, others)
            return (yield from _SHUFFLING.run(shuffling))

        shaping = self.fitted.chain.shaping
        wanted = -(-MOST_ROWS * len(folds) // max(len(held), 1))
        return (yield from pool.together([one(fold) for fold in folds[:wanted]]))

    def _shuffled(self, fitted: Fitted, rows: Table, donors: Table) -> Steps[Importance | None]:
        model, known = fitted.model, np.flatnonzero(scorable(rows))
        assert isinstance(model, Predictor)
        if not len(known):
            return None
        rows = rows.take(known[spread_sample(len(known), MOST_ROWS, self.seed)])
        truth, weights = rows.y.values, rows.weights
        rows = replace(rows.put(fitted.table.y.changed(values=truth * np.nan)), units=None)
        said = yield from aside(model.predicting(rows))
        unshuffled = weights @ self._losses(said, truth)
        inputs, used = inputs_of(fitted), set(fitted.used)
        tried = most_related(inputs, rows, said, MOST_INPUTS)
        copies, random = rows.take(np.tile(np.arange(rows.rows), SHUFFLES)), self._random(rows)
        rises = {each.name: np.zeros((SHUFFLES, 2)) for each in tried}
        for each, turn in zip(tried, WHOLE.split(len(tried)), strict=True):
            if used.isdisjoint(each.columns):
                continue
            drawn = donors.with_columns(donors[name] for name in each.columns)
            drawn = drawn.take(_dealt(donors.rows, copies.rows, random))
            after = yield from turn.quietly(model.predicting(copies.put(*drawn.columns)))
            losses = self._losses(after, np.tile(truth, SHUFFLES)).reshape(SHUFFLES, -1, 2)
            rises[each.name] = weights @ (losses - self._losses(said, truth))
        return Importance(
            rows.rows, float(weights.sum()), unshuffled, rises, len(inputs), self.unit
        )

    def _random(self, rows: Table) -> np.random.Generator:
        return np.random.default_rng([self.seed, int(rows.ids[0])])

    def _losses(self, said: Floats, truth: Floats) -> Floats:
        """Each row's squared error, as the summary counts it, and whether it is wrong."""
        if not self.fitted.table.y.labelled:
            return np.column_stack([((said[:, 0] - truth) / self.unit) ** 2, np.zeros(len(truth))])
        classes = said.shape[1]  # a test file may have more
        own = said[np.arange(len(truth)), np.minimum(truth, classes - 1).astype(np.int64)]
        squares = ((said**2).sum(axis=1) - 2 * own * (truth < classes) + 1) / classes
        guesses = decided(said, self.fitted.table.positive, self.fitted.threshold)
        return np.column_stack([squares, guesses != truth])


def _dealt(size: int, count: int, random: np.random.Generator) -> Ints:
    """`count` places from shuffles of `size`, one after another."""
    return np.concatenate([random.permutation(size) for _ in range(-(-count // size))])[:count]


def importance_report(job: Shuffling) -> Steps[Report]:
    found = yield from job.measured()
    if not found.rises:
        return (Text("The model has no inputs."),)
    figures, listed = found.figures(), list(found.rises)
    order = np.argsort(-figures[:, 0], kind="stable")
    figures, names = figures[order], [listed[place] for place in order]
    caption = Text(
        "Each input was shuffled {shuffles} times among {rows} held-out rows. Test: {test}.",
        shuffles=SHUFFLES,
        rows=found.rows,
        test=job.protocol.caption(),
    )
    if len(names) < found.inputs:
        tried = Text(
            "Of the {count} inputs, only those most related to the predictions were tried.",
            count=found.inputs,
        )
        caption = Text("{first} {second}", first=caption, second=tried)
    classifies = job.fitted.table.y.labelled
    rmse = Text("Rise in RMSE")
    heads = [rmse, Text("Spread"), Text("Rise in error rate")][: 2 + classifies]
    top = min(len(names), _BARS)
    chart = Chart(
        Text("How much the model needs each input"),
        Axis(rmse),
        Axis("", names[:top], reverse=True),
        (Bars(np.arange(float(top)), figures[:top, 0], horizontal=True), Guide("x", 0.0)),
        caption,
    )
    grid = Grid("", heads, figures[:, : len(heads)], names, formats={2: "percent"})
    return (Beside((chart, grid)),)


def about_importance() -> Report:
    return (
        Text(
            "Shuffling a column among the rows breaks its tie with the target. The more the error "
            "then rises, the more the model needs that column. The rows were held out as in the "
            "run's test, so a column that the model only memorised stays near 0."
        ),
        Text(
            "Columns that tell the same story can stand in for each other, so each may look less "
            "important than it is."
        ),
    )
