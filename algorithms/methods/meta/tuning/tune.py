"""Grid search inside the training rows, so that the outer test is nested (Stone, 1974)."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.catalog import method_setting
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Shapley
from algorithms.contract.steps import Steps, stages
from algorithms.contract.views import View
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.meta.tuning import grids
from algorithms.methods.meta.tuning.trials import Bench, Trial
from algorithms.methods.meta.wrapper import Wrapper
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.chart import Axis, Chart, Points
from algorithms.report.formula import Formula, Fraction, Root

SEARCHING, FITTING = stages({N_("Trying settings"): 20, N_("Fitting the model"): 1})


class Tune(Wrapper):
    kind = "tune"
    title = N_("Tuned settings")
    about = N_(
        "Tries another learner's settings by cross-validation inside the training rows, and "
        "keeps the best. Its score comes from rows that the search never saw."
    )
    suits = N_("Choosing a setting, such as k or a tree's size, without flattering the score.")
    source = "Stone (1974), Cross-validatory choice and assessment of statistical predictions"
    order = 91
    regresses = True

    base: Learner = method_setting("c45", N_("Base learner"))
    grid: str = setting(
        "",
        N_("Settings to try"),
        help=N_("Such as confidence=0.1,0.25; min_leaf=2,5,10. Leave it empty for the usual ones."),
    )
    folds: int = setting(5, N_("Inner folds"), advanced=True, ge=2, le=100)
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Tuned]:
        grid = self.searched()
        candidates = grids.candidates(self.base, grid)
        bench = yield from Bench.of(self.base, table, self.folds, self.seed)
        trials: list[Trial] = []
        refusals: list[Problem] = []
        for candidate, turn in zip(candidates, SEARCHING.split(len(candidates)), strict=True):
            if not bench.folds:
                break
            trial = yield from turn.quietly(bench.tried(candidate))
            if isinstance(trial, Problem):
                refusals.append(trial)
                continue
            trials.append(trial)
            yield turn.step(partial(_explain_trial, bench, tuple(grid), tuple(trials)))
        if refusals and not trials:
            raise refusals[0]
        best = _best(trials, table.y.labelled).learner if trials else self.base
        model = yield from FITTING.run(best.fit(table))
        return Tuned(
            chosen=best,
            model=model,
            searched=tuple(grid),
            tried=tuple(trial.learner for trial in trials),
            scores=np.array([trial.score for trial in trials]),
            notices=model.notices,
        )

    def searched(self) -> grids.Grid:
        return grids.parsed(self.grid) if self.grid.strip() else grids.usual(self.base)

    def objections(self, table: Table) -> tuple[Objection, ...]:
        try:
            first = grids.candidates(self.base, self.searched())[0]
        except Problem as problem:
            return (Objection(problem.text),)
        return super().objections(table) or first.objections(table)


def _best(trials: list[Trial], classifies: bool) -> Trial:
    return min(trials, key=lambda trial: (-trial.score if classifies else 0, trial.loss))


class Tuned(Predictor):
    """`scores` are the inner accuracies or RMSEs of the learners that were `tried`."""

    kind = "tuned-model"
    chosen: Learner
    model: Predictor
    searched: tuple[str, ...]
    tried: tuple[Learner, ...]
    scores: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.scores.shape != (len(self.tried),):
            raise ValueError("shapes")
        return self

    def predict(self, table: Table) -> Floats:
        return self.model.predict(table)

    def predicting(self, table: Table) -> Steps[Floats]:
        return self.model.predicting(table)

    def explain_row(self, row: Table, table: Table) -> Report:
        return self.model.explain_row(row, table)

    def shapley(self, table: Table) -> Shapley | None:
        return self.model.shapley(table)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.model.used(table)

    def notices_for(self, rows: Table) -> tuple[Text, ...]:
        return self.model.notices_for(rows)

    def size(self) -> int | None:
        return self.model.size()

    def headline(self) -> Text:
        return Text("{settings}", settings=_typed(self.chosen, self.searched))

    def facts(self) -> dict[str, Any]:
        def settings(learner: Learner) -> dict[str, Any]:
            return {path: _plain(learner.at(path)) for path in self.searched}

        tried = zip(self.tried, self.scores, strict=True)
        return self.model.facts() | {
            "chosen": settings(self.chosen),
            "tried": [{"settings": settings(each), "score": score} for each, score in tried],
        }

    def views(self, table: Table) -> tuple[View, ...]:
        own = View("search", Text("Search"), partial(self._search, table.y.labelled))
        return own, *(view for view in self.model.views(table) if view.key != own.key)

    def _search(self, classifies: bool) -> Report:
        chosen = _typed(self.chosen, self.searched)
        if not self.tried or not self.searched:
            return (Text("There was nothing to choose between, so the settings stay as given."),)
        sentence = Text(
            "Of {count} candidates, {settings} did best on the inner folds. These scores only "
            "serve to choose; the fair score is in the summary.",
            count=len(self.tried),
            settings=chosen,
        )
        best = np.array([_typed(each, self.searched) == chosen for each in self.tried])
        cells: list[list[Cell]] = [
            [*(str(_plain(each.at(path))) for path in self.searched), float(score)]
            for each, score in zip(self.tried, self.scores, strict=True)
        ]
        titles = [*map(self.chosen.setting_title, self.searched), _measure(classifies)]
        grid = Grid("", titles, cells, strong=np.repeat(best[:, None], len(titles), axis=1))
        return sentence, _chart(self.tried, self.searched, self.scores, best, classifies), grid


def _explain_trial(bench: Bench, searched: tuple[str, ...], trials: tuple[Trial, ...]) -> Report:
    trial, classifies = trials[-1], bench.truth.y.labelled
    total, best = float(bench.truth.weights.sum()), _best(list(trials), classifies)
    sentence = Text(
        "Try {settings} on {folds} inner folds of the training rows.",
        settings=_typed(trial.learner, searched),
        folds=len(bench.folds),
    )
    share = Fraction(round(trial.score * total, 9), total)
    working = share if classifies else Root(Fraction(trial.loss * total, total))
    chart = _chart(
        tuple(each.learner for each in trials),
        searched,
        np.array([each.score for each in trials]),
        np.array([each is best for each in trials]),
        classifies,
    )
    return sentence, Formula(_measure(classifies), " = ", working, " = ", trial.score), chart


def _chart(
    tried: tuple[Learner, ...], searched: tuple[str, ...], scores: Floats, best: Any, classes: bool
) -> Chart:
    names = [", ".join(_typed(each, searched)) for each in tried]
    places = np.arange(float(len(tried)))
    return Chart(
        Text("The inner score of each candidate"),
        Axis(_measure(classes)),
        Axis("", names, (-0.6, len(names) - 0.4), reverse=True),
        (
            Points(scores, places),
            Points(scores[best], places[best], name=Text("best"), style="ring"),
        ),
    )


def _measure(classifies: bool) -> Text:
    return Text("Accuracy") if classifies else Text("RMSE")


def _typed(learner: Learner, searched: tuple[str, ...]) -> list[str]:
    return [f"{path}={_plain(learner.at(path))}" for path in searched]


def _plain(value: Any) -> Any:
    return getattr(value, "kind", value)
