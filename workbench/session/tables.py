"""A project's tables as the inputs of one another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from algorithms.contract.methods import Filter
from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.pipeline.chain import Pipeline
from algorithms.tables.descent import fingerprint
from algorithms.tables.reshape import Combine, Operand, Reshape
from workbench.session.dataset import Dataset


def with_operands(step: Combine, dataset: Dataset, operands: Sequence[Operand]) -> Combine:
    """The step as the next one of `dataset`, reading these tables."""
    home = fingerprint(dataset.source)
    return step.changed(operands=tuple(operands), own_name=dataset.name, home=home)


def with_table(step: Combine, dataset: Dataset, other: Dataset) -> Steps[Combine]:
    """The step as the next one of `dataset`, reading `other` as it is now."""
    table = yield from operand_table(other.source, other.steps, other.target)
    operand = Operand(
        name=other.name, source=other.source, steps=other.steps, target=other.target, table=table
    )
    return with_operands(step.changed(file=""), dataset, [operand])


def operand_table(source: Table, steps: Sequence[Filter], target: str | None) -> Steps[Table]:
    _, table = yield from Pipeline(steps=tuple(steps), target=target).fit(source, once=True)
    return table


def branches(step: Filter) -> bool:
    return isinstance(step, Reshape) and step.branches


def stem(name: str) -> str:
    """A table's name without its file's suffix."""
    suffix = PurePath(name).suffix
    return name.removesuffix(suffix) if suffix[1:].isalnum() and len(suffix) <= 6 else name


def sources_of(recipe: Dataset | Operand) -> Iterator[tuple[str, Table]]:
    """Each table that was read from a file to make this one, with a name for it."""
    yield recipe.name, recipe.source
    for step in recipe.steps:
        for operand in step.operands if isinstance(step, Combine) else ():
            yield from sources_of(operand)
