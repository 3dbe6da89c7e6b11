"""Models that vote, each with a say that follows from its error."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.steps import WHOLE, Steps
from algorithms.contract.views import Slider, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.meta.adaboost import replay
from algorithms.methods.meta.adaboost.rounds import Round, chosen_classes
from algorithms.methods.meta.committee import (
    Committee,
    about,
    error_of,
    sample_caption,
    scored_rows,
)
from algorithms.plots.scatter import axis_picks
from algorithms.report.blocks import Beside, Cell, Grid, Report
from algorithms.report.chart import Axis, Chart, Guide, Line
from algorithms.report.formula import Formula, Fraction, Part, Sup, joined


class Boosted(Committee):
    """`errors` are the members' weighted errors. A single member answers as it would alone."""

    kind = "boosted-models"
    errors: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        voting = ((self.errors > 0) & (self.errors < 0.5)).all()
        if self.errors.shape != (len(self.members),) or not (self.single or voting):
            raise ValueError("errors")
        return self

    @property
    def single(self) -> bool:
        return len(self.members) == 1

    @property
    def votes(self) -> Floats:
        return np.zeros(0) if self.single else np.log((1 - self.errors) / self.errors)

    def ballot(self, place: int, answers: Floats) -> Floats:
        if self.single:
            return answers
        ballots = np.zeros_like(answers)
        ballots[np.arange(len(answers)), chosen_classes(answers)] = self.votes[place]
        return ballots

    def verdict(self, total: Floats) -> Floats:
        if self.single:
            return total
        return super().verdict(np.exp(total - total.max(axis=1, keepdims=True)))

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "votes": self.votes, "errors": self.errors}

    def round(self, table: Table, place: int) -> Steps[Round]:
        """A round as it went, worked out again from the members before it."""
        weighted = table = table.labelled_rows()
        for number, turn in enumerate(WHOLE.split(place + 1), 1):
            answers = yield from turn.quietly(self.members[number - 1].predicting(table))
            now = Round.of(number, weighted, answers)
            weighted = replace(table, weights=now.next_weights()) if now.useful else weighted
        return now

    def taught(self, table: Table, place: int) -> Steps[Table]:
        return (yield from self.round(table, place)).table

    def explain_row(self, row: Table, table: Table) -> Report:
        if self.single:
            alone = Text("Boosting kept a single model, which answers alone.")
            return alone, *self.members[0].explain_row(row, table.labelled_rows())
        labels, chosen = self.target.y.labels, chosen_classes(self.answers_for(row))
        totals = np.bincount(chosen, self.votes, len(labels))
        best = int(totals.argmax())
        sentence = Text(
            "Each model gives its vote to the class that it predicts, and {label} collects most.",
            label=labels[best],
        )
        powers: list[Part] = [Sup("e", total) for total in totals.tolist()]
        formula = Formula(
            *(Text("votes for {label}", label=labels[best]), " = "),
            *(joined(" + ", self.votes[chosen == best].tolist()), " = ", totals[best]),
            *("  P(", labels[best], ") = ", Fraction(powers[best], joined(" + ", powers))),
            *(" = ", self.predict(row)[0, best]),
        )
        cells: list[list[Cell]] = [
            [labels[code], vote] for code, vote in zip(chosen, self.votes, strict=True)
        ]
        strong = np.repeat((chosen == best)[:, None], 2, axis=1)
        heads = Text("Predicted"), Text("Vote")
        grid = Grid(Text("What each member says"), heads, cells, self.names(), strong=strong)
        return sentence, formula, grid

    def views(self, table: Table) -> tuple[View, ...]:
        count = len(self.members)
        rounds = () if self.single else (Slider("number", Text("Round"), 1, count, count, True),)
        explain = about(
            Text(
                "A point's area is its row's weight in that round. Rows that the models keep "
                "getting wrong swell, so the next model attends to them. A few huge points are "
                "often rows with a wrong label."
            ),
            Text(
                "Each model alone may be little better than guessing, while the error of their "
                "vote on the training rows keeps falling."
            ),
        )
        build, options = partial(self._weights, table), (*rounds, *axis_picks(table))
        weights = View("weights", Text("Boosting"), build, options, explain=explain)
        return weights, self.member_view(table)

    def _weights(self, table: Table, x: int, y: int, number: float = 1) -> Steps[Report]:
        now = yield from WHOLE.part(0, 2).run(self.round(table, int(number) - 1))
        chart, *captions = yield from WHOLE.part(1, 2).run(self._errors(table, now.number))
        return Beside((replay.weights_chart(now, (x, y)), chart)), *captions

    def _errors(self, table: Table, number: int) -> Steps[Report]:
        places = scored_rows(table)
        rows = table.take(places)
        total: Any = 0.0
        together = np.empty(len(self.members))
        for place, turn in enumerate(WHOLE.split(len(self.members))):
            answers = yield from turn.quietly(self.members[place].predicting(rows))
            total = total + self.ballot(place, answers)
            together[place] = error_of(rows.y, rows.weights, total)
        numbers, few = np.arange(1.0, len(together) + 1), len(together) <= 30
        layers = (
            Guide("x", number),
            Line(numbers, self.errors, -1, Text("each model, weighted"), dashed=True, markers=few),
            Line(numbers, together, None, Text("the vote so far"), markers=few),
        )
        x, y = Axis(Text("Round"), whole=True), Axis(Text("Error rate"))
        return Chart(Text("Error on the training rows"), x, y, layers), *sample_caption(places)
