"""Bagging (Breiman, 1996). The samples and the members' seeds are drawn as WEKA draws them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.catalog import method_setting
from algorithms.compute import pool
from algorithms.compute.pacing import taken
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Shapley, blended
from algorithms.contract.steps import WHOLE, Step, Steps, stages
from algorithms.contract.views import View
from algorithms.core.record import Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.meta.committee import (
    Committee,
    about,
    error_of,
    error_title,
    sample_caption,
    scored_rows,
    target_of,
)
from algorithms.methods.meta.pictures import row_scatter
from algorithms.methods.meta.wrapper import MOST_MODELS, Wrapper, common_notices
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Sup

(FITTING,) = stages({N_("Fitting the members"): 1})


class Bagging(Wrapper):
    kind = "bagging"
    title = N_("Bagging")
    about = N_(
        "Fits one learner many times, each time on rows drawn at random with replacement, and "
        "averages the answers."
    )
    suits = N_("Steadying a learner that small changes in the data throw about, such as a tree.")
    source = "Breiman (1996), Bagging predictors"
    order = 40
    regresses = True
    reshuffles = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.meta.Bagging",
            weka.Value("P", "percent"),
            weka.Value("S", "seed"),
            weka.Value("I", "count"),
            weka.Flag("O"),
            weka.Flag("print"),
            weka.Inner("W", "base", "REPTree", trailing=True),
        ),
    )

    count: int = setting(10, N_("Members"), ge=1, le=MOST_MODELS)
    base: Learner = method_setting("rep-tree", N_("Base learner"))
    percent: int = setting(
        100,
        N_("Sample size (%)"),
        help=N_("How many rows each member draws, as a percentage of the training rows."),
        advanced=True,
        ge=1,
        le=100,
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Bag]:
        learnable_rows(table.with_columns([table.y]))
        seeds = Shuffler(self.seed)
        learners = [self.base.seeded(seeds.seed(), overrule=True) for _ in range(self.count)]
        jobs = [self._member(learner, table, place) for place, learner in enumerate(learners)]
        members = tuple((yield from FITTING.quietly(pool.together(jobs))))
        model = Bag(
            target=target_of(table),
            members=members,
            percent=self.percent,
            seed=self.seed,
            notices=common_notices(members),
        )
        for place, learner in enumerate(learners):
            yield FITTING.step(
                partial(_explain_sample, model, table, place),
                partial(self._member, learner, table, place),
            )
        yield FITTING.step(partial(model.example, table))
        return model

    def _member(self, learner: Learner, table: Table, place: int) -> Steps[Predictor]:
        yield Step()
        sample = yield from taken(table, bootstrap(table, self.percent, self.seed + place))
        return (yield from learner.fit(sample))


def bootstrap(table: Table, percent: int, seed: int) -> Ints:
    """The places of the rows drawn, in the order drawn. It draws again if none can be learned
    from, which only happens to a handful of rows."""
    random, count = Shuffler(seed), max(table.rows * percent // 100, 1)
    while True:
        drawn = (table.rows * random.fractions(count)).astype(np.int64)
        if (~np.isnan(table.y.values[drawn]) & (table.weights[drawn] > 0)).any():
            return drawn


class Bag(Committee):
    kind = "bag"
    percent: int
    seed: int

    def shapley(self, table: Table) -> Shapley | None:
        return blended([member.shapley(table) for member in self.members])

    def drawn(self, table: Table, place: int) -> Ints:
        learnable_rows(table.with_columns([table.y]))
        return bootstrap(table, self.percent, self.seed + place)

    def taught(self, table: Table, place: int) -> Steps[Table]:
        yield Step()
        return table.take(self.drawn(table, place))

    def views(self, table: Table) -> tuple[View, ...]:
        if table.units is not None:  # a bag parts subjects and neighbours, so its error flatters
            return (self.member_view(table),)
        explain = about(
            Text(
                "Each member leaves some rows out of its sample: they are out of its bag. Every "
                "row is predicted here only by the members that never saw it, so the line is an "
                "honest error without a test set. The dots are the members, each alone."
            )
        )
        curve = View("out-of-bag", Text("Out of bag"), partial(self._curve, table), explain=explain)
        return curve, self.member_view(table)

    def _curve(self, table: Table) -> Steps[Report]:
        places = scored_rows(table)
        rows = table.take(places)
        total, voters = np.zeros((rows.rows, max(len(rows.y.labels), 1))), np.zeros(rows.rows)
        alone, together = np.empty((2, len(self.members)))
        for place, turn in enumerate(WHOLE.split(len(self.members))):
            unseen = np.bincount(self.drawn(table, place), minlength=table.rows)[places] == 0
            answers = yield from turn.quietly(self.members[place].predicting(rows))
            total[unseen] += answers[unseen]
            voters += unseen
            alone[place] = error_of(rows.y, rows.weights * unseen, answers)
            means = total / np.maximum(voters, 1)[:, None]
            together[place] = error_of(rows.y, rows.weights * (voters > 0), means)
        numbers = np.arange(1.0, len(self.members) + 1)
        layers = (
            Points(numbers, alone, groups=-1, name=Text("each member alone")),
            Line(numbers, together, 0, Text("the members so far"), markers=len(numbers) <= 30),
        )
        x, y = Axis(Text("Members"), whole=True), Axis(error_title(rows.y))
        return Chart(Text("Error on rows left out"), x, y, layers), *sample_caption(places)


def _explain_sample(model: Bag, table: Table, place: int) -> Report:
    drawn = model.drawn(table, place)
    times = np.bincount(drawn, minlength=table.rows)
    left_out = int((times == 0).sum())
    sentence = Text(
        "Member {number} learns from {draws} rows drawn with replacement. Some are drawn several "
        "times, and {left_out} not at all.",
        number=place + 1,
        draws=len(drawn),
        left_out=left_out,
    )
    chance = Sup(("(1 − ", Fraction(1, table.rows), ")"), len(drawn))
    formula = Formula(
        *(Text("left out"), " = ", Fraction(left_out, table.rows), " = ", left_out / table.rows),
        *("  ", Text("expected"), " = ", chance, " = ", (1 - 1 / table.rows) ** len(drawn)),
    )
    title = Text("The sample of member {number}", number=place + 1)
    chart = row_scatter(title, table, times.astype(np.float64))
    caption = Text("A point's area shows how often its row was drawn. Crosses were left out.")
    return sentence, formula, replace(chart, caption=caption)
