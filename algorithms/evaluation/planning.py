"""Settle how a learner is tested before it is fitted, so that its own folds split the same way."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from algorithms.contract.methods import Filter, Learner, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Column, Table, Units
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.result import Evaluation
from algorithms.filters.kept import RowChoice
from algorithms.pipeline import dependence
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.folds import split
from algorithms.pipeline.lineage import lineage_of, origins

_FEWEST_ROWS = 10


@dataclass(frozen=True)
class Plan:
    """`protocol` is never Automatic, and `reason` says why if it was. `notices` tell of a test
    chosen by name that these rows make too easy."""

    pipeline: Pipeline
    protocol: Protocol
    reason: Text | None = None
    notices: tuple[Text, ...] = ()

    def noted(self, evaluation: Evaluation) -> Evaluation:
        reason = self.reason if evaluation.protocol.method == self.protocol.method else None
        return evaluation.changed(reason=reason, notices=(*self.notices, *evaluation.notices))


def planned(
    learner: Learner,
    pipeline: Pipeline,
    source: Table,
    prepared: Table,
    protocol: Protocol,
    seed: int,
) -> Steps[Plan]:
    """`prepared` is what `pipeline` makes of all the rows."""
    if (fair := _fair_steps(pipeline, prepared)) is not None:
        pipeline = pipeline.changed(steps=fair)
        _, prepared = yield from pipeline.fit(source)
    pipeline, shaped = pipeline.changed(tested=True), len(pipeline.reshaping)
    if prepared.target is None:
        return Plan(pipeline, protocol.resolved(None))
    _, raw = yield from pipeline.up_to(shaped).fit(source)
    edits = pipeline.up_to(len(pipeline.leading_edits))
    _, edited = yield from edits.changed(steps=edits.steps[shaped:], tested=False).fit(raw)
    kept = raw.take(np.isin(raw.ids, edited.ids)) if edited.rows < raw.rows else raw
    rows = _Rows(kept, edited, int(raw.ids.max(initial=0)))

    found: _Finding | None = None
    if protocol.method in ("group", "time"):
        found = yield from rows.as_asked(protocol)
    elif edited.rows >= _FEWEST_ROWS and not learner.also_reads(prepared):
        found = yield from rows.dependence(prepared)
    used = found if protocol.method in ("auto", "group", "time", "file") else None
    if used is not None:
        pipeline = pipeline.changed(units=used.units, subject=used.subject)
    reason = None
    if protocol.method == "auto":
        reason = found.reason if found else Text("Nothing ties the rows together.")
    flattered = found is not None and protocol.method in ("cv", "split", "leave-one-out")
    notices = [_too_easy(found.reason)] if found and flattered else []
    protocol = protocol.resolved(pipeline.units)
    if learner.grown_by_hand and protocol.method not in ("file", "training"):
        pipeline, protocol = yield from _holding_out(pipeline, source, protocol, seed)
        reason = Text("The choices were made by hand, so they were made on the training part.")
    return Plan(pipeline, protocol, reason, tuple(notices))


def _fair_steps(pipeline: Pipeline, prepared: Table) -> tuple[Filter, ...] | None:
    """The steps as a learner needs them, or None if they are fair as they stand. Folds are made
    after the last reshaping, so a step that must see training rows alone moves behind it. If its
    columns have been grouped away, it is part of how the new rows are defined, and stays."""
    shaping: list[Filter] = []
    later: list[Filter] = []
    for place, step in enumerate(pipeline.steps):
        fair = step.for_learner(prepared)
        if place >= len(pipeline.reshaping):
            later.append(fair)
        elif fair.scope() != "sampling":
            shaping.append(fair)
        elif fair.objections(prepared):
            shaping.append(step)
        else:
            later.append(fair)
    steps = (*shaping, *later)
    return None if all(a is b for a, b in zip(steps, pipeline.steps, strict=True)) else steps


def _too_easy(reason: Text) -> Text:
    return Text(
        "{reason} The chosen test shuffles them, so its score is too good. The automatic test "
        "is fair.",
        reason=reason,
    )


@dataclass(frozen=True)
class _Finding:
    units: Units
    reason: Text
    subject: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Rows:
    """The same rows before and after the edits: dropping an id leaves its subjects as they were."""

    raw: Table
    edited: Table
    largest_id: int

    def as_asked(self, protocol: Protocol) -> Steps[_Finding]:
        column = self._column(protocol.column) if protocol.column else None
        if protocol.method == "time":
            return self._in_time(column)
        if column is not None:
            return self._by_subject(column)
        inputs = pd.DataFrame({n: c.values for n, c in enumerate(self.edited.inputs)})
        yield Step()
        return self._by_copies(pd.util.hash_pandas_object(inputs, index=False).factorize()[0])

    def dependence(self, prepared: Table) -> Steps[_Finding | None]:
        time = self._time(prepared)
        yield Step()
        groups = None
        for table in self._tables():
            if subject := (yield from dependence.subject_column(table, *self._target())):
                groups = self._by_subject(subject)
                break
        if groups is not None and time is not None:
            # A forecast may follow the same shops, but a patient's one diagnosis is not news.
            fixed = dependence.fixes_target(groups.units.of_id[self.raw.ids], *self._target())
            groups = groups if fixed else None
        groups = self._by_target_cell(prepared, groups) or groups
        if (
            groups is None
            and (same := (yield from dependence.copies(self._compared()))) is not None
        ):
            groups = self._by_copies(same)
        if groups is None or time is None:
            return time or groups
        members, moments = (each.units.of_id[self.raw.ids] for each in (groups, time))
        starts = pd.Series(moments).groupby(members).transform("min").to_numpy()
        reason = Text("{first} {second}", first=time.reason, second=groups.reason)
        return _Finding(self._units(starts, time.units.column, True), reason, groups.subject)

    def _by_target_cell(self, prepared: Table, found: _Finding | None) -> _Finding | None:
        """Rows into which a join copied one cell of the target, unless `found` keeps them whole."""
        copies = lineage_of(prepared.y).copies
        if copies is None:
            return None
        cells = copies.of_id[self.raw.ids]
        if found is not None:
            subjects = pd.Series(found.units.of_id[self.raw.ids])
            if subjects.groupby(cells).nunique().max() == 1:
                return None
        reason = Text("Several rows hold the same cell of {name}.", name=prepared.y.name)
        key = next((column for column in self.raw.columns if column.name == copies.column), None)
        subject = {*(origins(key) if key else ()), *(found.subject if found else ())}
        units = self._units(pd.factorize(cells)[0], key.name if key else "", False)
        return _Finding(units, reason, tuple(sorted(subject)))

    def _time(self, prepared: Table) -> _Finding | None:
        lineages = (column.lineage for column in prepared.inputs)
        looks_back = [lineage for lineage in lineages if lineage and lineage.follows_time]
        for name in (lineage.ordered_by for lineage in looks_back):
            if name in self.edited or name in self.raw:
                return self._in_time(self._column(name))
        for table in self._tables():
            if column := dependence.time_column(table):
                return self._in_time(column)
        if looks_back:
            return self._in_time(None)
        column = dependence.shuffled_series(self.edited, *self._target())
        return self._in_time(column) if column else None

    def _tables(self) -> list[Table]:
        """Without the target and its relatives."""
        answer = origins(self.edited.y) if self.edited.target else set()
        return [
            table.with_target(None).with_columns(
                c for c in table.columns if not answer & origins(c)
            )
            for table in (self.edited, self.raw)
        ]

    def _compared(self) -> Table:
        """The file's own columns, since steps can both hide copies and make them."""
        if self.edited.target is None or self.raw.target is not None:
            return self.raw
        target = self.edited.y.changed(name=self.raw.free_name(self.edited.y.name))
        return self._tables()[-1].put(target).with_target(target.name)

    def _target(self) -> tuple[Floats, bool]:
        if self.edited.target is None:
            return np.full(self.edited.rows, np.nan), False
        return self.edited.y.values, self.edited.y.labelled

    def _column(self, name: str) -> Column:
        return (self.raw if name in self.raw and name not in self.edited else self.edited)[name]

    def _in_time(self, column: Column | None) -> _Finding:
        if column is None:
            reason = Text("An input looks back along the rows, so they run in time.")
            return _Finding(self._units(np.arange(self.edited.rows), "", True), reason)
        if column.labelled and not column.ordered:
            raise Problem(
                "{name} holds labels with no order. Choose a date or a number.", name=column.name
            )
        # A row with no date can only be learned from.
        moments = np.unique(np.fmax(column.values, -np.inf), return_inverse=True)[1]
        reason = Text("The rows run in time, by {name}.", name=column.name)
        return _Finding(self._units(moments, column.name, True), reason)

    def _by_subject(self, column: Column) -> _Finding:
        reason = Text("Several rows belong to one {name}.", name=column.name)
        units = self._units(dependence.groups_of(column), column.name, False)
        return _Finding(units, reason, tuple(sorted(origins(column))))

    def _by_copies(self, groups: Ints) -> _Finding:
        count = len(groups) - int(groups.max(initial=-1)) - 1
        reason = Text("{count} of the {rows} rows are copies.", count=count, rows=len(groups))
        return _Finding(self._units(groups, "", False), reason)

    def _units(self, numbers: Ints, column: str, in_order: bool) -> Units:
        of_id = np.zeros(self.largest_id + 1, np.int64)
        of_id[self.edited.ids] = numbers
        return Units(of_id=of_id, in_order=in_order, column=column)


def _holding_out(
    pipeline: Pipeline, source: Table, protocol: Protocol, seed: int
) -> Steps[tuple[Pipeline, Protocol]]:
    """One split, whose test rows are dropped before anything is learned or shown."""
    method = "time" if protocol.method == "time" else "split"
    protocol = protocol.changed(method=method, repeats=1)
    _, _, whole = yield from pipeline.before_splitting(source)
    part = TrainingPart(ids=whole.ids[split(whole, protocol.percent, seed).train()])
    start = len(pipeline.leading_edits)
    steps = (*pipeline.steps[:start], part, *pipeline.steps[start:])
    return pipeline.changed(steps=steps), protocol


class TrainingPart(Filter):
    kind = "training-part"
    title = N_("Training part")
    about = N_("Keeps the rows that a test leaves for training.")
    listed = False

    ids: Ints = setting(np.empty(0, np.int64), N_("Rows"), editor="hidden")

    def scope(self) -> Scope:
        return "sampling"

    def fit(self, table: Table) -> Steps[Transform]:
        kept = np.flatnonzero(np.isin(table.ids, self.ids))
        sentence = Text("The other rows are kept back for the test.")
        return (yield from RowChoice.of(table, kept, sentence).shown(table))
