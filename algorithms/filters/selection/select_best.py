"""Keeps the columns that rank highest. The ranking looks at the target, so doing it once on all
rows would make noise look predictive (Ambroise and McLachlan, 2002); each fold ranks anew."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

from pydantic import model_validator

from algorithms.contract import weka
from algorithms.contract.methods import Filter, Objection
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.filters.selection.ranking import (
    MEASURES,
    NEIGHBOURS,
    SHOWN_BARS,
    WEKA_FILTER,
    Measure,
    Ranking,
    rank,
    ranking_chart,
    target_note,
    working,
)
from algorithms.plots.before_after import Previewed, count_formula
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula

_ALL = 10**6


class SelectBest(Filter):
    kind = "select-best"
    title = N_("Select the best columns")
    about = N_(
        "Ranks the input columns by how much each tells about the target, and keeps the best."
    )
    source = "Guyon and Elisseeff, An introduction to variable and feature selection (2003)"
    order = 17
    schemes = (
        weka.Scheme(
            WEKA_FILTER,
            weka.Part(
                "E",
                weka.Scheme("weka.attributeSelection.InfoGainAttributeEval", method="info-gain"),
                weka.Scheme("weka.attributeSelection.GainRatioAttributeEval", method="gain-ratio"),
                weka.Scheme("weka.attributeSelection.ChiSquaredAttributeEval", method="chi2"),
                weka.Scheme(
                    "weka.attributeSelection.ReliefFAttributeEval",
                    weka.Fixed("M", "-1"),
                    weka.Fixed("D"),
                    weka.Value("K", "neighbours"),
                    method="relieff",
                ),
            ),
            weka.Part(
                "S",
                weka.Scheme(
                    "weka.attributeSelection.Ranker",
                    weka.Fixed("T", "-1.7976931348623157E308"),
                    weka.Value("N", "count", {"-1": _ALL}),
                    count=_ALL,
                ),
            ),
        ),
    )

    count: int = setting(10, N_("Columns to keep"), ge=1, le=_ALL)
    method: Measure = setting(
        "info-gain", N_("Rank by"), choices={str(key): title for key, title in MEASURES.items()}
    )
    neighbours: int = setting(NEIGHBOURS, N_("ReliefF's neighbours"), advanced=True, ge=1, le=1000)

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        ranking = yield from rank(table, self.method, self.neighbours)
        for place in range(min(self.count, len(ranking.names), SHOWN_BARS)):
            yield Step(1.0, partial(_explain_place, table, ranking, place))
        best = BestColumns(
            measure=self.method,
            names=ranking.names,
            scores=ranking.scores,
            count=min(self.count, len(ranking.names)),
            notices=target_note(table, self.method),
        )
        return (yield from best.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.target is None:
            return (Objection(Text("Choose a target column first.")),)
        return ()

    def caption(self) -> Text:
        measure = Text(MEASURES[self.method])
        return Text("Keep the best {count}: {measure}", count=self.count, measure=measure)


class BestColumns(Previewed):
    kind = "best-columns"
    measure: Measure
    names: tuple[str, ...]
    scores: Floats
    count: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.scores.shape != (len(self.names),):
            raise ValueError("scores")
        return self

    def apply(self, table: Table) -> Table:
        dropped = set(self.names[self.count :])
        return table.with_columns(column for column in table.columns if column.name not in dropped)

    def facts(self) -> dict[str, Any]:
        scores = dict(zip(self.names, self.scores.tolist(), strict=True))
        return {"kept": list(self.names[: self.count]), "scores": scores}

    def preview(self, table: Table) -> Report:
        return (
            Text(
                "The best columns stay, and the grey ones go. Kept: {names}.",
                names=self.names[: self.count],
            ),
            count_formula(Text("inputs"), len(self.names), self.count),
            ranking_chart(Ranking(self.measure, self.names, self.scores), self.count),
        )


def _explain_place(table: Table, ranking: Ranking, place: int) -> Report:
    name = ranking.names[place]
    formulas = [b for b in working(table, ranking, place) if isinstance(b, Formula)]
    sentence = Text("{name} takes place {place}, and is kept.", name=name, place=place + 1)
    return (sentence, *formulas, ranking_chart(ranking, place + 1))
