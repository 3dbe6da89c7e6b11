"""AdaBoost.M1 (Freund and Schapire, 1996). As in WEKA, the weights keep their first total."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.catalog import method_setting
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Remark, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.meta.adaboost import replay
from algorithms.methods.meta.adaboost.model import Boosted
from algorithms.methods.meta.adaboost.rounds import Round
from algorithms.methods.meta.committee import target_of
from algorithms.methods.meta.wrapper import MOST_MODELS, Wrapper, common_notices

(BOOSTING,) = stages({N_("Boosting"): 1})


class AdaBoost(Wrapper):
    kind = "adaboost"
    title = N_("AdaBoost")
    about = N_(
        "Fits one learner round after round, each time with more weight on the rows that the "
        "last model got wrong. The models then vote, and the more accurate ones count for more."
    )
    suits = N_("Making a strong classifier from a weak one, on data with few wrong labels.")
    source = "Freund and Schapire (1996), Experiments with a new boosting algorithm"
    order = 41
    reshuffles = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.meta.AdaBoostM1",
            weka.Fixed("P", "100"),
            weka.Value("S", "seed"),
            weka.Value("I", "rounds"),
            weka.Inner("W", "base", "DecisionStump", trailing=True),
        ),
    )

    rounds: int = setting(10, N_("Rounds"), ge=1, le=MOST_MODELS)
    base: Learner = method_setting("stump", N_("Base learner"))
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Boosted]:
        table, seeds = learnable_rows(table), Shuffler(self.seed)
        weighted, members, errors = table, [], []
        for number, turn in enumerate(BOOSTING.split(self.rounds), 1):
            learner = self.base.seeded(seeds.seed(), overrule=True)
            member = yield from turn.quietly(learner.fit(weighted))
            now = Round.of(number, weighted, (yield from aside(member.predicting(table))))
            yield turn.step(
                partial(replay.judging, now),
                partial(learner.fit, weighted),
                ask=partial(replay.ask_error, now),
            )
            if now.useful or number == 1:
                members.append(member)
                errors.append(now.error)
            if not now.useful:
                break
            weighted = replace(table, weights=now.next_weights())
            yield turn.step(
                partial(replay.reweighting, now), ask=partial(replay.ask_weights, now), live=True
            )
        model = Boosted(
            target=target_of(table),
            members=tuple(members),
            errors=np.array(errors),
            notices=(*common_notices(members), *_ending(now)),
        )
        yield BOOSTING.step(partial(model.example, table))
        return model


def _ending(last: Round) -> tuple[Text, ...]:
    if last.useful:
        return ()
    if last.number > 2:
        return (Remark("Boosting stopped by itself in round {number}.", number=last.number),)
    if last.error < 0.25:
        return (
            Text(
                "The base learner made no mistake in round {number}, so the result is a single "
                "model. Boosting needs a simpler base learner.",
                number=last.number,
            ),
        )
    return (
        Text(
            "The base learner got half of the weight wrong, or more, in round {number}, so the "
            "result is a single model. Boosting needs a stronger base learner, such as C4.5.",
            number=last.number,
        ),
    )
