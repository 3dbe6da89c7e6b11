"""Run a protocol. The whole pipeline is refitted in each fold, so no test row can leak in."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.baseline import constant_guess
from algorithms.evaluation.continuing import continued
from algorithms.evaluation.measures import Scores, main_score, pooled, scorable, score
from algorithms.evaluation.protocols import Protocol, make_folds
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.fold_replay import Round, explain_fold, explain_pooling
from algorithms.evaluation.views.prediction import prepared_rows, rows_by_id
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted, fit_behind
from algorithms.pipeline.folds import Fold

MAX_CLASSES = 5_000
MAX_PROBABILITIES = 400_000_000
# Each running fold holds a copy of the table. One that runs alone shares out its own work.
_CELLS_AT_ONCE = 32_000_000


def evaluate(
    fitted: Fitted,
    pipeline: Pipeline,
    source: Table,
    protocol: Protocol,
    seed: int,
    test: Table | None = None,
    more: Sequence[Table] = (),
) -> Steps[Evaluation]:
    """Test the method of `fitted`. The explained steps are the replay of the folds. If `fitted`
    went on to train on `more`, so does each fold's model."""
    if protocol.method == "file":
        if test is None:
            raise Problem("Choose a test file first.")
        rows, match = fitted.chain.new_rows(test, fitted.used)
        found = (*match.notices, *fitted.model.notices_for(rows))
        return (yield from _test_as_fitted(fitted, rows, protocol, found))
    notices: tuple[Text, ...] = ()
    if protocol.method != "training":
        assert isinstance(fitted.algorithm, Learner)
        held_out = yield from _hold_out(fitted.algorithm, pipeline, source, protocol, seed, more)
        if held_out is not None:
            return held_out
        notices = (Text("There is too little data to hold any out for testing."),)
    rows = yield from _training_rows(fitted, pipeline, source)
    warning = Text("Tested on the rows that it learned from, a model looks better than it is.")
    training = Protocol(method="training")
    return (yield from _test_as_fitted(fitted, rows, training, (*notices, warning)))


def _training_rows(fitted: Fitted, pipeline: Pipeline, source: Table) -> Steps[Table]:
    """The prepared rows as they would be with no step that samples."""
    if all(link.scope != "sampling" for link in fitted.chain.links):
        return fitted.table
    _, whole = yield from within(pipeline.fit(source, sampling=False), 0.0, 0.0, quiet=True)
    return prepared_rows(fitted, source, whole.ids)


def _hold_out(
    learner: Learner,
    pipeline: Pipeline,
    source: Table,
    protocol: Protocol,
    seed: int,
    more: Sequence[Table],
) -> Steps[Evaluation | None]:
    """A split or a cross-validation; None if fewer than two rows or groups have a target."""
    table, refit, whole = yield from within(pipeline.before_splitting(source), 0, 0, quiet=True)
    groups, truth = learner.fold_groups(whole), whole.with_columns([whole.y])
    known = scorable(truth)
    if known.sum() < 2 or (groups is not None and np.ptp(groups[known]) == 0):
        return None
    check_size(truth.y, truth.rows)
    trial = _Trial(learner, refit, rows_by_id(table, whole.ids), truth, more)
    signature = hashlib.sha256(truth.y.values.tobytes())
    scores, baselines, fold_scores = [], [], []
    for number in range(protocol.rounds):
        start, share = number / protocol.rounds, 1 / protocol.rounds
        folds = yield from within(make_folds(truth, protocol, seed + number, groups), start, start)
        done = yield from within(trial.run(folds), start, start + 0.95 * share)
        tested = done.tested
        rows = truth.take(tested)
        if not scorable(rows).any():
            raise Problem(
                "With {test}, no row with a target is left to train on or to test. "
                "Choose another way to test.",
                test=protocol.caption(),
            )
        predictions = done.predictions if tested.all() else done.predictions[tested]
        scoring = score(rows, predictions)
        scores.append((yield from within(scoring, start + 0.95 * share, start + share)))
        baseline = _baseline_scores(rows, done.guesses, done.fold_of[tested])
        baselines.append((yield from within(baseline, start + share, start + share)))
        fold_scores.append(done.fold_scores[np.isfinite(done.fold_scores).all(axis=1)])
        signature.update(truth.ids.tobytes() + done.fold_of.tobytes())
        if number == 0:
            first_rows, first_predictions = rows, predictions
            for place in range(len(folds)):
                yield Step(start + share, partial(explain_fold, done, whole, place))
        if len(folds) > 1 or number > 0:
            yield Step(start + share, partial(explain_pooling, done.fold_scores, tuple(scores)))

    notices = [*done.notices, *_fold_notices(truth, protocol, done), *_target_notices(truth)]
    if protocol.method == "cv":
        protocol = protocol.changed(folds=len(folds))
    held = len(folds[0].test()) if len(folds) == 1 else truth.rows / len(folds)
    return Evaluation(
        protocol=protocol,
        rows=first_rows,
        predictions=first_predictions,
        scores=pooled(scores),
        baseline=pooled(baselines),
        fold_scores=np.concatenate(fold_scores),
        test_ratio=held / (truth.rows - held),
        signature=signature.hexdigest()[:16],
        notices=tuple(notices),
    )


