"""Try the families, tune the promising ones, and blend them where that helps.

The search sees only the table that it is given, so any outer test scores the whole of it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Stage, Steps, stages
from algorithms.core.record import seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.methods.meta.committee import target_of
from algorithms.methods.meta.tuning import families, leaderboard
from algorithms.methods.meta.tuning.choosing import Standings, standings
from algorithms.methods.meta.tuning.families import BUDGETS, Effort
from algorithms.methods.meta.tuning.trials import SEARCHED_ROWS, Bench, Trial
from algorithms.methods.meta.tuning.winner import Winner
from algorithms.methods.meta.wrapper import named_notices

TRYING, TUNING, FITTING = stages(
    {N_("Trying the families"): 3, N_("Trying settings"): 3, N_("Fitting the model"): 2}
)


class BestModel(Learner):
    kind = "best-model"
    title = N_("Best model")
    about = N_(
        "Tries the families of methods, tunes the promising ones and blends them where that "
        "helps. It also names the simplest model that is nearly as good. Its score comes from "
        "rows that the search never saw."
    )
    suits = N_("The most accurate model in one click, when you can wait a little.")
    source = "Caruana and others, Ensemble selection from libraries of models (2004)"
    order = 90
    regresses = True
    kept_on_stop = True

    effort: Effort = setting(
        "normal",
        N_("Effort"),
        help=N_("Quick tunes nothing. Thorough tries many more settings, on more rows."),
        choices={"quick": N_("Quick"), "normal": N_("Normal"), "thorough": N_("Thorough")},
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Winner]:
        budget = BUDGETS[self.effort]
        finite = table.take(np.isfinite(table.y.values))
        bench = yield from Bench.of(self, finite, budget.folds, self.seed, budget.tested)
        if not bench.folds:
            raise Problem("There are too few rows to compare models on.")
        search, entrants = _Search(bench), families.suited(table, self.effort, self.seed)
        opening = [
            each for family, first in entrants for each in family.opening(first, self.effort)
        ]
        yield from search.trying(opening, TRYING)
        if not search.trials:
            raise search.refusals[0]

        losses = {trial.learner: trial.loss for trial in search.trials}
        further = [
            (losses[first], more)
            for family, first in entrants
            if first in losses and (more := family.further(first, budget.variants))
        ]
        promising = sorted(further, key=lambda pair: pair[0])[: budget.tuned]
        yield from search.trying([learner for _, more in promising for learner in more], TUNING)

        found = standings(bench, search.trials, blend=True)
        chosen = [found.tried[place] for place in found.chosen]
        members = yield from FITTING.quietly(pool.together([each.fit(table) for each in chosen]))
        names = [Text(learner.title) for learner in chosen]
        model = Winner(
            target=target_of(table),
            members=tuple(members),
            standings=found,
            notices=(*_notices(found, finite), *dict.fromkeys(named_notices(names, members))),
        )
        explain = partial(leaderboard.explain_choice, found, table.y.labelled)
        yield FITTING.step(explain, live=True, so_far=lambda: model)
        return model


@dataclass
class _Search:
    """Only the leading trial keeps a model, which is what Stop gives."""

    bench: Bench
    trials: list[Trial] = field(default_factory=list)
    refusals: list[Problem] = field(default_factory=list)

    def trying(self, learners: list[Learner], stage: Stage) -> Steps[None]:
        for learner, turn in zip(learners, stage.split(len(learners)), strict=True):
            trial = yield from turn.quietly(self.bench.tried(learner, keep=True))
            if isinstance(trial, Problem) or not math.isfinite(trial.loss):
                too_large = Problem("The errors are too large to compare. Rescale the target.")
                self.refusals.append(trial if isinstance(trial, Problem) else too_large)
                continue
            leader = min([*self.trials, trial], key=lambda each: each.loss)
            self.trials = [
                each if each is leader else replace(each, model=None)
                for each in (*self.trials, trial)
            ]
            found = standings(self.bench, self.trials, blend=False)
            classifies = self.bench.truth.y.labelled
            explain = partial(leaderboard.explain_trial, found, classifies, stage is TUNING)
            yield turn.step(explain, live=True, so_far=partial(self._so_far, found, leader))

    def _so_far(self, found: Standings, leader: Trial) -> Winner:
        assert leader.model is not None
        table, (train, _) = self.bench.table, self.bench.folds[0]
        said = Text(
            "The best model so far is kept as it stood in the search, where it learned from "
            "{count:row|rows}.",
            count=len(train),
        )
        return Winner(
            target=target_of(table),
            members=(leader.model,),
            standings=found,
            learned=table.ids[train],
            notices=(said, *leader.model.notices),
        )


def _notices(found: Standings, table: Table) -> list[Text]:
    notices: list[Text] = []
    if families.complexity(found.tried[found.simplest]) == 0:
        notices.append(Text("No model did clearly better than a guess that ignores the inputs."))
    if table.rows > SEARCHED_ROWS:
        notices.append(
            Remark(
                "The candidates were compared on a sample of {count} rows. The winner then "
                "learned from the whole table.",
                count=SEARCHED_ROWS,
            )
        )
    return notices
