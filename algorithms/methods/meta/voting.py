"""Different learners on the same rows, whose answers are averaged or counted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from algorithms.catalog import method_setting
from algorithms.compute import pool
from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.shapley import Shapley, blended
from algorithms.contract.steps import WHOLE, Steps, finish, stages
from algorithms.contract.views import View
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.meta.committee import (
    Committee,
    about,
    answers_grid,
    error_of,
    error_title,
    sample_caption,
    scored_rows,
    target_of,
)
from algorithms.methods.meta.pictures import errors_chart
from algorithms.methods.meta.wrapper import Wrapper, named_notices, numbered
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Fraction, Root

(FITTING,) = stages({N_("Fitting the members"): 1})
# So little that the members' probabilities only ever settle a tie of their votes.
_TIE_BREAK = 1e-9


class Vote(Wrapper):
    kind = "vote"
    title = N_("Voting")
    about = N_("Fits several learners on the same rows, and averages or counts their answers.")
    suits = N_("Joining learners that are about equally good, but wrong on different rows.")
    source = "Kittler, Hatef, Duin and Matas (1998), On combining classifiers"
    order = 42
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.meta.Vote",
            weka.Fixed("S"),
            weka.Inner("B", "members", "ZeroR"),
            weka.Coded("R", "combiner", {"AVG": "average", "MAJ": "majority"}),
        ),
    )

    members: tuple[Learner, ...] = method_setting(("c45", "naive-bayes", "knn"), N_("Members"))
    combiner: Literal["average", "majority"] = setting(
        "average",
        N_("Combine by"),
        help=N_("In a majority vote each member names one class. The average settles a tie."),
        choices={"average": N_("Average"), "majority": N_("Majority")},
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        found = super().objections(table)
        if not found and self.combiner == "majority" and not table.y.labelled:
            return (Objection(Text("Numbers have no majority. Combine them by their average.")),)
        return found

    def fit(self, table: Table) -> Steps[Voters]:
        jobs = [member.fit(table) for member in self.members]
        members, titles = (yield from FITTING.quietly(pool.together(jobs))), numbered(self.members)
        model = Voters(
            target=target_of(table),
            members=tuple(members),
            titles=titles,
            majority=self.combiner == "majority",
            notices=named_notices(titles, members),
        )
        for place, learner in enumerate(self.members):
            yield FITTING.step(
                partial(_explain_member, model, table, place), partial(learner.fit, table)
            )
        yield FITTING.step(partial(model.example, table))
        return model


class Voters(Committee):
    kind = "voters"
    titles: tuple[Text, ...]
    majority: bool

    def names(self) -> Sequence[Text]:
        return self.titles

    def shapley(self, table: Table) -> Shapley | None:
        return None if self.majority else blended([each.shapley(table) for each in self.members])

    def ballot(self, place: int, answers: Floats) -> Floats:
        if not self.majority:
            return answers
        ballots = _TIE_BREAK * answers
        ballots[np.arange(len(answers)), answers.argmax(axis=1)] += 1
        return ballots

    def explain_row(self, row: Table, table: Table) -> Report:
        if not self.majority:
            return super().explain_row(row, table)
        answers, result, y = self.answers_for(row), self.predict(row)[0], self.target.y
        best = int(result.argmax())
        share = Fraction(int((answers.argmax(axis=1) == best).sum()), len(answers))
        return (
            Text("Each member names one class, and {label} wins.", label=y.labels[best]),
            Formula("P(", y.labels[best], ") = ", share, " = ", round(result[best], 6)),
            answers_grid(y, self.titles, answers, result.round(6)),
        )

    def views(self, table: Table) -> tuple[View, ...]:
        explain = about(
            Text(
                "A vote gains where the members disagree, because their mistakes can then cancel. "
                "These are training rows, on which a member that memorises looks best: compare "
                "the members by running each alone."
            )
        )
        build = partial(self._agreement, table)
        return View("agreement", Text("Agreement"), build, explain=explain), self.member_view(table)

    def polled(self, rows: Table, count: int) -> Steps[list[Floats]]:
        """The answers of the first `count` members."""
        answers = []
        for member, turn in zip(self.members, WHOLE.split(count), strict=False):
            answers.append((yield from turn.quietly(member.predicting(rows))))
        return answers

    def _agreement(self, table: Table) -> Steps[Report]:
        places = scored_rows(table)
        rows = table.take(places)
        answers = yield from self.polled(rows, len(self.members))
        errors = [error_of(rows.y, rows.weights, a) for a in (*answers, self.combined(answers))]
        names = (*self.titles, Text("Together"))
        chart = errors_chart(Text("Error on the training rows"), rows.y, names, errors)
        if rows.y.labelled:
            title = Text("Share of rows on which two members differ")
            said = [rows.y.changed(values=each.argmax(axis=1)) for each in answers]
        else:
            title = Text("Root mean squared difference between two members")
            said = [rows.y.changed(values=each[:, 0]) for each in answers]
        apart = np.array(
            [[error_of(own, rows.weights, other) for other in answers] for own in said]
        )
        numbers = [str(number) for number in range(1, len(answers) + 1)]
        grid = Grid(title, numbers, apart, self.titles, shade=0.6 * apart / (apart.max() or 1))
        return Beside((chart, grid)), *sample_caption(places)


def _explain_member(model: Voters, table: Table, place: int) -> Report:
    places = scored_rows(table)
    rows = table.take(places)
    errors = [error_of(rows.y, rows.weights, a) for a in finish(model.polled(rows, place + 1))]
    error, total = errors[-1], float(rows.weights.sum())
    mean = Fraction(error * total, total) if rows.y.labelled else None
    working = mean or Root(Fraction(error**2 * total, total))
    return (
        Text("{member} learns from all the training rows, by itself.", member=model.titles[place]),
        Formula(error_title(rows.y), " = ", working, " = ", error),
        errors_chart(Text("Error on the training rows"), rows.y, model.titles[: place + 1], errors),
        *sample_caption(places),
    )
