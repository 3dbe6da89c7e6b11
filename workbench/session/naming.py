"""A run's clusters or factors, added to its table under names that the user gives."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from algorithms.contract.methods import Filter
from algorithms.contract.models import Clustering, Embedding
from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem
from algorithms.filters.edits.realign import Realign, Realigned
from algorithms.filters.edits.recode import Recode
from algorithms.filters.edits.steps import Rename
from algorithms.filters.results import AddResults
from workbench.session.dataset import Dataset, Prepared
from workbench.session.outputs import own_columns
from workbench.session.runs import Run
from workbench.session.settings import changed_settings

_CHANGED = N_("The table has changed since this run. Run it again first.")


def results_step(run: Run, prepared: Prepared, *, replace: bool = False) -> AddResults:
    """The step that gives the run's results on this table, whose cells must still be those that
    the run read. Inputs that it never had are left out."""
    table, seen = prepared.table, run.fitted.table
    inputs = {column.name for column in table.inputs} | {*run.algorithm.also_reads(table)}
    unchanged = run.dataset.same_rows(prepared.dataset) and all(
        name in inputs and np.array_equal(table[name].values, seen[name].values, equal_nan=True)
        for name in run.fitted.used
    )
    if not unchanged:
        raise Problem(_CHANGED)
    known = {column.name for column in seen.inputs}
    others = tuple(column.name for column in table.inputs if column.name not in known)
    return AddResults.checked({"method": run.algorithm, "replace": replace, "ignore": others})


def nameable(run: Run) -> Steps[tuple[str, ...]]:
    """The labels of a clusterer's column, or the names that a reducer's columns get."""
    model, table = run.fitted.model, run.fitted.table
    _, columns = yield from own_columns(run)
    if isinstance(model, Clustering):
        return columns[0].labels
    if not columns or not isinstance(model, Embedding):
        raise Problem("This run has no columns to add here.")
    return tuple(table.free_name(f"{model.axis}{n}") for n in range(1, len(columns) + 1))


def with_names(prepared: Prepared, run: Run, names: Mapping[str, str]) -> Dataset:
    """The dataset with the run's results as columns, named so. If they are there already, these
    names take the place of the earlier ones."""
    dataset, start, steps = prepared.dataset, len(run.dataset.steps), prepared.dataset.steps
    if not dataset.changed(steps=steps[:start]).same_as(run.dataset) or (
        len(steps) > start and not _adds(steps[start], run)
    ):
        raise Problem(_CHANGED)
    if isinstance(run.fitted.model, Clustering):
        column = run.fitted.table.free_name("cluster")
        naming: list[Filter] = [Recode(column=column, old=tuple(names), new=(*names.values(),))]
    else:
        naming = [Rename(column=old, name=new) for old, new in names.items()]
    adding = steps[start] if len(steps) > start else results_step(run, prepared)
    # The names are given to the run's own numbering, so an earlier matching goes too.
    later = [step for step in steps[start + 1 :] if not _names(step, run)]
    return dataset.changed(steps=(*steps[:start], adding, *(naming if names else ()), *later))


def only_adds_results(dataset: Dataset, run: Run) -> bool:
    """Whether `dataset` is the run's, but for the run's own results and their names."""
    start, steps = len(run.dataset.steps), dataset.steps
    return (
        len(steps) > start
        and _adds(steps[start], run)
        and all(_names(step, run) for step in steps[start + 1 :])
        and dataset.changed(steps=steps[:start]).same_as(run.dataset)
    )


def inheriting_names(run: Run, earlier: Run) -> Steps[Run]:
    """Each of the run's clusters or factors takes the name of the earlier one most like it."""
    if not earlier.names:
        return run
    (before, former), (after, present) = (yield from _results(earlier)), (yield from _results(run))
    columns = before.names[len(earlier.fitted.table.columns) :]
    after = after.with_columns(c for c in after.columns if c.name in before)
    matched = yield from Realign.like(before, columns).fit(after)
    assert isinstance(matched, Realigned)
    pairs = zip(former, (present[place] for place in matched.order), strict=False)
    return run.changed(
        names={new: earlier.names[old] for old, new in pairs if old in earlier.names}
    )


def _results(run: Run) -> Steps[tuple[Table, tuple[str, ...]]]:
    """The run's table with its results at the end, and what in them can be named."""
    table, names = run.fitted.table, (yield from nameable(run))
    _, columns = yield from own_columns(run)
    titles = (table.free_name("cluster"),) if columns[0].labelled else names
    added = (column.changed(name=name) for column, name in zip(columns, titles, strict=True))
    return table.put(*added), names


def _adds(step: Filter, run: Run) -> bool:
    return (
        isinstance(step, AddResults)
        and type(step.method) is type(run.algorithm)
        and changed_settings(step.method) == changed_settings(run.algorithm)
        and step.ignore == run.left_out
    )


def _names(step: Filter, run: Run) -> bool:
    model, table = run.fitted.model, run.fitted.table
    if isinstance(model, Clustering):
        column = table.free_name("cluster")
        matches = isinstance(step, Realign) and step.columns == (column,)
        return matches or (isinstance(step, Recode) and step.column == column)
    first = step.columns[0] if isinstance(step, Realign) else getattr(step, "column", "")
    made = isinstance(model, Embedding) and first.startswith(model.axis) and first not in table
    return made and isinstance(step, Realign | Rename)
