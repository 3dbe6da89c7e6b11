"""The steps up to a table's last reshape. They are done once, before any fold is made."""

from __future__ import annotations

from algorithms.contract.methods import Filter
from algorithms.contract.models import Transform
from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.pipeline.lineage import lineage_of


class Repeated(Transform):
    """A step that chooses or makes rows, as a new file meets it: afresh, or not at all."""

    kind = "repeated-step"
    step: Filter | None

    def apply(self, table: Table) -> Table:
        return table if self.step is None else finish(self.step.fit(table)).apply(table)


def for_new_files(step: Filter, fitted: Transform) -> Transform:
    """A step that must never meet a new file, such as an append, says `repeats = False`."""
    if step.scope() in ("edit", "learned"):
        return fitted
    again = getattr(step, "repeats", True) and step.scope() != "cells"
    settled = getattr(fitted, "step", step)  # a join keeps the key that was proposed for it
    return Repeated(step=settled if again else None, notices=fitted.notices)


def learned_once(before: Table, after: Table) -> Table:
    """Mark what a learned step made from all rows, since no fold can fit it again. A step that
    only chose among the inputs had a say in all that it kept."""
    made = [
        c for c in after.columns if c.name not in before or before[c.name].values is not c.values
    ]
    if not made and len(after.inputs) < len(before.inputs):
        made = list(after.inputs)
    return after.put(*(c.changed(lineage=lineage_of(c).changed(untraced=True)) for c in made))
