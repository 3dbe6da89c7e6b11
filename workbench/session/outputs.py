"""A run's answers as columns beside the rows that they belong to."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from algorithms.contract.methods import Filter
from algorithms.contract.models import Predictor, Transform
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.answers import answers
from algorithms.evaluation.importance.contributions import why_columns
from algorithms.evaluation.measures import scorable
from algorithms.evaluation.views.prediction import predicted_columns
from algorithms.filters.edits.steps import AddColumns, SetAside
from algorithms.pipeline.matching import Match
from workbench.session.dataset import Prepared, preparing
from workbench.session.runs import UNTESTED, Run


@dataclass(frozen=True)
class Applied:
    """A model's answers on another file: `table` is that file with `added` at its end, and
    `prepared` its rows as the model saw them."""

    table: Table
    added: tuple[Column, ...]
    prepared: Table
    match: Match
    notices: tuple[Text, ...]


def applying(run: Run, table: Table) -> Steps[Applied]:
    model = run.fitted.model
    table, shaping = run.fitted.chain.shaped(table, run.fitted.used)
    prepared, match = run.fitted.chain.new_rows(table, run.fitted.used)
    result = _appended(table, (yield from answers(run.fitted, prepared)))
    notices = shaping + match.notices + model.notices_for(prepared)
    return Applied(result, result.columns[len(table.columns) :], prepared, match, notices)


def with_reasons(run: Run, applied: Applied) -> Steps[Applied]:
    """With `why_` columns after the answers. The last notice says what they add up to."""
    columns, notice = yield from why_columns(run.fitted, applied.prepared)
    table = _appended(applied.table, columns)
    added = (*applied.added, *table.columns[len(applied.table.columns) :])
    return replace(applied, table=table, added=added, notices=(*applied.notices, notice))


def run_output(run: Run) -> Steps[Table]:
    """The input rows in order, then the run's answers.

    A learner's are those it was scored on, so a cross-validated row is predicted by a model that
    never saw it. Rows without a target get the final model's; a split's training rows get none.
    """
    if run.test is not None:
        return (yield from applying(run, run.test)).table
    if isinstance(run.fitted.model, Transform):
        return run.fitted.model.apply(run.fitted.table)
    if run.evaluation is None and isinstance(run.fitted.model, Predictor):
        raise Problem(UNTESTED)
    rows, _, _ = yield from run.pipeline.before_splitting(run.dataset.source)
    if run.evaluation is None:
        ids, columns = yield from own_columns(run)
        places = _places(ids, rows.ids)
        spread = [c.changed(values=np.append(c.values, np.nan)[places]) for c in columns]
        return _appended(rows, tuple(spread))

    assert isinstance(run.fitted.model, Predictor)
    scored = run.evaluation.predictions
    blank = np.full((1, scored.shape[1]), np.nan)
    predictions: Floats = np.concatenate([scored, blank])[_places(run.evaluation.ids, rows.ids)]
    if run.fitted.table.y.missing:
        prepared = run.fitted.chain.held_out(run.dataset.source)
        final = yield from run.fitted.model.predicting(prepared)
        places = _places(prepared.ids, rows.ids)
        unknown = np.isnan(prepared.y.values[places])
        predictions[unknown] = final[places[unknown]]
    called, *chances = predicted_columns(run.fitted, predictions)
    if run.evaluation.row_thresholds is not None:
        places = _places(run.evaluation.ids, rows.ids)
        as_scored = np.append(
            np.where(scorable(run.evaluation.rows), run.evaluation.guesses, -1), -1
        )[places]
        called = called.changed(values=np.where(as_scored < 0, called.values, as_scored))
    return _appended(rows, (called, *chances))


def own_columns(run: Run) -> Steps[tuple[Ints, tuple[Column, ...]]]:
    """A clusterer's or reducer's answers on the rows that it was fitted on, with their ids."""
    table = run.fitted.table
    return table.ids, (yield from answers(run.fitted, table))


def with_answers_as_target(run: Run) -> Steps[Prepared]:
    """The run's data with its clusters as the target. It stops before any learned step, so the
    inputs are in their original units."""
    ids, (clusters, *_) = yield from own_columns(run)
    edited, edits = run.fitted.chain.edited, run.pipeline.leading_edits
    column = clusters.changed(name=edited.free_name(clusters.name))
    steps: list[Filter] = [*edits, AddColumns(ids=ids, columns=(column,))]
    if edited.target is not None:
        steps.append(SetAside(columns=(edited.target,)))
    dataset = run.dataset.changed(
        steps=tuple(steps), target=column.name, target_chosen=True, derived=True
    )
    return (yield from preparing(dataset))


def _places(ids: Ints, wanted: Ints) -> Ints:
    """Where each wanted id first stands among `ids`, or -1."""
    places = np.full(int(max(ids.max(initial=0), wanted.max(initial=0))) + 1, -1)
    places[ids[::-1]] = np.arange(len(ids))[::-1]
    return places[wanted]


def _appended(table: Table, columns: tuple[Column, ...]) -> Table:
    if len({*table.names, *(column.name for column in columns)}) == len(table.names) + len(columns):
        return table.put(*columns)
    for column in columns:
        table = table.put(column.changed(name=table.free_name(column.name)))
    return table
