"""Run a protocol. The whole pipeline is refitted in each fold, so no test row can leak in."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.compute.pacing import taken
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Step, Steps, aside, stages
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation import forecast
from algorithms.evaluation.baseline import constant_guess
from algorithms.evaluation.continuing import continued
from algorithms.evaluation.decisions import Costs, break_even, cheapest_threshold
from algorithms.evaluation.measures import Scores, main_score, pooled, scorable, score
from algorithms.evaluation.notices import fold_notices, target_notices, unseen_classes
from algorithms.evaluation.protocols import Protocol, make_folds
from algorithms.evaluation.result import Evaluation, Repetition
from algorithms.evaluation.views.fold_replay import Round, explain_fold, explain_pooling
from algorithms.evaluation.views.prediction import prepared_rows, rows_by_id
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted, fit_behind
from algorithms.pipeline.folds import Fold

MAX_CLASSES = 5_000
MAX_PROBABILITIES = 400_000_000
# Each running fold holds a copy of the table. One that runs alone shares out its own work.
_CELLS_AT_ONCE = 32_000_000
_INNER_FOLDS = 5


TESTING, SCORING = stages({N_("Testing"): 19, N_("Scoring"): 1})
_FITTING, _PREDICTING = stages({N_("Fitting the model"): 6, N_("Testing"): 1})


def evaluate(
    fitted: Fitted,
    pipeline: Pipeline,
    source: Table,
    protocol: Protocol,
    seed: int,
    test: Table | None = None,
    more: Sequence[Table] = (),
) -> Steps[Evaluation]:
    """Test the method of `fitted`, behind a pipeline that has been `planned`. The explained steps
    are the replay of the folds. If `fitted` went on to train on `more`, so does each fold's."""
    protocol = protocol.resolved(pipeline.units)
    check_costs(protocol, fitted.table.y)
    evaluation = yield from _evaluate(fitted, pipeline, source, protocol, seed, test, more)
    if not protocol.least_cost or (positive := fitted.table.positive) is None:
        return evaluation
    assert isinstance(fitted.algorithm, Learner)
    choosing = _threshold(fitted.algorithm, pipeline, protocol.costs, positive, seed, more, source)
    return evaluation.at_threshold((yield from aside(choosing)), chosen=True)


def _threshold(
    learner: Learner,
    pipeline: Pipeline,
    costs: Costs,
    positive: int,
    seed: int,
    more: Sequence[Table],
    training: Table,
) -> Steps[float]:
    """The threshold of least cost in a test within the training rows, which is split as the outer
    one is. Where they are too few to test, it is the break-even point."""
    inner = Protocol(folds=_INNER_FOLDS).resolved(pipeline.units)
    tested = yield from hold_out(learner, pipeline, training, inner, seed, more)
    if tested is None:
        return break_even(costs, positive)
    return cheapest_threshold(tested, costs, positive)


def _evaluate(
    fitted: Fitted,
    pipeline: Pipeline,
    source: Table,
    protocol: Protocol,
    seed: int,
    test: Table | None,
    more: Sequence[Table],
) -> Steps[Evaluation]:
    if protocol.method == "file":
        if test is None:
            raise Problem("Choose a test file first.")
        # A class that training never met keeps its label, and so counts as wrong.
        chain = fitted.chain.changed(identifiers=(*fitted.chain.identifiers, fitted.table.y.name))
        rows, match = chain.new_rows(test, fitted.used)
        found = (*match.notices, *fitted.model.notices_for(rows), *unseen_classes(fitted, rows))
        return (yield from _test_as_fitted(fitted, rows, protocol, found))
    notices: tuple[Text, ...] = ()
    if protocol.method != "training":
        assert isinstance(fitted.algorithm, Learner)
        held_out = yield from hold_out(fitted.algorithm, pipeline, source, protocol, seed, more)
        if held_out is not None:
            return held_out
        notices = (Text("There is too little data to hold any out for testing."),)
    rows = yield from _training_rows(fitted, pipeline, source)
    warning = Text("Tested on the rows that it learned from, a model looks better than it is.")
    training = protocol.changed(method="training", column="")
    return (yield from _test_as_fitted(fitted, rows, training, (*notices, warning)))


