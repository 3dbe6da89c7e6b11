"""Early stopping: a trial run on most of the rows, watched on the others."""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.pacing import taken
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.table import Table
from algorithms.methods.trees.boosting.booster import Booster, Watched
from algorithms.methods.trees.boosting.ensemble import Stopping
from algorithms.methods.trees.boosting.kernels import Rules
from algorithms.pipeline.folds import Fold, cross_folds, held_part

FEWEST_ROWS = 20
_ENOUGH_WATCHED = 600
_LARGE = 50_000


def early_stopping(table: Table, rules: Rules, seed: int) -> Steps[Stopping | None]:
    """None if no rows can be held back. A small table is watched in several folds at once."""
    trials, learned = [], 0
    for fold in (yield from aside(_folds(table, seed))):
        rows = yield from aside(taken(table, np.sort(fold.train())))
        booster = yield from aside(Booster.of(rows, rules, seed))
        trials.append(Watched(booster, (yield from aside(taken(table, fold.test())))))
        learned += len(booster.weights)
    if not trials:
        return None
    losses, best = [sum(trial.loss for trial in trials)], 0
    most = 2000 if table.rows < _LARGE else 500
    while len(losses) <= min(best + max(math.ceil(2 / rules.rate), best // 5), most):
        for trial in trials:
            trial.add((yield from aside(trial.booster.round())))
        losses.append(sum(trial.loss for trial in trials))
        if not best or losses[-1] < losses[best] - 1e-5 * losses[0]:
            best = len(losses) - 1
        yield Step(max(len(losses) / (most + 1), len(losses) / (len(losses) + 300)))
    return Stopping(
        losses=np.array(losses) / sum(trial.weights.sum() for trial in trials),
        best=best,
        learned=round(learned / len(trials)),
        rows=table.rows,
    )


def _folds(table: Table, seed: int) -> Steps[list[Fold]]:
    if table.rows < FEWEST_ROWS:
        return []
    parts = 5 if table.rows < _LARGE else 10
    if table.units is not None and table.units.in_order:
        latest = yield from held_part(table, parts, seed)
        return [latest] if latest else []
    repeated = table.units is None and table.repeats_rows
    folds = yield from cross_folds(table, parts, seed, table.ids if repeated else None)
    return folds[: math.ceil(_ENOUGH_WATCHED * parts / table.rows)] if len(folds) > 1 else []
