"""The search in words and pictures."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from algorithms.contract.methods import Learner
from algorithms.core.text import Label, Text
from algorithms.methods.meta.tuning.choosing import Standings
from algorithms.report.blocks import Cell, Format, Grid, Offer, Reply, Report
from algorithms.report.formula import Formula, Fraction


def own_settings(learner: Learner) -> dict[str, Any]:
    """Those that differ from the method's defaults."""
    fields = type(learner).model_fields
    return {
        name: value
        for name, value in learner.field_values().items()
        if name != "seed" and value != fields[name].default
    }


def typed(learner: Learner) -> str:
    return ", ".join(f"{name}={value}" for name, value in own_settings(learner).items())


def named(learner: Learner) -> Text:
    if not (settings := typed(learner)):
        return Text(learner.title)
    return Text("{method} ({settings})", method=Text(learner.title), settings=settings)


def board(found: Standings, classifies: bool, *, settled: bool = True) -> Grid:
    """The candidates by their loss. Until the search is `settled`, the latest one stands out."""
    order = np.argsort(found.losses, kind="stable").tolist()
    blended = len(found.chosen) > 1
    heads: list[Label] = [Text("Inner loss")]
    heads += [Text("Inner accuracy") if classifies else Text("Inner RMSE")]
    heads += [Text("Share of the blend")] * blended + [Text("Settings")]
    cells: list[list[Cell]] = [
        [
            float(found.losses[place]),
            float(found.scores[place]),
            *[float(found.shares[place]) or None] * blended,
            typed(found.tried[place]),
        ]
        for place in order
    ]
    rows: list[Label] = [Text(found.tried[place].title) for place in order]
    marked = [found.shares[n] > 0 if settled else n == len(order) - 1 for n in order]
    if blended:
        cells.insert(0, [found.loss, found.score, None, ""])
        rows.insert(0, Text("Blend"))
        marked = [True, *[False] * len(order)]
    formats: dict[int, Format] = {0: 4, 1: "percent"} if classifies else {}
    return Grid(
        Text("Leaderboard"),
        heads,
        cells,
        rows,
        strong=np.repeat(np.array(marked)[:, None], len(heads), axis=1),
        on_cell=partial(_clicked, found, [None] * blended + order) if settled else None,
        caption=Text(
            "These figures chose the winner, so they flatter it. They are not the model's score."
        ),
        formats=formats | ({2: "percent"} if blended else {}),
    )


def verdict(found: Standings) -> tuple[Text, Text]:
    """What won, and the simplest model that is nearly as good."""
    members, simplest = [found.tried[place] for place in found.chosen], found.tried[found.simplest]
    count = len(found.tried)
    if len(members) == 1:
        won = Text(
            "Of {count} candidates, {method} did best.", count=count, method=named(members[0])
        )
    else:
        won = Text(
            "Of {count} candidates, a blend of {members} did best.",
            count=count,
            members=len(members),
        )
    if found.chosen == [found.simplest]:
        return won, Text("No simpler model comes near it.")
    if found.losses[found.simplest] - found.loss > found.margin:
        said = Text(
            "No single model is nearly as good. The nearest is {method}.", method=named(simplest)
        )
        return won, said
    return won, Text(
        "The simplest model that is nearly as good is {method}.", method=named(simplest)
    )


def result(found: Standings, classifies: bool) -> Report:
    offer = Offer(Text("Run the simplest model"), lambda: Reply(run=found.tried[found.simplest]))
    return *verdict(found), board(found, classifies), offer


def about(found: Standings) -> Report:
    own = float(found.losses[found.simplest])
    return (
        Text(
            "The loss is the mean squared error of the probabilities, or of the numbers, on inner "
            "folds of the training rows. A model is nearly as good if its loss exceeds the "
            "winner's by no more than a margin: two standard errors of the difference, or 2% of "
            "the winner's loss if that is more."
        ),
        Formula(Text("difference"), " = ", own, " − ", found.loss, " = ", own - found.loss),
        Formula(Text("allowed difference"), " = ", found.margin),
    )


def explain_trial(found: Standings, classifies: bool, tuning: bool) -> Report:
    method, loss = named(found.tried[-1]), float(found.losses[-1])
    if tuning:
        sentence = Text("A promising family gets other settings: {method}.", method=method)
    else:
        sentence = Text("Try {method} on inner folds of the training rows.", method=method)
    mean = Fraction(loss * found.weight, found.weight)
    working = Fraction(Text("sum of squared errors"), Text("Rows")), " = ", mean, " = ", loss
    return (
        sentence,
        Formula(Text("Inner loss"), " = ", *working),
        board(found, classifies, settled=False),
    )


def explain_choice(found: Standings, classifies: bool) -> Report:
    return *verdict(found), *about(found), board(found, classifies)


def _clicked(found: Standings, places: list[int | None], row: int, _: int) -> Reply:
    if (place := places[row]) is None:
        said = Text("A blend is a weighted mean of models whose mistakes partly cancel.")
        return Reply(explain=(said,))
    learner = found.tried[place]
    offer = Offer(Text("Run this model"), lambda: Reply(run=learner))
    return Reply(explain=(named(learner), Text(learner.about), offer))