def _training_rows(fitted: Fitted, pipeline: Pipeline, source: Table) -> Steps[Table]:
    """The prepared rows as they would be with no step that samples."""
    if all(link.scope != "sampling" for link in fitted.chain.links):
        return fitted.table
    _, whole = yield from aside(pipeline.fit(source, sampling=False))
    return prepared_rows(fitted, source, whole.ids)


def hold_out(
    learner: Learner,
    pipeline: Pipeline,
    source: Table,
    protocol: Protocol,
    seed: int,
    more: Sequence[Table] = (),
) -> Steps[Evaluation | None]:
    """A split or a cross-validation; None if fewer than two rows or groups have a target."""
    table, refit, whole = yield from aside(pipeline.before_splitting(source))
    truth = whole.with_columns([whole.y])
    groups = learner.fold_groups(whole) if whole.units is None else whole.units.of_id[whole.ids]
    known = scorable(truth)
    if known.sum() < 2 or (groups is not None and np.ptp(groups[known]) == 0):
        return None
    check_size(truth.y, truth.rows)
    trial = _Trial(learner, refit, rows_by_id(table, whole.ids), truth, more, len(whole.columns))
    if protocol.least_cost and truth.positive is not None:
        choose = partial(_threshold, learner, refit, protocol.costs, truth.positive, seed, more)
        trial = replace(trial, choose=choose)
    signature = hashlib.sha256(truth.y.values.tobytes())
    scores, baselines, fold_scores, repetitions = [], [], [], []
    for number, turn in enumerate(WHOLE.split(protocol.rounds)):
        folds = yield from aside(make_folds(truth, protocol, seed + number, groups))
        done = yield from turn.run(TESTING.run(trial.run(folds)))
        tested = done.tested
        rows = truth.take(tested)
        if not scorable(rows).any():
            raise Problem(
                "With {test}, no row with a target is left to train on or to test. "
                "Choose another way to test.",
                test=protocol.caption(),
            )
        predictions = done.predictions if tested.all() else done.predictions[tested]
        scores.append((yield from turn.run(SCORING.run(score(rows, predictions)))))
        parts, by_part = done.fold_of[tested], done.fold_scores
        cuts = [done.thresholds.get(place, np.nan) for place in range(len(folds))]
        thresholds = np.array(cuts)[parts] if done.thresholds else None
        baselines.append((yield from aside(_baseline_scores(rows, done.guesses, parts))))
        if protocol.method == "time" and groups is not None:
            parts = forecast.stretches(groups[tested])
            by_part = _scores_by_part(rows, predictions, done.guesses[0], parts)
        fold_scores.append(by_part[np.isfinite(by_part).all(axis=1)])
        if len(truth.y.labels) == 2 and (positive := truth.positive) is not None:
            repetitions.append(Repetition.of(rows, predictions, parts, positive, thresholds))
        signature.update(truth.ids.tobytes() + done.fold_of.tobytes())
        if number == 0:
            first_rows, first_predictions, first_thresholds = rows, predictions, thresholds
            for place in range(len(folds)):
                yield turn.step(partial(explain_fold, done, whole, place))
        if len(folds) > 1 or number > 0:
            yield turn.step(partial(explain_pooling, done.fold_scores, tuple(scores)))

    notices = [*done.notices, *fold_notices(truth, protocol, done), *target_notices(truth)]
    if protocol.method in ("cv", "group"):
        protocol = protocol.changed(folds=len(folds))
    held = len(folds[0].test()) if len(folds) == 1 else truth.rows / len(folds)
    evaluation = Evaluation(
        protocol=protocol,
        rows=replace(first_rows, units=None),
        predictions=first_predictions,
        scores=pooled(scores),
        baseline=pooled(baselines),
        fold_scores=np.concatenate(fold_scores),
        test_ratio=held / (truth.rows - held) / (len(by_part) / len(folds)),
        signature=signature.hexdigest()[:16],
        notices=tuple(notices),
        row_thresholds=first_thresholds,
        repetitions=tuple(repetitions),
    )
    if protocol.method != "time":
        return evaluation
    return (yield from aside(_with_time(evaluation, trial.table, truth, done)))