@dataclass(frozen=True, eq=False)
class _Trial:
    """A learner behind the steps to refit, the table to split, and its prepared target."""

    learner: Learner
    pipeline: Pipeline
    table: Table
    truth: Table
    more: Sequence[Table]

    def run(self, folds: list[Fold]) -> Steps[Round]:
        width = max(len(self.truth.y.labels), 1)
        done = Round(
            predictions=np.zeros((self.truth.rows, width)),
            fold_of=np.full(self.truth.rows, -1),
            guesses=np.zeros((len(folds), width)),
            fold_scores=np.full((len(folds), 2), np.nan),
        )
        at_once = max(1, _CELLS_AT_ONCE // (self.table.rows * len(self.table.columns)))
        for wave in pool.chunks(len(folds), at_once):
            jobs = [self._fold(folds[place], place, done) for place in range(len(folds))[wave]]
            yield from within(pool.together(jobs), wave.start / len(folds), wave.stop / len(folds))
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
        training = yield from _taken(self.table, train)
        del train
        fitted = yield from within(fit_behind(self.learner, self.pipeline, training), 0.0, 0.85)
        fitted = yield from within(continued(fitted, self.more), 0.85, 0.85)
        rows = fitted.chain.held_out((yield from within(_taken(self.table, test), 0.85, 0.85)))
        predictions = yield from within(_predicted(fitted, rows, truth.y), 0.85, 1.0)
        if len(done.guesses) == 1:
            done.notices.extend(fitted.model.notices_for(rows))
        done.predictions[test], done.fold_of[test], done.guesses[place] = predictions, place, guess
        yield Step(1.0)
        constant = np.broadcast_to(guess, predictions.shape)
        done.fold_scores[place] = main_score(truth, predictions), main_score(truth, constant)


def _taken(table: Table, rows: Ints) -> Steps[Table]:
    """`Table.take`, with pauses in which a long table can be stopped."""
    columns: list[Column] = []
    for some in pool.chunks(len(table.columns), 1 + 500_000 // len(rows)):
        columns += [column.changed(values=column.values[rows]) for column in table.columns[some]]
        yield Step(0.0)
    return Table(tuple(columns), table.weights[rows], table.ids[rows], table.target)


def _predicted(fitted: Fitted, rows: Table, target: Column) -> Steps[Floats]:
    assert isinstance(fitted.model, Predictor)
    if fitted.table.y.labels != target.labels:
        raise Problem(
            "A step learns the classes of {target} from the rows, so they differ from fold to "
            "fold. Leave the target out of that step.",
            target=target.name,
        )
    predictions = yield from fitted.model.predicting(rows)
    return predictions


def _test_as_fitted(
    fitted: Fitted, rows: Table, protocol: Protocol, notices: tuple[Text, ...]
) -> Steps[Evaluation]:
    check_size(rows.y, rows.rows)
    truth = rows.with_columns([rows.y])
    predictions = yield from within(_predicted(fitted, rows, rows.y), 0.0, 0.9, quiet=True)
    scores = yield from within(score(truth, predictions), 0.9, 1.0)
    taught = fitted.table if protocol.method == "file" else rows
    guess = constant_guess(taught.y, taught.weights)
    everywhere = np.zeros(rows.rows, np.int64)
    baseline = yield from within(_baseline_scores(truth, guess[None], everywhere), 1.0, 1.0)
    return Evaluation(
        protocol=protocol,
        rows=rows if protocol.method == "file" else truth,
        predictions=predictions,
        scores=scores,
        baseline=baseline,
        fold_scores=np.zeros((0, 2)),
        test_ratio=0.0,
        signature=hashlib.sha256(protocol.method.encode() + truth.y.values.tobytes()).hexdigest()[
            :16
        ],
        notices=(*notices, *_target_notices(truth)),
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


def _fold_notices(truth: Table, protocol: Protocol, done: Round) -> list[Text]:
    notices, folds = [], len(done.guesses)
    if protocol.method == "cv" and folds < protocol.folds:
        notices.append(
            Text(
                "There are too few rows for {wanted} folds, so {folds} folds are used, "
                "leaving out one at a time.",
                wanted=protocol.folds,
                folds=folds,
            )
        )
    elif protocol.method == "cv" and truth.y.labelled:
        counts = np.bincount(truth.y.codes[scorable(truth)])
        if rare := [
            f"{truth.y.labels[code]} ({counts[code]})"
            for code in np.flatnonzero((counts > 0) & (counts < folds))
        ]:
            notices.append(
                Text(
                    "Classes with fewer rows than the {folds} folds are absent from some test "
                    "folds, so their figures are rough: {classes}.",
                    folds=folds,
                    classes=rare,
                )
            )
    if folds > 1 and not done.tested.all():
        notices.append(Text("A fold was skipped, because none of its training rows has a target."))
    return notices


def _target_notices(truth: Table) -> list[Text]:
    notices, target = [], truth.y
    if target.missing == truth.rows:
        notices.append(
            Text("No tested row has a value for {name}, so nothing is scored.", name=target.name)
        )
    elif target.missing:
        notices.append(
            Text(
                "Rows with no value for {name} are neither learned from nor scored: {count}.",
                name=target.name,
                count=target.missing,
            )
        )
    if target.labelled and target.span[0] == target.span[1]:
        notices.append(
            Text(
                "Every row has the class {label}, so the scores say little about the method.",
                label=target.show(target.span[0]),
            )
        )
    return notices
