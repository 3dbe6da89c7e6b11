"""A dataset is its source table plus the steps taken on it. Undo is the dataset before."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from algorithms.contract.methods import Algorithm, Filter, Learner
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.views.prediction import rows_by_id
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.target import class_step, guessed_target, last_usable, with_classes


class Dataset(Record):
    """`number` says which of a project's tables it is, through any change of steps or data.

    `origin` holds the command's arguments that read `source` again, if any can. A target that
    is not `target_chosen` was guessed, and `positive` is the class that the user made positive.
    A `derived` dataset was made for one run, such as a tree of clusters, and was never the one in
    the window. `conventions` say how its file wrote dates and numbers."""

    kind: ClassVar[str] = "dataset"
    number: int = 1
    name: str
    source: Table
    origin: tuple[str, ...] = ()
    derived: bool = False
    steps: tuple[Filter, ...] = ()
    target: str | None = None
    target_chosen: bool = False
    positive: str | None = None
    notices: tuple[Text, ...] = ()
    warnings: dict[str, tuple[Text, ...]] = {}  # noqa: RUF012 - pydantic copies defaults
    conventions: dict[str, dict[str, str]] = {}  # noqa: RUF012

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline(steps=self.steps, target=self.target, positive=self.positive)

    def aimed_at(self, target: str | None, *, chosen: bool = True) -> Dataset:
        positive = self.positive if target == self.target else None
        return self.changed(target=target, target_chosen=chosen, positive=positive)

    def same_rows(self, other: Dataset) -> bool:
        """Whether a row id means the same row in both."""
        ours, theirs = (list(map(id, each.pipeline.reshaping)) for each in (self, other))
        return self.source is other.source and ours == theirs

    def same_as(self, other: Dataset) -> bool:
        return (
            self.source is other.source
            and self.number == other.number
            and (self.target, self.positive) == (other.target, other.positive)
            and len(self.steps) == len(other.steps)
            and all(a is b for a, b in zip(self.steps, other.steps, strict=True))
        )


@dataclass(frozen=True)
class Prepared:
    """A dataset with its steps applied to all rows. This is what the window shows; evaluation
    starts again from the source.

    `own_columns` are the names that came from the file or from the last reshaping. `last_column`
    is the last of those that could be a target, even if a learned step has since replaced it.
    """

    dataset: Dataset
    table: Table
    notices: tuple[Text, ...] = ()
    own_columns: frozenset[str] = frozenset()
    last_column: str | None = None

    def target_for(self, algorithm: Algorithm) -> str | None:
        """The target of a run, which the dataset then takes too. A guess gives way to a method
        that has its own, or that needs the column as an input."""
        table, guessed = self.table, not self.dataset.target_chosen
        if isinstance(algorithm, Learner):
            own = algorithm.own_target(table) if guessed or table.target is None else None
            return own or table.target or self.last_column
        if not guessed or table.target is None:
            return table.target
        identifiers = algorithm.also_reads(table.with_target(None))
        others = any(column.name not in identifiers for column in table.inputs)
        return table.target if others and table.target not in identifiers else None

    def aimed_for(self, algorithm: Algorithm) -> Steps[Prepared]:
        """With that target, and the steps applied again without it."""
        if (target := self.target_for(algorithm)) == self.dataset.target:
            return self
        return (yield from preparing(self.dataset.aimed_at(target, chosen=False)))

    def pipeline_for(self, algorithm: Algorithm) -> Pipeline:
        """The steps as this algorithm needs them, once the dataset is `aimed_for` it."""
        return with_classes(self.dataset.pipeline, algorithm, self.table)

    def table_for(self, algorithm: Algorithm) -> Table:
        """The table to judge an algorithm's objections on."""
        table, target, source = self.table, self.target_for(algorithm), self.dataset.source
        if target is not None and target not in table and target in source:
            replaced = rows_by_id(source.with_columns([source[target]]), table.ids)
            table = table.put(*replaced.columns) if replaced.rows == table.rows else table
        table = table.with_target(target if target in table else None)
        conversion = class_step(algorithm, table)
        return table if conversion is None else conversion.codes().apply(table)


def preparing(dataset: Dataset, before: Prepared | None = None) -> Steps[Prepared]:
    """Apply the steps. One added to `before` costs only itself. A target that a step renames is
    followed, and one that vanishes gives way to a guess."""
    extends = (
        before is not None
        and bool(dataset.steps)
        and dataset.steps[-1].scope() != "reshape"
        and dataset.changed(steps=dataset.steps[:-1]).same_as(before.dataset)
    )
    pipeline = dataset.pipeline
    if before is not None and extends:
        chain, table = yield from pipeline.changed(steps=dataset.steps[-1:]).fit(before.table)
        notices, own = tuple(dict.fromkeys(before.notices + chain.notices)), before.own_columns
    else:
        chain, table = yield from pipeline.fit(dataset.source)
        notices, own = chain.notices, frozenset(chain.raw.names)
    edits = pipeline.leading_edits
    if before is not None and extends and len(edits) < len(dataset.steps):
        last_column = before.last_column
    else:
        edited, since = chain.edited, edits[len(pipeline.reshaping) :]
        born = (column for column in edited.columns if _first_name(column.name, since) in own)
        last_column = last_usable(edited.with_columns(born)) or last_usable(edited)
        last_column = last_column and _last_name(last_column, dataset.steps[len(edits) :], table)
    if before is not None and extends and last_column is not None and last_column not in table:
        last_column = _last_name(last_column, dataset.steps[-1:], table)

    earlier = () if before is None else before.dataset.steps
    # Only a table that has just been reshaped needs a new guess: a later step's column is none.
    reshaped = len(pipeline.reshaping) == len(dataset.steps) > 0
    unset = dataset.target is None and not dataset.target_chosen
    if unset and reshaped and (target := guessed_target(table)):
        return (yield from preparing(dataset.aimed_at(target, chosen=False)))
    if dataset.target is None or dataset.target in table:
        for column in table.columns:
            _ = column.span  # cached now, so that the window never scans a column itself
            yield Step()
        return Prepared(dataset, table, notices, own, last_column)
    origins = {dataset.target, _first_name(dataset.target, earlier)}
    if renamed := [name for name in table.names if _first_name(name, dataset.steps) in origins]:
        return (yield from preparing(dataset.changed(target=renamed[0])))
    return (yield from preparing(dataset.aimed_at(guessed_target(table), chosen=False)))


def _last_name(name: str, steps: tuple[Filter, ...], table: Table) -> str:
    return next((now for now in table.names if _first_name(now, steps) == name), name)


def _first_name(name: str, steps: tuple[Filter, ...]) -> str:
    for step in reversed(steps):
        name = step.former_name(name)
    return name
