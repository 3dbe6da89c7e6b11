"""Rows dropped by a condition, as duplicates, or as outliers (Tukey's fences or z-scores)."""

from __future__ import annotations

from typing import Literal

import numpy as np
import pandas as pd

from algorithms.compute.moments import known, mean_and_deviation, quantiles
from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Record, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import absent, captioned, columns_setting, unsuited
from algorithms.filters.expressions.evaluator import calculate, faults
from algorithms.filters.expressions.ties import ties_together
from algorithms.filters.kept import RowChoice
from algorithms.pipeline.lineage import origins
from algorithms.report.blocks import Report
from algorithms.report.chart import Guide, Layer
from algorithms.report.formula import Formula


class SelectRows(Filter):
    kind = "select-rows"
    title = N_("Select rows")
    about = N_("Keeps or drops the rows that meet a condition.")
    source = "Codd, A relational model of data for large shared data banks (1970)"
    order = 20

    condition: str = setting(
        "",
        N_("Condition"),
        editor="expression",
        help=N_('Such as age >= 20 and city = "Seoul", grade in ("A", "B") or not missing(price).'),
    )
    keep: bool = setting(True, N_("Keep these rows and drop the others"))
    training_only: bool = setting(False, N_("Training rows only"), editor="hidden")

    def scope(self) -> Scope:
        return "sampling" if self.training_only else "rows"

    def for_learner(self, prepared: Table) -> Filter:
        """Test rows chosen by how their target goes with their inputs would be too easy."""
        if prepared.target is None:
            return self
        answer = origins(prepared.y)
        related = {c.name for c in prepared.columns if answer & origins(c)} | answer
        tied = ties_together(self.condition, self.keep, related, set(prepared.names))
        return self.changed(training_only=True) if tied else self

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        outcome = yield from calculate(self.condition, table)
        meets = np.abs(outcome.column.values) > 0
        named = {"count": int(meets.sum()), "condition": self.condition}
        if self.keep:
            sentence = Text("This keeps the {count:row|rows} where {condition}.", **named)
        else:
            sentence = Text("This drops the {count:row|rows} where {condition}.", **named)
        notices = []
        if self.training_only:
            notices.append(
                Text(
                    "The condition {condition} ties the target to the inputs, so it picks the "
                    "training rows only. All rows are tested.",
                    condition=self.condition,
                )
            )
        if unknown := outcome.column.missing:
            notices.append(
                Text(
                    "A missing value leaves the condition open in {count:row|rows}; "
                    "that counts as not meeting it.",
                    count=unknown,
                )
            )
        choice = RowChoice.of(
            table,
            np.flatnonzero(meets == self.keep),
            sentence,
            focus=next(iter(outcome.sources), None),
            notices=tuple(notices),
        )
        return (yield from choice.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not self.condition.strip():
            return (Objection(Text("Type a condition, such as age >= 20.")),)
        # Adding nothing shows up a result that is labels rather than true and false.
        return faults(self.condition, table) or faults(f"({self.condition})+0", table)

    def caption(self) -> Text:
        if self.keep:
            return Text("Keep rows where {condition}", condition=self.condition)
        return Text("Drop rows where {condition}", condition=self.condition)


class RemoveDuplicates(Filter):
    kind = "remove-duplicates"
    title = N_("Remove duplicates")
    about = N_("Keeps the first of each set of equal rows.")
    source = "Han, Kamber and Pei, Data Mining: Concepts and Techniques (2011)"
    order = 21

    columns: tuple[str, ...] = setting(
        (),
        N_("Columns to compare"),
        editor="columns",
        help=N_("With none chosen, rows must be equal in every column."),
    )

    def scope(self) -> Scope:
        return "rows"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        names = self.columns or table.names
        # Each column splits the groups of rows that are equal so far; a row left alone is done.
        rows, groups = np.arange(table.rows), np.zeros(table.rows, np.int64)
        for place, name in enumerate(names):
            if not len(rows):
                break
            codes, distinct = pd.factorize(table[name].values[rows] + 0.0, use_na_sentinel=False)
            yield Step(place / len(names))
            groups = pd.factorize(groups * len(distinct) + codes)[0]
            yield Step(place / len(names))
            shared = np.bincount(groups)[groups] > 1
            rows, groups = rows[shared], groups[shared]
            yield Step((place + 1) / len(names))
        kept = np.ones(table.rows, np.bool_)
        kept[rows[pd.Index(groups).duplicated()]] = False
        if kept.all():
            sentence = Text("No row repeats an earlier one.")
        else:
            repeats = table.ids[~kept]
            sentence = Text(
                "This drops {count:row|rows} equal to an earlier row: {rows}.",
                count=len(repeats),
                rows=[*map(str, repeats[:10]), *["…"] * (len(repeats) > 10)],
            )
        return (yield from RowChoice.of(table, np.flatnonzero(kept), sentence).shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return absent(table, self.columns)

    def caption(self) -> Text:
        return captioned(Text(self.title), self.columns)


class Fences(Record):
    """Values may lie from `lower` − `factor` × `spread` to `upper` + `factor` × `spread`."""

    kind = "fences"
    lower: float
    upper: float
    spread: float
    factor: float

    @property
    def limits(self) -> tuple[float, float]:
        return self.lower - self.factor * self.spread, self.upper + self.factor * self.spread


class RemoveOutliers(Filter):
    kind = "remove-outliers"
    title = N_("Remove outliers")
    about = N_(
        "Drops training rows with a value far from the rest of its column. Test rows all stay."
    )
    source = "Tukey, Exploratory Data Analysis (1977)"
    order = 22

    columns: tuple[str, ...] = columns_setting()
    method: Literal["iqr", "z-score"] = setting(
        "iqr",
        N_("Measure from"),
        choices={"iqr": N_("The quartiles"), "z-score": N_("The mean")},
    )
    factor: float | None = setting(
        None,
        N_("Distance allowed"),
        help=N_("Automatic is 1.5 interquartile ranges, or 3 standard deviations."),
        gt=0.0,
        le=1000.0,
    )

    def scope(self) -> Scope:
        return "sampling"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        numeric = (column.name for column in table.inputs if column.kind == "numeric")
        names = self.columns or tuple(numeric)
        kept, fences, counts = np.ones(table.rows, np.bool_), {}, {}
        for place, name in enumerate(names):
            yield Step(place / len(names))
            if (found := self._fences(table[name], table)) is None:
                continue
            low, high = found.limits
            outside = (table[name].values < low) | (table[name].values > high)
            kept &= ~outside
            fences[name], counts[name] = found, int(outside.sum())
        notices = []
        if table.rows and not kept.any():
            kept[:] = True
            notices.append(Text("Every row is an outlier in some column, so none is dropped."))
        if self.method == "iqr":
            sentence = Text(
                "This drops {count:row|rows} with a value too far outside its column's quartiles.",
                count=int((~kept).sum()),
            )
        else:
            sentence = Text(
                "This drops {count:row|rows} with a value too far from its column's mean.",
                count=int((~kept).sum()),
            )
        choice = Inliers.of(
            table,
            np.flatnonzero(kept),
            sentence,
            fences=fences,
            focus=max(counts, key=counts.__getitem__, default=None),
            notices=tuple(notices),
        )
        return (yield from choice.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return unsuited(self, table, self.columns, ("numeric",))

    def caption(self) -> Text:
        return captioned(Text(self.title), self.columns)

    def _fences(self, column: Column, table: Table) -> Fences | None:
        """None without spread: in a column of mostly zeros, every other value would be dropped."""
        values, weights = known(column, table.weights)
        if not len(values):
            return None
        if self.method == "iqr":
            lower, upper = quantiles(values, weights, (0.25, 0.75))
            spread, factor = upper - lower, self.factor or 1.5
        else:
            lower, spread = mean_and_deviation(values, weights)
            upper, factor = lower, self.factor or 3.0
        usable = 0 < spread < 1e300
        return Fences(lower=lower, upper=upper, spread=spread, factor=factor) if usable else None


class Inliers(RowChoice):
    kind = "inliers"
    fences: dict[str, Fences]

    def working(self, table: Table, name: str) -> tuple[Report, tuple[Layer, ...]]:
        if name not in self.fences:
            return super().working(table, name)
        fences = self.fences[name]
        low, high = fences.limits
        reach = (fences.factor, " × ", fences.spread)
        formula = Formula(
            *((fences.lower, " − ", *reach), " = ", low, " ≤ ", name, " ≤ "),
            *((fences.upper, " + ", *reach), " = ", high),
        )
        return (formula,), (Guide("x", low), Guide("x", high))
