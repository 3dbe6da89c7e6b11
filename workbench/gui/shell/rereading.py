"""Reads the open file again with other import options, and carries the steps over."""

from __future__ import annotations

from collections.abc import Sequence

from algorithms.contract.steps import Steps
from algorithms.core.text import Problem, Text
from workbench.files.opening import dataset_of
from workbench.files.options import ImportOptions
from workbench.files.reading import reading
from workbench.session.dataset import Dataset, Prepared, preparing


def rereading(
    old: Dataset, source: str, before: ImportOptions, options: ImportOptions
) -> Steps[tuple[Prepared, list[Text]]]:
    """The new reading with the old steps and target, and a notice for each step left out."""
    new = dataset_of((yield from reading(source, options)), source, options)
    new = new.changed(number=old.number, name=old.name)
    same_numbers = before.sheet == options.sheet and (
        old.source.rows == new.source.rows
        if before.max_rows == options.max_rows
        else before.header_row == options.header_row
    )
    new = _with_target_of(old, new, new.source.names)
    prepared, notices = (yield from preparing(new)), []
    for step in old.steps:
        try:
            if not same_numbers and {"ids", "row"} & type(step).model_fields.keys():
                raise Problem("It names rows by their numbers, which have changed.")
            extended = prepared.dataset.changed(steps=(*prepared.dataset.steps, step))
            prepared = yield from preparing(extended, prepared)
        except Problem as problem:
            notices.append(
                Text(
                    "The step {step} was left out; Undo brings it back with the earlier reading. "
                    "{reason}",
                    step=Text(step.title),
                    reason=problem.text,
                )
            )
    aimed = _with_target_of(old, prepared.dataset, prepared.table.names)
    if aimed.target != prepared.dataset.target:  # a step made the target
        prepared = yield from preparing(aimed)
    return prepared, notices


def _with_target_of(old: Dataset, new: Dataset, names: Sequence[str]) -> Dataset:
    kept = old.target_chosen and (old.target is None or old.target in names)
    return new.changed(target=old.target, target_chosen=True) if kept else new
