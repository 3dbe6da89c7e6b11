"""A dataset is its source table plus the steps taken on it. Undo is the dataset before."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from algorithms.contract.methods import Algorithm, Filter
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import class_step


class Dataset(Record):
    """`origin` holds the command's arguments that read `source` again, if any can. A target that
    is not `target_chosen` is the default: the last column. A `derived` dataset was made
    for one run, such as a tree of clusters, and was never the one in the window. `habits` say
    how its file wrote dates and numbers."""

    kind: ClassVar[str] = "dataset"
    name: str
    source: Table
    origin: tuple[str, ...] = ()
    derived: bool = False
    steps: tuple[Filter, ...] = ()
    target: str | None = None
    target_chosen: bool = False
    notices: tuple[Text, ...] = ()
    warnings: dict[str, tuple[Text, ...]] = {}  # noqa: RUF012 - pydantic copies defaults
    habits: dict[str, dict[str, str]] = {}  # noqa: RUF012

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline(steps=self.steps, target=self.target)

    def same_rows(self, other: Dataset) -> bool:
        """Whether a row id means the same row in both."""
        same_shape = _reshapes(self.steps) == _reshapes(other.steps)
        return self.source is other.source and same_shape

    def same_as(self, other: Dataset) -> bool:
        return (
            self.source is other.source
            and self.target == other.target
            and len(self.steps) == len(other.steps)
            and all(a is b for a, b in zip(self.steps, other.steps, strict=True))
        )


@dataclass(frozen=True)
class Prepared:
    """A dataset with its steps applied to all rows. This is what the window shows; evaluation
    starts again from the source."""

    dataset: Dataset
    table: Table
    notices: tuple[Text, ...] = ()

    def pipeline_for(self, algorithm: Algorithm) -> Pipeline:
        """The steps as this algorithm needs them. The default target is an input like any other
        for a clusterer or reducer, unless it is nominal and other inputs remain."""
        steps = self.dataset.steps
        if (conversion := class_step(algorithm, self.table)) is not None:
            place = self._earliest_place_for_classes()
            steps = (*steps[:place], conversion, *steps[place:])
        return Pipeline(steps=steps, target=self._target_for(algorithm))

    def table_for(self, algorithm: Algorithm) -> Table:
        """The table to judge an algorithm's objections on."""
        if (conversion := class_step(algorithm, self.table)) is not None:
            return conversion.codes().apply(self.table)
        return self.table.with_target(self._target_for(algorithm))

    def _target_for(self, algorithm: Algorithm) -> str | None:
        table = self.table
        if self.dataset.target_chosen or algorithm.role == "learner":
            return table.target
        if table.classes is None:
            return None
        identifiers = algorithm.also_reads(table.with_target(None))
        others = any(column.name not in identifiers for column in table.inputs)
        return table.target if others and table.target not in identifiers else None

    def _earliest_place_for_classes(self) -> int:
        """After the last edit, since edits may make or use the numbers; so supervised filters
        that follow see classes."""
        steps = self.dataset.steps
        edits = [n for n, step in enumerate(steps) if step.scope() not in ("learned", "sampling")]
        made_later = self.table.target not in self.dataset.source and not edits
        return len(steps) if made_later else max(edits, default=-1) + 1


def default_target(table: Table) -> str | None:
    usable = table.with_target(None).inputs
    return usable[-1].name if usable else None


def preparing(dataset: Dataset, before: Prepared | None = None) -> Steps[Prepared]:
    """Apply the steps. One added to `before` costs only itself. A target that a step renames is
    followed, and one that vanishes gives way to the default."""
    extends = (
        before is not None
        and bool(dataset.steps)
        and dataset.steps[-1].scope() != "reshape"
        and dataset.changed(steps=dataset.steps[:-1]).same_as(before.dataset)
    )
    if before is not None and extends:
        last = Pipeline(steps=dataset.steps[-1:], target=dataset.target)
        chain, table = yield from last.fit(before.table)
        notices = before.notices + chain.notices
    else:
        chain, table = yield from dataset.pipeline.fit(dataset.source)
        notices = chain.notices
    earlier = () if before is None else before.dataset.steps
    reshaped = _reshapes(dataset.steps) > _reshapes(earlier)
    if dataset.target is None and reshaped and (target := default_target(table)):
        return (yield from preparing(dataset.changed(target=target, target_chosen=False)))
    if dataset.target is None or dataset.target in table:
        for column in table.columns:
            _ = column.span  # cached now, so that the window never scans a column itself
            yield Step()
        return Prepared(dataset, table, notices)
    origins = {dataset.target, _first_name(dataset.target, earlier)}
    renamed = [name for name in table.names if _first_name(name, dataset.steps) in origins]
    target = renamed[0] if renamed else default_target(table)
    chosen = dataset.target_chosen and bool(renamed)
    return (yield from preparing(dataset.changed(target=target, target_chosen=chosen)))


def _reshapes(steps: tuple[Filter, ...]) -> int:
    return sum(step.scope() == "reshape" for step in steps)


def _first_name(name: str, steps: tuple[Filter, ...]) -> str:
    for step in reversed(steps):
        name = step.former_name(name)
    return name
