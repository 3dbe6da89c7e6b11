"""A column computed from others by an expression."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

import numpy as np

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats, Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Remark, Text
from algorithms.filters.columns.per_column import absent
from algorithms.filters.expressions.earlier import after_history
from algorithms.filters.expressions.evaluator import (
    Outcome,
    calculate,
    faults,
    filled_in,
    summarises,
)
from algorithms.plots.before_after import Previewed, cells
from algorithms.plots.histogram import histogram, histogram_chart
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula


class Compute(Filter):
    kind = "compute"
    title = N_("Compute a column")
    about = N_("Makes a column from the others, such as weight / height ^ 2.")
    source = "Kuhn and Johnson, Feature Engineering and Selection (2019)"
    order = 16

    name: str = setting(
        "computed", N_("Name"), help=N_("A column that already has this name is replaced.")
    )
    expression: str = setting(
        "",
        N_("Expression"),
        editor="expression",
        help=N_(
            'Such as log(price), [unit-price] * 2, x - mean(x), if(age >= 20, "adult", "minor"), '
            "month(date), lag(sales, 1, store) or trailing_mean(sales, 7). Press Down for a list."
        ),
    )
    order_by: str = setting(
        "",
        N_("Earlier rows by"),
        help=N_("The date or number that says which rows are earlier, for lag and its like."),
        editor="column",
        advanced=True,
    )
    pinned: tuple[float | None, ...] = setting((), N_("Summaries of all rows"), editor="hidden")

    def scope(self) -> Scope:
        """`mean(x)` and its like are learned, so each fold takes them from its training rows."""
        return "learned" if summarises(self.expression) else "edit"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        given = np.array(self.pinned, dtype=np.float64)
        outcome = yield from calculate(self.expression, table, given, self.order_by or None)
        notices = _order_notices(self.name, outcome)
        undefined = np.isnan(outcome.column.values)
        for look in outcome.looks:
            undefined &= ~np.isnan(look.result.values)
        for name in outcome.sources:
            undefined &= ~np.isnan(table[name].values)
        if undefined.any():
            notices.append(
                Text(
                    "{name} is missing in {count:row|rows} where it is undefined, "
                    "as after a division by zero.",
                    name=self.name,
                    count=int(undefined.sum()),
                )
            )
        result = ComputedColumn(
            name=self.name,
            expression=self.expression,
            reads=outcome.values_from,
            summaries=outcome.summaries,
            makes_target=table.target in (None, self.name),
            notices=tuple(notices),
        )
        if outcome.looks:
            read = dict.fromkeys(filter(None, (*outcome.sources, outcome.time)))
            history = table.with_columns(table[name] for name in read)
            past = Past(
                rows=history, time=outcome.time, groups=outcome.groups, earlier=outcome.earlier
            )
            result = result.changed(past=past)
        return (yield from result.shown(table))

    def in_folds(self, fitted: Transform) -> Filter:
        """What is predicted must be the same in every fold, and so must the order of time."""
        past = fitted.past if isinstance(fitted, ComputedColumn) else None
        step = self if past is None else self.changed(order_by=past.time)
        if isinstance(fitted, ComputedColumn) and fitted.makes_target:
            summaries = fitted.summaries.tolist()
            step = step.changed(
                pinned=[value if np.isfinite(value) else None for value in summaries]
            )
        return step

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not self.name.strip():
            return (Objection(Text("A column needs a name.")),)
        if not self.expression.strip():
            return (Objection(Text("Type an expression, such as weight / height ^ 2.")),)
        if self.order_by and (objections := absent(table, [self.order_by])):
            return objections
        if self.order_by and (time := table[self.order_by]).labelled and not time.ordered:
            reason = Text("The labels of {name} have no order. Order them first.", name=time.name)
            return (Objection(reason),)
        return faults(self.expression, table)

    def caption(self) -> Text:
        return Text("{name} = {expression}", name=self.name, expression=self.expression)


def _order_notices(name: str, outcome: Outcome) -> list[Text]:
    if not outcome.looks:
        return []
    if not outcome.time:
        return [
            Remark("With no date, {name} takes the rows above for the earlier ones.", name=name)
        ]
    named = {"name": name, "time": outcome.time}
    notices: list[Text] = [Remark("{name} looks back in the order of {time}.", **named)]
    if any(look.timeline.mostly_ties for look in outcome.looks):
        notices.append(
            Text(
                "Most rows share their {time} with the row before, so {name} does not look at the "
                "past. Name the column that tells such rows apart, as in lag(x, 1, store), or "
                "group the rows first.",
                **named,
            )
        )
    elif gaps := max(look.timeline.gaps for look in outcome.looks):
        notices.append(
            Text(
                "{time} skips a period in {count:place|places}. {name} counts rows, so there it "
                "looks further back.",
                count=gaps,
                **named,
            )
        )
    return notices


class Past(Record):
    """The `rows` that a step was fitted on, for other rows to look back into. They are ordered by
    the column `time` within `groups`, and the columns in `earlier` are never read at a row's own
    time."""

    kind: ClassVar[str] = "past-rows"
    rows: Table
    time: str
    groups: tuple[str, ...]
    earlier: tuple[str, ...]

    def holds(self, table: Table) -> bool:
        return all(table[own.name].values is own.values for own in self.rows.columns)


class ComputedColumn(Previewed):
    kind = "computed-column"
    name: str
    expression: str
    reads: tuple[str, ...]
    summaries: Floats
    aside: bool = False
    makes_target: bool
    past: Past | None = None

    def apply(self, table: Table) -> Table:
        if any(name not in table for name in self.used(table)):
            return table
        rows, past = table, self.past
        if past is not None and not past.holds(table):
            rows = after_history(past.rows, table, past.time, past.groups)
        column = self._outcome(rows).column
        column = replace(column, values=column.values[rows.rows - table.rows :])
        return table.put(column.changed(name=self.name, aside=self.aside))

    def sources(self, name: str) -> tuple[str, ...]:
        return self.reads if name == self.name else (name,)

    def earlier_sources(self, name: str) -> tuple[str, ...]:
        return self.past.earlier if self.past and name == self.name else ()

    def follows_time(self, name: str) -> bool:
        return self.past is not None and name == self.name

    def ordered_by(self, name: str) -> str:
        return self.past.time if self.past and name == self.name else ""

    def keys(self, name: str) -> tuple[str, ...]:
        if self.past is None or name != self.name:
            return ()
        return tuple(filter(None, (*self.past.groups, self.past.time)))

    def used(self, table: Table) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.reads, *self.keys(self.name))))

    def notices_for(self, rows: Table) -> tuple[Text, ...]:
        if self.past is None or self.name not in rows:
            return ()
        notices = []
        if not self.past.time:
            notices.append(
                Text(
                    "With no date, {name} takes new rows to follow the training rows directly.",
                    name=self.name,
                )
            )
        if count := rows[self.name].missing:
            notices.append(
                Text(
                    "{name} is missing in {count:row|rows} whose earlier values are unknown, so "
                    "answers there are less sure.",
                    name=self.name,
                    count=count,
                )
            )
        return tuple(notices)

    def _outcome(self, table: Table) -> Outcome:
        time = self.past.time if self.past else ""
        return finish(calculate(self.expression, table, self.summaries, time))

    def preview(self, table: Table) -> Report:
        outcome = self._outcome(table)
        after = outcome.column.changed(name=self.name)
        names = list(dict.fromkeys((*self.keys(self.name), *self.reads)))[:4]
        shown = [*(table[name] for name in names), after]
        order = outcome.looks[0].timeline.order if outcome.looks else None
        picture = Beside(
            (
                cells(Text("Before and after"), table, shown, order),
                histogram_chart(Text("After"), histogram(after), table),
            )
        )
        if not table.rows:
            return (Text("The table has no rows."),)
        row = int(np.isfinite(after.values).argmax())
        if order is not None and len(order):
            row = int(order[np.isfinite(after.values[order]).argmax()])
        value = float(after.values[row])
        return (
            Text(
                "{name} is worked out for each row; here is row {row}.",
                name=self.name,
                row=str(table.ids[row]),
            ),
            Formula(
                *(self.name, " = ", self.expression, " = "),
                *filled_in(self.expression, outcome, table, row),
                *(" = ", value if after.kind == "numeric" else after.show(value)),
            ),
            picture,
        )
