"""The pictures of t-SNE: the map, several perplexities side by side, and the map unfolding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, Steps, finish
from algorithms.contract.views import Entry, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.methods.reduce.tsne.affinities import (
    Affinities,
    conditionals,
    neighbour_count,
    neighbours,
)
from algorithms.methods.reduce.tsne.kernels import divergence
from algorithms.plots.scatter import row_points
from algorithms.report.blocks import Beside, Offer, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup
from algorithms.report.pixels import row_image

if TYPE_CHECKING:
    from algorithms.methods.reduce.tsne.method import Map

_COMPARED_ROWS = 3000
_COMPARED_AT_MOST = 6
_ROWS_INSIDE = 20


def _map(title: Text, table: Table, places: Floats) -> Chart:
    points = replace(row_points(table, *places.T.copy()), image=row_image(table))
    return Chart(title, Axis("t-SNE 1"), Axis("t-SNE 2"), [points], _warning(), square=True)


def _warning() -> Text:
    return Text("Only nearness counts: the sizes of groups and the gaps between them can mislead.")


class TsneViews:
    def __init__(self, model: Map, table: Table) -> None:
        self.model, self.table = model, table

    def views(self) -> tuple[View, ...]:
        entry = Entry("perplexities", Text("Perplexities"), "5, 30, 100")
        return (
            View("map", Text("Map"), self._map, explain=self._explain),
            View(
                "perplexities",
                Text("Perplexities"),
                self._compare,
                (entry,),
                True,
                _explain_perplexity,
            ),
        )

    def _map(self) -> Report:
        title = Text("t-SNE at perplexity {perplexity}", perplexity=self.model.perplexity)
        return (_map(title, self.table, self.model.coordinates(self.table)),)

    def _explain(self) -> Report:
        return (
            Text(
                "p is how near two rows are in the data, and q how near on the map. KL measures "
                "their mismatch; at one perplexity, lower is better."
            ),
            Formula("KL = Σ p ln ", Fraction("p", "q"), " = ", self.model.kl_divergence),
            self.model.encoder.statement(),
        )

    def _compare(self, perplexities: str) -> Steps[Report]:
        try:
            wanted = [float(word) for word in perplexities.replace(",", " ").split()]
        except ValueError:
            wanted = []
        if not 0 < len(wanted) <= _COMPARED_AT_MOST:
            raise Problem(
                "Type up to {count} perplexities, such as 5, 30, 100.", count=_COMPARED_AT_MOST
            )
        sample = self.table.take(spread_sample(self.table.rows, _COMPARED_ROWS))
        runs = [self.model.settings.changed(perplexity=value).fit(sample) for value in wanted]
        charts, offers = [], []
        for model in (yield from pool.together(runs)):
            named = {"perplexity": model.perplexity}
            chart = _map(Text("Perplexity {perplexity}", **named), sample, model.places)
            hidden = Axis(hidden=True)
            charts.append(replace(chart, x=hidden, y=hidden, caption=None, square=False))
            offers.append(
                Offer(Text("Run with {perplexity}", **named), partial(Reply, settings=named))
            )
        report: Report = (Beside(charts), Beside(offers), _warning())
        if sample.rows < self.table.rows:
            report += (Text("Drawn from a sample of {rows} rows.", rows=sample.rows),)
        return report


def _explain_perplexity() -> Report:
    return (
        Text(
            "A low perplexity shows fine detail and may split true groups; a high one shows the "
            "broad layout. Trust the groups that appear at several."
        ),
    )


@dataclass(frozen=True, eq=False)
class Frame:
    """The map after `number` rounds, with its Z and the forces on its first row."""

    number: int
    places: Floats
    total: float
    exaggeration: float
    pull: Floats
    push: Floats


@dataclass(frozen=True, eq=False)
class Replay:
    table: Table
    encoder: Encoder
    ties: Affinities

    def neighbours(self, points: Floats, perplexity: float, row: int) -> Report:
        count = neighbour_count(perplexity, len(points))
        squares = np.sort(finish(neighbours(points, count, row + 1))[1][row:])
        chances, sigmas = conditionals(squares, perplexity)
        named = {"row": self.table.ids[row], "perplexity": perplexity, "sigma": sigmas[0]}
        chart = Chart(
            Text("The neighbours of row {row}", **named),
            Axis(Text("Neighbour, nearest first"), whole=True),
            Axis(Text("Attention p")),
            [Bars(np.arange(1.0, count + 1), chances[0])],
            self.encoder.statement(),
        )
        bells = float(np.exp(-squares[0, 0] / (2 * sigmas[0] ** 2)) / chances[0, 0])
        bell: Part = ("exp(−", squares[0, 0], " / (2 × ", Sup(sigmas[0], "2"), "))")
        return (
            Text(
                "Each row shares its attention among its neighbours by a bell curve; for row "
                "{row}, a width σ of {sigma} gives perplexity {perplexity}.",
                **named,
            ),
            Formula(Sub("p", "1"), " = ", Fraction(bell, bells), " = ", chances[0, 0]),
            chart,
        )

    def row_by_row(self, points: Floats, perplexity: float) -> Iterator[Step]:
        for row in range(min(len(points), _ROWS_INSIDE)):
            yield Step(None, partial(self.neighbours, points, perplexity, row))

    def map(self, frame: Frame) -> Report:
        if not frame.number:
            sentence = Text("The map starts as the first two principal components, shrunk small.")
        elif frame.exaggeration > 1:
            sentence = Text(
                "Neighbours pull {factor} times harder than usual, so groups gather.",
                factor=frame.exaggeration,
            )
        else:
            sentence = Text("Neighbours pull and all rows push, so the map spreads and settles.")
        mismatch = divergence(frame.places, self.ties, frame.total)
        terms = -self.ties.entropy, " + ", self.ties.entropy + mismatch
        formula = Formula("KL = Σ p ln p − Σ p ln q = ", *terms, " = ", mismatch)
        return sentence, formula, self._chart(frame)

    def round_by_round(self, frames: list[Frame]) -> Iterator[Step]:
        for frame in frames:
            yield Step(None, partial(self._forces, frame))

    def _forces(self, frame: Frame) -> Report:
        chart, (x, y) = self._chart(frame), frame.places[:1].T
        pull, push, both = (
            ("(", float(across), ", ", float(up), ")")
            for across, up in (frame.pull, frame.push, frame.pull + frame.push)
        )
        return (
            Text(
                "Row {row} is pulled by its neighbours and pushed by all rows, and the sum "
                "steers its next move.",
                row=self.table.ids[0],
            ),
            Formula(Text("pull"), " + ", Text("push"), " = ", pull, " + ", push, " = ", both),
            replace(chart, layers=[*chart.layers, Points(x, y, style="ring")]),
        )

    def _chart(self, frame: Frame) -> Chart:
        return _map(Text("Round {number}", number=frame.number), self.table, frame.places)
