"""What `best-model` leaves behind: one model or a blend, and the standings that chose it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.shapley import Shapley, blended
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.meta.committee import Committee, answers_grid
from algorithms.methods.meta.inner_views import main_picture
from algorithms.methods.meta.tuning import leaderboard
from algorithms.methods.meta.tuning.choosing import Standings
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Part, joined


class Winner(Committee):
    """`members` are the standings' chosen ones, in that order. After a Stop there is one, which
    `learned` only from the rows with those ids."""

    kind = "best-model-winner"
    standings: Standings
    learned: Ints | None = None

    @model_validator(mode="after")
    def _a_model_for_each_share(self) -> Self:
        if len(self.members) != len(self.standings.chosen):
            raise ValueError("members")
        return self

    @property
    def shares(self) -> list[float]:
        return [float(self.standings.shares[place]) for place in self.standings.chosen]

    def ballot(self, place: int, answers: Floats) -> Floats:
        return self.shares[place] * answers

    def verdict(self, total: Floats) -> Floats:
        return total

    def names(self) -> Sequence[Label]:
        return [leaderboard.named(self.standings.tried[place]) for place in self.standings.chosen]

    def taught(self, table: Table, place: int) -> Steps[Table]:
        yield Step()
        return self._own_rows(table)

    def shapley(self, table: Table) -> Shapley | None:
        exact = [member.shapley(self._own_rows(table)) for member in self.members]
        return exact[0] if len(exact) == 1 else blended(exact, self.shares)

    def headline(self) -> Text:
        if len(self.members) > 1:
            return Text("a blend of {count}", count=len(self.members))
        return Text(self.standings.tried[self.standings.chosen[0]].title)

    def facts(self) -> dict[str, Any]:
        found = self.standings
        candidates = [
            {
                "method": learner.kind,
                "settings": leaderboard.own_settings(learner),
                "inner_score": found.scores[place],
                "inner_loss": found.losses[place],
                "share": found.shares[place],
            }
            for place, learner in enumerate(found.tried)
        ]
        members = [candidates[place] for place in found.chosen]
        return {
            "candidates": [candidates[n] for n in np.argsort(found.losses, kind="stable")],
            "winner": members[0] if len(members) == 1 else {"method": "blend", "members": members},
            "simplest": candidates[found.simplest],
        }

    def explain_row(self, row: Table, table: Table) -> Report:
        if len(self.members) == 1:
            return self.members[0].explain_row(row, self._own_rows(table))
        answers, result, y = self.answers_for(row), self.predict(row)[0], self.target.y
        best = int(result.argmax())
        pairs = zip(self.shares, answers[:, best], strict=True)
        terms: list[Part] = [(share, " × ", signed(answer)) for share, answer in pairs]
        name: Part = ("P(", y.labels[best], ")") if y.labelled else Text("prediction")
        return (
            Text("Each member's answer is multiplied by its share of the blend."),
            Formula(name, " = ", *joined(" + ", terms), " = ", result[best]),
            answers_grid(y, self.names(), answers, result),
        )

    def views(self, table: Table) -> tuple[View, ...]:
        own = View(
            "leaderboard",
            Text("Leaderboard"),
            partial(leaderboard.result, self.standings, self.target.y.labelled),
            explain=partial(leaderboard.about, self.standings),
        )
        if len(self.members) > 1:
            return own, self.member_view(table)
        build = partial(self._picture, table)
        return own, View("winner", Text("Winner"), build, explain=self._named)

    def _picture(self, table: Table) -> Steps[Report]:
        return main_picture(self.members[0], self._own_rows(table))

    def _named(self) -> Report:
        return leaderboard.verdict(self.standings)

    def _own_rows(self, table: Table) -> Table:
        if self.learned is None:
            return table
        order = np.argsort(table.ids, kind="stable")
        return table.take(order[np.searchsorted(table.ids, self.learned, sorter=order)])
