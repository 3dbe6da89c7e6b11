"""Stacked generalisation (Wolpert, 1992), on the folds that WEKA uses.

Unlike in WEKA, the combiner sees the members' answers without their smoothing. That depends on the
number of training rows, so it differs between the folds and the final fit, and a combiner with
little penalty would build on the difference.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.catalog import method_setting
from algorithms.compute import pool
from algorithms.compute.pacing import taken
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Step, Steps, aside, stages
from algorithms.contract.views import View
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.meta.committee import Committee, about, answers_grid, error_of, target_of
from algorithms.methods.meta.inner_views import main_picture
from algorithms.methods.meta.pictures import errors_chart
from algorithms.methods.meta.wrapper import Wrapper, named_notices, numbered
from algorithms.pipeline.folds import Fold, cross_folds
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.formula import Formula

MOST_COMBINED_COLUMNS = 1000
_LISTED_ROWS, _LISTED_COLUMNS = 50, 24

VALIDATING, COMBINING, REFITTING = stages(
    {
        N_("Testing the members on folds"): 9,
        N_("Fitting the combiner"): 1,
        N_("Fitting the members"): 1,
    }
)


class Stacking(Wrapper):
    kind = "stacking"
    title = N_("Stacking")
    about = N_(
        "Cross-validates several learners, and then trains one more, the combiner, to predict "
        "the target from their answers."
    )
    suits = N_("Joining learners of unequal skill, when there are a few hundred rows or more.")
    source = "Wolpert (1992), Stacked generalization"
    order = 43
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.meta.Stacking",
            weka.Value("X", "folds"),
            weka.Inner("M", "combiner", "ZeroR"),
            weka.Value("S", "seed"),
            weka.Inner("B", "members", "ZeroR"),
        ),
    )

    members: tuple[Learner, ...] = method_setting(("c45", "naive-bayes", "knn"), N_("Members"))
    combiner: Learner = method_setting(
        "logistic", N_("Combiner"), help=N_("It learns from the members' answers alone.")
    )
    folds: int = setting(10, N_("Inner folds"), advanced=True, ge=2, le=100)
    seed: int = seed_setting()

    def readers(self) -> tuple[Learner, ...]:
        return self.members

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if found := super().objections(table):
            return found
        width = len(self.members) * max(len(table.y.labels), 1)
        if width > MOST_COMBINED_COLUMNS:
            reason = Text(
                "The combiner would get {count} columns, one for each member and class, past the "
                "limit of {limit}.",
                count=width,
                limit=MOST_COMBINED_COLUMNS,
            )
            return (Objection(reason),)
        rows = table.take(np.flatnonzero(~np.isnan(table.y.values[:100_000]))[:100])
        trial = answer_table(rows, self.members, np.zeros((rows.rows, width)))
        return self.combiner.objections(trial) if rows.rows else ()

    def fit(self, table: Table) -> Steps[Stack]:
        rows, titles = learnable_rows(table), numbered(self.members)
        folds = yield from aside(cross_folds(rows, self.folds, self.seed, self.fold_groups(rows)))
        if not folds or not len(folds[0].train()):
            raise Problem("There is too little data to hold any out for the combiner.")
        answers = np.full((rows.rows, len(self.members) * max(len(rows.y.labels), 1)), np.nan)
        yield from VALIDATING.quietly(pool.together([self._fold(rows, f, answers) for f in folds]))
        everything = answer_table(rows, self.members, answers)
        for place, fold in enumerate(folds):
            yield VALIDATING.step(
                partial(_explain_fold, everything, fold, place, len(self.members))
            )

        held_out = everything.take(~np.isnan(answers[:, 0]))  # the earliest rows are never tested
        combiner = yield from COMBINING.quietly(self.combiner.fit(held_out))
        yield COMBINING.step(
            partial(_explain_combiner, held_out, titles), partial(self.combiner.fit, held_out)
        )
        members = yield from REFITTING.quietly(pool.together([m.fit(table) for m in self.members]))
        # Its inputs add up to one and often part the classes, which is no cause for concern.
        remarks = named_notices([Text("Combiner")], [combiner])
        model = Stack(
            target=target_of(table),
            members=tuple(member.unsmoothed() for member in members),
            titles=titles,
            combiner=combiner,
            held_out=held_out,
            notices=(
                *named_notices(titles, members),
                *(Remark(remark.template, **remark.values) for remark in remarks),
            ),
        )
        yield REFITTING.step(partial(model.example, table))
        return model

    def _fold(self, rows: Table, fold: Fold, answers: Floats) -> Steps[None]:
        yield Step()
        places, width = fold.test(), answers.shape[1] // len(self.members)
        train, test = (yield from aside(taken(rows, fold.train()))), rows.take(places)
        for place, turn in enumerate(WHOLE.split(len(self.members))):
            model = yield from turn.quietly(self.members[place].fit(train))
            own = yield from aside(model.unsmoothed().predicting(test))
            answers[places, place * width : (place + 1) * width] = own


def answer_table(rows: Table, members: Sequence[Learner], answers: Floats) -> Table:
    """The combiner's table: a column for each member and class, then the target."""
    target = rows.with_columns([rows.y])
    names = [
        target.free_name(f"{number}. {member.kind}{label}")
        for number, member in enumerate(members, 1)
        for label in [f": {label}" for label in rows.y.labels] or [""]
    ]
    columns = [Column(name, values) for name, values in zip(names, answers.T, strict=True)]
    return rows.with_columns([*columns, rows.y])


