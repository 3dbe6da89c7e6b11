"""A search among subsets, round by round."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.text import Text, format_number
from algorithms.filters.selection.best_first import Round, Subset
from algorithms.report.blocks import Beside, Cell, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart, Guide, Labels, Line
from algorithms.report.formula import Formula, Fraction, Part, Root, Sub, joined

Merit: TypeAlias = Literal["cfs", "error-rate", "squared-error"]


@dataclass(frozen=True)
class Narrator:
    """`names` are those of all the inputs."""

    merit: Merit
    names: Sequence[str]

    def named(self, subset: Subset) -> list[str]:
        return [self.names[place] for place in subset]

    def explain_round(self, rounds: Sequence[Round], number: int) -> Report:
        now = rounds[number]
        facts = {"name": self.names[now.tried[0]], "merit": now.merits[0]}
        opening = Text("Each column is tried alone. {name} is best, with merit {merit}.", **facts)
        if now.head:
            opening = Text(
                "The best subset that is waiting is {names}. Each other column is added to it in "
                "turn, and {name} does best, with merit {merit}.",
                names=self.named(now.head),
                **facts,
            )
        verdict = Text("That is the best subset so far.")
        if now.stale:
            verdict = Text(
                "It does not beat {merit}, so the search has gone {count:round|rounds} without a "
                "better subset.",
                merit=now.merit,
                count=now.stale,
            )
        pictures = Beside((self._trials(now), progress_chart(rounds[: number + 1])))
        return opening, verdict, *self.working(now.operands, float(now.merits[0])), pictures

    def working(self, operands: Floats, merit: float) -> Report:
        if self.merit == "cfs":
            relevance, count, pairs = operands.tolist()
            rule = Fraction(("Σ ", Sub("r", "cf")), Root(("k + 2 Σ ", Sub("r", "ff"))))
            filled = Fraction(relevance, Root((count, " + 2 × ", pairs)))
            sentence = Text(
                "The merit rises with the k columns' correlations with the class, and falls with "
                "those between them."
            )
            return sentence, Formula(Text("merit"), " = ", rule, " = ", filled, " = ", merit)
        errors = operands.tolist()
        below: Part = len(errors)
        sentence = Text("The learner's error rates in repeated cross-validations are averaged.")
        if self.merit == "squared-error":
            *errors, plain = errors
            below = (len(errors), " × ", plain or 1.0)
            sentence = Text(
                "The learner's root mean squared errors in repeated cross-validations are "
                "averaged, and divided by that of predicting the mean."
            )
        mean = Fraction(joined(" + ", errors), below)
        return sentence, Formula(Text("merit"), " = 1 − ", mean, " = ", merit)

    def explain_additions(self, added: Sequence[int], with_class: Floats, size: int) -> Report:
        sentence = Text(
            "Last, CFS adds each column that goes with the class at least as closely as with any "
            "chosen column: {names}.",
            names=self.named(tuple(added)),
        )
        count = Formula(Text("inputs"), " = ", size, " + ", len(added), " = ", size + len(added))
        heads = (Text("Correlation with the class"),)
        return (
            sentence,
            count,
            Grid("", heads, with_class[list(added), None], self.named(tuple(added))),
        )

    def history(self, rounds: Sequence[Round]) -> list[list[Cell]]:
        return [
            [", ".join(self.named(now.head)) or "∅", self.names[now.tried[0]], now.merits[0]]
            for now in rounds
        ]

    def _trials(self, now: Round) -> Chart:
        places = np.arange(float(len(now.tried)))
        groups = np.where(places == 0, 0, -1)
        reach = max(float(now.merits.max()), now.merit, 1e-9)
        figures = [format_number(merit) for merit in now.merits.tolist()]
        layers = (
            Bars(places, now.merits, groups=groups, horizontal=True),
            Labels(np.full(len(places), 1.14 * reach), places, figures),
            Guide("x", now.merit),
        )
        merits = Axis(Text("Merit"), limits=(min(float(now.merits.min()), 0.0), 1.28 * reach))
        names = Axis("", self.named(now.tried), reverse=True)
        return Chart(Text("With each column added"), merits, names, layers, width=1.4)


def progress_chart(rounds: Sequence[Round]) -> Chart:
    numbers = np.arange(1.0, len(rounds) + 1)
    own, best = np.array([(now.merits[0], now.merit) for now in rounds]).T
    layers = (
        Line(numbers, best, 0, Text("Best so far")),
        Line(numbers, own, 1, Text("Best of the round"), dashed=True, markers=True),
    )
    return Chart(Text("The search"), Axis(Text("Round"), whole=True), Axis(Text("Merit")), layers)