def _scores_by_part(rows: Table, predictions: Floats, guess: Floats, parts: Ints) -> Floats:
    constant = np.broadcast_to(guess, predictions.shape)
    chosen = [parts == part for part in range(parts.max() + 1)]
    return np.array(
        [[main_score(rows.take(c), said[c]) for said in (predictions, constant)] for c in chosen]
    )


def _with_time(
    evaluation: Evaluation, table: Table, truth: Table, done: Round
) -> Steps[Evaluation]:
    assert truth.units is not None
    if (times := forecast.times_of(table, truth.units)) is not None:
        evaluation = evaluation.changed(times=times.changed(values=times.values[done.tested]))
    last = forecast.last_values(table, truth, truth.units.of_id[truth.ids])
    if last is None:
        return evaluation
    last = last[done.tested]
    said, known = np.tile(done.guesses[0], (len(last), 1)), ~np.isnan(last)
    if truth.y.labelled:
        said[known] = last[known, None] == np.arange(said.shape[1])
    else:
        said[known, 0] = last[known]
    return evaluation.changed(last_time=(yield from score(evaluation.rows, said)))


@dataclass(frozen=True, eq=False)
class _Trial:
    """A learner behind the steps to refit, the table to split, and its prepared target. `width`
    counts the prepared columns. `choose` gives a threshold for a fold's training rows."""

    learner: Learner
    pipeline: Pipeline
    table: Table
    truth: Table
    more: Sequence[Table]
    width: int
    choose: Callable[[Table], Steps[float]] | None = None

    def run(self, folds: list[Fold]) -> Steps[Round]:
        width = max(len(self.truth.y.labels), 1)
        done = Round(
            predictions=np.zeros((self.truth.rows, width)),
            fold_of=np.full(self.truth.rows, -1),
            guesses=np.zeros((len(folds), width)),
            fold_scores=np.full((len(folds), 2), np.nan),
        )
        cells = self.table.rows * max(len(self.table.columns), self.width)
        at_once = max(1, _CELLS_AT_ONCE // cells)
        waves = pool.chunks(len(folds), at_once)
        for wave, turn in zip(waves, WHOLE.split(len(waves)), strict=True):
            jobs = [self._fold(folds[place], place, done) for place in range(len(folds))[wave]]
            yield from turn.run(pool.together(jobs))
        return done

    def _fold(self, fold: Fold, place: int, done: Round) -> Steps[None]:
        train, test = fold.train(), fold.test()
        yield Step(0.0)
        taught, truth = self.truth.take(train), self.truth.take(test)
        yield Step(0.0)
        if not scorable(taught).any() or not len(test):
            return
        guess = constant_guess(taught.y, taught.weights)
        del taught  # the fit is when memory peaks
        training = yield from taken(self.table, train)
        del train
        if self.choose is not None:
            done.thresholds[place] = yield from aside(self.choose(training))
        fitted = yield from _FITTING.run(fit_behind(self.learner, self.pipeline, training))
        rows = fitted.chain.held_out((yield from aside(taken(self.table, test))))
        fitted = yield from aside(continued(fitted, self.more, rows))
        if fitted.table.y.labels != truth.y.labels:
            raise Problem(
                "A step learns the classes of {target} from the rows, so they differ from fold to "
                "fold. Leave the target out of that step.",
                target=truth.y.name,
            )
        predictions = yield from _PREDICTING.run(_predicted(fitted, rows))
        if len(done.guesses) == 1:
            done.notices.extend(fitted.model.notices_for(rows))
        done.predictions[test], done.fold_of[test], done.guesses[place] = predictions, place, guess
        yield Step(1.0)
        constant = np.broadcast_to(guess, predictions.shape)
        done.fold_scores[place] = main_score(truth, predictions), main_score(truth, constant)


def _predicted(fitted: Fitted, rows: Table) -> Steps[Floats]:
    """The model never sees the answers. A class that it has not met gets no probability."""
    assert isinstance(fitted.model, Predictor)
    hidden = fitted.table.y.changed(values=np.full(rows.rows, np.nan))
    predictions = yield from fitted.model.testing(rows.put(hidden))
    return _widened(predictions, rows.y)


def _widened(chances: Floats, target: Column) -> Floats:
    unseen = len(target.labels) - chances.shape[1]
    return np.pad(chances, ((0, 0), (0, unseen))) if unseen > 0 else chances


def _test_as_fitted(
    fitted: Fitted, rows: Table, protocol: Protocol, notices: tuple[Text, ...]
) -> Steps[Evaluation]:
    check_size(rows.y, rows.rows)
    truth = rows.with_columns([rows.y])
    predictions = yield from TESTING.quietly(_predicted(fitted, rows))
    scores = yield from SCORING.run(score(truth, predictions))
    taught = fitted.table if protocol.method == "file" else rows
    guess = _widened(constant_guess(taught.y, taught.weights)[None], rows.y)
    everywhere = np.zeros(rows.rows, np.int64)
    baseline = yield from aside(_baseline_scores(truth, guess, everywhere))
    return Evaluation(
        protocol=protocol,
        rows=replace(rows if protocol.method == "file" else truth, units=None),
        predictions=predictions,
        scores=scores,
        baseline=baseline,
        fold_scores=np.zeros((0, 2)),
        test_ratio=0.0,
        signature=hashlib.sha256(protocol.method.encode() + truth.y.values.tobytes()).hexdigest()[
            :16
        ],
        notices=(*notices, *target_notices(truth)),
    )


def _baseline_scores(truth: Table, guesses: Floats, fold_of: Ints) -> Steps[Scores]:
    if truth.y.labelled:
        # ZeroR cannot tell a fold's rows of one class apart, so one weighted row stands for them.
        known, classes = scorable(truth), len(truth.y.labels)
        weights = np.bincount((fold_of * classes + truth.y.codes)[known], truth.weights[known])
        cells = np.flatnonzero(weights)
        fold_of, codes = np.divmod(cells, classes)
        merged = truth.y.changed(values=codes)
        truth = Table.of([merged], truth.target, weights[cells].astype(np.float64))
    return (yield from score(truth, guesses[fold_of]))


def check_size(target: Column, rows: int) -> None:
    """Refuse a test whose predictions would not fit in memory."""
    classes = len(target.labels)
    if classes > MAX_CLASSES:
        raise Problem(
            "{target} has {classes} classes, past the limit of {limit}. "
            "Merge rare labels or choose another target.",
            target=target.name,
            classes=classes,
            limit=MAX_CLASSES,
        )
    if rows * classes > MAX_PROBABILITIES:
        raise Problem(
            "{rows} rows by {classes} classes pass the limit of {limit} probabilities. "
            "Sample the rows.",
            rows=rows,
            classes=classes,
            limit=MAX_PROBABILITIES,
        )


def check_costs(protocol: Protocol, target: Column) -> None:
    classes = len(target.labels)
    if protocol.least_cost and classes != 2:
        raise Problem("A threshold needs a target with two classes.")
    if protocol.least_cost and not protocol.costs:
        raise Problem("The threshold of least cost needs the costs of mistakes. Type them too.")
    if protocol.costs and not classes:
        raise Problem("Costs need a class to predict, but {name} holds numbers.", name=target.name)
    if protocol.costs and {len(protocol.costs), *map(len, protocol.costs)} != {classes}:
        raise Problem(
            "The costs need {count} rows of {count} numbers, in the order: {labels}.",
            count=classes,
            labels=target.labels,
        )
