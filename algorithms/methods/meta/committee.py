"""Several models that answer together, and the pictures of how they do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.methods.meta.inner_views import main_picture
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.formula import Formula, Fraction, joined

SCORED_ROWS = 20_000
_SHOWN_CLASSES = 8


class Committee(Predictor):
    """Each member adds its `ballot` for a row, and `verdict` turns the sum into the answer.
    As it stands, that is the mean of their answers. `target` has that column and no rows."""

    base_only = True
    target: Table
    members: tuple[Predictor, ...]

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not self.members or self.target.target is None:
            raise ValueError("members")
        return self

    def ballot(self, place: int, answers: Floats) -> Floats:
        return answers

    def verdict(self, total: Floats) -> Floats:
        if self.target.y.labelled:
            return np.asarray(total / total.sum(axis=1, keepdims=True))
        return total / len(self.members)

    def names(self) -> Sequence[Label]:
        return [str(number) for number in range(1, len(self.members) + 1)]

    def taught(self, table: Table, place: int) -> Steps[Table]:
        """The table that a member was fitted on."""
        yield WHOLE.step()
        return table

    def predict(self, table: Table) -> Floats:
        return self.combined(member.predict(table) for member in self.members)

    def predicting(self, table: Table) -> Steps[Floats]:
        return self.polling([member.predicting(table) for member in self.members])

    def testing(self, table: Table) -> Steps[Floats]:
        return self.polling([member.testing(table) for member in self.members])

    def unsmoothed(self) -> Predictor:
        return self.changed(members=tuple(member.unsmoothed() for member in self.members))

    def combined(self, answers: Iterable[Floats]) -> Floats:
        ballots = (self.ballot(place, each) for place, each in enumerate(answers))
        return self.verdict(sum(ballots, next(ballots)))

    def polling(self, asked: Sequence[Steps[Floats]]) -> Steps[Floats]:
        """`combined` as a loop, which holds one member's answers at a time."""
        total: Any = 0.0
        for place, turn in enumerate(WHOLE.split(len(asked))):
            total = total + self.ballot(place, (yield from turn.quietly(asked[place])))
        return self.verdict(total)

    def used(self, table: Table) -> tuple[str, ...]:
        read = {name for member in self.members for name in member.used(table)}
        return tuple(name for name in table.names if name in read)

    def notices_for(self, rows: Table) -> tuple[Text, ...]:
        return tuple(dict.fromkeys(n for member in self.members for n in member.notices_for(rows)))

    def size(self) -> int | None:
        sizes = [member.size() for member in self.members]
        return None if None in sizes else sum(size or 0 for size in sizes)

    def headline(self) -> Text:
        return Text("{count:model|models}", count=len(self.members))

    def facts(self) -> dict[str, Any]:
        return {"models": len(self.members), "members": [each.facts() for each in self.members]}

    def explain_row(self, row: Table, table: Table) -> Report:
        answers = self.answers_for(row)
        y, result = self.target.y, self.predict(row)[0]
        best = int(result.argmax())
        mean = Fraction(joined(" + ", answers[:, best].tolist()), len(answers))
        if not y.labelled:
            sentence = Text("The prediction is the mean of the members' predictions.")
            formula = Formula(Text("prediction"), " = ", mean, " = ", result[best])
        else:
            sentence = Text(
                "The members' probabilities are averaged, and {label} has the highest mean.",
                label=y.labels[best],
            )
            formula = Formula("P(", y.labels[best], ") = ", mean, " = ", result[best])
        return sentence, formula, answers_grid(y, self.names(), answers, result)

    def answers_for(self, row: Table) -> Floats:
        """A line for each member, with its answer for one row."""
        return np.concatenate([member.predict(row) for member in self.members])

    def member_view(self, table: Table) -> View:
        def build(member: int) -> Steps[Report]:
            taught = yield from aside(self.taught(table, member))
            return (yield from main_picture(self.members[member], taught))

        about = Text("One of the models that answer together. Choose another above the picture.")
        options = (Pick("member", Text("Member"), self.names()),)
        return View("member", Text("Members"), build, options, explain=lambda: (about,))

    def example(self, table: Table) -> Report:
        """The last step of a replay: how one row is decided."""
        rows = table.labelled_rows()
        rows = rows.take(spread_sample(rows.rows, 100))
        answers = np.stack([member.predict(rows) for member in self.members])
        row = rows.take(np.array([answers.std(axis=0).sum(axis=1).argmax()]))
        opening = Text("The models now answer together. Take row {row}.", row=row.ids[0])
        return opening, *self.explain_row(row, table)


def scored_rows(table: Table) -> Ints:
    """The places of the rows on which a picture scores the members."""
    known = np.flatnonzero(~np.isnan(table.y.values) & (table.weights > 0))
    return known[spread_sample(len(known), SCORED_ROWS)]


def error_of(target: Column, weights: Floats, answers: Floats) -> float:
    """The share of the weight that is wrong, or the RMSE; NaN without any weight."""
    if not weights.sum() > 0:
        return np.nan
    if target.labelled:
        return float(weights[answers.argmax(axis=1) != target.codes].sum() / weights.sum())
    return float(np.sqrt(np.average((answers[:, 0] - target.values) ** 2, weights=weights)))


def error_title(target: Column) -> Text:
    return Text("Error rate") if target.labelled else Text("RMSE")


def sample_caption(rows: Ints) -> tuple[Text, ...]:
    if len(rows) < SCORED_ROWS:
        return ()
    return (Text("The errors are measured on a sample of {rows} rows.", rows=len(rows)),)


def answers_grid(
    target: Column, names: Sequence[Label], answers: Floats, result: Floats | None = None
) -> Grid:
    """The members' answers for one row, with the `result` below. Of many classes it shows the
    likeliest."""
    lines = answers if result is None else np.vstack([answers, result])
    rows = [*names, Text("Together")][: len(lines)]
    title = Text("What each member says")
    if not target.labelled:
        return Grid(title, (Text("Predicted"),), lines, rows)
    shown = np.sort(np.argsort(-lines.mean(axis=0), kind="stable")[:_SHOWN_CLASSES])
    cells: list[list[Cell]] = [line.tolist() for line in lines[:, shown]]
    strong = (lines == lines.max(axis=1, keepdims=True))[:, shown]
    labels = [target.labels[code] for code in shown]
    return Grid(title, labels, cells, rows, shade=0.6 * lines[:, shown], strong=strong)


def target_of(table: Table) -> Table:
    return table.with_columns([table.y]).schema()


def about(*sentences: Text) -> Callable[[], Report]:
    """For a view's `explain`."""
    return lambda: sentences