class Stack(Committee):
    """`held_out` is what the combiner learned from: the members' answers for unseen rows."""

    kind = "stack"
    titles: tuple[Text, ...]
    combiner: Predictor
    held_out: Table

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        width = len(self.members) * max(len(self.target.y.labels), 1)
        if len(self.held_out.inputs) != width or len(self.titles) != len(self.members):
            raise ValueError("columns")
        return self

    def names(self) -> Sequence[Text]:
        return self.titles

    def predict(self, table: Table) -> Floats:
        return self.combiner.predict(self._inputs([m.predict(table) for m in self.members]))

    def polling(self, asked: Sequence[Steps[Floats]]) -> Steps[Floats]:
        answers = []
        for member, turn in zip(asked, WHOLE.split(len(asked)), strict=True):
            answers.append((yield from turn.quietly(member)))
        return (yield from aside(self.combiner.predicting(self._inputs(answers))))

    def size(self) -> int | None:
        members, own = super().size(), self.combiner.size()
        return None if members is None or own is None else members + own

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "combiner": self.combiner.facts()}

    def explain_row(self, row: Table, table: Table) -> Report:
        answers = self.answers_for(row)
        return (
            Text("The members answer first. Their answers are the combiner's inputs."),
            answers_grid(self.target.y, self.titles, answers),
            *self.combiner.explain_row(self._inputs(list(answers[:, None])), self.held_out),
        )

    def views(self, table: Table) -> tuple[View, ...]:
        def build() -> Report:
            return _explain_combiner(self.held_out, self.titles)[2:]

        explain = about(
            Text(
                "The combiner learns from answers that the members gave for rows they had not "
                "seen. Answers for their own training rows would teach it to trust whichever "
                "member memorises most."
            )
        )
        picture = partial(main_picture, self.combiner, self.held_out)
        return (
            View("stack", Text("Stack"), build, explain=explain),
            View("combiner", Text("Combiner"), picture, explain=explain),
            self.member_view(table),
        )

    def _inputs(self, answers: Sequence[Floats]) -> Table:
        values = np.hstack(answers).T
        unknown = self.held_out.y.changed(values=np.full(values.shape[1], np.nan))
        columns = [c.changed(values=v) for c, v in zip(self.held_out.inputs, values, strict=True)]
        return Table.of([*columns, unknown], unknown.name)


def _answers_listed(title: Text, rows: Table) -> Grid:
    shown, columns = (
        rows.take(spread_sample(rows.rows, _LISTED_ROWS)),
        rows.inputs[:_LISTED_COLUMNS],
    )
    names, y = [column.name for column in columns], shown.y
    answers = shown.matrix(names)
    cells: list[list[Cell]] = [
        [y.show(truth) if y.labelled else truth, *line]
        for truth, line in zip(y.values.tolist(), answers.tolist(), strict=True)
    ]
    grid = Grid(title, [y.name, *names], cells, [str(row) for row in shown.ids])
    if y.labelled:
        grid = replace(grid, shade=np.column_stack([np.zeros(shown.rows), 0.6 * answers]))
    if shown.rows < rows.rows or len(columns) < len(rows.inputs):
        caption = Text(
            "Shown are {rows} of the rows and {columns} of the answers.",
            rows=shown.rows,
            columns=len(columns),
        )
        grid = replace(grid, caption=caption)
    return grid


def _explain_fold(everything: Table, fold: Fold, place: int, members: int) -> Report:
    rows, width = everything.take(np.sort(fold.test())), len(everything.inputs)
    return (
        Text(
            "Fold {number}: each member learns from {taught} rows and answers for {held} that it "
            "has not seen. The answers become rows of the combiner's table.",
            number=place + 1,
            taught=len(fold.train()),
            held=rows.rows,
        ),
        Formula(Text("columns"), " = ", members, " × ", width // members, " = ", width),
        _answers_listed(Text("The members' answers in fold {number}", number=place + 1), rows),
    )


def _explain_combiner(held_out: Table, titles: Sequence[Text]) -> Report:
    names = [column.name for column in held_out.inputs]
    answers = np.hsplit(held_out.matrix(names), len(titles))
    errors = [error_of(held_out.y, held_out.weights, each) for each in answers]
    return (
        Text(
            "The combiner learns to predict {target} from the members' answers. Afterwards the "
            "members are fitted once more, on all the rows.",
            target=held_out.y.name,
        ),
        Formula(
            Text("cells"),
            " = ",
            held_out.rows,
            " × ",
            len(names),
            " = ",
            answers[0].size * len(titles),
        ),
        errors_chart(
            Text("Each member's error on rows it had not seen"), held_out.y, titles, errors
        ),
        _answers_listed(Text("The combiner's table"), held_out),
    )
