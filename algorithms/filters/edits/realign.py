"""Clusters and factors that are found again in new data, put back under their former numbers.

A method numbers its clusters by chance. Without this step, the name given to last month's second
cluster would pass to whichever is second this month.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.labels import by_label
from algorithms.compute.linear.assignment import best_pairs
from algorithms.contract.methods import Filter
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.plots.before_after import Previewed, first_rows
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, joined

_MOST_TRAITS, _MOST_ROWS, _MOST_LABELS = 200, 50_000, 20
_UNLIKE = 0.5


class Realign(Filter):
    """`columns` is one column of clusters, or several of factors. `profiles` has a row for each
    former cluster or factor, with its correlation with each trait: a numeric column of `inputs`,
    or the one label of a nominal column that stands at the same place in `labels`."""

    kind = "realign"
    title = N_("Match to the earlier results")
    about = N_(
        "Gives each new cluster or factor the number of the earlier one that it most resembles, "
        "so that their names keep their meaning."
    )
    listed = False
    order = 90

    columns: tuple[str, ...] = setting((), N_("Columns"), editor="hidden")
    inputs: tuple[str, ...] = setting((), N_("Inputs"), editor="hidden")
    labels: tuple[str, ...] = setting((), N_("Labels"), editor="hidden")
    profiles: Floats = setting(np.empty((0, 0)), N_("Profiles"), editor="hidden")

    @staticmethod
    def like(table: Table, columns: Sequence[str]) -> Realign:
        """The step that lines later results up with these columns of `table`."""
        traits = [
            (column.name, label)
            for column in table.inputs
            if column.name not in columns and len(column.labels) <= _MOST_LABELS
            for label in column.labels or ("",)
        ][:_MOST_TRAITS]
        step = Realign(
            columns=tuple(columns),
            inputs=tuple(name for name, _ in traits),
            labels=tuple(label for _, label in traits),
        )
        return step.changed(profiles=step._profiles(table))

    def fit(self, table: Table) -> Steps[Transform]:
        present = [name for name in self.columns if name in table]
        new = self._profiles(table) if present else self.profiles[:0]
        clusters = bool(present) and table[present[0]].labelled
        with np.errstate(all="ignore"):
            old, new = (
                np.nan_to_num(rows / np.linalg.norm(rows, axis=1, keepdims=True))
                for rows in (self.profiles, new)
            )
        cosines = new @ old.T
        # A factor means the same with its sign turned, but a cluster does not.
        likeness = cosines if clusters else np.abs(cosines)
        ours, theirs = best_pairs(likeness)
        order = [*ours[np.argsort(theirs)].tolist(), *sorted({*range(len(new))} - {*ours.tolist()})]
        notices = []
        if present and (len(old) != len(new) or (likeness[ours, theirs] < _UNLIKE).any()):
            notices.append(
                Text(
                    "The new {columns} differs much from the earlier one. Check that the names "
                    "you gave still fit.",
                    columns=present,
                )
            )
        turned = () if clusters else ours[cosines[ours, theirs] < 0].tolist()
        result = Realigned(
            columns=tuple(present), order=tuple(order), turned=tuple(turned), notices=tuple(notices)
        )
        return (yield from result.shown(table))

    def _profiles(self, table: Table) -> Floats:
        names = {*self.columns, *self.inputs}
        table = table.with_columns(column for column in table.columns if column.name in names)
        table = table.take(slice(None, None, table.rows // _MOST_ROWS + 1))
        found = [table[name] for name in self.columns if name in table]
        if found[0].labelled:
            results = [_trait(found[0], label) for label in _clusters(found[0])]
        else:
            results = [column.values for column in found]
        traits = [
            _trait(table[name], label) if name in table else np.zeros(table.rows)
            for name, label in zip(self.inputs, self.labels, strict=True)
        ]
        return _standard(results, table.rows) @ _standard(traits, table.rows).T


class Realigned(Previewed):
    """`order` lists the incoming clusters or columns as they go out. Those `turned` change sign."""

    kind = "realigned"
    columns: tuple[str, ...]
    order: tuple[int, ...]
    turned: tuple[int, ...]

    def apply(self, table: Table) -> Table:
        if not self.columns or any(name not in table for name in self.columns):
            return table
        found = [table[name] for name in self.columns]
        if found[0].labelled:
            codes = np.arange(float(len(found[0].labels)))
            codes[list(self.order)] = np.arange(len(self.order))
            return table.put(replace(found[0], values=by_label(found[0], codes)))
        moved = (found[n].values * (-1 if n in self.turned else 1) for n in self.order)
        return table.put(
            *(replace(c, values=values) for c, values in zip(found, moved, strict=True))
        )

    def preview(self, table: Table) -> Report:
        first = table[self.columns[0]] if self.columns else None
        names = first.labels if first is not None and first.labelled else self.columns
        moves = [
            ("−" * (old in self.turned) + names[old], " → ", names[new])
            for new, old in enumerate(self.order)
        ]
        return (
            Text("Each takes the place of the earlier one whose inputs are most like its own."),
            Formula(*joined(",  ", list(moves))),
            *first_rows(self, table.with_columns(table[name] for name in self.columns)),
        )


def _clusters(column: Column) -> list[str]:
    return [label for label in column.labels if label != "noise"]


def _trait(column: Column, label: str) -> Floats:
    if not column.labelled:
        return column.values
    code = column.labels.index(label) if label in column.labels else -1
    return np.where(column.values == code, 1.0, 0.0)


def _standard(series: Sequence[Floats], rows: int) -> Floats:
    """Centred and of length 1, so that a product of two is their correlation."""
    values = np.array(series).reshape(len(series), rows)
    known = np.isfinite(values)
    with np.errstate(all="ignore"):
        means = np.where(known, values, 0).sum(axis=1) / known.sum(axis=1)
        centred = np.where(known, values - means[:, None], 0)
        return np.asarray(np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True)))
