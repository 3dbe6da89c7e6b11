"""A column computed from others by an expression."""

from __future__ import annotations

import numpy as np

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.filters.expressions.evaluator import calculate, faults, filled_in, summarises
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
        help=N_(
            'Such as log(price), [unit-price] * 2, x - mean(x) or if(age >= 20, "adult", "minor").'
        ),
    )
    pinned: tuple[float | None, ...] = setting((), N_("Summaries of all rows"), editor="hidden")

    def scope(self) -> Scope:
        """`mean(x)` and its like are learned, so each fold takes them from its training rows."""
        return "learned" if summarises(self.expression) else "edit"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        given = np.array(self.pinned, dtype=np.float64)
        outcome = yield from calculate(self.expression, table, given)
        notices = []
        undefined = np.isnan(outcome.column.values)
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
            reads=outcome.sources,
            summaries=outcome.summaries,
            makes_target=table.target in (None, self.name),
            notices=tuple(notices),
        )
        return (yield from result.shown(table))

    def in_folds(self, fitted: Transform) -> Filter:
        """What is predicted must be the same in every fold."""
        if isinstance(fitted, ComputedColumn) and fitted.makes_target:
            summaries = fitted.summaries.tolist()
            return self.changed(
                pinned=[value if np.isfinite(value) else None for value in summaries]
            )
        return self

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not self.name.strip():
            return (Objection(Text("A column needs a name.")),)
        if not self.expression.strip():
            return (Objection(Text("Type an expression, such as weight / height ^ 2.")),)
        return faults(self.expression, table)

    def caption(self) -> Text:
        return Text("{name} = {expression}", name=self.name, expression=self.expression)


class ComputedColumn(Previewed):
    kind = "computed-column"
    name: str
    expression: str
    reads: tuple[str, ...]
    summaries: Floats
    aside: bool = False
    makes_target: bool

    def apply(self, table: Table) -> Table:
        if any(name not in table for name in self.reads):
            return table
        column = finish(calculate(self.expression, table, self.summaries)).column
        return table.put(column.changed(name=self.name, aside=self.aside))

    def sources(self, name: str) -> tuple[str, ...]:
        return self.reads if name == self.name else (name,)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.reads

    def preview(self, table: Table) -> Report:
        outcome = finish(calculate(self.expression, table, self.summaries))
        after = outcome.column.changed(name=self.name)
        shown = [*(table[name] for name in self.reads[:3]), after]
        picture = Beside(
            (
                cells(Text("Before and after"), table, shown),
                histogram_chart(Text("After"), histogram(after), table),
            )
        )
        if not table.rows:
            return (Text("The table has no rows."),)
        row = int(np.isfinite(after.values).argmax())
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
